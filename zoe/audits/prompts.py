"""What every audit of prompts counts beside its bias: repeats, prompts that splits share, and flawed records."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypedDict, TypeVar

from zoe.audits.view import ROWS_SHOWN, record_cards
from zoe.core.finding import Figure, Finding, Row, TableOf
from zoe.core.records import Record, Skipped
from zoe.corpora.corpus import Corpus
from zoe.render.blocks import Block, Notes, Point, Table
from zoe.render.charts.text import shortened

MOST_LISTED = 1000
_LONGEST_PROMPT = 200
_IDS_SHOWN = 5

R = TypeVar("R", bound=Record)


class RepeatRow(TypedDict):
    prompt: str  # its start
    count: int
    splits: list[str]
    examples: list[str]


class FlawRow(TypedDict):
    reason: str
    count: int
    is_skipped: bool  # else the records count as the others do
    examples: list[str]
    places: list[str]  # of skipped ones, in the file


REPEATED = TableOf[RepeatRow]("repeated_prompts")
SHARED = TableOf[RepeatRow]("shared_prompts")
FLAWS = TableOf[FlawRow]("flaws")


@dataclass(frozen=True)
class Repeats:
    """Parts of a Finding."""

    figures: dict[str, Figure]
    tables: dict[str, list[Row]]
    sentences: list[str]  # for the end of its summary


def comparable(prompt: str) -> str:
    """Case and spacing make no new prompt."""
    return " ".join(prompt.casefold().split())


def repeats_in(
    records: Sequence[R], keys: Sequence[Hashable], prompt_of: Callable[[R], str], noun: str = "prompts"
) -> Repeats:
    """`keys` are equal for the records with one prompt, and `prompt_of` gives a record's text. The counts are exact."""
    counts, places = Counter(keys), defaultdict(list)
    if len(counts) < len(keys):
        for place, key in enumerate(keys):
            if counts[key] > 1:
                places[key].append(place)
    repeated = sorted(([records[place] for place in found] for found in places.values()), key=len, reverse=True)
    shared = [same for same in repeated if len({record.split for record in same}) > 1]

    def listed(sets: Sequence[Sequence[R]]) -> list[Row]:
        return [
            {
                "prompt": shortened(prompt_of(same[0]), _LONGEST_PROMPT),
                "count": len(same),
                "splits": sorted({record.split for record in same}),
                "examples": [record.id for record in same],
            }
            for same in sets[:MOST_LISTED]
        ]

    total, sentences = len(records), []
    if repeated:
        sentences.append(
            f"The {total:,} records have {len(counts):,} different {noun}, of which {len(repeated):,} "
            f"{'repeats' if len(repeated) == 1 else 'repeat'}."
        )
    if shared:
        sentences.append(
            f"{noun.capitalize()} that stand in more than one split, and so flatter a test score: {len(shared):,}."
        )
    figures = {"prompts": len(counts), "repeated_prompts": len(repeated), "shared_prompts": len(shared)}
    return Repeats(
        {name: Figure(count, n=total) for name, count in figures.items()},
        {REPEATED.name: listed(repeated), SHARED.name: listed(shared)},
        sentences,
    )


def flaws_table(skipped: Iterable[Skipped], counted: Mapping[str, Sequence[str]]) -> list[Row]:
    """`counted` has the ids of the flawed records that the audit uses all the same, by their flaw."""
    by_reason = defaultdict(list)
    for record in skipped:
        by_reason[record.reason].append(record)
    rows: list[Row] = [
        {
            "reason": reason,
            "count": len(records),
            "is_skipped": True,
            "examples": [record.id for record in records],
            "places": [record.place for record in records[:MOST_LISTED]],
        }
        for reason, records in by_reason.items()
    ]
    rows += [
        {"reason": reason, "count": len(ids), "is_skipped": False, "examples": list(ids), "places": []}
        for reason, ids in counted.items()
        if ids
    ]
    return sorted(rows, key=lambda row: -row["count"])


def prompt_blocks(finding: Finding) -> Iterator[Block]:
    flaws = [
        {
            "What": row["reason"].capitalize(),
            "Records": row["count"],
            "In the figures": "no" if row["is_skipped"] else "yes",
            "Which": _some([place for place in row["places"] if place] or row["examples"], row["count"], "; "),
        }
        for row in FLAWS.rows(finding)
    ]
    yield Table("Records to look at", flaws)
    for table, title in ((REPEATED, "Repeated prompts"), (SHARED, "Prompts in more than one split")):
        rows = [
            {
                "Prompt": row["prompt"],
                "Records": row["count"],
                "Splits": ", ".join(row["splits"]),
                "Which": _some(row["examples"], row["count"], ", "),
            }
            for row in table.rows(finding)
        ]
        count = int(finding.figures.get(table.name, Figure(0)).value or 0)
        yield Table(f"{title}: {count:,}", rows, shown=ROWS_SHOWN // 3)
        if count > len(rows):
            yield Notes([f"The {len(rows):,} that repeat most are listed."])


def prompt_points(finding: Finding, corpus: Corpus) -> dict[str, Point]:
    """The flawed records, as more choices beside a page's bars."""
    return {
        row["reason"]: Point(row["reason"].capitalize(), row["examples"], partial(record_cards, corpus))
        for row in FLAWS.rows(finding)
        if not row["is_skipped"]
    }


def _some(names: Sequence[str], count: int, between: str) -> str:
    more = f" and {count - _IDS_SHOWN:,} more" if count > _IDS_SHOWN else ""
    return between.join(names[:_IDS_SHOWN]) + more
