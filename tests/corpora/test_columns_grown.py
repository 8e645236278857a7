"""The columns of a corpus that grew batch by batch."""

import pytest

import zoe
from tests.corpora.tables import as_json_lines, save
from tests.corpora.test_columns import WEEKS, labelled, of_usable, questions, rows_of, turns, weeks_said
from zoe.corpora.columns import batch_column, column_names, read_column
from zoe.corpora.kept import imports
from zoe.corpora.kept.appending import append
from zoe.corpora.kept.choices import choose, with_guideline
from zoe.text.guideline import Guideline


@pytest.fixture
def grow(tmp_path):
    """Each batch is its label, its rows and its guideline."""

    def grown(*batches):
        for number, (label, rows, guideline) in enumerate(batches):
            batch = zoe.load(save(tmp_path / f"{label}.jsonl", as_json_lines(rows)))
            if number:
                append("mine", batch, label, guideline)
            else:
                imports.keep("mine", batch, guideline)
        return zoe.load("mine")

    return grown


@pytest.mark.parametrize("shape", [turns, labelled, questions])
def test_a_file_keeps_its_own_batches_and_other_columns_are_joined(grow, shape):
    def fields(week):
        return {"batch": week, "team": f"of {week}", "annotator": f"by {week}"}

    first = rows_of(shape, fields, WEEKS[1::-1])
    corpus = grow(("first", first, None), ("autumn", rows_of(shape, fields, WEEKS[2:]), None))
    weeks = weeks_said(corpus)
    assert of_usable(corpus, "batch") == {record: week.replace("week-10", "autumn") for record, week in weeks.items()}
    assert read_column(corpus, "batch").order == ("week-1", "week-2", "autumn")
    assert of_usable(corpus, "team") == {record: f"of {week}" for record, week in weeks.items()}
    assert of_usable(corpus, "annotator") == {record: f"by {week}" for record, week in weeks.items()}
    assert (column_names(corpus)[:2], batch_column(corpus)) == (["annotator", "batch"], "batch")
    with pytest.raises(zoe.InputError, match=r"no column 'tema'.*team"):
        read_column(corpus, "tema")


def test_a_guideline_is_its_text_unless_the_file_names_it(grow):
    guidelines = {
        "week-1": Guideline("rules.md", "Ask what they like."),
        "week-2": Guideline("copy.md", "Ask what they like."),
        "week-3": Guideline("rules.md", "Ask what they watch."),
        "week-4": Guideline("rules.md", "Ask what they watch."),
        "week-5": Guideline("last.md", "Ask nothing."),
    }

    def fields(week):
        return {"guideline": "v9"} if week == "week-4" else {}

    corpus = grow(*((week, rows_of(turns, fields, [week]), guideline) for week, guideline in guidelines.items()))
    names = dict(zip(guidelines, ["rules.md", "rules.md", "rules.md (from week-3)", "v9", "last.md"], strict=True))
    assert of_usable(corpus, "guideline") == {record: names[week] for record, week in weeks_said(corpus).items()}
    assert read_column(corpus, "batch").order == tuple(guidelines)
    choose(corpus, **with_guideline(guidelines["week-2"]))
    assert "last.md" not in read_column(corpus, "guideline").parts()
