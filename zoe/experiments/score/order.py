"""Predictions by their place: rows in the corpus's order, and ids that are row numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample, Record, Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.members import SPLIT_NAMES, split_in
from zoe.corpora.mapping.rows import rows_of
from zoe.corpora.predictions.outputs import ModelOutput

_NUMBERED = re.compile(r"(\D*)(\d{1,9})(?:\.0+)?")
_SIZES_SHOWN = 4


@dataclass(frozen=True)
class RowRange:
    """Rows that a file of predictions may answer, one by one."""

    name: str
    ids: list[str]  # a row that can't be used has an empty one
    split: str | None = None
    file: str | None = None
    is_a_sample: bool = False  # of a corpus, whose own row numbers are others


def ranges_of(corpus: Corpus) -> list[RowRange]:
    """The whole, each split and each file. There are none where people would put the rows in different orders."""
    records, files = list(corpus.records()), corpus.with_files() or corpus
    tables = [table for table in files.tables if corpus.split in (None, table.table.split)]
    names = [*(table.table.name for table in tables), *(member.name for member in files.documents)]
    if sorted(names) != sorted(names, key=_counting):
        return []
    rows = [record.row for record in records if isinstance(record, GroundedExample) and record.row is not None]
    if len(tables) < 2 and rows != sorted(rows):  # the turns of a dialogue were brought together
        if len(rows) < len(records):
            return []
        records = [record for _, record in sorted(zip(rows, records, strict=True), key=lambda pair: pair[0])]
    splits = list(dict.fromkeys(record.split for record in records))
    in_turn = ", with its files in the order of their names" if len(tables) > 1 else ""
    ranges = [RowRange(f"{corpus.name}{in_turn}", _ids(records))]
    for split in splits if len(splits) > 1 else ():
        in_split = [record for record in records if record.split == split]
        ranges.append(RowRange(f"the {split} split of {corpus.name}", _ids(in_split), split=split))
    sizes = [sum(1 for _ in rows_of([table])) for table in tables] if len(tables) > 1 else []
    if sizes and sum(sizes) == len(records):
        remaining = iter(_ids(records))
        for table, size in zip(tables, sizes, strict=True):
            ranges.append(RowRange(table.table.name, list(islice(remaining, size)), file=table.table.name))
    return ranges


def _ids(records: Sequence[Record | Skipped]) -> list[str]:
    return ["" if isinstance(record, Skipped) else record.id for record in records]


def _counting(name: str) -> str:
    """So that dev_2 comes before dev_10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name)


def by_order(outputs: Sequence[ModelOutput], ranges: Sequence[RowRange]) -> tuple[list[str], str]:
    """For the rows of one file, their examples' ids, and what to say of that."""
    file, count = outputs[0].file, len(outputs)
    ranges = _meant_by(file, ranges)
    whole = [rows for rows in ranges if len(rows.ids) == count]
    fitting = whole or [rows for rows in ranges if sum(map(bool, rows.ids)) == count]
    if not fitting:
        raise InputError(
            f"{file} has no ids, so its rows would be matched by order. But it has {count:,} predictions, and "
            f"{_sizes(ranges)}. Give one for each row, under the header 'prediction', or add a column of ids."
        )
    rows = _the_only(fitting, file)
    note = f"{file} has no ids, so its {count:,} predictions were matched by order to the rows of {rows.name}."
    if unusable := rows.ids.count(""):
        note += f" It has {'a' if whole else 'no'} prediction for each of the {unusable:,} that can't be used."
    return rows.ids if whole else list(filter(None, rows.ids)), note


def row_numbers(outputs: Sequence[ModelOutput]) -> list[int | None] | None:
    """Where the ids are numbers, bare or after one word such as `request-`. The first may be a header."""
    found = [_NUMBERED.fullmatch(output.id) for output in outputs]
    if not all(found[1:]) or len({number[1] for number in found if number}) != 1:
        return None
    return [int(number[2]) if number else None for number in found]


def by_number(
    numbers: Sequence[int | None], file: str, ranges: Sequence[RowRange], *, may_be_partial: bool
) -> tuple[list[str], str]:
    """Only a 0, or the last row's number, tells where the counting starts."""
    given = {number for number in numbers if number is not None}
    ranges, first, last = _meant_by(file, ranges), min(given), max(given)
    fitting = [rows for rows in ranges if first in (0, 1) and last - first + 1 == len(rows.ids)]
    if not fitting and may_be_partial and len(ranges) == 1:
        size = len(ranges[0].ids)
        # With rows that can't be used, a shorter count may have left those out.
        if (first == 0 and last < size and all(ranges[0].ids)) or (first > 0 and last == size):
            fitting = list(ranges)
    if not fitting:
        raise InputError(
            f"No id in {file} is in the test set. They look like row numbers, from {first:,} to {last:,}, and "
            f"{_sizes(ranges)}, so it is unclear which rows they mean, and whether they count from 0 or from 1. "
            f"Give a prediction for every row, or ids such as '{next(filter(None, ranges[0].ids))}'."
        )
    rows, start = _the_only(fitting, file), min(first, 1)
    ids = ["" if number is None else rows.ids[number - start] for number in numbers]
    endings = [int(found[0]) for name in rows.ids if (found := re.search(r"\d{1,9}$", name))]
    if given == set(endings) and len(given) == len(endings) and endings != sorted(endings):
        raise InputError(
            f"The numbers in the ids of {file} could be those of rows, or those in the test set's own ids. "
            f"Give the ids as the test set has them, such as '{next(filter(None, rows.ids))}'."
        )
    return ids, f"The ids in {file} were read as row numbers, counted from {start}, in {rows.name}."


def _meant_by(file: str, ranges: Sequence[RowRange]) -> list[RowRange]:
    """A file of a folder counts only if the predictions are named after it, since many have the same length."""
    if not ranges:
        raise InputError(
            f"{file} has none of the corpus's ids, and the corpus's files or rows can be put in more than one order. "
            "Give each prediction its example's id, or its question."
        )
    split = split_in(file)
    named = [rows for rows in ranges if rows.file and _subject(rows.file) and _subject(rows.file) <= _subject(file)]
    named = [rows for rows in named if split_in(rows.file or "") == split] or named
    if named:
        most = max(len(_subject(rows.file or "")) for rows in named)
        return [rows for rows in named if len(_subject(rows.file or "")) == most]
    return [rows for rows in ranges if rows.split == split] or [rows for rows in ranges if not rows.file]


def _subject(file: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", PurePosixPath(file).stem.lower())) - SPLIT_NAMES.keys()


def _the_only(fitting: Sequence[RowRange], file: str) -> RowRange:
    if len({tuple(filter(None, rows.ids)) for rows in fitting}) > 1:
        raise InputError(
            f"By its length, {file} could answer {fitting[0].name} or {fitting[1].name}. "
            "Put the split in the file's name, or give each prediction its example's id."
        )
    return fitting[0]


def _sizes(ranges: Sequence[RowRange]) -> str:
    def size(rows: RowRange) -> str:
        usable = f" ({sum(map(bool, rows.ids)):,} usable)" if "" in rows.ids else ""
        return f"{len(rows.ids):,} rows{usable} in {rows.name}"

    return f"there are {'; '.join(map(size, ranges[:_SIZES_SHOWN]))}"
