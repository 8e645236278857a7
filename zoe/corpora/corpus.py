"""A corpus: a stream of records that can be read again, with look-up by id."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from zoe.corpora.catalogue import CatalogueEntry
from zoe.corpora.reading import Profile
from zoe.corpora.shapes.rows import MappedTable
from zoe.finding import Source
from zoe.records import Dialogue, GroundedExample, LabelledText, Record, Skipped

NO_PASSAGE = "passage not in the QuAC copy"
DUPLICATE = "duplicate"

R = TypeVar("R", GroundedExample, Dialogue, LabelledText)

# Records are kept after the first pass, since reading again would slow every click, unless they outgrow this.
_MOST_BYTES_KEPT = 400_000_000
_BYTES_PER_RECORD = 500


@dataclass(frozen=True, kw_only=True)
class Corpus:
    name: str
    format: str
    digest: str
    profile: Profile
    read: Callable[[], Iterator[Record | Skipped]] = field(repr=False)
    read_as: dict[str, str] = field(default_factory=dict)  # for each table, how its file and columns were read
    entry: CatalogueEntry | None = field(default=None, repr=False)
    split: str | None = None
    synthetic: bool = False
    known_partial: bool = False
    notes: tuple[str, ...] = ()
    choices_file: Path | None = field(default=None, repr=False)
    guideline_file: Path | None = field(default=None, repr=False)  # beside its data
    files: Sequence[Path] = field(default=(), repr=False)  # that it was read from
    tables: Sequence[MappedTable] = field(default=(), repr=False)  # so that a rewritten copy can keep their columns

    def records(self) -> Iterator[Record | Skipped]:
        """Every record of the chosen split, skipped ones too. Usable ones have unique ids."""
        kept = self._survey.records
        return iter(kept) if kept is not None else self._of_split(_with_unique_ids(self.read()))

    def usable(self) -> Iterator[Record]:
        return (record for record in self.records() if not isinstance(record, Skipped))

    def skipped(self) -> Iterator[Skipped]:
        return (record for record in self.records() if isinstance(record, Skipped))

    def examples(self) -> Iterator[GroundedExample]:
        return (record for record in self.records() if isinstance(record, GroundedExample))

    def look_up(self, ids: Iterable[str]) -> list[GroundedExample]:
        return by_id(self.examples(), ids)

    def dialogues(self) -> Iterator[Dialogue]:
        return (record for record in self.records() if isinstance(record, Dialogue))

    @property
    def source(self) -> Source:
        return self._survey.source

    @property
    def splits(self) -> list[str]:
        """All of them, whichever is chosen."""
        return self._survey.splits

    @property
    def warnings(self) -> list[str]:
        """What anyone who reads a figure from this corpus should know."""
        warnings = list(self.notes)
        if self.synthetic:
            warnings.append("This corpus is synthetic: a script wrote it.")
        if self.source.partial:
            warnings.append("This copy is partial, so figures may differ from the full release's.")
        return warnings

    def _of_split(self, records: Iterable[Record | Skipped]) -> Iterator[Record | Skipped]:
        return (record for record in records if self.split in (None, record.split))

    @cached_property
    def _survey(self) -> "_Survey":
        skipped: Counter[str] = Counter()
        usable: Counter[str] = Counter()
        present: Counter[str] = Counter()  # over every split, since a whole copy stays whole when one is chosen
        groups = set()
        kept: list[Record | Skipped] = []
        size, document = 0, ""
        for record in _with_unique_ids(self.read()):
            present[record.split] += not (isinstance(record, Skipped) and record.reason == NO_PASSAGE)
            if self.split not in (None, record.split):
                continue
            if isinstance(record, GroundedExample) and record.document is not document:  # a dialogue's turns share it
                document = record.document
                size += 3 * len(document)  # with its units
            size += _BYTES_PER_RECORD
            if size <= _MOST_BYTES_KEPT:
                kept.append(record)
            if isinstance(record, Skipped):
                skipped[record.reason] += 1
            else:
                usable[record.split] += 1
                groups.add(record.group)
        # Some releases give only a rounded count.
        too_few = self.entry is not None and present.total() < 0.95 * self.entry.official_records
        source = Source(
            name=self.name,
            digest=self.digest,
            records=skipped.total() + usable.total(),
            skipped=dict(skipped.most_common()),
            splits=dict(usable),
            groups=len(groups),
            synthetic=self.synthetic,
            partial=self.known_partial or too_few,
        )
        return _Survey(source, list(present), kept if size <= _MOST_BYTES_KEPT else None)


@dataclass(frozen=True)
class _Survey:
    source: Source
    splits: list[str]
    records: list[Record | Skipped] | None


def by_id(records: Iterable[R], ids: Iterable[str]) -> list[R]:
    """In the order of the ids. It reads no further than the last of them."""
    wanted, found = dict.fromkeys(ids), {}
    for record in records if wanted else ():
        if record.id in wanted:
            found[record.id] = record
            if len(found) == len(wanted):
                break
    return [found[record_id] for record_id in wanted]


def _with_unique_ids(records: Iterable[Record | Skipped]) -> Iterator[Record | Skipped]:
    """Skip exact repeats, and number different records that share an id."""
    seen: set[int] = set()
    copies: Counter[str] = Counter()
    for record in records:
        if isinstance(record, Skipped):
            yield record
        elif (content := hash(record)) in seen:
            yield Skipped(record.id, record.split, DUPLICATE)
        else:
            seen.add(content)
            unique_id = record.id
            while copies[unique_id]:
                copies[record.id] += 1
                unique_id = f"{record.id}~{copies[record.id]}"
            copies[unique_id] = 1
            yield record if unique_id == record.id else replace(record, id=unique_id)
