"""Inputs for numbers, which show a value as it was typed and keep it as a draft."""

import re
from typing import Any

import streamlit as st

from zoe.ui.inputs import kept


def number_field(label: str, key: str, default: float | None = None, *, step: float = 1, **look: Any) -> Any:
    """A whole number, unless `step` is a float. It gives None when it has no default and is left empty.

    It has no limits: the browser would hold back a value beyond them, and a press would act on the one before.
    """
    is_whole = isinstance(step, int)
    return st.number_input(
        label,
        value=default if is_whole or default is None else float(default),
        step=step,
        format="%d" if is_whole else "%g",  # in the browser, %g writes every digit
        **{"placeholder": "auto", **look},
        **kept(key),
    )


def listed(typed: str) -> list[str]:
    """The entries of a typed list such as `3, 7`."""
    return re.findall(r"[^\s,;]+", typed)
