import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

import zoe
from zoe.audits.choices import POSITIONS, SHORTCUTS, SUBJECTS
from zoe.audits.collection import BY

pytestmark = pytest.mark.slow


def counts(finding):
    return [row["count"] for row in POSITIONS.rows(finding)]


def fraction(figure):
    return round(figure.value * figure.n), figure.n


def flagged(finding):
    return [row["clue"] for row in SHORTCUTS.rows(finding) if row["verdict"] in ("moderate", "strong")]


def test_arcs_positions_and_lengths_are_not_flagged(corpora):
    finding = zoe.audit(corpora / "arc/ARC-Challenge-Test.jsonl", "choices")
    assert counts(finding) == [266, 311, 310, 285, 0]
    assert [fraction(finding.figures[name]) for name in ("longest_share", "shortest_share")] == [(259, 954), (178, 928)]
    assert finding.figures["options_only_accuracy"].value == pytest.approx(0.297, abs=0.001)
    assert (finding.verdict, flagged(finding)) == ("moderate", ["wording"])  # only just beyond doubt


def test_arcs_dev_file_is_kept(corpora):
    finding = zoe.audit(corpora / "arc/ARC-Challenge-Dev.jsonl", "choices")
    assert (finding.advice, flagged(finding)) == ("keep", [])


@pytest.mark.parametrize(
    ("subject", "expected"), [("professional_medicine", [50, 55, 45, 122]), ("human_aging", [70, 84, 45, 24])]
)
def test_subjects_with_a_position_bias(corpora, subject, expected):
    finding = zoe.audit(corpora / f"mmlu/{subject}_test.csv", "choices")
    assert (counts(finding), flagged(finding), finding.advice) == (expected, ["position"], "repair")


@pytest.mark.parametrize(("subject", "expected"), [("international_law", (62, 115)), ("nutrition", (108, 268))])
def test_subjects_with_a_length_bias(corpora, subject, expected):
    finding = zoe.audit(corpora / f"mmlu/{subject}_test.csv", "choices")
    assert fraction(finding.figures["longest_share"]) == expected
    assert (finding.verdict, flagged(finding)[0]) == ("strong", "longest")


def test_mmlus_positions_are_even_as_a_whole_and_not_by_subject(corpora):
    finding = zoe.audit(corpora / "mmlu", "choices", by="file")
    assert (counts(finding), flagged(finding)[0]) == ([502, 552, 575, 571], "longest")
    assert not any(row["is_biased"] for row in POSITIONS.rows(finding))
    assert [(row["among"], row["label"]) for row in SUBJECTS.rows(finding)] == [
        ("in 'professional_medicine_test.csv'", "position D"),
        ("in 'human_aging_test.csv'", "position B"),
    ]
    assert finding.figures["anchored"].value == pytest.approx(219, rel=0.1)
    assert {row["group"]: row["subject"] for row in BY.rows(finding) if row["advice"] == "repair"} == {
        "international_law_test.csv": "the longest option",
        "professional_medicine_test.csv": "position D",
        "nutrition_test.csv": "the longest option",
        "human_aging_test.csv": "position B",
    }


def test_mutuals_positions_are_even_and_its_options_give_half_away(corpora):
    finding = zoe.audit(zoe.load("mutual", split="train"), "choices")
    assert (counts(finding), flagged(finding)[0]) == ([1769, 1782, 1786, 1751], "wording")
    assert "position" not in flagged(finding)
    assert finding.figures["repeated_options"].value == 7


def test_the_options_only_model_is_as_accurate_as_scikit_learns(corpora):
    corpus = zoe.load(corpora / "mmlu")
    questions = list(corpus.usable())
    features = CountVectorizer(binary=True, min_df=5).fit_transform(
        text for asked in questions for text in asked.options
    )
    answers = np.array([asked.answer for asked in questions])
    scores = cross_val_predict(
        LogisticRegression(C=0.3),
        features,
        np.eye(4)[answers].ravel(),
        groups=np.repeat(np.arange(len(questions)), 4),
        cv=GroupKFold(5),
        method="decision_function",
    ).reshape(-1, 4)
    is_best = scores == scores.max(axis=1, keepdims=True)
    accuracy = (is_best[np.arange(len(answers)), answers] / is_best.sum(axis=1)).mean()
    assert zoe.audit(corpus, "choices").figures["options_only_accuracy"].value == pytest.approx(accuracy, abs=0.025)
