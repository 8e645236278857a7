"""A double click runs a page twice. What it launches or stores must happen once."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_SECONDS_APART = 3


@dataclass
class _Last:
    request: object = None
    ended: float = 0.0
    result: Any = None
    lock: Lock = field(default_factory=Lock)


def just_once(request: object, action: Callable[[], T]) -> T:
    """An equal request, made during the action or right after it, gets the first one's result.

    The action must draw nothing: Streamlit ends an interrupted run at its next drawing.
    """
    last, asked = st.session_state.setdefault("last-press", _Last()), time.monotonic()
    with last.lock:
        if last.request != request or asked - last.ended > _SECONDS_APART:
            last.result = action()
            last.request, last.ended = request, time.monotonic()
        result: T = last.result
        return result
