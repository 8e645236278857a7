"""The roles that a table's columns can have, and the names that people give them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from zoe.core.errors import InputError

if TYPE_CHECKING:
    from zoe.corpora.mapping.clues import ColumnRole
    from zoe.corpora.mapping.shape import TableShape

USERS = "user customer human client"
ASSISTANTS = "assistant agent bot"
USER_TEXTS = "user_input user_message user_utterance user_query user_turn user_text customer_message"
USER_TEXTS += " customer_reply customer_response customer_text user_reply user_response"
ASSISTANT_TEXTS = "reply assistant_response assistant_message agent_response agent_message agent_reply bot_response"
ASSISTANT_TEXTS += " agent_question agent_text assistant_reply bot_message bot_prompt bot_reply"
SUMMARY_NAMES = ("summary", "highlights", "abstract")

IGNORE = "ignore"  # given like a role, for the columns that no model sees, with commas between them
SPEAKER_NAMES = {*USERS.split(), *ASSISTANTS.split()}
_ALSO_VALUES = {"support", "problem", "goal", "stem", "post"}  # names of columns that are labels or options as often

# Exports that keep a record's own fields inside an object, and the number that a repeated header's copies get.
_AROUND_A_NAME = re.compile(r"^(?:data|fields|row|item|inputs|outputs)\.| \(\d+\)$")
_SAYS_WHEN = re.compile(
    r"(?:.*\.)?(?:collection|annotation|submission)?(?:batch|week|round|wave|date)(?:id|no|nr|num|number|name|of)?"
)


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Without case, spaces or punctuation: ` Conversation ID` is `conversation_id`."""
    return re.sub(r"[\s_\-\ufeff]+", "", name.casefold())


class _Roles(Mapping[str, "ColumnRole"]):
    """Those of any table, and those that the installed shapes declare. Of two with one name, the first."""

    def __getitem__(self, name: str) -> "ColumnRole":
        return _roles_of(_shapes())[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_roles_of(_shapes()))

    def __len__(self) -> int:
        return len(_roles_of(_shapes()))


ROLES = _Roles()


def is_known(name: str) -> bool:
    return plain_name(name) in _known_names(_shapes())


def says_when(name: str) -> bool:
    """A record was collected. Such a column is for comparing batches, and no part of what a model learns from."""
    return bool(_SAYS_WHEN.fullmatch(plain_name(name)))


def by_likelihood(role: "str | ColumnRole", columns: Iterable[str], *, by_inner_names: bool = False) -> list[list[str]]:
    """The columns whose names suit a role, in groups of equally likely ones, the likeliest first."""
    ranked = (ROLES[role] if isinstance(role, str) else role).ranked
    names = {column: plain_name(_AROUND_A_NAME.sub("", column)) for column in columns}
    groups = [[column for column, name in names.items() if name in group] for group in ranked]
    if by_inner_names:
        groups += [[column for column, name in names.items() if group & _inner_names(name)] for group in ranked]
    return [group for group in groups if group]


def _inner_names(name: str) -> set[str]:
    return {name[dot.end() :] for dot in re.finditer(r"\.", name)}


def columns_in(listed: str, columns: Collection[str]) -> list[str]:
    """Of a role that takes several. A column's name may hold a comma itself."""
    names, parts = [], listed.split(",")
    while parts:
        length = next((length for length in range(len(parts), 1, -1) if ",".join(parts[:length]) in columns), 1)
        names.append(",".join(parts[:length]))
        parts = parts[length:]
    return names


def likeliest(role: "str | ColumnRole", columns: Iterable[str]) -> list[str]:
    return next(iter(by_likelihood(role, columns)), [])


def _shapes() -> tuple["TableShape", ...]:
    from zoe.corpora.shapes import SHAPES  # the shapes import this module

    return tuple(SHAPES.values())


@lru_cache(maxsize=1)
def _roles_of(shapes: tuple["TableShape", ...]) -> dict[str, "ColumnRole"]:
    from zoe.corpora.mapping.clues import COMMON_ROLES

    roles = dict(COMMON_ROLES)
    for shape in shapes:
        roles |= {name: role for name, role in shape.column_roles.items() if name not in roles}
    for shape in shapes:
        if unknown := [name for name in shape.roles if name not in roles]:
            raise InputError(f"The shape '{shape.label}' has the role '{unknown[0]}', and no ColumnRole for it.")
    return roles


@lru_cache(maxsize=1)
def _known_names(shapes: tuple["TableShape", ...]) -> set[str]:
    roles = [*_roles_of(shapes).values(), *(role for shape in shapes for role in shape.column_roles.values())]
    names = {name for role in roles for group in role.ranked for name in group}
    # A speaker's name stands in many rows, and so marks none of them as the header.
    return (names - SPEAKER_NAMES - _ALSO_VALUES) | {"prediction", "predictions"}
