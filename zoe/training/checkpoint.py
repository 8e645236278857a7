"""Checkpoints, as safetensors and JSON.

No random state is stored: data order and dropout are seeded afresh from the seed, the epoch and the step.
"""

import shutil
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from zoe.finding import Row
from zoe.store import files
from zoe.training.method import Method


@dataclass
class Cursor:
    """How far training has come."""

    epoch: int = 0
    step: int = 0  # within the epoch
    losses: list[Row] = field(default_factory=list)
    dev_scores: list[float] = field(default_factory=list)


def save(
    folder: Path, cursor: Cursor, model: torch.nn.Module, optimizer: torch.optim.Optimizer, method: Method
) -> None:
    target = folder / f"{cursor.epoch:06d}-{cursor.step:09d}"
    if target.exists():
        return
    moments = {
        f"{index}.{name}": value
        for index, state in optimizer.state_dict()["state"].items()
        for name, value in state.items()
    }
    with files.folder_written_aside(target) as aside:
        save_file({name: value.detach() for name, value in model.named_parameters()}, aside / "model.safetensors")
        save_file(moments, aside / "optimizer.safetensors")
        save_file(method.state(), aside / "method.safetensors")
        files.write_json(aside / "cursor.json", asdict(cursor))
    for older in _complete(folder)[:-1]:
        shutil.rmtree(older)


def restore(folder: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer, method: Method) -> Cursor:
    """Load the last checkpoint, or return the start of training if there is none."""
    if not (complete := _complete(folder)):
        return Cursor()
    last = complete[-1]
    weights = load_file(last / "model.safetensors")
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.copy_(weights[name])
    moments: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, value in load_file(last / "optimizer.safetensors").items():
        index, name = key.split(".")
        moments[int(index)][name] = value.clone()  # off the file, which the next checkpoint removes
    optimizer.load_state_dict({**optimizer.state_dict(), "state": dict(moments)})
    method.restore(load_file(last / "method.safetensors"))
    return Cursor(**files.read_json(last / "cursor.json"))


def _complete(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*"))
