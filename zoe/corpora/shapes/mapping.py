"""Guess a table's shape and the roles of its columns. Where two readings are as likely, ask."""

from collections.abc import Mapping
from dataclasses import dataclass

from zoe.corpora.column_names import ROLES, SUMMARY_NAMES, likeliest, plain_name
from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.table import Table, text_of
from zoe.corpora.shapes import SHAPES
from zoe.corpora.shapes.messages import looks_like_a_dialogue
from zoe.corpora.speakers import KNOWN_SPEAKERS, name_key
from zoe.errors import InputError

# A role that only one shape has decides it.
_DECIDING = {
    "prime": "primed",
    "messages": "messages",
    "speaker": "turns",
    "passages": "passages",
    "document": "document",
}
_LABELLED_ONLY = ("label", "text_pair")


@dataclass(frozen=True)
class Guess:
    shape: str
    columns: dict[str, str]  # by role
    open_roles: tuple[str, ...]  # which the person must still decide
    question: str | None  # about the first of those


def guess_mapping(table: Table, given: Mapping[str, str]) -> Guess:
    chosen = {role: _column_named(table, role, name) for role, name in given.items()}
    free = [column for column in table.columns if column not in chosen.values()]

    def candidates(role: str) -> list[str]:
        if role in chosen:
            return [chosen[role]] if chosen[role] else []
        return [column for column in likeliest(role, free) if _suits(table, role, column)] or _by_content(
            table, role, free
        )

    has = {role for role in ROLES if candidates(role)}
    shape = _shape(has, {role for role in chosen if chosen[role]}, candidates("question"))
    if unused := [role for role in chosen if chosen[role] and role not in SHAPES[shape].roles]:
        raise InputError(f"{table.name} reads as '{SHAPES[shape].label.lower()}', which has no role '{unused[0]}'.")
    if shape == "labelled" and not chosen.keys() & {"text", "text_pair"} and "text_pair" not in has:
        pair = candidates("question") + candidates("text")
        if len(pair) == 2:  # as in QNLI
            chosen |= {"text": pair[0], "text_pair": pair[1]}
    if shape == "primed" and "text" not in has and len(responses := candidates("target")) == 1:
        chosen["text"] = responses[0]

    columns, questions = {}, {}
    for role in SHAPES[shape].roles:
        found = candidates(role)
        if len(found) == 1 or (found and role == "id"):
            columns[role] = found[0]
            free = [column for column in free if column != found[0]]
        elif found:
            questions[role] = (
                f"{' and '.join(map(repr, found))} could each be the {role}. Say which with --column {role}=NAME"
            )
        elif role in SHAPES[shape].required or (role == "question" and role not in chosen and not _is_summary(columns)):
            questions[role] = (
                f"no column has a usual English name for the {role}. Say which it is with --column {role}=NAME"
            )
    asked = (f"In {table.name}, {question}. Its columns are: {_listed(table)}." for question in questions.values())
    return Guess(shape, columns, tuple(questions), next(asked, None))


def _shape(has: set[str], given: set[str], questions: list[str]) -> str:
    for role, shape in _DECIDING.items():
        if role in given:
            return shape
    if given & set(_LABELLED_ONLY):
        return "labelled"
    if "prime" in has and "label" not in has:
        return "primed"
    if "messages" in has and "text" not in given:
        return "messages"
    if "speaker" in has and "question" not in has:
        return "turns"
    if "text" in given:
        return "labelled"
    if "passages" in has:
        return "passages"
    is_grounded = has >= {"document", "target"} and (bool(questions) or "label" not in has or "text" not in has)
    if is_grounded or given & {"question", "target"} or (has & {"document", "target"} and not has & {"text", "label"}):
        return "document"
    return "document" if has >= {"document", "question"} and "label" not in has else "labelled"


def _is_summary(columns: Mapping[str, str]) -> bool:
    return plain_name(columns.get("target", "")) in SUMMARY_NAMES


def _suits(table: Table, role: str, column: str) -> bool:
    """Some names are too common to go by alone."""
    cells = [cell for row in table.sample if text_of(cell := row.cells.get(column)).strip()]
    if role == "messages":
        return 2 * sum(map(looks_like_a_dialogue, cells)) > len(cells)
    if role == "speaker" and plain_name(column) != "speaker" and not likeliest("dialogue", list(table.columns)):
        return 2 * sum(name_key(text_of(cell)) in KNOWN_SPEAKERS for cell in cells) > len(
            cells
        )  # not a review's author
    if role == "passages" and plain_name(column) in ("options", "candidates"):
        return not likeliest("document", list(table.columns))  # else they are a multiple-choice question's answers
    if role == "split" and plain_name(column) != "split":
        return bool(cells) and all(text_of(cell).strip().lower() in SPLIT_NAMES for cell in cells)
    return True


def _by_content(table: Table, role: str, free: list[str]) -> list[str]:
    if role != "messages" or any(likeliest(other, free) for other in ("label", "target", "speaker")):
        return []
    return [column for column in free if _suits(table, role, column)]


def _column_named(table: Table, role: str, name: str) -> str:
    if role not in ROLES:
        raise InputError(f"There is no role '{role}'. Choose from: {', '.join(ROLES)}.")
    if not name or name in table.columns:
        return name
    for column in table.columns:
        if plain_name(column) == plain_name(name):
            return column
    raise InputError(f"{table.name} has no column '{name}'. Its columns are: {_listed(table)}.")


def _listed(table: Table) -> str:
    shown = ", ".join(column[:40] for column in table.columns[:30])
    return shown + ", …" * (len(table.columns) > 30)
