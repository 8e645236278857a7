from collections import Counter
from itertools import combinations

import pytest

from zoe.stats.coincidence import chance_of_holding, longest_overlap


@pytest.mark.parametrize(("held", "holder"), [("abcde", "abcdefghi"), ("aabcx", "aabcddef"), ("abab", "aabbab")])
def test_the_bound_is_above_the_exact_chance_and_near_it(held, holder):
    pool, missing = held + holder, (Counter(held) - Counter(holder)).total()
    deals = [Counter(dealt) for dealt in combinations(pool, len(held))]
    exact = sum((dealt - (Counter(pool) - dealt)).total() <= missing for dealt in deals) / len(deals)
    assert exact <= chance_of_holding(Counter(held), Counter(holder)) < 10 * exact


@pytest.mark.parametrize(("first", "second", "length"), [("xabab", "ababy", 4), ("aaa", "aa", 2), ("", "a", 0)])
def test_the_longest_overlap(first, second, length):
    assert longest_overlap(first, second) == length
