"""Kinds of run. Each prepares its records before it is queued, and executes from its folder alone."""

from zoe.registry import Entry

EXPERIMENTS = {
    "train": Entry("Training", "Tune a model with one method, and test it", "zoe.experiments.train:execute"),
}
