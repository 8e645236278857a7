"""A server's reply, without the model's thinking."""

import re
from dataclasses import dataclass
from typing import Any

from zoe.models.local.reasoning import without_reasoning

FILTERED = "were stopped by the server's content filter"
_FINAL_CHANNEL = "<|channel|>final<|message|>"  # gpt-oss's, where the server leaves its channels in the text
# Where a chat template opens the thinking, nothing marks it in a reply that was cut off before its end.
_MUSING = re.compile(r"(?:Okay|Ok|Alright|Hmm|So|First),|We (?:need|are)\b|The user\b|Let(?: me|'s) (?:think|see)\b")


@dataclass(frozen=True)
class Completion:
    text: str = ""
    is_cut: bool = False  # by the token limit
    has_thought: bool = False
    withheld: str | None = None  # why any text is no answer, worded as a `Reply`'s failure
    tokens: tuple[dict[str, Any], ...] = ()  # with log-probabilities, as the API has them. They may cover thinking.
    model: str = ""
    prompt_tokens: int = 0

    @property
    def may_be_thinking(self) -> bool:
        return self.is_cut and not self.has_thought and (not self.text or bool(_MUSING.match(self.text)))


def read_completion(body: dict[str, Any]) -> Completion:
    choice, usage = body["choices"][0], _object(body.get("usage"))
    message = _object(choice["message"])
    content, has_thinking_part = _content(message.get("content"))
    text = _answer_in(content).strip()
    signs_of_thought = (
        text != content.strip(),
        has_thinking_part,
        str(message.get("reasoning_content") or message.get("reasoning") or "").strip(),
        _object(usage.get("completion_tokens_details")).get("reasoning_tokens"),
    )
    tokens = _object(choice.get("logprobs")).get("content")
    return Completion(
        text,
        is_cut=choice.get("finish_reason") in ("length", "max_tokens", "model_length"),
        has_thought=any(signs_of_thought),
        withheld=_withheld(choice, message),
        tokens=tuple(map(_object, tokens)) if isinstance(tokens, list) else (),
        model=str(body.get("model") or ""),
        prompt_tokens=usage["prompt_tokens"] if isinstance(usage.get("prompt_tokens"), int) else 0,
    )


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _content(content: object) -> tuple[str, bool]:
    """Its text, and whether it is a list of parts with thinking among them."""
    if not isinstance(content, list):
        return "" if content is None else str(content), False
    parts = [_object(part) for part in content]
    text = "".join(str(part.get("text") or "") for part in parts if part.get("type") == "text")
    return text, any(part.get("type") in ("thinking", "reasoning") for part in parts)


def _answer_in(content: str) -> str:
    if _FINAL_CHANNEL in content:
        return content.rpartition(_FINAL_CHANNEL)[2].removesuffix("<|return|>")
    return "" if content.lstrip().startswith("<|channel|>") else without_reasoning(content)


def _withheld(choice: dict[str, Any], message: dict[str, Any]) -> str | None:
    if choice.get("finish_reason") == "content_filter":
        return FILTERED
    if message.get("refusal"):
        return "were declined by the model"
    return "called a tool instead of answering" if message.get("tool_calls") else None
