"""Tables of labelled texts or pairs."""

from collections.abc import Sequence
from dataclasses import replace

from zoe.corpora.column_names import plain_name
from zoe.corpora.grounding import digest_of
from zoe.corpora.reading import Hints, Profile, Reading
from zoe.corpora.shapes.rows import MappedRow, MappedTable, as_list, as_number, as_text, rows_of
from zoe.corpora.speakers import one_spelling
from zoe.records import LabelledText, Skipped
from zoe.text.words import words

NO_TEXT = "empty text"
NO_LABEL = "no label"
NO_PRIME = "no prime"


def read(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    records = [_record(row) for row in rows_of(tables)]
    labels = (record.label for record in records if isinstance(record, LabelledText) and record.label)
    spelling, notes = one_spelling(labels, "label")
    records = [
        replace(record, label=spelling[record.label]) if isinstance(record, LabelledText) and record.label else record
        for record in records
    ]
    notes += [
        f"{source.table.name} has no label column. If it has one under another name, give --column label=NAME."
        for source in tables
        if "label" not in source.columns
    ]
    is_pair = "text_pair" in tables[0].columns
    return Reading(records.__iter__, Profile("labelled", "nli" if is_pair else None), notes=notes)


def read_primed(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    records = [_primed_record(row) for row in rows_of(tables)]
    return Reading(records.__iter__, Profile("labelled", has_primes=True))


def _primed_record(row: MappedRow) -> LabelledText | Skipped:
    text, prime = row.name("text"), row.name("prime")
    if text is None or prime is None or not words(prime):
        return Skipped(row.id, row.split, NO_TEXT if text is None else NO_PRIME, row.place)
    # Two people may well give the same response, so the text is no group.
    group = row.name("group") or row.id
    return LabelledText(
        id=row.id, split=row.split, group=group, text=text, label=prime.lower(), annotator=row.name("annotator")
    )


def _record(row: MappedRow) -> LabelledText | Skipped:
    text, pair, label = row.name("text"), row.name("text_pair"), _label(row)
    if text is None or (row.has("text_pair") and pair is None):
        return Skipped(row.id, row.split, NO_TEXT, row.place)
    if row.has("label") and label is None:
        return Skipped(row.id, row.split, NO_LABEL, row.place)
    return LabelledText(
        id=row.id,
        split=row.split,
        group=row.name("group") or row.name("dialogue") or digest_of(text),
        text=text,
        text_pair=pair,
        label=label,
        annotator=row.name("annotator"),
    )


def _label(row: MappedRow) -> str | None:
    label, columns = row.name("label"), row.source.columns
    if (several := as_list(row.cell("label"))) is not None:  # a set of labels is one label, in any order
        return " + ".join(sorted(as_text(one) for one in several)) or None
    names, number = row.source.table.label_names.get(columns.get("label", "")), as_number(label)
    if names and number is not None:
        return str(names[int(number)]) if 0 <= number < len(names) else None
    # SNLI marks a pair that its annotators disagreed on like this. Elsewhere, "-" and -1 may be real labels.
    is_snli = plain_name(columns.get("text_pair", "")) == "hypothesis" or columns.get("label") == "gold_label"
    return None if is_snli and label in ("-", "-1") else label
