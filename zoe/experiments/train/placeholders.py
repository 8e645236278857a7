"""A run's prompt without the person's data, for a card that may be published. It keeps what many examples share."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from zoe.core.finding import Row
from zoe.core.prompted import ChoiceQuestion
from zoe.core.records import BETWEEN_MESSAGES, GroundedExample, PastTurn, Span
from zoe.corpora.views.examples import lettered_example
from zoe.models.chats import earlier_turns, without_turns
from zoe.models.prompts import whole_prompt
from zoe.store.spec import Settings
from zoe.tasks.template import uses_chat
from zoe.text.edits import Edit, edited

_LOOKED_AT = 300
# A text is the task's wording, and no one record's, if so many of the groups have it.
_LEAST_GROUPS, _LEAST_SHARE = 3, 0.1
_QUESTION, _DOCUMENT = "<question>", "<document>"
_CALL_ID = "call00001"  # Mistral's templates take nine letters and digits


def placeholder_prompt(examples: Sequence[GroundedExample], settings: Settings, unit: str) -> Row:
    """As a row of the exported prompts."""
    examples = examples[:_LOOKED_AT]
    if chats := [example for example in examples if uses_chat(example, settings.prompt)]:
        return _chat(chats, unit)
    if examples[0].is_multiple_choice:
        return whole_prompt(_question_like(examples[0]), settings)
    system = _shared((example.group, example.instruction) for example in examples) or "<system message>"
    has_history = any(example.history for example in examples)
    whole = Span(0, len(_DOCUMENT))
    example = GroundedExample(
        id="",
        split="",
        group="",
        document=_DOCUMENT,
        units=(whole,),
        evidence=whole,
        question=_QUESTION,
        references=(),
        answer="<answer>",
        history=(PastTurn("<earlier question>", "<earlier answer>", None),) if has_history else (),
        instruction=system if examples[0].instruction else None,
        labels=examples[0].labels,
    )
    return whole_prompt(example, settings)


def _question_like(example: GroundedExample) -> GroundedExample:
    options = tuple(f"<option {number}>" for number in range(1, len(example.units) + 1))
    passage = "<passage>" if example.passage else ""
    return lettered_example(
        ChoiceQuestion(id="", split="", group="", question=_QUESTION, options=options, answer=0, passage=passage)
    )


def _chat(examples: Sequence[GroundedExample], unit: str) -> Row:
    """The commonest order of speakers, without earlier turns."""
    by_roles = defaultdict(list)
    for example in examples:
        chat = _masked(without_turns(example, earlier_turns(example)), unit)
        by_roles[tuple(message["role"] for message in chat["messages"])].append((example.group, chat))
    alike = max(by_roles.values(), key=len)
    shown = alike[0][1]
    for index, message in enumerate(shown["messages"]):
        content = _shared((group, chat["messages"][index]["content"]) for group, chat in alike)
        message["content"] = f"<{message['role']} message>" if content is None else content
    if shown.get("tools") and not _shared((group, json.dumps(chat.get("tools"))) for group, chat in alike):
        del shown["tools"]
    return shown


def _masked(example: GroundedExample, unit: str) -> Row:
    """Its chat with a name in the place of its question, each passage, and each value of a call or a listed item."""
    assert example.chat
    if example.chat.beside:
        chat = example.chat_fields()
        chat[example.chat.beside] = _named(
            chat[example.chat.beside], "passage" if example.chat.is_listed else "document"
        )
    else:
        chat = example.chat_fields(_frame_of(example, unit))
    for message in chat["messages"]:
        content = message["content"] or ""
        message["content"] = content.replace(example.question, _QUESTION) if example.question else content
        for key in message.keys() - {"role", "content"}:
            message[key] = _named(message[key], key)
    return chat


def _frame_of(example: GroundedExample, unit: str) -> str:
    """Its document's labels and separators, around names."""
    if unit == "prompt":
        return "<prompt>"
    if unit == "sentence":
        start, end = example.units[0].start, example.units[-1].end
        parts = [_DOCUMENT] * (1 + example.document.count(BETWEEN_MESSAGES, start, end))
        return edited(example.document, [Edit(start, end, BETWEEN_MESSAGES.join(parts))])
    edits = []
    for index, span in enumerate(example.units):
        labels = example.inner_labels[index] if example.inner_labels else ()
        edges = [span.start, *(edge for label in labels for edge in label), span.end]
        pieces = zip(edges[::2], edges[1::2], strict=True)
        edits += [Edit(start, end, f"<passage {index + 1}>") for start, end in pieces if start < end]
    return edited(example.document, edits)


def _named(value: Any, key: str) -> Any:
    """Of the same shape, with each value called by its key."""
    if isinstance(value, dict):
        return {name: _named(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_named(inner, key) for inner in value]
    if key == "type" and value == "function":
        return value
    return _CALL_ID if key in ("id", "tool_call_id") else f"<{key}>"


def _shared(texts: Iterable[tuple[str, str | None]]) -> str | None:
    """The commonest of these groups' texts, if enough of them have it."""
    groups = defaultdict(set)
    for group, text in texts:
        groups[text].add(group)
    commonest = max(groups, key=lambda text: len(groups[text]))
    least = max(_LEAST_GROUPS, _LEAST_SHARE * len(set().union(*groups.values())))
    return commonest if len(groups[commonest]) >= least else None
