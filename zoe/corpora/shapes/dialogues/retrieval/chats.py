"""A chat as its answers, each with the messages that were given for it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from zoe.core.records import BETWEEN_MESSAGES, Span
from zoe.corpora.mapping.rows import MappedRow, TextPlace, as_list, as_text
from zoe.corpora.mapping.speakers import is_tool, known_role, name_key
from zoe.corpora.shapes.dialogues.messages import Message, system_message

ChatRole = Literal["system", "user", "assistant", "tool"]

_CALLERS = ("function_call", "tool_call")  # ShareGPT's speakers for the assistant's call of a tool


class ChatTurn(NamedTuple):
    role: ChatRole
    text: str  # its places' texts, a line break between two
    places: Sequence[TextPlace]
    row: MappedRow
    fields: Mapping[str, Any]
    is_call: bool = False


class Chat(NamedTuple):
    name: str
    row: MappedRow  # its first
    turns: Sequence[ChatTurn]


class Answering(NamedTuple):
    """Indices of turns."""

    given: range  # since the answer before
    answer: int
    is_target: bool  # else it is only history: a trainer gives it no loss


@dataclass(frozen=True)
class GivenText:
    """The messages of one role that were given for an answer, as one text."""

    text: str
    holders: Sequence[int]
    turns: Sequence[ChatTurn]  # the whole chat's

    def places(self) -> Iterator[tuple[Span, MappedRow, TextPlace]]:
        """Each part of each message, with where it stands in the text."""
        start = 0
        for holder in self.holders:
            turn = self.turns[holder]
            for place in turn.places:
                end = start + len(as_text(place.text))
                yield Span(start, end), turn.row, place
                start = end + 1
            start += len(BETWEEN_MESSAGES) - 1


def turns_of(row: MappedRow, messages: Sequence[Message], assistants: tuple[str, ...]) -> list[ChatTurn]:
    turns = []
    for message in messages:
        text = "\n".join([as_text(place.text) for place in message.places])
        role, is_call = _role_of(message.speaker, assistants)
        turns.append(ChatTurn(role, text, message.places, row, message.fields, is_call))
    return turns


def with_system_column(turns: list[ChatTurn]) -> list[ChatTurn]:
    """LLaMA-Factory keeps the system prompt beside the messages."""
    if not turns or turns[0].role == "system":
        return turns
    row = turns[0].row
    message = system_message(row)
    return [*turns_of(row, [message], ()), *turns] if message else turns


@lru_cache(maxsize=1024)
def _role_of(speaker: str, assistants: tuple[str, ...]) -> tuple[ChatRole, bool]:
    if name_key(speaker) in _CALLERS:
        return "assistant", True
    role = known_role(speaker)
    if name_key(speaker) in map(name_key, assistants) if assistants else role == "assistant":
        return "assistant", False
    if role == "system":
        return "tool" if is_tool(speaker) else "system", False
    return "user", False


def exchanges_of(turns: Sequence[ChatTurn], scripted: Collection[str]) -> list[Answering]:
    """ "Let me search" is no answer, and nor is a `scripted` line such as "OK, go ahead" before the last."""
    answers = [
        index
        for index, turn in enumerate(turns)
        if turn.role == "assistant" and turn.text.strip() and not _calls_a_tool(turns, index)
    ]
    answers = [index for index in answers if index == answers[-1] or turns[index].text not in scripted]
    starts = [0, *(index + 1 for index in answers)]
    return [
        Answering(range(start, index), index, _is_target(turns[index]))
        for start, index in zip(starts, answers, strict=False)
    ]


def _calls_a_tool(turns: Sequence[ChatTurn], index: int) -> bool:
    following = turns[index + 1] if index + 1 < len(turns) else None
    return turns[index].is_call or (following is not None and (following.role == "tool" or following.is_call))


def _is_target(turn: ChatTurn) -> bool:
    if turn.fields.get("weight") == 0 or turn.fields.get("train") is False:
        return False
    in_prompt = turn.places[0].column == turn.row.source.columns.get("prompt")
    return not (in_prompt and as_list(turn.row.cell("prompt")) is not None)


def prompt_of(turns: Sequence[ChatTurn], given: range, role: ChatRole, scripted: Collection[str]) -> GivenText | None:
    holders = [index for index in given if turns[index].role == role and turns[index].text.strip()]
    holders = [index for index in holders if turns[index].text not in scripted]
    if not holders:
        return None
    return GivenText(BETWEEN_MESSAGES.join([turns[index].text for index in holders]), holders, turns)
