"""Choose a table's shape, and the roles of its columns. Where two readings are as likely, ask.

Every shape's matcher is asked for a claim, and the best `Fit` wins. Among equal claims, a shape gives way to one that
goes `before` it, and then to one that has every role that the person named. If several are left, the person is asked.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.table import SourceTable, TableRow
from zoe.corpora.mapping.clues import Clues
from zoe.corpora.mapping.column_names import IGNORE, ROLES, columns_in, is_known, likeliest, plain_name
from zoe.corpora.mapping.rows import as_value
from zoe.corpora.mapping.shape import Fit, Header, ShapeClaim, TableShape
from zoe.corpora.mapping.unread import may_hold_options
from zoe.corpora.shapes import SHAPES

_NAME_THE_OPTIONS = (
    "If it holds multiple-choice questions, name their columns with --column options=NAME,NAME and --column answer=NAME"
)
_WITHOUT_A_WINNER = "If there is none and a column only looks like it, give --column ignore=NAME to leave it out"


@dataclass(frozen=True)
class Guess:
    shape: str
    columns: dict[str, str]  # by role
    open_roles: tuple[str, ...]  # which the person must still decide
    question: str | None  # about the rivals, or else about the first of those roles
    offered: Sequence[str]  # the columns to choose from
    ignored: Sequence[str]
    rivals: Sequence[str] = ()  # other shapes that are as likely
    is_certain: bool = False


def guess_mapping(table: SourceTable, given: Mapping[str, str]) -> Guess:
    guess = _guess(Clues(table), given)
    is_settled = guess.rivals or (guess.is_certain and not guess.question)
    if not is_settled and any("." in column for column in table.columns):
        with suppress(InputError):
            inner = _guess(Clues(table, by_inner_names=True), given)
            return inner if not inner.question and (guess.question or inner.is_certain) else guess
    return guess


def _guess(clues: Clues, given: Mapping[str, str]) -> Guess:
    table = clues.table
    said = {role: _columns_named(clues, role, name) for role, name in given.items() if role != IGNORE}
    ignored = [name for name in _columns_listed(clues, given.get(IGNORE, "")) if name not in said.values()]
    if said.get("dialogue"):
        clues = Clues(table, said["dialogue"], clues.by_inner_names)

    def header_of(shape: TableShape, settled: Mapping[str, str]) -> Header:
        taken = {name for listed in settled.values() for name in columns_in(listed, clues.columns)}
        free = [column for column in clues.columns if column not in taken and column not in ignored]
        return Header(clues, settled, free, shape.column_roles)

    claims = {}
    for name, shape in SHAPES.items():
        with SHAPES.blaming(name):
            if claim := shape.match(header_of(shape, said)):
                claims[name] = replace(claim)  # which fails on what is no claim
    named = [role for role, column in said.items() if column]
    name, *rivals = _best(claims, named)
    shape = SHAPES[name]
    if shape.meanings and len(meant := [role for role in named if role in shape.meanings.roles]) > 1:
        raise InputError(f"The roles {' and '.join(meant)} rule each other out. Give one of them.")
    if unused := [role for role in named if role not in shape.roles]:
        raise InputError(f"{table.name} reads as '{shape.label.lower()}', which has no role '{unused[0]}'.")
    columns, questions = _assigned(shape, header_of(shape, {**said, **claims[name].columns}))
    question = _which_shape([name, *rivals]) if rivals else next(iter(questions.values()), None)
    if question and "options" not in shape.roles and may_hold_options(clues):
        question = f"{question}. {_NAME_THE_OPTIONS}"
    asked = question and f"In {table.name}, {question}. {_offer(clues)}"
    return Guess(
        name, columns, tuple(questions), asked, clues.columns, ignored, rivals, claims[name].fit == Fit.CERTAIN
    )


def _best(claims: Mapping[str, ShapeClaim], named: Sequence[str]) -> list[str]:
    best_fit = max(claim.fit for claim in claims.values())
    tied = [name for name, claim in claims.items() if claim.fit == best_fit]
    giving_way = {behind for name in tied for behind in _behind(name)}
    tied = [name for name in tied if name not in giving_way] or tied  # two plug-ins may each go before the other
    return [name for name in tied if set(named) <= set(SHAPES[name].roles)] or tied


def _behind(name: str) -> set[str]:
    behind: set[str] = set()
    waiting = list(SHAPES[name].before)
    while waiting:
        other = waiting.pop()
        if other in SHAPES and other not in behind:
            behind.add(other)
            waiting += SHAPES[other].before
    return behind


def _which_shape(names: Sequence[str]) -> str:
    ways = []
    for name in names:
        shape = SHAPES[name]
        shared = {role for other in names if other != name for role in SHAPES[other].roles}
        role = next((role for role in shape.roles if role not in shared), shape.roles[0])
        ways.append(f"--column {role}=NAME for '{shape.label.lower()}'")
    return f"the columns fit more than one shape. Say which with {', or '.join(ways)}"


def _assigned(shape: TableShape, header: Header) -> tuple[dict[str, str], dict[str, str]]:
    """The columns, and the questions that are left, both by role."""
    has_dialogues = "dialogue" in header.found
    if "time" in header.found and all(map(header.clues.is_row_number, header.candidates("turn"))):
        header = replace(header, said={"turn": "", **header.said})
    columns, questions = {}, {}
    for role in shape.roles:
        found = [] if role in ("turn", "time") and not has_dialogues else header.candidates(role)
        if len(found) == 1 or (found and shape.column_role(role).first_will_do):
            columns[role] = found[0]
            header = replace(header, free=[column for column in header.free if column != found[0]])
        elif found:
            questions[role] = (
                f"{' and '.join(map(repr, found))} could each be the {role}. Say which with --column {role}=NAME"
            )
    for role in (*shape.required, *shape.also_needs(header, columns)):
        if role not in columns:
            missing = f"no column has a usual English name for the {role}. Say which it is with --column {role}=NAME"
            questions.setdefault(role, f"{missing}. {_WITHOUT_A_WINNER}" if role == "winner" else missing)
    return columns, {role: questions[role] for role in shape.roles if role in questions}


def with_objects_unfolded(table: SourceTable) -> SourceTable:
    """A cell that spells out SQuAD's `answers` gives the columns that the same object has in JSON."""
    inner: dict[str, list[str]] = {}
    roles = [role for shape in SHAPES.values() for role in shape.column_roles.values() if role.in_objects]
    for column in table.columns:
        values = (as_value(row.cells.get(column)) for row in table.sample[:20])
        keys = list(dict.fromkeys(key for value in values if isinstance(value, dict) for key in value))
        if any(likeliest(role, [f"{column}.{key}"]) for key in keys for role in roles):
            inner[column] = keys
    if not inner:
        return table

    def unfolded(row: TableRow) -> TableRow:
        cells: dict[str, Any] = {}
        for column, cell in row.cells.items():
            value = as_value(cell) if column in inner else None
            if isinstance(value, dict):
                cells |= {f"{column}.{key}": item for key, item in value.items()}
            else:
                cells[column] = cell
        return row._replace(cells=cells)

    names = [[f"{column}.{key}" for key in inner[column]] if column in inner else [column] for column in table.columns]
    columns = tuple(name for group in names for name in group)
    return replace(table, columns=columns, read=lambda: map(unfolded, table.read()), lines=None)


def _columns_listed(clues: Clues, listed: str) -> list[str]:
    """A column's name may hold a comma itself."""
    rest = f",{listed},"
    with_commas = [name for name in clues.columns if "," in name and f",{name}," in rest]
    for name in with_commas:
        rest = rest.replace(f",{name},", ",")
    return with_commas + [_column_named(clues, IGNORE, name) for name in rest.split(",") if name.strip()]


def _columns_named(clues: Clues, role: str, name: str) -> str:
    """For a role that takes several, an object stands for its fields."""
    if role not in ROLES or not ROLES[role].takes_several or not name:
        return _column_named(clues, role, name)
    inside = [column for column in clues.columns if plain_name(column).startswith(f"{plain_name(name)}.")]
    if inside and name not in clues.columns:
        texts = [column for column in inside if plain_name(column).endswith(".text")]
        return ",".join(likeliest(role, inside) or texts or inside)
    listed = (part if part in clues.columns else part.strip() for part in columns_in(name, clues.columns))
    return ",".join(_column_named(clues, role, part) for part in listed if part)


def _column_named(clues: Clues, role: str, name: str) -> str:
    if role not in (*ROLES, IGNORE):
        raise InputError(f"There is no role '{role}'. Choose from: {', '.join(ROLES)}, {IGNORE}.")
    if not name or name in clues.columns:
        return name
    wanted = plain_name(name)
    same = [column for column in clues.columns if plain_name(column) == wanted]
    fields = [column for column in clues.columns if plain_name(column).endswith(f".{wanted}")]
    inside = [column for column in clues.columns if plain_name(column).startswith(f"{wanted}.")]
    inside = inside if role == IGNORE else likeliest(role, inside)
    for found in (same[:1], fields, inside):
        if len(found) == 1:
            return found[0]
    raise InputError(f"{clues.table.name} has no column '{name}'. {_offer(clues)}")


def _offer(clues: Clues) -> str:
    table, names = clues.table, [column[:40] for column in clues.columns[:30]]
    if len(clues.columns) > len(names):
        names.append("…")
    offer = f"Its columns are: {', '.join(names)}."
    if table.layout.header_row and not any(map(is_known, table.columns)):
        return f"{offer} If those are a record, give --no-header; if the names stand in another row, --header-row N."
    return offer
