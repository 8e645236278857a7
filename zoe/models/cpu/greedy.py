"""Greedy decoding on a CPU, where reading the weights costs more than the arithmetic.

Many answers are decoded together, and a finished one leaves the batch. An answer that is copying earlier text takes the
next tokens from there as a guess, and one step keeps as many of them as the model would have chosen.
"""

from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Protocol

import torch

from zoe.models.prefix_tree import shared_start

_LONGEST_MATCH = 8


class DecodingStep:
    """The tokens that open answers read next, packed. An answer's `slot` is its row in the decoder's memory."""

    def __init__(self, read: Sequence[list[int]], starts: Sequence[int]) -> None:
        self.counts = list(map(len, read))
        self.ids = torch.tensor([token for tokens in read for token in tokens])
        cells = [(slot, offset) for slot, count in enumerate(self.counts) for offset in range(count)]
        self.slots, self._offsets = torch.tensor(cells).T
        grid = torch.tensor(starts)[:, None] + torch.arange(max(self.counts))
        self.places = grid[self.slots, self._offsets]
        self.length = int(self.places.max()) + 1
        self.back = grid[:, :, None] - torch.arange(self.length)  # from query to key: (slots, padded tokens, keys)

    def padded(self, queries: torch.Tensor) -> torch.Tensor:
        """From (tokens, heads, head width) to (slots, heads, padded tokens, head width)."""
        padded = queries.new_zeros(len(self.counts), queries.shape[1], max(self.counts), queries.shape[2])
        padded[self.slots, :, self._offsets] = queries
        return padded

    def packed(self, padded: torch.Tensor) -> torch.Tensor:
        return padded[self.slots, :, self._offsets]


class Decoder(Protocol):
    """It remembers keys and values by their places, so those of a wrong guess are written over."""

    def logits(self, step: DecodingStep) -> torch.Tensor: ...

    def keep(self, slots: list[int]) -> None:
        """These become the first slots, and the others go."""


def decode(
    decoder: Decoder, prompts: Sequence[list[int]], firsts: Sequence[tuple[int, int]], limit: int, ends: Collection[int]
) -> list[list[int]]:
    """`firsts` holds the token that each answer follows, and that token's place."""
    answers: list[list[int]] = [[] for _ in prompts]
    rows = list(range(len(prompts)))
    while rows:
        guesses = [guess(prompts[row], answers[row])[: limit - len(answers[row]) - 1] for row in rows]
        read = [[(answers[row] or firsts[row][:1])[-1], *guessed] for row, guessed in zip(rows, guesses, strict=True)]
        step = DecodingStep(read, [firsts[row][1] + len(answers[row]) for row in rows])
        chosen = [tokens.tolist() for tokens in decoder.logits(step).argmax(dim=1).split(step.counts)]
        going = list(range(len(rows)))
        for slot in reversed(range(len(rows))):
            answer, right = answers[rows[slot]], chosen[slot][: shared_start(guesses[slot], chosen[slot]) + 1]
            answer += takewhile(lambda token: token not in ends, right)
            if len(answer) == limit or any(token in ends for token in right):
                going[slot] = going[-1]  # so that few have to move
                going.pop()
        if len(going) < len(rows):
            rows = [rows[slot] for slot in going]
            decoder.keep(going)
    return answers


def guess(prompt: Sequence[int], answer: Sequence[int]) -> list[int]:
    """The longer the match, the further it goes, since each wrong token is work for nothing."""
    text, ending = [*prompt, *answer], answer[: -_LONGEST_MATCH - 1 : -1]
    matches = (
        (shared_start(ending, text[max(0, place - _LONGEST_MATCH) : place][::-1]), place)
        for place in range(1, len(text))
        if text[place - 1] == text[-1]
    )
    length, place = max(matches, default=(0, 0))
    return text[place : place + max(0, length - 1)]
