"""A press acts exactly once: though a double click runs the page twice, and though the page moves under it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_SECONDS_APART = 3
# Pressing a button leaves the input before it, which redraws the page. If that moves the button before it is let go,
# the browser sees no click. So the button holds on to the pointer, unless the person drags away.
_HOLD = """<span class="zoe-hidden"></span><script>
window.zoeHoldPress ??= (down) => {
  const button = down.target.closest("[data-testid=stButton] button, [data-testid=stPopoverButton]");
  if (!button) return;
  button.setPointerCapture(down.pointerId);
  button.onpointermove = (move) => {
    const isAway = Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 24;
    if (isAway && button.hasPointerCapture(move.pointerId)) button.releasePointerCapture(move.pointerId);
  };
};
addEventListener("pointerdown", window.zoeHoldPress, true);
</script>"""


@dataclass
class _Last:
    request: object = None
    ended: float = 0.0
    result: Any = None
    lock: Lock = field(default_factory=Lock)


def hold_presses() -> None:
    st.html(_HOLD, unsafe_allow_javascript=True)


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
