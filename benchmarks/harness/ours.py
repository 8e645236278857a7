"""A run of `perturb rotate`, as its worker executes it."""

from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.speed.measure import timed
from zoe.core.finding import Row
from zoe.experiments.reorder.execute import execute
from zoe.models.answerer import ChoicePrompt, Reply, as_row
from zoe.store import files
from zoe.store.run import Run
from zoe.training.context import RunContext


def choose(folder: str, prompts_file: str) -> Row:
    """The time has all that follows loading the model, with storing each batch. The prompts go to the file."""
    run, replies = Run(Path(folder)), RunContext.replies
    measured: Row = {}

    def timed_replies(context: RunContext, prompts: Sequence[ChoicePrompt], *, stage: str) -> list[Reply]:
        asked = [as_row(prompt.messages) | {"labels": prompt.labels} for prompt in prompts]
        files.write_json(Path(prompts_file), asked)
        seconds, found = timed(lambda: replies(context, prompts, stage=stage))
        tokens = sum(prompt.length for prompt in prompts)
        measured.update(seconds=seconds, tokens=tokens, threads=context.workload.device.threads)
        return list(found)

    with patch.object(RunContext, "replies", timed_replies):
        execute(run)
    return measured | {"probabilities": [row["probabilities"] for row in run.rows("predictions")]}
