"""What a shape of table declares: its records, its roles, and the matcher that claims a table for it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, TypeAdapter

from zoe.core.prompted import UnlabelledPair
from zoe.core.records import Record, Skipped
from zoe.core.registry import Entry, Target
from zoe.core.wording import counts
from zoe.corpora.mapping.clues import Clues, ColumnRole
from zoe.corpora.mapping.column_names import ROLES
from zoe.corpora.mapping.rows import MappedTable, Writer
from zoe.corpora.reading import Hints, Profile, Reading

ANY_TABLE = ("id", "group", "split", "annotator")  # roles that suit every shape
SKIPPED = "skipped"  # the kind that a skipped record is stored under
SKIPPED_ADAPTER = TypeAdapter[Skipped](Annotated[UnlabelledPair | Skipped, Field(union_mode="left_to_right")])

_MOST_LISTED = 12


@dataclass(frozen=True, kw_only=True)
class RecordKind:
    """What shared code needs to know of a type of record. Several shapes, and the official formats, may share one."""

    name: str  # `Profile.kind`, which is stored with a kept corpus
    record: type[Record]
    description: str  # it follows "this corpus holds"
    preview: Callable[[Any], Mapping[str, str | None]]  # a record's parts, by their headings
    counts: Callable[[Iterable[Any], Profile], Mapping[str, str]] = lambda records, profile: {}
    # What the tables are plainly for, though no record holds it. That rules out an all-clear.
    unread: Callable[[Sequence[MappedTable], Reading, Hints], Iterable[str]] = lambda tables, reading, hints: ()
    writer: Writer | None = None  # without one, no word of these records is varied or removed
    removal_is_safe: bool = False  # no label or answer depends on a word that is removed
    has_guideline: bool = False
    # A record's long text. With one, a corpus that is too large to hold waits on disk, so its reader should stream.
    document: Callable[[Any], str] | None = None
    # A record without its texts. With one, a corpus that is too large to hold keeps these, and reads the rest again.
    outline: Callable[[Any], Record] | None = None

    def __post_init__(self) -> None:
        if self.name == SKIPPED or "kind" in (found.name for found in fields(self.record)):
            raise ValueError(f"A kept corpus needs the name '{SKIPPED}', and a record's field 'kind', for itself.")

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        """To JSON and back, by the record's type annotations."""
        return TypeAdapter(self.record)


@dataclass(frozen=True)
class Header:
    """A table's columns as one shape's matcher sees them."""

    clues: Clues
    said: Mapping[str, str]  # the person's columns, by role. An empty name says that there is none.
    free: Sequence[str]
    column_roles: Mapping[str, ColumnRole]  # the shape's own

    def candidates(self, role: str) -> list[str]:
        """The column that the person named, or else the free ones that suit the role best."""
        if role in self.said:
            return [self.said[role]] if self.said[role] else []
        return self.clues.candidates(self.column_roles.get(role) or ROLES[role], self.free)

    @property
    def named(self) -> set[str]:
        """The roles that the person gave a column."""
        return {role for role, column in self.said.items() if column}

    @cached_property
    def found(self) -> set[str]:
        """The roles that have a candidate, other shapes' roles too."""
        return {role for role in ROLES if self.candidates(role)}


class Fit(IntEnum):
    """How well a table fits a shape. Of two claims, the higher wins."""

    FALLBACK = 1  # if no other shape claims it
    USUAL = 2  # it has the shape's usual columns, though other shapes read such columns too
    MARKED = 3  # it has a column that marks this shape
    CERTAIN = 4  # the person named such a column, or the cells leave no doubt


@dataclass(frozen=True)
class ShapeClaim:
    fit: Fit
    columns: Mapping[str, str] = field(default_factory=dict)  # by role, where their names alone would not say so


class Vouch(NamedTuple):
    """A box on the Columns form. To tick it says that no column has the role."""

    role: str
    label: str
    help: str
    beside: str  # the box is shown only while this role has a column


class Meanings(NamedTuple):
    """Roles that say how another role's cells are meant, by naming its column again. The form offers them as one."""

    of: str
    label: str
    roles: Mapping[str, str]  # each with its words on the form


@dataclass(frozen=True, kw_only=True, eq=False)
class TableShape(Entry):
    """Its target is the reader: a function from `MappedTable`s and `Hints` to a `Reading`."""

    records: RecordKind
    match: Callable[[Header], ShapeClaim | None]
    required: tuple[str, ...]
    optional: tuple[str, ...] = ANY_TABLE
    column_roles: Mapping[str, ColumnRole] = field(default_factory=dict)  # new ones, and those it finds another way
    before: tuple[str, ...] = ()  # the shapes that give way where their claim is as good, and so those behind them
    # Optional roles that this table can't do without, given the columns that were found.
    also_needs: Callable[[Header, Mapping[str, str]], Iterable[str]] = lambda header, columns: ()
    separator: Literal["given", "guessed"] | None = None  # where one text may hold several passages
    vouch: Vouch | None = None
    meanings: Meanings | None = None
    mover: Target = None  # from a `Corpus` with its tables to `Holdings`. Without one, its evidence can't be moved.

    __eq__, __hash__ = object.__eq__, object.__hash__  # an Entry is compared by its label and target alone

    @property
    def roles(self) -> tuple[str, ...]:
        return self.required + self.optional

    def column_role(self, role: str) -> ColumnRole:
        return self.column_roles.get(role) or ROLES[role]


def most_common(counted: Counter[str]) -> str:
    """A line of a `RecordKind`'s counts."""
    listed, more = counts(dict(counted.most_common(_MOST_LISTED))), len(counted) - _MOST_LISTED
    return f"{listed}, and {more:,} more" if more > 0 else listed
