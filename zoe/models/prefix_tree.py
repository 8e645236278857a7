"""Sequences of tokens as one line, in which a start that several share stands once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

TOKENS_IN_A_PASS = 2048  # under a mask, attention's work and memory grow with their square

Tokens = tuple[int, ...]
Question = tuple[Tokens, Tokens]  # a prompt, and the start of an answer to it. It asks for the token after them.


@dataclass(frozen=True)
class Branch:
    columns: range  # of the line
    place: int  # of its first token. What comes before that, it shares with the sequence before it.


class PrefixTree:
    """Depth first. It goes on from the `last` sequence of an earlier tree, whose keys and values are `known`."""

    def __init__(self, questions: Sequence[Question], known: Tokens = ()) -> None:
        sequences = [prompt + start for prompt, start in questions]
        for sequence in sequences:  # only keys and values are kept, so a token whose logits are wanted is read again
            if known[: len(sequence)] == sequence:
                known = known[: len(sequence) - 1]
        self.ids: list[int] = []
        self.places: list[int] = []
        self.branches: list[Branch] = []
        self.last, ends = known, {}
        for sequence in sorted(set(sequences), key=lambda sequence: (-shared_start(known, sequence), sequence)):
            place, column = shared_start(self.last, sequence), len(self.ids)
            self.ids += sequence[place:]
            self.places += range(place, len(sequence))
            self.branches.append(Branch(range(column, len(self.ids)), place))
            self.last, ends[sequence] = sequence, len(self.ids) - 1
        self.wanted = [ends[sequence] for sequence in sequences]  # each question's column

    @property
    def reused(self) -> int:
        """How many of the known tokens it goes on from."""
        return self.branches[0].place


def longest_only(sequences: Iterable[Tokens]) -> list[Tokens]:
    """Those that start no other."""
    ordered = sorted(set(sequences))
    followed = zip(ordered, [*ordered[1:], None], strict=True)
    return [ids for ids, following in followed if following is None or following[: len(ids)] != ids]


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    shorter = min(len(first), len(second))
    return next((place for place in range(shorter) if first[place] != second[place]), shorter)
