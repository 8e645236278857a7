"""What a reader makes of its files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

from zoe.core.prompted import INSTRUCTIONS, PROMPTS, QUESTIONS, RATINGS
from zoe.core.records import Record, Skipped
from zoe.corpora.files.members import Member
from zoe.corpora.files.table import FileHints

if TYPE_CHECKING:
    from zoe.corpora.mapping.shape import RecordKind

Light = TypeVar("Light")
Whole = TypeVar("Whole", bound=Record)


@dataclass(frozen=True)
class Profile:
    """What a corpus's records are, which decides the audits and tasks that apply."""

    kind: str  # the name of a `RecordKind`
    task: str | None = None  # the task that its examples are for
    unit: str = "sentence"  # of a grounded example's document: sentence, passage or candidate
    has_dialogues: bool = False  # grounded examples follow each other
    has_primes: bool = False  # the labels are the words that a priming experiment prompted with
    unread: tuple[str, ...] = ()  # what the file is for and no record holds, such as "its options"
    order_is_guessed: bool = False  # of a dialogue's turns
    roles_are_guessed: bool = False
    label_columns: tuple[str, ...] = ()  # where several could hold the label; the first was read
    also_holds: tuple[str, ...] = ()  # what else its records are, by the names in `zoe.core.prompted`

    @property
    def records(self) -> "RecordKind":
        from zoe.corpora.shapes import record_kind  # the shapes' readers import this module

        return record_kind(self.kind)

    def holds(self, record_type: type[Record]) -> bool:
        return issubclass(self.records.record, record_type)

    @property
    def has_questions(self) -> bool:
        return self.kind == "choices" or self.unit == "candidate" or QUESTIONS in self.also_holds

    @property
    def has_preferences(self) -> bool:
        return self.kind == "preferences" or RATINGS in self.also_holds

    @property
    def has_prompts(self) -> bool:
        """Only `instructions_in` knows whether a user speaks in these dialogues."""
        return self.kind in ("dialogue", "preferences") or not {INSTRUCTIONS, PROMPTS}.isdisjoint(self.also_holds)

    @property
    def is_instruction_data(self) -> bool:
        """Other corpora have prompts too, but another audit looks at what those are for."""
        return INSTRUCTIONS in self.also_holds and not self.has_preferences

    @property
    def description(self) -> str:
        """What follows "this corpus holds" in a sentence."""
        return self.records.description


class Outlined(ABC, Generic[Light, Whole]):
    """A reading's `records`, where their outlines take far less time and memory than they do."""

    @abstractmethod
    def __call__(self) -> Iterator[Record | Skipped]: ...

    @abstractmethod
    def outlines(self) -> Sequence[Light | Skipped]: ...

    @abstractmethod
    def examples(self, outlines: Sequence[Light]) -> list[Whole]: ...


@dataclass(frozen=True)
class Reading:
    records: Callable[[], Iterator[Record | Skipped]] = field(repr=False)
    profile: Profile
    joined: Sequence[Member] = ()  # other files that the records depend on
    notes: Sequence[str] = ()
    lacks_fields: bool = False  # that the official release has
    also_read: Sequence[str] = ()  # columns without a role


@dataclass(frozen=True)
class Hints(FileHints):
    """What the person says where a guess is wrong or ambiguous. An empty column name means that there is none."""

    columns: dict[str, str] = field(default_factory=dict)
    assistants: tuple[str, ...] = ()
    separator: str | None = None

    def denies(self, role: str) -> bool:
        """Whether the person said that no column has the role."""
        return self.columns.get(role) == ""


def typed_separator(typed: str | None) -> str | None:
    """A field or a command line can't hold a line break, so it is typed as a backslash and an n."""
    return typed and typed.replace("\\n", "\n").replace("\\t", "\t")
