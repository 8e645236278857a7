"""The lexical, order, artifacts, priming and guideline audits, on synthetic corpora.

The clean ones have what misleads a naive test: skewed labels, a natural order, rates that change from turn to turn,
examples that are alike within their group, topic words, and words that mean what their label says.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate

from wordfreq import get_frequency_dict

from benchmarks.calibration.trial import PLANTED, Outcome, Trial, audit_outcome, corpus_of
from zoe.audits.artifacts.compute import audit_artifacts
from zoe.audits.guideline.compute import audit_guideline
from zoe.audits.lexical.compute import audit_lexical
from zoe.audits.order.compute import audit_order
from zoe.audits.priming.compute import audit_priming
from zoe.core.finding import Finding
from zoe.core.records import Dialogue, LabelledSpan, LabelledText, Span, Turn
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile
from zoe.stats.verdicts import NEGLIGIBLE_BELOW
from zoe.text.guideline import Guideline

VERBS = ["prefer", "enjoy", "adore", "admire", "recommend"]
DISHES = ["pizza", "pasta", "salad", "soup"]
GUIDELINE = Guideline("synthetic", "\n".join(f"Ask what they {verb}, and why they {verb} it." for verb in VERBS))
_SIZES = (50, 200)
_LABEL_SHARES = [[0.5, 0.5], [0.9, 0.1], [0.97, 0.03], [0.34, 0.33, 0.33], [0.6, 0.2, 0.1, 0.05, 0.05]]


def lexical(draw: random.Random, size: int, effect: float, word: str | None = None) -> Outcome:
    """Some turns call for a word from both speakers, and some speakers favour one. Neither is priming."""
    verbs = [word] if word else VERBS
    usual = [[draw.uniform(0.05, 0.5) for _ in verbs] for _ in range(3)]
    chats = []
    # The first exchange is in every dialogue, the second in two of three, and the last in one.
    heard = sum(rates[0] * dialogues for rates, dialogues in zip(usual, (3, 2, 1), strict=True)) / 6
    for _ in range(size):
        habits = [[draw.uniform(0.4, 1.6) for _ in verbs] for _ in range(2)]
        chat = []
        for rates in usual[: draw.randint(1, 3)]:
            asking, replying = ([rate * lean for rate, lean in zip(rates, habit, strict=True)] for habit in habits)
            prompt = _some(draw, verbs, asking)
            replying[0] += effect * (verbs[0] in prompt)
            chat += [" ".join(f"You {verb}?" for verb in prompt) or "So?", _saying(_some(draw, verbs, replying))]
        chats.append(chat)
    finding = audit_lexical(_dialogues(chats), word=word, guideline=GUIDELINE)
    # The best of many is no fair estimate.
    outcome = audit_outcome(finding, {"priming_effect": effect, "primed_share": effect * heard} if word else {})
    is_rightly_kept = 0 < effect * heard < NEGLIGIBLE_BELOW
    return replace(outcome, all_clear=False) if is_rightly_kept else outcome


def topic_words(draw: random.Random, size: int, effect: float) -> Outcome:
    """People name the dish that they were asked about."""
    named, usual, chats = draw.uniform(0.3, 1), draw.uniform(0.05, 0.4), []
    for _ in range(size):
        dish, verb = draw.choice(DISHES), draw.choice(VERBS[:2])
        said = _some(draw, VERBS[:2], [usual + effect * (verb == VERBS[0]), usual])
        answer = f"That {dish}." if draw.random() < named else "That."
        chats.append([f"Which {dish} do you {verb}?", f"{answer} {_saying(said)}"])
    return _advised(audit_lexical(_dialogues(chats)))


def order(draw: random.Random, size: int, effect: float) -> Outcome:
    """The planted effect is on every pair of goals. A negative one is a pull towards the reverse order."""
    goals = list("abcd"[: draw.randint(2, 4)])
    names = ["one", "two"][: draw.choice([1, 2, 2])]
    # Under two guidelines, a natural order that is the same for both is no effect of theirs.
    pull = {goal: draw.uniform(0, 0.8) * (len(names) > 1) for goal in goals}
    orders = dict(zip(names, (goals, goals[::-1]), strict=False))
    obeying = abs(effect) * (2 if len(names) == 1 else 1)
    first_share, dialogues = draw.uniform(0.35, 0.65), []
    for number in map(str, range(size)):
        name = names[0] if draw.random() < first_share else names[-1]
        said = sorted(goals, key=lambda goal: draw.random() + pull[goal])
        if draw.random() < obeying:
            said = orders[name] if effect > 0 else orders[name][::-1]
        spans = tuple(LabelledSpan(Span(place, place + 1), goal) for place, goal in enumerate(said))
        turn = Turn("U", "".join(said), "user", spans)
        dialogues.append(Dialogue(id=number, split="all", group=number, turns=(turn,), guideline=name))
    is_known = len(names) == 1 or draw.random() < 0.7
    finding = audit_order(corpus_of(dialogues, Profile("dialogue")), goals=goals, orders=orders if is_known else None)
    return audit_outcome(finding, {"guideline_effect": effect} if is_known else {})


def artifacts(draw: random.Random, size: int, effect: float) -> Outcome:
    """`size` groups of texts or pairs. The planted marker is a word or a number, in either text."""
    shares = draw.choice(_LABEL_SHARES)
    labels = [f"label{number}" for number in range(len(shares))]
    is_pair, group_size = draw.random() < 0.5, draw.choice([1, 1, 3])
    marked, marker, usual = draw.choice(labels), draw.choice(["zebra", "777"]), draw.choice([0, 0.05, 0.3])
    side, texts = draw.randrange(2) if is_pair else 0, []
    for group in map(str, range(size)):
        shared, likeliest = _everyday(draw, 2), draw.choices(labels, shares)[0]
        for number in range(group_size):
            label = likeliest if draw.random() < 0.7 else draw.choices(labels, shares)[0]
            parts = [[*shared, *_everyday(draw, 3)], [shared[0], *_everyday(draw, 3)]]
            if draw.random() < usual + effect * (label == marked):
                parts[side].append(marker)
            text, pair = " ".join(parts[0]), " ".join(parts[1]) if is_pair else None
            texts.append(
                LabelledText(id=f"{group}-{number}", split="all", group=group, text=text, text_pair=pair, label=label)
            )
    finding = audit_artifacts(corpus_of(texts, Profile("labelled")))
    # Where labels are random, a guess is right as often as the guessed label occurs.
    truth = {
        f"{row['from']}_accuracy": sum(shares[labels.index(label)] * n for label, n in row["guesses"].items())
        / row["n"]
        for row in finding.tables.get("accuracy", ())
    }
    return audit_outcome(finding, {} if effect else truth)


def fair_sentiment(draw: random.Random, size: int) -> Outcome:
    meaning = {"good": ["great", "lovely", "superb"], "bad": ["awful", "broken", "useless"]}
    good_share, texts = draw.uniform(0.3, 0.8), []
    for number in map(str, range(size)):
        label = "good" if draw.random() < good_share else "bad"
        text = " ".join([*_everyday(draw, 4), draw.choice(meaning[label])])
        texts.append(LabelledText(id=number, split="all", group=number, text=text, label=label))
    return _advised(audit_artifacts(corpus_of(texts, Profile("labelled"))))


def priming(draw: random.Random, size: int, effect: float) -> Outcome:
    """Some primes are popular words anyway."""
    primes = VERBS[: draw.randint(2, 5)]
    popularity, responses = [draw.uniform(0.05, 0.7) for _ in primes], []
    for number in range(size):
        prime = primes[number % len(primes)]
        rates = [rate + effect * (word == prime) for word, rate in zip(primes, popularity, strict=True)]
        text = _saying(_some(draw, primes, rates))
        responses.append(LabelledText(id=str(number), split="all", group=str(number), text=text, label=prime))
    finding = audit_priming(corpus_of(responses, Profile("labelled", has_primes=True)))
    return audit_outcome(finding, {"priming_effect": effect})


def guideline(draw: random.Random, size: int, effect: float) -> Outcome:
    """`size` sentences, with words drawn as everyday English has them. To list any word is an alarm."""
    lines = [
        " ".join([*_everyday(draw, draw.randint(5, 12)), *_some(draw, VERBS[:1], [effect])]).capitalize() + "."
        for _ in range(size)
    ]
    finding = audit_guideline(Guideline("synthetic", "\n".join(lines)))
    passes = finding.verdict in ("none", "negligible") and not finding.withheld
    return Outcome(bool(finding.tables["overused_words"]), passes)


def _advised(finding: Finding) -> Outcome:
    """Where words are tied to a topic or a label by right, to show them is no alarm, but to advise a repair is."""
    return replace(audit_outcome(finding), alarm=finding.advice in ("repair", "collect"))


def _dialogues(chats: Iterable[Sequence[str]]) -> Corpus:
    """Each chat is a list of texts, the assistant's first."""
    dialogues = []
    for number, chat in enumerate(chats):
        turns = [Turn("U", text, "user") if at % 2 else Turn("A", text, "assistant") for at, text in enumerate(chat)]
        dialogues.append(Dialogue(id=str(number), split="all", group=str(number), turns=tuple(turns)))
    return corpus_of(dialogues, Profile("dialogue"))


def _some(draw: random.Random, words: Sequence[str], rates: Sequence[float]) -> list[str]:
    return [word for word, rate in zip(words, rates, strict=True) if draw.random() < rate]


def _saying(verbs: Sequence[str]) -> str:
    return " ".join(f"I {verb}." for verb in verbs) or "No."


def _everyday(draw: random.Random, count: int) -> list[str]:
    words, weights = _vocabulary()
    return draw.choices(words, cum_weights=weights, k=count)


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    rates = {word: rate for word, rate in get_frequency_dict("en").items() if word.isalpha() and word.isascii()}
    return list(rates), list(accumulate(rates.values()))


def _clean_and_planted(name: str, run: Callable[..., Outcome], sizes: tuple[int, ...] = _SIZES) -> dict[str, Trial]:
    return {
        name: Trial(partial(run, effect=0.0), planted=False, sizes=sizes),
        f"{name}-planted": Trial(partial(run, effect=PLANTED), planted=True, sizes=sizes),
    }


TRIALS = {
    **_clean_and_planted("lexical", partial(lexical, word=VERBS[0])),
    **_clean_and_planted("lexical-search", lexical),
    **_clean_and_planted("topic-words", topic_words),
    **_clean_and_planted("order", order),
    "order-reversed": Trial(partial(order, effect=-PLANTED), planted=True, sizes=_SIZES),
    **_clean_and_planted("artifacts", artifacts, (50, 800)),  # with fewer, it hardly ever gives an all-clear
    "fair-sentiment": Trial(fair_sentiment, planted=False, sizes=_SIZES),
    **_clean_and_planted("priming", priming),
    **_clean_and_planted("guideline", guideline),
}
