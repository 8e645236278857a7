"""Tables of dialogues: one row a turn, an exchange or a whole dialogue."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from zoe.core.records import Dialogue
from zoe.corpora.mapping.clues import Clues, ColumnRole, Groups, first_group, most
from zoe.corpora.mapping.column_names import ASSISTANT_TEXTS, ASSISTANTS, USER_TEXTS, USERS, likeliest, plain_name
from zoe.corpora.mapping.rows import MappedTable, as_list, as_text
from zoe.corpora.mapping.shape import ANY_TABLE, Fit, Header, RecordKind, ShapeClaim, TableShape, Vouch, most_common
from zoe.corpora.reading import Profile
from zoe.corpora.shapes.dialogues.messages import bare_messages, looks_like_a_dialogue, people_texts
from zoe.corpora.shapes.dialogues.ratings import RATING
from zoe.corpora.shapes.dialogues.templates import templated_parts
from zoe.corpora.shapes.dialogues.tuning import instruction_columns, joined_in, response_among
from zoe.corpora.shapes.dialogues.unread import unread_in_dialogues

EMPTY_TURN = "row without text"

_BESIDE_A_PROMPT = ("dialogue", "turn", "time", "guideline", "rating", *ANY_TABLE)
_USER_NAMES = ("user", "username", "speakername", "sendername", "authorname")
_IN_ORDER = Vouch("turn", "The rows are in order", "No column numbers the turns, and none needs to.", "dialogue")


def _preview(dialogue: Dialogue) -> dict[str, str]:
    return {f"Turn {number}": f"{turn.speaker}: {turn.text}" for number, turn in enumerate(dialogue.turns[:4], 1)}


def _counts(records: Iterable[Dialogue], profile: Profile) -> dict[str, str]:
    dialogues = list(records)
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    speakers = Counter(f"{turn.speaker or 'nobody'} ({turn.role or 'role unknown'})" for turn in turns)
    marks = Counter("good" if chat.is_good else "bad" for chat in dialogues if chat.is_good is not None)
    return {
        **({"Responses marked": most_common(marks)} if marks else {}),
        "Turns": f"{len(turns):,}, by {most_common(speakers)}",
        "Labelled spans": f"{sum(len(turn.spans) for turn in turns):,}",
        "Guideline ids": most_common(Counter(dialogue.guideline for dialogue in dialogues if dialogue.guideline)),
    }


DIALOGUES = RecordKind(
    name="dialogue",
    record=Dialogue,
    description="dialogues",
    preview=_preview,
    counts=_counts,
    unread=unread_in_dialogues,
    writer=people_texts,
    removal_is_safe=True,
    has_guideline=True,
)


def _suits_speaker(clues: Clues, column: str) -> bool:
    name = plain_name(column)
    if name == "speaker":
        return True
    is_in_dialogue = bool(clues.dialogue_column) and not clues.is_prose(column)  # a review has an author too
    if name in _USER_NAMES and is_in_dialogue:  # or the one customer of the whole dialogue
        has_turns = bool(clues.in_dialogues(column))
        return clues.tells_turns_apart(column) if has_turns else not likeliest("label", clues.table.columns)
    return is_in_dialogue or clues.holds_roles(column)


def _choose_speaker(clues: Clues, named: Groups, free: Sequence[str]) -> list[str]:
    if named:  # beside a column of names, one of roles says more
        return [name for group in named for name in group if clues.holds_roles(name)][:1] or named[0]
    free = clues.without_controls(free)
    is_log = clues.dialogue_column and not likeliest("label", free)
    return list(filter(clues.holds_roles, free if is_log else clues.unnamed(free)))


def _holds_messages(clues: Clues, column: str) -> bool:
    return most([looks_like_a_dialogue(cell) for cell in clues.cells(column)])


def _choose_messages(clues: Clues, named: Groups, free: Sequence[str]) -> list[str]:
    free = clues.without_controls(free)
    if named and _exclude_each_other(clues, named[0]):  # a file of mixed layouts, whose rows are read one by one
        return named[0][:1]
    if named or any(likeliest(other, free) for other in ("label", "target", "speaker")):
        return first_group(named)
    if {"prompt", "instruction"}.intersection(map(plain_name, free)):  # beside it, "length:short" is a tag and no turn
        free = [column for column in free if any(" " in text for text in _listed_texts(clues, column))]
    return [column for column in free if clues.suits(_ROLES["messages"], column)]


def _exclude_each_other(clues: Clues, columns: Sequence[str]) -> bool:
    rows = (row.cells for row in clues.table.spread_sample)
    return len(columns) > 1 and all(sum(bool(as_text(cells.get(name))) for name in columns) < 2 for cells in rows)


def _listed_texts(clues: Clues, column: str) -> Iterator[str]:
    return (as_text(item) for cell in clues.cells(column) for item in as_list(cell) or [cell])


def _suits_one_side(clues: Clues, column: str) -> bool:
    if plain_name(column) in ("input", "output"):
        return any(_holds_messages(clues, other) for other in clues.table.columns if plain_name(other) == "input")
    return clues.holds_what_was_said(column)


_ROLES = {
    "speaker": ColumnRole(
        "speaker | role from sender author who participant actor party | speaker_role speaker_type sender_type"
        " author_type author_role user_type | speaker_name speaker_id sender_name author_name user username"
        " user_name",
        _suits_speaker,
        _choose_speaker,
    ),
    "messages": ColumnRole(
        "messages conversations | transcript utterances turns | dialogue dialog conversation chat",
        _holds_messages,
        _choose_messages,
    ),
    "prompt": ColumnRole(f"prompt | {USER_TEXTS} | {USERS} | input", _suits_one_side),
    "response": ColumnRole(
        f"completion | response | {ASSISTANT_TEXTS} | {ASSISTANTS} | output", _suits_one_side, is_prominent=True
    ),
    "guideline": ColumnRole("guideline guideline_id instruction_id"),
    "rating": RATING,
}


def _match_turns(header: Header) -> ShapeClaim | None:
    found = header.found
    if "speaker" in header.named:
        return ShapeClaim(Fit.CERTAIN)
    is_log = "speaker" in found and ("question" not in found or found >= {"dialogue", "text"})
    return ShapeClaim(Fit.MARKED) if is_log else None


def _match_messages(header: Header) -> ShapeClaim | None:
    if "messages" in header.named:
        return ShapeClaim(Fit.CERTAIN)
    if "messages" in header.found and "text" not in header.named:
        return ShapeClaim(Fit.MARKED)
    if header.said or header.found & {"question", "speaker"} or "label" in map(plain_name, header.free):
        return None
    for column in header.candidates("text"):
        if most([templated_parts(text) for text in header.clues.texts(column)], 0.8):
            return ShapeClaim(Fit.MARKED, {"messages": column})
    for column in header.free:
        if _holds_bare_messages(header.clues, column):
            return ShapeClaim(Fit.MARKED, {"messages": column})
    return None


def _holds_bare_messages(clues: Clues, column: str) -> bool:
    """Not so a list of words or of numbers."""
    chats = (bare_messages(column, cell, clues.table.columns) for cell in clues.cells(column))
    return most([chat and " " in chat[0].turn().text for chat in chats])


def _match_prompted(header: Header) -> ShapeClaim | None:
    found, named = header.found, header.named
    if "prompt" in named:
        return ShapeClaim(Fit.CERTAIN, _response_beside(header))
    prompts = header.candidates("prompt")
    if not named and found >= {"prompt", "response", "passages"} and _holds_messages(header.clues, prompts[0]):
        return ShapeClaim(Fit.CERTAIN)
    may_be_instructions = "prompt" not in header.said and named <= {"response", *_BESIDE_A_PROMPT}
    columns = instruction_columns(header) if may_be_instructions else {}
    is_exchange = found >= {"prompt", "response"} and not found & {"document", "text", "label"}
    if "response" in named or (is_exchange and not named & {"question", "target"}):
        return ShapeClaim(Fit.USUAL, {} if "prompt" in found else columns)
    if found >= {"prompt", "response", "rating"} and may_be_instructions and not found & {"document", "text"}:
        return ShapeClaim(Fit.USUAL, columns)
    if columns and not columns["response"] and "response" in found:
        del columns["response"]
    return ShapeClaim(Fit.USUAL, columns) if columns else None


def _response_beside(header: Header) -> dict[str, str]:
    """For a prompt that the person named: a response whose name alone would not mark this shape."""
    column = None if "response" in (*header.said, *header.found) else response_among(header.free)
    return {"response": column} if column else {}


def _prompt_needs(header: Header, columns: Mapping[str, str]) -> Iterator[str]:
    """Seed tasks have no response, but another text beside a prompt may be one."""
    joined = joined_in(MappedTable(header.clues.table, columns))
    if "response" not in header.said and any(header.clues.is_prose(name) for name in header.free if name not in joined):
        yield "response"


SHAPES = {
    "turns": TableShape(
        "One row a turn",
        "A speaker and a text, with the dialogue that they belong to",
        f"{__name__}.reader:read_turns",
        records=DIALOGUES,
        match=_match_turns,
        required=("speaker", "text", "dialogue"),
        optional=("turn", "time", "guideline", *ANY_TABLE[1:]),
        column_roles=_ROLES,
        before=("passages",),
        vouch=_IN_ORDER,
    ),
    "messages": TableShape(
        "One row a dialogue",
        "A list of messages or a transcript. Its messages may hold passages or a document.",
        f"{__name__}.reader:read_messages",
        records=DIALOGUES,
        match=_match_messages,
        required=("messages",),
        optional=("response", "dialogue", "guideline", "rating", "spans", "evidence", "evidence_index", *ANY_TABLE),
        before=("prompted",),
        mover=f"{__name__}.retrieval.mover:holdings",
        separator="guessed",
    ),
    "prompted": TableShape(
        "One row a prompt and its response",
        "Each is a text or a list of messages, and a seed task needs no response. The rows of one dialogue are joined.",
        f"{__name__}.reader:read_messages",
        records=DIALOGUES,
        match=_match_prompted,
        required=("prompt",),
        optional=(
            *("response", "dialogue", "turn", "time", "guideline", "rating", "evidence", "evidence_index"),
            *ANY_TABLE,
        ),
        before=("turns",),
        also_needs=_prompt_needs,
        mover=f"{__name__}.retrieval.mover:holdings",
        separator="guessed",
        vouch=_IN_ORDER,
    ),
}
