"""An audit's change since an earlier corpus."""

import pytest

import zoe
from tests.audits.teams import CASES, Work, collection_file, rows_of
from tests.builders import write_table

BEFORE, AFTER = CASES / "before.csv", CASES / "after.csv"
PRIMED = Work(150, effect=0.5)


def compared(tmp_path, earlier, later, **options):
    before = collection_file(tmp_path / "before.csv", earlier, seed=1)
    return zoe.audit(collection_file(tmp_path / "after.csv", later, seed=2), "lexical", against=before, **options)


@pytest.mark.parametrize("word", ["prefer", None])
def test_a_change_that_made_the_word_rare_is_better_though_the_effect_rose(word):
    before, after = (zoe.audit(path, "lexical", word=word) for path in (BEFORE, AFTER))
    assert after.figures["priming_effect"].value > before.figures["priming_effect"].value
    assert (before.verdict, before.advice, after.verdict, after.advice) == ("strong", "repair", "strong", "keep")
    shares = [finding.figures["primed_share"].value for finding in (before, after)]
    assert shares == pytest.approx([0.26, 0.015], abs=0.001)
    finding = zoe.audit(AFTER, "lexical", word=word, against=BEFORE)
    assert (finding.verdict, finding.advice, finding.alone.verdict) == ("better", "keep", "strong")
    assert finding.figures["change"].value == pytest.approx(shares[1] - shares[0])
    assert finding.figures["change"].high < -0.15


@pytest.mark.parametrize("kind", ["lexical", "all"])
def test_the_gate_trips_on_worse_alone(call, kind):
    call("audit", kind, AFTER, "--against", BEFORE, "--fail-on", "moderate", "--fail-if", "change>0")
    call("audit", kind, BEFORE, "--against", BEFORE, "--fail-on", "moderate")
    assert "is worse" in call("audit", kind, BEFORE, "--against", AFTER, "--fail-on", "strong", code=1).err
    assert "change is 0.24" in call("audit", kind, BEFORE, "--against", AFTER, "--fail-if", "change>0", code=1).err


def test_the_gate_follows_the_advice_on_a_word_that_is_seldom_said(call):
    call("audit", "all", AFTER, "--fail-on", "moderate")
    call("audit", "all", BEFORE, "--fail-on", "moderate", code=1)


@pytest.mark.parametrize("word", ["prefer", None])
def test_a_word_that_has_taken_the_old_ones_place_is_named_and_is_no_gain(tmp_path, word):
    finding = compared(tmp_path, PRIMED, Work(150, {"enjoy": 0.5}, 0.5), word=word)
    assert finding.verdict == "no_detectable_difference"
    assert "but 'enjoy' took its place" in finding.headline
    assert finding.figures["change"].high < 0 < finding.figures["net_change"].high


def test_a_second_word_beside_the_old_one_is_worse(tmp_path):
    finding = compared(tmp_path, PRIMED, Work(150, {"prefer": 0.5, "enjoy": 0.5}, 0.5), word="prefer")
    assert (finding.verdict, finding.tables["other_changes"][0]["subject"]) == ("worse", "'enjoy'")


@pytest.mark.parametrize(("earlier", "later", "verdict"), [(0.5, 0, "better"), (1, 0, "better"), (0.1, 1, "worse")])
@pytest.mark.parametrize("word", ["prefer", None])
def test_a_word_that_one_side_never_or_always_says_is_still_compared(tmp_path, earlier, later, verdict, word):
    finding = compared(tmp_path, Work(80, {"prefer": earlier}, 0.5), Work(80, {"prefer": later}, 0.5), word=word)
    assert (finding.verdict, finding.withheld) == (verdict, None)
    assert finding.figures["change"].value == pytest.approx(0.5 * (later - earlier), abs=0.08)


def test_two_clean_corpora_do_not_differ(tmp_path):
    assert compared(tmp_path, Work(150), Work(150, exchanges=9)).verdict == "no_detectable_difference"


def test_a_copy_with_some_dialogues_reworded_is_compared_whole(tmp_path):
    rows = rows_of([PRIMED])
    reworded = [(*row[:2], row[2].replace("prefer", "like"), *row[3:]) if int(row[0][1:]) % 2 else row for row in rows]
    before, after = collection_file(tmp_path / "a.csv", rows=rows), collection_file(tmp_path / "b.csv", rows=reworded)
    assert zoe.audit(after, "lexical", word="prefer", against=before).tables["against"][1]["records"] == 150


def test_edited_copies_of_old_dialogues_are_no_part_of_the_new_batch(tmp_path):
    rows = rows_of([PRIMED, Work(60)])
    masked = [(*row[:2], row[2].replace("Plan", "X"), *row[3:]) if int(row[0][1:]) < 100 else row for row in rows]
    before, after = (
        collection_file(tmp_path / "a.csv", rows=rows[:1500]),
        collection_file(tmp_path / "b.csv", rows=masked),
    )
    assert zoe.audit(after, "lexical", word="prefer", against=before).tables["against"][1]["records"] == 60


def test_varied_wording_is_a_gain_and_its_words_are_named(tmp_path):
    finding = compared(tmp_path, PRIMED, Work(600, {"prefer": 0.03, "enjoy": 0.03}, 0.6))
    assert (finding.verdict, finding.advice) == ("better", "keep")
    assert "Replies also pick up 'enjoy'" in finding.summary
    assert "but none prevails" in finding.alone.summary


def test_longer_dialogues_are_named_as_a_cause(tmp_path):
    assert "10.0 exchanges now and had 5.0" in compared(tmp_path, PRIMED, Work(60, exchanges=10)).summary


@pytest.mark.parametrize("dropped", [0, 2000])
def test_an_export_with_earlier_records_does_not_water_a_bad_batch_down(tmp_path, dropped):
    rows = rows_of([Work(1500, {"prefer": 0.2}, 0.3, exchanges=2), Work(60, effect=0.6)])
    before = collection_file(tmp_path / "before.csv", rows=rows[:6000])
    finding = zoe.audit(collection_file(tmp_path / "all.csv", rows=rows[dropped:]), "lexical", against=before)
    assert (finding.verdict, finding.tables["against"][1]["records"]) == ("worse", 60)
    assert any(f"{1500 - dropped // 4:,} records are in before.csv too," in warning for warning in finding.warnings)


def test_a_small_batch_gets_its_change_but_no_verdict_and_no_pass(call, tmp_path):
    small = collection_file(tmp_path / "small.csv", Work(20))
    finding = zoe.audit(small, "lexical", against=BEFORE)
    assert (finding.status, finding.verdict, finding.figures["change"].value < 0) == ("too_little_data", None, True)
    assert (
        "too little in small.csv" in call("audit", "all", small, "--against", BEFORE, "--fail-on", "strong", code=2).err
    )


def test_a_corpus_of_another_kind_is_no_pass(call):
    assert "doesn't apply" in call("audit", "lexical", AFTER, "--against", "demo-qa", "--fail-on", "strong", code=2).err


def test_a_batch_that_may_be_read_backwards_is_no_pass(tmp_path):
    path = collection_file(
        tmp_path / "after.csv", rows=[(*row[:2], row[2].rstrip("?"), *row[3:]) for row in rows_of([PRIMED])][::-1]
    )
    finding = zoe.audit(path, "lexical", word="prefer", against=BEFORE)
    assert "read backwards" in finding.withheld


def test_the_earlier_file_is_read_with_the_same_columns(call, tmp_path):
    paths = [
        write_table(tmp_path / name, ("k", "who", "said"), *(row[:3] for row in rows_of([work])))
        for name, work in (("a.csv", PRIMED), ("b.csv", Work(150)))
    ]
    flags = ["--column", "dialogue=k", "--column", "speaker=who", "--column", "text=said"]
    assert call("audit", "lexical", paths[1], "--against", paths[0], *flags, "--json")["verdict"] == "better"
