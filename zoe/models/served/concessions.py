"""A call's body, and how it changes for a server that refuses a part of it."""

import json
import re
from enum import Enum, auto
from typing import Any

from zoe.models.plain_text import CALLS, RESULTS, SYSTEM, ChatRow, rewritten
from zoe.models.served.refusals import RefusalCause, ServerRefusal

THINKING_TOKENS = 8192


class Concession(Enum):
    UNDER_V1 = auto()  # which the address lacks
    NEWER_LIMIT = auto()  # max_completion_tokens
    NO_TEMPERATURE = auto()
    NO_SEED = auto()
    FEWER_LOGPROBS = auto()
    NO_LOGPROBS = auto()
    TOOLS_AS_TEXT = auto()
    NO_SYSTEM = auto()
    ROOM_TO_THINK = auto()


Concessions = frozenset[Concession]
_NOTES = {
    Concession.NO_TEMPERATURE: "The server refused temperature 0, so its answers may vary from call to call.",
    Concession.FEWER_LOGPROBS: "The server lists only the five likeliest tokens, so small probabilities are rough.",
    Concession.NO_LOGPROBS: "The server refused to give log-probabilities, so answers were read from its text.",
    Concession.TOOLS_AS_TEXT: "The server refused tools, so it got their calls and results as text.",
    Concession.NO_SYSTEM: f"The server refused a system message, so it got {SYSTEM.in_words}.",
    Concession.ROOM_TO_THINK: (
        f"The model thinks before it answers, so it got up to {THINKING_TOKENS:,} tokens beyond the answer limit. "
        "Its thinking was not scored."
    ),
}


def notes_on(made: Concessions) -> list[str]:
    if Concession.NO_LOGPROBS in made:
        made -= {Concession.FEWER_LOGPROBS}
    return [note for concession, note in _NOTES.items() if concession in made]


def request_body(model: str, chat: ChatRow, limit: int, made: Concessions, *, logprobs: bool) -> dict[str, Any]:
    body = {"model": model, **_as_sent(chat, made)}
    # Some servers ignore the newer name, and would then write without end.
    body["max_completion_tokens" if Concession.NEWER_LIMIT in made else "max_tokens"] = limit
    if Concession.NO_TEMPERATURE not in made:
        body["temperature"] = 0
    elif Concession.NO_SEED not in made:
        body["seed"] = 0
    if logprobs and Concession.NO_LOGPROBS not in made:
        body |= {"logprobs": True, "top_logprobs": 5 if Concession.FEWER_LOGPROBS in made else 20}
    return body


def concession_for(refusal: ServerRefusal, body: dict[str, Any], made: Concessions) -> Concession | None:
    """The next thing to try, if the refusal names a part of the body."""
    if refusal.cause is not RefusalCause.OTHER and refusal.status not in (404, 500):
        return None
    said, roles = refusal.details.lower(), {message["role"] for message in body["messages"]}
    has_tools = "tools" in body or "tool" in roles or any("tool_calls" in message for message in body["messages"])
    is_about_count = re.search(r"greater than|less than|at most|between|maximum|range|<=", said)
    fitting = {
        Concession.NEWER_LIMIT: "max_tokens" in said,
        Concession.NO_TEMPERATURE: "temperature" in said,
        Concession.NO_SEED: "seed" in body and "seed" in said,
        Concession.FEWER_LOGPROBS: "logprobs" in body and "logprobs" in said and is_about_count,
        Concession.NO_LOGPROBS: "logprobs" in body and re.search(r"log.?prob", said),
        Concession.TOOLS_AS_TEXT: has_tools and re.search(r"tool|role|template", said),
        Concession.NO_SYSTEM: "system" in roles and re.search(r"system|role|template|developer instruction", said),
    }
    return next((concession for concession, fits in fitting.items() if fits and concession not in made), None)


def _as_sent(chat: ChatRow, made: Concessions) -> dict[str, Any]:
    if Concession.TOOLS_AS_TEXT in made:
        chat = rewritten({"messages": chat["messages"]}, [CALLS, RESULTS])
    if Concession.NO_SYSTEM in made:
        chat = rewritten(chat, [SYSTEM])
    sent = {"messages": _api_messages(chat["messages"])}
    if (tools := chat.get("tools")) and isinstance(tools, list):
        sent["tools"] = [tool if "function" in tool else {"type": "function", "function": tool} for tool in tools]
    return sent


def _api_messages(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Training files have keys that the API refuses, such as `weight`, and calls without the ids that it demands."""
    sent, unanswered = [], list[str]()
    for index, message in enumerate(messages):
        fields = {key: message[key] for key in ("role", "content", "name") if message.get(key) is not None}
        if calls := message.get("tool_calls"):
            fields["tool_calls"] = [_api_call(call, f"call{index:03}{place:02}") for place, call in enumerate(calls)]
            unanswered = [call["id"] for call in fields["tool_calls"]]
        if message["role"] == "tool":
            next_call = unanswered.pop(0) if unanswered else f"call{index:03}00"
            fields["tool_call_id"] = message.get("tool_call_id") or next_call
        sent.append(fields)
    return sent


def _api_call(call: dict[str, Any], spare_id: str) -> dict[str, Any]:
    function = call.get("function", call)
    arguments = function.get("arguments", {})
    written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    named = {"name": function.get("name"), "arguments": written}
    return {"id": call.get("id") or spare_id, "type": "function", "function": named}
