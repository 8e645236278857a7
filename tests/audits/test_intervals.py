import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from zoe.stats import bootstrap
from zoe.stats.proportions import newcombe, wilson_margins
from zoe.stats.stratified import Stratified


@given(st.integers(1, 60), st.data())
def test_wilsons_margins_equal_scipys(size, data):
    hits = data.draw(st.integers(0, size))
    below, above = wilson_margins(hits / size, size)
    theirs = binomtest(hits, size).proportion_ci(method="wilson")
    assert (hits / size - below, hits / size + above) == pytest.approx(tuple(theirs), abs=1e-6)


def test_newcombes_interval_equals_the_published_example():
    """Newcombe (1998), 56/70 against 48/80."""
    assert newcombe(56 / 70, 70, 48 / 80, 80) == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize("rates", [(1, 0), (0, 0), (1, 1)])
def test_a_matched_interval_is_never_zero_wide(rates):
    exposed = np.arange(60) % 2 == 0
    contrast = Stratified(exposed, np.where(exposed, *rates).astype(bool), np.arange(60) // 20, np.arange(60))
    assert all(figure.high - figure.low > 0.1 for figure in contrast.figures())


def test_the_formulas_interval_is_near_the_bootstraps_where_a_groups_examples_are_alike():
    random, group = np.random.default_rng(0), np.repeat(np.arange(200), 6)
    exposed = (random.random(200) < 0.5)[group]
    hit = random.random(1200) < random.choice([0.05, 0.75], 200)[group] + 0.1 * exposed
    contrast = Stratified(exposed, hit, np.tile(np.arange(6), 200), group)
    theirs = bootstrap.contrast(hit, exposed, group)
    assert (contrast.difference.low, contrast.difference.high) == pytest.approx((theirs.low, theirs.high), abs=0.01)
