"""Arguments that tie an input to the owner of its value, as in `st.text_input("Word", **linked("word"))`.

The input's own default holds until the owner has a value. A change made through the owner shows in the input.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from zoe.store.setting import Setting
from zoe.ui.state import link, memory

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
    edition = shown.edition
    key = f"{name}-{edition}"
    if value is not _NOTHING and key not in st.session_state:
        st.session_state[key] = value

    def changed() -> None:
        # Streamlit also calls for an input that it has forgotten or replaced, if the browser still sends it.
        if edition == shown.edition and shown.value != st.session_state[key]:
            shown.value = st.session_state[key]
            store(shown.value)

    return {"key": key, "on_change": changed}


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
        **{"placeholder": "default", **look},
        **kept(key),
    )
    return int(value) if value is not None and isinstance(step, int) and value == int(value) else value


def setting_field(setting: Setting, key: str, **look: Any) -> Any:
    """The input that suits a declaration. None leaves the default, and a tuple comes as the text that was typed."""
    label, default = setting.label, setting.default
    look = {"help": setting.explanation or None, **look}
    if setting.kind is bool:
        return st.toggle(label, value=bool(default), **look, **kept(key))
    if setting.kind in (int, float):
        step = (setting.step or 1) if setting.kind is int else float(setting.step or 0.1)
        return number_field(label, key, None if setting.default_in_words else default, step=step, **look)
    if setting.kind is tuple:
        return list_field(label, key, setting.example, **look)
    if offered := list(setting.literals or setting.choices):
        usual = setting.none_as or default
        look = {"index": offered.index(usual) if usual in offered else None, **look}
        return st.selectbox(
            label,
            offered,
            format_func=lambda choice: setting.choices.get(choice, choice),
            accept_new_options=not setting.literals,
            **look,
            **kept(key),
        )
    return st.text_input(label, default or "", **look, **kept(key)) or None


def list_field(label: str, key: str, example: Sequence[float] = (), **look: Any) -> str:
    """Typed, not picked: a picker drops an entry that wasn't confirmed before a press."""
    placeholder = f"such as {', '.join(map(str, example))}" if example else "several, with commas"
    return st.text_input(label, placeholder=placeholder, **look, **kept(key)).strip()


def listed(typed: str) -> list[str]:
    """The entries of a typed list such as `3, 7`."""
    return re.findall(r"[^\s,;]+", typed)
