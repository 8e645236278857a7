"""The Guideline check page's draft, which stays whichever corpus is chosen, and its counterbalanced versions."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import streamlit as st

from zoe.audits.guideline.compute import counterbalanced
from zoe.audits.guideline.view import version_orders, version_steps
from zoe.core.errors import InputError
from zoe.core.records import Dialogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import SUFFIXES, read_guideline
from zoe.corpora.kept.choices import guideline_of
from zoe.store.paths import bundled
from zoe.text.guideline import Guideline
from zoe.ui.corpora.guideline_box import ask_guideline, forget_guideline, keep_guideline, pasted_key
from zoe.ui.state import link, memory
from zoe.ui.state.browser import run_in_browser
from zoe.ui.state.inputs import tied
from zoe.ui.widgets.tables import paged_table
from zoe.ui.widgets.text import callout, explained, small
from zoe.ui.widgets.transfers import download_table, uploaded_path

_KEY = "draft"
_LATEST = "latest draft"
_EARLIER = "earlier draft"

_COMPARED = "draft is compared with"
_NO_COMPARISON, _THE_CORPUS, _AN_UPLOAD = "Nothing", "The corpus's guideline", "An earlier file"

_TYPED = "goals to counterbalance"
_EXPECTED = "goals are expected"
_LAST_DRAFT = "draft that the goals follow"
_VERSIONS_SHOWN = 8
_SCROLL = 'document.querySelector(".st-key-versions")?.scrollIntoView({block: "center"});'


def ask_draft(corpus: Corpus | None) -> Guideline | None:
    """It starts as the chosen corpus's guideline, or else as a synthetic example."""
    start = _guideline_of(corpus) or _example()
    draft = None
    with st.container(), explained(stop=False):
        draft = ask_guideline(_KEY, text=start.text, height=300)
    is_edited = draft is None or draft.text != start.text
    memory.remember(_LATEST, draft if is_edited else None)
    with st.container(horizontal=True):
        has_dialogues = corpus is not None and corpus.holds(Dialogue)
        wants_keeping = has_dialogues and st.button("Keep it with the chosen corpus")
        if is_edited:
            st.button("Start again", on_click=start_again, type="tertiary")
        if memory.recall(_EARLIER):
            st.button("Bring back my earlier draft", on_click=_bring_back, type="tertiary")
    if not is_edited:
        draft = start
    if corpus and wants_keeping:
        if draft == _example():
            callout("This is the synthetic example. Put your own guideline in its place first.", tone="bad")
        elif keep_guideline(corpus, draft):
            callout(f"Kept with {corpus.name}.", tone="good")
    return draft


def ask_earlier(corpus: Corpus | None) -> Guideline | None:
    """The guideline that the draft is compared with, if the person wants that."""
    kept_one = _guideline_of(corpus)
    offered = [_NO_COMPARISON, *([_THE_CORPUS] if kept_one else []), _AN_UPLOAD]
    chosen = memory.recall(_COMPARED)
    owned = tied(_COMPARED, chosen if chosen in offered else _NO_COMPARISON, partial(memory.remember, _COMPARED))
    chosen = st.radio("Compare the draft with", offered, **owned)
    with st.container(), explained(stop=False):
        if chosen == _AN_UPLOAD:
            upload = uploaded_path("Upload the earlier guideline", key="earlier-guideline", types=SUFFIXES)
            return read_guideline(upload) if upload else None
    return kept_one if chosen == _THE_CORPUS else None


def start_again() -> None:
    """The person's draft is put by, not lost."""
    if latest := memory.recall(_LATEST):
        memory.remember(_EARLIER, latest)
    memory.forget(_LATEST)
    forget_guideline(_KEY)


def _bring_back() -> None:
    """It changes places with the draft on view."""
    earlier = memory.recall(_EARLIER)
    memory.remember(_EARLIER, memory.recall(_LATEST))
    forget_guideline(_KEY)
    if earlier:
        memory.remember(pasted_key(_KEY), earlier.text)


def _guideline_of(corpus: Corpus | None) -> Guideline | None:
    with suppress(InputError):  # the corpus's own pages say why, and a new draft can replace it
        return guideline_of(corpus) if corpus else None
    return None


def _example() -> Guideline:
    return Guideline("the synthetic example", read_guideline(bundled("data") / "demo-dialogues" / "guideline.md").text)


class _Typed(NamedTuple):
    offered: list[str]  # what stood in the box before
    text: str


def expect_goals() -> None:
    """When a link brings goals: they replace what was typed, and the page opens at them."""
    memory.forget(_TYPED)
    st.session_state.pop(_LAST_DRAFT, None)
    st.session_state[_EXPECTED] = True


def counterbalance(steps: Sequence[str] | None) -> list[str]:
    """Ask for the goals, and show their versions. `steps` are the draft's, or None while there is no draft."""
    with st.container(key="versions"):
        st.subheader("Counterbalanced versions", anchor=False)
        left, right = st.columns([2, 3], gap="large")
    with left:
        goals = _ask_goals(_offered(steps))
    with right:
        download_table("Export the versions", lambda: version_steps(counterbalanced(goals)), "counterbalanced")
        if goals:
            with explained(stop=False):
                _show(counterbalanced(goals))
        else:
            small("The draft sets no order. Type goals to get their versions.")
    if st.session_state.pop(_EXPECTED, False):
        run_in_browser(_SCROLL)
    return goals


def _offered(steps: Sequence[str] | None) -> list[str]:
    """A link's goals hold until the draft gets other steps."""
    last = st.session_state.get(_LAST_DRAFT)
    if steps is not None:
        st.session_state[_LAST_DRAFT] = (link.get_all("goal"), steps)
        if last and last[0] == link.get_all("goal") and last[1] != steps:
            link.put(goal=None)
    elif last:
        steps = last[1]
    return link.get_all("goal") or list(steps or ())


def _ask_goals(offered: list[str]) -> list[str]:
    typed: _Typed | None = memory.recall(_TYPED)
    text = typed.text if typed and typed.offered == offered else "\n".join(offered)
    owned = tied("goal-list", text, lambda edited: memory.remember(_TYPED, _Typed(offered, edited)))
    lines = st.text_area("Goals, one a line", height="content", **owned).splitlines()
    return [line.strip() for line in lines if line.strip()]


def _show(versions: list[list[str]]) -> None:
    small(
        f"Give each of these {len(versions)} versions to as many people. "
        "Each pair then comes in both orders equally often."
    )
    paged_table(version_orders(versions), "versions", size=_VERSIONS_SHOWN)
