"""Ask what shape a table has, and which column plays each role. The answer is what `--column` would say."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import streamlit as st

from zoe.core.errors import InputError
from zoe.corpora.files.table import SourceTable
from zoe.corpora.mapping.arbiter import Guess, guess_mapping
from zoe.corpora.mapping.column_names import IGNORE, ROLES, columns_in
from zoe.corpora.mapping.other_texts import takes_a_pair, text_columns
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.mapping.shape import Meanings, TableShape, Vouch
from zoe.corpora.reading import Hints, typed_separator
from zoe.corpora.shapes import SHAPES
from zoe.ui.state.inputs import kept

FIELD_WIDTH = 164

_NONE = "(none)"
# To say that these have no column is to vouch for something, so a guess that is left alone doesn't say it.
# The same goes for the role of a shape's `Vouch`.
_VOUCHED_FOR = ("turn", "time")


class OpenRoles(InputError):
    """Nothing is wrong with the file: the person has yet to choose."""


def ask_columns(source: SourceTable, start: Hints, scope: str) -> Hints:
    """Raises its question while the shape or a role is open."""
    unaided = guess = guess_mapping(source, {})
    # A kept form denied every other role, and the plug-in that had one of them may be gone.
    said = {role: column for role, column in start.columns.items() if column or role in ROLES}
    with suppress(InputError):  # they may be the columns of another sheet or header
        guess = guess_mapping(source, said)
    fields = st.container(horizontal=True)
    with fields:
        name = _ask_shape(guess, scope)
    shape, scope = SHAPES[name], f"{name} {scope}"
    ticks = st.container(horizontal=True)
    rest = st.expander("More columns", type="compact").container(horizontal=True)
    guessed = MappedTable(source, guess.columns, guess.ignored)
    doubts = {role: shape.column_role(role).is_in_doubt for role in shape.roles}
    doubted = [
        role for role, is_in_doubt in doubts.items() if is_in_doubt and role not in said and is_in_doubt(guessed)
    ]
    open_roles = guess.open_roles if name == guess.shape else set(shape.required) - guess.columns.keys()
    chosen: dict[str, str | None] = {}
    meanings = shape.meanings
    for role in (role for role in shape.roles if not meanings or role not in meanings.roles):
        is_shown = role in (*open_roles, *shape.required, *guess.columns) or shape.column_role(role).is_prominent
        with fields if is_shown else rest:
            chosen[role] = _ask_role(role, shape, guess, scope, is_open=role in open_roles, is_doubted=role in doubted)
    if meanings and (column := chosen[meanings.of]):
        with fields:
            chosen |= dict.fromkeys(_ask_meaning(meanings, said, scope), column)
    confirmed = [role for role in shape.roles if (doubts[role] and role in said) or (role in doubted and chosen[role])]
    chosen |= {role: guess.columns[role] for role in doubted if chosen[role] is None}
    with fields:
        separator = _ask_separator(shape, start, scope)
    if unchosen := [role for role, column in chosen.items() if column is None]:
        raise _question(unchosen)

    named = {role: column for role, column in chosen.items() if column}
    stated = _stated(source, shape, named)
    with ticks:
        vouched = _ask_to_vouch(shape.vouch, stated, start, scope)
        vouched |= _ask_to_ignore(shape, MappedTable(source, named), guess.ignored, scope)
        if shape.separator == "guessed" and _ask_if_plain(start, scope):
            separator = ""
    if still_open := guess_mapping(source, stated).open_roles:
        raise _question(still_open)
    if name == unaided.shape and named == unaided.columns and not unaided.question:
        # Each file of a folder may have its own names.
        stated = {role: named[role] for role in confirmed if role in named}
    return Hints(stated | vouched, separator=separator)


def _ask_shape(guess: Guess, scope: str) -> str:
    name = st.selectbox(
        "Shape",
        list(SHAPES),
        index=None if guess.rivals else list(SHAPES).index(guess.shape),
        format_func=lambda name: SHAPES[name].label,
        placeholder="Choose",
        help="  \n".join(f"**{known.label}**: {known.description}." for known in SHAPES.values()),
        width=2 * FIELD_WIDTH + 16,
        **kept(f"shape {scope}"),
    )
    if name is None:
        labels = (f"“{SHAPES[rival].label}”" for rival in (guess.shape, *guess.rivals))
        raise OpenRoles(f"Which shape has it: {' or '.join(labels)}?")
    return str(name)


def _ask_role(role: str, shape: TableShape, guess: Guess, scope: str, *, is_open: bool, is_doubted: bool) -> str | None:
    """A column's name, an empty one for none, or None while the person hasn't said."""
    if shape.column_role(role).takes_several:
        guessed = columns_in(guess.columns[role], guess.offered) if role in guess.columns else []
        names = st.multiselect(
            role.replace("_", " ").capitalize(),
            guess.offered,
            guessed,
            placeholder="Choose",
            help="One column that holds them all, or a column for each, in their order.",
            width=2 * FIELD_WIDTH + 16,
            **kept(f"columns {role} {scope}"),
        )
        return ",".join(names) or (None if role in shape.required else "")
    options = list(guess.offered) if role in shape.required else [_NONE, *guess.offered]
    name = st.selectbox(
        role.replace("_", " ").capitalize(),
        options,
        index=None if is_doubted or is_open else options.index(guess.columns.get(role, _NONE)),
        placeholder=f"{guess.columns[role]}?" if is_doubted else "Choose",
        width=FIELD_WIDTH,
        **kept(f"column {role} {scope}"),
    )
    return "" if name == _NONE else name


def _ask_meaning(meanings: Meanings, said: Mapping[str, str], scope: str) -> list[str]:
    """The role that the person chose, if any."""
    options = ["", *meanings.roles]
    role = st.selectbox(
        meanings.label,
        options,
        index=next((place for place, role in enumerate(options) if said.get(role)), 0),
        format_func=lambda role: meanings.roles.get(role, "Detected"),
        width=FIELD_WIDTH,
        **kept(f"meaning {scope}"),
    )
    return [role] if role else []


def _question(roles: Collection[str]) -> OpenRoles:
    return OpenRoles(f"Which column holds the {' and which the '.join(roles).replace('_', ' ')}?")


def _stated(source: SourceTable, shape: TableShape, named: Mapping[str, str]) -> dict[str, str]:
    """Every other role is denied, so that nothing is guessed: neither another shape nor a column that was cleared."""
    vouched = [shape.vouch.role] if shape.vouch else []
    unsaid = [role for role in (*_VOUCHED_FOR, *vouched) if role in shape.roles and role not in named]
    stated = {role: named.get(role, "") for role in ROLES if role not in unsaid}
    guess = guess_mapping(source, stated)
    return stated | {role: "" for role in unsaid if role in (*guess.columns, *guess.open_roles)}


def _ask_to_vouch(vouch: Vouch | None, stated: Mapping[str, str], start: Hints, scope: str) -> dict[str, str]:
    if vouch is None or vouch.role in stated or not stated.get(vouch.beside):
        return {}
    is_ticked = st.checkbox(vouch.label, start.denies(vouch.role), help=vouch.help, **kept(f"vouch {scope}"))
    return {vouch.role: ""} if is_ticked else {}


def _ask_to_ignore(shape: TableShape, source: MappedTable, before: Sequence[str], scope: str) -> dict[str, str]:
    before = [name for name in before if name in source.free]
    # Beside a single text, a box to tick says this.
    offered = list(dict.fromkeys([*before, *([] if takes_a_pair(shape, source) else text_columns(source))]))
    if not offered:
        return {}
    ignored = st.multiselect(
        "Columns that no model sees",
        offered,
        before,
        placeholder=f"{', '.join(offered)}?",
        help="They hold text that no audit reads, and so rule out an all-clear until you choose them here.",
        width=2 * FIELD_WIDTH + 16,
        **kept(f"ignore {hash(tuple(sorted(offered))):x} {scope}"),
    )
    return {IGNORE: ",".join(ignored)} if ignored else {}


def _ask_separator(shape: TableShape, start: Hints, scope: str) -> str | None:
    if shape.separator is None:
        return None
    typed = st.text_input(
        "Separator",
        (start.separator or "").replace("\n", "\\n").replace("\t", "\\t"),
        placeholder="auto" if shape.separator == "guessed" else "none",
        help=r"What stands between passages inside one text. Type \n for a line break.",
        width=FIELD_WIDTH,
        **kept(f"separator {scope}"),
    )
    return typed_separator(typed) or None


def _ask_if_plain(start: Hints, scope: str) -> bool:
    return st.checkbox("These are plain dialogues, without passages", start.separator == "", **kept(f"plain {scope}"))
