"""Models: their files, prompts, devices and generation. Only `loading`, `generation` and `probe` import torch."""
