"""Arguments that tie an input to the owner of its value, as in `st.text_input("Word", **linked("word"))`.

The input's own default holds until the owner has a value. A change made through the owner shows in the input.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from zoe.ui import link, memory

_NOTHING = object()


@dataclass
class _Shown:
    value: Any
    edition: int = 0


def kept(key: str) -> dict[str, Any]:
    """For a draft, which `memory` holds under this key. Put into the key whatever the draft belongs to."""
    return tied(key, memory.recall(key, _NOTHING), partial(memory.remember, key))


def linked(name: str, kind: type = str) -> dict[str, Any]:
    """For a choice of what the page shows, which the URL holds. `kind` is str, bool or list."""
    value: Any = _NOTHING
    if texts := link.get_all(name):
        value = {str: texts[-1], bool: texts[-1].lower() == "true", list: texts}[kind]
    scope = "all" if name == "corpus" else link.page().name
    return tied(f"{scope}-{name}", value, partial(_put, scope, name))


def _put(scope: str, name: str, value: link.Value) -> None:
    if scope in ("all", link.page().name):  # a late click also sends the inputs of the page that was left
        link.put(**{name: value})


def tied(name: str, value: Any, store: Callable[[Any], None]) -> dict[str, Any]:
    """For a value with another owner, which `store` tells of each change."""
    shown = st.session_state.setdefault(f"shown {name}", _Shown(value))
    if shown.value != value:
        # A new input, so that the browser can't send the old value back as if the person had chosen it.
        shown.value, shown.edition = value, shown.edition + 1
    key = f"{name}-{shown.edition}"
    if value is not _NOTHING and key not in st.session_state:
        st.session_state[key] = value

    def changed() -> None:
        if shown.value != st.session_state[key]:  # Streamlit also calls for an input that it has just forgotten
            shown.value = st.session_state[key]
            store(shown.value)

    return {"key": key, "on_change": changed}
