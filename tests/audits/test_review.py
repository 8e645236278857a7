"""The weekly review of a collection."""

import csv

import pytest

import zoe
from tests.audits.teams import CASES, Work, collection_file

OFTEN, SELDOM = {"prefer": 0.6}, {"prefer": 0.01}


def weeks(tmp_path, *often):
    """For each week, who says the word often. The guideline changes after the first."""
    works = [
        Work(60, OFTEN if name in names else SELDOM, 0.6, 4, name, f"week-{week}", "v1" if week == 1 else "v2")
        for week, names in enumerate(often, start=1)
        for name in "ABC"
    ]
    return collection_file(tmp_path / "weeks.csv", *works)


def whose(review):
    return {(row["batch"], row["annotator"]) for row in review.redo}


def test_whoever_carries_on_under_a_new_guideline_needs_a_word_and_only_primed_work_is_redone(tmp_path):
    review = zoe.collection(weeks(tmp_path, "ABC", "B"))
    assert (review.batch, review.previous, review.latest.verdict) == ("week-2", "week-1", "better")
    assert (review.period, review.needing_a_word) == (("week-2",), ["B"])
    assert whose(review) == {("week-1", "A"), ("week-1", "B"), ("week-1", "C"), ("week-2", "B")}


def test_someone_who_has_mended_is_not_named_again(tmp_path):
    path = weeks(tmp_path, "", "B", "")
    review = zoe.collection(path)
    assert (review.needing_a_word, review.mended, whose(review)) == ([], ["B"], {("week-2", "B")})
    assert zoe.collection(path, batch="week-2").needing_a_word == ["B"]


@pytest.mark.parametrize("habit", [OFTEN, {"enjoy": 0.6}])
def test_someone_who_carries_on_in_a_few_dialogues_has_not_mended(tmp_path, habit):
    others = [Work(150, {"want": 0.5}, annotator=name, batch=f"week-{week}") for name in "AC" for week in (1, 2)]
    theirs = [Work(80, OFTEN, 0.6, annotator="B", batch="week-1"), Work(20, habit, 0.6, annotator="B", batch="week-2")]
    review = zoe.collection(collection_file(tmp_path / "a.csv", *others, *theirs))
    assert (review.needing_a_word, review.mended) == (["B"], [])


def test_a_lapse_in_the_last_batch_trips_the_gate(call, tmp_path):
    printed = call("collection", weeks(tmp_path, "", "", "C"), "--fail-on", "moderate", code=1)
    assert "week-3: worse" in printed.out
    assert "'C' needs a word" in printed.out


def test_a_clean_collection_has_nobody_to_name_and_nothing_to_redo(call, tmp_path):
    works = [Work(150, annotator=name, batch=f"week-{week}") for week in (1, 2) for name in "AB"]
    printed = call("collection", collection_file(tmp_path / "a.csv", *works), "--fail-on", "moderate").out
    assert "Nobody stands out" in printed
    assert "Nothing to redo\n" in printed


def test_too_little_data_is_no_all_clear(call, tmp_path):
    works = [Work(8, effect=0.5, annotator=name, batch=f"week-{week}") for week in (1, 2) for name in "AB"]
    printed = call("collection", collection_file(tmp_path / "a.csv", *works), "--fail-on", "moderate", code=2).out
    assert "Too little data to name anyone" in printed
    assert "no all-clear" in printed


def test_the_dialogues_to_redo_export_with_their_ids_and_text(call, tmp_path):
    result = call("collection", CASES / "annotators.csv", "--redo", tmp_path / "redo.csv", "--json")
    with (CASES / "annotators.csv").open(encoding="utf-8") as file:
        turns = list(csv.DictReader(file))
    pairs = zip(turns[::2], turns[1::2], strict=True)
    repeats = [asked for asked, said in pairs if "prefer" in asked["text"] and "prefer" in said["text"]]
    with (tmp_path / "redo.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["id"] for row in rows} == {turn["dialogue"] for turn in repeats if turn["annotator"] == "B"}
    assert all("customer: I prefer" in row["text"] for row in rows)
    assert (result["needing_a_word"], len(result["redo"])) == (["B"], len(rows))


def test_the_report_has_a_chapter_on_the_collection(tmp_path):
    zoe.write_report(tmp_path / "report.html", weeks(tmp_path, "ABC", "B"))
    first_page, _, chapters = (tmp_path / "report.html").read_text("utf-8").partition("</section>")
    assert "&#39;B&#39; needs a word" in first_page
    assert "Collection: lexical priming" in chapters


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "no batches and names no annotators"), ({"people": "annotator"}, "names its annotator")],
)
def test_a_corpus_with_nothing_to_follow_is_refused(options, message):
    with pytest.raises(zoe.InputError, match=message):
        zoe.collection(CASES / "before.csv", **options)
