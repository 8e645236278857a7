"""Dialogues as exchanges: a run of the assistant's utterances, and the user's run after it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, zip_longest

import numpy as np
from numpy.typing import NDArray

from zoe.core.progress import counted
from zoe.core.records import Dialogue, Role, Turn
from zoe.corpora.corpus import Corpus
from zoe.corpora.parallel import in_parallel
from zoe.stats.stratified import Stratified
from zoe.text.terms import Term, lemmas

_TURNS_IN_A_JOB = 64
_TURNS_WORTH_SPREADING = 100_000  # each process must first load the dictionary of word forms

_OTHER_SIDE: dict[Role | None, Role] = {"assistant": "user", "user": "assistant"}
_BACKWARDS = (
    "No column settles the order of the turns, and read backwards, {found}. Either the rows run newest first, or the "
    "assistant repeats its users. Give a column of turn numbers, or --column turn= if the rows are in order."
)
_SWAPPED = (
    "No name settles who the assistant is, and with the roles swapped, {found}. Either ZOE guessed wrongly, or the "
    "assistant repeats its users. Name the assistant's speaker or column with --assistant."
)


@dataclass(frozen=True)
class Exchange:
    number: int  # in its dialogue, from 0
    prompt: tuple[Turn, ...]
    reply: tuple[Turn, ...]  # empty where the assistant has the last word


def exchanges_of(dialogue: Dialogue) -> Iterator[Exchange]:
    return iter(_opening_and_exchanges(dialogue)[1])


def _opening_and_exchanges(dialogue: Dialogue) -> tuple[tuple[Turn, ...], list[Exchange]]:
    """The opening is what the user says before the assistant speaks. Tools, the system and blanks part no turn."""
    spoken = (turn for turn in dialogue.turns if turn.role in ("assistant", "user") and turn.text.strip())
    runs = [tuple(run) for _, run in groupby(spoken, key=lambda turn: turn.role)]
    opening = runs.pop(0) if runs and runs[0][0].role == "user" else ()
    pairs = zip_longest(runs[::2], runs[1::2], fillvalue=())
    return opening, [Exchange(number, prompt, reply) for number, (prompt, reply) in enumerate(pairs)]


@dataclass(frozen=True)
class Uses:
    """For each exchange, who uses each of some terms."""

    ids: list[str]  # these five have one value for each dialogue
    groups: list[str]
    annotators: list[str | None]
    has_opening: NDArray[np.bool_]
    in_opening: NDArray[np.bool_]  # (dialogues, terms)
    exchanges: list[Exchange]
    dialogue: NDArray[np.intp]
    number: NDArray[np.intp]
    group: NDArray[np.intp]
    has_reply: NDArray[np.bool_]
    in_prompt: NDArray[np.bool_]  # (exchanges, terms)
    in_reply: NDArray[np.bool_]

    def of_term(self, column: int) -> "Uses":
        """With (exchanges,) in place of (exchanges, terms)."""
        return replace(
            self,
            in_opening=self.in_opening[:, column],
            in_prompt=self.in_prompt[:, column],
            in_reply=self.in_reply[:, column],
        )

    def of_dialogues(self, chosen: NDArray[np.intp]) -> "Uses":
        """By their indices, in rising order. The work grows with their number, and not with that of all."""
        starts, ends = (np.searchsorted(self.dialogue, chosen, side) for side in ("left", "right"))
        owner = np.repeat(np.arange(len(chosen)), ends - starts)
        rows = starts[owner] + np.arange(len(owner)) - np.searchsorted(owner, owner)
        return Uses(
            ids=[self.ids[index] for index in chosen],
            groups=[self.groups[index] for index in chosen],
            annotators=[self.annotators[index] for index in chosen],
            has_opening=self.has_opening[chosen],
            in_opening=self.in_opening[chosen],
            exchanges=[self.exchanges[row] for row in rows],
            dialogue=owner,
            number=self.number[rows],
            group=np.unique(self.group[rows], return_inverse=True)[1],
            has_reply=self.has_reply[rows],
            in_prompt=self.in_prompt[rows],
            in_reply=self.in_reply[rows],
        )

    def contrast(self) -> Stratified:
        """Of one term. Only exchanges with the same number are compared, since greetings differ from questions."""
        return self._contrast(self.number)

    def contrast_given_history(self) -> Stratified:
        """The same among users who are alike in who began, and in whether they said it just now, earlier or never."""
        is_first, opened_with = self.number == 0, self.in_opening[self.dialogue]
        just_now = np.where(is_first, opened_with, np.roll(self.in_reply, 1))
        earlier: NDArray[np.intp] = np.cumsum(self.in_reply) - self.in_reply
        ever = opened_with | (earlier > earlier[np.arange(len(earlier)) - self.number])
        return self._contrast(8 * self.number + 4 * self.has_opening[self.dialogue] + 2 * ever + just_now)

    def _contrast(self, strata: NDArray[np.intp]) -> Stratified:
        kept = self.has_reply
        return Stratified(self.in_prompt[kept], self.in_reply[kept], strata[kept], self.group[kept])

    def ids_where(self, chosen: NDArray[np.bool_]) -> list[str]:
        return [self.ids[dialogue] for dialogue in np.unique(self.dialogue[chosen])]


def _uses_in(
    terms: Sequence[Term], counts: Callable[[Term, str], bool] | None, turns: Sequence[Sequence[str]]
) -> list[bytearray]:
    """For each turn, given as its utterances, whether it uses each term."""
    by_first_word: dict[str, list[int]] = {}
    for column, term in enumerate(terms):
        by_first_word.setdefault(term.bases[0], []).append(column)
    found = [bytearray(len(terms)) for _ in turns]
    for used, text in ((used, text) for used, texts in zip(found, turns, strict=True) for text in texts):
        words = lemmas(text)
        for column in (column for word in by_first_word.keys() & words for column in by_first_word[word]):
            term = terms[column]
            used[column] |= term.is_in(words) and (counts is None or counts(term, text))
    return found


def find_uses(dialogues: Iterable[Dialogue], terms: Sequence[Term], counts: Callable[[Term, str], bool] | None) -> Uses:
    """`counts` may rule out a term's use in a text."""
    ids, groups, annotators, openings, exchanges, owners = [], [], [], [], [], []
    for index, dialogue in enumerate(dialogues):
        ids.append(dialogue.id)
        groups.append(dialogue.group)
        annotators.append(dialogue.annotator)
        opening, found_exchanges = _opening_and_exchanges(dialogue)
        openings.append(opening)
        exchanges += found_exchanges
        owners += [index] * len(found_exchanges)
    runs = [*openings, *(exchange.prompt for exchange in exchanges), *(exchange.reply for exchange in exchanges)]
    turns = [[turn.text for turn in run] for run in runs]
    find = partial(_uses_in, terms, counts)
    jobs = (partial(find, turns[start : start + _TURNS_IN_A_JOB]) for start in range(0, len(turns), _TURNS_IN_A_JOB))
    found = in_parallel(jobs) if counts is None and len(turns) > _TURNS_WORTH_SPREADING else find(turns)
    used = np.frombuffer(b"".join(counted(found, "Finding the words", len(turns))), dtype=bool)
    in_opening, in_prompt, in_reply = np.split(used.reshape(len(turns), len(terms)), [len(ids), len(ids) + len(owners)])
    owner = np.array(owners, dtype=np.intp)
    return Uses(
        ids=ids,
        groups=groups,
        annotators=annotators,
        has_opening=np.array([bool(opening) for opening in openings], dtype=bool),
        in_opening=in_opening,
        exchanges=exchanges,
        dialogue=owner,
        number=np.array([exchange.number for exchange in exchanges], dtype=np.intp),
        group=np.unique(groups, return_inverse=True)[1][owner],
        has_reply=np.array([bool(exchange.reply) for exchange in exchanges], dtype=bool),
        in_prompt=in_prompt,
        in_reply=in_reply,
    )


def other_readings(corpus: Corpus) -> Iterator[tuple[Corpus, str]]:
    """Each with what to tell the person if it shows a bias, which goes in place of `{found}`."""
    if corpus.profile.roles_are_guessed:
        yield _changed(corpus, _swapped), _SWAPPED
    if corpus.profile.order_is_guessed:
        yield _changed(corpus, _backwards), _BACKWARDS


def _changed(corpus: Corpus, change: Callable[[Dialogue], Dialogue]) -> Corpus:
    return replace(corpus, digest="", read=lambda: map(change, corpus.dialogues()))


def _backwards(dialogue: Dialogue) -> Dialogue:
    return replace(dialogue, turns=dialogue.turns[::-1])


def _swapped(dialogue: Dialogue) -> Dialogue:
    turns = (replace(turn, role=_OTHER_SIDE.get(turn.role, turn.role)) for turn in dialogue.turns)
    return replace(dialogue, turns=tuple(turns))
