"""`zoe perturb`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from zoe import api
from zoe.cli.gate import Gate
from zoe.cli.options import (
    CorpusArgument,
    CorpusOptions,
    DetachOption,
    JsonOption,
    NameOption,
    SettingFlags,
    SplitOption,
    pairs_of,
    with_option_groups,
)
from zoe.cli.reorder import command_for
from zoe.cli.runs import follow
from zoe.cli.testing import ModelsOption, PredictionsOption, PromptsOption, write_prompts
from zoe.core.wording import corpus_label, duration
from zoe.corpora.predictions import read_predictions
from zoe.experiments.move import move_settings
from zoe.experiments.move.plan import DEFAULT_TEST_SIZE, plan_move, plan_prompts
from zoe.experiments.perturbation import ClassifierSettings
from zoe.experiments.perturbation.plan import DEFAULT_MODELS, plan_perturbation
from zoe.experiments.perturbation.variants import Changes
from zoe.experiments.reorder.rotation import Rotation
from zoe.experiments.reorder.swap import Swap
from zoe.experiments.subjects import require_one_source
from zoe.jobs import queue
from zoe.perturb.controls import CONTROLS
from zoe.perturb.rewrite import PARTS_OF_SPEECH, usual_part
from zoe.render.terminal import print_json, print_notes, say, warn
from zoe.store.setting import declared
from zoe.store.spec import parse_as

cli = typer.Typer(no_args_is_help=True, help="Change the data, and see whether a model leans on what changed.")

PosOption = Annotated[
    str | None,
    typer.Option(help=f"The word's part of speech: {', '.join(PARTS_OF_SPEECH)}. Default: verb, or any with --remove."),
]


@cli.command()
@with_option_groups
def rewrite(
    corpus: CorpusArgument,
    word: Annotated[str, typer.Option(help="The word to replace, in all its forms.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="With the corpus's own ending, or a folder for a folder, nothing else changes. "
            "Another ending converts it.",
        ),
    ],
    phrases: Annotated[
        list[str] | None, typer.Option("--with", metavar="PHRASE", help="Repeat it. Default: ZOE's thesaurus.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the word, in place of replacing it.")] = False,
    rate: Annotated[float, typer.Option(help="The probability that a use is replaced or removed.")] = 1.0,
    seed: Annotated[int, typer.Option(help="Decides which uses, and which phrases.")] = 0,
    pos: PosOption = None,
    split: SplitOption = None,
    as_json: JsonOption = False,
    *,
    reading: CorpusOptions,
) -> None:
    """Write a copy of a corpus in which a word is varied or removed, ready to train on."""
    pos = pos or usual_part(remove=remove)
    repaired = api.rewrite(reading.open(corpus, split), word, phrases, rate=rate, seed=seed, pos=pos, remove=remove)
    repaired.write(output, tell=print_notes)
    counted = {name: getattr(repaired, name) for name in ("word", "mentions", "uses", "replaced", "changed")}
    if as_json:
        print_json({**counted, "output": str(output)})
    else:
        say(f"{repaired.summary(pos, rate)} Wrote {output}.")


@cli.command()
@with_option_groups
def test(
    corpus: CorpusArgument,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            help="linear (the default), bilstm, bert, or a Hugging Face name or folder: an encoder is fine-tuned, "
            "and a trained classifier is tested as it is. Repeat it.",
        ),
    ] = None,
    word: Annotated[str, typer.Option(help="The word to replace or remove.")] = "like",
    phrases: Annotated[
        list[str] | None, typer.Option("--with", metavar="PHRASE", help="Makes one test set; repeat it.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Makes a test set without the word.")] = False,
    train_with: Annotated[
        list[str] | None, typer.Option(metavar="PHRASE", help="A paraphrase for the thesaurus data; repeat it.")
    ] = None,
    out_of_sample: Annotated[str | None, typer.Option(metavar="FILE", help="Labelled texts from elsewhere.")] = None,
    control: Annotated[
        list[str] | None, typer.Option(help=f"Repeat it: {', '.join(CONTROLS)}, or none. Default: all.")
    ] = None,
    pos: PosOption = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="MODEL=CORPUS", help="Pair a trained classifier's label with yours.")
    ] = None,
    fine_tune: Annotated[bool, typer.Option("--fine-tune", help="Train a trained classifier too.")] = False,
    name: NameOption = None,
    detach: DetachOption = False,
    split: SplitOption = None,
    as_json: JsonOption = False,
    *,
    given: Annotated[dict[str, Any], SettingFlags(declared(ClassifierSettings).values)],
    reading: CorpusOptions,
    gate: Gate,
) -> None:
    """Train classifiers on the original and on varied data, and score them with the word replaced or removed."""
    gate.require_result(detach=detach)
    settings, opened = parse_as(ClassifierSettings, given), reading.open(corpus, split)
    controls = [chosen for chosen in control if chosen != "none"] if control else None
    plan = plan_perturbation(
        opened,
        Changes(
            word=word,
            part_of_speech=pos,
            remove=remove,
            phrases=phrases or None,
            train_phrases=train_with or None,
            controls=controls,
        ),
        settings,
        models=models or DEFAULT_MODELS,
        out_of_sample=out_of_sample or None,
        label_map=pairs_of(label, "--label", "MODEL=CORPUS, such as POSITIVE=good"),
        fine_tune=fine_tune,
    )
    sizes = ", ".join(f"{len(texts):,} {part}" for part, texts in plan.parts.items() if texts)
    warn(f"{corpus_label(plan.source)}: {sizes}. Runs: {len(plan.rows())}, in about {duration(plan.seconds)}.")
    print_notes([*plan.device_notes, *plan.notes])
    follow(queue.submit(plan, name=name), detach=detach, as_json=as_json, gate=gate)


@cli.command()
@with_option_groups
def move(
    corpus: CorpusArgument,
    models: ModelsOption = None,
    prompts: PromptsOption = None,
    predictions: PredictionsOption = None,
    position: Annotated[str, typer.Option(help="lead, or relative to the previous answer.")] = "lead",
    name: NameOption = None,
    detach: DetachOption = False,
    split: SplitOption = None,
    as_json: JsonOption = False,
    *,
    given: Annotated[dict[str, Any], SettingFlags(move_settings(DEFAULT_TEST_SIZE).values)],
    reading: CorpusOptions,
    gate: Gate,
) -> None:
    """Put each example's evidence at each position in turn, and score the models at each."""
    require_one_source(models or (), prompts, predictions or ())
    gate.require_result(detach=detach, prompts=prompts is not None)
    opened = reading.open(corpus, split)
    if prompts is not None:
        plan = plan_prompts(opened, given, position)
        write_prompts(plan, prompts, opened, as_json=as_json, positions=plan.positions)
        return
    plan = plan_move(opened, models or list(map(read_predictions, predictions or ())), given, position)
    wait = f", about {duration(plan.seconds)}" if plan.seconds else ""
    warn(f"{corpus_label(plan.source)}: {plan.sizes}{wait}.")
    print_notes([*plan.traffic, *plan.device_notes, *plan.all_notes])
    follow(queue.submit(plan, name=name), detach=detach, as_json=as_json, gate=gate)


cli.command("rotate", help="Ask each multiple-choice question with its options rotated, and try remedies.")(
    command_for(Rotation())
)
cli.command("swap", help="Ask a judge each pair of responses in both orders, and try remedies.")(command_for(Swap()))
