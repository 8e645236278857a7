"""Which records of a review to redo: those that show the bias, among the work that needs a repair."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, TypedDict

from zoe.audits.collection import TOO_LITTLE, GroupRow, rows_by_group
from zoe.audits.entry import AFFECTED
from zoe.audits.view import needs_repair
from zoe.core.finding import Row
from zoe.core.records import Dialogue, Record
from zoe.corpora.columns import column_names, read_column
from zoe.corpora.columns.column import FILE
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.kept.batches import batches_of
from zoe.stats.proportions import binomial_tail

if TYPE_CHECKING:
    from zoe.audits.collection.review import Review

_ASKED_FOR = 0.9  # of the ids that a batch uses again, where it holds redone records
_CHANCE = 0.01


class RedoRow(TypedDict):
    id: str
    batch: str | None
    annotator: str | None
    why: str


def biased_records(review: "Review") -> list[RedoRow]:
    """The latest batch comes first."""
    batch_of, person_of = (column.values if column else {} for column in (review.batches, review.people))
    places = {name: place for place, name in enumerate(review.so_far)}
    rows: dict[str, RedoRow] = {}
    for record, why in _biased_work(review, batch_of, person_of):
        batch = batch_of.get(record)
        if batch is None or batch in places:
            rows.setdefault(record, {"id": record, "batch": batch, "annotator": person_of.get(record), "why": why})
    return sorted(rows.values(), key=lambda row: -places.get(row["batch"] or "", -1))


def already_redone(corpus: Corpus, listed: Collection[str]) -> set[str]:
    """Those that a later batch has under the same id. Ids may just start again, but then not on these alone."""
    redone: set[str] = set()
    earlier: dict[str, str] = {}  # ids in the whole, by how an export of them or their file has them
    for batch in batches_of(corpus):
        again = {earlier[record] for record in batch.ids if record in earlier}
        asked = again.intersection(listed)
        if asked and len(asked) >= _ASKED_FOR * len(again):
            so_far = set(earlier.values())
            if binomial_tail(len(asked), len(again), len(so_far.intersection(listed)) / len(so_far)) < _CHANCE:
                redone |= asked
        earlier = {**batch.ids, **earlier, **{record: record for record in batch.ids.values()}}
    return redone


def with_text(corpus: Corpus, rows: list[RedoRow]) -> list[Row]:
    """And with the file, where there are several: their ids may start again."""
    records = by_id(corpus.usable(), [row["id"] for row in rows])
    files = read_column(corpus, FILE).values if FILE in column_names(corpus) else {}
    return [
        {**row, **({"file": files.get(record.id)} if files else {}), "text": _text_of(corpus, record)}
        for row, record in zip(rows, records, strict=True)
    ]


def _biased_work(
    review: "Review", batch_of: Mapping[str, str], person_of: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """The narrowest verdict decides: a person's, then a batch's, then the whole's."""
    team, batches, period = review.team, rows_by_group(review.by_batch), set(review.period)

    @cache
    def is_cleared(person: str | None, batch: str | None) -> bool:
        is_judged = person in team.rows and (batch in period or not period)
        return person is not None and is_judged and team.is_cleared(person, batch)

    def left(records: list[str]) -> Iterator[str]:
        return (record for record in records if not is_cleared(person_of.get(record), batch_of.get(record)))

    for row in _needing_repair(team.recent):
        yield from ((record, _why(row, "annotator")) for record in row["examples"])
    for whose, rows in (("annotator", team.rows), ("batch", batches)):
        for row in _needing_repair(rows):
            yield from ((record, _why(row, whose)) for record in left(row["examples"]))
    if needs_repair(review.whole):
        judged = {name for name, row in batches.items() if row["verdict"] not in (TOO_LITTLE, None)}
        if review.by_person and review.by_person.advice == "keep":
            judged |= period
        for row_of_whole in AFFECTED.rows(review.whole):
            unjudged = (record for record in left(row_of_whole["examples"]) if batch_of.get(record) not in judged)
            yield from ((record, f"{review.whole.verdict} in the corpus as a whole") for record in unjudged)


def _needing_repair(rows: Mapping[str, GroupRow]) -> list[GroupRow]:
    return [row for row in rows.values() if row["advice"] == "repair"]


def _why(row: GroupRow, whose: str) -> str:
    return f"{row['subject']}: {row['verdict']} for this {whose}".removeprefix(": ")


def _text_of(corpus: Corpus, record: Record) -> str:
    if isinstance(record, Dialogue):
        return "\n".join(f"{turn.speaker}: {turn.text}" for turn in record.turns)
    parts = corpus.profile.records.preview(record)
    return "\n".join(f"{heading}: {text}" for heading, text in parts.items() if text)
