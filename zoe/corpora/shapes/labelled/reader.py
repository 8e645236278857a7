"""From the rows of a table to labelled texts, and the other columns that may be the label that was meant."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from zoe.core.records import LabelledText, Skipped
from zoe.corpora.documents.grounding import digest_of
from zoe.corpora.mapping.annotations import (
    ANSWER,
    CHOICES,
    Annotation,
    annotations_of,
    is_flat_export,
    is_prodigy_export,
    spans_on,
)
from zoe.corpora.mapping.clues import Clues
from zoe.corpora.mapping.column_names import plain_name, says_when
from zoe.corpora.mapping.rows import MappedRow, MappedTable, as_number, rows_of
from zoe.corpora.mapping.speakers import one_spelling
from zoe.corpora.mapping.traces import RowTrace
from zoe.corpora.reading import Hints, Profile, Reading
from zoe.text.words import words

NO_TEXT = "empty text"
NO_LABEL = "no label"
NO_PRIME = "no prime"
NOT_ACCEPTED = "not accepted"
NO_SPAN = "NONE"

_MOST_CLASSES = 10
_VAGUE_NAMES = ("category", "tag")  # as often a record's source or product as its label


def read(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    reviewed = {source.table.name for source in tables if _has_answers(source)}
    read_from = [
        (_as_answered(record, row) if row.source.table.name in reviewed else record, row)
        for row in rows_of(tables)
        for record in _records(row)
    ]
    labelled = [record for record, _ in read_from if isinstance(record, LabelledText) and record.label]
    spelling, notes = one_spelling((record.label or "" for record in labelled), "label")
    absent = _marks_for_no_label(labelled, tables[0])

    def finished(record: LabelledText | Skipped, row: MappedRow) -> LabelledText | Skipped:
        if isinstance(record, Skipped) or record.label is None:
            return record
        if record.label in absent:
            return Skipped(record.id, record.split, NO_LABEL, row.place)
        return replace(record, label=spelling[record.label])

    records = [finished(record, row) for record, row in read_from]
    notes += [
        f"The label {mark} was taken to mean that a record has no label, since {why}." for mark, why in absent.items()
    ]
    if "-1" in spelling and "-1" not in absent:
        notes.append("The label -1 was taken for a class of its own, and not for a missing label.")
    for source in tables:
        if "spans" in source.columns and "label" not in source.columns:
            notes.append(f"In {source.table.name}, a text takes the label of its first span, or {NO_SPAN}.")
        elif "label" not in source.columns:
            notes.append(
                f"{source.table.name} has no label column. If it has one under another name, give --column label=NAME."
            )
    if reviewed:
        notes.append("As in Prodigy, a label whose answer is 'reject' was read as 'not' that label.")
    unread, labels = unread_labels(tables[0], hints), label_columns(tables[0])
    notes += unread.values()
    task = "nli" if "text_pair" in tables[0].columns else None
    profile = Profile("labelled", task, unread=tuple(unread), label_columns=labels)
    trace = RowTrace.of_single_rows(tables, (row.index for _, row in read_from))
    return trace.behind(Reading(records.__iter__, profile, notes=notes))


def _has_answers(source: MappedTable) -> bool:
    return is_prodigy_export(source.table) and ANSWER not in source.columns.values()


def _as_answered(record: LabelledText | Skipped, row: MappedRow) -> LabelledText | Skipped:
    """Rejected spans or choices are only known to be wrong."""
    answer = row.row.cells.get(ANSWER)
    if isinstance(record, Skipped) or answer == "accept":
        return record
    if answer == "reject" and row.source.columns.get("label", CHOICES) != CHOICES:
        return replace(record, label=f"not {record.label}")
    return Skipped(record.id, record.split, NOT_ACCEPTED, row.place)


def read_primed(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    records = [_primed_record(row) for row in rows_of(tables)]
    trace = RowTrace.of_single_rows(tables, range(len(records)))
    return trace.behind(Reading(records.__iter__, Profile("labelled", has_primes=True)))


def _primed_record(row: MappedRow) -> LabelledText | Skipped:
    text, prime = row.name("text"), row.name("prime")
    if text is None or prime is None or not words(prime):
        return Skipped(row.id, row.split, NO_TEXT if text is None else NO_PRIME, row.place)
    # Two people may well give the same response, so the text is no group.
    group = row.name("group") or row.id
    return LabelledText(
        id=row.id, split=row.split, group=group, text=text, label=prime.lower(), annotator=row.name("annotator")
    )


def _records(row: MappedRow) -> Iterator[LabelledText | Skipped]:
    text, pair = row.name("text"), row.name("text_pair")
    if text is None or (row.has("text_pair") and pair is None):
        yield Skipped(row.id, row.split, NO_TEXT, row.place)
        return
    annotations = annotations_of(row)
    if not annotations:
        yield Skipped(row.id, row.split, NO_LABEL, row.place)
    for annotation in annotations:
        spans = spans_on(text, str(row.cell("text")), annotation.marks)
        label = _label(row, annotation)
        if row.has("label") and label is None:
            yield Skipped(row.id, row.split, NO_LABEL, row.place)
            continue
        if label is None and row.has("spans"):
            label = spans[0].label if spans else NO_SPAN
        yield LabelledText(
            id=row.id,
            split=row.split,
            group=row.name("group") or row.name("dialogue") or digest_of(text),
            text=text,
            text_pair=pair,
            label=label,
            spans=spans,
            annotator=annotation.annotator,
        )


def _label(row: MappedRow, annotation: Annotation) -> str | None:
    names = row.source.table.label_names.get(row.source.columns.get("label", ""))
    number = as_number(annotation.label)
    if names and number is not None:
        return str(names[int(number)]) if 0 <= number < len(names) else None
    return annotation.label


def _marks_for_no_label(records: Sequence[LabelledText], source: MappedTable) -> dict[str, str]:
    """SNLI writes `-` or -1 where its annotators disagreed, and the Hub -1 for a test split's hidden labels."""
    labels = Counter(record.label for record in records)
    is_like_snli = "text_pair" in source.columns or plain_name(source.columns.get("label", "")) == "goldlabel"
    marks = {}
    if is_like_snli and "-" in labels and "+" not in labels:
        marks["-"] = "SNLI marks disagreement so"
    others = {label: count for label, count in labels.items() if label not in ("-", "-1")}
    if "-1" not in labels or "-2" in labels:
        return marks
    with_minus_one = {record.split for record in records if record.label == "-1"}
    if not any(record.split in with_minus_one for record in records if record.label in others):
        marks["-1"] = "a whole split has no other"
    elif is_like_snli and all(as_number(label) is None for label in others):
        marks["-1"] = "the other labels are words"
    elif is_like_snli and others.keys() >= {"0", "1", "2"} and labels["-1"] <= max(1, min(others.values()) / 2):
        marks["-1"] = "it is rare beside 0, 1 and 2, as in SNLI"
    return marks


def unread_labels(source: MappedTable, hints: Hints) -> dict[str, str]:
    """Each as a phrase, with a note on what to set."""
    if not is_label_in_doubt(source) or "label" in hints.columns:
        return {}
    label, *others = label_columns(source)
    note = f"'{label}' was taken for the label. Say which column it is with --column label=NAME."
    return {f"the labels in {' or '.join(map(repr, others))}": note}


def is_label_in_doubt(source: MappedTable) -> bool:
    return plain_name(source.columns.get("label", "")) in _VAGUE_NAMES and bool(label_columns(source))


def label_columns(source: MappedTable) -> tuple[str, ...]:
    """The label's column, and the others that hold a few classes. None if there is no other."""
    label = source.columns.get("label")
    if label is None or is_flat_export(source.table) or is_prodigy_export(source.table):
        return ()
    clues = Clues(source.table)
    others = [name for name in source.free if not says_when(name) and _holds_other_classes(source, clues, name)]
    return (label, *others) if others else ()


def _holds_other_classes(source: MappedTable, clues: Clues, column: str) -> bool:
    """Not so the label's own names or numbers."""
    classes = set(clues.texts(column))
    if not 2 <= len(classes) <= min(_MOST_CLASSES, len(source.table.sample) / 4):
        return False
    pairs = {(str(row.cells.get(column)), str(row.cells.get(source.columns["label"]))) for row in source.table.sample}
    return len(pairs) > len(classes)
