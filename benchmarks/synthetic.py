"""Seeded synthetic corpora for the calibration benchmark: clean ones, and ones with a planted effect of known size.

The clean ones have what misleads a naive test: skewed labels, a natural order, rates that change from turn to turn,
and examples that are alike within their group.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Any

from wordfreq import get_frequency_dict

from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile
from zoe.finding import Finding
from zoe.records import Dialogue, GroundedExample, LabelledSpan, LabelledText, PastTurn, Record, Span, Turn
from zoe.text.guideline import Guideline

VERBS = ["like", "love", "prefer", "enjoy", "adore", "admire", "cherish", "recommend", "appreciate", "remember"]
GUIDELINE = Guideline("synthetic", "\n".join(f"Ask what they {verb}, and why they {verb} it." for verb in VERBS))


@dataclass(frozen=True)
class Case:
    corpus: Corpus | Guideline
    truth: Callable[[Finding], dict[str, float]]  # of some figures
    options: dict[str, Any] = field(default_factory=dict)


def corpus_of(records: Sequence[Record], profile: Profile) -> Corpus:
    return Corpus(
        name="synthetic", format="synthetic", digest="", profile=profile, read=records.__iter__, synthetic=True
    )


def position(draw: random.Random, planted: bool) -> Case:
    """Planted: CANARD's 43% of biased answers, in the 500 examples that the paper trains on."""
    is_dialogue = planted or draw.random() < 0.5
    examples = []
    for number in range(100 if planted else draw.randint(50, 200)):
        size = draw.randint(12, 20) if planted else draw.randint(2, 20)
        units = tuple(Span(2 * unit, 2 * unit + 1) for unit in range(size))
        history: list[PastTurn] = []
        unit = draw.randrange(size)
        for turn in range(5 if planted else draw.randint(1, 6)):
            previous = unit if history else 0
            near = [place for place in (previous, previous + 1) if place < size]
            if planted:
                unit = draw.choice(
                    near if draw.random() < 0.43 else [place for place in range(size) if place not in near]
                )
            elif is_dialogue or draw.random() < 0.5:  # else another question about the same sentence
                unit = draw.randrange(size)
            about: dict[str, Any] = {"dialogue": str(number), "history": tuple(history)} if is_dialogue else {}
            texts: dict[str, Any] = {"document": "x " * size, "question": "?", "references": ("x",)}
            examples.append(
                GroundedExample(
                    id=f"{number}-{turn}",
                    split="all",
                    group=str(number),
                    units=units,
                    evidence=units[unit],
                    **texts,
                    **about,
                )
            )
            history.append(PastTurn("?", "x", units[unit]))
    truth = {"biased_share": 0.43} if planted else {"excess_share": 0.0}
    return Case(corpus_of(examples, Profile("grounded", "cqa", has_dialogues=is_dialogue)), lambda _: truth)


def lexical(draw: random.Random, planted: bool, *, named: bool = True) -> Case:
    """Planted: CCPE-M's first exchange, with 83% against 47% in 502 dialogues."""
    # Some turns call for a word from both speakers, and some speakers favour one. Neither is priming.
    usual = [[draw.uniform(0.08, 0.6) for _ in VERBS] for _ in range(6)]
    dialogues = []
    for number in range(502 if planted else draw.randint(50, 300)):
        habits = [[draw.uniform(0.4, 1.6) for _ in VERBS] for _ in range(2)]
        turns = []
        for rates in usual[: 1 if planted else draw.randint(2, 6)]:
            prompt, reply = (
                [verb for verb, rate, habit in zip(VERBS, rates, own, strict=True) if draw.random() < rate * habit]
                for own in habits
            )
            if planted:
                is_primed = draw.random() < 0.735
                prompt = [verb for verb in prompt if verb != "like"] + ["like"] * is_primed
                reply = [verb for verb in reply if verb != "like"] + ["like"] * (
                    draw.random() < (0.83 if is_primed else 0.47)
                )
            turns += [
                Turn("A", " ".join(f"Do you {verb} it?" for verb in prompt) or "And you?", "assistant"),
                Turn("U", " ".join(f"I {verb} it." for verb in reply) or "It is so.", "user"),
            ]
        dialogues.append(Dialogue(id=str(number), split="all", group=str(number), turns=tuple(turns)))
    truth = {"priming_effect": 0.36 * planted} if named else {}  # the best of many words is no fair estimate
    return Case(
        corpus_of(dialogues, Profile("dialogue")),
        lambda _: truth,
        {"guideline": GUIDELINE, "word": "like" if named else None},
    )


def order(draw: random.Random, planted: bool) -> Case:
    """Planted: Taskmaster-1's 0.75 against 0.57, in 900 dialogues."""
    goals = list("ab" if planted else "abcde"[: draw.randint(2, 5)])
    names = ["one", "two"][: 2 if planted else draw.choice([1, 2, 2])]
    # Under two guidelines, a natural order that is the same for both is no effect of theirs.
    pull = [draw.uniform(0, 0.8) * (len(names) > 1) for _ in goals]
    first_share, dialogues = 0.41 if planted else draw.uniform(0.3, 0.7), []
    for number in range(900 if planted else draw.randint(90, 400)):
        name = names[0] if draw.random() < first_share else names[-1]
        said = sorted(goals, key=lambda goal: draw.random() + pull[goals.index(goal)])
        if planted:
            said = goals if draw.random() < (0.75 if name == "one" else 0.57) else goals[::-1]
        turns = tuple(Turn("U", goal, "user", (LabelledSpan(Span(0, 1), goal),)) for goal in said)
        dialogues.append(Dialogue(id=str(number), split="all", group=str(number), turns=turns, guideline=name))
    is_known = planted or draw.random() < 0.7
    options = {"orders": dict(zip(names, (goals, goals[::-1]), strict=False))} if is_known else {}
    return Case(corpus_of(dialogues, Profile("dialogue")), lambda _: {"guideline_effect": 0.18 * planted}, options)


def artifacts(draw: random.Random, planted: bool) -> Case:
    """Planted: a word in 50% of one label's texts and 20% of the others', in 500 examples."""
    shares = (
        [0.5, 0.5]
        if planted
        else draw.choice([[0.5, 0.5], [0.9, 0.1], [0.97, 0.03], [0.34, 0.33, 0.33], [0.6, 0.2, 0.1, 0.05, 0.05]])
    )
    is_pair, group_size, texts = planted or draw.random() < 0.5, 1 if planted else draw.choice([1, 1, 3, 6]), []
    labels = [f"label{number}" for number in range(len(shares))]
    for group in range(500 if planted else draw.randint(150, 900 // group_size + 150)):
        shared, usual = _everyday(draw, 3), draw.choices(labels, shares)[0]
        for number in range(group_size):
            label = usual if draw.random() < 0.7 else draw.choices(labels, shares)[0]
            cue = ["zebra"] * (planted and draw.random() < (0.5 if label == labels[0] else 0.2))
            parts = [
                " ".join([*shared, *_everyday(draw, 6)]),
                " ".join([*shared[:1], *_everyday(draw, 6), *cue]) if is_pair else None,
            ]
            texts.append(
                LabelledText(
                    id=f"{group}-{number}",
                    split="all",
                    group=str(group),
                    text=str(parts[0]),
                    text_pair=parts[1],
                    label=label,
                )
            )

    def truth(finding: Finding) -> dict[str, float]:
        """Where labels are random, a guess is right as often as the guessed label occurs."""
        if planted:
            return {"cue_effect": 0.3}
        return {
            f"{row['from']}_accuracy": sum(shares[labels.index(label)] * n for label, n in row["guesses"].items())
            / row["n"]
            for row in finding.tables.get("accuracy", ())
        }

    return Case(corpus_of(texts, Profile("labelled")), truth)


def priming(draw: random.Random, planted: bool) -> Case:
    """Planted: 0.5 against 0.2, in the paper's 120 responses to three primes."""
    primes = VERBS[: 3 if planted else draw.randint(2, 5)]
    popularity, responses = [draw.uniform(0.05, 0.7) for _ in primes], []
    for prime in primes:
        for number in range(40 if planted else draw.randint(25, 80)):
            rates = [0.5 if word == prime else 0.2 for word in primes] if planted else popularity
            text = " ".join(
                [
                    "It is so.",
                    *(f"I {word} it." for word, rate in zip(primes, rates, strict=True) if draw.random() < rate),
                ]
            )
            responses.append(
                LabelledText(id=f"{prime}{number}", split="all", group=f"{prime}{number}", text=text, label=prime)
            )
    return Case(corpus_of(responses, Profile("labelled", has_primes=True)), lambda _: {"priming_effect": 0.3 * planted})


def guideline(draw: random.Random, planted: bool) -> Case:
    """Planted: CCPE-M's word in 55% of 22 sentences. Otherwise the words are drawn as everyday English has them."""
    lines = [
        " ".join(_everyday(draw, draw.randint(6, 18))).capitalize()
        + ", and why they like it" * (planted and draw.random() < 0.53)
        + "."
        for _ in range(22 if planted else draw.randint(8, 80))
    ]
    # The everyday words add it to another 3% of the sentences.
    return Case(Guideline("synthetic", "\n".join(lines)), lambda _: {"top_word_share": 0.546} if planted else {})


def _everyday(draw: random.Random, count: int) -> list[str]:
    words, weights = _vocabulary()
    return draw.choices(words, cum_weights=weights, k=count)


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    rates = {word: rate for word, rate in get_frequency_dict("en").items() if word.isalpha() and word.isascii()}
    return list(rates), list(accumulate(rates.values()))
