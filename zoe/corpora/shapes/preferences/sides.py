"""How one table holds its prompts and responses."""

from collections.abc import Mapping
from typing import Any

from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.rows import MappedTable, as_number, as_text, as_value
from zoe.corpora.shapes.preferences.conversations import in_turns, other_speakers, prompt_messages, with_speakers
from zoe.corpora.shapes.preferences.texts import (
    CALL_KEYS,
    REASONING_KEYS,
    TEXT_KEYS,
    Said,
    SharedStart,
    first_present,
    lists_texts,
    messages_in,
    parted_conversations,
    plain_text,
    prompt_text,
    spells_messages,
    up_to_turn,
    with_part,
)

# Trainers put these columns before and after the prompt's own.
_SYSTEM = ("system", "systemprompt", "systemmessage")
_BEFORE = (*_SYSTEM, "history", "context", "info.title")
_AFTER = ("input", "info.article")

Cells = Mapping[str, Any]


class PairSides:
    def __init__(self, source: MappedTable) -> None:
        columns, clues = source.columns, Clues(source.table)
        self.listed = columns.get("responses")
        named = [columns[role] for role in ("chosen", "rejected", "response_a", "response_b") if role in columns]
        forms = [_with_other_forms(name, source) for name in named] or [(), ()]
        self._first, self._second = forms[0], forms[1]
        self._fields = [_fields_beside(name, source) for name in named]
        self._has_fields = any(self._fields)
        self.prompt_columns, self._prompt = prompt_columns(source), columns.get("prompt", "")
        cells = [cell for name in named for cell in clues.cells(name)]
        # Chatbot Arena lists each turn's prompt in one column, and each turn's response in the others.
        self._lists_turns = "prompt" in columns and lists_texts(clues.cells(columns["prompt"])) and lists_texts(cells)
        are_conversations = self._lists_turns or self._share_their_first_text(source)
        self._lists_others = not are_conversations  # a list of bare texts is then several responses
        rejects_several = [lists_texts(clues.cells(name)) for name in named] == [False, True]
        self._are_spelt = are_conversations or rejects_several or spells_messages(cells)
        self._spelt_prompts = {
            name
            for name in self.prompt_columns
            if self._lists_turns or plain_name(name) == "history" or spells_messages(clues.cells(name))
        }
        self._turn = next((name for name in source.free if plain_name(name) == "turn"), None)
        values = [self._values(row.cells) for row in source.table.sample]
        texts = [(as_text(first), as_text(second)) for first, second in values if isinstance(first, str)]
        self._shared = SharedStart.of(texts, has_prompt=bool(self.prompt_columns))
        self.has_further_responses = self._lists_others and any(
            isinstance(value, list) and len(value) > 1 and isinstance(value[0], str)
            for pair in values
            for value in pair
        )

    @property
    def columns(self) -> list[str]:
        return [*self.prompt_columns, *self._first, *self._second, *(name for side in self._fields for name in side)]

    def texts(self, cells: Cells) -> tuple[str, str, str]:
        """The prompt and both responses. One that is missing is empty."""
        first, second = self._values(cells)
        if isinstance(first, list) or isinstance(second, list):
            start, first, second = parted_conversations(*self._conversations(first, second, cells))
        elif self._shared:
            start, first, second = self._shared.parted(plain_text(first), plain_text(second))
        else:
            start, first, second = "", plain_text(first), plain_text(second)
        prompt = ""
        for column in self.prompt_columns:
            cell = cells.get(column)
            part = prompt_text(as_value(cell) if column in self._spelt_prompts else cell, (first, second))
            prompt = with_part(prompt, part) if prompt else part
        if start:
            return with_part(prompt, start), first, second
        if prompt and first.startswith(prompt) and second.startswith(prompt) and prompt not in (first, second):
            return prompt, first[len(prompt) :].lstrip(), second[len(prompt) :].lstrip()
        return prompt, first, second

    def conversation(self, cells: Cells, texts: tuple[str, str, str]) -> tuple[str, str, str] | None:
        """Its `texts` with every message and its speaker, where the pair has more than one turn."""
        first, second = self._values(cells)
        if self._shared and (earlier := self._shared.earlier_turns(plain_text(first), plain_text(second))):
            return with_part(texts[0], earlier), texts[1], texts[2]
        asked = {
            name: as_value(cells.get(name)) if name in self._spelt_prompts else cells.get(name)
            for name in self.prompt_columns
        }
        if not any(isinstance(value, list | dict) for value in (first, second, *asked.values())):
            return None
        others = other_speakers([first, second, *asked.values()])
        others |= {plain_text(value): "System" for name, value in asked.items() if plain_name(name) in _SYSTEM}
        if self._lists_turns:
            prompts = asked.pop(self._prompt)
            said, other = in_turns(prompts, first), in_turns(prompts, second)
        else:
            said, other = self._conversations(first, second, cells)
        before = [message for value in asked.values() for message in prompt_messages(value, texts[1:])]
        return with_speakers(before, said, other, others)

    def _conversations(self, first: Any, second: Any, cells: Cells) -> tuple[list[Said], list[Said]]:
        said, other = self._messages(first, cells), self._messages(second, cells)
        if not isinstance(second, list) and len(said) > 2:  # it stands in for the last message
            other = [*said[:-1], *other]
        return said, other

    def has_too_many(self, cells: Cells) -> bool:
        listed = as_value(cells.get(self.listed)) if self.listed else None
        return isinstance(listed, list) and len(listed) > 2

    def _values(self, cells: Cells) -> tuple[Any, Any]:
        if self.listed:
            listed = as_value(cells.get(self.listed))
            return (listed[0], listed[1]) if isinstance(listed, list) and len(listed) == 2 else (None, None)
        first, second = first_present(cells, self._first), first_present(cells, self._second)
        if self._has_fields:
            return _as_message(first, self._fields[0], cells), _as_message(second, self._fields[1], cells)
        return (as_value(first), as_value(second)) if self._are_spelt else (first, second)

    def _messages(self, value: Any, cells: Cells) -> list[Said]:
        if not isinstance(value, list):
            return [(True, plain_text(value))]
        if value and isinstance(value[0], str) and not self._lists_turns:
            if self._lists_others:
                return [(True, plain_text(value[0]))]
            return [(place % 2 == 1, plain_text(text)) for place, text in enumerate(value)]
        if self._lists_turns:  # equal turns are still responses
            return [(True, prompt_text(value, ()))]
        messages = messages_in(value)
        turn = as_number(cells.get(self._turn)) if self._turn and len(messages) > 2 else None
        return up_to_turn(messages, int(turn)) if turn and not messages[0][0] else messages

    def _share_their_first_text(self, source: MappedTable) -> bool:
        pairs = (
            [as_value(first_present(row.cells, columns)) for columns in (self._first, self._second)]
            for row in source.table.sample
        )
        return most(
            [
                all(isinstance(side, list) and len(side) > 1 and isinstance(side[0], str) for side in pair)
                and pair[0][0] == pair[1][0]
                for pair in pairs
            ],
            0.8,
        )


def _with_other_forms(column: str, source: MappedTable) -> tuple[str, ...]:
    """A response may be a text in one row and a message in the next, which makes two columns of it."""
    name = _holder_of(column)
    forms = (name, *(f"{name}.{key}" for key in TEXT_KEYS))
    return (column, *(form for form in forms if form in source.free))


def _holder_of(column: str) -> str:
    outer, _, key = column.rpartition(".")
    return outer if key in TEXT_KEYS and outer else column


def _fields_beside(column: str, source: MappedTable) -> dict[str, str]:
    """The columns with a message's reasoning and calls, each with its key in the message."""
    holder = _holder_of(column)
    keys = {
        name: name.removeprefix(f"{holder}.").partition(".")[0] for name in source.free if name.startswith(f"{holder}.")
    }
    wanted = (*(REASONING_KEYS if "role" in keys.values() else REASONING_KEYS[:-1]), *CALL_KEYS)
    return {name: key for name, key in keys.items() if key in wanted}


def _as_message(content: Any, fields: Mapping[str, str], cells: Cells) -> Any:
    message: dict[str, Any] = {}
    for name, key in fields.items():
        if cells.get(name):
            message.setdefault(key, []).append(cells[name])
    return {"role": "assistant", "content": content, **message} if message else content


def prompt_columns(source: MappedTable) -> list[str]:
    if "prompt" not in source.columns:
        return []
    free = {plain_name(name): name for name in source.free}
    return [
        *(free[name] for name in _BEFORE if name in free),
        source.columns["prompt"],
        *(free[name] for name in _AFTER if name in free),
    ]
