"""The training loop. It knows no method's name."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Sequence

import torch
from transformers import PreTrainedModel

from zoe.errors import RunError
from zoe.models.loading import load_model, save_model
from zoe.records import GroundedExample
from zoe.stats.seeds import derive_seed
from zoe.store import files
from zoe.training import checkpoint, stages
from zoe.training.batching import by_length, steps_of_epoch
from zoe.training.method import Item, Method
from zoe.training.workbench import Workbench

MAX_GRADIENT_NORM = 1.0

log = logging.getLogger(__name__)


class Objective(torch.nn.Module):
    """The model and a method's loss in one `forward`, which is what Accelerate wraps."""

    def __init__(self, model: PreTrainedModel, method: Method) -> None:
        super().__init__()
        self.model = model
        self.method = method

    def forward(self, items: Sequence[Item]) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        loss = self.method.loss(self.model, items)
        return loss.per_example, loss.terms


def train(
    bench: Workbench, method: Method, examples: Sequence[GroundedExample], dev: Sequence[GroundedExample]
) -> None:
    """Train from the last checkpoint on, and leave the best epoch's weights in the model and the run folder."""
    run, settings, model = bench.run, bench.settings, bench.model
    checkpoints = run.scratch / "checkpoints"
    method.prepare(examples)

    adam = torch.optim.Adam(model.parameters(), lr=settings.lr, fused=bench.device.kind != "mps")
    objective, optimizer = bench.accelerator.prepare(Objective(model, method), adam)
    cursor = checkpoint.restore(checkpoints, model, optimizer, method)
    if cursor.losses:
        log.info("Resuming after step %d", len(cursor.losses))
    saved_at = time.monotonic()

    while cursor.epoch < (settings.epochs or 1):
        items = _encode(bench, method.epoch_examples(examples, cursor.epoch))
        steps = steps_of_epoch(len(items), settings.batch_size, seed=settings.seed, epoch=cursor.epoch)
        objective.train()
        while cursor.step < len(steps):
            bench.tracker.report(stages.training(cursor.epoch), cursor.step, len(steps))
            step_seed = derive_seed(settings.seed, "dropout", cursor.epoch, cursor.step)
            losses = accumulate_gradients(bench, objective, [items[index] for index in steps[cursor.step]], step_seed)
            norm = bench.accelerator.clip_grad_norm_(objective.parameters(), MAX_GRADIENT_NORM)
            if not (math.isfinite(losses["loss"]) and math.isfinite(norm)):
                raise RunError(
                    f"The loss or its gradient stopped being finite at step {len(cursor.losses) + 1}. "
                    "Try a lower learning rate."
                )
            optimizer.step()
            optimizer.zero_grad()
            cursor.step += 1
            cursor.losses.append({"step": len(cursor.losses) + 1, "epoch": cursor.epoch + 1, **losses})
            method.after_step(len(cursor.losses))
            run.write_rows("loss", cursor.losses)
            # The epoch's last checkpoint ties the saved dev answers to the weights that gave them.
            if cursor.step == len(steps) or time.monotonic() - saved_at >= settings.checkpoint_seconds:
                checkpoint.save(checkpoints, cursor, model, optimizer, method)
                saved_at = time.monotonic()

        _validate(bench, method, dev, cursor)
        cursor.epoch, cursor.step = cursor.epoch + 1, 0

    if cursor.dev_scores.index(max(cursor.dev_scores)) != cursor.epoch - 1:
        model.load_state_dict(load_model(run.weights, torch.device("cpu")).state_dict())


def accumulate_gradients(
    bench: Workbench, objective: torch.nn.Module, items: Sequence[Item], step_seed: int
) -> dict[str, float]:
    """Backpropagate the mean loss of one step's items, and return it with the mean of each term."""
    values: dict[str, list[float]] = defaultdict(list)
    for number, batch in enumerate(by_length([len(item.prompt) for item in items], bench.micro_batch_tokens)):
        # Seeding each micro-batch gives every method the same dropout on the target term.
        torch.manual_seed(derive_seed(step_seed, number))
        per_example, terms = objective([items[index] for index in batch])
        bench.accelerator.backward(per_example.sum() / len(items))
        for name, term in {"loss": per_example, **terms}.items():
            values[name] += term.tolist()
    return {name: sum(term) / len(term) for name, term in values.items()}


def _encode(bench: Workbench, examples: Sequence[GroundedExample]) -> list[Item]:
    prompts = bench.encoder.prompts(examples)
    return [
        Item(example, prompt.ids, bench.encoder.target(example.target))
        for example, prompt in zip(examples, prompts, strict=True)
    ]


def _validate(bench: Workbench, method: Method, dev: Sequence[GroundedExample], cursor: checkpoint.Cursor) -> None:
    score = bench.task.dev_score(method.predict(dev, stage=stages.validation(cursor.epoch)), dev)
    log.info("Epoch %d: dev score %.4f", cursor.epoch + 1, score)
    if score > max(cursor.dev_scores, default=-math.inf):
        with files.folder_written_aside(bench.run.weights) as aside:
            save_model(bench.model, bench.tokenizer, aside)
    cursor.dev_scores.append(score)
    best = cursor.dev_scores.index(max(cursor.dev_scores))
    bench.run.write_rows(
        "epochs",
        [
            {"epoch": epoch + 1, "dev_score": value, "best": epoch == best}
            for epoch, value in enumerate(cursor.dev_scores)
        ],
    )
