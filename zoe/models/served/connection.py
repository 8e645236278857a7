"""Calls to one server. The `openai` client repeats them and paces the waits. This decides when to give up."""

import ipaddress
import json
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from zoe.core.errors import RunError
from zoe.models.served.access import checked_address, host_of
from zoe.models.served.refusals import ServerRefusal

PATIENCE_SECONDS = 300.0  # with no answer to any call, after which a rate limit or an outage ends the run
REPLY_SECONDS = 600.0
_FIRST_CONTACTS = 3  # a server that has never responded is more likely mistyped than down
_TIME_OUTS = 2
_SERVER_ERRORS = 5  # for one prompt, which may be what the server fails on
_SHORTEST_SECRET = 8  # a shorter key is a stand-in such as EMPTY, and may be a word of an answer

log = logging.getLogger(__name__)


@dataclass
class _Attempts:
    """Of one call."""

    started: float
    count: int = 0
    time_outs: int = 0
    server_errors: int = 0


class _WatchedClient(httpx2.Client):
    """It hands each attempt to `watch`."""

    watch: Callable[[httpx2.Request], httpx2.Response]

    def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        return self.watch(request)

    def send_once(self, request: httpx2.Request) -> httpx2.Response:
        return super().send(request, follow_redirects=False)


class ServerConnection:
    """The key goes to this address alone, and is taken out of all that comes back."""

    def __init__(self, address: str, key: str | None, concurrency: int) -> None:
        self.address = checked_address(address)
        self.host, self.has_key, self._key = host_of(self.address), bool(key), key
        if key and not (key.isascii() and key.isprintable()):
            raise RunError("The server's key has a line break or another character that no key has. Set it again.")
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=concurrency)
        # With a transport of its own, a client ignores the environment's proxies, whose loopback is not ours.
        direct = httpx2.HTTPTransport(limits=limits) if _is_loopback(self.address) else None
        self._http = _WatchedClient(limits=limits, transport=direct)
        self._http.watch = self._attempt
        self._client = openai.OpenAI(
            base_url=self.address,
            api_key="unused",
            http_client=self._http,
            timeout=httpx2.Timeout(REPLY_SECONDS, connect=10),
            max_retries=10_000,
        )
        self._thread = threading.local()
        self._has_responded, self._answered_at, self._logged_at = False, 0.0, -PATIENCE_SECONDS

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        """A completion with a choice. Raises `ServerRefusal`, or `RunError` where no response comes."""
        self._thread.attempts = _Attempts(time.monotonic())
        try:
            self._client.post(path, cast_to=httpx2.Response, body=body)
        except openai.APIStatusError as error:  # the server asks for a longer wait than the client allows
            raise self._refusal(error.response) from None
        except openai.APIError:
            raise RunError(f"The connection to {self.host} broke. Check the server, then resume.") from None
        completion: dict[str, Any] = self._thread.completion
        return completion

    def model_names(self, path: str) -> list[str]:
        """Those that the server lists, if it does."""
        request = self._http.build_request("GET", self.address + path, timeout=10)
        try:
            listed = json.loads(self._without_key(self._send(request).text))
            return [str(model["id"]) for model in listed["data"]]
        except (httpx2.RequestError, ValueError, LookupError, TypeError):
            return []

    def _attempt(self, request: httpx2.Request) -> httpx2.Response:
        """What this returns or re-raises, the client repeats if it has failed. Our own errors end the call."""
        attempts: _Attempts = self._thread.attempts
        attempts.count += 1
        try:
            response = self._send(request)
        except httpx2.RequestError as error:
            self._bear_silence(error, attempts)
            raise
        self._has_responded = True
        if response.is_success:
            completion = _as_object(self._without_key(response.text))
            response.status_code = _true_status(completion)
            if response.is_success and _first_choice(completion).get("message") is not None:
                self._thread.completion, self._answered_at = completion, time.monotonic()
                return response
        refusal = self._refusal(response)
        if refusal.status == 500:
            attempts.server_errors += 1
        if not refusal.is_passing or self._has_waited_enough(attempts) or attempts.server_errors >= _SERVER_ERRORS:
            raise refusal
        self._log_wait(refusal.quoted)
        return response

    def _send(self, request: httpx2.Request) -> httpx2.Response:
        """With our headers alone, since the client adds an organisation, a project and more from the environment."""
        headers = {"Host": request.url.netloc.decode(), "User-Agent": "zoe", "Accept": "application/json"}
        if request.content:
            headers |= {"Content-Type": "application/json", "Content-Length": str(len(request.content))}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        request.headers = httpx2.Headers(headers)
        return self._http.send_once(request)

    def _bear_silence(self, error: httpx2.RequestError, attempts: _Attempts) -> None:
        cause = self._without_key(str(error)).rstrip(".") or type(error).__name__
        if isinstance(error, httpx2.ReadTimeout):
            attempts.time_outs += 1
            if attempts.time_outs >= _TIME_OUTS:
                raise RunError(
                    f"{self.host} twice gave no reply within {REPLY_SECONDS:g} seconds. "
                    "Check the server, then resume. It may need fewer calls at once."
                ) from None
        elif not self._has_responded and attempts.count >= _FIRST_CONTACTS:
            raise RunError(
                f"No server answers at {self.address} ({cause}). Start it and resume, or correct the address."
            ) from None
        elif self._has_waited_enough(attempts):
            raise RunError(f"{self.host} stopped answering ({cause}). Check the server, then resume.") from None
        self._log_wait(cause)

    def _has_waited_enough(self, attempts: _Attempts) -> bool:
        return time.monotonic() - max(attempts.started, self._answered_at) >= PATIENCE_SECONDS

    def _log_wait(self, cause: str) -> None:
        if time.monotonic() - self._logged_at >= 30:
            self._logged_at = time.monotonic()
            log.info("Waiting for %s (%s)", self.host, cause)

    def _refusal(self, response: httpx2.Response) -> ServerRefusal:
        wait = response.headers.get("retry-after", "")
        return ServerRefusal(response.status_code, self._without_key(response.text), retry_after=wait)

    def _without_key(self, text: str) -> str:
        if not self._key or len(self._key) < _SHORTEST_SECRET:
            return text
        in_json = json.dumps(self._key)[1:-1]
        for spelling in (in_json.replace("/", "\\/"), in_json, self._key):
            text = text.replace(spelling, "[key]")
        return text


def _is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return number.is_loopback or number.is_unspecified


def _as_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _first_choice(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    return choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}


def _true_status(completion: dict[str, Any]) -> int:
    """Gateways send the status 200 before they know whether the model behind them will answer."""
    choice = _first_choice(completion)
    if error := completion.get("error") or choice.get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        return code if isinstance(code, int) and 400 <= code < 600 else 400
    if choice.get("finish_reason") in ("error", "abort") or completion.get("choices", True) in ([], None):
        return 500
    return 200
