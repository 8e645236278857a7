"""What a page asks of the browser once a press has been handled: to open a page, or to save a file."""

import secrets

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

_PLACE = "errands"
_ONCE = """<span class="zoe-hidden"></span><script>
window.zoeErrands ??= new Set();
if (!window.zoeErrands.has("%(name)s")) {
  window.zoeErrands.add("%(name)s");
  %(script)s
}
</script>"""


def make_room() -> None:
    """Outside any menu, since a menu that has closed meanwhile would not run them."""
    st.session_state[_PLACE] = st.container(key="errand-list")


def run_in_browser(script: str) -> None:
    html = _ONCE % {"name": secrets.token_hex(8), "script": script}
    place = st if is_fragment_run() else st.session_state.get(_PLACE, st)
    place.html(html, unsafe_allow_javascript=True)


def is_fragment_run() -> bool:
    """Such a run may draw only inside its fragment."""
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)
