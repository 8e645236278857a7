"""Dialogues as exchanges: a run of the assistant's utterances, and the user's run after it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from zoe.corpora.parallel import in_parallel
from zoe.progress import counted
from zoe.records import Dialogue, Turn
from zoe.stats.stratified import Stratified
from zoe.text.terms import Term, lemmas

_TURNS_IN_A_JOB = 64
_TURNS_WORTH_SPREADING = 100_000  # each process must first load the dictionary of word forms


@dataclass(frozen=True)
class Exchange:
    number: int  # in its dialogue, from 0
    prompt: tuple[Turn, ...]
    reply: tuple[Turn, ...]  # empty where the assistant has the last word


def exchanges_of(dialogue: Dialogue) -> Iterator[Exchange]:
    spoken = (turn for turn in dialogue.turns if turn.role in ("assistant", "user"))
    runs = [tuple(run) for _, run in groupby(spoken, key=lambda turn: turn.role)]
    runs = runs[1:] if runs and runs[0][0].role == "user" else runs
    for number, start in enumerate(range(0, len(runs), 2)):
        yield Exchange(number, runs[start], runs[start + 1] if start + 1 < len(runs) else ())


@dataclass(frozen=True)
class Uses:
    """For each exchange, who uses each of some terms."""

    ids: list[str]  # these three have one value for each dialogue
    groups: list[str]
    annotators: list[str | None]
    dialogue: NDArray[np.intp]
    number: NDArray[np.intp]
    group: NDArray[np.intp]
    has_reply: NDArray[np.bool_]
    in_prompt: NDArray[np.bool_]  # (exchanges, terms)
    in_reply: NDArray[np.bool_]

    def of_term(self, column: int) -> "Uses":
        """With (exchanges,) in place of (exchanges, terms)."""
        return replace(self, in_prompt=self.in_prompt[:, column], in_reply=self.in_reply[:, column])

    def contrast(self) -> Stratified:
        """Of one term. Only exchanges with the same number are compared, since greetings differ from questions."""
        kept = self.has_reply
        return Stratified(self.in_prompt[kept], self.in_reply[kept], self.number[kept], self.group[kept])

    def ids_where(self, chosen: NDArray[np.bool_]) -> list[str]:
        return [self.ids[dialogue] for dialogue in np.unique(self.dialogue[chosen])]


@dataclass(frozen=True)
class _Finder:
    terms: Sequence[Term]
    counts: Callable[[Term, str], bool] | None

    def __call__(self, turns: Sequence[Sequence[str]]) -> list[bytearray]:
        """For each turn, given as its utterances, whether it uses each term."""
        by_first_word: dict[str, list[int]] = {}
        for column, term in enumerate(self.terms):
            by_first_word.setdefault(term.bases[0], []).append(column)
        found = [bytearray(len(self.terms)) for _ in turns]
        for used, text in ((used, text) for used, texts in zip(found, turns, strict=True) for text in texts):
            words = lemmas(text)
            for column in (column for word in by_first_word.keys() & words for column in by_first_word[word]):
                term = self.terms[column]
                used[column] |= term.is_in(words) and (self.counts is None or self.counts(term, text))
        return found


def find_uses(dialogues: Iterable[Dialogue], terms: Sequence[Term], counts: Callable[[Term, str], bool] | None) -> Uses:
    """`counts` may rule out a term's use in a text."""
    ids, groups, annotators, places, turns = [], [], [], [], []
    for index, dialogue in enumerate(dialogues):
        ids.append(dialogue.id)
        groups.append(dialogue.group)
        annotators.append(dialogue.annotator)
        for exchange in exchanges_of(dialogue):
            places.append((index, exchange.number, bool(exchange.reply)))
            turns += [[turn.text for turn in run] for run in (exchange.prompt, exchange.reply)]
    find = _Finder(terms, counts)
    jobs = (partial(find, turns[start : start + _TURNS_IN_A_JOB]) for start in range(0, len(turns), _TURNS_IN_A_JOB))
    found = in_parallel(jobs) if counts is None and len(turns) > _TURNS_WORTH_SPREADING else find(turns)
    used = np.frombuffer(b"".join(counted(found, "Finding the words", len(turns))), dtype=bool)
    prompts, replies = used.reshape(len(places), 2, len(terms)).transpose(1, 0, 2)
    owner, number, has_reply = np.array(places, dtype=np.intp).reshape(-1, 3).T
    group = np.unique(groups, return_inverse=True)[1][owner]
    return Uses(ids, groups, annotators, owner, number, group, has_reply.astype(bool), prompts, replies)
