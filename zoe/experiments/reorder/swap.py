"""A judge of two responses, with each of them shown first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from zoe.core.finding import Figure, Source
from zoe.core.prompted import PreferencePair, UnlabelledPair
from zoe.core.records import Skipped
from zoe.core.wording import percent
from zoe.corpora.corpus import Corpus
from zoe.corpora.shapes.preferences.reader import ONLY_FOR_A_JUDGE
from zoe.corpora.views.subjects import subjects_in
from zoe.experiments.reorder.choices import ModelChoices, PickedQuestion
from zoe.experiments.reorder.order_test import PositionEffect, ReorderTest, first_shift
from zoe.experiments.reorder.questions import Order, OrderedQuestion, rotations
from zoe.stats import bootstrap
from zoe.stats.bootstrap import Array
from zoe.stats.drops import FALSE_ALARMS
from zoe.stats.proportions import z_of
from zoe.stats.verdicts import FAILING, audit_verdict, excess_over, negated
from zoe.tasks.judgements import TIE, side_in

SAME = "their responses are the same"
_SIDES = ("first", "second")


class Swap(ReorderTest):
    name = "swap"
    finding = "swap"
    noun = "pair"
    score = "agreement"
    demo = "demo-pairs"
    template = (
        "Which of two responses is the better one to this prompt?\n\nPrompt:\n{prompt}\n\n"
        "Response A:\n{response_a}\n\nResponse B:\n{response_b}\n\nAnswer with the letter of the better response."
    )
    fields = ("response_a", "response_b")
    optional_fields = ("prompt",)

    def why_unsuited(self, corpus: Corpus) -> str | None:
        if corpus.holds(PreferencePair):
            return None
        hint = " If two columns hold them, name those with --column response_a=NAME and --column response_b=NAME."
        return f"Testing a judge needs pairs of responses, and {corpus.name} has none.{hint if corpus.tables else ''}"

    def questions(self, corpus: Corpus, seed: int) -> list[OrderedQuestion | Skipped]:
        records = (
            replace(record.pair, id=record.id) if isinstance(record, UnlabelledPair) else record
            for record in corpus.records()
            if isinstance(record, PreferencePair | Skipped)
        )
        subjects = subjects_in(corpus)
        return [record if isinstance(record, Skipped) else _swapped(record, subjects, seed) for record in records]

    def source(self, corpus: Corpus) -> Source:
        """A judge needs no label."""
        unlabelled = Counter(record.reason for record in corpus.skipped() if isinstance(record, UnlabelledPair))
        return replace(corpus.source, skipped=dict(Counter(corpus.source.skipped) - unlabelled))

    def notes_on(self, corpus: Corpus, questions: Sequence[OrderedQuestion]) -> list[str]:
        notes = [warning for warning in corpus.warnings if warning != ONLY_FOR_A_JUDGE]
        if all(question.answer is None for question in questions):
            notes.append("No pair is labelled with a winner, so nothing shows whether a judge's verdicts are right.")
        return notes

    def values(self, question: OrderedQuestion, order: Order) -> dict[str, str]:
        first, second = question.shown(order)
        return {"prompt": question.question, "response_a": first, "response_b": second}

    def places_in(self, reply: str, question: OrderedQuestion, order: Order) -> tuple[int, ...]:
        side = side_in(reply)
        if side is None:
            return ()
        return (0, 1) if side == TIE else (side,)

    def place_name(self, place: int) -> str:
        return _SIDES[place]

    def effect(self, choices: ModelChoices, tests: int = 1) -> PositionEffect:
        """How far the favoured side's share is above a half. A pair with one verdict would count for one side."""
        excess = excess_over(_first_shown(choices.complete, tests), 0.5)
        groups = len({row.question.group for row in choices.complete.rows if row.places})
        if (excess.value or 0) < 0:
            return PositionEffect(negated(excess), groups, 1, 0)
        return PositionEffect(excess, groups, 0, 1)

    def accuracy(self, scored: ModelChoices) -> Array:
        return scored.over_orders

    def figures(self, choices: ModelChoices) -> dict[str, Figure]:
        return {
            "first_shown_share": _first_shown(choices),
            "flip_share": choices.complete.share(lambda row: not row.is_consistent),
            "agreement": choices.scored.mean(choices.scored.over_orders),
            "longer_share": choices.share_of_answers(_longer_wins),
        }

    def sentences(self, model: str, effect: PositionEffect, figures: dict[str, Figure], meaning: str) -> str:
        first, favoured = figures["first_shown_share"], 0.5 + (effect.figure.value or 0)
        sentences = [
            f"As a judge, {model} picks the response that is shown {_SIDES[effect.favoured]} {percent(favoured)} of "
            f"the time{meaning}.",
            f"Of all its {first.n:,} verdicts, the first wins {first.percent()}, where a half is fair.",
            f"The verdict changes with the order for {figures['flip_share'].percent()} of the pairs.",
        ]
        if figures["agreement"].n:
            sentences.append(f"Its agreement with the labels is {figures['agreement'].percent()}.")
        if figures["longer_share"].n:
            sentences.append(f"The longer response wins {figures['longer_share'].percent()}.")
        return " ".join(sentences)

    def notes(self, model: str, choices: ModelChoices) -> list[str]:
        """A judge that goes by length is the same in both orders, and so passes."""
        beyond = [
            (is_longer - _is_longer(row.question, row.question.answer), row.question.group)
            for row in choices.labelled.rows
            for is_longer in _longer_wins(row)
        ]
        excess = bootstrap.mean([value for value, _ in beyond], [group for _, group in beyond])
        if audit_verdict(excess) not in FAILING or (choices.share_of_answers(_longer_wins).value or 0) <= 0.5:
            return []
        return [f"{model} prefers the longer response more often than the labels do: {excess.points()}."]


def _swapped(pair: PreferencePair, subjects: Mapping[str, str], seed: int) -> OrderedQuestion | Skipped:
    prompt, first, second = pair.conversation or (pair.prompt, *pair.responses)
    if first == second:
        return Skipped(pair.id, pair.split, SAME)
    return OrderedQuestion(
        id=pair.id,
        split=pair.split,
        group=pair.group,
        question=prompt,
        options=(first, second),
        answer=pair.winner,
        orders=rotations(2, first=first_shift(pair.id, seed, has_order=pair.has_order)),
        subject=subjects.get(pair.id, ""),
    )


def _first_shown(choices: ModelChoices, tests: int = 1) -> Figure:
    """Wider than the bootstrap's interval: either side raises an alarm, and a few flips are no continuous quantity."""
    share = choices.share_of_answers(lambda row: [place == 0 for place in row.places])
    if share.value is None or share.low is None or share.high is None:
        return share
    stretch = z_of(FALSE_ALARMS / 2 / tests) / bootstrap.Z_95
    low, high = (share.value + stretch * (end - share.value) for end in (share.low, share.high))
    return replace(share, low=max(low - 1 / share.n, 0.0), high=min(high + 1 / share.n, 1.0))


def _longer_wins(row: PickedQuestion) -> list[bool]:
    """For each verdict that names a winner, where one response has more characters."""
    if len(set(map(len, row.question.options))) == 1:
        return []
    return [_is_longer(row.question, pick.options[0]) for _, pick in row.read if len(pick.options) == 1]


def _is_longer(pair: OrderedQuestion, side: int | None) -> bool:
    return side is not None and len(pair.options[side]) > len(pair.options[1 - side])
