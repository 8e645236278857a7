import numpy as np
import pytest
from scipy.stats import binomtest

from zoe.core.finding import Figure
from zoe.stats.estimates import from_figure, rate
from zoe.stats.proportions import newcombe
from zoe.stats.stratified import Stratified, z_scores


def independent(hits, trials):
    return rate(np.arange(trials) < hits, np.arange(trials))


@pytest.mark.parametrize("tail", [0.025, 0.0005])
@pytest.mark.parametrize("hits", [0, 30, 1000])
def test_a_rate_of_independent_examples_has_wilsons_interval(hits, tail):
    figure, expected = independent(hits, 2000).figure(tail), binomtest(hits, 2000).proportion_ci(1 - 2 * tail, "wilson")
    assert (figure.low, figure.high) == pytest.approx(expected, abs=1e-4)


def test_copies_within_a_group_add_nothing():
    once = np.arange(100) < 30
    copied, plain = rate(np.repeat(once, 5), np.repeat(np.arange(100), 5)).figure(), independent(30, 100).figure()
    assert (copied.low, copied.high) == pytest.approx((plain.low, plain.high))


def test_a_difference_of_rates_has_newcombes_interval():
    figure = independent(900, 1000).minus(independent(20, 2000)).figure()
    assert (figure.low, figure.high) == pytest.approx(newcombe(0.9, 1000, 0.01, 2000), abs=1e-4)


@pytest.mark.parametrize(("effect", "share"), [(0.4, 0.5), (0.4, 0.02), (0.0, 0.5)])
def test_a_products_interval_covers_the_truth(effect, share):
    random, covered = np.random.default_rng(0), []
    for _ in range(400):
        seen = random.normal(effect, 0.1)
        first = from_figure(Figure(seen, seen - 0.196, seen + 0.196))
        figure = first.times(independent(random.binomial(300, share), 300)).figure()
        covered.append(figure.low <= effect * share <= figure.high)
    assert 0.93 <= np.mean(covered) < 1


def test_many_scores_at_once_are_those_of_each_alone():
    random = np.random.default_rng(0)
    exposed, hit = random.random((2, 500, 4)) < [0.5, 0.1, 0.0, 0.9]
    stratum, group = random.integers(0, 6, 500), random.integers(0, 80, 500)
    alone = [Stratified(exposed[:, column], hit[:, column], stratum, group).z for column in range(4)]
    assert z_scores(exposed, hit, stratum, group) == pytest.approx(alone)
