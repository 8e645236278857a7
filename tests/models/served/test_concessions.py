from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.chat_server import ChatServer, Said, ServerFault
from tests.models.served.asking import chat, choose, opened
from zoe.models.answerer import NoAnswer, Reply, WholeChat
from zoe.models.served.concessions import THINKING_TOKENS

error = ServerFault.error
LIKELY_B = Said.likeliest({"B": 0.7, "A": 0.2})
REFUSALS = {
    "max_tokens": error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
    "temperature": error(400, "Unsupported value: 'temperature' does not support 0 with this model."),
    "seed": ServerFault(422, {"detail": [{"loc": ["body", "seed"], "msg": "Extra inputs are not permitted"}]}),
    "logprobs": error(403, "You are not allowed to request logprobs from this model"),
}
OWN_CHAT = {
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Weather?"},
        {"role": "assistant", "weight": 0, "tool_calls": [{"function": {"name": "look", "arguments": {"at": "Oslo"}}}]},
        {"role": "tool", "content": "Rain"},
    ],
    "tools": [{"name": "look", "parameters": {}}],
}


def test_refused_parameters_are_given_up_once_by_all_threads():
    def reply(call):
        return next((fault for name, fault in REFUSALS.items() if name in call.body), LIKELY_B)

    with ChatServer(reply) as server, ThreadPoolExecutor(4) as pool:
        answerer = opened(server, max_new_tokens=7)
        assert list(pool.map(lambda _: choose(answerer), range(20))) == [Reply("B")] * 20
        assert len(server.calls) <= 20 + 4 * len(REFUSALS)
        assert server.calls[-1].body | {"messages": []} == {
            "model": "small",
            "messages": [],
            "max_completion_tokens": 7,
        }
    temperature, logprobs = answerer.notes()
    assert "may vary" in temperature and "read from its text" in logprobs


@pytest.mark.parametrize(("most", "has_probabilities"), [(5, True), (1, False)])
def test_a_limit_on_the_likeliest_tokens_is_kept_to(most, has_probabilities):
    refusal = error(400, f"Requested sample logprobs of 20, which is greater than max allowed: {most}")
    with ChatServer(lambda call: refusal if call.body.get("top_logprobs", 0) > most else LIKELY_B) as server:
        answerer = opened(server)
        assert bool(choose(answerer).probabilities) == has_probabilities
        assert len(answerer.notes()) == 1


def test_notes_name_the_model_that_answered_and_missing_probabilities():
    body = {"model": "other.gguf", "choices": [{"message": {"content": "A"}}]}
    with ChatServer(lambda call: ServerFault(200, body)) as server, ChatServer(lambda call: LIKELY_B) as clean:
        answerer, control = opened(server), opened(clean)
        assert choose(answerer) == Reply("A") and choose(control).probabilities
    model, logprobs = answerer.notes()
    assert "answered as other.gguf" in model and "no log-probabilities" in logprobs
    assert control.notes() == []


def test_a_persons_own_chat_is_sent_in_the_form_that_the_api_demands():
    with ChatServer() as server:
        opened(server).generate([WholeChat.of(OWN_CHAT)])
    body = server.calls[0].body
    system, _, calling, result = body["messages"]
    function = {"name": "look", "arguments": '{"at": "Oslo"}'}
    assert calling["tool_calls"] == [{"id": result["tool_call_id"], "type": "function", "function": function}]
    assert body["tools"] == [{"type": "function", "function": OWN_CHAT["tools"][0]}]
    assert system == OWN_CHAT["messages"][0] and "weight" not in calling and "logprobs" not in body


def test_roles_that_a_server_refuses_become_text():
    def reply(call):
        if "tools" in call.body:
            return error(400, "small does not support tools")
        is_system = call.body["messages"][0]["role"] == "system"
        return error(500, "Jinja Exception: System role not supported") if is_system else "Wet."

    with ChatServer(reply) as server:
        answerer = opened(server)
        assert answerer.generate([WholeChat.of(OWN_CHAT)]) == ["Wet."]
    sent = [(message["role"], message["content"]) for message in server.calls[-1].body["messages"]]
    assert sent == [("user", "Be brief.\n\nWeather?"), ("assistant", 'look({"at": "Oslo"})'), ("user", "Rain")]
    assert len(answerer.notes()) == 2


THOUGHT = "Okay, the answer is A. Wait"
THINKERS = {  # a reply that was cut off while thinking, and a whole one
    "llama.cpp": (Said("", (), "length", {"reasoning_content": THOUGHT}), Said("B", beside={"reasoning_content": "A"})),
    "Ollama": (Said(None, (), "length", {"reasoning": THOUGHT}), Said("B", beside={"reasoning": THOUGHT})),
    "tags": (Said(f"<think>{THOUGHT}", (), "length"), Said(f"<think>{THOUGHT}</think>\n\nB")),
    "opened by the template": (Said(THOUGHT, (), "length"), Said(f"{THOUGHT}</think>B")),
    "channels": (Said("<|channel|>analysis<|message|>A", (), "length"), Said("A<|channel|>final<|message|>B")),
    "hidden": (Said("", (), "length"), Said("B")),
    "as an error": (error(400, "Could not finish because max_tokens or model output limit was reached."), Said("B")),
}


@pytest.mark.parametrize("thinker", THINKERS)
def test_thinking_gets_room_and_is_never_scored(thinker):
    cut, whole = THINKERS[thinker]
    with ChatServer(lambda call: cut if call.body["max_tokens"] < 500 or call.prompt == "hard" else whole) as server:
        answerer = opened(server, max_new_tokens=16)
        assert (choose(answerer), answerer.generate([chat()])) == (Reply("B"), ["B"])
        assert choose(answerer, "hard") == Reply(failure="ran out of tokens while thinking")
        with pytest.raises(NoAnswer):
            answerer.generate([chat("hard")])
    assert [call.body["max_tokens"] for call in server.calls] == [16] + [16 + THINKING_TOKENS] * 4
    assert "thinks before it answers" in answerer.notes()[0]


@pytest.mark.parametrize("said", ["This model's maximum context length is 2048.", "max_tokens must be at most 2048"])
def test_thinking_gets_what_room_the_server_has(said):
    cut, whole = THINKERS["tags"]

    def reply(call):
        limit = call.body["max_tokens"]
        return error(400, said) if limit > 2048 else cut if limit < 500 else whole

    with ChatServer(reply) as server:
        assert choose(opened(server)) == Reply("B")


@pytest.mark.parametrize("finish", ["stop", "length"])
def test_an_answer_that_only_starts_like_thinking_keeps_its_limit(finish):
    def reply(call):
        is_short = call.body["max_tokens"] == 3
        return Said("First, boil", (), "length") if is_short else Said("First, boil it.", (), finish)

    with ChatServer(reply) as server:
        answerer = opened(server, max_new_tokens=3)
        if finish == "stop":
            assert answerer.generate([chat()] * 3) == ["First, boil"] * 3
            assert (len(server.calls), answerer.notes()) == (4, [])
        else:  # it can't be told from thinking, so it is not scored, and other prompts keep their limit
            with pytest.raises(NoAnswer):
                answerer.generate([chat()])
            server.reply = lambda call: "Boil it."
            answerer.generate([chat()])
            assert (server.calls[-1].body["max_tokens"], answerer.notes()) == (3, [])
