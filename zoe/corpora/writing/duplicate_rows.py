"""The rows that ZOE skips as duplicates, though a trainer that reads the file gets each of them."""

from collections.abc import Collection, Hashable
from dataclasses import replace

from zoe.core.records import Dialogue
from zoe.corpora.columns.placing import placement_of
from zoe.corpora.corpus import DUPLICATE, Corpus
from zoe.corpora.mapping.rows import MappedRow, rows_of
from zoe.corpora.shapes.dialogues.messages import messages_of
from zoe.corpora.writing.patched_corpus import PatchedCorpus
from zoe.corpora.writing.patches import Removal
from zoe.corpora.writing.removals import with_tables, without_records


def duplicate_rows(corpus: Corpus) -> dict[int, int]:
    """By each one's index, that of the row which it repeats."""
    if not corpus.source.skipped.get(DUPLICATE):
        return {}
    placement, are_chats = placement_of(corpus), corpus.holds(Dialogue)
    usable = {index for rows in placement.usable.values() for index in rows}
    skipped = {index for _, rows in placement.skipped for index in rows}
    firsts, repeated = dict[int, int](), {}
    for row in rows_of(with_tables(corpus).tables):
        content = hash((row.split, row.name("dialogue") or row.id, _content(row, is_chat=are_chats)))
        if row.index in usable:
            firsts.setdefault(content, row.index)
        elif row.index not in skipped and content in firsts:
            repeated[row.index] = firsts[content]
    return repeated


def without_rows(corpus: Corpus, indices: Collection[int]) -> PatchedCorpus:
    """These alone, whichever others repeat them."""
    whole = without_records(corpus, ())
    patches = {table: dict(of_table) for table, of_table in whole.patches.items()}
    for row in rows_of(with_tables(corpus).tables) if indices else ():
        if row.index in indices:
            patches.setdefault(row.source.table.name, {})[row.row.number] = Removal()
    return replace(whole, patches=patches)


def _content(row: MappedRow, *, is_chat: bool) -> Hashable:
    if is_chat and (row.has("messages") or row.has("prompt")) and (messages := messages_of(row, ())):
        return tuple(message.turn() for message in messages)
    return tuple(row.text(role).strip() for role in sorted(row.source.columns))
