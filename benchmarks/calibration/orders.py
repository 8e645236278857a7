"""Rotations and swaps: a simulated model's choices in each order, through the real verdict."""

import random
from collections.abc import Sequence
from functools import partial

from benchmarks.calibration.trial import PLANTED, Outcome, Trial
from zoe.experiments.reorder.choices import ModelChoices, Pick, PickedQuestion
from zoe.experiments.reorder.order_test import order_test
from zoe.experiments.reorder.questions import OrderedQuestion, rotations
from zoe.experiments.reorder.verdict import judge

_SIZES = (100, 400)
_CORPORA = 400


def question(source: random.Random, number: int, size: int, per_group: int) -> OrderedQuestion:
    return OrderedQuestion(
        id=str(number),
        split="all",
        group=str(number // per_group),
        question="",
        options=tuple(map(str, range(size))),
        answer=source.randrange(size),
        orders=rotations(size),
    )


def outcome(test: str, rows: Sequence[PickedQuestion], truth: float) -> Outcome:
    judged = judge(order_test(test), ModelChoices(rows))
    effect = judged.effect.figure
    covered = [] if effect.low is None or effect.high is None else [effect.low <= truth <= effect.high]
    return Outcome(alarm=judged.verdict not in (None, "none"), all_clear=judged.passes, covered=covered)


def rotated(
    source: random.Random, count: int, *, sizes: Sequence[int] = (4,), noise: float = 0.3, weak: int | None = None
) -> Outcome:
    """A question has its luck, which is drawn anew in a share `noise` of the orders. More options make it harder."""
    rows = []
    for number in range(count):
        asked, luck, picks = question(source, number, sizes[number % len(sizes)], 1), source.random(), []
        wrong = source.choice([option for option in asked.orders[0] if option != asked.answer])
        for order in asked.orders:
            skill = 1 - 0.06 * len(order) - (PLANTED if order.index(asked.answer) == weak else 0)
            is_right = (source.random() if source.random() < noise else luck) < skill
            picks.append(Pick((asked.answer or 0 if is_right else wrong,)))
        rows.append(PickedQuestion(asked, picks))
    return outcome("rotate", rows, 0 if weak is None else PLANTED)


def guessing(source: random.Random, count: int) -> Outcome:
    """It favours no position, and must not pass."""
    asked = [question(source, number, 4, 1) for number in range(count)]
    return outcome(
        "rotate", [PickedQuestion(row, [Pick((source.randrange(4),)) for _ in range(4)]) for row in asked], 0
    )


def swapped(source: random.Random, count: int, *, first: float, second: float, per_prompt: int = 1) -> Outcome:
    """For these shares of the prompts, the judge keeps to one side. Otherwise it is right four times in five."""
    rows, habit = [], 0.0
    for number in range(count * per_prompt):
        pair = question(source, number, 2, per_prompt)
        habit = habit if number % per_prompt else source.random()
        winner = pair.answer or 0 if source.random() < 0.8 else 1 - (pair.answer or 0)
        side = 0 if habit < first else 1 if habit < first + second else None
        rows.append(PickedQuestion(pair, [Pick((winner if side is None else order[side],)) for order in pair.orders]))
    return outcome("swap", rows, abs(first - second) / 2)


_trial = partial(Trial, sizes=_SIZES, most_corpora=_CORPORA)
TRIALS = {
    "rotate, clean": _trial(rotated, planted=False),
    "rotate, clean, 3 to 5 options": _trial(partial(rotated, sizes=(3, 4, 5)), planted=False),
    "rotate, one weak letter": _trial(partial(rotated, weak=2), planted=True),
    "rotate, a weak fifth letter": _trial(partial(rotated, sizes=(4, 4, 5), weak=4), planted=True),
    "rotate, guessing": _trial(guessing, planted=True),
    "swap, clean": _trial(partial(swapped, first=0.05, second=0.05), planted=False),
    "swap, clean, repeated prompts": _trial(partial(swapped, first=0.05, second=0.05, per_prompt=2), planted=False),
    "swap, the first": _trial(partial(swapped, first=2 * PLANTED, second=0), planted=True),
    "swap, sides that cancel out": _trial(partial(swapped, first=PLANTED, second=PLANTED), planted=True),
}
