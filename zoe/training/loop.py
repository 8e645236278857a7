"""The training loop. It knows no method's name and no kind of model."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch

from zoe.errors import RunError
from zoe.stats.seeds import derive_seed
from zoe.store import files
from zoe.training import checkpoint, stages
from zoe.training.batching import steps_of_epoch
from zoe.training.course import Course

MAX_GRADIENT_NORM = 1.0
_SECONDS_BETWEEN_LOSS_FILES = 2

log = logging.getLogger(__name__)


class Objective(torch.nn.Module):
    """The model and its loss in one `forward`, which is what Accelerate wraps."""

    def __init__(self, course: Course[Any]) -> None:
        super().__init__()
        self.model = course.model
        self.course = course

    def forward(self, items: Sequence[Any]) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        loss = self.course.loss(items)
        return loss.per_example, loss.terms


def train(course: Course[Any]) -> None:
    """Train from the last checkpoint on, and leave the best epoch's weights in the model and the run folder."""
    run, schedule, accelerator = course.run, course.schedule, course.accelerator
    checkpoints = run.scratch / "checkpoints"

    adam = torch.optim.Adam(course.model.parameters(), lr=schedule.lr, fused=accelerator.device.type != "mps")
    objective, optimizer = accelerator.prepare(Objective(course), adam)
    cursor = checkpoint.restore(checkpoints, course, optimizer)
    if cursor.losses:
        log.info("Resuming after step %d", len(cursor.losses))
    saved_at, shown_at = time.monotonic(), -math.inf

    while cursor.epoch < schedule.epochs:
        items = course.items(cursor.epoch)
        steps = steps_of_epoch(len(items), schedule.batch_size, seed=schedule.seed, epoch=cursor.epoch)
        objective.train()
        while cursor.step < len(steps):
            course.tracker.report(stages.training(cursor.epoch), cursor.step, len(steps))
            step_seed = derive_seed(schedule.seed, "dropout", cursor.epoch, cursor.step)
            losses = accumulate_gradients(course, objective, [items[index] for index in steps[cursor.step]], step_seed)
            norm = accelerator.clip_grad_norm_(objective.parameters(), MAX_GRADIENT_NORM)
            if not (math.isfinite(losses["loss"]) and math.isfinite(norm)):
                raise RunError(
                    f"The loss or its gradient stopped being finite at step {len(cursor.losses) + 1}. "
                    "Try a lower learning rate."
                )
            optimizer.param_groups[0]["lr"] = schedule.lr_at(len(cursor.losses), schedule.epochs * len(steps))
            optimizer.step()
            optimizer.zero_grad()
            cursor.step += 1
            cursor.losses.append({"step": len(cursor.losses) + 1, "epoch": cursor.epoch + 1, **losses})
            course.after_step(len(cursor.losses))
            # The epoch's last checkpoint ties the saved dev answers to the weights that gave them.
            is_due = cursor.step == len(steps) or time.monotonic() - saved_at >= schedule.checkpoint_seconds
            if is_due or time.monotonic() - shown_at >= _SECONDS_BETWEEN_LOSS_FILES:
                run.write_rows("loss", cursor.losses)
                shown_at = time.monotonic()
            if is_due:
                checkpoint.save(checkpoints, cursor, course, optimizer)
                saved_at = time.monotonic()

        _validate(course, cursor)
        cursor.epoch, cursor.step = cursor.epoch + 1, 0

    if cursor.dev_scores.index(max(cursor.dev_scores)) != cursor.epoch - 1:
        course.load_weights(run.weights)


def accumulate_gradients(
    course: Course[Any], objective: torch.nn.Module, items: Sequence[Any], step_seed: int
) -> dict[str, float]:
    """Backpropagate the mean loss of one step's items, and return it with the mean of each term."""
    values: dict[str, list[float]] = defaultdict(list)
    for number, batch in enumerate(course.micro_batches(items)):
        # Seeding each micro-batch gives every method the same dropout on the target term.
        torch.manual_seed(derive_seed(step_seed, number))
        per_example, terms = objective([items[index] for index in batch])
        course.accelerator.backward(per_example.sum() / len(items))
        for name, term in {"loss": per_example, **terms}.items():
            values[name] += term.tolist()
    return {name: sum(term) / len(term) for name, term in values.items()}


def _validate(course: Course[Any], cursor: checkpoint.Cursor) -> None:
    score = course.dev_score(stages.validation(cursor.epoch))
    log.info("Epoch %d: dev score %.4f", cursor.epoch + 1, score)
    if score > max(cursor.dev_scores, default=-math.inf):
        with files.folder_written_aside(course.run.weights) as aside:
            course.save_weights(aside)
    cursor.dev_scores.append(score)
    best = cursor.dev_scores.index(max(cursor.dev_scores))
    course.run.write_rows(
        "epochs",
        [
            {"epoch": epoch + 1, "dev_score": value, "best": epoch == best}
            for epoch, value in enumerate(cursor.dev_scores)
        ],
    )
