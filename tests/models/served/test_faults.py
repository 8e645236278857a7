"""Error bodies are worded as OpenAI's API, llama.cpp, vLLM and Ollama word them."""

import logging
import socket
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.chat_server import ChatServer, Said, ServerFault
from tests.builders import ROOT
from tests.models.served.asking import KEY, chat, choose, opened
from zoe.core.errors import InputError, RunError
from zoe.models.answerer import NoAnswer, Reply
from zoe.models.kinds import find_model
from zoe.models.served import connection
from zoe.models.served.answerer import HOPELESS_AFTER
from zoe.store.spec import Settings

error = ServerFault.error
TOO_LONG = error(400, "request (1121 tokens) exceeds the available context size (256 tokens), try increasing it")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)
    monkeypatch.setattr("openai._base_client.MAX_RETRY_DELAY", 0.005)


def stopped(answerer):
    with pytest.raises(RunError) as caught:
        choose(answerer)
    return str(caught.value)


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "Rate limit reached for requests", code="rate_limit_exceeded"),
        error(429, "You exceeded your current quota. Please retry in 2s."),  # Gemini's, for each minute
        error(503, "Loading model", type="unavailable_error"),
        error(500, "The server had an error"),
        ServerFault(502, "<html>Bad Gateway</html>"),
        ServerFault(200, {"error": {"code": 502, "message": "Provider returned error"}}),
        ServerFault(200, {"choices": [{"finish_reason": "error", "message": {"content": "C"}}]}),
        ServerFault(200, {"choices": []}),
        ServerFault(None),
    ],
)
def test_a_passing_fault_is_waited_out(fault):
    with ChatServer(lambda call: "B") as server:
        answerer = opened(server)
        choose(answerer)
        server.faults += [fault] * 4
        assert (choose(answerer), len(server.calls)) == (Reply("B"), 6)


def test_the_wait_is_the_one_that_the_server_asks_for(monkeypatch):
    waits = []
    with ChatServer(faults=[error(429, "Slow down", retry_after=17)]) as server:
        monkeypatch.setattr("time.sleep", waits.append)
        assert choose(opened(server)).text == "A"
    assert max(waits) == pytest.approx(17, abs=0.5)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "no credit or quota left"),
        (error(402, "Payment required"), "no credit or quota left"),
        (error(429, "Limit for the day", retry_after=7200), "Resume in 7200 seconds"),
        (error(503, "Maintenance", retry_after=600), "asks for a wait (status 503: Maintenance). Resume in 600 s"),
        (error(404, 'model "small" not found, try pulling it first'), "has no model 'small'"),
        (ServerFault(404, {"object": "error", "message": "The model `small` does not exist."}), "has no model"),
        (ServerFault(200, "<!doctype html><title>Chat</title>"), "no chat API at"),
        (ServerFault(200, {"error": "Unexpected endpoint or method."}), "no chat API at"),
        (ServerFault(400, [{"error": {"message": "API key not valid."}}]), "refuses every call (status 400: API key"),
        (error(403, "Country not supported"), "Country not supported"),
    ],
)
def test_a_fault_of_every_call_stops_the_run_at_once(fault, said):
    with ChatServer(lambda call: fault) as server:
        assert said in stopped(opened(server))
        assert len(server.calls) <= 2


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (error(429, "Slow down"), "rate limit"),
        (error(503, "Loading model"), "keeps failing (status 503: Loading model)"),
        (error(500, "Oops"), "keeps failing"),
        (error(500, "Context size has been exceeded."), "fewer calls at once"),
        (ServerFault(None), "stopped answering"),
        (ServerFault(200, delay=0.5), "twice gave no reply"),
    ],
)
def test_a_fault_that_outlasts_the_waiting_stops_the_run(fault, said, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.1)
    with ChatServer() as server:
        if fault.delay:
            monkeypatch.setattr(connection, "REPLY_SECONDS", 0.05)
        answerer = opened(server)
        if not fault.delay:
            choose(answerer)
        server.reply = lambda call: fault
        assert said in stopped(answerer)


def test_a_server_that_is_not_there_is_not_waited_for():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "No server answers at" in stopped(opened(f"http://127.0.0.1:{closed.getsockname()[1]}/v1"))


def test_an_unknown_model_gets_the_names_of_the_known():
    with ChatServer(models=["large", "larger"]) as server:
        assert stopped(opened(server)).endswith("It has large, larger.")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (TOO_LONG, "too long"),
        (error(400, "This model's maximum context length is 8192 tokens.", code="context_length_exceeded"), "too long"),
        (error(400, "'max_tokens' or 'max_completion_tokens' is too large: 128."), "too long"),
        (error(429, "Request too large for gpt-4o on tokens per min (TPM)", code="rate_limit_exceeded"), "too long"),
        (ServerFault(413, "<html>Request Entity Too Large</html>"), "too long"),
        (error(400, "The response was filtered", code="content_filter"), "content filter"),
        (error(400, "Invalid input: 'What temperature does water boil at?'"), "refused by the server"),
        (error(500, "Failed to parse input at pos 3"), "made the server fail"),
        (Said(""), "empty"),
        (Said(None), "empty"),
        (Said(None, beside={"refusal": "I can't help."}), "declined"),
        (Said("A", finish_reason="content_filter"), "content filter"),
        (Said(None, beside={"tool_calls": [{"id": "1"}]}), "called a tool"),
    ],
)
def test_a_fault_of_one_prompt_is_no_answer_and_changes_no_other_call(fault, reason):
    with ChatServer(lambda call: fault if call.prompt == "odd" else "B") as server:
        answerer = opened(server)
        reply = choose(answerer, "odd")
        assert reason in reply.failure and (reply.text, reply.probabilities) == (None, None)
        with pytest.raises(NoAnswer, match=reason):
            answerer.generate([chat("odd")])
        assert choose(answerer) == Reply("B")
        assert server.calls[-1].body | {"messages": []} == server.calls[0].body | {"messages": []}


@pytest.mark.parametrize(("tokens_read", "failure"), [(2050, "were shortened by the server"), (4100, None), (9, None)])
def test_a_prompt_that_the_server_shortened_without_a_word_has_no_answer(tokens_read, failure):
    body = {"choices": [{"message": {"content": "A"}}], "usage": {"prompt_tokens": tokens_read}}
    with ChatServer(lambda call: ServerFault(200, body)) as server:
        assert choose(opened(server), "word " * 4000).failure == failure


def test_only_a_run_that_has_had_no_answer_stops_for_its_failures():
    with ChatServer(lambda call: "A" if call.prompt == "short" else TOO_LONG) as server:
        hopeless, hopeful = opened(server), opened(server)
        assert all(choose(hopeless).failure for _ in range(HOPELESS_AFTER - 1))
        assert "all were too long for the server (status 400: request (1121 tokens)" in stopped(hopeless)
        choose(hopeful, "short")
        assert all(choose(hopeful).failure for _ in range(HOPELESS_AFTER + 1))


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions"])
def test_an_address_is_taken_as_people_write_it(ending):
    with ChatServer() as server:
        answerer = opened(server.url.removesuffix("/v1") + ending)
        assert [choose(answerer).text for _ in range(3)] == ["A"] * 3
        assert len(server.calls) <= 4


def test_a_wrong_or_missing_key_gets_one_message():
    with ChatServer(key="another") as server:
        assert "refused the key" in stopped(opened(server, KEY))
        assert "wants a key" in stopped(opened(server))
        with pytest.raises(RunError, match="line break") as caught:
            opened(server, f"{KEY}\n{KEY}")
        assert KEY not in str(caught.value) and len(server.calls) == 2


@pytest.mark.parametrize("status", [200, 400, 401, 404, 429, 503])
def test_a_key_that_the_server_echoes_is_shown_nowhere(status, caplog, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.02)
    caplog.set_level(logging.DEBUG)

    def echo(call):
        said = f"You sent {call.headers['authorization']}"
        return said if status == 200 else error(status, said)

    with ChatServer(echo, key=KEY) as server:
        answerer = opened(server, KEY)
        try:
            shown = repr(choose(answerer))
        except RunError:
            shown = traceback.format_exc()
    assert "[key]" in shown or status == 401
    assert KEY[-12:] not in shown + caplog.text + repr(answerer.notes())


def test_nothing_is_taken_from_the_environment(monkeypatch):
    with ChatServer() as server, ChatServer() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Secret: ambient\nUser-Agent: ambient")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        choose(opened(server))
        (call,) = server.calls
        assert "ambient" not in str(call) and "authorization" not in call.headers and not other.calls


def test_a_redirect_is_not_followed():
    with ChatServer() as other:
        moved = ServerFault(307, headers={"Location": f"{other.url}/chat/completions"})
        with ChatServer(lambda call: moved) as server:
            assert "redirects" in stopped(opened(server, KEY))
        assert not other.calls


def test_calls_wait_side_by_side():
    with ChatServer(lambda call: call.prompt, delay=0.3) as server, ThreadPoolExecutor(16) as pool:
        answerer, texts = opened(server, concurrency=16), list(map(str, range(32)))
        assert [reply.text for reply in pool.map(lambda text: choose(answerer, text), texts)] == texts
        assert server.peak == answerer.side_by_side == 16


def test_a_plan_names_its_traffic_and_has_no_default_address(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    model = find_model("openai:qwen3:4b")
    said = model.traffic(Settings(base_url="http://127.0.0.1:8080/v1"), [123] * 1200)
    assert said == "1,200 calls with about 150,000 tokens of prompts will go to 127.0.0.1:8080."
    assert model.id == "qwen3:4b"
    with pytest.raises(InputError, match="address"):
        model.traffic(Settings(), [1])


@pytest.mark.slow
def test_a_plan_loads_no_client_and_a_call_no_torch():
    code = (
        "import sys, zoe.models.kinds as kinds; kinds.find_model('openai:small'); assert 'openai' not in sys.modules;"
        "import zoe.models.served.answerer; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
