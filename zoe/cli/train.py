"""`zoe train`."""

from typing import Annotated

import typer

from zoe.cli.options import AssistantOption, ColumnOption, CorpusArgument, JsonOption, SeparatorOption, open_corpus
from zoe.cli.output import print_notes, warn
from zoe.cli.runs import follow
from zoe.experiments.plan import plan_training
from zoe.methods import DEFAULT_METHODS, METHODS
from zoe.runs import queue
from zoe.store.spec import Settings, parse_settings
from zoe.wording import corpus_label, duration

_DEFAULTS = Settings()


def train(
    context: typer.Context,
    corpus: CorpusArgument,
    task: Annotated[str, typer.Option(help="What the model is asked to do.")] = _DEFAULTS.task,
    method: Annotated[
        list[str] | None, typer.Option(help=f"Repeat it for several: {', '.join(METHODS)}. Default: base, ft and zoe.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A Hub name or folder of a model or LoRA adapter. Default: a FlanT5 that suits.")
    ] = None,
    train_on: Annotated[
        str | None, typer.Option(help="biased (the default for catalogue corpora) or all (for your own).")
    ] = None,
    train_size: Annotated[int | None, typer.Option(help="Default: 500 biased examples, or all the data.")] = None,
    dev_size: Annotated[int | None, typer.Option(help="Default: up to 250.")] = None,
    test_size: Annotated[int | None, typer.Option(help="Default: the whole test set.")] = None,
    split_seed: Annotated[int, typer.Option(help="Decides the split.")] = _DEFAULTS.split_seed,
    seed: Annotated[int, typer.Option(help="Decides data order and dropout.")] = _DEFAULTS.seed,
    epochs: Annotated[int | None, typer.Option(help="The best is kept. Default: 1 on a CPU, 3 on a GPU.")] = None,
    lr: Annotated[float | None, typer.Option(help="Adam's learning rate. Default: 0.0001; with LoRA 0.0005.")] = None,
    lora: Annotated[bool, typer.Option("--lora", help="Train a small adapter, in far less memory.")] = False,
    lora_rank: Annotated[int, typer.Option(help="The adapter's rank, with --lora.")] = _DEFAULTS.lora_rank,
    batch_size: Annotated[int, typer.Option(help="Examples in an optimiser step.")] = _DEFAULTS.batch_size,
    alpha: Annotated[float | None, typer.Option(help="The weight of ZOE's second term. Default: the paper's.")] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The least ROUGE-L of a kept response. Default: chosen on the training data.")
    ] = None,
    history_turns: Annotated[int, typer.Option(help="Earlier turns in the prompt.")] = _DEFAULTS.history_turns,
    max_input_tokens: Annotated[int, typer.Option(help="Longer documents are cut.")] = _DEFAULTS.max_input_tokens,
    max_new_tokens: Annotated[int, typer.Option(help="The longest answer.")] = _DEFAULTS.max_new_tokens,
    device: Annotated[str, typer.Option(help="auto, cuda, one GPU such as cuda:1, mps or cpu.")] = _DEFAULTS.device,
    precision: Annotated[str, typer.Option(help="auto (bf16 where the device has it), fp32 or bf16.")] = "auto",
    processes: Annotated[int, typer.Option(help="How many GPUs share each run, with DDP.")] = _DEFAULTS.processes,
    checkpoint_seconds: Annotated[float, typer.Option(help="Time between checkpoints.")] = _DEFAULTS.checkpoint_seconds,
    name: Annotated[str | None, typer.Option(help="A name for the runs.")] = None,
    detach: Annotated[bool, typer.Option("--detach", help="Queue the runs and return.")] = False,
    columns: ColumnOption = None,
    assistant: AssistantOption = None,
    separator: SeparatorOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train and test BASE, FT and ZOE on one split."""
    settings = parse_settings({key: value for key, value in context.params.items() if key in Settings.model_fields})
    plan = plan_training(open_corpus(corpus, columns, assistant, separator), method or DEFAULT_METHODS, settings)
    sizes = ", ".join(f"{len(examples):,} {part}" for part, examples in plan.split.parts().items())
    warn(f"{corpus_label(plan.source)}: {sizes}")
    cost = f"{duration(sum(plan.seconds.values()))} and {plan.memory.gb:.1f} GB"
    warn(f"{plan.settings.model} on {plan.device}: about {cost}")
    print_notes(plan.notes)
    follow(queue.submit(plan, name=name), detach=detach, as_json=as_json)
