import json
import subprocess
import sys

import pytest

import zoe
from tests.builders import QUICK, ROOT, queued_run, squad, write, zoe_command
from zoe.cli.app import streamlit_command


def test_data_commands(call):
    listed = {entry["name"]: entry["available"] for entry in call("data", "list", "--json")}
    demos = ["demo-qa", "demo-facts", "demo-retrieval", "demo-dialogues", "demo-nli", "demo-priming"]
    assert (len(listed), [name for name, available in listed.items() if available]) == (
        21,
        [*demos, "demo-choices", "demo-pairs", "demo-instructions"],
    )
    assert "Demo QA (synthetic)" in call("data", "list").out
    assert call("data", "show", "demo-qa", "--split", "test", "--json")["records"] == 220
    assert "demo-qa (synthetic)" in call("data", "show", "demo-qa").out


@pytest.mark.slow
def test_add_keeps_a_mapping_and_skipped_records_can_be_listed(call, tmp_path, home):
    path = tmp_path / "mine.csv"
    path.write_text("Body,Mood\nFine,up\nPoor,\n")
    assert "no column 'Feeling'" in call("data", "add", "mine", path, "--column", "label=Feeling", code=2).err
    assert "ROLE=NAME" in call("data", "add", "mine", path, "--column", "Mood", code=2).err
    assert not (home / "imports").exists()
    assert call("data", "add", "mine", path, "--column", "label=mood", "--json")["skipped"] == {"no label": 1}
    path.unlink()
    assert call("data", "show", "mine", "--skipped").out == "all-2  no label  mine.csv, line 3\n"
    assert call("data", "list", "--json")[-1]["name"] == "mine"
    assert call("audit", "position", "mine", "--json")["status"] == "not_applicable"
    assert "holds single texts" in call("train", "mine", code=2).err
    call("data", "remove", "mine")
    call("data", "show", "mine", code=2)


@pytest.mark.slow
def test_the_audit_command_gives_the_librarys_finding(call):
    finding = zoe.audit("demo-qa", "position", position="lead")
    assert call("audit", "position", "demo-qa", "--position", "lead", "--json") == finding.to_dict()
    assert zoe.audit("demo-qa", "position").summary in call("audit", "position", "demo-qa").out


@pytest.mark.slow
def test_compare_and_show_the_example_runs(call):
    runs = ["example-ft", "example-zoe", "example-base"]
    findings = zoe.compare(*runs)
    assert call("compare", *runs, "--json") == [finding.to_dict() for finding in findings]
    assert findings[0].summary in call("compare", *runs).out
    assert call("runs", "list", "--json") == []
    assert [run["example"] for run in call("runs", "list", "--examples", "--json")] == [True] * 4
    assert {"overall", "biased", "non_biased", "gap"} <= call("runs", "show", runs[1], "--json")["finding"][
        "figures"
    ].keys()
    assert "kept at a threshold" in call("runs", "show", runs[1]).out


def test_cancel_resume_and_delete(call, tiny_model, no_worker):
    run = queued_run(tiny_model)
    assert call("runs", "show", run.id[:8], "--json")["finding"] is None
    assert call("runs", "cancel", run.id, "--json")[0]["state"] == "cancelled"
    assert call("runs", "resume", run.id, "--detach", "--json")[0]["state"] == "queued"
    call("runs", "delete", run.id)
    assert call("runs", "list", "--json") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit", "position", "nowhere.json", "--json"], "nowhere.json"),
        (["train", "demo-qa", "--alpha", "2"], "alpha"),
        (["train", "demo-qa", "--train-size", "9999"], "9,999"),
        (["compare", "example-ft"], "two or more"),
        (["runs", "resume", "example-ft"], "is done"),
        (["runs", "show", "nope"], "no run 'nope'"),
        (["app", "--host", "example.invalid"], "loopback"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(call, arguments, cause):
    printed = call(*arguments, code=2)
    assert (printed.out, len(printed.err.splitlines())) == ("", 1)
    assert cause in printed.err


def test_corpus_text_stays_text_in_the_terminal(call, tmp_path):
    answer = "[bold]x[/bold] :smile: \x1b[2J"
    printed = call("data", "show", write(tmp_path / "a.json", squad(answer, {"text": answer, "answer_start": 0})))
    assert r"[bold]x[/bold] :smile: \x1b[2J" in printed.out


@pytest.mark.slow
def test_train_waits_shows_progress_and_prints_json_alone(tiny_model):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
    result = zoe_command("train", "demo-qa", "--method", "zoe", "--model", tiny_model, *flags, "--json")
    assert result.returncode == 0, result.stderr
    assert [(run["method"], run["state"]) for run in json.loads(result.stdout)] == [("zoe", "done")]
    assert "on CPU" in result.stderr
    assert "100%" in result.stderr


def test_a_failed_run_exits_with_3(call, tiny_model, monkeypatch):
    run = queued_run(tiny_model)
    monkeypatch.setattr("zoe.jobs.worker.wake", lambda: run.move_to("failed", only_from=("queued",), error="No luck."))
    assert "failed. No luck." in call("runs", "resume", run.id, code=3).err


@pytest.mark.slow
def test_nothing_but_a_run_loads_torch(tiny_model):
    script = f"""
import pkgutil, sys, zoe, zoe.cli, zoe.ui
from tests.builders import quick_plan
for module in pkgutil.walk_packages(zoe.ui.__path__, "zoe.ui."):
    __import__(module.name)
zoe.audit("demo-qa", "position")
zoe.audit("demo-dialogues", "lexical", word="like")
zoe.audit("demo-dialogues", "order")
zoe.audit("demo-nli", "artifacts")
zoe.audit("demo-priming", "priming")
quick_plan({tiny_model!r})
print(*{{"torch", "transformers", "spacy"}} & sys.modules.keys(), end="")
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=True).stdout == b""


def test_the_app_command_keeps_to_this_machine():
    command = streamlit_command("127.0.0.1", 9000)
    wanted = ["server.address=127.0.0.1", "server.allowedHosts=localhost", "browser.gatherUsageStats=false"]
    assert {f"--{flag}" for flag in [*wanted, "server.port=9000"]} <= set(command)
