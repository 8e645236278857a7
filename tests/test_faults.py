import errno
import json
import shutil
import subprocess
import sys

import psutil
import pytest

import zoe
from tests.builders import ROOT, finished_run, queued_run, wait_until
from tests.test_training import execute_until
from zoe.execute import execute
from zoe.experiments.move_plan import plan_move
from zoe.runs import queue, worker
from zoe.store import files
from zoe.store.library import find_run, own_runs
from zoe.store.run import Run
from zoe.training import stages


def test_runs_whose_worker_is_killed_at_seeded_moments_equal_unbroken_ones(tiny_model):
    # In a process of its own, since it kills all of its children.
    script = "import json, sys, benchmarks.faults as f; print(json.dumps(f.survive(sys.argv[1], 3, seed=1)))"
    printed = subprocess.run([sys.executable, "-c", script, tiny_model], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    result = json.loads(printed.stdout)
    assert (sum(result["kills"].values()), result["lost"], result["equal"]) == (3, 0, result["runs"])


def test_the_queue_goes_on_when_the_worker_alone_is_killed(tiny_model):
    first, second = queued_run(tiny_model, "base"), queued_run(tiny_model, "base")
    worker.wake()
    wait_until(lambda: first.state == "running")
    psutil.Process(first.status().pid).parent().kill()
    wait_until(lambda: second.state != "queued")
    assert first.state == "done"


def test_a_disk_without_room_for_one_more_byte_still_gets_its_message(tiny_model, monkeypatch):
    run, write_bytes = queued_run(tiny_model, "base"), files.write_bytes

    def full(path, content):
        if (run.scratch / "reserve").exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        write_bytes(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write_bytes", full)
        execute(run)
    assert (run.state, run.status().error) == ("failed", "The disk is full. Free some space, then resume.")
    execute(run)
    assert (run.state, run.scratch.exists()) == ("done", False)


def test_moving_the_evidence_resumes_exactly(tiny_model, monkeypatch, tmp_path):
    plan = plan_move(zoe.load("demo-qa"), [tiny_model], {"test_size": 40, "max_new_tokens": 6, "device": "cpu"})
    (prepared,) = plan.runs(name="move", submission="one")
    broken, unbroken = (Run.create(tmp_path / name, prepared.spec, prepared.records) for name in "ab")
    execute_until(broken, stages.MOVING, monkeypatch)
    assert broken.progress().done < broken.progress().total
    execute(broken)
    execute(unbroken)
    assert broken.rows("predictions") == unbroken.rows("predictions") != []


def test_a_folder_from_another_machine_opens_without_its_model(tiny_model, tmp_path, call):
    model = shutil.copytree(tiny_model, tmp_path / "on-the-cluster")
    runs = [finished_run(str(model), method) for method in ("base", "ft")]
    (expected,) = zoe.compare(*runs)
    folders = [shutil.move(run.folder, tmp_path / f"copy {run.id}") for run in runs]
    shutil.rmtree(model)
    assert zoe.compare(*folders)[0].figures == expected.figures
    assert "done" in call("runs", "show", folders[1]).out


def test_a_name_covers_its_submission_and_is_never_a_path(tiny_model, no_worker, call, home):
    runs = zoe.train("demo-qa", model=tiny_model, detach=True)
    call("runs", "rename", runs[1].id, "../../<b>x")
    assert [(run.folder, run.about.name) for run in own_runs()] == [(run.folder, "../../<b>x") for run in runs]
    assert "empty" in call("runs", "rename", runs[0].id, " ", code=2).err
    with pytest.raises(zoe.InputError, match="won't rename"):
        queue.rename(find_run("example-ft"), "mine")
    assert [run["state"] for run in call("runs", "cancel", runs[0].about.submission, "--json")] == ["cancelled"] * 3
