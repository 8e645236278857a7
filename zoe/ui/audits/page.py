"""An audit's page: the head that all of them share, and the default page for an audit that has none of its own."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn

import streamlit as st

from zoe import api, ui
from zoe.audits import AUDITS
from zoe.audits.entry import DISMISS, GUIDELINE, audit_command, is_unset
from zoe.audits.followed import followed_key
from zoe.audits.overview import cause_of, likely_audits
from zoe.audits.view import NextStep, audit_view
from zoe.core.errors import InputError, RunError
from zoe.core.finding import Finding
from zoe.core.wording import corpus_label
from zoe.corpora.corpus import SYNTHETIC, Corpus
from zoe.corpora.kept.choices import choices_of, dismiss
from zoe.render.blocks import without_empty
from zoe.render.html import verdict_html
from zoe.render.views import verdict_callout, verdict_of
from zoe.ui.audits.followed import draw_change, draw_groups
from zoe.ui.audits.following import Following, ask_following
from zoe.ui.audits.options import option_control
from zoe.ui.audits.repair import repair_box
from zoe.ui.corpora.guideline_box import guideline_box
from zoe.ui.corpora.picker import demo_buttons, required_corpus
from zoe.ui.sidebar import mark_audits
from zoe.ui.state import link
from zoe.ui.widgets.evidence import affected_records, draw_blocks, scope_of
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import callout, end_page, explained, notes, once

log = logging.getLogger(__name__)


def verdict(finding: Finding, subject: str) -> None:
    st.html(verdict_callout(finding, subject))


class Head:
    """How an audit's page starts: the verdict, then a row with the next steps and the page's controls.

    The controls are drawn first, since the audit needs their values, and stay when it refuses one. Every page
    also has "By" and "Against", and what they ask for follows the row.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._options: dict[str, Any] = {}
        self._unasked: Finding | None = None
        self._verdict = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute", key="steps"):
            self._steps = st.container(width="content")
            self._by_and_against = st.container(horizontal=True, width="content")
            self.controls = st.container(horizontal=True, vertical_alignment="bottom", width="content")
        self._following = st.container()

    @contextmanager
    def auditing(self) -> Iterator[None]:
        """Progress and refusals show in the verdict's place. A refusal or a crash ends the page."""
        with self._verdict, explained(), crashes_explained():
            yield

    def audit(self, kind: str, /, **options: Any) -> Finding:
        """Of the corpus by itself. "By" and "Against" take the options of the last call."""
        self._options = options
        with self.auditing():
            return cached_audit(self._corpus, kind, **options)

    def show(self, plain: Finding) -> Finding:
        """It returns the finding with what "By" and "Against" add."""
        corpus, finding = self._corpus, self._followed(plain)
        share(audit_command(corpus.opened_as, finding), corpus=corpus, findings=[finding])
        with self._verdict:
            verdict(finding, corpus_label(corpus.source))
            if finding.alone is not finding:
                st.html(verdict_html(replace(verdict_of(finding.alone, "By itself"), scope=[])))
            notes(warning for warning in finding.warnings if warning != SYNTHETIC)  # the verdict's title says so
        with self._steps:
            step_buttons(next_steps(finding.alone, corpus), key="next")
        with self._following:
            draw_change(finding)
            if finding.settings.get("by_is_asked"):
                draw_groups(corpus, finding)
            else:
                self._unasked = finding
        return finding

    def annotators(self) -> None:
        """Unless "By" names a column, they come after the page's own evidence."""
        if self._unasked:
            draw_groups(self._corpus, self._unasked)

    def _followed(self, plain: Finding) -> Finding:
        """A column or an earlier corpus that is refused leaves the plain finding."""
        if plain.status in ("not_applicable", "failed"):
            return plain
        with self._following:
            following = ask_following(self._corpus, plain, self._by_and_against)
            if following.by or following.against:
                with explained(stop=False), crashes_explained():
                    return following.as_repeated(cached_audit(self._corpus, plain.kind, following, **self._options))
        return plain

    def lead_on(self) -> NoReturn:
        """End the page of an audit that has nothing to show, with those that suit this corpus and one that suits it."""
        page = link.page()
        suited = [kind for kind, suits in likely_audits(self._corpus.profile).items() if suits and kind != page.name]
        with self._steps, st.container(horizontal=True):
            for number, kind in enumerate(suited):
                link.go_button(f"Open {AUDITS[kind].label}", kind, type="secondary" if number else "primary")
            if page.demo and page.demo != link.corpus():
                demo_buttons(page.demo)
            link.go_button("Open your own file", "overview")
        end_page()


@contextmanager
def crashes_explained() -> Iterator[None]:
    try:
        yield
    except (InputError, RunError, OSError):
        raise
    except Exception as error:
        log.debug("The audit failed", exc_info=True)
        raise RunError(f"The audit failed with {cause_of(error)}.") from error


def next_steps(finding: Finding, corpus: Corpus) -> list[NextStep]:
    return list(audit_view(finding).next_steps(finding, corpus))


def step_buttons(steps: Sequence[NextStep], key: str) -> None:
    if not steps:
        return
    with st.container(horizontal=True):
        for number, step in enumerate(steps):
            look = {"type": "secondary" if number else "primary", "on_click": _ask_for_reset, "args": (step,)}
            is_repeat = any(earlier.page == step.page for earlier in steps[:number])
            name = f"{key}-{step.page}-{number}" if is_repeat else f"{key}-{step.page}"
            link.go_button(step.label, step.page, step.parameters, key=name, **look)


def _ask_for_reset(step: NextStep) -> None:
    st.session_state[f"reset {step.page}"] = step.resets


def reset_on_arrival(**resets: Callable[[], None]) -> None:
    """Do what the step that led to this page asked for."""
    key = f"reset {link.page().name}"
    if reset := resets.get(st.session_state.get(key, "")):
        reset()
        del st.session_state[key]


def cached_audit(corpus: Corpus, kind: str, following: Following | None = None, /, **options: Any) -> Finding:
    by, against = (following.by, following.against) if following else (None, None)
    options = {name: value for name, value in options.items() if not is_unset(value) and value != ""}
    slot = _finding_slot(followed_key(corpus, kind, options, by, against))
    finding = once(slot, "Auditing", lambda: api.audit(corpus, kind, by=by, against=against, **options))
    if not options:
        mark_audits({kind: finding.status != "not_applicable"})
    return finding


@st.cache_resource(max_entries=40, show_spinner=False)
def _finding_slot(key: str) -> dict[str, Any]:
    return {}


def dismissed_words(corpus: Corpus, offered: Sequence[str], width: int) -> None:
    shown = list(choices_of(corpus).dismissed)
    if not shown and not offered:
        return
    key = f"dismissed-{hash((corpus.choices_file, *shown)):x}"

    def store() -> None:
        # Only what this click changed: another tab may have dismissed or restored other words, or this one.
        chosen = st.session_state[key]
        with explained(stop=False):
            dismiss(corpus, list({*chosen} ^ {*shown}), restore=[word for word in shown if word not in chosen])
        shown[:] = chosen

    st.multiselect(
        "Dismissed words",
        list(dict.fromkeys([*shown, *offered])),
        default=shown,
        placeholder="None",
        help="Words that belong to the topic or the task. They stay out of every audit of this corpus, and its advice.",
        select_all=False,
        key=key,
        on_change=store,
        width=width,
    )


def audit_page(kind: str) -> None:
    entry = AUDITS[kind]
    ui.page(entry.label, entry.description)
    if not entry.reads_corpus:
        callout("This audit reads a guideline and brings no page, so it runs only as a command or in Python.")
        return
    corpus = required_corpus()
    head, options = Head(corpus), {}
    if entry.suits(corpus.profile):
        with head.controls:
            asked = [option for option in entry.options if option.label is not None and not option.reader]
            options = {option.name: option_control(option) for option in asked}
            if GUIDELINE in entry.options:
                guideline_box(corpus)
    finding = head.audit(kind, **options)
    with head.auditing():
        view = audit_view(finding)
    head.show(finding)
    if not finding.figures:
        head.lead_on()

    if DISMISS in entry.options:
        with head.controls:
            dismissed_words(corpus, list(view.dismissable(finding)), width=260)
    if entry.repair:
        repair_box(corpus, finding)
    points = view.points(finding, corpus)
    examples = () if points else view.examples(finding, corpus)
    draw_blocks(without_empty([*view.evidence(finding), *examples]), scope_of(finding), points)
    head.annotators()
    affected_records(finding)
