"""A run that answers each example with its evidence at each position."""

from dataclasses import replace
from typing import Literal

from zoe.core.finding import FindingKind
from zoe.perturb.move import Slot
from zoe.store.kind import RunKind
from zoe.store.setting import Setting, declared
from zoe.store.spec import Settings, Spec

OPTION_UNITS = ("candidate", "option")  # each is a whole answer
MIDDLE: Slot = "middle"
CUT = "cut by the length limit"
UNANSWERED = "has a missing or blank prediction"
_FROM_THE_END: dict[Slot, str] = {-1: "last", -2: "second last", -3: "third last"}


def slot_label(slot: Slot, position: str) -> str:
    return _FROM_THE_END[slot] if position == "lead" and slot in _FROM_THE_END else str(slot).replace("-", "−")


class MoveSpec(Spec):
    """One model, answering each example with its evidence at each position."""

    model_name: str
    run: str | None = None  # whose weights it reads: a run beside this one, or a folder
    position: Literal["relative", "lead"]
    unit: str
    positions: tuple[Slot, ...]
    left_out: dict[str, int]
    test_digest: str
    settings: Settings
    answered_in_training: int = 0  # the examples whose question and answer that run was trained on


_FINDING = FindingKind(
    view="zoe.experiments.move.view:MoveView",
    void_if_withheld=("none", "negligible", "too_little_data"),  # the model may be the cause
    figures_need_verdict=True,
)
_COMPARISON = FindingKind(
    view="zoe.experiments.move.view:PairView", void_if_withheld=("better", "no_detectable_difference")
)

KIND = RunKind(
    label="Moving the evidence",
    spec=MoveSpec,
    execute="zoe.experiments.move.execute:execute",
    view="zoe.experiments.move.view:MoveLaunchView",
    findings={"move": _FINDING, "move_comparison": _COMPARISON},
    browser="zoe.ui.perturbations.move_results:browse_moves",
    comparer="zoe.ui.perturbations.move_results:compare_moves",
)


def move_settings(test_size: int) -> dict[str, Setting]:
    """Those of training that this test takes, where they mean something else or have another default."""
    shared = declared(Settings)
    too_long = "An example that is longer than this is left out."
    chosen = [
        replace(shared["test_size"], default_in_words=f"every example, or up to {test_size} for a run"),
        replace(shared["task"], default_in_words="the runs', or the corpus's own"),
        replace(
            shared["max_input_tokens"],
            help=too_long,
            default_in_words="a run's own, else 1,024 or more; none for a served model",
            step=256,
        ),
        replace(shared["max_new_tokens"], default_in_words="a run's own, else 128"),
        replace(shared["split_seed"], help="Decides the test examples.", default_in_words="0"),
        shared["device"],
        shared["base_url"],
        replace(shared["concurrency"], default_in_words="a run's own, else 4"),
    ]
    return {setting.name: setting for setting in chosen}
