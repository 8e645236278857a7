import json
import shutil

import numpy as np
import pytest

import zoe
from tests.builders import QUICK, ROOT, executed, outcome, queued_launch, quick_plan, write
from tests.training.test_training import execute_until
from zoe.cli.runs import _show_progress
from zoe.execute import execute
from zoe.jobs import queue
from zoe.methods.auto import steps_of
from zoe.methods.auto.choice import Outcome, choose, shows_no_shortcut
from zoe.training.dev_score import DevSet

# Enough training for the budget to hold every candidate, and enough documents in dev to choose.
ROOMY = {"train_size": 220, "epochs": 2, "dev_size": 30, "test_size": 200, "batch_size": 64, "max_new_tokens": 4}
SMALL = ROOMY | {"train_size": 128, "epochs": 1, "test_size": 20}


@pytest.fixture
def shortcut(monkeypatch):
    """A random model learns none, and auto would then train no remedy."""
    monkeypatch.setattr("zoe.methods.auto.method.shows_no_shortcut", lambda *_: False)


@pytest.fixture
def last_wins(monkeypatch, shortcut):
    monkeypatch.setattr("zoe.methods.auto.method.choose", lambda dev, tried: (tried[-1], choose(dev, tried)[1]))


@pytest.fixture
def dev(tiny_model):
    return DevSet(queued_launch(tiny_model, ["ft"], dev_size=100)[0])


def tried(dev, label, biased, moved, seed=0, **others):
    """Right with these chances."""
    right = np.random.default_rng(seed).random(len(dev.examples)) < np.where(dev.is_biased, biased, moved)
    return Outcome(label, label.lower(), right.astype(float), **others)


def fates(run):
    return {row["label"]: row["fate"] for row in run.note("choice")["candidates"]}


def test_the_best_finished_candidate_that_beats_ft_is_chosen(dev):
    outcomes = [tried(dev, "FT", 1, 0.1), tried(dev, "ZOE", 1, 0.6), tried(dev, "shuffle", 1, 0.9)]
    chosen, choice = choose(dev, [*outcomes, tried(dev, "RP", 1, 1, is_finished=False)])
    assert chosen is outcomes[2]
    assert [row["fate"] for row in choice["candidates"]] == ["finished", "finished", "chosen", "dropped early"]
    assert choice["reason"].startswith("auto chose shuffle: on dev data")


def test_noise_seldom_unseats_ft(dev):
    kept = [
        choose(dev, [tried(dev, name, 0.8, 0.4, seed=3 * trial + at) for at, name in enumerate(("FT", "ZOE", "RP"))])[1]
        for trial in range(60)
    ]
    reasons = [choice["reason"] for choice in kept if choice["method"] == "ft"]
    assert len(reasons) >= 54
    assert all("no remedy beat it by more than noise" in reason for reason in reasons)


def test_a_baseline_that_is_right_only_in_the_biased_place_adds_no_noise(tiny_model):
    dev = DevSet(queued_launch(tiny_model, ["ft"], corpus="demo-facts", dev_size=96)[0])
    plain = tried(dev, "FT", 1, 0)

    def times_chosen(gain):
        chance = dev.mean(plain.scores) + gain
        others = (tried(dev, "shuffle", chance, chance, seed) for seed in range(200))
        return sum(choose(dev, [plain, other])[0] is other for other in others)

    assert times_chosen(0.17) >= 160
    assert times_chosen(0) <= 10


def test_where_order_is_a_cue_a_gain_on_moved_copies_must_outweigh_the_loss_on_dev_as_it_is(dev):
    assert choose(dev, [tried(dev, "FT", 1, 0), tried(dev, "shuffle", 0.4, 0.4)])[1]["method"] == "ft"


def test_a_shortcut_is_ruled_out_only_where_ft_does_as_well_on_the_rest(dev):
    assert shows_no_shortcut(dev, tried(dev, "FT", 1, 1))
    assert not shows_no_shortcut(dev, tried(dev, "FT", 0.9, 0.5))
    assert not shows_no_shortcut(dev, tried(dev, "FT", 0, 0.5))
    favours_the_last = np.maximum(dev.places[-1], 0.8).astype(float)
    assert not shows_no_shortcut(dev, Outcome("FT", "ft", favours_the_last))


@pytest.mark.parametrize("corpus", ["demo-qa", "demo-facts", "demo-nli"])
@pytest.mark.parametrize(
    "settings", [{"train_size": 30}, {"train_size": 90, "epochs": 3}, {"train_on": "all", "train_size": None}]
)
def test_the_plan_expects_auto_alone_to_cost_at_most_four_times_ft(flan_small, corpus, settings):
    ft, auto = (quick_plan(flan_small, [method], corpus, dev_size=30, **settings) for method in ("ft", "auto"))
    (candidates,) = auto.candidates.values()
    assert candidates[0].method == "ft"
    assert sum(step.training for step in steps_of(candidates)) < 4
    assert sum(auto.seconds.values()) <= 4 * sum(ft.seconds.values())


def test_with_too_few_dev_documents_the_plan_says_that_only_ft_is_left(tiny_model):
    assert "auto can only keep FT" in quick_plan(tiny_model, ["auto"], dev_size=2).line_up_in_words
    with pytest.raises(zoe.InputError, match="auto"):
        quick_plan(tiny_model, ["auto"], best_epoch="paper")


@pytest.mark.slow
def test_the_choice_does_not_change_when_the_test_sets_targets_are_replaced(tiny_model, tmp_path, shortcut):
    def auto_on(file):
        return executed(queued_launch(tiny_model, ["auto"], corpus=file, **SMALL | {"test_size": 60}))["auto"]

    entries = json.loads((ROOT / "data/demo-qa/train.json").read_text())
    first = auto_on(write(tmp_path / "first.json", entries))
    tested = {example.id for example in first.examples("test")}
    for paragraph in (paragraph for entry in entries["data"] for paragraph in entry["paragraphs"]):
        for answer in (question["orig_answer"] for question in paragraph["qas"] if question["id"] in tested):
            answer["text"] = answer["text"].split()[0]
    second = auto_on(write(tmp_path / "second.json", entries))
    assert {len(example.target.split()) for example in second.examples("test")} == {1}
    assert first.spec.test_digest != second.spec.test_digest
    assert len({row["dev_score"] for row in first.note("choice")["candidates"]}) > 1
    assert (first.note("choice"), outcome(first)[2]) == (second.note("choice"), outcome(second)[2])


@pytest.mark.slow
def test_a_raced_winner_equals_a_run_of_its_own_through_kills_in_every_stage(tiny_model, monkeypatch, last_wins):
    (run,) = queued_launch(tiny_model, ["auto"], checkpoint_seconds=0, **ROOMY)
    for step in steps_of(run.spec.candidates):
        execute_until(run, step.stage, monkeypatch, done=50)
    execute_until(run, "Answering the test set", monkeypatch)
    execute(run)
    assert run.state == "done", run.log()
    assert sorted(fates(run).values()).count("dropped early") == 1
    winner = next(candidate for candidate in run.spec.candidates if candidate.label == [*fates(run)][-1])
    assert winner.is_raced
    share = winner.settings.shuffled_share
    alone = executed(queued_launch(tiny_model, ["shuffle"], shuffled_share=share, **ROOMY))["shuffle"]
    assert outcome(run) == outcome(alone)
    assert not run.scratch.exists()


@pytest.mark.slow
def test_the_runs_beside_it_are_not_trained_again_and_it_outlives_them(tiny_model, tmp_path, call, capsys):
    runs = executed(queued_launch(tiny_model, ["auto", "ft", "zoe", "natural"], **SMALL))
    auto = runs["auto"]
    rows = {row["method"]: row for row in auto.note("choice")["candidates"]}
    assert (rows["ft"]["run"], rows["zoe"]["run"], "natural" in rows) == (runs["ft"].id, runs["zoe"].id, False)
    assert auto.note("choice")["method"] == "ft"
    assert outcome(auto) == outcome(runs["ft"])
    _show_progress([auto])
    assert "100%" in capsys.readouterr().err
    shutil.rmtree(runs["ft"].folder)
    call("runs", "export", auto.id, tmp_path / "out")
    assert (tmp_path / "out/model.safetensors").read_bytes() == outcome(auto)[2]
    assert "auto kept FT" in (tmp_path / "out/README.md").read_text()
    assert "auto kept FT" in call("runs", "show", auto.id).out


@pytest.mark.slow
def test_it_trains_ft_itself_where_the_run_beside_it_failed(tiny_model):
    ft, auto = queued_launch(tiny_model, ["ft", "auto"], **SMALL)
    ft.move_to("cancelled", only_from=("queued",))
    executed([auto, ft])
    assert auto.note("choice")["candidates"][0]["run"] is None
    assert auto.note("choice")["candidates"][0]["dev_score"] == ft.note("dev")["score"]


@pytest.mark.slow
def test_with_lora_each_candidate_starts_from_the_untuned_model(tiny_model, last_wins):
    settings = SMALL | {"lora": True}
    auto = executed(queued_launch(tiny_model, ["auto"], **settings))["auto"]
    last = next(candidate for candidate in auto.spec.candidates if candidate.label == [*fates(auto)][-1])
    changes = last.settings.model_dump(include={"tuned_share", "shuffled_share"})
    alone = executed(queued_launch(tiny_model, [last.method], **settings, **changes))[last.method]
    assert last.method != "ft"
    assert (outcome(auto)[0], outcome(auto)[2]) == (outcome(alone)[0], outcome(alone)[2])


@pytest.mark.slow
def test_two_processes_choose_too(tiny_model):
    (run,) = zoe.train("demo-qa", methods="auto", detach=True, **QUICK | SMALL, model=tiny_model, processes=2)
    queue.wait([run])
    assert (run.state, run.note("environment")["processes"]) == ("done", 2), run.log()
    assert len(fates(run)) > 1
    assert [row["id"] for row in run.rows("predictions")] == [example.id for example in run.examples("test")]
