"""A kind of model from outside the package works wherever a model only answers."""

import os
import subprocess
import sys

import pytest
from streamlit.testing.v1 import AppTest

import zoe
from tests.builders import QUICK, ROOT, finished_run, queued_run, quick_plan
from tests.training.test_training import execute_until
from tests.ui.test_clone import FORM, assert_cloned
from zoe.core import registry
from zoe.execute import execute
from zoe.models.kinds import find_model, suggested_models
from zoe.store.library import own_runs

pytestmark = pytest.mark.usefixtures("toys")

TOY = "toy:first"
PREVIEW = """
from zoe.ui.train.preview import cached_plan, show_plan

show_plan(cached_plan(corpus, st.session_state.fields), st.session_state.fields)
"""


def first_sentences(examples):
    return [example.document.partition(". ")[0] for example in examples]


def predictions(run):
    return [row["prediction"] for row in run.rows("predictions")]


@pytest.mark.slow
def test_base_runs_in_the_worker_and_is_compared_and_reported(call, tmp_path):
    (by_library,) = zoe.train("demo-qa", methods=["base"], model=TOY, test_size=20)
    call("train", "demo-qa", "--method", "base", "--model", "toy:odds", "--test-size", 20)
    (by_command,) = [run for run in own_runs() if run.id != by_library.id]
    assert (by_library.spec.settings.model, by_command.spec.settings.model) == (TOY, "toy:odds")
    assert predictions(by_command) == predictions(by_library) == first_sentences(by_library.examples("test"))
    assert "BASE" in call("compare", by_library.id, by_command.id).out
    zoe.write_report(tmp_path / "report.html", runs=[by_library, by_command])
    assert TOY in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_its_plan_and_its_run_import_no_torch():
    script = (
        "import sys; from tests.builders import finished_run; finished_run('toy:first', 'base');"
        "assert not {'torch', 'transformers', 'accelerate'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.mark.slow
def test_zoe_learns_from_its_responses(tiny_model):
    run = finished_run(tiny_model, "zoe", responses_from=TOY, train_size=8)
    assert [row["response"] for row in run.rows("responses")] == first_sentences(run.examples("train"))
    assert "aligned" in run.rows("loss")[0]


def test_moving_the_evidence_finds_its_bias_beside_a_local_model(tiny_model, inline_worker):
    assert zoe.perturb_move("demo-qa", [TOY], test_size=60).verdict == "strong"
    run = finished_run(TOY, "base")
    together = zoe.perturb_move("demo-qa", [tiny_model, run, TOY], test_size=2, max_new_tokens=4)
    assert together.settings["models"][1:] == ["BASE", TOY]


@pytest.mark.slow
def test_the_train_form_previews_it():
    assert TOY in suggested_models()
    app = AppTest.from_string(FORM + PREVIEW, default_timeout=120)
    app.session_state.specs = [queued_run(TOY, "base").spec]
    assert not app.run().exception
    assert [box.value for box in app.selectbox if box.label == "Model"] == [TOY]
    assert "Question: " in app.code[0].value


@pytest.mark.slow
def test_a_launch_is_cloned(tiny_model):
    assert_cloned(zoe.load("demo-qa"), ["base"], {"model": TOY})
    assert_cloned(zoe.load("demo-qa"), ["zoe"], {"model": tiny_model, "responses_from": TOY})


def test_the_limit_cuts_its_document_and_never_the_question():
    run = finished_run(TOY, "base", max_input_tokens=60, test_size=60)
    plan, cut = quick_plan(TOY, ["base"], max_input_tokens=60, test_size=60), 0
    builder = find_model(TOY).prompt_builder(plan.settings)
    for example, prompt in zip(plan.split.test, builder.prompts(plan.split.test), strict=True):
        (user,) = prompt.messages
        assert example.question in user.content
        assert len(builder.token_starts(user.content)) == prompt.length <= 60
        assert prompt.evidence_cut == (example.target not in user.content[slice(*user.document)])
        cut += prompt.evidence_cut
    assert 0 < cut == sum(row["evidence_cut"] for row in run.rows("predictions")) < 60
    assert cut == sum(row["cut"] for row in plan.evidence_cut)


def test_a_killed_run_asks_only_for_what_is_missing(monkeypatch):
    run = queued_run(TOY, "base", test_size=40)
    execute_until(run, "Answering the test set", monkeypatch)
    execute(run)
    assert "Answering the test set: 24 of 40 to go" in run.log()
    assert predictions(run) == first_sentences(run.examples("test"))


@pytest.mark.slow
def test_labels_come_from_its_probabilities(tiny_model):
    run = finished_run("toy:odds", "base", corpus="demo-nli")
    assert len(set(predictions(run))) == 1 and predictions(run)[0] in run.spec.labels
    rows = finished_run(tiny_model, "zoe", corpus="demo-nli", responses_from="toy:odds", train_size=8).rows("responses")
    assert sum(row["probability"] for row in rows) == pytest.approx(8)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": ["base", "ft"]}, "FT needs a model's weights, and toy:first only answers"),
        ({"processes": 2}, "give it one process"),
        ({"model": "toy:last"}, "no toy 'last'"),
        ({"model": "toy:"}, "names no model"),
    ],
)
def test_what_it_cannot_do_is_refused_before_anything_is_queued(settings, message):
    with pytest.raises(zoe.InputError, match=message):
        zoe.train(**{"corpus": "demo-qa", "methods": ["base"], "model": TOY, **QUICK, **settings})
    assert own_runs() == []


def test_zoe_cannot_check_its_questions_without_probabilities(tiny_model):
    with pytest.raises(zoe.InputError, match="ZOE needs the probabilities of answers"):
        quick_plan(tiny_model, ["zoe"], task="cqg", responses_from=TOY)
    quick_plan(tiny_model, ["zoe"], task="cqg", responses_from=TOY, alignment=False)


@pytest.mark.slow
def test_without_the_plug_in_its_runs_are_listed_and_one_message_says_what_is_missing(call, monkeypatch):
    finished, other, waiting = finished_run(TOY, "base"), finished_run("toy:odds", "base"), queued_run(TOY, "base")
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if os.path.basename(folder) != "site"])
    registry.look_again()
    execute(waiting)
    assert "no kind of model 'toy'. Install the plug-in" in waiting.status().error
    assert {finished.id, waiting.id} <= {run["id"] for run in call("runs", "list", "--json")}
    assert zoe.compare(finished, other)
