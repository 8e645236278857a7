"""The corpus picker, and links to the pages as they were left, with the audits that don't apply marked."""

from collections.abc import Mapping
from itertools import groupby
from threading import Lock
from typing import Any

import streamlit as st

from zoe.core.errors import RunError
from zoe.corpora.catalogue import catalogue
from zoe.corpora.kept.imports import import_names
from zoe.store.files import explain_os_error
from zoe.text.get_tagger import get_tagger
from zoe.text.tagging import has_tagger
from zoe.ui.state import link
from zoe.ui.state.browser import is_fragment_run
from zoe.ui.state.inputs import linked
from zoe.ui.state.pages import PAGES
from zoe.ui.widgets.text import callout

_MARKS = "sidebar-marks"
# On a phone the sidebar covers the page that a link opens. And Streamlit gives the first page's link no path, so in a
# new tab it would open the current page.
_MEND_LINKS = """<span class="zoe-hidden"></span><script>
window.zoeCloseMenu ??= (event) => {
  if (matchMedia("(max-width: 768px)").matches && event.target.closest(".st-key-menu a")) {
    document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  }
};
addEventListener("click", window.zoeCloseMenu);
window.zoeLinkHome ??= ({ target }) => {
  const link = target.closest(".st-key-menu-overview a");
  link?.setAttribute("href", `./${link.search}`);
};
addEventListener("pointerdown", window.zoeLinkHome, true);
</script>"""

_INSTALLING = Lock()  # a second press, in any tab, waits and then finds it there


def draw(listed: Mapping[str, Any]) -> None:
    """`listed` has Streamlit's own object for each page."""
    with st.sidebar, st.container(gap=None, key="menu"):
        _picker()
        for section, pages in groupby(PAGES.values(), key=lambda page: page.section):
            st.html(f'<p class="zoe-section">{section}</p>')
            for page in pages:
                with st.container(key=f"menu-{page.name}"):
                    target = page.file or listed[page.name]
                    st.page_link(target, label=page.title, query_params=link.query_of(page), width="stretch")
        st.html(_MEND_LINKS, unsafe_allow_javascript=True)
        st.session_state[_MARKS] = st.empty()
    mark_audits({})
    with st.sidebar:
        offer_tagger()


def mark_audits(applies: Mapping[str, bool], *, is_guess: bool = False) -> None:
    """For the chosen corpus. A guess gives way to what an audit has found."""
    known: dict[str, bool] = st.session_state.setdefault(f"applies {link.corpus()}", {})
    known |= {**applies, **known} if is_guess else applies
    rules = "".join(f".st-key-menu-{kind} {{ --does-not-apply: 1; }}" for kind, does in known.items() if not does)
    if _MARKS in st.session_state and not is_fragment_run():
        st.session_state[_MARKS].html(f"<span class='zoe-hidden'></span><style>{rules}</style>")


def _picker() -> None:
    """The chosen corpus is also its default, which is all that a browser knows if it loads the input late."""
    chosen = link.corpus()
    offered = list(dict.fromkeys(filter(None, [*catalogue(), *import_names(), chosen])))
    st.selectbox(
        "Corpus",
        offered,
        index=offered.index(chosen) if chosen else None,
        placeholder="None chosen",
        accept_new_options=True,
        help="Pick a corpus, or type the path of a file or folder and press Enter.",
        **linked("corpus"),
    )


def offer_tagger() -> None:
    about = "Downloads and installs spaCy's English tagger, which work with parts of speech needs."
    if has_tagger() or not st.button("Get the tagger", help=about, key="get-tagger", width="stretch"):
        return
    try:
        with st.spinner("Installing the tagger"), _INSTALLING:
            get_tagger()
    except (RunError, OSError) as error:
        callout(explain_os_error(error) if isinstance(error, OSError) else str(error), tone="bad")
    else:
        st.rerun()
