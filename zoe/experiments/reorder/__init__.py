"""Runs that ask each question in several orders: with its options rotated, or with two responses swapped."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from zoe.core.finding import FindingKind
from zoe.store.kind import RunKind
from zoe.store.setting import Setting, declared
from zoe.store.spec import Frozen, Settings, Spec

ANSWER_LIMIT = 1024  # of a model that writes, and may explain itself first


class Shots(Frozen):
    shots: Annotated[int, Field(ge=0, le=64), Setting("Shots", "Solved examples that open every prompt.")] = 0


class ReorderSpec(Spec):
    """One model, answering each question in each of its orders."""

    test: Literal["rotate", "swap"]
    model_name: str
    run: str | None = None  # whose weights it reads: a run beside this one, or a folder
    shots: int
    opening: str  # the shots, written out
    left_out: dict[str, int]  # records that the test was meant for, by the reason why it lacks them
    covered: float  # the share of those records that it could ask
    test_digest: str
    settings: Settings  # `prompt` is the template


def _kind(label: str, finding: str, view: str) -> RunKind:
    traits = FindingKind(
        view=f"zoe.experiments.reorder.view:{view}",
        void_if_withheld=("none", "negligible", "too_little_data"),  # the model may be the cause
        figures_need_verdict=True,
    )
    return RunKind(
        label=label,
        spec=ReorderSpec,
        execute="zoe.experiments.reorder.execute:execute",
        view="zoe.experiments.reorder.launches:ReorderLaunchView",
        findings={finding: traits},
        page="model",
        browser="zoe.ui.reorder.results:browse_orders",
        comparer="zoe.ui.reorder.results:compare_orders",
    )


ROTATE = _kind("Rotating the options", "rotation", "RotationView")
SWAP = _kind("Swapping the responses", "swap", "SwapView")


def reorder_settings(fields: str) -> dict[str, Setting]:
    """Those of training that these tests take, as they are meant here. `fields` are those of the prompt."""
    shared = declared(Settings)
    chosen = [
        replace(shared["test_size"], default_in_words="every record, or a file's own test split"),
        replace(shared["prompt"], help=f"A prompt of your own, with {fields}."),
        *declared(Shots).values(),
        replace(
            shared["max_input_tokens"],
            help="A record whose prompt is longer than this is left out.",
            default_in_words="as much as the models can read",
            step=256,
        ),
        replace(
            shared["max_new_tokens"], help="The longest reply of a served model.", default_in_words=f"{ANSWER_LIMIT:,}"
        ),
        replace(shared["split_seed"], help="Decides a sample, the shots and PriDe's prior.", default_in_words="0"),
        *(shared[name] for name in ("base_url", "concurrency", "device", "precision")),
    ]
    return {setting.name: setting for setting in chosen}
