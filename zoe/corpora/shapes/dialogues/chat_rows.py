"""The chats in a table whose rows hold lists of messages, transcripts, or prompts with their responses."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from zoe.corpora.files.table import spread, text_of
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import MappedRow, MappedTable, as_list, rows_of
from zoe.corpora.mapping.sequences import Gathered, gather
from zoe.corpora.reading import Hints
from zoe.corpora.shapes.dialogues.layouts import OF_A_CHAT
from zoe.corpora.shapes.dialogues.messages import in_time_order, messages_of, transcript_speakers
from zoe.corpora.shapes.dialogues.retrieval.chats import Chat, turns_of, with_system_column
from zoe.corpora.shapes.dialogues.tuning import also_read_in


class ChatRows:
    def __init__(self, tables: Sequence[MappedTable], hints: Hints) -> None:
        self.tables, self._hints = tables, hints
        self.speakers = transcript_speakers(tables)
        self.sides = _sides(tables[0])
        self.assistants = tuple(self.sides.get(plain_name(name), name) for name in hints.assistants)

    @property
    def columns_without_a_role(self) -> tuple[str, ...]:
        """That a chat is read from, where the table has them."""
        names = (name for source in self.tables for name in (*also_read_in(source), *self._in_other_layouts(source)))
        return tuple(dict.fromkeys(names))

    def _in_other_layouts(self, source: MappedTable) -> list[str]:
        """Not so a column that also stands unread beside the chats of other rows."""
        roles, read, unread = source.columns.keys() & OF_A_CHAT, set[str](), set[str]()
        for row in (MappedRow(source, row, row.number) for row in source.table.spread_sample):
            messages = [] if all(map(row.name, roles)) else messages_of(row, self.speakers) or []
            used = {place.column for message in messages for place in message.places}
            read |= used
            unread |= {name for name in source.free if name not in used and text_of(row.row.cells.get(name)).strip()}
        return sorted(read - unread - source.taken)

    @cached_property
    def gathered(self) -> Gathered:
        return gather_rows(self.tables, self._hints) if _has_one_exchange_a_row(self.tables[0]) else Gathered()

    def dialogues(self) -> Iterator[tuple[str, list[MappedRow]]]:
        """Each one's name and rows."""
        if self.gathered.dialogues:
            return iter(self.gathered.dialogues)
        return ((row.name("dialogue") or row.id, [row]) for row in rows_of(self.tables))

    def chats(self) -> Iterator[Chat]:
        return (self.chat(name, rows) for name, rows in self.dialogues())

    @cached_property
    def sample(self) -> list[Chat]:
        """From all over the tables."""
        if self.gathered.dialogues:
            return [self.chat(name, rows) for name, rows in spread(self.gathered.dialogues)]
        rows = spread(
            MappedRow(source, row, row.number) for source in self.tables for row in source.table.spread_sample
        )
        return [chat for row in rows if (chat := self.chat(row.id, [row])).turns]

    def chat(self, name: str, rows: Sequence[MappedRow]) -> Chat:
        turns = []
        for row in rows:
            messages = messages_of(row, self.speakers) or []
            turns += turns_of(row, [messages[index] for index in in_time_order(messages, row.place)], self.assistants)
        return Chat(name, rows[0], with_system_column(turns))


def gather_rows(tables: Sequence[MappedTable], hints: Hints) -> Gathered:
    return gather(rows_of(tables), trusts_rows=hints.denies("turn") or hints.denies("time"))


def _sides(source: MappedTable) -> dict[str, str]:
    """The speakers that the columns of a prompt and its response stand for, by the columns' plain names."""
    sides = {"prompt": "user", "response": "assistant"} if "prompt" in source.columns else {}
    return {plain_name(source.columns[role]): speaker for role, speaker in sides.items() if role in source.columns}


def _has_one_exchange_a_row(source: MappedTable) -> bool:
    """A prompt that is a list of messages holds its own history."""
    if not source.columns.keys() >= {"prompt", "dialogue"}:
        return False
    return all(as_list(row.cells.get(source.columns["prompt"])) is None for row in source.table.sample)
