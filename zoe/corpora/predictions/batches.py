"""The output of a batch API: OpenAI's, vLLM's, Anthropic's or Gemini's."""

from collections.abc import Sequence
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.table import text_of
from zoe.corpora.predictions.outputs import EMPTY, FAILED, STILL_THINKING, FileOutputs, ModelOutput

_IDS = ("custom_id", "key")
_WRAPPERS = ("response", "result", "error", "body", "params", "request")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")
_FILTERED = ("content_filter", "refusal", "safety", "recitation", "prohibited_content", "error")


def is_batch(items: Sequence[Any]) -> bool:
    return any(_has_id(item) and any(isinstance(item.get(key), dict) for key in _WRAPPERS) for item in items)


def read_batch(items: Sequence[Any], name: str) -> FileOutputs:
    lines = list(filter(_has_id, items))
    if all(line.keys().isdisjoint(("response", "result", "error", "status")) for line in lines):
        raise InputError(f"{name} holds a batch's requests. Give the output file, which has the replies.")
    return FileOutputs(list(map(_output, lines)))


def _has_id(item: Any) -> bool:
    return isinstance(item, dict) and any(key in item for key in _IDS)


def _output(line: dict[str, Any]) -> ModelOutput:
    name = text_of(next(line[key] for key in _IDS if key in line))
    body = _at(line, "response", "body") or _at(line, "result", "message") or line.get("response")
    status = text_of(_at(line, "response", "status_code") or 200)
    if line.get("error") or status != "200" or not isinstance(body, dict) or body.get("error"):
        return ModelOutput(id=name, failure=FAILED)
    text, reason = _reply_in(body)
    reason = text_of(reason).lower()
    if reason in _FILTERED:
        return ModelOutput(id=name, failure=FAILED)
    if not text.strip():
        return ModelOutput(id=name, failure=STILL_THINKING if reason in _CUT_OFF else EMPTY)
    return ModelOutput(id=name, text=text, is_cut_off=reason in _CUT_OFF)


def _reply_in(body: dict[str, Any]) -> tuple[str, Any]:
    """Its text, and why it ended."""
    if choice := _at(body, "choices", 0):  # a chat, or a completion
        return _text_in(_at(choice, "message", "content") or _at(choice, "text")), _at(choice, "finish_reason")
    if candidate := _at(body, "candidates", 0):  # Gemini
        reason = _at(candidate, "finishReason") or _at(candidate, "finish_reason")
        return _text_in(_at(candidate, "content", "parts")), reason
    if isinstance(body.get("output"), list):  # OpenAI's responses
        messages = (item for item in body["output"] if _at(item, "type") == "message")
        return "".join(_text_in(item.get("content")) for item in messages), _at(body, "incomplete_details", "reason")
    return _text_in(body.get("content")), body.get("stop_reason")


def _text_in(content: Any) -> str:
    """Of a list of parts, those that are not thinking."""
    if not isinstance(content, list):
        return text_of(content)
    said = (part for part in content if _at(part, "type") in (None, "text", "output_text") and not _at(part, "thought"))
    return "".join(text_of(_at(part, "text")) for part in said)


def _at(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
