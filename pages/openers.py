import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from zoe import ui
from zoe.audits.openers import AUDIT, view
from zoe.audits.openers.seeds import SeedFile, seed_files
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.corpora.columns import GUIDELINE, read_column
from zoe.corpora.columns.column import FILE
from zoe.corpora.corpus import Corpus
from zoe.render.blocks import Notes, Point, Table, without_empty
from zoe.ui.audits.collection import usual_columns
from zoe.ui.audits.followed import chart_title
from zoe.ui.audits.following import offered_columns
from zoe.ui.audits.page import Head
from zoe.ui.audits.repair import repair_box
from zoe.ui.corpora.guideline_box import guideline_box
from zoe.ui.corpora.picker import required_corpus
from zoe.ui.state import link
from zoe.ui.widgets.evidence import Evidence, affected_records, scope_of
from zoe.ui.widgets.tables import one_page, paged_table
from zoe.ui.widgets.text import explained, notes, small
from zoe.ui.widgets.transfers import uploaded_path

_MOST_BATCHES = 12
_CARDS_ON_A_PAGE = 3
_LISTS = ("Examples: click a chart above, or choose", "More examples: click a chart above, or choose")
_PLAIN_NAME = re.compile(r"[^\W_]+(?:[ -][^\W_]+){0,3}")
_ALL, _EARLIER = "All prompts", "The earlier corpus"
_ABOUT_SEEDS = (
    "The tasks that the writers, people or a model, were shown: a text file with one a line, or a file of "
    "instructions. A column such as 'batch' in both files says which seeds made which prompts."
)


def ask_seeds(corpus: Corpus) -> dict[str, list[SeedFile]]:
    """The audit's options. Each batch's own seeds take the place of those for all prompts."""
    batches = _batches(corpus)
    with st.popover("Seeds"), st.container(width=440):
        small(_ABOUT_SEEDS)
        # A tab's title is Markdown, so it takes only plain names.
        are_plain = all(map(_PLAIN_NAME.fullmatch, batches))
        titles = [_ALL, *(batches if are_plain else (f"Batch {number + 1}" for number in range(len(batches))))]
        tabs = st.tabs([*titles, _EARLIER] if link.get("against") else titles)
        with tabs[0]:
            for_all = _uploaded("all")
        by_batch = []
        for batch, tab in zip(batches, tabs[1:], strict=False):
            with tab:
                small(f"The seeds that made '{batch}'.")
                by_batch += [replace(file, batch=batch) for file in _uploaded(f"batch {batch}")]
        earlier = []
        if link.get("against"):
            with tabs[-1]:
                earlier = _uploaded("earlier")
    return {"seeds": by_batch or for_all, "earlier_seeds": earlier}


def _batches(corpus: Corpus) -> list[str]:
    offered = offered_columns(corpus)
    name = GUIDELINE if GUIDELINE in offered else usual_columns(corpus).batches or (FILE if FILE in offered else None)
    try:
        column = read_column(corpus, name) if name else None
    except InputError:
        return []
    batches = list(column.order or column.parts()) if column else []
    return batches if len(batches) <= _MOST_BATCHES else []


def _uploaded(whose: str) -> list[SeedFile]:
    """A command names the person's own file, and not the server's copy of it."""
    path = uploaded_path("Upload seed tasks", key=f"seeds-{hash((link.corpus(), whose)):x}")
    with st.container(), explained(stop=False):
        return [replace(file, path=file.name) for file in seed_files(path or ())]
    return []


def browse_openers(corpus: Corpus, finding: Finding) -> None:
    """Two charts stand in a row, and their examples follow it, so that a click shows its effect."""
    points, charts = view.OpenersView().points(finding, corpus), list(view.charts_by_table(finding).items())
    for start in range(0, len(charts), 2):
        row = dict(charts[start : start + 2])
        names = {name: point.label for name, point in points.items() if name.partition(":")[0] in row}
        evidence = Evidence(f"{scope_of(finding)}-{start}", names)
        for column, (table, chart) in zip(st.columns(2, gap="large"), row.items(), strict=False):
            with column:
                chart_title(chart.title)
                evidence.chart(chart.draw(), table)
        if names:
            evidence.browse(partial(_examples, evidence.key, points), _LISTS[start // 2])


def _examples(key: str, points: Mapping[str, Point], name: str) -> None:
    if not points[name].ids:
        small("No prompt opens so.")
    for card in points[name].cards(one_page(points[name].ids, key=f"{key}-{name}", size=_CARDS_ON_A_PAGE)):
        st.html(card)


def draw_figures(finding: Finding) -> None:
    with st.expander("The figures, with 95% intervals"):
        for number, block in enumerate(without_empty(list(view.table_blocks(finding))), start=1):
            if isinstance(block, Table):
                small(block.title)
                paged_table(list(map(dict, block.rows)), f"table-{number}", size=10)
            elif isinstance(block, Notes):
                notes(block.lines)


ui.page(AUDIT.label, AUDIT.description)
corpus = required_corpus()
head, options = Head(corpus), {}
if AUDIT.suits(corpus.profile):
    with head.controls:
        options = ask_seeds(corpus)
        guideline_box(corpus)
finding = head.show(head.audit("openers", **options)).alone
if not finding.figures:
    head.lead_on()

repair_box(corpus, finding)
browse_openers(corpus, finding)
head.annotators()
draw_figures(finding)
affected_records(finding)
