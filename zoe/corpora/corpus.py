"""A corpus: a stream of records that can be read again, with look-up by id."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from zoe.corpora.catalogue import CatalogueEntry
from zoe.finding import Source
from zoe.records import GroundedExample, Skipped

NO_PASSAGE = "passage not in the QuAC copy"
DUPLICATE = "duplicate"


@dataclass(frozen=True, kw_only=True)
class Corpus:
    name: str
    format: str
    digest: str
    has_dialogues: bool
    read: Callable[[], Iterator[GroundedExample | Skipped]] = field(repr=False)
    entry: CatalogueEntry | None = field(default=None, repr=False)
    split: str | None = None
    synthetic: bool = False
    notes: tuple[str, ...] = ()

    def records(self) -> Iterator[GroundedExample | Skipped]:
        """Every record of the chosen split. Examples have unique ids."""
        return (record for record in _with_unique_ids(self.read()) if self.split in (None, record.split))

    def examples(self) -> Iterator[GroundedExample]:
        return (record for record in self.records() if isinstance(record, GroundedExample))

    def look_up(self, ids: Iterable[str]) -> list[GroundedExample]:
        return [self._by_id[example_id] for example_id in ids]

    @cached_property
    def _by_id(self) -> dict[str, GroundedExample]:
        return {example.id: example for example in self.examples()}

    @cached_property
    def source(self) -> Source:
        skipped: Counter[str] = Counter()
        splits: Counter[str] = Counter()
        groups = set()
        present = 0  # over every split, since a whole copy stays whole when one split is chosen
        for record in _with_unique_ids(self.read()):
            present += not (isinstance(record, Skipped) and record.reason == NO_PASSAGE)
            if self.split not in (None, record.split):
                continue
            if isinstance(record, Skipped):
                skipped[record.reason] += 1
            else:
                splits[record.split] += 1
                groups.add(record.group)
        return Source(
            name=self.name,
            digest=self.digest,
            records=skipped.total() + splits.total(),
            skipped=dict(skipped.most_common()),
            splits=dict(splits),
            groups=len(groups),
            synthetic=self.synthetic,
            # Some releases give only a rounded count.
            partial=self.entry is not None and present < 0.95 * self.entry.official_records,
        )

    @property
    def warnings(self) -> list[str]:
        """What anyone who reads a figure from this corpus should know."""
        warnings = list(self.notes)
        if self.synthetic:
            warnings.append("This corpus is synthetic: a script wrote it.")
        if self.source.partial:
            warnings.append("This copy is partial, so figures may differ from the full release's.")
        return warnings


def _with_unique_ids(records: Iterable[GroundedExample | Skipped]) -> Iterator[GroundedExample | Skipped]:
    """Skip exact repeats, and number different examples that share an id."""
    contents: dict[str, int] = {}
    for record in records:
        if isinstance(record, Skipped):
            yield record
            continue
        content = hash((record.group, record.question, record.evidence))
        unique_id, copy = record.id, 1
        while contents.get(unique_id, content) != content:
            copy += 1
            unique_id = f"{record.id}~{copy}"
        if unique_id in contents:
            yield Skipped(record.id, record.split, DUPLICATE)
        else:
            contents[unique_id] = content
            yield record if copy == 1 else replace(record, id=unique_id)
