"""`zoe perturb rotate`, `zoe perturb swap` and `zoe runs debiased`."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from zoe.cli.gate import Gate
from zoe.cli.options import (
    CorpusArgument,
    CorpusOptions,
    DetachOption,
    JsonOption,
    NameOption,
    RunArgument,
    SettingFlags,
    SplitOption,
    with_option_groups,
)
from zoe.cli.runs import follow
from zoe.cli.testing import ModelsOption, PredictionsOption, PromptsOption, write_prompts
from zoe.core.wording import corpus_label, counts, duration
from zoe.corpora.predictions import read_predictions
from zoe.experiments.reorder import reorder_settings
from zoe.experiments.reorder.debiased import write_debiased
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.plan import plan_reorder, plan_reordered_prompts
from zoe.experiments.reorder.remedies import LABELS
from zoe.experiments.subjects import require_one_source
from zoe.jobs import queue
from zoe.render.terminal import print_json, print_notes, say, warn
from zoe.store.library import find_run


def command_for(test: ReorderTest) -> Callable[..., None]:
    flags = SettingFlags(reorder_settings(test.fields_in_words).values)

    def command(
        corpus: CorpusArgument,
        models: ModelsOption = None,
        prompts: PromptsOption = None,
        predictions: PredictionsOption = None,
        name: NameOption = None,
        detach: DetachOption = False,
        split: SplitOption = None,
        as_json: JsonOption = False,
        *,
        given: Annotated[dict[str, Any], flags],
        reading: CorpusOptions,
        gate: Gate,
    ) -> None:
        require_one_source(models or (), prompts, predictions or ())
        gate.require_result(detach=detach, prompts=prompts is not None)
        opened = reading.open(corpus, split)
        if prompts is not None:
            write_prompts(plan_reordered_prompts(test, opened, given), prompts, opened, as_json=as_json)
            return
        plan = plan_reorder(test, opened, models or list(map(read_predictions, predictions or ())), given)
        wait = f", about {duration(plan.seconds)}" if plan.seconds else ""
        warn(" ".join([f"{corpus_label(plan.source)}: {plan.sizes}{wait}.", *plan.traffic]))
        print_notes([*plan.device_notes, *plan.notes])
        runs = queue.submit(plan, name=name)
        try:
            follow(runs, detach=detach, as_json=as_json, gate=gate)
        finally:  # also where the gate trips, which is when a remedy is wanted
            if not as_json and runs[-1].folder.exists() and runs[-1].state == "done":
                say(f"\nTo save a remedy's predictions: zoe runs debiased {runs[-1].id} -o debiased.jsonl")

    return with_option_groups(command)


def debiased(
    reference: RunArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Its ending decides its format.")],
    remedy: Annotated[
        str | None, typer.Option(help=f"One of: {', '.join(LABELS)}. Default: the advised one, or else averaged.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Save the predictions of a rotation or a swap, with a remedy for position applied."""
    rows = write_debiased(find_run(reference), remedy, output)
    said = Counter(row["prediction"] for row in rows)
    without = {"tied": said["tie"], "blank": said[""]}
    if as_json:
        print_json({"output": str(output), "remedy": rows[0]["remedy"], "predictions": len(rows), **without})
    else:
        undecided = f" Some name no option ({counts(without)})." if any(without.values()) else ""
        say(f"{LABELS[rows[0]['remedy']]}: wrote {len(rows):,} predictions to {output}.{undecided}")
