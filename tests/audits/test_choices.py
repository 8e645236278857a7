import random
import runpy
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

import zoe
from benchmarks.calibration.choices import (
    as_corpus,
    cue,
    last,
    longest,
    questions,
    repeated,
    reworded,
    second,
    shortest,
)
from tests.builders import ROOT
from zoe.audits.choices import CUES, PART_POSITIONS, POSITIONS, SHORTCUTS, options_only
from zoe.audits.collection import BY, OTHER_CHANGES
from zoe.audits.followed import followed_audit
from zoe.audits.prompts import FLAWS, SHARED
from zoe.audits.view import audit_view, glance
from zoe.core.records import Skipped
from zoe.render.blocks import Chart
from zoe.render.views import blocks_of


@pytest.fixture
def rng():
    return random.Random(0)


def audit(records, **options):
    return followed_audit(as_corpus(records), "choices", **options)


def leading(finding):
    return SHORTCUTS.rows(finding)[0]


def remedy(finding):
    return audit_view(finding).remedy(finding)


def steps(finding, records):
    return [step.label for step in audit_view(finding).next_steps(finding, as_corpus(records))]


def with_last_option(records, text):
    return [replace(question, options=(*question.options[:-1], text)) for question in records]


def test_clean_questions_are_kept_and_too_few_get_no_all_clear(rng):
    clean = questions(rng, 500, sizes=(3, 4, 5))
    assert (audit(clean).verdict, audit(clean).advice) == ("none", "keep")
    assert (audit(clean[:70]).outcome, audit(clean[:70]).advice) == ("cannot_tell_yet", None)
    assert [audit(clean[:count]).status for count in (1, 30)] == ["too_little_data"] * 2


@pytest.mark.parametrize(
    ("pick", "label", "cure"),
    [
        (second, "position B", "zoe repair"),
        (longest, "the longest option", "in length"),
        (shortest, "the shortest option", "in length"),
        (cue, "the options-only model's pick", "in wording"),
    ],
)
def test_each_planted_shortcut_is_named_with_its_own_remedy(rng, pick, label, cure):
    records = questions(rng, 500, pick, gain=0.3)
    finding = audit(records)
    assert (finding.verdict, finding.advice, leading(finding)["label"]) == ("strong", "repair", label)
    assert cure in remedy(finding)
    assert ("Repair it" in steps(finding, records)) == ("zoe repair" in remedy(finding)) == (pick is second)
    assert finding.tables["affected"][0]["examples"] == leading(finding)["examples"]


def test_the_counts_and_the_interval_are_those_of_an_exact_binomial_test(rng):
    records = questions(rng, 300, longest, sizes=(2, 3, 5))
    finding, single = audit(records), [(longest(rng, list(asked.options)), asked) for asked in records]
    hits = [place == asked.answer for place, asked in single if place is not None]
    share, exact = finding.figures["longest_share"], binomtest(sum(hits), len(hits)).proportion_ci()
    assert (share.value, share.low, share.high, share.n) == pytest.approx((np.mean(hits), *exact, len(hits)))
    for row in POSITIONS.rows(finding):
        having = [asked for asked in records if len(asked.options) > row["position"]]
        assert row["count"] == sum(asked.answer == row["position"] for asked in having)
        assert row["chance"] == pytest.approx(sum(1 / len(asked.options) for asked in having))


def test_few_questions_get_a_verdict_only_from_a_decisive_test_of_independent_ones(rng):
    all_first = [replace(asked, answer=0) for asked in questions(rng, 12)]
    assert audit(all_first).verdict == "strong"
    copies = [replace(asked, id=f"{asked.id}-{copy}") for asked in all_first[:3] for copy in range(30)]
    assert audit(copies).verdict is None


@pytest.mark.parametrize("make", [repeated, reworded])
def test_a_questions_copies_count_as_one(rng, make):
    finding = audit(make(rng, 300))
    assert finding.verdict == "none"
    assert finding.figures["options_only_accuracy"].value < 0.35
    assert finding.figures["peak_share"].high - finding.figures["peak_share"].low > 0.11  # 0.06 if they were apart


def test_questions_that_share_only_their_options_are_independent(rng):
    records = questions(rng, 120, last, gain=0.3)
    shared = [replace(asked, options=records[number % 8].options) for number, asked in enumerate(records)]
    assert (audit(shared).verdict, leading(audit(shared))["label"]) == ("strong", "position D")


def test_the_last_option_counts_where_the_number_of_options_varies(rng):
    finding = audit(questions(rng, 400, last, gain=0.25, sizes=(2, 3, 4, 5)))
    assert finding.headline.startswith("The right answer is the last option in")
    assert finding.figures["peak_excess"].value == pytest.approx(0.25, abs=0.05)


def test_a_position_that_is_never_right_is_found_before_any_peak_is(rng):
    finding = audit([replace(asked, answer=number % 3) for number, asked in enumerate(questions(rng, 90))])
    assert (finding.verdict, finding.headline) == ("moderate", "The right answer is D in none of the questions.")
    assert [row["label"] for row in POSITIONS.rows(finding) if row["is_biased"]] == ["D"]


@pytest.mark.parametrize(
    ("part", "among"),
    [({"split": "test"}, "in the split 'test'"), ({"sizes": (3,)}, "among the questions with 3 options")],
)
def test_the_rest_doesnt_hide_a_part(rng, part, among):
    finding = audit([*questions(rng, 1500), *questions(rng, 120, second, gain=0.3, name="part", **part)])
    assert (finding.verdict, leading(finding)["among"]) == ("strong", among)
    assert sum(row["count"] for row in PART_POSITIONS.rows(finding)) == 120


def test_all_of_the_above_is_blamed_for_what_follows_from_it(rng):
    always = with_last_option(questions(rng, 100, last, gain=1, name="all"), "All of the above.")
    records = [*questions(rng, 600), *always]
    finding = audit(records)
    assert (finding.verdict, leading(finding)["label"]) == ("strong", "'all of the above'")
    assert finding.figures["anchored"].value == 100
    assert remedy(finding) == "Offer 'all of the above' in more questions where it is wrong, or replace it."
    assert "Repair it" not in steps(finding, records)
    assert "zoe repair" in remedy(audit([*questions(rng, 600, second, gain=0.3), *always]))


def test_a_rare_shortcut_counts_by_what_it_adds_to_the_whole(rng):
    always = with_last_option(questions(rng, 20, last, gain=1, name="all"), "all of the above")
    finding = audit([*questions(rng, 1980), *always])
    assert (finding.verdict, finding.advice) == ("negligible", "keep")
    assert leading(finding)["gain"] == pytest.approx(0.0075)


def test_yes_being_mostly_right_is_no_fault_of_the_wrong_options(rng):
    records = []
    for asked in questions(rng, 400, sizes=(2,)):
        options = ["no" if rng.random() < 0.25 else "yes"]
        options.insert(1 - asked.answer, {"yes": "no", "no": "yes"}[options[0]])
        records.append(replace(asked, options=tuple(options)))
    finding = audit(records)
    assert finding.only_asks
    assert "the right answer is 'yes' in 7" in finding.headline
    assert audit([*records, *questions(rng, 400, longest, gain=0.3, name="long")]).advice == "repair"


def test_the_model_names_its_cue_and_doesnt_see_positions(rng):
    records = questions(rng, 500, cue, gain=0.3)
    finding = audit(records)
    assert CUES.rows(finding)[0]["word"] == "usually"
    assert "Right options more often have 'usually'" in finding.summary
    right_first = [
        replace(asked, options=asked.options[asked.answer :] + asked.options[: asked.answer], answer=0)
        for asked in records
    ]
    accuracy = finding.figures["options_only_accuracy"].value
    assert audit(right_first).figures["options_only_accuracy"].value == pytest.approx(accuracy)


def test_a_full_stop_on_the_right_option_alone_is_a_cue(rng):
    records = [
        replace(asked, options=tuple(text + "." * (place == asked.answer) for place, text in enumerate(asked.options)))
        for asked in questions(rng, 100)
    ]
    assert "Right options more often have '.' at the end" in audit(records).summary


def test_a_large_corpus_is_sampled_and_only_its_bars_lists_are_bounded(rng, monkeypatch):
    monkeypatch.setattr(options_only, "_MOST_OPTIONS", 1200)
    finding = audit(questions(rng, 1200, last, gain=0.7))
    assert (finding.figures["options_only_accuracy"].n, finding.figures["peak_share"].n) == (300, 1200)
    assert "a seeded sample of 300 of the 1,200" in " ".join(finding.warnings)
    last_place, affected = (finding.tables[name][-1] for name in ("positions", "affected"))
    assert (len(last_place["examples"]), len(affected["examples"])) == (1000, last_place["count"])


def test_a_file_that_shows_no_order_gets_no_position_verdict(rng):
    finding = audit([replace(asked, answer=0, has_order=False) for asked in questions(rng, 400)])
    assert (finding.advice, finding.figures["peak_share"].value, POSITIONS.rows(finding)) == ("keep", None, [])
    assert "positions were not checked" in finding.summary


def test_answers_that_cycle_get_a_note_and_no_verdict(rng):
    records = questions(rng, 400)
    finding = audit([replace(asked, answer=number % 4) for number, asked in enumerate(records)])
    assert finding.verdict == "none"
    assert "a fixed step on from that of the row before" in finding.warnings[-1]
    assert not any("row before" in note for note in audit(records).warnings)


def test_flaws_and_repeats_are_counted_and_listed(rng):
    first, other, third, *records = questions(rng, 100, split="train")
    records += [
        replace(first, options=("a cat", "a dog", "a cat", "a cow")),
        other,
        replace(other, id="turned", split="test", options=other.options[::-1], answer=3 - other.answer),
        replace(other, id="easier", split="dev", options=(other.options[other.answer], "zebra"), answer=0),
        third,
        replace(third, id="conflict", answer=(third.answer + 1) % 4),
        Skipped("lost", "train", "answer not among the options"),
    ]
    finding = audit(records)
    assert {row["reason"]: row["examples"] for row in FLAWS.rows(finding)} == {
        "answer not among the options": ["lost"],
        "an option that is given twice": [first.id],
        "a repeat with another right answer": [third.id, "conflict"],
    }
    assert [row["examples"] for row in SHARED.rows(finding)] == [[other.id, "turned", "easier"]]
    assert finding.figures["repeated_prompts"].value == 2


def test_many_lost_questions_forbid_an_all_clear(rng):
    lost = [Skipped(str(number), "all", "answer not among the options") for number in range(200)]
    finding = audit([*questions(rng, 400), *lost])
    assert (finding.advice, "200 of 600" in finding.withheld) == (None, True)


def test_every_bar_lists_its_questions_under_the_datas_own_names(rng):
    records = [*questions(rng, 400, cue, gain=0.4), *questions(rng, 100, last, gain=0.4, name="t", split="test")]
    corpus = as_corpus([replace(asked, labels=("1", "2", "3", "4")) for asked in records])
    finding = followed_audit(corpus, "choices")
    plots = [block.draw() for block in blocks_of(finding, behind=corpus) if isinstance(block, Chart)]
    points = audit_view(finding).points(finding, corpus)
    assert len(plots) == 4
    assert {name for plot in plots for trace in plot.data for name in trace.customdata or ()} == points.keys()
    assert points["positions:3"].label == "The answer is 4"
    assert all(next(iter(point.cards(point.ids[:1]))) for point in points.values())
    assert glance(finding)
    before, after = audit_view(finding).before_and_after(finding, audit(questions(rng, 100)))
    assert before.layout.yaxis.range == after.layout.yaxis.range


def test_an_annotators_long_answers_are_named_though_the_positions_are_even(rng):
    records = [asked for name in "abcd" for asked in questions(rng, 150, name=name, annotator=name)]
    finding = audit([*records, *questions(rng, 150, longest, gain=0.4, name="e", annotator="wordy")])
    worst, *others = BY.rows(finding)
    assert (worst["group"], worst["subject"], worst["is_worse"]) == ("wordy", "the longest option", True)
    assert worst["value"] < 0.1 < worst["shortcut_gain_low"]
    assert {row["verdict"] for row in others} == {"none"}


def test_a_comparison_follows_the_shortcut_that_changed(rng):
    clean, skewed, wordy = (
        questions(rng, 400, pick, gain=0.3, name=name) for name, pick in zip("abc", (None, last, longest), strict=True)
    )
    mended = audit(clean, against=as_corpus(skewed))
    peaks = [audit(records).figures["peak_excess"].value for records in (clean, skewed)]
    assert (mended.verdict, mended.figures["change"].value) == ("better", pytest.approx(peaks[0] - peaks[1]))
    assert audit(wordy, against=as_corpus(clean)).verdict == "worse"
    traded = audit(wordy, against=as_corpus(skewed))
    assert traded.verdict == "no_detectable_difference"
    assert [row["subject"] for row in OTHER_CHANGES.rows(traded)] == ["the longest option"]
    moved = questions(rng, 400, second, gain=0.3, name="d")
    assert audit(moved, against=as_corpus(skewed)).verdict == "no_detectable_difference"


def test_a_comparison_sees_a_bias_that_came_in_one_split(rng):
    earlier, later = (
        [*questions(rng, 1500, name=name), *questions(rng, 150, pick, gain=0.4, name=f"{name}-", split="test")]
        for name, pick in (("a", None), ("b", last))
    )
    finding = audit(later, against=as_corpus(earlier))
    assert (finding.verdict, "position D in the split 'test'" in finding.headline) == ("worse", True)
    without_that_split = audit(later, against=as_corpus(earlier[:1500]))
    assert "the earlier one can't be checked for: position D in the split 'test'" in without_that_split.withheld


def test_the_demo_is_what_its_script_writes(tmp_path):
    runpy.run_path(str(ROOT / "data" / "make_demo_choices.py"))["write_corpus"](tmp_path)
    assert (tmp_path / "questions.jsonl").read_text() == (ROOT / "data/demo-choices/questions.jsonl").read_text()


def test_the_demo_trips_the_gates_and_names_its_subject(call):
    finding = call("audit", "choices", "demo-choices", "--by", "subject", "--json")
    assert [row["group"] for row in finding["tables"]["by"] if row["verdict"] != "none"] == ["reading"]
    assert "is strong" in call("audit", "choices", "demo-choices", "--fail-on", "strong", code=1).err
    call("audit", "choices", "demo-choices", "--fail-if", "peak_excess > 0.1", code=1)
    call("audit", "choices", "demo-choices", "--fail-if", "longest_share > 0.4")
    assert "repair the data" in call("audit", "all", "demo-choices").out


def test_balancing_cures_the_demo():
    repaired = zoe.repair("demo-choices")
    assert (repaired.before.advice, repaired.after.verdict, repaired.after.advice) == ("repair", "none", "keep")
