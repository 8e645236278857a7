import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, fisher_exact

from zoe.finding import Figure
from zoe.stats import bootstrap
from zoe.stats.exact import binomial_tail, stratified_tail
from zoe.stats.stratified import Stratified
from zoe.stats.verdicts import audit_verdict, comparison_verdict


@pytest.mark.parametrize(("inside", "has_interval"), [(4, False), (5, True), (95, True), (96, False)])
def test_a_contrast_needs_five_groups_on_each_side(inside, has_interval):
    groups, hits = np.repeat(np.arange(100), 10), np.random.default_rng(0).random(1000) < 0.5
    stratified = Stratified(groups < inside, hits, np.zeros(1000, dtype=int), groups).figures()[2]
    plain = bootstrap.contrast(hits, groups < inside, groups)
    assert plain.value == pytest.approx(stratified.value)
    assert (plain.low is not None) == (stratified.low is not None) == has_interval


def test_interval_matches_the_formula_for_group_means():
    means = np.random.default_rng(0).random(200)
    figure = bootstrap.mean(list(np.repeat(means, 10)), [f"g{index // 10}" for index in range(2000)])
    half_width = 1.96 * means.std() / np.sqrt(200)
    assert (figure.value, figure.n) == (pytest.approx(means.mean()), 2000)
    assert (figure.high - figure.low) / 2 == pytest.approx(half_width, rel=0.08)


def test_contrast_cancels_what_a_group_shares():
    levels = np.random.default_rng(0).random(60)
    values = [value for level in levels for value in (level + 0.25, level)]
    figure = bootstrap.contrast(values, [True, False] * 60, [f"g{index // 2}" for index in range(120)])
    assert (figure.low, figure.value, figure.high) == pytest.approx((0.25, 0.25, 0.25))


def test_a_subset_that_a_resample_may_miss_still_gets_an_interval():
    figure = bootstrap.contrast(np.linspace(0, 1, 100), np.arange(100) < 5, np.arange(100))
    assert figure.low <= figure.value <= figure.high


def test_what_is_undefined_is_none():
    assert bootstrap.mean([], []) == Figure(None)
    assert bootstrap.mean([1.0, 0.0], ["a", "b"]) == Figure(0.5, n=2)
    assert bootstrap.contrast([1.0], [True], ["a"]).value is None


@pytest.mark.parametrize(
    ("figure", "of_audit", "of_comparison"),
    [
        (Figure(0.2, -0.01, 0.4), "none", "no_detectable_difference"),
        (Figure(0.0, 0.0, 0.0), "none", "no_detectable_difference"),
        (Figure(-0.2, -0.3, -0.1), "none", "worse"),
        (Figure(0.02, 0.01, 0.03), "negligible", "better"),
        (Figure(0.03, 0.01, 0.05), "moderate", "better"),
        (Figure(0.15, 0.1, 0.2), "strong", "better"),
    ],
)
def test_verdicts(figure, of_audit, of_comparison):
    assert (audit_verdict(figure), comparison_verdict(figure)) == (of_audit, of_comparison)


@given(st.integers(1, 60), st.integers(1, 60), st.data())
def test_the_exact_tests_and_wilsons_interval_equal_scipys(inside, outside, data):
    hits, others = data.draw(st.integers(0, inside)), data.draw(st.integers(0, outside))
    reference = binomtest(hits, inside, 0.3, alternative="greater")
    assert binomial_tail(hits, inside, 0.3) == pytest.approx(reference.pvalue)
    fisher = fisher_exact([[hits, inside - hits], [others, outside - others]], alternative="greater")
    assert stratified_tail(np.array([[hits, inside, others, outside]])) == pytest.approx(fisher.pvalue)
    ours, theirs = bootstrap.wilson(hits, inside), binomtest(hits, inside).proportion_ci(method="wilson")
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=1e-6)
