"""The CUDA path, with random weights in the shapes of real models, so that nothing is downloaded."""
