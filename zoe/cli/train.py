"""`zoe train`."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from zoe.cli.options import CorpusArgument, CorpusOptions, JsonOption, SettingFlags, with_option_groups
from zoe.cli.runs import follow
from zoe.core.wording import corpus_label, duration
from zoe.corpora.guidelines import read_prompt
from zoe.experiments.train.plan import plan_training
from zoe.jobs import queue
from zoe.methods import DEFAULT_METHODS, METHODS, training_settings
from zoe.methods.sweep import parse_sweep
from zoe.render.terminal import print_notes, warn
from zoe.store.setting import Setting
from zoe.tasks import TASKS


def _settings() -> list[Setting]:
    """With what only a command line needs said."""
    settings = training_settings()
    settings["task"] = replace(settings["task"], help=f"{', '.join(TASKS)}.")
    settings["prompt"] = replace(settings["prompt"], metavar="FILE")
    about = f"Repeat it: {', '.join(METHODS)}, or a sum such as zoe+shuffle."
    return [Setting("Method", about, ", ".join(DEFAULT_METHODS), name="method", kind=list[str]), *settings.values()]


@with_option_groups
def train(
    context: typer.Context,
    corpus: CorpusArgument,
    name: Annotated[str | None, typer.Option(help="A name for the runs.")] = None,
    detach: Annotated[bool, typer.Option("--detach", help="Queue the runs and return.")] = False,
    as_json: JsonOption = False,
    *,
    given: Annotated[dict[str, Any], SettingFlags(_settings)],
    reading: CorpusOptions,
) -> None:
    """Train and test BASE, FT, ZOE, auto or other methods on one split, with a run for each point of a grid."""
    methods, prompt = given.pop("method", DEFAULT_METHODS), given.get("prompt")
    given["prompt"] = read_prompt(prompt, reading.encoding) if prompt else None
    source = context.get_parameter_source("max_input_tokens")
    if source and source.name == "DEFAULT":  # which a plan may raise for chats
        del given["max_input_tokens"]
    plan = plan_training(reading.open(corpus), methods, *parse_sweep(given))
    sizes = ", ".join(f"{len(examples):,} {part}" for part, examples in plan.split.parts().items())
    warn(f"{corpus_label(plan.source)}, {plan.settings.task}: {sizes}. Runs: {len(plan.cells)}.")
    space = f"{plan.memory.gb:.1f} GB of memory and {plan.disk_gb:.1f} GB of disk"
    warn(f"{plan.settings.model} on {plan.device}: about {duration(sum(plan.seconds.values()))} with {space}")
    print_notes(list(filter(None, [*plan.traffic, *plan.device_notes, plan.line_up_in_words, *plan.notes])))
    follow(queue.submit(plan, name=name), detach=detach, as_json=as_json)
