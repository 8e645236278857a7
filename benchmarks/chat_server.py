"""A small server on loopback with OpenAI's chat API, for tests and benchmarks."""

import json
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True)
class ChatCall:
    path: str
    headers: Mapping[str, str]  # with lower-case names
    body: dict[str, Any]

    @property
    def prompt(self) -> str:
        """The last message."""
        return str(self.body["messages"][-1]["content"])


@dataclass(frozen=True)
class Said:
    """A reply. Its `tokens` are sent to a call that asks for log-probabilities."""

    text: str | None
    tokens: Sequence[tuple[str, Mapping[str, float]]] = ()  # each with the probabilities of the likeliest in its place
    finish_reason: str = "stop"
    beside: Mapping[str, Any] = field(default_factory=dict)  # the message's other keys, such as `refusal`

    @classmethod
    def likeliest(cls, probabilities: Mapping[str, float]) -> Self:
        """A reply of one token."""
        text = max(probabilities, key=lambda token: probabilities[token])
        return cls(text, [(text, probabilities)])


@dataclass(frozen=True)
class ServerFault:
    """Any other response. Without a status, the connection is dropped."""

    status: int | None
    body: object = ""  # a text is sent as it is, and anything else as JSON
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0.0

    @classmethod
    def error(cls, status: int, message: str, *, retry_after: float | None = None, **fields: object) -> Self:
        """In OpenAI's form, whose `fields` are `type`, `code` and `param`."""
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        return cls(status, {"error": {"message": message, **fields}}, headers)


Outcome = str | Said | ServerFault


class ChatServer:
    """A context manager. The first calls get the `faults`, one each, and the others what `reply` gives for them."""

    def __init__(
        self,
        reply: Callable[[ChatCall], Outcome] = lambda call: "A",
        *,
        delay: float = 0.0,
        key: str | None = None,
        models: Sequence[str] | None = None,  # without any, it answers to every name
        faults: Iterable[ServerFault] = (),
        port: int = 0,
    ) -> None:
        self.reply, self.delay, self.key, self.models, self.faults = reply, delay, key, models, deque(faults)
        self.calls: list[ChatCall] = []  # every POST, as it arrives
        self.in_flight = self.peak = 0
        self.is_open = True
        self._lock = threading.Lock()
        self._listener = _ChatListener(("127.0.0.1", port), _ChatHandler)
        self._listener.chat = self
        self.port = self._listener.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.is_open = False
        self._listener.shutdown()
        self._listener.server_close()

    def respond(self, call: ChatCall) -> ServerFault:
        due = time.monotonic() + self.delay
        with self._lock:
            self.calls.append(call)
            self.in_flight += 1
            self.peak = max(self.peak, self.in_flight)
            fault = self.faults.popleft() if self.faults else None
        try:
            outcome = fault or self._refusal(call) or self.reply(call)
            response = outcome if isinstance(outcome, ServerFault) else ServerFault(200, _completion(call, outcome))
            time.sleep(max(0.0, due - time.monotonic()) + response.delay)
            return response
        finally:
            with self._lock:
                self.in_flight -= 1

    def _refusal(self, call: ChatCall) -> ServerFault | None:
        if call.path != "/v1/chat/completions":
            return ServerFault(404, {"detail": "Not Found"})
        given, model = call.headers.get("authorization", "").removeprefix("Bearer "), call.body.get("model")
        if self.key and given != self.key:
            return ServerFault.error(401, f"Incorrect API key provided: {given}.", code="invalid_api_key")
        if self.models is not None and model not in self.models:
            return ServerFault.error(404, f"The model `{model}` does not exist.", code="model_not_found")
        return None


def _completion(call: ChatCall, outcome: str | Said) -> dict[str, Any]:
    said = Said(outcome) if isinstance(outcome, str) else outcome
    tokens = []
    for token, likeliest in said.tokens if call.body.get("logprobs") else ():
        ranked = sorted(likeliest.items(), key=lambda pair: -pair[1])[: call.body.get("top_logprobs") or 0]
        top = [{"token": other, "logprob": math.log(probability)} for other, probability in ranked]
        tokens.append({"token": token, "logprob": math.log(likeliest.get(token, 1.0)), "top_logprobs": top})
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": said.text, **said.beside},
        "logprobs": {"content": tokens} if tokens else None,
        "finish_reason": said.finish_reason,
    }
    return {"id": "chat", "object": "chat.completion", "created": 0, "model": call.body["model"], "choices": [choice]}


class _ChatListener(ThreadingHTTPServer):
    request_queue_size = 512
    chat: ChatServer


class _ChatHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # the headers and the body leave together
    server: _ChatListener

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:  # the client was killed, or gave up
            self.close_connection = True

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        sent = self.rfile.read(length)
        if len(sent) < length or not self.server.chat.is_open:
            self.close_connection = True
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(self.server.chat.respond(ChatCall(self.path, headers, json.loads(sent))))

    def do_GET(self) -> None:
        models = self.server.chat.models
        if self.path == "/v1/models" and models is not None:
            self._send(ServerFault(200, {"object": "list", "data": [{"id": name} for name in models]}))
        else:
            self._send(ServerFault(404, {"detail": "Not Found"}))

    def _send(self, response: ServerFault) -> None:
        if response.status is None:
            self.close_connection = True
            return
        is_text = isinstance(response.body, str)
        content = (str(response.body) if is_text else json.dumps(response.body)).encode()
        self.send_response(response.status)
        kind = "text/html" if is_text else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": str(len(content)), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
