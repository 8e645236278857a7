"""ZOE's test of the options' order against lm-eval: the same choices, and the time that each takes."""
