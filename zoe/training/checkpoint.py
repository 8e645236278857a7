"""Checkpoints, as safetensors and JSON.

No random state is stored: data order and dropout are seeded afresh from the seed, the epoch and the step.
"""

import shutil
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from zoe.finding import Row
from zoe.store import files
from zoe.training.course import Course


@dataclass
class Cursor:
    """How far training has come."""

    epoch: int = 0
    step: int = 0  # within the epoch
    losses: list[Row] = field(default_factory=list)
    dev_scores: list[float] = field(default_factory=list)


def save(folder: Path, cursor: Cursor, course: Course[Any], optimizer: torch.optim.Optimizer) -> None:
    target = folder / f"{cursor.epoch:06d}-{cursor.step:09d}"
    if target.exists():
        return
    moments = {
        f"{index}.{name}": value
        for index, state in optimizer.state_dict()["state"].items()
        for name, value in state.items()
    }
    with files.folder_written_aside(target) as aside:
        weights = {name: value.detach().cpu() for name, value in _trained(course).items()}
        save_file(weights, aside / "model.safetensors")
        save_file(moments, aside / "optimizer.safetensors")
        save_file(course.state(), aside / "method.safetensors")
        files.write_json(aside / "cursor.json", asdict(cursor))
    for older in _complete(folder)[:-1]:
        shutil.rmtree(older)


def restore(folder: Path, course: Course[Any], optimizer: torch.optim.Optimizer) -> Cursor:
    """Load the last checkpoint, or return the start of training if there is none."""
    if not (complete := _complete(folder)):
        return Cursor()
    last = complete[-1]
    weights = load_file(last / "model.safetensors")
    with torch.no_grad():
        for name, parameter in _trained(course).items():
            parameter.copy_(weights[name])
    moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, value in load_file(last / "optimizer.safetensors").items():
        index, name = key.split(".")
        moments[int(index)][name] = value.clone()  # off the file, which the next checkpoint removes
    optimizer.load_state_dict({**optimizer.state_dict(), "state": dict(moments)})
    course.restore(load_file(last / "method.safetensors"))
    return Cursor(**files.read_json(last / "cursor.json"))


def _trained(course: Course[Any]) -> dict[str, torch.nn.Parameter]:
    return {name: weight for name, weight in course.model.named_parameters() if weight.requires_grad}


def _complete(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*"))
