"""Large JSON Lines files of chats. An audit takes their outlines, and makes only the examples that it shows."""

from array import array
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from pydantic_core import from_json

from zoe.core.outlines import Outline, Site, key_of
from zoe.core.progress import counted
from zoe.core.records import GroundedExample, Skipped
from zoe.corpora.documents.grounding import Records
from zoe.corpora.documents.groups import Groups, Keys, passage_keys
from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.table import TableRow
from zoe.corpora.mapping.rows import MappedRow, MappedTable, has_cells
from zoe.corpora.parallel import in_blocks, in_parallel
from zoe.corpora.reading import Outlined
from zoe.corpora.shapes.dialogues.chat_rows import ChatRows
from zoe.corpora.shapes.dialogues.retrieval.chats import Chat
from zoe.corpora.shapes.dialogues.retrieval.documents import ChatReader
from zoe.corpora.shapes.dialogues.retrieval.plain import PlainChats

FEWEST_BYTES = 8_000_000

# A plain chat's keys, its `Site` without the group, whether its evidence is inferred, the cells that name it, a hash
# of its content, and whether it is closed. Plain tuples pass between processes several times faster than named ones.
_Skim = tuple[Keys, tuple[int, int, tuple[int, ...], int], bool, dict[str, Any], int, bool]


def are_large(rows: ChatRows) -> bool:
    tables = [source.table for source in rows.tables]
    if not all(table.lines for table in tables) or rows.gathered.dialogues:
        return False
    return sum(table.layout.member.size for table in tables if table.layout.member) >= FEWEST_BYTES


@dataclass
class _Index:
    """Each outline's `source` is its row's index, by which these are looked up."""

    outlines: list[Outline | Skipped] = field(default_factory=list)
    lines: "array[int]" = field(default_factory=lambda: array("q"))
    firsts: list[int] = field(default_factory=list)  # of each table
    closed: bytearray = field(default_factory=bytearray)  # whether `PlainChats` may reorder the row


class LargeChats(Outlined[Outline, GroundedExample]):
    def __init__(self, rows: ChatRows, reader: ChatReader) -> None:
        self.rows, self.reader, self.plain = rows, reader, PlainChats.of(reader, rows.sample)

    def __call__(self) -> Records:
        return self.reader.grouped(self.rows.chats())

    def outlines(self) -> list[Outline | Skipped]:
        return self._index.outlines

    def examples(self, outlines: Sequence[Outline]) -> list[GroundedExample]:
        chats = {chat.row.index: chat for chat in self.chats({outline.source for outline in outlines})}
        found = []
        for outline in outlines:
            examples = [
                record for record in self.reader.records(chats[outline.source]) if not isinstance(record, Skipped)
            ]
            # A later record with the same id has got a number.
            example = next((example for example in examples if example.id == outline.id), None)
            example = example or next(example for example in examples if example.id == outline.id.rpartition("~")[0])
            found.append(replace(example, id=outline.id, group=outline.group))
        return found

    def chats(self, indices: Collection[int]) -> Iterator[Chat]:
        """Those of these rows. No other line is parsed."""
        index = self._index
        for source, first, end in zip(
            self.rows.tables, index.firsts, [*index.firsts[1:], len(index.lines)], strict=True
        ):
            wanted = {index.lines[row]: row for row in indices if first <= row < end}
            lines = source.table.lines
            for number, line in lines.read() if lines and wanted else ():
                if number in wanted:
                    row = wanted.pop(number)
                    yield from self._chat(source, number, line, row - first + 1, row)
                    if not wanted:
                        break

    def closed_rows(self) -> Iterator[tuple[MappedTable, int, Outline]]:
        """Those that `plain` can reorder, each with its table and its line."""
        index, table = self._index, 0
        for outline in index.outlines:
            if isinstance(outline, Outline) and index.closed[outline.source]:
                while table + 1 < len(index.firsts) and outline.source >= index.firsts[table + 1]:
                    table += 1
                yield self.rows.tables[table], index.lines[outline.source], outline

    def other_rows(self) -> list[int]:
        return [row for row, is_closed in enumerate(self._index.closed) if not is_closed]

    @cached_property
    def _index(self) -> _Index:
        index, groups = _Index(), Groups()
        for source in self.rows.tables:
            index.firsts.append(len(index.lines))
            self._add_table(source, index, groups)
        names = groups.names()
        for outline in index.outlines:
            if isinstance(outline, Outline) and outline.site.group in names:
                outline.site = outline.site._replace(group=names[outline.site.group])
        return index

    def _add_table(self, source: MappedTable, index: _Index, groups: Groups) -> None:
        assert source.table.lines, "only files of lines are large chats"
        first = len(index.lines)
        lines, named = source.table.lines.read(), [name for role, name in source.columns.items() if role != "messages"]
        blocks = in_blocks(lines, lambda numbered: len(numbered[1]))
        skimmed = in_parallel(partial(_skimmed, self.plain, named, block) for block in blocks) if self.plain else lines
        for number, found in counted(skimmed, "Reading"):
            row = len(index.lines)
            if not isinstance(found, str):
                index.outlines.append(_plain_outline(found, source, row - first + 1, row, groups))
            elif chats := list(self._chat(source, number, found, row - first + 1, row)):
                index.outlines += (self._outline(record, row, groups) for record in self.reader.records(chats[0]))
            else:
                continue
            index.lines.append(number)
            index.closed.append(not isinstance(found, str) and found[-1])

    def _outline(self, record: GroundedExample | Skipped, index: int, groups: Groups) -> Outline | Skipped:
        if isinstance(record, Skipped):
            return record
        group, keys = self.reader.keys_of(record)
        groups.add(group, keys)
        outline = Outline.of(record)
        outline.site, outline.content, outline.source = outline.site._replace(group=group), hash(record), index
        return outline

    def _chat(self, source: MappedTable, line_number: int, line: str, number: int, index: int) -> Iterator[Chat]:
        """None for an empty line or row."""
        for row in filter(has_cells, source.table.lines.rows([(line_number, line)]) if source.table.lines else ()):
            mapped = MappedRow(source, row, number, index)
            yield self.rows.chat(mapped.name("dialogue") or mapped.id, [mapped])


def _skimmed(
    plain: PlainChats, columns: Sequence[str], lines: Sequence[tuple[int, str]]
) -> list[tuple[int, _Skim | str]]:
    """Another process may do this. A line that is no plain chat comes back as it is."""
    found: list[tuple[int, _Skim | str]] = []
    for number, line in lines:
        try:
            item = from_json(line, cache_strings="keys")
        except (ValueError, TypeError):  # the general reader mends it, or says what is wrong
            item = None
        if (chat := plain.read(item)) is None:
            found.append((number, line))
            continue
        passages, gold, is_inferred, question, answer, is_closed = chat
        place = len(passages), 0, gold, key_of([passages[unit] for unit in gold])
        cells = {column: item[column] for column in columns}
        content = key_of(["\n".join([*passages, question, answer])]) if columns else 0
        found.append(
            (number, (passage_keys(passages, gold, question, answer), place, is_inferred, cells, content, is_closed))
        )
    return found


def _plain_outline(skim: _Skim, source: MappedTable, number: int, index: int, groups: Groups) -> Outline:
    (group, keys), place, is_inferred, cells, content, _ = skim
    split = source.table.split
    name, split, annotator = f"{split}-{number}", SPLIT_NAMES.get(split.lower(), split.lower()), None
    if cells:
        row = MappedRow(source, TableRow("", cells), number)
        name, split, group, annotator = row.id, row.split, row.name("group") or group, row.name("annotator")
    groups.add(group, keys)
    return Outline(name, split, Site(group, *place), is_inferred, annotator, None, True, content, index)
