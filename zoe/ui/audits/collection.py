"""The Collection page's parts: its controls, its review and the three answers; and the Overview's way to it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from zoe.audits.cached import audit_key
from zoe.audits.collection import BY, charts
from zoe.audits.collection.answers import ReviewAnswer, answers
from zoe.audits.collection.cards import subject_cards
from zoe.audits.collection.people_charts import people_charts
from zoe.audits.collection.review import Review, people_column, review
from zoe.audits.collection.view import change_blocks, group_blocks
from zoe.corpora.columns import batch_column
from zoe.corpora.corpus import Corpus
from zoe.render import html
from zoe.ui.audits.followed import browse_groups, chart_title, draw_charts, draw_tables, group_evidence
from zoe.ui.state import link
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.tables import one_page
from zoe.ui.widgets.text import once, small
from zoe.ui.widgets.transfers import download_table

_REDO_ON_A_PAGE = 3


@dataclass(frozen=True)
class Reviewed:
    review: Review
    answers: Sequence[ReviewAnswer]


@dataclass(frozen=True)
class UsualColumns:
    batches: str | None
    people: str | None


def usual_columns(corpus: Corpus) -> UsualColumns:
    return _usual_columns(corpus.key, [path.name for path in corpus.files], corpus)


@st.cache_resource(max_entries=16, show_spinner=False)
def _usual_columns(key: str, file_names: list[str], _corpus: Corpus) -> UsualColumns:
    return UsualColumns(batch_column(_corpus), people_column(_corpus))


def lead_to_collection(corpus: Corpus) -> None:
    usual = usual_columns(corpus)
    if not (usual.batches or usual.people):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="to-collection"):
        link.go_button("Follow the collection", "collection")
        if usual.batches:
            small("It came in batches: see if the last is better, who needs a word, and what to redo.")
        else:
            small("It says who wrote what: see who needs a word, and what to redo.")


def cached_review(corpus: Corpus, kind: str, options: dict[str, Any], **chosen: str | None) -> Reviewed:
    """`chosen` has the batch, and the columns of the batches and the people."""

    def work() -> Reviewed:
        made = review(corpus, kind, **chosen, **options)
        return Reviewed(made, answers(made))

    key = repr((audit_key(corpus, kind, options), corpus.opened_as, [path.name for path in corpus.files], chosen))
    return once(_review_slot(key), "Reviewing the collection", work)


@st.cache_resource(max_entries=12, show_spinner=False)
def _review_slot(key: str) -> dict[str, Any]:
    return {}


def draw_answers(reviewed: Reviewed) -> None:
    for number, (draw, answer) in enumerate(zip((_on_batch, _on_people, _on_redo), reviewed.answers, strict=True)):
        with st.container(border=True, gap="xsmall", key=f"answer-{number}"):
            st.subheader(answer.question, anchor=False)
            st.html(html.verdict_html(answer.verdict))
            draw(reviewed.review)


def _on_batch(reviewed: Review) -> None:
    by_batch, latest = reviewed.by_batch, reviewed.latest
    if not (by_batch and latest):
        return
    change = list(change_blocks(latest))
    left, right = st.columns([3, 2], gap="medium") if charts.has_sides(latest) else (st.container(), st.container())
    if charts.has_trend(by_batch):
        with left:
            chart_title("The trend: click a batch to review it")
            drawn = charts.trend(by_batch, shaded=reviewed.batch)
            chart(drawn, key=f"trend-{hash(reviewed.batch):x}", on_click=lambda point: _review_batch(reviewed, point))
    with right:
        draw_charts(change, "change")
    with st.expander("The batches' figures, with 95% intervals", type="compact"):
        draw_tables(change, "change")
        draw_tables(group_blocks(by_batch), "batches")


def _review_batch(reviewed: Review, point: str | None) -> None:
    if point and reviewed.by_batch and link.page().name == "collection":
        link.put(batch=BY.named(reviewed.by_batch)[point]["group"])


def _on_people(reviewed: Review) -> None:
    finding = reviewed.by_person
    if not (finding and BY.rows(finding)):
        return
    evidence, drawn = group_evidence(finding), people_charts(reviewed)
    choices = {row["group"]: name for name, row in BY.named(finding).items()}
    for number, column in enumerate(st.columns(len(drawn), gap="large") if drawn else ()):
        block, shown = drawn[number]
        choice_of = {name: choices.get(row["group"], "") for name, row in BY.named(shown).items()}
        with column:
            chart_title(block.title)
            evidence.chart(block.draw(), f"people-{number}", row_of=choice_of.__getitem__)
    browse_groups(reviewed.corpus, finding, evidence)
    with st.expander("Their figures, with 95% intervals", type="compact", expanded=not drawn):
        draw_tables(group_blocks(finding), "people")


@st.fragment
def _on_redo(reviewed: Review) -> None:
    rows = reviewed.redo
    if not rows:
        return
    key = f"redo-{hash(tuple(row['id'] for row in rows)):x}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        download_table(f"Export all {len(rows):,}", reviewed.redo_with_text, "to-redo", type="primary")
        for column, label in (("batch", "Browse a batch"), ("annotator", "Browse an annotator")):
            rows = _narrowed(rows, reviewed.redo, column, label, key)
    if not rows:
        small("None is in that batch and by that annotator.")
    shown = one_page(rows, key=f"{key}-{len(rows)}-{rows[0]['id'] if rows else ''}", size=_REDO_ON_A_PAGE)
    for row in shown:
        cards = subject_cards(reviewed.corpus, reviewed.whole, row["why"], [row["id"]])
        st.html(html.small(" · ".join(filter(None, (row["batch"], row["why"])))) + "".join(cards))


def _narrowed(rows: list[Any], every: list[Any], column: str, label: str, key: str) -> list[Any]:
    counted = Counter(row[column] for row in every if row[column])
    if len(counted) < 2:
        return rows
    names = {name: f"{name} ({count:,})" for name, count in counted.items()}
    look = {"placeholder": "All", "format_func": names.__getitem__, "width": 220, **kept(f"{key}-{column}")}
    chosen = st.selectbox(label, list(names), index=None, **look)
    return [row for row in rows if chosen in (None, row[column])]
