"""A pair of several turns as a judge must see it: with every message, and its speaker."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import Any

from zoe.corpora.mapping.speakers import is_tool, known_role
from zoe.corpora.shapes.preferences.texts import BETWEEN_TURNS, Said, messages_in, plain_text, shared_turns


def prompt_messages(value: Any, responses: Sequence[str]) -> list[Said]:
    items = _items_in(value)
    if not items:
        return [(False, plain_text(value))]
    if all(isinstance(item, list) for item in items):  # a history of questions with their answers
        return [(place % 2 == 1, plain_text(text)) for exchange in items for place, text in enumerate(exchange)]
    if not any(isinstance(item, dict) and item.keys() & {"role", "from", "speaker"} for item in items):
        return [(False, plain_text(item)) for item in items]
    messages = messages_in(items)
    return messages[:-1] if messages[-1][0] and messages[-1][1] in responses else messages


def in_turns(asked: Any, answered: Any) -> list[Said]:
    """Of a list of prompts and a list of their responses."""
    exchanges = zip_longest(_items_in(asked) or [asked], _items_in(answered) or [answered])
    return [(place == 1, plain_text(text)) for exchange in exchanges for place, text in enumerate(exchange)]


def other_speakers(values: Iterable[Any]) -> dict[str, str]:
    """Those beside the user and the assistant, by what they say."""
    speakers = {}
    for message in (item for value in values for item in _items_in(value) if isinstance(item, dict)):
        name = str(message.get("role") or message.get("from") or "")
        if known_role(name) == "system":
            speakers[plain_text(message)] = "Tool" if is_tool(name) else "System"
    return speakers


def with_speakers(
    before: list[Said], first: list[Said], second: list[Said], others: Mapping[str, str]
) -> tuple[str, str, str] | None:
    """The shared start and the rest of each side. None where there is only one turn. `before` may repeat that start."""
    shared = shared_turns(first, second)
    start = [*(message for message in before if message not in first[:shared]), *first[:shared]]
    start, first, second = ([said for said in part if said[1]] for part in (start, first[shared:], second[shared:]))
    goes_on = any(said[0] and not then[0] for side in (first, second) for said, then in pairwise(side))
    if not (goes_on or any(is_assistant for is_assistant, _ in start)):
        return None

    def named(messages: list[Said]) -> str:
        lines = (f"{'Assistant' if is_ours else others.get(text, 'User')}: {text}" for is_ours, text in messages)
        return BETWEEN_TURNS.join(lines)

    if len(first) == len(second) == 1:
        return named(start), first[0][1], second[0][1]
    return named(start), named(first), named(second)


def _items_in(value: Any) -> list[Any]:
    items = value.get("messages") if isinstance(value, dict) else value
    return items if isinstance(items, list) else []
