"""Dialogues as exchanges: a run of the assistant's utterances, and the user's run after it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from zoe.records import Dialogue, Turn
from zoe.stats.stratified import Stratified
from zoe.text.terms import Term, lemmas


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


def find_uses(dialogues: Iterable[Dialogue], terms: Sequence[Term], counts: Callable[[Term, str], bool] | None) -> Uses:
    """`counts` may rule out a term's use in a text."""
    by_first_word: dict[str, list[int]] = {}
    for column, term in enumerate(terms):
        by_first_word.setdefault(term.bases[0], []).append(column)

    def used_in(turns: Sequence[Turn]) -> bytearray:
        used = bytearray(len(terms))
        for turn in turns:
            words = lemmas(turn.text)
            for column in (column for word in by_first_word.keys() & words for column in by_first_word[word]):
                used[column] |= terms[column].is_in(words) and (counts is None or counts(terms[column], turn.text))
        return used

    ids, groups, annotators, places, in_prompt, in_reply = [], [], [], [], bytearray(), bytearray()
    for index, dialogue in enumerate(dialogues):
        ids.append(dialogue.id)
        groups.append(dialogue.group)
        annotators.append(dialogue.annotator)
        for exchange in exchanges_of(dialogue):
            places.append((index, exchange.number, bool(exchange.reply)))
            in_prompt += used_in(exchange.prompt)
            in_reply += used_in(exchange.reply)
    owner, number, has_reply = np.array(places, dtype=np.intp).reshape(-1, 3).T
    prompts, replies = (
        np.frombuffer(used, dtype=bool).reshape(len(places), len(terms)) for used in (in_prompt, in_reply)
    )
    group = np.unique(groups, return_inverse=True)[1][owner]
    return Uses(ids, groups, annotators, owner, number, group, has_reply.astype(bool), prompts, replies)
