import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, fisher_exact, norm, ttest_1samp

from zoe.core.finding import Figure
from zoe.stats import bootstrap
from zoe.stats.over_seeds import exact_p, over_seeds, students_p
from zoe.stats.proportions import binomial_tail, stratified_tail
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
    assert figure.value == pytest.approx(0.25)
    assert 0.17 < figure.low < figure.high < 0.3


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


@pytest.mark.parametrize("size", [5, 50, 2000])
def test_equal_values_give_no_interval_of_zero_width(size):
    zeros, groups, unseen = np.zeros(size), np.arange(size), binomtest(0, size).proportion_ci(method="wilson").high
    resampled = bootstrap.Resampled(np.column_stack([zeros, zeros, zeros + 1]), groups)
    for figure in (
        bootstrap.mean(zeros, groups),
        bootstrap.contrast(np.zeros(2 * size), np.arange(2 * size) < size, np.arange(2 * size)),
        resampled.largest(lambda sums: sums[..., :2] / sums[..., 2:])[1],
        over_seeds(lambda row: bootstrap.mean(row, groups), np.zeros((3, size))).figure,
    ):
        assert (figure.low, figure.high) == pytest.approx((-unseen, unseen))
    perfect = over_seeds(lambda row: bootstrap.mean(row, groups, within=bootstrap.SHARE), np.ones((3, size))).figure
    assert (perfect.low, perfect.high) == pytest.approx((1 - unseen, 1))
    assert bootstrap.mean(zeros + 0.25, groups, within=None) == Figure(0.25, 0.25, 0.25, size)


@pytest.mark.parametrize(("gains", "losses"), [(1, 0), (4, 0), (5, 0), (6, 0), (7, 1), (9, 1), (5, 5), (13, 3)])
def test_where_a_handful_differ_the_interval_agrees_with_mcnemars_exact_test(gains, losses):
    differences, groups = np.repeat([1.0, -1.0, 0.0], [gains, losses, 100 - gains - losses]), np.arange(100)
    expected = binomtest(gains, gains + losses).pvalue
    assert exact_p(differences, groups) == pytest.approx(expected)
    assert (bootstrap.mean(differences, groups).low > 0) == (expected < 0.05)


def test_the_exact_test_counts_groups_and_leaves_many_to_the_bootstrap():
    assert exact_p(np.ones(40), np.arange(40) // 10) == 0.125
    assert exact_p(np.zeros(40), np.arange(40)) == 1
    assert exact_p(np.ones(40), np.arange(40)) is None


def test_a_p_value_from_the_samples_own_spread_becomes_students():
    values = np.random.default_rng(0).normal(0.3, 1, 50)
    naive = 2 * norm.sf(abs(values.mean()) / values.std() * 50**0.5)
    assert students_p(naive, 50) == pytest.approx(ttest_1samp(values, 0).pvalue)


def test_a_stratified_interval_is_the_textbooks_and_leaves_the_mean_alone():
    random, is_first = np.random.default_rng(0), np.arange(800) % 4 == 0
    gains = (random.random(800) < 0.45) - is_first.astype(float)  # over a model that always picks the first
    figure = bootstrap.stratified_mean(gains, np.ones(800), np.arange(800), [is_first, ~is_first])
    variance = sum(part.mean() ** 2 * gains[part].var(ddof=1) / part.sum() for part in (is_first, ~is_first))
    assert figure.value == pytest.approx(gains.mean())
    assert figure.high - figure.low == pytest.approx(2 * 1.96 * variance**0.5, rel=0.06)


def test_strata_change_nothing_where_each_group_holds_them_all_alike():
    gains, is_first = np.random.default_rng(0).random(200) - 0.5, np.arange(200) % 4 == 0
    groups, strata = np.arange(200) // 4, [is_first, ~is_first, np.zeros(200, dtype=bool)]
    found, plain = bootstrap.stratified_mean(gains, np.ones(200), groups, strata), bootstrap.mean(gains, groups)
    assert (found.low, found.high) == pytest.approx((plain.low, plain.high))
