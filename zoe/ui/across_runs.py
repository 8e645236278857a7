"""The Compare page's sweeps, and its table of methods as a file."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from zoe.charts.sweeps import sweep_lines
from zoe.finding import Finding
from zoe.runs.arms import Arm
from zoe.runs.method_table import FORMATS, method_table
from zoe.runs.scores import metric_label
from zoe.runs.sweeps import AXES, sweep_rows
from zoe.ui.chart import chart
from zoe.ui.downloads import download, named


def sweep_charts(arms: Sequence[Arm], findings: Sequence[Finding]) -> None:
    for setting, axis_title in AXES.items():
        if rows := sweep_rows(arms, findings, setting):
            st.subheader(f"Sweep: {axis_title.lower()}", anchor=False)
            lines = sweep_lines(rows, axis_title, metric_label(arms[0].run), logarithmic=setting == "train_size")
            chart(lines, key=f"sweep-{setting}")


def table_downloads(arms: Sequence[Arm], findings: Sequence[Finding], comparisons: Sequence[Finding]) -> None:
    for suffix, name in FORMATS.items():
        content = partial(method_table, arms, findings, comparisons, suffix)
        label = f"Methods as {name}"
        download(label, content, named(f"methods{suffix}"), icon=":material/download:")
