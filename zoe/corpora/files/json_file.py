"""JSON and JSON Lines: their tables, and the checks that turn a misshapen file into one clear message."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import from_json

from zoe.core.errors import InputError
from zoe.corpora.files import limits
from zoe.corpora.files.members import UNSPLIT, Member, lines_of, split_in
from zoe.corpora.files.table import Layout, Orient, SourceTable, object_table, text_of
from zoe.corpora.mapping.column_names import is_known, likeliest

T = TypeVar("T")

Keys = tuple[str, ...]
Text = Annotated[str, AfterValidator(text_of)]

_LONG = 4000  # characters, from which on to count brackets takes longer than to look at the values
_USUAL_KEYS = ("data", "items", "records", "rows", "examples", "questions", "instances", "results", "samples", "pairs")
_LABEL_STUDIO_LISTS = ("annotations", "completions", "predictions", "drafts")


class JsonModel(BaseModel):
    """The fields that a reader needs. Others are ignored, and a number may stand for text."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


@dataclass(frozen=True)
class JsonFile:
    member: Member
    content: Any = field(repr=False)

    @property
    def split(self) -> str:
        return self.member.split

    def parse(self, shape: type[T], format_name: str) -> T:
        try:
            return TypeAdapter(shape).validate_python(self.content)
        except ValidationError as error:
            problem = error.errors()[0]
            place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"]).lstrip(".")
            expected = problem["msg"].removeprefix("Input ").split(" or instance of")[0]
            cause = "is missing" if problem["type"] == "missing" else expected
            raise InputError(f"{self.member.name} looks like {format_name}, but {place} {cause}.") from None


def open_json(member: Member) -> JsonFile:
    member.require_fits_in_memory()
    with member.open_text() as file:
        text = file.read().removesuffix("\x1a")
    content = parse_json(text, member.name)
    if 4 * len(text) > limits.MAX_RECORD_BYTES and any(map(limits.is_too_long, texts_in(content))):
        raise limits.cell_too_large(member.name)
    return JsonFile(member, content)


def texts_in(value: Any) -> Iterator[str]:
    """Every string in a value, at any depth."""
    for level in _levels(value):
        yield from (item for item in level if isinstance(item, str))


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    try:
        value = _loads(text)
    except json.JSONDecodeError as error:
        line = first_line + text.rstrip().count("\n", 0, error.pos)
        raise InputError(f"{name}, line {line}: not valid JSON ({error.msg}, column {error.colno}).") from None
    except ValueError:
        raise InputError(f"{name}, line {first_line}: a number has thousands of digits.") from None
    except RecursionError:
        pass
    else:
        is_shallow = _is_flat(value) if len(text) > _LONG else text.count("[") + text.count("{") < limits.MAX_NESTING
        if is_shallow or not any(islice(_levels(value), limits.MAX_NESTING, None)):
            return value
    raise InputError(f"{name}, line {first_line}: the JSON nests deeper than the limit of {limits.MAX_NESTING} levels.")


def _loads(text: str) -> Any:
    """Pydantic's parser is several times faster, but it is stricter, and may hold a second copy of the text."""
    if len(text) < limits.MB:
        try:
            return from_json(text, cache_strings="keys")
        except (ValueError, TypeError):
            pass
    return json.loads(text, strict=False)


def _is_flat(value: Any) -> bool:
    return isinstance(value, dict) and {dict, list}.isdisjoint(map(type, value.values()))


def _levels(value: Any) -> Iterator[list[Any]]:
    """The value, then what it holds, then what those hold."""
    level = [value]
    while level:
        yield level
        containers = (item for item in level if isinstance(item, dict | list))
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]


def is_json_lines(member: Member) -> bool:
    """Its first line is a whole value, and more follows."""
    with member.open_text() as text:
        first, *rest = islice(filter(str.strip, iter(partial(text.readline, limits.MAX_RECORD_BYTES), "")), 2)
    if len(first) >= limits.MAX_RECORD_BYTES:  # too long to tell
        return member.suffix in (".jsonl", ".ndjson")
    try:
        return bool(rest) and isinstance(json.loads(first, strict=False), dict | list)
    except (ValueError, RecursionError):
        return False


def read_json_lines(member: Member) -> SourceTable:
    def objects(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
        for number, line in lines:
            if line := line.lstrip("\ufeff").strip():
                yield number, parse_json(line, member.name, number)

    return object_table(
        objects,
        lines=lambda: enumerate(lines_of(member), start=1),
        name=member.name,
        layout=Layout(format="json_lines", member=member),
        split=member.split,
        digest=member.digest,
        kind_of_file="JSON Lines",
    )


def tables_in(file: JsonFile) -> list[SourceTable]:
    """A list of records, on its own or under keys such as one for each split. A lone object is one record."""
    orient, lists = _lists_in(file.content)
    fields_of_splits = [records[0].keys() for keys, records in lists.items() if _split_in(keys) != UNSPLIT]

    def split_of(keys: Keys) -> str:
        if _split_in(keys) != UNSPLIT:
            return _split_in(keys)
        return keys[-1].lower() if fields_of_splits and lists[keys][0].keys() in fields_of_splits else file.split

    tables = [
        object_table(
            partial(_numbered, records),
            name=f"{file.member.name}, {'.'.join(keys)}" if keys else file.member.name,
            layout=Layout(format="json", member=file.member, records_path=keys, orient=orient),
            split=split_of(keys),
            digest=file.member.digest,
            kind_of_file="JSON",
        )
        for keys, records in lists.items()
    ]
    if file.member.size > limits.MAX_RECORD_BYTES:
        for table in tables:
            _check_lists(table)
    return tables


def _split_in(keys: Keys) -> str:
    return split_in("/".join(keys))


def _check_lists(table: SourceTable) -> None:
    """A list of texts is one cell, too."""
    for row in table.read():
        lists = (cell for cell in row.cells.values() if isinstance(cell, list))
        if any(sum(map(len, texts_in(cell))) > limits.MAX_RECORD_BYTES for cell in lists):
            raise limits.cell_too_large(f"{table.name}, {row.place}")


def _lists_in(content: Any) -> tuple[Orient, dict[Keys, list[Any]]]:
    if isinstance(content, list):
        return "records", {(): content}
    if isinstance(content, dict):
        if nested := {(key,): value for key, value in content.items() if _holds_records(key, value)}:
            return "records", dict(nested.items())
        orient, rows = _from_data_frame(content)
        if rows:
            return orient, {(): rows}
        if deeper := dict(_deeper_lists(content, ())):
            return "records", deeper
        for keys, held in (((), content), *(((key,), content[key]) for key in _USUAL_KEYS if key in content)):
            if _are_records_by_id(held):
                return "index", {keys: list(held.values())}
    return "single", {(): [content]}


def _deeper_lists(content: dict[str, Any], above: Keys) -> Iterator[tuple[Keys, list[Any]]]:
    """Only under a usual key or a split's name, since one record may hold lists of objects too."""
    for key, value in content.items():
        if isinstance(value, dict):
            yield from _deeper_lists(value, (*above, key))
        elif (key.lower() in _USUAL_KEYS or split_in(key) != UNSPLIT) and _holds_records(key, value):
            yield (*above, key), value


def _are_records_by_id(held: Any) -> bool:
    if not isinstance(held, dict) or len(held) < 2 or not all(isinstance(value, dict) for value in held.values()):
        return False
    shared = set.intersection(*map(set, held.values()))
    return any(map(is_known, shared)) and not any(is_known(key) or split_in(key) != UNSPLIT for key in held)


def _holds_records(key: str, value: Any) -> bool:
    """Not so one record's own messages, passages or annotations, unless each of them names or holds a dialogue."""
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    fields = value[0].keys()
    if key in _LABEL_STUDIO_LISTS and "result" in fields:
        return False
    if _is_chat(value):
        return False
    if likeliest("messages", [key]):
        return any(likeliest(role, list(fields)) for role in ("dialogue", "messages"))
    return not any(likeliest(role, [key]) for role in ("passages", "target", "options"))


def _is_chat(value: Any) -> bool:
    """Bare messages, with no field that could tell one dialogue from another."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and first.keys() - {"name"} in ({"role", "content"}, {"from", "value"})


def _from_data_frame(content: dict[str, Any]) -> tuple[Orient, list[Any]]:
    """The layouts that pandas and `datasets` write a table in, other than a list of records."""
    values = list(content.values())
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):
        names = list(map(str, content["columns"]))
        return "split", [
            dict(zip(names, row, strict=False)) if isinstance(row, list) else None for row in content["data"]
        ]
    if values and all(isinstance(value, dict) for value in values):
        if all(map(str.isdigit, content)):
            return "index", values
        if all(map(str.isdigit, values[0])):
            return "columns", [{column: cells.get(row) for column, cells in content.items()} for row in values[0]]
    if any(map(_is_chat, values)):
        return "single", []
    if len(values) > 1 and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return "list", [dict(zip(content, row, strict=True)) for row in zip(*values, strict=True)]
    return "single", []


def _numbered(records: list[Any]) -> Iterator[tuple[int, Any]]:
    return ((number, record) for number, record in enumerate(records, start=1) if record is not None)
