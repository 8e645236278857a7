"""A served model in the test of moving the evidence, as BASE, and as the source of ZOE's responses."""

import json

import pytest

import zoe
from benchmarks.chat_server import ChatServer, ServerFault
from tests.builders import QUICK
from tests.experiments.retrieval import chats_file, found, read_lines, reader, write_lines
from zoe.comparison.cases import MISSING
from zoe.experiments.describe import finding_of
from zoe.experiments.move import UNANSWERED
from zoe.experiments.move.plan import plan_move
from zoe.experiments.move.tables import SLOT_DROPS
from zoe.experiments.train.plan import plan_training
from zoe.jobs import queue
from zoe.methods.sweep import parse_sweep
from zoe.store import access
from zoe.store.library import own_runs

NOWHERE = "http://127.0.0.1:9/v1"  # for plans, which call nothing


def planted(call):
    messages = call.body["messages"]
    misses = call.body["model"] == "edges" and found(messages)[1] in (2, 3)
    return "I don't know." if misses else reader(messages)


@pytest.fixture
def server():
    with ChatServer(planted) as server:
        yield server


@pytest.fixture
def chats(tmp_path):
    return chats_file(tmp_path / "chats.jsonl", range(60))


def plan_of(corpus, methods, **settings):
    return plan_training(zoe.load(corpus), methods, *parse_sweep(settings))


@pytest.mark.slow
def test_the_curve_shows_a_model_that_is_lost_in_the_middle(chats, server, call, inline_worker):
    models = ["--model", "openai:reader", "--model", "openai:edges"]
    printed = call("perturb", "move", chats, *models, "--base-url", f"{server.url}/", "--concurrency", 3)
    assert printed.err.count("240 calls with about") == 2 and f"127.0.0.1:{server.port}" in printed.err
    finding = finding_of(own_runs()[0])
    assert [row["value"] for row in finding.tables["by_position"]] == [1, 1, 1, 1, 1, 0, 0, 1]
    assert [row["verdict"] for row in SLOT_DROPS.rows(finding)] == ["none", "strong"]
    assert len(server.calls) == 480 and server.peak <= 3
    assert {run.about.settings.base_url for run in own_runs()} == {server.url}


def test_a_failed_call_is_left_out_of_the_curve_with_its_reason(chats, server, inline_worker):
    server.reply = lambda call: "" if "M7?" in call.prompt else planted(call)
    finding = zoe.perturb_move(chats, "openai:reader", base_url=server.url)
    assert [row["value"] for row in finding.tables["by_position"]] == [1, 1, 1, 1]
    assert (finding.verdict, finding.left_out) == ("none", {UNANSWERED: 1})
    assert any("4 of 240 answers are missing" in note and "empty (4)" in note for note in finding.warnings)


def test_calls_that_fail_at_one_position_give_no_all_clear(chats, server, inline_worker, call):
    server.reply = lambda call: (
        "" if found(call.body["messages"])[1] == 2 and "M7?" not in call.prompt else planted(call)
    )
    call("perturb", "move", chats, "--model", "openai:reader", "--base-url", server.url, "--fail-on", "strong", code=2)
    assert finding_of(own_runs()[0]).verdict is None


@pytest.mark.parametrize("failing", [(1, 2, 3, 4), (2,)])
def test_a_run_with_nothing_to_score_fails_and_asks_again_for_what_is_missing(failing, chats, server, inline_worker):
    server.reply = lambda call: "" if found(call.body["messages"])[1] in failing else planted(call)
    with pytest.raises(zoe.RunError, match="empty"):
        zoe.perturb_move(chats, "openai:reader", base_url=server.url, test_size=2)
    server.reply = planted
    server.calls.clear()
    queue.resume(run := own_runs()[0])
    assert (run.state, finding_of(run).left_out) == ("done", {})
    assert len(server.calls) == 2 * len(failing) and "missing" not in " ".join(finding_of(run).warnings)


@pytest.mark.slow
def test_long_prompts_stay_whole_unless_a_limit_is_given(tmp_path):
    rows = read_lines(chats_file(tmp_path / "short.jsonl", range(12)))
    for row in rows[::2]:
        row["messages"][1]["content"] = row["messages"][1]["content"].replace(".\n", "." + " More words." * 700 + "\n")
    corpus, given = zoe.load(write_lines(tmp_path / "long.jsonl", rows)), {"base_url": NOWHERE}
    assert plan_move(corpus, ["openai:any"], given).left_out == {}
    assert len(plan_move(corpus, ["openai:any"], given | {"max_input_tokens": 1024}).examples) == 6

    documents = [
        {
            "question": f"Who is number {row}?",
            "passage": "Some words. " * 500 + f"It is Ann{row}.",
            "answer": f"Ann{row}",
        }
        for row in range(30)
    ]
    table = write_lines(tmp_path / "documents.jsonl", documents)
    plan = plan_of(table, ["base"], model="openai:any", **given)
    assert plan.settings.max_input_tokens > 1500 and not any(row["cut"] for row in plan.evidence_cut)


def test_base_keeps_failed_calls_out_of_scores_and_comparisons(tmp_path, server, call, inline_worker):
    chats = chats_file(tmp_path / "chats.jsonl", range(100), shuffled=True)
    (whole,) = zoe.train(chats, methods="base", model="openai:reader", base_url=server.url)
    server.calls.clear()
    failing = {example.question for example in whole.examples("test")[:2]}
    server.reply = lambda call: "" if any(question in call.prompt for question in failing) else planted(call)
    printed = call("train", chats, "--method", "base", "--model", "openai:reader", "--base-url", server.url)
    assert f"{len(server.calls)} calls with about" in printed.err
    (run,) = set(own_runs()) - {whole}
    finding, (comparison,) = finding_of(run), zoe.compare(whole, run)
    assert (finding.figures["overall"].value, finding.left_out) == (1, {MISSING: 2})
    assert any("empty (2)" in note for note in finding.warnings)
    assert comparison.figures["overall_difference"].value == 0 and comparison.left_out[MISSING] >= 2


def test_zoe_learns_from_a_served_models_responses(tiny_model, server, inline_worker):
    server.reply = lambda call: "" if len(call.prompt) % 4 == 0 else "It is the river."
    wanted = {**QUICK, "model": tiny_model, "responses_from": "openai:teacher", "threshold": 0, "concurrency": 2}
    plan = plan_of("demo-qa", ["ft", "zoe"], base_url=server.url, **wanted)
    plain, taught = queue.submit(plan)
    failed = sum(len(call.prompt) % 4 == 0 for call in server.calls)
    assert plan.traffic[0].startswith(f"openai:teacher: {len(server.calls)} calls")
    assert taught.note("alignment")["dropped"] == {"no answer": failed} and 0 < failed < len(server.calls)
    assert (plain.spec.settings.base_url, taught.spec.settings.base_url) == (None, server.url)
    assert "concurrency" not in plain.view.used_settings(plain)
    warnings = " ".join(zoe.compare(plain, taught)[0].warnings)
    assert f"{failed} of {len(server.calls)} answers are missing" in warnings and "settings too" not in warnings


@pytest.mark.parametrize(
    "address",
    ["https://ann:s3cret@127.0.0.1/v1", "http://127.0.0.1/v1?key=s3cret", "s3cret", "http://127.0.0.1:s3cret/v1"],
)
def test_an_address_with_a_secret_is_refused_and_not_repeated(address, chats, call, monkeypatch):
    assert "s3cret" not in call("perturb", "move", chats, "--model", "openai:any", "--base-url", address, code=2).err
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    assert "s3cret" not in call("train", chats, "--method", "base", "--model", "openai:any", code=2).err
    assert own_runs() == []


def test_an_address_that_no_model_needs_is_not_stored(chats, tiny_model):
    given = {"base_url": "https://ann:s3cret@127.0.0.1/v1", "concurrency": 9}
    for plan in (plan_move(zoe.load(chats), [tiny_model], given), plan_of(chats, ["base"], model=tiny_model, **given)):
        (run,) = plan.runs(name="any", submission="any")
        stored = json.dumps(run.spec.model_dump(mode="json"))
        assert "s3cret" not in stored and "--concurrency" not in stored and plan.traffic == ()


def test_a_shared_app_calls_only_the_servers_that_its_operator_names(chats, monkeypatch, no_worker):
    corpus, other = zoe.load(chats), "http://127.0.0.1:10/v1"
    (earlier,) = zoe.train(chats, methods="base", model="openai:any", base_url=other, detach=True)
    earlier.move_to("done", only_from=("queued",))
    monkeypatch.setenv("ZOE_SERVERS", NOWHERE)
    monkeypatch.setattr(access, "_named", [chats.parent])
    assert plan_move(corpus, ["openai:any"], {}).subjects[0].settings.base_url == NOWHERE
    for refused in (
        lambda: plan_move(corpus, ["openai:any"], {"base_url": other}),
        lambda: plan_move(corpus, [earlier], {}),
        lambda: plan_of(chats, ["base"], model="openai:any", base_url=f"{NOWHERE}/../admin"),
        lambda: earlier.move_to("failed", only_from=("done",)) and queue.resume(earlier),
    ):
        with pytest.raises(zoe.InputError, match=f"This app calls only {NOWHERE}"):
            refused()


@pytest.mark.slow
def test_base_reads_labels_from_the_text_and_counts_those_it_cannot(inline_worker):
    with ChatServer(lambda call: "Hard to say." if len(call.prompt) % 5 == 0 else "Yes.") as server:
        (run,) = zoe.train("demo-nli", methods=["base"], model="openai:yes", base_url=server.url, test_size=30)
    pairs = zip(run.rows("predictions"), run.examples("test"), strict=True)
    right = [row["prediction"] == "Yes." and example.target == "entailment" for row, example in pairs]
    assert [row["scores"]["accuracy"] for row in run.rows("predictions")] == right
    assert any(right)
    assert any("name no label" in note for note in finding_of(run).warnings)


@pytest.mark.slow
def test_a_run_resumes_with_fewer_calls_at_once(call, inline_worker):
    with ChatServer(delay=0.01, faults=[ServerFault.error(401, "No key.")] * 8) as server:
        asked = ["demo-choices", "--model", "openai:first", "--base-url", server.url, "--test-size", 10]
        call("perturb", "rotate", *asked, "--concurrency", 8, code=3)
        server.faults.clear()
        server.peak = 0
        call("runs", "resume", own_runs()[0].id, "--concurrency", 2)
    assert (own_runs()[0].state, server.peak) == ("done", 2)
