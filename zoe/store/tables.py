"""Rows as a file that the person takes away, or as Markdown or LaTeX. Every cell stays text."""

import csv
import io
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.store import files
from zoe.store.files import DiskError
from zoe.store.inputs import require_no_input

FORMATS = (".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".parquet")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# A difference as `Figure` writes it. Its minus is U+2212, which starts no formula.
_GAIN = re.compile(r"\+\d+\.\d+( points)?( \([+−]?[\d.]+ to [+−]?[\d.]+\))?( \*)?")
_LONGEST_CELL = 32_767  # in a workbook

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"${mark}$" for mark in "<>|"},
    **{mark: f"{{{mark}}}" for mark in "[*"},  # after a line's end, they would be read as its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "−": "$-$",
    "α": r"$\alpha$",
}


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"ZOE can't write {path.name}. End the name with one of: {', '.join(FORMATS)}.")
    return path.suffix.lower()


def write_output(path: Path, content: bytes | Iterable[bytes], *, inputs: Iterable[Path] = ()) -> None:
    """`inputs` are for a caller whose files were read in an earlier call."""
    require_no_input(path, inputs)
    with _bad_path_explained(path):
        if isinstance(content, bytes):
            files.write_bytes(path.resolve(), content)
        else:
            _write_parts(path.resolve(), content)


def _write_parts(path: Path, parts: Iterable[bytes]) -> None:
    """Whole or not at all, though it may be too large to hold."""
    with files.writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".zoe-", dir=path.parent) as folder:
            aside = Path(folder, "partial")
            with aside.open("wb") as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            if path.is_file():  # a private file stays private
                shutil.copymode(path, aside)
            files.move(aside, path)


@contextmanager
def output_folder(path: Path, *, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a folder to fill, which then becomes `path`."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        require_no_input(path, inputs)
        raise InputError(f"{path} is not an empty folder. Give a new one, so that nothing is overwritten.")
    with _bad_path_explained(path), files.folder_written_aside(path.resolve(), keep_others=True) as aside:
        yield aside


@contextmanager
def _bad_path_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (IsADirectoryError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from None
    except DiskError as error:
        if isinstance(error.__cause__, PermissionError):
            raise InputError(str(error)) from None
        raise


def looks_like_formula(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_FORMULA.match(cell)) and not re.fullmatch(r"[+-]?[\d.]+", cell)


def table_bytes(
    rows: Sequence[Row], suffix: str, *, for_spreadsheet: bool, columns: Sequence[str] = (), has_header: bool = True
) -> bytes:
    """For a spreadsheet, a CSV cell that would run as a formula gets an apostrophe. For training, it stays as it is."""
    names = list(dict.fromkeys([*columns, *(name for row in rows for name in row)]))
    if suffix == ".json":
        return (_json(rows, indent=1) + "\n").encode(errors="backslashreplace")
    if suffix == ".jsonl":
        return "".join(_json(row) + "\n" for row in rows).encode(errors="backslashreplace")
    if suffix == ".parquet":
        return _parquet(rows, names)
    grid = [[_flat(row.get(name)) for name in names] for row in rows]
    if has_header:
        grid.insert(0, names)
    if suffix == ".xlsx":
        return _workbook(grid)
    if for_spreadsheet:
        grid = [list(map(_inert, row)) for row in grid]
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",").writerows(grid)
    return text.getvalue().encode("utf-8-sig" if for_spreadsheet else "utf-8", errors="replace")


def _inert(cell: Any) -> Any:
    if not looks_like_formula(cell):
        return cell
    return cell.removeprefix("+") if _GAIN.fullmatch(cell) else f"'{cell}"


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str)


def _flat(cell: Any) -> Any:
    return _json(cell) if isinstance(cell, list | dict) else cell


def _parquet(rows: Sequence[Row], names: Sequence[str]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def column(name: str) -> Any:
        cells = [row.get(name) for row in rows]
        try:
            return pa.array(cells)
        except pa.ArrowException:  # it mixes types
            return pa.array([None if cell is None else str(_flat(cell)) for cell in cells])

    content = io.BytesIO()
    pq.write_table(pa.table({name: column(name) for name in names}), content)
    return content.getvalue()


def _unrounded(cell: Any) -> Any:
    """A workbook's numbers have 15 digits, which would make many long ids one."""
    return str(cell) if isinstance(cell, int) and abs(cell) >= 10**15 else cell


def _workbook(grid: Sequence[Sequence[Any]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    texts = (cell for row in grid for cell in row if isinstance(cell, str))
    if len(grid) > 2**20 or any(len(text) > _LONGEST_CELL or ILLEGAL_CHARACTERS_RE.search(text) for text in texts):
        raise InputError("A workbook can't hold this many rows, so long a cell, or control characters. Write .csv.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in grid:
        cells = [WriteOnlyCell(sheet, _unrounded(value)) for value in row]
        for cell in (cell for cell in cells if isinstance(cell.value, str)):
            cell.data_type = "s"  # never a formula
        sheet.append(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def as_markdown(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~!#]", r"\\\g<0>", " ".join(str(text).split()))


def markdown_table(rows: Sequence[Row], caption: str) -> str:
    def line(cells: Iterable[object]) -> str:
        return f"| {' | '.join(map(as_markdown, cells))} |"

    lines = [as_markdown(caption), "", line(rows[0]), "|---" * len(rows[0]) + "|"]
    return "\n".join([*lines, *(line(row.values()) for row in rows), ""])


def latex_table(rows: Sequence[Row], caption: str) -> str:
    def escaped(text: object) -> str:
        return " ".join(str(text).split()).translate(str.maketrans(_LATEX))

    def line(cells: Iterable[object]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table*}",
            r"\centering\small",
            rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
            r"\toprule",
            line(rows[0]),
            r"\midrule",
            *(line(row.values()) for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{escaped(caption)}}}",
            r"\end{table*}",
            "",
        ]
    )
