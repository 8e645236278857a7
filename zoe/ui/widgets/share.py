"""The menu beside a page's title: the command that repeats the page, its report, and how charts are saved."""

from collections.abc import Callable, Sequence

import streamlit as st

from zoe.core.finding import Finding
from zoe.core.wording import command_line
from zoe.corpora.corpus import Corpus
from zoe.render.blocks import Chapter
from zoe.store.run import Run
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.chart import IMAGE_FORMAT
from zoe.ui.widgets.transfers import download, named

_MENU = "share-menu"


def share_menu() -> None:
    with st.popover("Command and report", key="share"):
        st.session_state[_MENU] = st.container(width=520)
        about = "Each chart saves with the camera above it."
        st.radio("Charts save as", ["PNG", "SVG"], horizontal=True, help=about, **kept(IMAGE_FORMAT))


def share(
    *commands: Sequence[str],
    corpus: Corpus | None = None,
    findings: Sequence[Finding] = (),
    runs: Sequence[Run] = (),
    further: Callable[[], Sequence[Chapter]] = list,
    name: str = "",
) -> None:
    """The report is on the corpus's findings and on the runs. `further` makes the chapters between those."""

    def report() -> bytes:
        from zoe.experiments.describe import run_chapters
        from zoe.report.file import audit_chapter, report_bytes

        audits = [audit_chapter(corpus, finding) for finding in findings if corpus]
        return report_bytes([*audits, *further(), *run_chapters(runs)])

    with st.session_state[_MENU]:
        for command in filter(None, commands):
            st.code(command_line(command), language=None, wrap_lines=True)
        if findings or runs:
            about = "One HTML file that opens offline, with a first page for whoever decides."
            subject = name or (findings[0].kind if len(findings) == 1 else "")
            file_name = named(f"{subject}-report.html" if subject else "report.html")
            download("Download the report", report, file_name, help=about)
