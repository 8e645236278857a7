"""What a table of pairs holds beside them."""

from collections.abc import Iterator, Sequence

from zoe.corpora.mapping.clues import Clues
from zoe.corpora.mapping.rows import MappedTable, as_list
from zoe.corpora.mapping.unread import are_many
from zoe.corpora.reading import Hints, Reading
from zoe.corpora.shapes.preferences.names import COMMENT_WORDS, RESPONSE_WORDS, parts_of, singular, twins_among

_LISTS = (RESPONSE_WORDS | {"answer", "candidate", "rejected", "negative"}) - {"conversation", "ref"}


def unread_in_pairs(tables: Sequence[MappedTable], reading: Reading, hints: Hints) -> Iterator[str]:
    for source in tables:
        clues, read = Clues(source.table), source.columns.values()
        free = [name for name in source.free if clues.cells(name)]
        for twins in twins_among([*read, *free]):
            if twins.first == source.columns.get("response_a") and twins.third in free:
                yield f"the third response in '{twins.third}'"
        for name in free:
            words = singular(parts_of(name))
            if not are_many(len(as_list(cell) or ()) > 2 for cell in clues.cells(name)):
                continue
            if not words.isdisjoint(("rank", "ranking", "ranked")):
                yield f"the ranking in '{name}'"
            elif singular(parts_of(name)[-1:]) <= _LISTS:
                yield f"the other responses in '{name}'"


def beside_the_pairs(source: MappedTable) -> list[str]:
    """The columns of text that a reward model never sees: what a judge wrote, and the winner once more."""
    said = COMMENT_WORDS | {"chosen", "rejected"} if "chosen" not in source.columns else COMMENT_WORDS
    return [name for name in source.free if not said.isdisjoint(parts_of(name))]
