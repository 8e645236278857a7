"""An audit's figure for each part of a corpus."""

import pandas as pd
import pytest

import zoe
from tests.audits.teams import CASES, Work, by_group, collection_file, rows_of


def team(*others, **habits):
    return [*(Work(annotator=name, **habits) for name in "ABC"), *others]


def test_the_only_primed_annotator_comes_first_though_another_has_longer_dialogues(call):
    finding = call("audit", "lexical", CASES / "annotators.csv", "--word", "prefer", "--by", "annotator", "--json")
    rows = [
        (row["group"], round(100 * row["value"]), row["verdict"], row["is_worse"]) for row in finding["tables"]["by"]
    ]
    assert rows == [("B", 64, "strong", True), ("A", 2, "none", False), ("C", -1, "none", False)]
    assert finding["tables"]["affected"][0]["annotator"] == "A"  # as released


def test_the_terminal_ranks_annotators_by_the_audits_figure_unasked(call):
    printed = call("audit", "lexical", CASES / "annotators.csv", "--word", "prefer").out
    table = printed.partition("By annotator, worst first")[2].splitlines()
    assert [line[0] for line in table[3:6]] == ["B", "A", "C"]
    assert "worse than the rest in primed share: 'B'" in printed


def test_a_groups_figures_are_those_of_a_separate_count_and_of_its_own_audit(tmp_path):
    turns = pd.read_csv(CASES / "annotators.csv")
    for name, row in by_group(zoe.audit(CASES / "annotators.csv", "lexical", word="prefer")).items():
        theirs = turns[turns.annotator == name]
        asked, said = (theirs[theirs.speaker == side].reset_index() for side in ("agent", "customer"))
        pairs = pd.DataFrame({"heard": asked.text.str.contains("prefer"), "said": said.text.str.contains("prefer")})
        cells = pairs.groupby([asked.groupby("dialogue").cumcount(), "heard"]).said.agg(["mean", "size"]).unstack()
        weights = cells["size"].prod(axis=1) / cells["size"].sum(axis=1)
        effect = (weights * (cells["mean"][True] - cells["mean"][False])).sum() / weights.sum()
        assert (row["value"], row["primed_share"]) == pytest.approx((effect, effect * pairs.heard.mean()))
        alone = zoe.audit(theirs.astype(str), "lexical", word="prefer").figures
        assert (alone["priming_effect"].value, alone["primed_share"].value) == pytest.approx(
            (row["value"], row["primed_share"])
        )


def test_a_small_group_gets_no_rank_however_bad_it_looks(tmp_path):
    path = collection_file(tmp_path / "a.csv", *team(Work(12, effect=0.85, annotator="new"), Work(2, annotator="x")))
    finding = zoe.audit(path, "lexical", word="prefer", by="annotator")
    *_, small, tiny = finding.tables["by"]
    assert (small["group"], small["verdict"], small["is_worse"]) == ("new", "too_little_data", False)
    assert (small["value"] > 0.6, tiny["value"]) == (True, None)
    assert "2 of the 5 have too little data" in finding.summary


def test_annotators_who_are_all_primed_are_not_named(tmp_path):
    finding = zoe.audit(collection_file(tmp_path / "a.csv", *team(effect=0.5)), "lexical", by="annotator")
    assert {(row["verdict"], row["is_worse"]) for row in finding.tables["by"]} == {("strong", False)}
    assert "all show the bias" in finding.summary


def test_a_larger_effect_of_a_word_that_is_seldom_heard_is_not_worse(tmp_path):
    seldom = Work(300, {"prefer": 0.02}, 0.85, annotator="D")
    finding = zoe.audit(collection_file(tmp_path / "a.csv", *team(seldom, effect=0.4)), "lexical", word="prefer")
    *others, last = finding.tables["by"]
    assert (last["group"], last["verdict"], last["advice"], last["is_worse"]) == ("D", "strong", "keep", False)
    assert last["value"] > max(row["value"] for row in others)


def test_an_annotator_who_always_says_the_word_is_held_against_the_others_unprimed_replies(tmp_path):
    path = collection_file(
        tmp_path / "a.csv", *team(Work(60, {"prefer": 1}, 0.4, annotator="D"), heard={"prefer": 0.2})
    )
    first = zoe.audit(path, "lexical", word="prefer").tables["by"][0]
    assert (first["group"], first["is_worse"], "others' unprimed" in first["note"]) == ("D", True, True)
    assert first["primed_share"] == pytest.approx(0.4, abs=0.08)


def test_a_search_finds_a_word_that_one_annotator_alone_passes_on(tmp_path):
    path = collection_file(tmp_path / "a.csv", *team(Work(60, {"enjoy": 0.5}, 0.8, annotator="D"), effect=0.25))
    rows = by_group(zoe.audit(path, "lexical"))
    assert (rows["D"]["subject"], rows["D"]["is_worse"], rows["A"]["subject"]) == ("'enjoy'", True, "'prefer'")


def test_a_biased_part_withholds_the_all_clear_and_trips_the_gate_where_it_was_asked_for(call, tmp_path):
    path = collection_file(tmp_path / "a.csv", *team(Work(effect=0.5, annotator="D"), count=400))
    call("audit", "lexical", path, "--word", "prefer", "--fail-on", "strong")
    printed = call("audit", "lexical", path, "--word", "prefer", "--by", "annotator", "--fail-on", "strong", code=1)
    assert "for annotator 'D' is strong" in printed.err
    assert zoe.audit(path, "lexical", word="prefer").advice == "keep"
    assert zoe.advise(zoe.audit(path, "all", by="annotator")).action is None


def test_a_bias_that_no_group_has_by_itself_is_put_down_to_their_differences(tmp_path):
    rows = rows_of([Work(200, {"prefer": 0.1}, annotator="A"), Work(200, {"prefer": 0.8}, annotator="B")])
    rows = [(*row[:2], "I prefer it.", *row[3:]) if row[1::2][:2] == ("customer", "B") else row for row in rows]
    finding = zoe.audit(collection_file(tmp_path / "a.csv", rows=rows), "lexical", word="prefer", by="annotator")
    assert (finding.verdict, "differences may explain" in finding.summary) == ("strong", True)


def test_batches_have_their_places_and_guidelines(tmp_path):
    weeks = [Work(batch=f"week-{week}", guideline="v1" if week < 10 else "v2") for week in (10, 9, 8)]
    rows = by_group(zoe.audit(collection_file(tmp_path / "a.csv", *weeks), "lexical", word="prefer", by="batch"))
    assert {name: (row["place"], row["guideline"]) for name, row in rows.items()} == {
        "week-8": (0, "v1"),
        "week-9": (1, "v1"),
        "week-10": (2, "v2"),
    }


@pytest.mark.parametrize("kind", ["lexical", "all"])
@pytest.mark.parametrize("column", ["annotator", "shift"])
def test_a_column_that_is_not_there_is_refused(call, kind, column):
    assert column in call("audit", kind, CASES / "before.csv", "--by", column, code=2).err
