"""The weekly review of a collection."""

import csv
import random

import pytest

import zoe
from tests.audits.teams import CASES, Work, collection_file, rows_of

pytestmark = pytest.mark.slow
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


def test_someone_who_did_most_of_a_bad_batch_is_not_named_and_nobodys_part_of_it_is_cleared(tmp_path):
    bad = [Work(count, OFTEN, 0.5, 3, name, "week-1") for name, count in zip("ABC", (150, 15, 15), strict=True)]
    good = [Work(count, SELDOM, 0.5, 3, name, "week-2") for name, count in zip("ABC", (10, 300, 300), strict=True)]
    review = zoe.collection(collection_file(tmp_path / "a.csv", *bad, *good), word="prefer")
    assert (review.by_person.tables["by"][0]["is_worse"], review.needing_a_word) == (True, [])
    assert {name for batch, name in whose(review) if batch == "week-1"} == set("ABC")


def test_someones_clean_weeks_are_not_redone(tmp_path):
    theirs = [Work(90, OFTEN, effect, annotator="B", batch=f"week-{week}") for week, effect in ((1, 0), (2, 0.7))]
    others = [Work(90, annotator="A", batch=f"week-{week}") for week in (1, 2)]
    assert whose(zoe.collection(collection_file(tmp_path / "a.csv", *theirs, *others))) == {("week-2", "B")}


def test_an_assistant_who_only_repeats_the_users_is_not_named(tmp_path):
    draw, rows = random.Random(0), rows_of([Work(100, annotator=name, batch="week-1") for name in "AC"])
    for number in range(100):
        has_said = False
        leans = draw.choice([0.05, 0.8])
        for _ in range(6):
            rows.append(
                (f"b{number}", "agent", "Which do you prefer?" if has_said else "Which is it?", "B", "week-1", "")
            )
            has_said = draw.random() < leans
            rows.append((f"b{number}", "customer", "I prefer that." if has_said else "That.", "B", "week-1", ""))
    review = zoe.collection(collection_file(tmp_path / "a.csv", rows=rows), word="prefer")
    assert (review.by_person.tables["by"][0]["verdict"], review.needing_a_word) == ("strong", [])
    assert ("week-1", "B") not in whose(review)


@pytest.mark.parametrize("are_redone", [True, False])
def test_redone_dialogues_leave_the_list_but_ids_that_start_again_do_not(call, tmp_path, are_redone):
    call(
        "data",
        "add",
        "mine",
        collection_file(tmp_path / "week-1.csv", Work(100, effect=0.4, exchanges=3, annotator="A")),
    )
    listed = {row["id"] for row in zoe.collection("mine", people="annotator", word="prefer").redo}
    again = [row for row in rows_of([Work(100, SELDOM, annotator="A")], seed=1) if row[0] in listed or not are_redone]
    call("data", "append", "mine", collection_file(tmp_path / "week-2.csv", rows=again))
    review = zoe.collection("mine", word="prefer")
    assert len(listed) > 40
    assert {row["id"] for row in review.redo} == (set() if are_redone else listed)


def test_batches_that_were_sorted_by_name_give_no_pass(call, tmp_path):
    works = [Work(batch=name) for name in ("kiwi", "lime", "mango")]
    path = collection_file(tmp_path / "a.csv", *works)
    assert "alphabet" in call("collection", path, "--batches", "batch", "--fail-on", "strong", code=2).err
    call("collection", collection_file(path, *works[::-1]), "--batches", "batch", "--fail-on", "strong")


def test_a_slow_rise_and_a_glaring_newcomer_are_mentioned(call, tmp_path):
    works = [Work(100, {"prefer": week / 10}, 0.4, annotator="A", batch=f"week-{week}") for week in (1, 5, 6)]
    works.append(Work(30, {"prefer": 0.5}, 0.85, annotator="new", batch="week-5"))
    printed = call("collection", collection_file(tmp_path / "a.csv", *works), "--word", "prefer").out
    assert "crept up since week-1" in printed
    assert "the work of 'new' is worth a look" in printed


def test_goal_order_can_be_followed_with_its_goals():
    review = zoe.collection("demo-dialogues", "order", goals=["film", "cinema"])
    assert review.latest.verdict == "no_detectable_difference"
    assert "--goal film --goal cinema" in " ".join(review.command)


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
