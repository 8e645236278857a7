"""Retrieval data in chat form: the passages stand in one message, between separators."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from zoe.corpora.grounding import NO_QUESTION, ground_in_passages
from zoe.corpora.reading import Profile, Reading
from zoe.corpora.shapes.grounded import question_in
from zoe.corpora.shapes.rows import MappedRow
from zoe.corpora.speakers import KNOWN_SPEAKERS, name_key
from zoe.errors import InputError
from zoe.records import GroundedExample, Skipped, Turn

NO_PASSAGES = "no message with the separator before an assistant's answer"

_USUAL_SEPARATOR = re.compile(r"(?m)^(?:-{3,}|={3,}|#{3,}|\*{3,})$|<sep>|\[SEP\]|\|\|\|")
_LABELLED_QUESTION = re.compile(r"(?im)(?:^|(?<=[.!?] ))[ \t]*(?:question|query|q)[ \t]*:\s*(.+)$")
_ANSWER_CUE = re.compile(r"(?i)\n\s*(?:answer|a)\s*:\s*$")
_QUESTION_MARKS = ("?", "？", "؟")


def guess_separator(chats: Sequence[Sequence[Turn]]) -> str | None:
    """One of the usual marks, if nearly every chat has it in a message that is not the assistant's."""
    prompts = ["\n".join(turn.text for turn in chat if not _is_assistant(turn, None)) for chat in chats]
    for mark in dict.fromkeys(mark for prompt in prompts[:5] for mark in _USUAL_SEPARATOR.findall(prompt)):
        if sum(mark in prompt for prompt in prompts) >= 0.8 * len(prompts):
            return str(mark)
    return None


def read_chat_passages(
    chats: Callable[[], Iterator[tuple[MappedRow, list[Turn] | None]]],
    sample: Sequence[Sequence[Turn]],
    separator: str,
    assistant: str | None,
) -> Reading:
    holders = [
        turn.text for chat in sample for turn in chat if separator in turn.text and not _is_assistant(turn, assistant)
    ]
    if not holders:
        raise InputError(f"No message holds the separator {separator!r}.")
    # An instruction before the first separator would push every passage back by one.
    openings = {text.split(separator)[0].strip() for text in holders}
    opens_with_instruction = len(holders) > 1 and len(openings) == 1 and len(set(holders)) > 1

    def records() -> Iterator[GroundedExample | Skipped]:
        for row, turns in chats():
            yield from _example(row, turns or [], separator, assistant, opens_with_instruction)

    note = f"Passages were split at {separator!r}. To read the rows as dialogues, give an empty --separator."
    return Reading(records, Profile("grounded", "cqa", "passage"), notes=[note])


def _example(
    row: MappedRow, turns: Sequence[Turn], separator: str, assistant: str | None, opens_with_instruction: bool
) -> Iterator[GroundedExample | Skipped]:
    answers = [index for index, turn in enumerate(turns) if _is_assistant(turn, assistant)]
    holders = [index for index, turn in enumerate(turns) if separator in turn.text and index not in answers]
    answer = next((index for index in answers if holders and index > holders[0]), None)
    if answer is None:
        yield Skipped(row.id, row.split, NO_PASSAGES, row.place)
        return
    others = [turn for index, turn in enumerate(turns[:answer]) if index != holders[0]]
    asked = [turn.text for turn in others if _role(turn) != "system" and not _is_assistant(turn, assistant)]
    parts = [part.strip() for part in _ANSWER_CUE.sub("", turns[holders[0]].text).split(separator)]
    question = asked[-1] if asked else _take_question(parts)
    if opens_with_instruction or parts[0].endswith(":"):
        parts = parts[1:]
    details = replace(
        question_in(row),
        text=question,
        references=(turns[answer].text,),
        instruction="\n".join(turn.text for turn in others if _role(turn) == "system") or None,
    )
    if not question:
        details = replace(details, unusable=NO_QUESTION)
    yield from ground_in_passages([part for part in parts if part], [details], split=row.split, dialogue=None)


def _take_question(parts: list[str]) -> str:
    """Remove the question from the last or the first part: a labelled one, else a line that ends like one."""
    for index in (-1, 0):
        if labelled := list(_LABELLED_QUESTION.finditer(parts[index])):
            match = labelled[index]
            parts[index] = (parts[index][: match.start()] + parts[index][match.end() :]).strip()
            return match[1].strip()
    for index in (-1, 0):
        lines = parts[index].split("\n")
        if lines[index].rstrip().endswith(_QUESTION_MARKS):
            question = lines.pop(index)
            parts[index] = "\n".join(lines).strip()
            return question.strip()
    return ""


def _role(turn: Turn) -> str | None:
    return KNOWN_SPEAKERS.get(name_key(turn.speaker))


def _is_assistant(turn: Turn, assistant: str | None) -> bool:
    return name_key(turn.speaker) == name_key(assistant) if assistant else _role(turn) == "assistant"
