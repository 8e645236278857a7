"""What `perturb move`, `rotate` and `swap` share: the models that they ask, and the file of prompts in their place."""

from pathlib import Path
from typing import Annotated, Any

import typer

from zoe.core.wording import command_line, counts
from zoe.corpora.corpus import Corpus
from zoe.experiments.move.plan import MovePlan
from zoe.experiments.reorder.plan import ReorderPlan
from zoe.render.terminal import print_json, print_notes, say

ModelsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="MODEL_OR_RUN",
        help="A Hugging Face name, a folder, a finished run, or openai:NAME. Repeat it to compare with the first.",
    ),
]
PromptsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the prompts as JSON Lines, for a model elsewhere.")
]
PredictionsOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="Its answers, with the columns id and prediction. Repeat it, as --model."),
]


def write_prompts(plan: MovePlan | ReorderPlan, output: Path, corpus: Corpus, *, as_json: bool, **more: Any) -> None:
    """`more` is for the JSON."""
    written, count = plan.prompts.write(output, corpus.sources), len(plan.prompts.asked)
    if as_json:
        sizes = {"prompts": count, "examples": plan.prompts.examples, **more}
        print_json({"output": str(written), **sizes, "left_out": plan.left_out})
    else:
        left_out = f" Left out: {counts(plan.left_out)}." if plan.left_out else ""
        say(f"Wrote {count:,} prompts to {written}, for {plan.prompts.examples:,} examples.{left_out}")
        say("Have a model answer them, and save each id with its prediction.")
        say(f"Next: {command_line([*plan.command, '--predictions', 'FILE'])}")
    print_notes(plan.notes)
