"""Versions of a list of goals, in which each pair comes in both orders equally often."""

from collections.abc import Sequence

from zoe.errors import InputError

_MOST_GOALS = 50


def counterbalanced(goals: Sequence[str]) -> list[list[str]]:
    """Williams's design, so each goal also stands equally often in each place, and after each other goal.

    The first version is the list as it is given.
    """
    size = len(goals)
    if not 2 <= size <= _MOST_GOALS or len(set(goals)) < size or not all(goal.strip() for goal in goals):
        raise InputError(f"Counterbalancing needs from 2 to {_MOST_GOALS} different goals, none of them empty.")
    first = [(place + 1) // 2 if place % 2 else -(place // 2) % size for place in range(size)]
    named = dict(zip(first, goals, strict=True))
    versions = [[named[(number + shift) % size] for number in first] for shift in range(size)]
    # With an even number of goals, each version's reverse is among them already.
    return versions + [version[::-1] for version in versions] * (size % 2)
