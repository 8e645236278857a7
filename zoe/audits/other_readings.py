"""A log whose order or roles were guessed, read the other way."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from zoe.corpora.corpus import Corpus
from zoe.records import Dialogue, Role

_OTHER_SIDE: dict[Role | None, Role] = {"assistant": "user", "user": "assistant"}
_BACKWARDS = (
    "No column settles the order of the turns, and read backwards, {found}. Either the rows run newest first, or the "
    "assistant repeats its users. Give a column of turn numbers, or --column turn= if the rows are in order."
)
_SWAPPED = (
    "No name settles who the assistant is, and with the roles swapped, {found}. Either ZOE guessed wrongly, or the "
    "assistant repeats its users. Name the assistant's speaker or column with --assistant."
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
