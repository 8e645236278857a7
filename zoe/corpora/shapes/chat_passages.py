"""Retrieval data in chat form: the passages stand in one message, between separators."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from zoe.corpora.grounding import ground_in_passages
from zoe.corpora.reading import Profile, Reading
from zoe.corpora.shapes.grounded import question_in
from zoe.corpora.shapes.rows import MappedRow, split_at
from zoe.corpora.speakers import KNOWN_SPEAKERS, name_key
from zoe.errors import InputError
from zoe.records import GroundedExample, Skipped, Turn
from zoe.text.metrics import contains_words
from zoe.text.words import words

NO_PASSAGES = "no message with the separator before an assistant's answer"

_USUAL_SEPARATOR = re.compile(r"(?m)^(?:-{3,}|={3,}|#{3,}|\*{3,})$|<sep>|\[SEP\]|\|\|\|")
_QUESTION_LABEL = r"[ \t]*(?:question|query|q)[ \t]*:\s*(.+)"
_ASKS = r"(.*[?？؟])[ \t]*"
# For the last part and the first, in the order that they are tried.
_QUESTIONS = [
    (-1, re.compile(rf"(?im)(?:^|(?<=[.!?] )){_QUESTION_LABEL}\Z")),
    (0, re.compile(rf"(?im)^{_QUESTION_LABEL}(?!.|\n(?:a|answer):)")),
    (-1, re.compile(rf"(?m)^{_ASKS}\Z")),
    (0, re.compile(rf"(?m)\A{_ASKS}$")),
    (-1, re.compile(rf"(?im)^{_QUESTION_LABEL}")),
]
_ANSWER_CUE = re.compile(r"(?i)\n\s*(?:answer|a)\s*:\s*$")


@dataclass(frozen=True)
class Exchange:
    parts: list[str]  # of the message with the passages, without the question
    question: str
    answer: str
    instruction: str | None


def guess_separator(chats: Sequence[Sequence[Turn]]) -> str | None:
    """One of the usual marks, if nearly every chat has it, and not just in a system prompt that they share."""
    prompts = [[turn.text for turn in chat if not _is_assistant(turn, None)] for chat in chats]
    for mark in dict.fromkeys(
        mark for texts in prompts[:5] for text in texts for mark in _USUAL_SEPARATOR.findall(text)
    ):
        holders = [held for texts in prompts if (held := tuple(t for t in texts if len(split_at(t, mark)) > 1))]
        if len(holders) >= 0.8 * len(chats) and (len(chats) == 1 or len(set(holders)) > 1):
            return str(mark)
    return None


def read_chat_passages(
    chats: Callable[[], Iterator[tuple[MappedRow, list[Turn] | None]]],
    sample: Sequence[Sequence[Turn]],
    separator: str,
    assistant: str | None,
) -> Reading:
    sampled = [exchange for chat in sample for exchange in islice(_exchanges(chat, separator, assistant), 1)]
    if not sampled:
        raise InputError(f"No message before an assistant's answer holds the separator {separator!r}.")
    opening, closing = (_instruction_at(end, sampled) for end in (0, -1))

    def records() -> Iterator[GroundedExample | Skipped]:
        for row, turns in chats():
            exchanges = list(_exchanges(turns or [], separator, assistant))
            if not exchanges:
                yield Skipped(row.id, row.split, NO_PASSAGES, row.place)
            for number, exchange in enumerate(exchanges):
                parts = exchange.parts[: -1 if closing else None]
                parts = parts[1:] if opening or exchange.parts[0].endswith(":") else parts
                question = replace(
                    question_in(row),
                    id=f"{row.id}_q#{number}" if number else row.id,
                    text=exchange.question,
                    references=(exchange.answer,),
                    instruction=exchange.instruction,
                )
                yield from ground_in_passages(list(filter(None, parts)), [question], split=row.split, dialogue=None)

    notes = [f'Passages were split at {separator!r}. To read the rows as dialogues, give --separator "".']
    notes += [f"{text[:60]!r} was taken for an instruction, not a passage." for text in (opening, closing) if text]
    return Reading(records, Profile("grounded", "cqa", "passage"), notes=notes)


def _instruction_at(end: int, exchanges: Sequence[Exchange]) -> str | None:
    """The text at one end that most chats share and that holds no answers. As a passage, it would shift the rest."""
    text, count = Counter(exchange.parts[end] for exchange in exchanges).most_common(1)[0]
    answers = sum(contains_words(words(text), words(exchange.answer)) for exchange in exchanges)
    return text if count > max(1, len(exchanges) / 2) and answers <= 0.05 * len(exchanges) else None


def _exchanges(turns: Sequence[Turn], separator: str, assistant: str | None) -> Iterator[Exchange]:
    """Each answer that follows passages, with the latest passages and the user's latest question."""
    parts: list[str] = []
    system: list[str] = []
    question = ""
    for turn in turns:
        if _is_assistant(turn, assistant):
            if parts:
                yield Exchange(parts, question, turn.text, "\n".join(system) or None)
            question = ""
        elif len(found := split_at(_ANSWER_CUE.sub("", turn.text), separator)) > 1:
            parts = [part.strip() for part in found]
            if _role(turn) != "system":
                question = _take_question(parts) or question
        elif _role(turn) == "system":
            system.append(turn.text)
        else:
            question = turn.text


def _take_question(parts: list[str]) -> str:
    """Remove the question from the last or the first part."""
    for end, pattern in _QUESTIONS:
        if match := pattern.search(parts[end]):
            parts[end] = (parts[end][: match.start()] + parts[end][match.end() :]).strip()
            return match[1].strip()
    return ""


def _role(turn: Turn) -> str | None:
    return KNOWN_SPEAKERS.get(name_key(turn.speaker))


def _is_assistant(turn: Turn, assistant: str | None) -> bool:
    return name_key(turn.speaker) == name_key(assistant) if assistant else _role(turn) == "assistant"
