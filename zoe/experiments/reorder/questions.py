"""A question with the orders in which a test shows its options. To a judge, two responses are the options."""

from collections.abc import Collection
from dataclasses import dataclass

from zoe.core.prompted import letter_of
from zoe.core.records import Record

Order = tuple[int, ...]  # the original index of the option in each place


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderedQuestion(Record):
    question: str
    options: tuple[str, ...]
    answer: int | None  # None for a pair that was labelled a tie
    orders: tuple[Order, ...]  # as the data stands, and then shifted
    passage: str = ""
    subject: str = ""
    row: int = 0  # in the corpus

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(map(letter_of, range(len(self.options))))

    @property
    def free_places(self) -> tuple[int, ...]:
        """Those that every option but an anchored one passes through."""
        return tuple(place for place, option in enumerate(self.orders[0]) if option != self.orders[1][place])

    def shown(self, order: Order) -> list[str]:
        return [self.options[option] for option in order]


def rotations(size: int, fixed: Collection[int] = (), first: int = 0) -> tuple[Order, ...]:
    """Each cyclic shift of the options that are not `fixed`, starting with the shift `first`."""
    free = [place for place in range(size) if place not in fixed]
    orders = []
    for shift in range(first, first + len(free)):
        moved = {place: free[(number + shift) % len(free)] for number, place in enumerate(free)}
        orders.append(tuple(moved.get(place, place) for place in range(size)))
    return tuple(orders)
