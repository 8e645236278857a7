"""A table's rows, read by role, and the lists and objects that their cells spell out."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

from zoe.core.records import Record
from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.table import KeyPath, SourceTable, TableRow, text_of
from zoe.corpora.mapping.column_names import columns_in

_MOST_CHARACTERS = 8_000_000  # Python's parser needs some hundred bytes for each token
# A string, a number or a closing bracket, with the space after it where another item follows without a comma.
_ITEM_END = re.compile(r"""(?s)(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[\w.]++|[\])}])(\s+(?=['"{\[(\w-]))?""")
_WRAPPERS = re.compile(r"(?:(?:np|numpy)\.)?(?:array|list|str_|bool_?|u?int\d+|float\d+)")
_NAMED_VALUES = {"nan": None, "np.nan": None, "null": None, "true": True, "false": False}
_NAMED_VALUES |= {"np.True_": True, "np.False_": False}


@dataclass(frozen=True)
class MappedTable:
    table: SourceTable
    columns: Mapping[str, str]  # by role
    ignored: Sequence[str] = ()  # the columns that the person left out

    @cached_property
    def taken(self) -> set[str]:
        """The columns that have a role."""
        return {name for listed in self.columns.values() for name in columns_in(listed, self.table.columns)}

    @property
    def free(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.taken and name not in self.ignored]


class TextPlace(NamedTuple):
    """Where a text stands in a row: a range of the string that `path` leads to in a cell."""

    column: str
    path: KeyPath
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class MappedRow:
    source: MappedTable
    row: TableRow
    number: int  # among the table's rows, so that a title or an empty line changes no id
    index: int = 0  # among all the corpus's rows, from 0

    def has(self, role: str) -> bool:
        return role in self.source.columns

    def cell(self, role: str) -> Any:
        columns = self.source.columns
        return self.row.cells.get(columns[role]) if role in columns else None

    def text(self, role: str) -> str:
        return as_text(self.cell(role))

    def name(self, role: str) -> str | None:
        return (self.text(role).strip() or None) if role in self.source.columns else None

    def places(self, *roles: str) -> list[TextPlace]:
        """The text in each role's cell, or each text of a list."""
        places = []
        for role in filter(self.has, roles):
            column, cell = self.source.columns[role], self.cell(role)
            if isinstance(cell, list):
                places += [whole_text(column, item, (index,)) for index, item in enumerate(cell)]
            elif isinstance(cell, str):
                places.append(whole_text(column, cell))
        return places

    @property
    def split(self) -> str:
        named = (self.name("split") or self.source.table.split).lower()
        return SPLIT_NAMES.get(named, named)

    @property
    def id(self) -> str:
        return self.name("id") or f"{self.source.table.split}-{self.number}"

    @property
    def place(self) -> str:
        return f"{self.source.table.name}, {self.row.place}"


# From tables and their records to each row, with the texts that a repair may change. The changes go back to those
# places in the person's own files, and all else stays as it is.
Writer = Callable[[Sequence[MappedTable], Iterable[Record]], Iterator[tuple[MappedRow, list[TextPlace]]]]


def cell_writer(*roles: str, lists: Sequence[str] = ()) -> Writer:
    """For a shape whose texts are whole cells, or the items of `lists`, which a spreadsheet's cell may spell out."""

    def items(row: MappedRow) -> list[TextPlace]:
        return [
            whole_text(row.source.columns[role], item, (index,))
            for role in lists
            for index, item in enumerate(as_list(row.cell(role)) or ())
            if isinstance(item, str)
        ]

    return lambda tables, records: ((row, row.places(*roles) + items(row)) for row in rows_of(tables))


def whole_text(column: str, cell: Any, path: KeyPath = ()) -> TextPlace:
    text = cell if isinstance(cell, str) else as_text(cell)
    return TextPlace(column, path, 0, len(text), text)


def rows_of(tables: Sequence[MappedTable]) -> Iterator[MappedRow]:
    indices = count()
    for source in tables:
        rows = filter(has_cells, source.table.read())
        yield from (MappedRow(source, row, number, next(indices)) for number, row in enumerate(rows, start=1))


def has_cells(row: TableRow) -> bool:
    for cell in row.cells.values():  # noqa: SIM110 (several times faster than `any`)
        if cell not in (None, ""):
            return True
    return False


def as_text(cell: Any) -> str:
    """With one kind of line end, whichever system saved the file."""
    text = text_of(cell)
    return text.replace("\r\n", "\n") if "\r" in text else text  # one character is far quicker to look for


def as_list(cell: Any) -> list[Any] | None:
    """A list, also one that a spreadsheet holds as JSON or as pandas prints it."""
    value = as_value(cell)
    return value if isinstance(value, list) else None


def split_at(text: str, separator: str) -> list[str]:
    """A rule such as `---` must stand alone, and so splits no Markdown table."""
    if not re.fullmatch(r"[-=#*]{3,}", separator):
        return text.split(separator)
    rule = re.escape(separator)
    return re.split(rf"(?m)^[ \t]*{rule}[ \t]*$" if "\n" in text else rf"\s{rule}\s", text)


def as_number(cell: Any) -> float | None:
    try:
        number = float(text_of(cell))
    except ValueError:
        return None
    return number if abs(number) < 2**53 else None


def as_value(cell: Any) -> Any:
    """The list or object that a cell spells out, or else the cell itself."""
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "{", "array([")):
        return cell
    for parse in (partial(json.loads, strict=False), _from_python):
        try:
            value = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return value if isinstance(value, list | dict) else cell
    return cell


def _from_python(text: str) -> Any:
    if len(text) > _MOST_CHARACTERS or not text.endswith(("]", "}", ")")):
        return None
    # NumPy prints its arrays without commas, and Python would join their strings into one.
    with_commas = _ITEM_END.sub(lambda match: f"{match[0]}," if match[1] else match[0], text)
    with warnings.catch_warnings(action="ignore"):  # about unknown escapes
        return _value_of(ast.parse(with_commas, mode="eval").body)


def _value_of(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None):
            return node.value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.List() | ast.Tuple() | ast.Set():
            return [_value_of(item) for item in node.elts]
        case ast.Dict():
            return {_value_of(key): _value_of(value) for key, value in zip(node.keys, node.values, strict=True)}
        case ast.Call(args=[content]) if _WRAPPERS.fullmatch(ast.unparse(node.func)):
            return _value_of(content)
        case ast.Name() | ast.Attribute() if ast.unparse(node) in _NAMED_VALUES:
            return _NAMED_VALUES[ast.unparse(node)]
    raise ValueError("not a plain value")
