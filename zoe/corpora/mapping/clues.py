"""What a table's first rows say about its columns, where a name is too common to go by, or says nothing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.table import SourceTable, text_of
from zoe.corpora.mapping.annotations import (
    ANSWER,
    EXPORT_COLUMNS,
    controls_in,
    is_flat_export,
    is_prodigy_export,
    marks_in,
)
from zoe.corpora.mapping.column_names import SPEAKER_NAMES, by_likelihood, likeliest, plain_name, says_when
from zoe.corpora.mapping.order import is_monotonic, looks_like_a_time, turn_keys
from zoe.corpora.mapping.rows import MappedTable, as_list, as_number, as_value
from zoe.corpora.mapping.speakers import known_role
from zoe.text.words import words

_ROW_IDS = ("id", "utteranceid", "messageid", "msgid", "step")
_EPOCH_OF_2001 = 1e9

Groups = list[list[str]]  # columns that are equally likely, the likeliest group first


def first_group(named: Groups) -> list[str]:
    return next(iter(named), [])


@dataclass(frozen=True, eq=False)
class ColumnRole:
    """How the column for a role is found. Two columns that are as likely are a question for the person."""

    names: str  # the usual ones, with a | before each less likely group
    suits: Callable[["Clues", str], bool] = lambda clues, column: True  # asked of a column with such a name
    # From the columns that suit, and all free ones: where cells say more than names, or no name fits.
    choose: Callable[["Clues", Groups, Sequence[str]], list[str]] = lambda clues, named, free: first_group(named)
    first_will_do: bool = False  # of several that are as likely
    in_objects: bool = False  # it may be a field of an object that a cell spells out
    takes_several: bool = False  # columns, with commas between their names
    is_prominent: bool = False  # the Columns form shows it even without a column
    is_in_doubt: Callable[[MappedTable], bool] | None = None  # the form then asks to confirm the guess

    @cached_property
    def ranked(self) -> list[set[str]]:
        return [set(map(plain_name, group.split())) for group in self.names.split("|")]


@dataclass(frozen=True)
class Clues:
    table: SourceTable
    dialogue: str | None = None  # the column that the person gave that role
    by_inner_names: bool = False  # a field counts by its own name, whichever object holds it
    # Every shape's matcher asks for the same ones.
    _candidates: dict[tuple[ColumnRole, tuple[str, ...]], list[str]] = field(default_factory=dict, repr=False)

    @cached_property
    def columns(self) -> list[str]:
        """With those that stand for Label Studio's controls."""
        return [*self.table.columns, *self.controls]

    def candidates(self, role: ColumnRole, free: Sequence[str]) -> list[str]:
        """The free columns that suit a role best."""
        key = (role, tuple(free))
        if key not in self._candidates:
            named = by_likelihood(role, free, by_inner_names=self.by_inner_names)
            groups = ([name for name in group if self.suits(role, name)] for group in named)
            self._candidates[key] = role.choose(self, list(filter(None, groups)), free)
        return self._candidates[key]

    def suits(self, role: ColumnRole, column: str) -> bool:
        is_prodigys = column in (ANSWER, "options") and is_prodigy_export(self.table)
        return not is_prodigys and role.suits(self, column)

    def cells(self, column: str) -> list[Any]:
        if column in self.controls:
            return self.controls[column]
        return [row.cells[column] for row in self.table.sample if text_of(row.cells.get(column)).strip()]

    def texts(self, column: str) -> list[str]:
        return [text_of(cell).strip() for cell in self.cells(column)]

    def is_prose(self, column: str) -> bool:
        """Sentences, and not names, ids, labels or times."""
        texts = [cell[:200] for cell in self.cells(column) if isinstance(cell, str) and as_value(cell) is cell]
        return most([sum(map(str.isalpha, words(text))) > 2 for text in texts], 0.3) and not self.is_times(column)

    def holds_questions(self, column: str) -> bool:
        return most([text.endswith(("?", "？", "؟")) for text in self.texts(column)])

    def is_row_number(self, column: str) -> bool:
        """Counted through the whole file, as pandas' index is, and not anew in each dialogue."""
        texts = self.texts(column)
        return len(set(texts)) == len(texts) and not plain_name(column).startswith("turn")

    @cached_property
    def controls(self) -> dict[str, list[Any]]:
        return controls_in(self.table)

    def without_controls(self, free: Sequence[str]) -> list[str]:
        return [column for column in free if column not in self.controls]

    def unnamed(self, free: Sequence[str]) -> list[str]:
        """In a table without a header, or under the names that someone chose in Label Studio."""
        if self.controls:
            return [column for column in free if column.startswith("data.") and not says_when(column)]
        if is_flat_export(self.table):
            return [column for column in free if column not in EXPORT_COLUMNS and not says_when(column)]
        numbers = tuple(str(number + 1) for number in range(len(self.table.columns)))
        return list(free) if self.table.columns == numbers else []

    def holds_classes(self, column: str) -> bool:
        """Short values that repeat, and are neither speakers, spans nor splits."""
        is_other = self.holds_roles(column) or self.is_prose(column) or self.holds_spans(column)
        if is_other or self.suits(COMMON_ROLES["split"], column):
            return False
        return len(set(self.texts(column))) < len(self.texts(column))

    def holds_what_was_said(self, column: str, *, is_question: bool = False) -> bool:
        """Under a name such as `user` stands what a speaker said, or who they were."""
        columns = self.table.columns
        if plain_name(column) not in SPEAKER_NAMES:
            return True
        if self.is_prose(column) or self.holds_questions(column):
            return not is_question or "label" not in map(plain_name, columns)
        has_both_sides = {known_role(other) for other in columns} >= {"user", "assistant"}
        return has_both_sides and not any(likeliest(other, columns) for other in ("text", "messages"))

    def holds_roles(self, column: str) -> bool:
        """A third of the rows, since the other side may go by people's names."""
        roles = [known_role(text) if len(text) < 30 and text.count(" ") < 3 else None for text in self.texts(column)]
        sides = set(roles) - {None}
        # "user_17" alone is a review's author.
        return most([role is not None for role in roles], 0.3) and (sides != {"user"} or None in roles)

    def holds_spans(self, column: str) -> bool:
        return most([bool(marks_in(cell)) for cell in self.cells(column) if as_list(cell) != []])

    def is_times(self, column: str, *, dated: bool = False) -> bool:
        def is_time(text: str) -> bool:
            if (number := as_number(text)) is not None:
                return number >= _EPOCH_OF_2001 and not dated
            return looks_like_a_time(text) and not (dated and len(text) < 12) and len(re.findall(r"[^\W\d]+", text)) < 6

        return most([is_time(text) for text in self.texts(column)[:20]])

    @cached_property
    def dialogue_column(self) -> str | None:
        return self.dialogue or next(iter(likeliest("dialogue", self.table.columns)), None)

    def in_dialogues(self, column: str) -> list[list[str]]:
        dialogues: dict[str, list[str]] = {}
        name = ""
        for row in self.table.sample:
            name = text_of(row.cells.get(self.dialogue_column or "")) or name
            dialogues.setdefault(name, []).append(text_of(row.cells.get(column)).strip())
        return [cells for cells in dialogues.values() if len(cells) > 1]

    def tells_turns_apart(self, column: str) -> bool:
        """Not so the time at which the whole dialogue began."""
        dialogues = self.in_dialogues(column)
        return not dialogues or any(len(set(cells) - {""}) > 1 for cells in dialogues)

    def follows_the_rows(self, column: str) -> bool:
        """Rising or falling within each dialogue, as a duration or a random id does not."""
        try:
            keys = turn_keys(self.in_dialogues(column))
        except InputError:  # the reader says so, with the way out
            return True
        if not keys or not self.tells_turns_apart(column):
            return False
        rising = [dialogue[0] < dialogue[-1] for dialogue in keys if dialogue[0] != dialogue[-1]]
        is_one_way = most(rising, 0.9) or most([not rises for rises in rising], 0.9)
        return is_one_way and most([is_monotonic(dialogue) for dialogue in keys], 0.9)


def most(findings: Sequence[object], share: float = 0.5) -> bool:
    return sum(map(bool, findings)) > share * len(findings)


def _suits_split(clues: Clues, column: str) -> bool:
    return plain_name(column) == "split" or most([text.lower() in SPLIT_NAMES for text in clues.texts(column)], 0.999)


def _suits_annotator(clues: Clues, column: str) -> bool:
    if plain_name(column) != "user":
        return True
    return bool(likeliest("label", clues.table.columns)) and not clues.is_prose(column) and not clues.dialogue_column


def _choose_dialogue(clues: Clues, named: Groups, free: Sequence[str]) -> list[str]:
    if named or not clues.unnamed(free) or not any(map(clues.holds_roles, clues.table.columns)):
        return first_group(named)
    repeating = filter(clues.holds_classes, clues.unnamed(free))
    return [name for name in repeating if len(list(groupby(clues.texts(name)))) < len(clues.texts(name))]


def _suits_turn(clues: Clues, column: str) -> bool:
    return plain_name(column) not in _ROW_IDS or clues.follows_the_rows(column)  # a row's id may be random


def _suits_time(clues: Clues, column: str) -> bool:
    if clues.is_times(column):
        return clues.tells_turns_apart(column) and not _dates_whole_dialogues(clues, column)
    # Any two durations rise or fall.
    return any(len(cells) > 2 for cells in clues.in_dialogues(column)) and clues.follows_the_rows(column)


def _dates_whole_dialogues(clues: Clues, column: str) -> bool:
    """Where ids start again in each batch, an id has several days, and yet they order no turns."""
    if not says_when(column) or any(":" in text or as_number(text) for text in clues.texts(column)):
        return False
    if any(plain_name(name).startswith("turn") for name in likeliest("turn", clues.table.columns)):
        return True
    runs = groupby(clues.table.sample, key=lambda row: text_of(row.cells.get(clues.dialogue_column or "")))
    days = [[text_of(row.cells.get(column)) for row in rows] for _, rows in runs]
    return most([len(run) > 1 for run in days], 0.9) and all(len(set(run) - {""}) < 2 for run in days)


def _choose_time(clues: Clues, named: Groups, free: Sequence[str]) -> list[str]:
    dated = (name for name in clues.without_controls(free) if clues.is_times(name, dated=True))
    return first_group(named) or list(filter(clues.follows_the_rows, dated))


COMMON_ROLES = {
    "id": ColumnRole(
        "id | uid uuid guid _id pairid example_id question_id query_id sample_id idx | index", first_will_do=True
    ),
    "group": ColumnRole("group group_id"),
    "split": ColumnRole("split | set partition subset fold", _suits_split),
    "annotator": ColumnRole(
        "annotator annotator_id worker worker_id labeler labeller rater coder | annotated_by completed_by | user",
        _suits_annotator,
    ),
    "dialogue": ColumnRole(
        "dialogue_id dialog_id conversation_id conv_id dial_id chat_id convo_id | session_id thread_id ticket_id"
        " call_id | dialogue dialog conversation chat session thread | case_id interaction_id transcript_id ticket",
        choose=_choose_dialogue,
    ),
    "turn": ColumnRole(
        "turn turn_id turn_index turn_idx turn_number turn_no turn_num utterance_index utterance_idx message_index"
        " message_number | index order position seq sequence | utterance_id message_id msg_id step | id",
        _suits_turn,
    ),
    "time": ColumnRole(
        "timestamp time_stamp sent_at message_time | datetime time ts created_at create_time created sent sent_time"
        " send_time posted_at created_utc time_utc timestamp_utc timestamp_ms epoch unix_time | start_time date",
        _suits_time,
        _choose_time,
        first_will_do=True,
    ),
}
