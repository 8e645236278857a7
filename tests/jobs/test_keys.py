"""A served run gets the key of whoever queued it, and the key goes only where the operator said."""

import shutil

import psutil
import pytest
from filelock import FileLock

import zoe
from benchmarks.chat_server import ChatServer
from benchmarks.faults import CALLS_AT_ONCE, survive_served
from tests.builders import wait_until
from zoe.experiments.move.plan import plan_move
from zoe.jobs import keys, queue
from zoe.models.served.access import key_for
from zoe.store import access, files
from zoe.store.run import Run

ANNS, BOBS = "sk-of-ann-0123456789", "sk-of-bob-0123456789"


def submitted(model="openai:any", **given):
    return queue.submit(plan_move(zoe.load("demo-retrieval"), [model], {"test_size": 1, **given}))[0]


def keys_at(server):
    return {key for call in server.calls for key in (ANNS, BOBS) if key in str(call.headers)}


def as_a_new_process(monkeypatch, key):
    monkeypatch.setattr("zoe.models.served.access._typed", set())
    monkeypatch.setenv("OPENAI_API_KEY", key)


@pytest.mark.slow
def test_each_run_gets_its_submitters_key_in_the_order_of_the_queue(home, monkeypatch):
    with ChatServer(key=ANNS) as anns, ChatServer(key=BOBS) as bobs, ChatServer() as open_to_all:
        with FileLock(home / "worker.lock"):  # so that all three wait together
            monkeypatch.setenv("OPENAI_API_KEY", ANNS)
            monkeypatch.setenv("OPENAI_BASE_URL", anns.url)
            runs = [submitted()]
            monkeypatch.delenv("OPENAI_API_KEY")
            runs.append(submitted(base_url=open_to_all.url))
            monkeypatch.setenv("OPENAI_API_KEY", BOBS)
            runs.append(submitted(base_url=bobs.url))
            command_lines = str([child.cmdline() for child in psutil.Process().children()])
        queue.wait(runs)
    assert [run.state for run in runs] == ["done"] * 3
    assert sorted(runs, key=lambda run: run.status().since) == runs
    assert list(map(keys_at, (anns, open_to_all, bobs))) == [{ANNS}, set(), {BOBS}]
    written = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file()) + command_lines.encode()
    assert b"sk-of-" not in written


@pytest.mark.slow
def test_a_resume_takes_the_new_key_but_not_to_the_address_in_a_sent_folder(home, monkeypatch, call):
    with ChatServer(key=BOBS) as server:
        as_a_new_process(monkeypatch, ANNS)
        queue.wait([run := submitted(base_url=server.url)])
        assert run.state == "failed" and ANNS not in f"{run.log()} {run.status().error}"
        sent = Run(shutil.copytree(run.folder, run.folder.with_name("sent-by-a-stranger")))
        server.calls.clear()
        as_a_new_process(monkeypatch, BOBS)
        assert "The key is not sent to" in call("runs", "resume", sent.id, code=3).err
        assert server.calls and keys_at(server) == set()
        call("runs", "resume", run.id)
        assert (run.state, keys_at(server)) == ("done", {BOBS})


def test_no_key_goes_to_an_address_from_a_page_or_an_edited_folder(monkeypatch, no_worker):
    typed, named, edited = (f"http://127.0.0.1:{port}/v1" for port in (9, 10, 11))
    run = submitted(base_url=typed)
    as_a_new_process(monkeypatch, ANNS)
    monkeypatch.setenv("ZOE_SERVERS", named)
    with monkeypatch.context() as patch:
        patch.setattr(access, "_serves_pages", True)
        queue.resume(run)
        assert keys.holder_of(run) is keys.holder_of(submitted("openai:other", base_url=typed)) is None
        assert (key_for(typed), key_for(named)) == (None, ANNS)
    spec = files.read_json(run.folder / "spec.json")
    spec["settings"]["base_url"] = edited
    files.write_json(run.folder / "spec.json", spec)
    queue.resume(Run(run.folder))
    assert keys.holder_of(run) is None


@pytest.mark.slow
def test_a_run_whose_key_is_gone_says_so_and_holds_up_no_other(home, monkeypatch):
    with ChatServer() as server:
        with FileLock(home / "worker.lock"):
            monkeypatch.setenv("OPENAI_API_KEY", ANNS)
            holder = keys.holder_of(keyed := submitted(base_url=server.url))
            psutil.Process(holder.pid).kill()
            wait_until(lambda: not holder.is_alive)
        monkeypatch.delenv("OPENAI_API_KEY")
        queue.wait([keyed, later := submitted("openai:other", base_url=server.url)])
    assert (keyed.state, later.state) == ("interrupted", "done") and "Resume it" in keyed.status().error


@pytest.mark.slow
def test_a_killed_served_run_repeats_only_the_calls_in_flight():
    result = survive_served(2, seed=1, examples=40)
    assert (result["kills"], result["never_asked"], result["equal"]) == (2, 0, result["runs"])
    assert result["most_repeated_after_a_kill"] <= CALLS_AT_ONCE
