"""ZOE: is my data biased, did my model learn the bias, and did the remedy work?

The names in `__all__` are the library's public surface. Everything else is internal.
"""

from typing import TYPE_CHECKING, Any

from zoe.core.errors import InputError, RunError
from zoe.core.finding import Finding
from zoe.version import VERSION

if TYPE_CHECKING:
    from zoe.api import (
        advise,
        audit,
        collection,
        compare,
        debiased,
        load,
        perturb_move,
        perturb_rotate,
        perturb_swap,
        perturb_test,
        repair,
        rewrite,
        score,
        show,
        train,
        write_report,
    )

__all__ = [
    "Finding",
    "InputError",
    "RunError",
    "advise",
    "audit",
    "collection",
    "compare",
    "debiased",
    "load",
    "perturb_move",
    "perturb_rotate",
    "perturb_swap",
    "perturb_test",
    "repair",
    "rewrite",
    "score",
    "show",
    "train",
    "write_report",
]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    # Late, so that importing one module, as the worker does, doesn't import them all.
    if name in __all__:
        from zoe import api

        return getattr(api, name)
    raise AttributeError(f"module 'zoe' has no attribute '{name}'")
