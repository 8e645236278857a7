"""`zoe perturb rotate`, `zoe perturb swap` and `zoe runs debiased`."""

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
    PredictionsOption,
    PromptsOption,
    RunArgument,
    SettingFlags,
    SplitOption,
    with_option_groups,
)
from zoe.cli.runs import follow
from zoe.core.wording import command_line, corpus_label, counts, duration
from zoe.corpora.corpus import Corpus
from zoe.corpora.predictions import read_predictions
from zoe.experiments.reorder import reorder_settings
from zoe.experiments.reorder.debiased import write_debiased
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.plan import ReorderPlan, plan_reorder, plan_reordered_prompts
from zoe.experiments.reorder.remedies import LABELS
from zoe.experiments.subjects import require_one_source
from zoe.jobs import queue
from zoe.render.terminal import print_json, print_notes, say, warn
from zoe.store.library import find_run


def command_for(test: ReorderTest) -> Callable[..., None]:
    flags = SettingFlags(reorder_settings(test.fields_in_words).values)

    def command(
        corpus: CorpusArgument,
        models: Annotated[
            list[str] | None,
            typer.Option(
                "--model",
                metavar="MODEL_OR_RUN",
                help="A Hugging Face name, a folder, a finished run, or openai:NAME. Repeat it to compare them.",
            ),
        ] = None,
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
            _write_prompts(plan_reordered_prompts(test, opened, given), prompts, opened, as_json=as_json)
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
    blank = sum(not row["prediction"] for row in rows)
    if as_json:
        print_json({"output": str(output), "remedy": rows[0]["remedy"], "predictions": len(rows), "blank": blank})
    else:
        undecided = f" {blank:,} are blank, since options tie or an answer is missing." if blank else ""
        say(f"{LABELS[rows[0]['remedy']]}: wrote {len(rows):,} predictions to {output}.{undecided}")


def _write_prompts(plan: ReorderPlan, output: Path, corpus: Corpus, *, as_json: bool) -> None:
    written = plan.prompts.write(output, corpus.sources)
    if as_json:
        sizes = {"prompts": len(plan.prompts.asked), "examples": len(plan.questions)}
        print_json({"output": str(written), **sizes, "left_out": plan.left_out})
    else:
        left_out = f" Left out: {counts(plan.left_out)}." if plan.left_out else ""
        say(f"Wrote {plan.sizes} to {written}.{left_out}")
        say("Have a model answer them, and save each id with its prediction.")
        say(f"Next: {command_line([*plan.command, '--predictions', 'FILE'])}")
    print_notes(plan.notes)
