"""What is asked of a model wherever it only answers: BASE, the tests of a model, and ZOE's first module."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from math import exp, inf
from typing import Any, Literal

from zoe.core.records import Span

_ASKED_TOGETHER = 16


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    document: Span | None = None  # the part of the content that holds the document, or some of it
    fields: str = ""  # its other keys, such as `tool_calls`, as a JSON object


@dataclass(frozen=True)
class WholeChat(Sequence[ChatMessage]):
    """The person's own messages, already fitted to the input limit."""

    messages: tuple[ChatMessage, ...]
    beside: str = ""  # `tools` and, for a chat template that reads them, `documents`, as a JSON object

    @classmethod
    def of(cls, row: dict[str, Any], document_parts: Sequence[str] = ()) -> "WholeChat":
        """From a row of a training file."""
        messages = []
        for message in row["messages"]:
            content = message.get("content") or ""
            found = [(content.find(part), len(part)) for part in document_parts if part in content]
            place = Span(found[0][0], sum(found[0])) if found else None
            fields = {key: value for key, value in message.items() if key not in ("role", "content")}
            messages.append(ChatMessage(message["role"], content, place, _as_json(fields)))
        return cls(tuple(messages), _as_json({key: value for key, value in row.items() if key != "messages"}))

    def __getitem__(self, index: Any) -> Any:
        return self.messages[index]

    def __len__(self) -> int:
        return len(self.messages)


Chat = Sequence[ChatMessage]  # a `WholeChat`, or a task's prompt: the user's message, after a system message or none


def as_row(chat: Chat) -> dict[str, Any]:
    """As chat APIs and training files have it: `messages` as dictionaries, with any `tools` and `documents`."""
    messages = [
        {"role": message.role, "content": message.content, **json.loads(message.fields or "{}")} for message in chat
    ]
    beside = chat.beside if isinstance(chat, WholeChat) else ""
    return {"messages": messages, **json.loads(beside or "{}")}


def _as_json(fields: dict[str, Any]) -> str:
    return json.dumps(fields) if fields else ""


@dataclass(frozen=True)
class ChoicePrompt:
    """A prompt that asks for one of its labels."""

    messages: Chat
    length: int  # in tokens
    labels: tuple[str, ...]
    record: int  # prompts of one record are neighbours, and start alike


@dataclass(frozen=True)
class Reply:
    """To a `ChoicePrompt`. It has a text, probabilities or both, or else a failure."""

    text: str | None = None  # without any reasoning
    probabilities: Sequence[float] | None = None  # of each label as the answer. Other answers have the rest.
    failure: str | None = None  # why there is no answer, in a few words that follow a count: "were cut off"


class NoAnswer(Exception):
    """Raised by `generate` for a batch of one prompt, which can't be answered though others can."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason  # worded as a `Reply`'s failure


class Answerer(ABC):
    """A run calls it batch by batch within a `session`, and stores each batch's results as they come."""

    side_by_side = 1  # how many batches it may be asked at once, each from a thread of its own

    @abstractmethod
    def generate(self, chats: Sequence[Chat]) -> list[str]:
        """The greedy answer to each chat, within the answer limit of the settings that it was opened with."""

    def log_probabilities(self, chat: Chat, continuation: str) -> list[float]:
        """Of each token of a whole answer. Only a model that `gives_probabilities` is asked."""
        raise NotImplementedError

    def choice_probabilities(self, chats: Sequence[Chat], choices: Sequence[str]) -> list[list[float]]:
        """The paper's Equation 4: each choice's probability as the whole answer, normalised over the choices."""
        shares = []
        for chat in chats:
            totals = [sum(self.log_probabilities(chat, choice)) for choice in choices]
            odds = [exp(total - max(totals)) for total in totals]
            shares.append([value / sum(odds) for value in odds])
        return shares

    def choose(self, prompts: Sequence[ChoicePrompt]) -> list[Reply]:
        """For the tests of a model. By default the label is read from the text."""
        return [Reply(text) for text in self.generate([prompt.messages for prompt in prompts])]

    def choice_batches(self, prompts: Sequence[ChoicePrompt]) -> list[list[int]]:
        """The prompts that `choose` gets together."""
        return self.batches([prompt.length for prompt in prompts], None)

    def batches(self, lengths: Sequence[int], block: int | None, choices: int = 0) -> list[list[int]]:
        """The prompts that are asked together, as `by_length` gives them. Without `choices`, text is generated."""
        return by_length(lengths, inf, block, most=_ASKED_TOGETHER)

    def session(self) -> AbstractContextManager[object]:
        """Held over one stage of a run."""
        return nullcontext()

    def notes(self) -> list[str]:
        """What the person should know about the answers so far, as sentences."""
        return []


def by_length(
    lengths: Sequence[int], max_tokens: float, block: int | None = None, *, most: float = inf
) -> list[list[int]]:
    """Batches of similar length, as indices. Padded, each holds at most `max_tokens`, or one sequence.

    Each stays within one `block` of neighbours, and has at `most` so many sequences.
    """
    size = block or len(lengths)
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: (index // size, -lengths[index])):
        first = batches[-1][0] if batches else None
        if (
            first is not None
            and first // size == index // size
            and len(batches[-1]) < most
            and (len(batches[-1]) + 1) * lengths[first] <= max_tokens
        ):
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
