"""Inputs for numbers, which show a value as it was typed and keep it as a draft."""

import re
from typing import Any

import streamlit as st

from zoe.ui.inputs import kept


def number_field(label: str, key: str, default: float | None = None, *, step: float = 1, **look: Any) -> Any:
    """It gives None when it has no default and is left empty, and an int for a whole number if `step` is one.

    It takes any number, for the plan to refuse. With limits or a whole type, the browser would hold back or round
    what was typed, and a press would act on another value.
    """
    value = st.number_input(
        label,
        value=None if default is None else float(default),
        step=float(step),
        format="%g",  # in the browser, %g writes every digit
        **{"placeholder": "auto", **look},
        **kept(key),
    )
    return int(value) if value is not None and isinstance(step, int) and value == int(value) else value


def listed(typed: str) -> list[str]:
    """The entries of a typed list such as `3, 7`."""
    return re.findall(r"[^\s,;]+", typed)
