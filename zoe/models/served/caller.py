"""One chat's completion from a server, whatever that takes, or else whose fault it is: the prompt's or the run's."""

import re
import threading
from typing import Any, NoReturn

from zoe.core.errors import RunError
from zoe.models.answerer import NoAnswer
from zoe.models.plain_text import ChatRow
from zoe.models.served.completions import FILTERED, Completion, read_completion
from zoe.models.served.concessions import THINKING_TOKENS, Concession, Concessions, concession_for, request_body
from zoe.models.served.connection import ServerConnection
from zoe.models.served.refusals import RefusalCause, ServerRefusal

TOO_LONG = "were too long for the server"
THOUGHT_TOO_LONG = "ran out of tokens while thinking"
_GREETING = {"messages": [{"role": "user", "content": "Say OK."}]}
_CAPPED = re.compile(r"max_\w*tokens.*(?:less than|at most|maximum|range|between|exceed|<=| > )", re.IGNORECASE)
_LEAST_ROOM = 256
_MODELS_NAMED = 8


class ChatCaller:
    """Threads share it. A concession is kept only once it has brought an answer, since errors may quote a prompt."""

    def __init__(self, model: str, connection: ServerConnection, limit: int) -> None:
        self._model, self._connection, self._limit = model, connection, limit
        self.concessions: Concessions = frozenset()
        self.refusals: dict[str, str] = {}  # the server's words for the first prompt that failed for each reason
        self._only_muses = False  # its answers start as thinking does, but it doesn't think
        self._lock = threading.Lock()

    def complete(self, chat: ChatRow, *, logprobs: bool) -> Completion:
        """Raises `NoAnswer` for a fault of this prompt, and `RunError` for one that every call would meet."""
        has_room = Concession.ROOM_TO_THINK in self.concessions
        completion = self._call(chat, THINKING_TOKENS if has_room else 0, logprobs=logprobs)
        if not has_room and self._needs_room(completion):
            longer = self._call(chat, THINKING_TOKENS, logprobs=logprobs)
            if completion.has_thought or not completion.text or longer.has_thought:
                completion, has_room = longer, True
                self._keep(frozenset({Concession.ROOM_TO_THINK}))
            elif longer.is_cut:
                raise NoAnswer(THOUGHT_TOO_LONG)
            else:
                self._only_muses = True
        if has_room and completion.is_cut and not (completion.has_thought and completion.text):
            raise NoAnswer(THOUGHT_TOO_LONG)
        return completion

    def _needs_room(self, completion: Completion) -> bool:
        if completion.has_thought:
            return completion.is_cut
        return completion.may_be_thinking and not (completion.text and self._only_muses)

    def _call(self, chat: ChatRow, room: int, *, logprobs: bool) -> Completion:
        made = self.concessions
        while True:
            body = request_body(self._model, chat, self._limit + room, made, logprobs=logprobs)
            try:
                completion = self._post(body, made)
            except ServerRefusal as refusal:
                if room and _is_about_room(refusal):
                    room = room // 2 if room > _LEAST_ROOM else 0
                elif concession := self._concession_for(refusal, body, made):
                    made |= {concession}
                else:
                    self._give_up(refusal, made)
            else:
                self._keep(made)
                return completion

    def _post(self, body: dict[str, Any], made: Concessions) -> Completion:
        try:
            return read_completion(self._connection.post(_path("/chat/completions", made), body))
        except ServerRefusal as refusal:
            if refusal.cause is RefusalCause.OUT_OF_TOKENS:
                return Completion(is_cut=True, has_thought=True)
            raise

    def _keep(self, made: Concessions) -> None:
        with self._lock:
            self.concessions |= made

    def _concession_for(self, refusal: ServerRefusal, body: dict[str, Any], made: Concessions) -> Concession | None:
        may_lack_v1 = Concession.UNDER_V1 not in made and not self._connection.address.endswith("/v1")
        if refusal.cause is RefusalCause.ADDRESS and may_lack_v1:
            return Concession.UNDER_V1
        return concession_for(refusal, body, made)

    def _give_up(self, refusal: ServerRefusal, made: Concessions) -> NoReturn:
        if refusal.cause is RefusalCause.TOO_LONG:
            reason = TOO_LONG
        elif refusal.cause is RefusalCause.FILTERED:
            reason = FILTERED
        elif _is_crowded(refusal):
            raise RunError(
                f"{self._connection.host} has too little context for so many calls at once ({refusal.quoted}). "
                "Give it more and resume, or make fewer calls at once."
            ) from None
        elif (refusal.cause is RefusalCause.OTHER or refusal.status == 500) and self._answers_others(made):
            reason = "made the server fail" if refusal.status >= 500 else "were refused by the server"
        else:
            raise RunError(self._explained(refusal, made)) from None
        self.refusals.setdefault(reason, refusal.quoted)
        raise NoAnswer(reason) from None

    def _answers_others(self, made: Concessions) -> bool:
        """A short call tells a prompt that the server can't take from a server that takes none."""
        try:
            self._post(request_body(self._model, _GREETING, self._limit, made, logprobs=False), made)
        except ServerRefusal:
            return False
        return True

    def _explained(self, refusal: ServerRefusal, made: Concessions) -> str:
        host, said = self._connection.host, refusal.quoted
        match refusal.cause:
            case RefusalCause.KEY if self._connection.has_key:  # its words may hold a part of the key
                return f"{host} refused the key. Correct OPENAI_API_KEY, then resume."
            case RefusalCause.KEY:
                return (
                    f"{host} wants a key, and got none. Set OPENAI_API_KEY, then resume. "
                    "The key goes only to a server that the operator has named, as in OPENAI_BASE_URL."
                )
            case RefusalCause.QUOTA:
                return f"The account at {host} has no credit or quota left ({said}). Add some, then resume."
            case RefusalCause.MODEL:
                names = self._connection.model_names(_path("/models", made))
                listed = ", ".join(names[:_MODELS_NAMED]) + (" and more" if len(names) > _MODELS_NAMED else "")
                return f"{host} has no model '{self._model}' ({said})." + (f" It has {listed}." if names else "")
            case RefusalCause.ADDRESS:
                return f"There is no chat API at {self._connection.address} ({said}). Most addresses end in /v1."
            case RefusalCause.REDIRECT:
                return f"{host} redirects the call ({said}), and ZOE follows no redirect. Give the final address."
            case RefusalCause.RATE_LIMIT:
                wait = f" in {refusal.retry_after} seconds" if refusal.retry_after.isdigit() else " later"
                return f"The rate limit of {host} outlasted the waiting ({said}). Resume{wait}."
            case RefusalCause.OUTAGE if refusal.retry_after.isdigit():
                return f"{host} is unavailable, and asks for a wait ({said}). Resume in {refusal.retry_after} seconds."
            case RefusalCause.OUTAGE:
                return f"{host} keeps failing ({said}). Check the server, then resume."
        return f"{host} refuses every call ({said})."


def _path(endpoint: str, made: Concessions) -> str:
    return f"/v1{endpoint}" if Concession.UNDER_V1 in made else endpoint


def _is_about_room(refusal: ServerRefusal) -> bool:
    """Some servers count the token limit against the context, and some cap it."""
    is_capped = refusal.cause is RefusalCause.OTHER and bool(_CAPPED.search(refusal.details))
    return refusal.cause is RefusalCause.TOO_LONG or is_capped


def _is_crowded(refusal: ServerRefusal) -> bool:
    """llama.cpp's calls may share one context, and then all fail when they fill it together."""
    return "Context size has been exceeded" in refusal.message
