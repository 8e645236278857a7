"""From the cells of a prompt and two responses to three texts, whether they hold texts, messages or conversations."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.rows import as_text, as_value
from zoe.corpora.mapping.speakers import known_role

BETWEEN_TURNS = "\n\n"
TEXT_KEYS = ("content", "value", "text", "message", "parts", "response", "output", "completion", "summary", "answer")

_PROMPT_KEYS = ("messages", "full_text", "post", "article", "prompt", "question")
# What a model writes beside its text. It is trained on that too.
REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")
CALL_KEYS = ("tool_calls", "function_call", "functionCall", "toolUse")
_BESIDE_THE_TEXT = frozenset((*REASONING_KEYS, *CALL_KEYS, "type"))
_UNSPOKEN = ("image", "image_url", "audio", "file")
# What ends the prompt in a transcript, or in a chat that a template has written out.
_OPENS_A_RESPONSE = re.compile(
    r"(?im)(?:^|(?<=\s))(?:#+ ?)?(?:assistant|response|gpt|bot|ai):|<\|im_start\|>assistant|<\|assistant\|>|\[/INST\]"
    r"|assistant<\|end_header_id\|>|<start_of_turn>model"
)
_OPENS_A_PROMPT = re.compile(
    r"(?i)^\s*(?:(?:#+ ?)?(?:human|user|instruction):|<\|im_start\|>user|<\|user\|>|(?:<s>)?\[INST\])"
)
_SENTENCE_ENDS = ("\n", ". ", "? ", "! ", "。", "？", "！")

Said = tuple[bool, str]  # whether it is the assistant's, and the text


def spells_messages(cells: Sequence[Any]) -> bool:
    """As a spreadsheet's column may. A response that happens to be JSON is a text."""
    return most([_has_messages(as_value(cell)) for cell in cells if isinstance(cell, str)], 0.8)


def lists_texts(cells: Sequence[Any]) -> bool:
    values = map(as_value, cells)
    return most([isinstance(value, list) and any(isinstance(item, str) for item in value) for value in values], 0.8)


def _has_messages(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and not first.keys().isdisjoint(("role", "from", "content", "text", *_PROMPT_KEYS))


def plain_text(value: Any) -> str:
    """Of a text, a message or its parts."""
    if isinstance(value, str) and value.isascii() and "\r" not in value:  # the commonest, sooner
        return value.strip()
    if isinstance(value, list):
        return "\n".join(filter(None, map(plain_text, value)))
    if not isinstance(value, dict):
        return as_text(value).strip()
    if value.get("type") in _UNSPOKEN:
        return ""
    text = next((plain_text(value[key]) for key in (*TEXT_KEYS, *_PROMPT_KEYS) if value.get(key) is not None), "")
    if _BESIDE_THE_TEXT.isdisjoint(value):
        return text
    # Outside a message, `reasoning` is as likely a judge's.
    keys = REASONING_KEYS if "role" in value or "type" in value else REASONING_KEYS[:-1]
    thoughts = [plain_text(value[key]) for key in keys if isinstance(value.get(key), str | list | dict)]
    calls = next(filter(None, map(value.get, CALL_KEYS)), value.get("type") in ("tool_use", "function_call") and value)
    spelt = json.dumps(calls, ensure_ascii=False, default=str) if calls else ""
    return "\n".join(filter(None, [*dict.fromkeys(thoughts), text, spelt]))


def messages_in(items: list[Any]) -> list[Said]:
    messages = []
    for item in items:
        if isinstance(item, dict):
            speaker, content = item.get("role") or item.get("from") or item.get("speaker"), item.get("content")
            is_plain = len(item) == 2 and isinstance(content, str)
            text = plain_text(content if is_plain else item)
            messages.append((not isinstance(speaker, str) or _is_assistant(speaker), text))
        elif item is not None:
            messages.append((True, plain_text(item)))
    return messages


@lru_cache(maxsize=256)
def _is_assistant(speaker: str) -> bool:
    return known_role(speaker) not in ("user", "system") or speaker.endswith("_call")


def prompt_text(value: Any, responses: Sequence[str]) -> str:
    if isinstance(value, str):
        return plain_text(value)
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        value = value["messages"]
    if not isinstance(value, list):
        return plain_text(value)
    messages = messages_in(value)
    if len(messages) > 1 and messages[-1][0] and messages[-1][1] in responses:  # a copy of the chosen conversation
        messages.pop()
    return _joined(messages)


def _joined(messages: Sequence[Said]) -> str:
    return BETWEEN_TURNS.join([text for _, text in messages if text])


def shared_turns(first: list[Said], second: list[Said]) -> int:
    shared, shortest = 0, min(len(first), len(second))
    while shared < shortest and first[shared] == second[shared]:
        shared += 1
    if shared and shared == shortest and first[shared - 1][0]:  # the last response is the same, or one goes on
        shared -= 1
    return shared


def parted_conversations(first: list[Said], second: list[Said]) -> tuple[str, str, str]:
    """What both start with, and all that the assistant says after that in each."""
    shared = shared_turns(first, second)
    start, first, second = first[:shared], first[shared:], second[shared:]
    if first and second and not (first[0][0] and second[0][0]):  # they were asked in different ways
        start += min(_asked(first), _asked(second), key=lambda asked: (not asked, asked))
    return (
        _joined(start),
        _joined([message for message in first if message[0]]),
        _joined([message for message in second if message[0]]),
    )


def _asked(messages: list[Said]) -> list[Said]:
    return messages[: next((place for place, message in enumerate(messages) if message[0]), len(messages))]


def up_to_turn(messages: list[Said], turn: int) -> list[Said]:
    """MT-Bench has both turns in each row, whichever of them the vote is on."""
    ends = [place + 1 for place, message in enumerate(messages) if message[0]]
    return messages[: ends[turn - 1]] if 0 < turn < len(ends) else messages


@dataclass(frozen=True)
class SharedStart:
    """Where the prompt ends in two texts that both start with it."""

    marker: str = ""  # such as "Assistant:"

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, str]], *, has_prompt: bool) -> "SharedStart | None":
        """None where the texts are responses alone, which start alike only now and then."""
        starts = [first[: _common_length(first, second)] for first, second in pairs if first and second]
        markers = [found[-1] for start in starts if (found := _OPENS_A_RESPONSE.findall(start))]
        if starts and len(markers) > 0.8 * len(starts):
            return cls(max(sorted(set(markers)), key=markers.count))
        have_words = [
            len(start.split(maxsplit=2)) > 2 or any(end in start for end in _SENTENCE_ENDS) for start in starts
        ]
        return cls() if not has_prompt and most(have_words, 0.8) else None

    def earlier_turns(self, first: str, second: str) -> str:
        """What two transcripts start with, from the first speaker's name on, where that is more than one turn."""
        start = first[: _common_length(first, second)].rpartition(self.marker)[0] if self.marker else ""
        return start.strip() if self.marker in start else ""

    def parted(self, first: str, second: str) -> tuple[str, str, str]:
        start = first[: _common_length(first, second)]
        if self.marker and (at := start.rfind(self.marker)) >= 0:
            end = at + len(self.marker)
            return _OPENS_A_PROMPT.sub("", start[:at]).strip(), first[end:].strip(), second[end:].strip()
        if len(start) in (len(first), len(second)):
            start = start[:-1]  # a response is never empty
        # Responses may share their first words too, so a prompt ends with its sentence where it has one.
        end = max(start.rfind(mark) for mark in _SENTENCE_ENDS) + 1 or start.rfind(" ") + 1
        return start[:end].strip(), first[end:].strip(), second[end:].strip()


def _common_length(first: str, second: str) -> int:
    """By halving, since a loop over the characters takes longer than all the rest of the reading."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first.startswith(second[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def with_part(prompt: str, part: str) -> str:
    """Files often have the same words in two columns."""
    if part in prompt:
        return prompt
    return part if part.startswith(prompt) or part.endswith(prompt) else f"{prompt}{BETWEEN_TURNS}{part}"


def first_present(cells: Mapping[str, Any], columns: Sequence[str]) -> Any:
    for column in columns:
        if (cell := cells.get(column)) is not None:
            return cell
    return None
