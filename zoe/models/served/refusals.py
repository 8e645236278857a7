"""What a server means by a response that holds no answer. Servers agree neither on the status nor on the form."""

import json
import re
from enum import Enum, auto

_LONGEST_QUOTE = 240


class RefusalCause(Enum):
    KEY = auto()
    QUOTA = auto()
    MODEL = auto()
    ADDRESS = auto()
    REDIRECT = auto()
    TOO_LONG = auto()
    OUT_OF_TOKENS = auto()  # a reasoning model used up the limit before it wrote anything
    FILTERED = auto()
    RATE_LIMIT = auto()
    OUTAGE = auto()
    OTHER = auto()


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_QUOTA = _any_of("insufficient_quota", "billing_(?:not_active|hard_limit)", "insufficient (?:balance|credits)")
_TOO_LONG = _any_of(
    "exceed_context_size|exceeds the available context",  # llama.cpp
    "context.length|context window|maximum model length",  # OpenAI, vLLM and Ollama
    "(?:prompt|input|string) (?:is )?too long|request too large|input token count",
    "reduce the length|max_(?:completion_)?tokens'? is too large",
)
_FILTERED = _any_of("content_filter|content_policy|content management policy|invalid_prompt|was flagged")
_UNKNOWN_MODEL = _any_of(
    "model_not_found|DeploymentNotFound|(?:unknown|invalid|no such|not a valid) model",
    r"\bmodel\b.{0,120}(?:not found|does not exist)",
)
# llama.cpp gives the status 500 to messages that its chat template can't take.
_BAD_MESSAGES = _any_of(
    "jinja|chat template|failed to parse (?:messages|tools)|roles must alternate|role not supported"
)


class ServerRefusal(Exception):
    def __init__(self, status: int, body: str, *, retry_after: str = "") -> None:
        """The `body` must be free of the key."""
        super().__init__(status)
        self.status, self.retry_after = status, retry_after
        self.message, codes = _read(body)
        self.details = f"{self.message} {codes}"
        self.cause = self._cause()

    @property
    def is_passing(self) -> bool:
        return self.cause in (RefusalCause.RATE_LIMIT, RefusalCause.OUTAGE)

    @property
    def quoted(self) -> str:
        """For the end of a message."""
        message = self.message if len(self.message) <= _LONGEST_QUOTE else self.message[:_LONGEST_QUOTE] + "…"
        return f"status {self.status}: {message.rstrip('.')}" if message else f"status {self.status}"

    def _cause(self) -> RefusalCause:
        status, details = self.status, self.details
        if 300 <= status < 400:
            return RefusalCause.REDIRECT
        if status == 401:
            return RefusalCause.KEY
        if status == 402 or _QUOTA.search(details):
            return RefusalCause.QUOTA
        if status == 413 or _TOO_LONG.search(details):
            return RefusalCause.TOO_LONG
        if status == 429:
            return RefusalCause.RATE_LIMIT
        if status in (408, 409) or (status >= 500 and status != 501 and not _BAD_MESSAGES.search(details)):
            return RefusalCause.OUTAGE
        if "output limit was reached" in details:
            return RefusalCause.OUT_OF_TOKENS
        if _FILTERED.search(details):
            return RefusalCause.FILTERED
        if _UNKNOWN_MODEL.search(details):
            return RefusalCause.MODEL
        is_elsewhere = status < 300 or status in (404, 405) or "Unexpected endpoint" in details  # LM Studio's words
        return RefusalCause.ADDRESS if is_elsewhere else RefusalCause.OTHER


def _read(body: str) -> tuple[str, str]:
    """The message, and any codes beside it. A web page has neither."""
    try:
        error = json.loads(body)
    except ValueError:
        return ("" if body.lstrip().startswith("<") else " ".join(body.split())), ""
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error.get("detail") or error
    if not isinstance(error, dict):
        return " ".join(str(error).split()), ""
    codes = " ".join(str(error[name]) for name in ("type", "code", "param") if error.get(name))
    return " ".join(str(error.get("message") or "").split()), codes
