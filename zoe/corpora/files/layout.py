"""Where a table lies in its source, so that a changed cell can be written back in place."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from zoe.corpora.files.members import Member

KeyPath = tuple[str | int, ...]
Format = Literal["delimited", "workbook", "json_lines", "json", "parquet", "dataset", "frame"]
# How a JSON document holds its rows: a list of records, one record, or one of pandas' ways.
Orient = Literal["records", "single", "split", "index", "columns", "list"]


@dataclass(frozen=True, kw_only=True)
class Layout:
    format: Format
    member: Member | None = None  # a data set or a frame has none
    dialect: Mapping[str, Any] = field(default_factory=dict)  # the arguments of `csv.reader`
    header_row: int | None = None  # as a row's number
    column_numbers: tuple[int, ...] = ()  # of each column in a grid, from 1
    sheet: str | None = None  # or the name of a data set's split
    dataset: str | Path | None = None  # a Hub id, or a folder from `save_to_disk`
    data: Any = field(default=None, repr=False, compare=False)  # the `Dataset` or the pandas frame
    records_path: KeyPath = ()  # from the top of a JSON document
    orient: Orient = "records"
