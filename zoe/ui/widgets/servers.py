"""The inputs for a served model, which every form with models shares."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from zoe.experiments.servers import is_served
from zoe.models.served.access import EXAMPLE, has_key, named_servers
from zoe.store.access import is_confined
from zoe.store.setting import declared
from zoe.store.spec import Settings
from zoe.ui.state import memory
from zoe.ui.state.inputs import kept, setting_field
from zoe.ui.widgets.text import small

HOW_TO_NAME = "For a model on a server with OpenAI's chat API, type openai: and its name."

_SERVER, _CONCURRENCY = declared(Settings)["base_url"], declared(Settings)["concurrency"]


def ask_server(models: Iterable[str | None], *, key: str = "train") -> dict[str, Any]:
    """The settings `base_url` and `concurrency`. Unless one of the models is served, it draws and returns nothing.

    Forms with the same `key` share their values. The plan refuses an address that is not allowed.
    """
    if not any(map(is_served, models)):
        return {}
    left, right = st.columns([2, 1])
    with left:
        address = _ask_address(f"{key}-base_url")
    with right:
        concurrency = setting_field(_CONCURRENCY, f"{key}-concurrency")
    if address and not is_confined() and has_key() and address.rstrip("/") not in named_servers():
        small("The key goes only to servers that were named when the app started, and never to one typed here.")
    return {**({"base_url": address} if address else {}), "concurrency": concurrency}


def _ask_address(key: str) -> str | None:
    named = named_servers()
    if not is_confined():
        about = f"{_SERVER.help} The prompts go there."
        if len(named) > 1:
            about += f" Named when the app started: {', '.join(f'`{address}`' for address in named)}."
        usual = next(iter(named), "")
        typed = st.text_input(_SERVER.label, usual, placeholder=usual or f"such as {EXAMPLE}", help=about, **kept(key))
        return (typed or "").strip() or None
    # A clone's server stays in view, for the plan to refuse. Otherwise its prompts would go to another unnoticed.
    offered = list(dict.fromkeys(filter(None, [*named, memory.recall(key)])))
    about = "The servers that this app's operator has named. The prompts go there."
    return st.selectbox(_SERVER.label, offered, help=about, placeholder="None is named", **kept(key))
