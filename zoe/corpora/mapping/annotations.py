"""Labels and spans as annotation tools write them, Label Studio's and Prodigy's exports among them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from zoe.core.records import LabelledSpan, Span
from zoe.corpora.files.table import SourceTable, text_of
from zoe.corpora.mapping.rows import MappedRow, as_list, as_number, as_text, as_value
from zoe.corpora.mapping.speakers import without_zero_fraction

# What Label Studio adds to the rows of its CSV and JSON-MIN exports.
EXPORT_COLUMNS = ("annotation_id", "lead_time", "id", "annotator", "created_at", "updated_at", "agreement")

_ROWS_SEARCHED = 20_000
_LISTS = ("annotations", "completions")  # the second is its older name
_LABEL_KEYS = ("choices", "labels", "paragraphlabels", "taxonomy", "rating", "number", "label", "type", "name", "value")
_START_KEYS = ("startOffset", "start", "start_offset", "start_char", "begin")
_END_KEYS = ("endOffset", "end", "end_offset", "end_char")

ANSWER = "answer"
CHOICES = "accept"


@dataclass(frozen=True)
class Annotation:
    """What one person marked on a row."""

    label: str | None
    marks: list[Mapping[str, Any]]  # its spans, as the file gives them
    annotator: str | None


def is_flat_export(table: SourceTable) -> bool:
    return set(EXPORT_COLUMNS[:2]) <= set(table.columns)


def controls_in(table: SourceTable) -> dict[str, list[Any]]:
    """Label Studio's JSON as further columns, such as `annotations.sentiment`, with the values in the first rows."""
    controls: dict[str, list[Any]] = {}
    if any(column in table.columns for column in _LISTS):
        # A project's first tasks may have no annotation yet.
        for row in islice(table.read(), _ROWS_SEARCHED):
            for name, annotation in _entries(row.cells):
                for control, values in _results(name, annotation).items():
                    controls.setdefault(control, []).append(values)
            if sum(map(len, controls.values())) >= len(table.sample):
                break
    return controls


def annotations_of(row: MappedRow) -> list[Annotation]:
    """One for most rows. A task in Label Studio's JSON has one for each person who did not skip it."""
    columns, cells = row.source.columns, row.row.cells
    label, spans = columns.get("label", ""), columns.get("spans", "")
    entries = [annotation for annotation in _entries(cells) if not annotation[1].get("was_cancelled")]
    if not entries:
        # JSON-MIN writes one choice as a text, and several as an object.
        value = cells.get(label, cells.get(f"{label}.choices"))
        is_annotated = not spans.startswith(_LISTS) or spans in cells
        return [Annotation(label_of(value), marks_in(cells.get(spans)), row.name("annotator"))] if is_annotated else []
    found = []
    for name, annotation in entries:
        values = {**cells, **_results(name, annotation)}
        annotator = _person(annotation.get("completed_by")) or row.name("annotator")
        found.append(Annotation(label_of(values.get(label)), marks_in(values.get(spans)), annotator))
    return found


def fields_of_annotations(cells: Mapping[str, Any]) -> Iterator[tuple[str | None, dict[str, str]]]:
    """For each annotation of a task in Label Studio's JSON: who made it, with its date and its choices."""
    for name, annotation in _entries(cells):
        fields = {**_results(name, annotation), f"{name}.created_at": annotation.get("created_at")}
        if not annotation.get("was_cancelled"):
            labels = {field: label for field, value in fields.items() if (label := label_of(value))}
            yield _person(annotation.get("completed_by")), labels


def label_of(cell: Any) -> str | None:
    """A set of labels is one label, in any order."""
    value = as_value(cell)
    if isinstance(value, dict):
        key = next((key for key in _LABEL_KEYS if key in value), None)
        if key == "taxonomy" and isinstance(value[key], list):
            return label_of([" > ".join(map(as_text, as_list(path) or [path])) for path in value[key]])
        return label_of(value.get(key))
    if isinstance(value, list):
        return " + ".join(sorted({label for label in map(label_of, value) if label})) or None
    return without_zero_fraction(as_text(value).strip()) or None


def marks_in(cell: Any) -> list[Mapping[str, Any]]:
    """Objects with a start, an end and a label, or doccano's `[start, end, label]`."""
    marks: list[Mapping[str, Any]] = []
    for item in as_list(cell) or ():
        if isinstance(item, list) and len(item) == 3 and isinstance(item[2], str):
            item = dict(zip(("start", "end", "label"), item, strict=True))
        if isinstance(item, dict) and _range_of(item):
            marks.append(item)
    return marks


def spans_on(text: str, as_saved: str, marks: list[Mapping[str, Any]]) -> tuple[LabelledSpan, ...]:
    """The marks on a text that was tidied. They move to their words, as offsets that count UTF-16 units must too."""
    spans = []
    for mark in marks:
        span, label = _range_of(mark), label_of(dict(mark))
        if span is None or label is None:
            continue
        quoted = as_text(mark.get("text") or as_saved[span.start : span.end]).strip()
        starts = [match.start() for match in re.finditer(re.escape(quoted), text)] if quoted else []
        if starts:
            start = min(starts, key=lambda start: abs(start - span.start))
            spans.append(LabelledSpan(Span(start, start + len(quoted)), label))
    return tuple(sorted(spans, key=lambda found: found.span))


def _range_of(mark: Mapping[str, Any]) -> Span | None:
    start, end = (
        as_number(next((mark[key] for key in keys if key in mark), None)) for keys in (_START_KEYS, _END_KEYS)
    )
    return None if start is None or end is None else Span(int(start), int(end))


def _entries(cells: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in _LISTS:
        for annotation in as_list(cells.get(name)) or ():
            if isinstance(annotation, dict) and isinstance(annotation.get("result"), list):
                yield name, annotation


def _results(name: str, annotation: Mapping[str, Any]) -> dict[str, list[Any]]:
    controls: dict[str, list[Any]] = {}
    for result in annotation["result"]:
        if isinstance(result, dict) and isinstance(result.get("value"), dict) and label_of(result["value"]):
            controls.setdefault(f"{name}.{as_text(result.get('from_name'))}", []).append(result["value"])
    return controls


def _person(value: Any) -> str | None:
    return as_text(value.get("email") or value.get("id") if isinstance(value, dict) else value).strip() or None


def is_prodigy_export(table: SourceTable) -> bool:
    if not {"text", ANSWER} <= set(table.columns):
        return False
    answers = {text_of(row.cells.get(ANSWER)) for row in table.sample} - {""}
    return bool(answers) and answers <= {"accept", "reject", "ignore"}
