"""A launch, put into the Train form and planned from there, gives the same runs."""

import shutil

import pytest
from streamlit.testing.v1 import AppTest

import zoe
from zoe.experiments.train.launch import launch_of
from zoe.experiments.train.plan import plan_training
from zoe.methods import training_settings
from zoe.methods.sweep import parse_sweep
from zoe.store.library import example_runs
from zoe.store.spec import RunSpec, Settings
from zoe.ui.train.fields import folded_changes, settings_of

FORM = """
import streamlit as st
from zoe.experiments.train.launch import launch_of
from zoe.models.device import available_devices
from zoe.ui.train.clone import fill_form
from zoe.ui.train.fields import Draft
from zoe.ui.train.form import ask_main, ask_the_rest

specs, devices = st.session_state.specs, available_devices()
corpus = launch_of(specs).corpus.open()
st.session_state.differences = fill_form(corpus, specs)
fields = ask_main(corpus, draft := Draft(corpus.opened_as[0]), devices)
st.session_state.fields = fields | ask_the_rest(corpus, draft, devices, fields)
"""
# Each differs from its default. The test adds the two models.
EVERY_SETTING = {
    "task": "kgc",
    "prompt": "{question} {document}",
    "metric": "rouge_l_paper",
    "device": "cpu",
    "precision": "fp32",
    "processes": 2,
    "lora": True,
    "lora_rank": 4,
    "train_on": "all",
    "train_size": 20,
    "dev_size": 6,
    "test_size": 9,
    "test_mix": (7, 5),
    "split_seed": 11,
    "seed": 5,
    "epochs": 2,
    "lr": 0.000005,
    "batch_size": 3,
    "max_input_tokens": 200,
    "max_new_tokens": 17,
    "history_turns": 0,
    "alpha": 0.125,
    "threshold": 0.0,
    "alignment": False,
    "checkpoint_seconds": 0.5,
    "best_epoch": "paper",
    "shuffled_share": 0.75,
    "tuned_share": 0.25,
    "base_url": "http://127.0.0.1:9/v1",
    "concurrency": 7,
}


@pytest.fixture
def other_model(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, str(tmp_path / "other"))


def planned(corpus, methods, values, name="Mine"):
    plan = plan_training(corpus, methods, *parse_sweep(values))
    return plan.runs(name=name, submission="launch")


def form_after_cloning(specs):
    app = AppTest.from_string(FORM, default_timeout=120)
    app.session_state.specs = specs
    assert not app.run().exception
    return app.session_state.fields, app.session_state.differences


def assert_cloned(corpus, methods, values):
    def work(runs):
        return {run.id: (run.spec.model_dump(exclude={"created", "command"}), run.records) for run in runs}

    original = planned(corpus, methods, values)
    specs = [run.spec for run in original]
    fields, differences = form_after_cloning(specs)
    again = planned(launch_of(specs).corpus.open(), fields["methods"], settings_of(fields), fields["name"])
    assert differences == []
    assert work(again) == work(original)
    return fields


def test_every_setting_is_cloned(tiny_model):
    values = EVERY_SETTING | {"model": tiny_model, "responses_from": "openai:teacher"}
    assert values.keys() == training_settings().keys(), "a new setting needs a value here"
    assert not [name for name, default in Settings() if values[name] == default]
    fields = assert_cloned(zoe.load("demo-qa"), ["base", "ft", "zoe", "shuffle+reweight", "averaged"], values)
    assert {"learning rate 0.000005", "LoRA on", "test mix 7, 5"} <= set(folded_changes(fields))


def test_a_served_base_is_cloned():
    assert_cloned(zoe.load("demo-qa"), ["base"], {"model": "openai:any", "base_url": "http://127.0.0.1:9/v1"})


@pytest.mark.slow
def test_every_sweep_is_cloned(tiny_model, other_model):
    sweeps = {"train_size": [16, 8], "seed": [7, 3], "alpha": [0.00001, 0.3], "alignment": [True, False]}
    values = {"model": tiny_model, "responses_from": ["own", other_model], "test_size": 4, **sweeps}
    assert_cloned(zoe.load("demo-qa"), ["base", "ft", "zoe"], values)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("methods", "values"),
    [
        (["base", "ft"], {}),
        (["base"], {"seed": [4, 5]}),
        (["ft"], {"seed": [4, 5, 6]}),
        (["ft"], {"max_input_tokens": 48, "train_size": 40, "dev_size": 20}),  # which leaves examples out
    ],
)
def test_defaults_and_sizes_are_cloned_as_they_were_asked_for(tiny_model, methods, values):
    assert_cloned(zoe.load("demo-qa"), methods, {"model": tiny_model, **values})


def test_a_file_is_read_again_with_its_columns(tiny_model, tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("".join(f"row {n % 40};said {n};{'yes' if n % 2 else 'no'}\n" for n in range(120)), "utf-16")
    columns = {"text": "1", "text_pair": "2", "label": "3"}
    corpus = zoe.load(path, columns=columns, no_header=True, encoding="utf-16")
    assert_cloned(corpus, ["ft"], {"model": tiny_model})


def test_the_example_runs_are_cloned_and_part_of_a_grid_says_so(tiny_model):
    specs = [run.spec for run in example_runs()]
    fields, differences = form_after_cloning(specs)
    assert (fields["methods"], fields["train_size"], differences) == (["base", "ft", "zoe", "auto"], 96, [])

    runs = planned(zoe.load("demo-qa"), ["ft", "zoe"], {"model": tiny_model, "seed": [0, 1]})
    assert "part of a grid" in form_after_cloning([run.spec for run in runs[:3]])[1][0]


def test_a_run_from_before_format_3_has_its_corpus_from_its_command():
    stored = example_runs()[0].spec.model_dump(mode="json", exclude={"corpus"})
    assert RunSpec(**stored).corpus == "demo-facts"
    assert RunSpec(**stored | {"command": ["train", "data/qa.json", "--lora"]}).corpus == "data/qa.json"
    assert RunSpec(**stored | {"command": ["reproduce", "ablations"]}).corpus == "demo-facts"
