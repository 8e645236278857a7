"""Bring in the person's own data: an upload or a path, its columns, a preview, and a name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from zoe.corpora import imports
from zoe.corpora.column_names import ROLES
from zoe.corpora.corpus import Corpus
from zoe.corpora.describe import speakers
from zoe.corpora.files.hints import FileHints
from zoe.corpora.files.table import Table, text_of
from zoe.corpora.loading import checked, fingerprint, read_origin
from zoe.corpora.origin import Origin, open_origin
from zoe.corpora.reading import Hints, typed_separator
from zoe.corpora.shapes import SHAPES
from zoe.corpora.shapes.mapping import guess_mapping, with_objects_unfolded
from zoe.errors import InputError
from zoe.ui.corpus_picker import choose, typed_reference
from zoe.ui.corpus_summary import corpus_summary, for_a_page
from zoe.ui.guideline_box import ask_guideline
from zoe.ui.tables import table
from zoe.ui.text import callout
from zoe.ui.uploads import uploaded_path

_NONE = "(none)"
_REFUSAL = "import_refusal"
_MOST_SPEAKERS_OFFERED = 1000


def import_form(*, then_show: tuple[str, str]) -> None:
    """`then_show` is a widget's key and the value that it takes once the corpus is kept."""
    reference = _ask_source()
    if not reference:
        return
    # Choices are keyed by the file, so that another file starts from its own guess.
    state = fingerprint(reference)
    choices, preview = st.columns([2, 3], gap="large")
    with _refusals_in(preview):
        with choices:
            file_hints = _ask_about_file(reference, state)
        origin = _origin(reference, state, file_hints)
        state += repr(file_hints)
        hints: Hints | None = Hints()
        if origin.tables and not origin.official:
            if origin.other_sheets:
                sheets = {sheet.name: sheet for sheet in (origin.tables[0], *origin.other_sheets)}
                sheet = sheets[choices.selectbox("Sheet", list(sheets), key=f"sheet-{_scope(state)}")]
                if sheet is not origin.tables[0]:
                    origin, state = origin.with_sheet(sheet), state + sheet.name
            first = with_objects_unfolded(max(origin.tables, key=lambda found: found.split != "all"))
            with choices:
                hints = _ask_columns(first, _scope(state))
            with preview.expander("The file's first rows", expanded=hints is None):
                rows = [{name: text_of(row.cells.get(name))[:80] for name in first.columns} for row in first.sample[:4]]
                table(rows, "first-rows")
        if hints is None:
            return
        hints = replace(hints, **asdict(file_hints))
        with preview:
            corpus = _read(origin, state, hints)
            with choices:
                if corpus.profile.kind == "dialogue" and (assistants := _ask_assistants(corpus, state + repr(hints))):
                    corpus = _read(origin, state, replace(hints, assistants=assistants))
                _ask_name(corpus, _scope(state), then_show)
            corpus_summary(corpus, key="preview")


def _scope(state: str) -> str:
    return f"{hash(state):x}"


@contextmanager
def _refusals_in(place: DeltaGenerator) -> Iterator[None]:
    """The controls stay, so that the person can correct what was refused."""
    try:
        yield
    except InputError as error:
        with place:
            callout(for_a_page(str(error)), tone="bad")


def _ask_source() -> str | None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        about = "CSV, TSV, xlsx, JSON, JSON Lines or Parquet; plain, .gz or .zip."
        upload = uploaded_path("Upload a file", key="corpus", help=about)
    typed = right.text_input(
        "Or give a path",
        placeholder="A file, a folder, or hf:ID",
        help="On the machine that runs ZOE. For large files, this is faster than an upload.",
        disabled=upload is not None,
        key="own_path",
        persist_state="session",
    )
    return upload or typed_reference(typed)


def _ask_about_file(reference: str, state: str) -> FileHints:
    try:
        origin = _origin(reference, state, FileHints())
    except InputError:
        formats, doubted, is_refused = {"delimited"}, [], True
    else:
        formats = {found.layout.format for found in origin.tables} or {"json"}
        doubted, is_refused = [found for found in origin.tables if found.header_may_be_record], False
    if formats <= {"parquet", "dataset"}:
        return FileHints()
    scope, no_header, header_row = _scope(state), False, None
    with st.expander("Encoding and header", expanded=is_refused or bool(doubted)):
        encoding = st.text_input("Encoding", placeholder="Detected. Or, say, cp1250", key=f"encoding-{scope}")
        if formats & {"delimited", "workbook"}:
            no_header = st.checkbox("No header: the first row is a record", bool(doubted), key=f"no-header-{scope}")
            header_row = st.number_input(
                "Header's row", 1, value=None, placeholder="Detected", disabled=no_header, key=f"header-row-{scope}"
            )
    if doubted and header_row is None:  # with the box cleared, the person has confirmed the guess
        header_row = doubted[0].layout.header_row
    return FileHints(
        encoding=encoding.strip() or None, no_header=no_header, header_row=None if no_header else header_row
    )


def _ask_columns(source: Table, scope: str) -> Hints | None:
    """None while a role is still open."""
    guess = guess_mapping(source, {})
    shape = st.selectbox(
        "Shape",
        list(SHAPES),
        index=list(SHAPES).index(guess.shape),
        format_func=lambda name: SHAPES[name].label,
        help="  \n".join(f"**{known.label}**: {known.description}." for known in SHAPES.values()),
        key=f"shape-{scope}",
    )
    required = SHAPES[shape].required
    grid, rest = st.columns(2), st.expander("More columns")
    chosen, placed = {}, 0
    for role in SHAPES[shape].roles:
        options = [*([] if role in required else [_NONE]), *guess.offered]
        is_open = role in guess.open_roles if shape == guess.shape else role in required and role not in guess.columns
        prominent = is_open or role in (*required, *guess.columns, "label", "target", "question", "evidence")
        chosen[role] = (grid[placed % 2] if prominent else rest).selectbox(
            role.replace("_", " ").capitalize(),
            options,
            index=None if is_open else options.index(guess.columns.get(role, _NONE)),
            placeholder="Choose a column",
            key=f"{role}-{shape}-{scope}",
        )
        placed += prominent
    separator = _ask_separator(shape, scope)
    # The other shapes' roles have no column, so that none of those shapes is guessed.
    columns = dict.fromkeys(ROLES, "") | {role: name for role, name in chosen.items() if name not in (None, _NONE)}
    open_roles = [role for role, name in chosen.items() if name is None] or guess_mapping(source, columns).open_roles
    if open_roles:
        callout(f"Which column holds the {' and which the '.join(open_roles).replace('_', ' ')}?", tone="warning")
        return None
    as_guessed = not guess.open_roles and {role: name for role, name in columns.items() if name} == guess.columns
    return Hints({} if as_guessed else columns, separator=separator)  # each file of a folder may have its own names


def _ask_separator(shape: str, scope: str) -> str | None:
    is_chat = shape in ("messages", "prompted")
    if not is_chat and shape not in ("passages", "document"):
        return None
    about = r"What stands between passages inside one text. Type \n for a line break."
    typed = st.text_input("Separator", placeholder="auto" if is_chat else "none", help=about, key=f"separator-{scope}")
    if is_chat and st.checkbox("These are plain dialogues, without passages", key=f"plain-{scope}"):
        return ""
    return typed_separator(typed) or None


def _ask_assistants(corpus: Corpus, state: str) -> tuple[str, ...]:
    """The person's choice, where it is not the guess."""
    roles = {name: role for (name, role), _ in speakers(corpus).most_common(_MOST_SPEAKERS_OFFERED) if name}
    guessed = [name for name, role in roles.items() if role == "assistant"]
    chosen = st.multiselect("Which speakers are assistants?", list(roles), guessed, key=f"assistants-{_scope(state)}")
    return () if set(chosen) == set(guessed) else tuple(chosen)


def _ask_name(corpus: Corpus, scope: str, then_show: tuple[str, str]) -> None:
    key, guideline = f"name-{scope}", None
    if corpus.profile.kind == "dialogue":
        with st.expander("Its guideline, if it has one"):
            guideline = ask_guideline(scope)

    def keep() -> None:
        try:
            imports.keep(st.session_state[key].strip(), corpus, guideline)
        except InputError as error:
            st.session_state[_REFUSAL] = str(error)
        else:
            choose(st.session_state[key].strip())
            st.session_state[then_show[0]] = then_show[1]

    with st.form(f"keep-{scope}"):
        st.text_input("Name", re.sub(r"\W+", "-", corpus.name.partition(".")[0]).strip("-_"), key=key)
        st.form_submit_button("Keep this corpus", type="primary", on_click=keep)
    if refusal := st.session_state.pop(_REFUSAL, None):
        callout(refusal, tone="bad")


@st.cache_resource(max_entries=3, show_spinner="Opening the file")
def _origin(reference: str, state: str, hints: FileHints) -> Origin:
    return open_origin(reference, hints)


@st.cache_resource(max_entries=3, show_spinner="Reading the records")
def _read(_origin: Origin, state: str, hints: Hints) -> Corpus:
    return checked(read_origin(_origin, hints))
