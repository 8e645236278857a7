"""Where a finding leads, as links that carry its settings along. The chosen corpus follows by itself."""

from typing import Any, NamedTuple

import streamlit as st

from zoe.audits.advice import word_to_vary
from zoe.audits.tables import short_names
from zoe.corpora.corpus import Corpus
from zoe.finding import Finding
from zoe.tasks import TASKS
from zoe.ui import link


class Step(NamedTuple):
    label: str
    page: str
    settings: dict[str, Any]


def evidence_step(finding: Finding) -> Step:
    has_word = finding.kind == "lexical" and finding.tables.get("primed_words")
    return Step("See the evidence", finding.kind, {"word": word_to_vary(finding)} if has_word else {})


def next_steps(finding: Finding, corpus: Corpus) -> list[Step]:
    if finding.kind == "position" and finding.figures and corpus.profile.task in TASKS:
        return [Step("See if a model learns it", "train", {})]
    if finding.advice not in ("repair", "collect"):
        return []
    word = word_to_vary(finding)
    if finding.kind == "order":
        goals = short_names(list(finding.settings["goals"]))
        return [Step("Counterbalance these goals", "guideline", {"goal": goals})]
    if finding.kind == "artifacts":
        steps = [Step("Test a model without its top word", "perturbations", {"word": word, "pos": "any"})] * bool(word)
        return steps + [Step("See if a model learns it", "train", {})] * (corpus.profile.task == "nli")
    if finding.kind == "lexical":
        part = next(
            (row.get("part_of_speech", "verb") for row in finding.tables["primed_words"] if row["word"] == word), None
        )
        pos = part if part in ("verb", "noun", "adjective", "adverb") and " " not in str(word) else "any"
        steps = [Step("Test and repair it", "perturbations", {"word": word, "pos": pos})]
        return steps + [Step("Revise the guideline", "guideline", {})] * bool(finding.tables.get("guideline"))
    return [Step("Check a guideline", "guideline", {})] * (finding.kind == "priming")


def step_buttons(steps: list[Step], key: str) -> None:
    with st.container(horizontal=True):
        for number, step in enumerate(steps):
            look = "secondary" if number else "primary"
            link.go_button(step.label, step.page, step.settings, key=f"{key}-{step.page}", type=look)
