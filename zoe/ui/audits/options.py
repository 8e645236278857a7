"""The control for an option of an audit or its repair."""

from typing import Any

import streamlit as st

from zoe.audits.entry import AuditOption
from zoe.render.page_wording import for_a_page
from zoe.ui.state.inputs import linked


def option_control(option: AuditOption) -> Any:
    """Left empty, it gives the default. A number is taken as typed, for the audit to refuse."""
    label, about = option.label or option.name.replace("_", " ").capitalize(), for_a_page(f"{option.help}.")
    if option.type is bool:
        return st.toggle(label, help=about, **linked(option.name, bool))
    unset = option.unset[:1].upper() + option.unset[1:] or ("" if option.default is None else str(option.default))
    look: dict[str, Any] = {"placeholder": unset, **linked(option.name)}
    if option.choices:
        return st.selectbox(label, option.choices, index=None, help=about, width=220, **look)
    if option.type is list:
        typed = st.text_input(label, help=f"{about} Put commas between several.", width=340, **look)
        return [word.strip() for word in typed.split(",") if word.strip()]
    return st.text_input(label, help=about, width=220, **look)
