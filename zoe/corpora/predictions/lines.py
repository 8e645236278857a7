"""A text file or a one-column CSV with a prediction on each line. A blank line among them is a row."""

import csv
import io
import json
import re
from collections.abc import Sequence

from zoe.corpora.files.members import Member
from zoe.corpora.files.table import FileHints, text_of
from zoe.corpora.predictions.columns import names_a_role, names_predictions
from zoe.corpora.predictions.outputs import FileOutputs, ModelOutput

_SEPARATOR = re.compile(r"[,;|\t]")
_AFTER_AN_ID = re.compile(r"([^\s,;|]*)(?:\t|[,;|](?! ))")
_NUMBERED = re.compile(r"(\d+)[.):] +(.*)")
_SHORT = re.compile(r"\(?[A-Za-z]\)?\.?|\d{1,2}")
_TITLE_WITHIN = 30  # lines
_BINARY = (b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def outputs_in_lines(member: Member, hints: FileHints) -> FileOutputs | None:
    """None where the file is a wider table, or JSON."""
    if member.head(4) in _BINARY:
        return None
    member.require_fits_in_memory()
    with member.open_text() as file:
        text = re.sub(r"\r*\n|\r", "\n", file.read()).lstrip("\ufeff").rstrip("\x1a").rstrip()
    lines = text.split("\n")[(hints.header_row or 1) - 1 :]
    is_csv = member.suffix in (".csv", ".tsv")
    if member.suffix in (".json", ".jsonl", ".ndjson") or (not is_csv and re.match(r'\s*(?:\{|\[\s*["{\d\n])', text)):
        values = _scalars(lines)
    elif _has_columns(lines):
        return None
    else:
        values = _cells(lines, "\t" if member.suffix == ".tsv" else ",") if is_csv else lines
    if not values or not any(values):
        return None
    if hints.header_row:
        values = values[1:]
    elif not hints.no_header:
        if names_a_role(values[0]) and not names_predictions(values[0]):  # a column of ids or of questions
            return None
        values = _below_the_header(values)
    numbered = [found for value in values if (found := _NUMBERED.fullmatch(value.strip()))]
    if len(numbered) == len([value for value in values if value.strip()]) > 1 and numbered[0][1] in ("0", "1"):
        return FileOutputs([ModelOutput(id=found[1], text=found[2]) for found in numbered])
    return FileOutputs([ModelOutput(text=value) for value in values], has_ids=False)


def _scalars(lines: Sequence[str]) -> list[str] | None:
    """JSON Lines of bare strings, numbers and nulls."""
    values = []
    for line in lines:
        if line.lstrip().startswith(("{", "[")):
            return None
        try:
            values.append(text_of(json.loads(line)) if line.strip() else "")
        except ValueError:
            return None
    return values


def _has_columns(lines: Sequence[str]) -> bool:
    """By a header, or by an id before each answer. A comma alone may be a sentence's."""
    filled = [line for line in lines if line.strip(",;|\t ")]
    for line in filled[:_TITLE_WITHIN]:
        names = [name.strip('" ') for name in _SEPARATOR.split(line.rstrip(",;|\t "))]
        if len(names) > 1 and any(map(names_a_role, names)):
            return True
    ids = [found[1] for line in filled if (found := _AFTER_AN_ID.match(line.rstrip(",;|\t ")))]
    ids += [found[1] for line in filled if (found := re.match(r"([\w-]*\d[\w-]*)[,;] ", line))]
    return 2 * len(set(ids)) > len(filled) and not all(re.fullmatch(r'"[^"]*"', line) for line in filled)


def _cells(lines: Sequence[str], separator: str) -> list[str] | None:
    """A comma that nobody quoted is the prediction's own. A spreadsheet may add empty columns."""
    try:
        rows = list(csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, strict=True))
    except csv.Error:
        return None
    padding = ",;\t" if all(line.endswith(";") for line in lines if line) else ",\t"
    return [separator.join(row).rstrip(padding) for row in rows if not "".join(row).lower().startswith("sep=")]


def _below_the_header(values: list[str]) -> list[str]:
    """A header has a usual name, perhaps under a title, or is one word above letters: a model's name, or pandas' 0."""
    for place, value in enumerate(values[:_TITLE_WITHIN]):
        is_first = not any(values[:place])
        if names_predictions(value) and (is_first or value.strip().lower().startswith("prediction")):
            return values[place + 1 :]
    first, *rest = (value.strip() for value in values)
    rest = list(filter(None, rest))
    if rest and all(map(_SHORT.fullmatch, rest)):
        is_a_name = bool(re.fullmatch(r"[^\W\d][\w./-]{3,}", first)) and first.lower() not in ("none", "null", "error")
        if is_a_name or (first == "0" and not any(map(str.isdigit, rest))):
            return values[1:]
    return values
