"""A corpus's instructions as examples to train on: each response, with all the messages that stand before it."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zoe.core.prompted import Instruction
from zoe.core.records import Dialogue, GroundedExample, OwnChat, OwnMessage, Span
from zoe.corpora.columns.placing import placement_of
from zoe.corpora.columns.tables import tables_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.mapping.rows import as_list
from zoe.corpora.shapes.dialogues.chat_rows import ChatRows
from zoe.corpora.shapes.dialogues.retrieval.chats import Chat, exchanges_of
from zoe.corpora.views.instructions import instructions_in

_FOR_TEMPLATES = ("tool_calls", "function_call", "tool_call_id", "name")


class Exchanges(NamedTuple):
    instruction: Instruction
    dialogue: Dialogue
    examples: list[GroundedExample]  # none where it has no response
    history_only: int  # the assistant's other messages


class _Messages(NamedTuple):
    messages: Sequence[OwnMessage]
    targets: Sequence[int]  # those that a trainer learns to write
    tools: str = ""


def exchanges_in(corpus: Corpus) -> Iterator[Exchanges]:
    """A chat's last response has the chat's id, which is the one that a file of predictions would give it."""
    dialogues, chats = {dialogue.id: dialogue for dialogue in corpus.dialogues()}, _chats_in_rows(corpus)
    for instruction in instructions_in(corpus):
        dialogue, chat = dialogues[instruction.id], chats.get(instruction.id)
        said = _of_rows(chat) if chat and _is_the_same(chat, dialogue) else _of_turns(dialogue)
        targets = [target for target in said.targets if _last_prompt(said.messages[:target]) is not None]
        ids = [*(f"{dialogue.id}_q#{number}" for number in range(len(targets) - 1)), dialogue.id]
        examples = [_example(name, instruction, said, target) for name, target in zip(ids, targets, strict=False)]
        spoken = sum(
            message.role == "assistant" and bool(message.fields or _text_of(message).strip())
            for message in said.messages
        )
        yield Exchanges(instruction, dialogue, examples, spoken - len(examples))


def _chats_in_rows(corpus: Corpus) -> dict[str, Chat]:
    """By a dialogue's id. Only the rows have calls of tools, and the marks that keep a message out of the loss."""
    tables = tables_of(corpus).tables if corpus.with_files() else ()
    if not tables or not all(source.columns.keys() & {"messages", "prompt"} for source in tables):
        return {}
    by_row = {chat.row.index: chat for chat in ChatRows(tables, corpus.hints).chats()}
    return {name: by_row[rows[0]] for name, rows in placement_of(corpus).usable.items() if rows and rows[0] in by_row}


def _is_the_same(chat: Chat, dialogue: Dialogue) -> bool:
    """A dialogue's reader may have told the speakers apart in a way of its own."""
    ours, theirs = (
        [turn.text.strip() for turn in turns if turn.role == "user" and turn.text.strip()]
        for turns in (chat.turns, dialogue.turns)
    )
    return ours == theirs


def _of_rows(chat: Chat) -> _Messages:
    messages = []
    for turn in chat.turns:
        kept = {name: turn.fields[name] for name in _FOR_TEMPLATES if turn.fields.get(name)}
        messages.append(OwnMessage(turn.role, (turn.text,), None, _as_json(kept)))
    targets = [exchange.answer for exchange in exchanges_of(chat.turns, ()) if exchange.is_target]
    return _Messages(messages, targets, _as_json(as_list(chat.row.row.cells.get("tools"))))


def _of_turns(dialogue: Dialogue) -> _Messages:
    turns = [turn for turn in dialogue.turns if turn.text.strip()]
    messages = [OwnMessage(turn.role or "user", (turn.text,)) for turn in turns]
    return _Messages(messages, [index for index, turn in enumerate(turns) if turn.role == "assistant"])


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str) if value else ""


def _text_of(message: OwnMessage) -> str:
    return str(message.pieces[0])


def _last_prompt(messages: Sequence[OwnMessage]) -> int | None:
    asking = [index for index, message in enumerate(messages) if message.role == "user" and _text_of(message).strip()]
    return max(asking, default=None)


def _example(name: str, instruction: Instruction, said: _Messages, target: int) -> GroundedExample:
    """The user's last message stands as the document and as its evidence, so no input limit cuts it unnoticed."""
    messages = list(said.messages[:target])
    asking = _last_prompt(messages) or 0
    prompt = _text_of(messages[asking])
    messages[asking] = OwnMessage("user", (), 0, messages[asking].fields)
    whole = Span(0, len(prompt.rstrip()))
    return GroundedExample(
        id=name,
        split=instruction.split,
        group=instruction.id,
        document=prompt,
        units=(whole,),
        evidence=whole,
        question="",
        references=(_text_of(said.messages[target]),),
        chat=OwnChat(tuple(messages), tools=said.tools),
        annotator=instruction.annotator,
    )
