"""New runs of each kind: their folders, their JSON and their Findings."""

import pytest

import zoe
from tests.released import surface

TINY = {
    "model": str(surface.TINY_MODEL),
    "device": "cpu",
    "precision": "fp32",
    "train_size": 2,
    "dev_size": 1,
    "test_size": 6,
    "epochs": 1,
    "max_new_tokens": 2,
}

pytestmark = pytest.mark.usefixtures("inline_worker")


def test_a_sweep_and_a_move(call, home):
    runs = zoe.train("demo-qa", methods=["ft", "zoe"], alpha=[0.1, 0.3], seed=[0, 1], threshold=0.0, **TINY)
    assert [run.state for run in runs] == ["done"] * 6
    specs = {run: surface.read_json(run.folder / "spec.json") for run in runs}
    ft, of_zoe = (next(run for run in runs if specs[run]["method"] == method) for method in ("ft", "zoe"))
    settings = [spec["settings"] for spec in specs.values() if spec["method"] == "zoe"]
    assert sorted((chosen["alpha"], chosen["seed"]) for chosen in settings) == [(0.1, 0), (0.1, 1), (0.3, 0), (0.3, 1)]
    assert not any(isinstance(value, dict) for spec in specs.values() for value in spec["settings"].values())
    surface.assert_kept("folders", {"ft": surface.run_folder(ft.folder), "zoe": surface.run_folder(of_zoe.folder)})

    first, second = call("compare", specs[ft]["submission"], "--json")
    assert surface.shape(first)["figures"] == surface.shape(second)["figures"]
    move = call("perturb", "move", "demo-qa", "--model", ft.id, "--test-size", 2, "--json")
    surface.assert_kept("findings", {"sweep": surface.shape(first), "move": surface.shape(move)})
    (folder,) = (home / "runs").glob("*move*")
    surface.assert_kept("folders", {"perturb-move": surface.run_folder(folder)})


def test_a_perturbation(home):
    finding = zoe.perturb_test(
        "demo-dialogues",
        word="like",
        pos="any",
        phrases=["love"],
        train_phrases=["enjoy"],
        controls=["case"],
        perturbations={"shouting": str.upper},
    )
    surface.assert_kept("findings", {"perturbation": surface.shape(finding.to_dict())})
    (folder,) = (home / "runs").glob("*original")
    surface.assert_kept("folders", {"perturb-test": surface.run_folder(folder)})


def test_a_queued_run_carries_its_submitters_variables(call, home, no_worker, monkeypatch):
    variables = {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    sizes = ("--train-size", 2, "--dev-size", 1, "--test-size", 2)
    queued = call("train", "demo-qa", "--model", surface.TINY_MODEL, "--device", "cpu", *sizes, "--detach", "--json")
    assert sorted((run["method"], run["state"]) for run in queued) == [
        (name, "queued") for name in ("auto", "base", "ft", "zoe")
    ]
    assert {run["settings"]["max_new_tokens"] for run in queued} == {128}
    assert variables.items() <= surface.read_json(home / "runs" / queued[0]["id"] / "launch.json").items()
    assert call("runs", "show", queued[0]["id"], "--json")["finding"] is None
    cancelled = call("runs", "cancel", queued[0]["id"], "--json")
    assert [run["state"] for run in cancelled] == ["cancelled"]
    surface.assert_kept("json", {"train": surface.columns(queued), "runs cancel": surface.columns(cancelled)})
