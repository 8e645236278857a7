"""Beside a labelled text, the columns without a role that may be the label that was meant."""

from zoe.corpora.column_names import plain_name
from zoe.corpora.reading import Hints
from zoe.corpora.shapes.annotations import is_flat_export
from zoe.corpora.shapes.clues import Clues
from zoe.corpora.shapes.prodigy import is_prodigy_export
from zoe.corpora.shapes.rows import MappedTable

_MOST_CLASSES = 10
_VAGUE_NAMES = ("category", "tag")  # as often a record's source or product as its label


def unread_labels(source: MappedTable, hints: Hints) -> dict[str, str]:
    """Each as a phrase, with a note on what to set."""
    unread = {}
    labels = label_columns(source)
    if is_label_in_doubt(source) and "label" not in hints.columns:
        unread[f"the labels in {' or '.join(map(repr, labels[1:]))}"] = (
            f"'{labels[0]}' was taken for the label. Say which column it is with --column label=NAME."
        )
    return unread


def is_label_in_doubt(source: MappedTable) -> bool:
    return plain_name(source.columns.get("label", "")) in _VAGUE_NAMES and bool(label_columns(source))


def label_columns(source: MappedTable) -> tuple[str, ...]:
    """The label's column, and the others that hold a few classes. None if there is no other."""
    label = source.columns.get("label")
    if label is None or is_flat_export(source.table) or is_prodigy_export(source.table):
        return ()
    clues = Clues(source.table)
    others = [name for name in source.free if _holds_other_classes(source, clues, name)]
    return (label, *others) if others else ()


def _holds_other_classes(source: MappedTable, clues: Clues, column: str) -> bool:
    """Not so the label's own names or numbers."""
    classes = set(clues.texts(column))
    if not 2 <= len(classes) <= min(_MOST_CLASSES, len(source.table.sample) / 4):
        return False
    pairs = {(str(row.cells.get(column)), str(row.cells.get(source.columns["label"]))) for row in source.table.sample}
    return len(pairs) > len(classes)
