"""Columns of running text that no role reads. A bias may sit in one of them, where no audit sees it."""

import re
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.clues import Clues
from zoe.corpora.mapping.column_names import says_when
from zoe.corpora.mapping.rows import MappedTable, as_value
from zoe.corpora.mapping.shape import TableShape
from zoe.corpora.reading import Hints
from zoe.text.words import words

_MOST_CATEGORIES = 10
_NEARLY_ALL = 0.98
_METADATA = re.compile(
    r"(?i)^meta(?:data)?\.|(?:^|[\W_])(?:id|url|link|path|file|filename|date|time|timestamp|author|annotator|username"
    r"|(?:user|full|customer|agent|speaker|sender|author).name|address|location|licen[cs]e|user.agent)\W?\d*$"
)
_PARSE = re.compile(r"(?s)\(.*\(.*\)\s*\)|\( .* \)")


def unread_texts(shape: TableShape, source: MappedTable, hints: Hints) -> dict[str, str]:
    """Each as a phrase, with a note on what to set."""
    if takes_a_pair(shape, source):
        return {
            f"the second text in '{name}'": (
                f"If a model sees '{name}' too, give --column text_pair={name}. If not, give --column text_pair="
            )
            for name in ([] if hints.denies("text_pair") else text_columns(source))
        }
    return {f"the text in '{name}'": _way_on(source, name) for name in text_columns(source)}


def _way_on(source: MappedTable, name: str) -> str:
    check = "give it a role, or join it to a column that has one"
    if "text_pair" in source.columns:
        check = f"choose it with --column text_pair={name} for one audit"
    return f"To have '{name}' checked, {check}. If no model sees it, give --column ignore={name} to leave it out."


def takes_a_pair(shape: TableShape, source: MappedTable) -> bool:
    """Whether it is a single text, beside which a second could be read."""
    return "text_pair" in shape.roles and "text_pair" not in source.columns


def text_columns(source: MappedTable) -> list[str]:
    return [name for name in source.free if _is_running_text(source, name) and _could_hide_bias(source, name)]


def _is_running_text(source: MappedTable, column: str) -> bool:
    """Not so metadata, an address or a path, a category in many words, or a parse or copy of what is read."""
    clues = Clues(source.table)
    if says_when(column) or _METADATA.search(column):
        return False
    if not (clues.is_prose(column) or any(map(_listed_sentences, clues.cells(column)))):
        return False
    rows = [row.cells for row in source.table.sample if _text_in(row.cells.get(column))]
    texts = [_text_in(cells[column]) for cells in rows]
    written = [text for text in texts if (" " in text or not text.isascii()) and not _PARSE.fullmatch(text)]
    if 2 * len(written) <= len(texts) or _is_category(source, column, texts):
        return False
    return sum(_is_copy(source, column, cells) for cells in rows) < _NEARLY_ALL * len(rows)


def _is_copy(source: MappedTable, column: str, cells: Mapping[str, Any]) -> bool:
    read = {role: _letters(text_of(cells.get(name))) for role, name in source.columns.items()}
    text = _letters(_text_in(cells[column]))
    if "text" in read and "speaker" not in read:  # which part of a text was picked may give its label away
        return text in (*read.values(), read["text"] + read.get("text_pair", ""))
    return text in "".join(read.values())


def _is_category(source: MappedTable, column: str, texts: Sequence[str]) -> bool:
    """Beside a label, even a few sentences may give it away, unless each label just has its own description."""
    kinds = set(texts)
    if len(kinds) > _MOST_CATEGORIES:
        return False
    if "label" not in source.columns or len(kinds) == 1 or not all(text.endswith(tuple(".?!。")) for text in kinds):
        return True
    labels = [text_of(row.cells.get(source.columns["label"])) for row in source.table.sample]
    cells = [_text_in(row.cells.get(column)) for row in source.table.sample]
    return len(set(zip(labels, cells, strict=True))) == len(set(labels)) == len(kinds)


def _could_hide_bias(source: MappedTable, column: str) -> bool:
    clues, columns = Clues(source.table), source.columns
    if document := columns.get("document") or columns.get("passages"):
        # A title or an explanation moves no answer. A second document does, and another question has its own.
        length = median(len(_text_in(cell)) for cell in clues.cells(column))
        is_question = re.sub(r"[\W_\d]", "", column) == re.sub(r"[\W_\d]", "", columns.get("question", "?"))
        return is_question or 2 * length > median(map(len, clues.texts(document) or [""]))
    if columns.keys() >= {"speaker", "dialogue"}:  # what stays the same, such as a ticket's subject, is no turn
        rows = [row.cells for row in source.table.sample if _text_in(row.cells.get(column))]
        said = {(text_of(cells.get(columns["dialogue"])), _text_in(cells[column])) for cells in rows}
        return len(said) > len({dialogue for dialogue, _ in said})
    return True


def _text_in(cell: Any) -> str:
    if isinstance(cell, str) and as_value(cell) is cell:
        return cell.strip()
    return " ".join(_listed_sentences(cell))


def _listed_sentences(cell: Any) -> list[str]:
    items = as_value(cell)
    texts = [item for item in items if isinstance(item, str)] if isinstance(items, list) else []
    return texts if any(sum(map(str.isalpha, words(text[:200]))) > 3 for text in texts) else []


def _letters(text: str) -> str:
    """Without the line breaks that JSON spells out, too."""
    return re.sub(r"\\[nrt]|[\W_]", "", text.casefold())
