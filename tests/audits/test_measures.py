"""What the measures of position, order, artifacts and priming have in common."""

import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.calibration.groups import ARTIFACTS, ORDER, POSITION, PRIMING
from zoe.audits import AUDITS
from zoe.audits.cached import cached_audit
from zoe.audits.collection import BY, TOO_LITTLE
from zoe.audits.collection.measure import measure_of
from zoe.audits.followed import followed_audit
from zoe.corpora.kept.choices import choose
from zoe.stats.proportions import TAIL
from zoe.stats.rates import weighted_rates

every_audit = pytest.mark.parametrize("audited", [POSITION, ORDER, ARTIFACTS, PRIMING], ids=lambda case: case.kind)


def team(audited, draw, strength, sizes=(60, 80, 150, 90), **how):
    return [row for name, size in enumerate(sizes) for row in audited.records(draw, f"a{name}", size, strength, **how)]


def named(finding):
    return [row["group"] for row in BY.rows(finding) if row["is_worse"]]


def row_of(finding, group):
    return next(row for row in BY.rows(finding) if row["group"] == group)


def keeping(corpus, folder, **choices):
    corpus = replace(corpus, choices_file=folder / "choices.json")
    choose(corpus, **choices)
    return corpus


def measure(audited, records):
    corpus = audited.corpus(records)
    return measure_of(corpus, cached_audit(corpus, audited.kind, **audited.options), audited.options)


@every_audit
def test_a_parts_figure_is_the_audits_on_it_alone(audited):
    draw = random.Random(0)
    theirs = audited.records(draw, "b", 150, 0.7)
    part = measure(audited, [*team(audited, draw, 0.1), *theirs]).of([record.id for record in theirs], TAIL)
    alone = measure(audited, theirs).finding.figures[AUDITS[audited.kind].effect]
    assert part.effect.value == pytest.approx(alone.value)
    assert part.effect.figure().high == pytest.approx(alone.high, abs=0.04)
    assert part.groups == 150
    assert part.affected
    assert set(part.affected) < {record.id for record in theirs}


@every_audit
@pytest.mark.parametrize("strength", [0, 0.3])
def test_only_the_planted_annotator_is_named(audited, strength):
    draw = random.Random(1)
    alike = team(audited, draw, strength)
    assert named(audited.by_annotator(alike)) == []
    assert named(audited.by_annotator([*alike, *audited.records(draw, "planted", 90, 0.95)])) == ["planted"]


@every_audit
@pytest.mark.parametrize("sizes", [(1, 1), (2, 6), (5, 5, 7), (1, 2, 5, 6) * 15, (200, 1, 5)])
def test_tiny_annotators_get_no_verdict(audited, sizes):
    if audited is ORDER:  # so few dialogues may lack a guideline that the orders name
        audited = replace(ORDER, options={})
    finding = audited.by_annotator(team(audited, random.Random(3), 0.5, sizes))
    assert all(row["verdict"] == TOO_LITTLE for row in BY.rows(finding) if row["records"] < 50)
    assert named(finding) == []


@every_audit
@pytest.mark.parametrize(
    ("earlier", "later", "verdict"),
    [(0.6, 0, "better"), (0, 0.6, "worse"), (0, 0, "no_detectable_difference")],
)
def test_the_change_since_an_earlier_corpus(audited, earlier, later, verdict):
    draw = random.Random(2)
    finding = audited.against(audited.records(draw, None, 400, earlier), audited.records(draw, None, 200, later))
    assert finding.verdict == verdict


@every_audit
def test_equally_biased_corpora_differ_only_as_often_as_luck_allows(audited):
    draw = random.Random(2)
    pairs = ([audited.records(draw, None, size, 0.5) for size in (200, 100)] for _ in range(6))
    assert [audited.against(*pair).verdict for pair in pairs].count("no_detectable_difference") >= 5


@every_audit
@pytest.mark.parametrize("sizes", [(8, 200), (200, 8)])
def test_a_tiny_side_gives_no_verdict(audited, sizes):
    draw = random.Random(2)
    finding = audited.against(*(audited.records(draw, None, size, 0.5) for size in sizes))
    assert (finding.status, finding.verdict) == ("too_little_data", None)


@every_audit
def test_copies_within_a_group_are_no_further_evidence(audited):
    records = audited.records(random.Random(4), None, 80, 0.6)
    copies = [replace(record, id=f"{record.id} {copy}") for record in records for copy in range(3)]
    once, thrice = (measure(audited, some).whole().effect.figure() for some in (records, copies))
    assert thrice.high == pytest.approx(once.high, abs=0.01)


@pytest.mark.parametrize("chance", [0.02, 0.3, 0.6])
def test_the_margins_of_a_rate_hold_far_into_the_tail(chance):
    size, tail, missed = 40, 1e-5, 0.0
    for hits in range(size + 1):
        rate = weighted_rates(np.arange(size) < hits, np.zeros(size, dtype=int), np.ones(1), np.arange(size))
        if rate.figure(tail).low > chance:
            missed += binom.pmf(hits, size, chance)
    assert tail / 100 < missed <= tail


def test_a_part_with_one_prime_is_held_against_the_other_primes():
    draw = random.Random(5)
    records = [
        replace(record, annotator=record.label)
        for record in PRIMING.records(draw, None, 300, 0)
        if record.label != "adore"
    ]
    adoring = [replace(record, label="adore", text="I adore.") for record in PRIMING.records(draw, "adore", 60, 0)]
    finding = PRIMING.by_annotator([*records, *adoring])
    assert named(finding) == ["adore"]
    assert row_of(finding, "adore")["value"] == pytest.approx(0.8, abs=0.08)
    assert "one prime" in row_of(finding, "enjoy")["note"]


def test_a_part_is_measured_on_its_own_primes_and_not_on_a_control():
    draw = random.Random(6)
    theirs = PRIMING.records(draw, "b", 100, 0.5, primes=("admire", "fancy"))
    control = PRIMING.records(draw, "c", 60, 0, primes=("control",))
    finding = PRIMING.by_annotator([*team(PRIMING, draw, 0.5), *theirs, *control])
    alone = measure(PRIMING, theirs).finding.figures["priming_effect"]
    assert row_of(finding, "b")["value"] == pytest.approx(alone.value)
    assert row_of(finding, "c")["verdict"] == TOO_LITTLE


def test_experiments_with_other_primes_are_compared_and_say_so():
    draw = random.Random(7)
    earlier, later = (
        PRIMING.records(draw, None, 200, 0.8),
        PRIMING.records(draw, None, 200, 0, primes=("admire", "fancy")),
    )
    finding = followed_audit(PRIMING.corpus(later), "priming", against=PRIMING.corpus(earlier))
    assert finding.verdict == "better"
    assert "are now 'admire', 'fancy'" in finding.summary
