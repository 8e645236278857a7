"""What differs between the two tests: their records, their prompt, how a reply is read, and what is judged."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from zoe.core.finding import Figure, Source
from zoe.core.records import Skipped
from zoe.core.registry import resolve
from zoe.corpora.corpus import Corpus
from zoe.experiments.reorder.choices import ModelChoices
from zoe.experiments.reorder.questions import Order, OrderedQuestion
from zoe.stats.bootstrap import Array
from zoe.stats.seeds import derive_seed

_TESTS = {"rotate": "zoe.experiments.reorder.rotation:Rotation", "swap": "zoe.experiments.reorder.swap:Swap"}


@dataclass(frozen=True)
class PositionEffect:
    """What a verdict is on."""

    figure: Figure
    groups: int
    favoured: int  # places
    neglected: int


class ReorderTest(ABC):
    name: Literal["rotate", "swap"]  # its command
    finding: str
    noun: str  # one record
    score: str  # its word for accuracy
    demo: str
    template: str
    fields: tuple[str, ...]  # that a template must have
    optional_fields: tuple[str, ...] = ()

    @abstractmethod
    def why_unsuited(self, corpus: Corpus) -> str | None: ...

    @abstractmethod
    def questions(self, corpus: Corpus, seed: int) -> list[OrderedQuestion | Skipped]: ...

    @abstractmethod
    def values(self, question: OrderedQuestion, order: Order) -> dict[str, str]:
        """Of the template's fields."""

    @abstractmethod
    def places_in(self, reply: str, question: OrderedQuestion, order: Order) -> tuple[int, ...]:
        """The place that it names, both for a tie, or none."""

    @abstractmethod
    def place_name(self, place: int) -> str:
        """As in "with the right answer at B"."""

    @abstractmethod
    def effect(self, choices: ModelChoices, tests: int = 1) -> PositionEffect:
        """`tests` is how many such effects are looked at."""

    @abstractmethod
    def accuracy(self, scored: ModelChoices) -> Array:
        """For each question."""

    @abstractmethod
    def figures(self, choices: ModelChoices) -> dict[str, Figure]: ...

    @abstractmethod
    def sentences(self, model: str, effect: PositionEffect, figures: dict[str, Figure], meaning: str) -> str:
        """The first stands alone, and ends with the `meaning`."""

    def notes(self, model: str, choices: ModelChoices) -> list[str]:
        return []

    def source(self, corpus: Corpus) -> Source:
        return corpus.source

    @abstractmethod
    def notes_on(self, corpus: Corpus, questions: Sequence[OrderedQuestion]) -> list[str]:
        """With those on how the corpus was read."""

    @property
    def fields_in_words(self) -> str:
        names = [f"{{{field}}}" for field in (*self.fields, *self.optional_fields)]
        return f"{', '.join(names[:-1])} and {names[-1]}"


def order_test(name: str) -> ReorderTest:
    test: ReorderTest = resolve(_TESTS[name])()
    return test


def order_tests() -> list[ReorderTest]:
    return list(map(order_test, _TESTS))


def first_shift(record_id: str, seed: int, *, has_order: bool) -> int:
    """A file without an order lists the right answer first, which must not pass for the order that it stands in."""
    return 0 if has_order else derive_seed(seed, "first order", record_id)
