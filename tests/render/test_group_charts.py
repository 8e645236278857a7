"""The charts and tables of groups, of their trend, and of a change."""

import random
from dataclasses import replace

import pytest

import zoe
from tests.builders import write_table
from zoe.audits.collection import BY, TOO_LITTLE, charts
from zoe.audits.collection.cards import subject_cards
from zoe.audits.collection.view import group_blocks
from zoe.render.blocks import Chart, Notes, Table
from zoe.render.charts.style import BIASED
from zoe.report.file import collection_chapter, decision_on


def collected(path, primed):
    """60 dialogues by each annotator. `primed` gives the word that their users repeat, or None."""
    rng, rows = random.Random(0), []
    for name, word in primed.items():
        for number in range(60):
            for _ in range(4):
                said = word or "prefer"
                is_heard = rng.random() < 0.5
                is_repeated = rng.random() < (0.85 if word and is_heard else 0.1)
                reply = f"I {said if is_repeated else 'need'} plan {rng.randrange(999)}."
                rows.append((f"{name}{number}", "agent", f"Which do you {said if is_heard else 'want'}?", name))
                rows.append((f"{name}{number}", "customer", reply, name))
    return write_table(path, ("dialogue", "speaker", "text", "annotator"), *rows)


@pytest.fixture
def corpus(tmp_path):
    return zoe.load(collected(tmp_path / "team.csv", {"A": None, "B": "prefer", "C": None}))


@pytest.fixture
def finding(corpus):
    return zoe.audit(corpus, "lexical")


def with_rows(finding, changes):
    plain = BY.rows(finding)[-1]
    rows = [{**plain, "group": f"g{number}", **change} for number, change in enumerate(changes)]
    return replace(finding, tables=finding.tables | {"by": rows})


def test_only_the_planted_annotator_has_the_bias_colour_and_stands_first(finding):
    figure = charts.ranking(finding)
    (worse,) = (trace for trace in figure.data if trace.marker.color == BIASED)
    (row,) = (BY.named(finding)[name] for name in worse.customdata)
    assert figure.layout.yaxis.ticktext[0] == row["group"] == "B"
    assert worse.x[0] == pytest.approx(100 * row["primed_share"])
    assert worse.x[0] - worse.error_x.arrayminus[0] == pytest.approx(100 * row["primed_share_low"])


def test_hundreds_of_groups_fit_and_small_ones_get_no_rank(finding):
    many = with_rows(finding, [{}] * 50 + [{"verdict": TOO_LITTLE, "note": "Alike."}] * 450)
    chart, table, notes = group_blocks(many)
    assert (type(chart), type(table), type(notes)) == (Chart, Table, Notes)
    figure = chart.draw()
    assert figure.layout.yaxis.ticktext[-2:] == ("35 others", "450 small ones")
    assert figure.layout.height < 600
    assert sum(len(trace.customdata) for trace in figure.data) == len(table.rows) == 500
    assert table.rest == "And 480 more."
    assert len(notes.lines) == 1


@pytest.mark.parametrize(
    ("guidelines", "marks"),
    [
        (["a", "a", "a", "a"], []),
        (["a", "a", "b", "b"], [(1.5, "b")]),
        (["a", "a, b", "b", "b"], [(0.5, "b")]),
        (["a, b", "a, b", None, "b"], [(2.5, "b")]),
        (["a", "b", "a", "a"], [(0.5, "b"), (1.5, "a")]),
    ],
)
def test_the_trend_runs_in_time_and_marks_each_change_of_guideline_once(finding, guidelines, marks):
    rows = [{"place": place, "guideline": name} for place, name in enumerate(guidelines)]
    figure = next(group_blocks(with_rows(finding, rows[::-1]))).draw()
    assert figure.layout.xaxis.ticktext == ("g3", "g2", "g1", "g0")
    assert [(label.x, label.text.split("<br>")[1]) for label in figure.layout.annotations] == marks


@pytest.mark.slow
def test_a_successor_stands_beside_the_old_word_and_the_first_page_has_both_verdicts(tmp_path):
    earlier, later = (collected(tmp_path / f"{word}.csv", dict.fromkeys("AB", word)) for word in ("prefer", "fancy"))
    finding = zoe.audit(later, "lexical", against=earlier)
    figure = charts.earlier_and_later(finding)
    before, after = (trace.x for trace in figure.data if trace.type == "bar")
    assert figure.layout.yaxis.ticktext == ("'prefer'", "'fancy'")
    assert before[0] > 20 > after[0] and after[1] > 20 > before[1]
    assert decision_on([finding]).why == [finding.alone.summary, finding.summary]


@pytest.mark.slow
def test_a_groups_examples_mark_its_own_word(tmp_path):
    corpus = zoe.load(collected(tmp_path / "team.csv", {"A": "prefer", "B": "prefer", "C": "fancy"}))
    finding = zoe.audit(corpus, "lexical")
    assert {row["subject"] for row in BY.rows(finding)} == {"'prefer'", "'fancy'"}
    for row in BY.rows(finding):
        (card,) = subject_cards(corpus, finding, row["subject"], row["examples"][:1])
        assert row["examples"][0] in card
        assert f"<mark>{row['subject'][1:-1]}</mark>" in card


def test_the_first_page_leaves_out_a_question_that_the_corpus_cannot_answer(corpus):
    people, redo = collection_chapter(zoe.collection(corpus)).in_brief
    assert people.startswith("'B' needs a word.")
    assert "dialogues to redo" in redo


@pytest.mark.slow
@pytest.mark.parametrize("audit", ["order", "artifacts"])
def test_a_groups_examples_are_its_own_in_other_audits_too(audit):
    corpus = zoe.load("demo-dialogues")
    finding = zoe.audit(corpus, audit, by="annotator")
    for row in BY.rows(finding):
        (card,) = subject_cards(corpus, finding, row["subject"], row["examples"][-1:])
        assert f">{row['examples'][-1]} · " in card
        assert "<mark>" in card
