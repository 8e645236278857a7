"""This process's place among those that torchrun or `accelerate launch` started for one run."""

import os


def count() -> int:
    return int(os.environ.get("WORLD_SIZE") or 1)


def rank() -> int:
    return int(os.environ.get("RANK") or 0) if count() > 1 else 0


def is_first() -> bool:
    """Only the first writes to the run's folder."""
    return rank() == 0
