"""Whether a downloaded file is what its name says."""

import csv
import gzip
import io
import json
import zipfile
from collections.abc import Callable
from pathlib import PurePath
from xml.etree import ElementTree

import openpyxl
import pyarrow.parquet


def flaw_of(name: str, content: bytes) -> str | None:
    try:
        _read(name, content)
    except Exception as error:  # each parser has errors of its own
        return f"{name} can't be read: {error}"
    return None


def _read(name: str, content: bytes) -> None:
    path = PurePath(name)
    if not content.strip():
        raise ValueError("it is empty")
    if path.suffix == ".gz":
        _read(path.stem, gzip.decompress(content))
    elif path.suffix in _READERS:
        _READERS[path.suffix](content)
    else:
        raise ValueError("its name has no known type")


def _table(content: bytes, delimiter: str) -> None:
    text = io.StringIO(content.decode("utf-8-sig"), newline="")
    header, *rows = csv.reader(text, delimiter=delimiter, strict=True)
    if not rows:
        raise ValueError("it has no rows")
    if any(len(row) > len(header) for row in rows):
        raise ValueError("a row is longer than the header")


def _page(content: bytes) -> None:
    if not content.decode().rstrip().endswith("</html>"):
        raise ValueError("it is cut off")


def _picture(content: bytes) -> None:
    if not content.startswith(b"\x89PNG") or b"IEND" not in content[-12:]:
        raise ValueError("it is no whole PNG")


def _archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not archive.namelist() or archive.testzip():
            raise ValueError("it is empty or damaged")


_READERS: dict[str, Callable[[bytes], object]] = {
    ".csv": lambda content: _table(content, ","),
    ".tsv": lambda content: _table(content, "\t"),
    ".json": json.loads,
    ".jsonl": lambda content: [json.loads(line) for line in content.splitlines()],
    ".xlsx": lambda content: openpyxl.load_workbook(io.BytesIO(content)),
    ".parquet": lambda content: pyarrow.parquet.read_table(io.BytesIO(content)),
    ".html": _page,
    ".png": _picture,
    ".svg": ElementTree.fromstring,
    **dict.fromkeys((".zip", ".docx"), _archive),
    **dict.fromkeys((".md", ".txt", ".tex"), bytes.decode),
}
