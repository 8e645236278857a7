"""Kinds of run. Each prepares its records before it is queued, and executes from its folder alone."""

from zoe.core.finding import FindingKind
from zoe.core.registry import Registry
from zoe.experiments import move, perturbation, reorder, train
from zoe.store.kind import RunKind
from zoe.store.spec import RunSpec

EXPERIMENTS = Registry(
    "zoe.experiments",
    RunKind,
    {
        "train": train.KIND,
        # A kind in one file is declared here, since importing that file would load the corpora's readers.
        "score": RunKind(
            label="Predictions",
            spec=RunSpec,
            execute=None,
            view="zoe.experiments.score:UploadView",
            is_compared=True,
            page="compare",
        ),
        "perturb-test": perturbation.KIND,
        "perturb-move": move.KIND,
        "perturb-rotate": reorder.ROTATE,
        "perturb-swap": reorder.SWAP,
    },
)


def __getattr__(name: str) -> dict[str, FindingKind]:
    """`FINDING_KINDS` is made when it is read, so that a plug-in's are among them."""
    if name != "FINDING_KINDS":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return {found: traits for kind in EXPERIMENTS.values() for found, traits in kind.findings.items()}
