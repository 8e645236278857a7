"""Whether a table's chats were made to tune a model, or are conversations that people had."""

from collections.abc import Iterable, Sequence
from itertools import dropwhile

from zoe.core.records import Dialogue, Turn
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.mapping.speakers import name_key

_MODELS = {"assistant", "gpt", "chatgpt", "model", "ai", "bot", "chatbot"}
_PEOPLE = ("customer", "client", "agent")
_NEARLY_ALL = 0.8
_OFTEN = 0.25


def are_instructions(chats: Sequence[Dialogue], source: MappedTable) -> bool:
    """The user opens them, perhaps after a greeting, and a model answers. In an interview, the assistant asks."""
    sides = [plain_name(source.columns[role]) for role in ("prompt", "response") if role in source.columns]
    if any(side.startswith(_PEOPLE) for side in sides):
        return False
    spoken = [[turn for turn in chat.turns if turn.role != "system"] for chat in chats]
    if not most([turns and turns[0].role == "user" for turns in spoken], _NEARLY_ALL):
        spoken = [list(dropwhile(lambda turn: turn.role == "assistant", turns)) for turns in spoken]
        if "guideline" in source.columns or not _are_answered(spoken):
            return False
    answers = [[turn for turn in turns if turn.role == "assistant"] for turns in spoken]
    said = [turn for turns in answers for turn in turns]
    if most([name_key(turn.speaker) not in _MODELS for turn in said]):
        return False
    if "rating" in source.columns or not most([len(turns) > 1 for turns in answers]):
        return True
    asks = most(_are_questions(turn for turns in answers for turn in turns[:-1]), 0.6)
    return not asks and "guideline" not in source.columns


def _are_answered(chats: Sequence[Sequence[Turn]]) -> bool:
    """From the user's first message on. A model may end its one answer with a question, but doesn't go on asking."""
    if not most([turns and (turns[0].role, turns[-1].role) == ("user", "assistant") for turns in chats], _NEARLY_ALL):
        return False
    answers = [[turn for turn in turns if turn.role == "assistant"] for turns in chats]
    is_long = most([len(turns) > 1 for turns in answers])
    return not (is_long and most(_are_questions(turn for turns in answers for turn in turns[:-1]), _OFTEN))


def _are_questions(turns: Iterable[Turn]) -> list[bool]:
    return [turn.text.endswith(("?", "？", "؟")) for turn in turns]
