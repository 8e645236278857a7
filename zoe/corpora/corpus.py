"""A corpus: a stream of records that can be read again, with look-up by id."""

import json
import sqlite3
import uuid
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from pydantic import TypeAdapter

from zoe.core.errors import RunError
from zoe.core.finding import Source
from zoe.core.outlines import Outline
from zoe.core.progress import counted
from zoe.core.prompted import UnlabelledPair
from zoe.core.records import Dialogue, GroundedExample, Record, Skipped
from zoe.core.registry import installed
from zoe.corpora.catalogue import CatalogueEntry
from zoe.corpora.files.members import Member
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.mapping.shape import SKIPPED_ADAPTER, RecordKind
from zoe.corpora.mapping.traces import Traced
from zoe.corpora.reading import Hints, Outlined, Profile
from zoe.store import cache, files

NO_PASSAGE = "passage not in the QuAC copy"
DUPLICATE = "duplicate"

R = TypeVar("R", bound=Record | Outline)

# Records are kept after the first pass, since reading again would slow every click: in memory up to this, else on disk.
_THIS_PROCESS = uuid4()
_MOST_BYTES_KEPT = 200_000_000
_BYTES_PER_RECORD = 500
SYNTHETIC = "This corpus is synthetic: a script wrote it."


@dataclass(frozen=True)
class Spool:
    """The records of a corpus that is too large to hold, in a file of the cache: in order, and by id."""

    path: Path
    kind: RecordKind

    def summary(self) -> Any:
        """What `write` was given beside the records, or None where there is no whole file."""
        try:
            with closing(self._open()) as database:
                return json.loads(database.execute("SELECT content FROM summary").fetchone()[0])
        except sqlite3.Error:
            return None

    def records(self, *, skipped_only: bool = False) -> Iterator[Record | Skipped]:
        return self._select("WHERE id IS NULL ORDER BY rowid" if skipped_only else "ORDER BY rowid")

    def look_up(self, ids: Iterable[str]) -> list[Any]:
        return [record for record_id in ids for record in self._select("WHERE id = ?", record_id)]

    def write(self, records: Iterable[Record | Skipped], summary: dict[str, Any]) -> None:
        """The summary is stored last, so going through the records may fill it."""
        rows = map(self._row, records)
        aside = self.path.with_name(f"{uuid.uuid4().hex}.partial")
        aside.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self._explained(), closing(sqlite3.connect(aside)) as database, database:
                database.execute("PRAGMA journal_mode = OFF")
                database.executescript("CREATE TABLE summary (content); CREATE TABLE records (id, content)")
                database.executemany("INSERT INTO records VALUES (?, ?)", rows)
                database.execute("CREATE INDEX by_id ON records (id)")
                database.execute("INSERT INTO summary VALUES (?)", [json.dumps(summary)])
            files.move(aside, self.path)
        finally:
            aside.unlink(missing_ok=True)
        cache.trim()

    def _row(self, record: Record | Skipped) -> tuple[str | None, bytes]:
        record_id = None if isinstance(record, Skipped) else record.id
        return record_id, zlib.compress(self._adapter(record_id).dump_json(record), 1)

    def _adapter(self, record_id: str | None) -> TypeAdapter[Any]:
        return SKIPPED_ADAPTER if record_id is None else self.kind.adapter

    def _select(self, clause: str, *values: str) -> Iterator[Any]:
        with self._explained(), closing(self._open()) as database:
            for record_id, content in database.execute(f"SELECT id, content FROM records {clause}", values):
                yield self._adapter(record_id).validate_json(zlib.decompress(content))

    def _open(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True, check_same_thread=False)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, zlib.error) as error:
            raise RunError(f"The cache failed: {error}. Make room on its disk, or remove {self.path.parent}.") from None


@dataclass(frozen=True, kw_only=True)
class Corpus:
    name: str
    format: str
    digest: str
    profile: Profile
    read: Callable[[], Iterator[Record | Skipped]] = field(repr=False)
    read_as: dict[str, str] = field(default_factory=dict)  # for each table, how its file and columns were read
    entry: CatalogueEntry | None = field(default=None, repr=False)
    opened_as: tuple[str, ...] = ("CORPUS",)  # a command's arguments for it
    split: str | None = None
    synthetic: bool = False
    known_partial: bool = False
    notes: tuple[str, ...] = ()
    choices_file: Path | None = field(default=None, repr=False)
    guideline_file: Path | None = field(default=None, repr=False)  # beside its data
    files: Sequence[Path] = field(default=(), repr=False)  # that it was read from
    # The rest lets a repair write the person's own layout back.
    root: Path | None = field(default=None, repr=False)  # the file or folder that was named
    hints: Hints = field(default_factory=Hints, repr=False)
    tables: Sequence[MappedTable] = field(default=(), repr=False)
    documents: Sequence[Member] = field(default=(), repr=False)  # its files in an official format
    reopen: "Callable[[Corpus], Corpus] | None" = field(default=None, repr=False)  # finds a kept corpus's files
    kept_from: Sequence[Path] = field(default=(), repr=False)
    whole: "Corpus | None" = field(default=None, repr=False)  # of which it is a part

    def with_files(self) -> "Corpus | None":
        """With its tables or documents. A corpus that was kept in format 1 has neither."""
        if self.reopen:
            return self.reopen(self)
        return self if self.root or self.tables else None

    @property
    def sources(self) -> list[Path]:
        """The person's files behind it, which no output may replace."""
        is_saved_dataset = self.root is not None and not self.files and not self.kept_from
        saved = filter(Path.is_file, self.root.rglob("*")) if self.root and is_saved_dataset else ()
        return [*self.files, *saved, *filter(None, [self.guideline_file]), *self.kept_from]

    def holds(self, record_type: type[Record]) -> bool:
        return self.profile.holds(record_type)

    def records(self) -> Iterator[Record | Skipped]:
        """Every record of the chosen split, skipped ones too. Usable ones have unique ids."""
        held = self._held()
        if held is None:
            return self._tallied(self.read(), {})
        return counted(held.records() if isinstance(held, Spool) else held, "Going through", self.source.records)

    def usable(self) -> Iterator[Record]:
        return (record for record in self.records() if not isinstance(record, Skipped))

    def usable_ids(self) -> Iterator[str]:
        return (record.id for record in self.records_or_outlines() if not isinstance(record, Skipped))

    def records_or_outlines(self) -> Iterator[Record | Outline | Skipped]:
        """Whichever costs less."""
        outlines = self._outlined.records if self._outlined else None
        return iter(outlines) if isinstance(outlines, list) else self.records()

    def skipped(self) -> Iterator[Skipped]:
        held = self._outlined.records if self._outlined else self._held()
        records = held.records(skipped_only=True) if isinstance(held, Spool) else held
        return (record for record in records or () if isinstance(record, Skipped))

    def examples(self) -> Iterator[GroundedExample]:
        return (record for record in self.records() if isinstance(record, GroundedExample))

    def outlines(self) -> Iterator[Outline | Skipped]:
        """Of grounded examples."""
        if self.holds(GroundedExample) and self._outlined and isinstance(self._outlined.records, list):
            return iter(self._outlined.records)
        records = (record for record in self.records() if isinstance(record, GroundedExample | Skipped))
        return (record if isinstance(record, Skipped) else Outline.of(record) for record in records)

    def look_up(self, ids: Iterable[str]) -> list[GroundedExample]:
        return self.records_with(ids)

    def records_with(self, ids: Iterable[str]) -> list[Any]:
        """Usable ones of any kind, in the order of the ids."""
        if reader := self._outlined_reader:
            outlines = (found for found in self.records_or_outlines() if not isinstance(found, Skipped))
            return reader.examples(by_id(outlines, ids))
        held = self._held()
        return held.look_up(ids) if isinstance(held, Spool) else by_id(self.usable(), ids)

    def dialogues(self) -> Iterator[Dialogue]:
        return (record for record in self.records() if isinstance(record, Dialogue))

    @property
    def source(self) -> Source:
        return (self._outlined or self._survey).source

    @property
    def splits(self) -> list[str]:
        """All of them, whichever is chosen."""
        return (self._outlined or self._survey).splits

    @property
    def warnings(self) -> list[str]:
        """What anyone who reads a figure from this corpus should know."""
        warnings = list(self.notes)
        if self.synthetic:
            warnings.append(SYNTHETIC)
        if self.source.partial:
            warnings.append("This copy is partial, so figures may differ from the full release's.")
        return warnings

    @property
    def key(self) -> str:
        """Equal for two corpora with the same records. A kept corpus has those of the release that read it."""
        reader = _THIS_PROCESS if installed("zoe.shapes") else None  # nothing tells when a plug-in's code has changed
        return cache.key_of(self.name, self.digest, self.format, self.profile, self.split, bool(self.files), reader)

    @cached_property
    def remembered(self) -> dict[Hashable, Any]:
        """What was worked out about its columns, for as long as it is open."""
        return {}

    @property
    def _outlined_reader(self) -> Outlined[Any, Any] | None:
        read = self.read.records if isinstance(self.read, Traced) else self.read
        return read if isinstance(read, Outlined) else None

    @cached_property
    def _outlined(self) -> "_Survey | None":
        """Where there are outlines, the records are not read until something needs them all."""
        found: Iterable[Any]
        if reader := self._outlined_reader:
            found = reader.outlines()
        elif outline := self.profile.records.outline:
            found = (record if isinstance(record, Skipped) else outline(record) for record in self.read())
        else:
            return None
        summary: dict[str, Any] = {}
        outlines = list(self._tallied(found, summary))
        return _Survey(self._source_of(summary), list(summary["present"]), outlines)

    @cached_property
    def _survey(self) -> "_Survey":
        kind = self.profile.records
        spool = Spool(cache.path_of("corpora", self.key, ".sqlite"), kind)
        if self.digest and (summary := spool.summary()):
            return _Survey(self._source_of(summary), list(summary["present"]), spool)
        summary, kept, size, document = {}, [], 0, ""
        records = self._tallied(self.read(), summary)
        for record in records:
            kept.append(record)
            if kind.document is None:  # other readers hold their records anyway
                continue
            if not isinstance(record, Skipped) and kind.document(record) is not document:
                document = kind.document(record)  # a dialogue's turns share it
                size += 3 * len(document)  # with its units
            size += _BYTES_PER_RECORD
            if size > _MOST_BYTES_KEPT and kind.outline and self._outlined:  # to read again is faster than a spool
                return replace(self._outlined, records=None)
            if size > _MOST_BYTES_KEPT:
                spool.write(chain(kept, records), summary)
                return _Survey(self._source_of(summary), list(summary["present"]), spool)
        return _Survey(self._source_of(summary), list(summary["present"]), kept)

    def _tallied(self, records: Iterable[R | Skipped], summary: dict[str, Any]) -> Iterator[R | Skipped]:
        """The chosen split's records. After the last of them, `summary` has their counts."""
        skipped: Counter[str] = Counter()
        usable: Counter[str] = Counter()
        present: Counter[str] = Counter()  # over every split, since a whole copy stays whole when one is chosen
        groups = set()
        for record in counted(_with_unique_ids(records), "Reading"):
            present[record.split] += not (isinstance(record, Skipped) and record.reason == NO_PASSAGE)
            if self.split not in (None, record.split):
                continue
            if isinstance(record, Skipped):
                skipped[record.reason] += 1
            else:
                usable[record.split] += 1
                groups.add(record.group)
            yield record
        summary.update(skipped=dict(skipped.most_common()), usable=dict(usable), present=present, groups=len(groups))

    def _source_of(self, summary: dict[str, Any]) -> Source:
        # Some releases give only a rounded count.
        too_few = self.entry is not None and sum(summary["present"].values()) < 0.95 * self.entry.official_records
        if self.whole:
            too_few = self.whole.source.partial
        return Source(
            name=self.name,
            digest=self.digest,
            records=sum(summary["skipped"].values()) + sum(summary["usable"].values()),
            skipped=summary["skipped"],
            splits=summary["usable"],
            groups=summary["groups"],
            synthetic=self.synthetic,
            partial=self.known_partial or too_few,
        )

    def _held(self) -> list[Record | Skipped] | Spool | None:
        held = self._survey.records
        if isinstance(held, Spool) and not held.path.exists():  # the cache was cleared
            del self.__dict__["_survey"]
        return self._survey.records


@dataclass(frozen=True)
class _Survey:
    source: Source
    splits: list[str]
    records: list[Any] | Spool | None  # or their outlines. None where they are read again each time.


def by_id(records: Iterable[R], ids: Iterable[str]) -> list[R]:
    """In the order of the ids. It reads no further than the last of them."""
    wanted, found = dict.fromkeys(ids), {}
    for record in records if wanted else ():
        if record.id in wanted:
            found[record.id] = record
            if len(found) == len(wanted):
                break
    return [found[record_id] for record_id in wanted]


def _with_unique_ids(records: Iterable[R | Skipped]) -> Iterator[R | Skipped]:
    """Skip exact repeats, and number different records that share an id."""
    seen: set[int] = set()
    copies: Counter[str] = Counter()
    for record in records:
        if isinstance(record, Skipped) and not isinstance(record, UnlabelledPair):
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
