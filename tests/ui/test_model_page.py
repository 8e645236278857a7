"""The page "Test a model", without a browser."""

import html
import re

import pytest
from streamlit.testing.v1 import AppTest

import zoe
from benchmarks.chat_server import ChatServer, Said
from tests.builders import ROOT
from tests.experiments.reorder import planted
from tests.experiments.reorder.planted import LETTERS, case_of, right_place, write_rows
from zoe.experiments.reorder.cards import choices_card
from zoe.experiments.reorder.result import order_results
from zoe.store.library import own_runs
from zoe.ui.reorder.listings import question_lists

pytestmark = pytest.mark.slow

PAGE = """
import runpy
from contextlib import suppress
from zoe.ui.state import link
from zoe.ui.state.pages import PAGES
from zoe.ui.widgets.text import PageEnded

link.follow(PAGES[{name!r}])
with suppress(PageEnded):
    runpy.run_path({path!r})
"""
MARKUP = "<img src=x> $5 or $9"


def opened(name="model", **query):
    app = AppTest.from_string(PAGE.format(name=name, path=str(ROOT / "pages" / f"{name}.py")), default_timeout=120)
    app.query_params.update(query)
    return app.run()


def text_of(app):
    assert not app.exception
    bodies = [element.proto.body for element in app.get("html")]
    assert not any("<img" in body for body in bodies)
    return html.unescape(re.sub("<[^>]+>", "", "\n".join(bodies)))


def control(controls, label):
    return next(found for found in controls if found.label == label)


def served_form(corpus, address):
    app = opened(corpus=str(corpus))
    app.multiselect[0].set_value(["openai:mine"]).run()
    return control(app.text_input, "Server").set_value(address).run()


@pytest.fixture(autouse=True)
def no_suggestion(monkeypatch):
    monkeypatch.setattr("zoe.ui.perturbations.answerers.suggested_models", list)


@pytest.fixture
def questions(tmp_path):
    return write_rows(tmp_path / "questions.jsonl", planted.question_rows(60))


def blind_to_c(messages):
    """It loses every third question with the right one at C, and has two gaps."""
    prompt = messages[-1]["content"]
    case, place = case_of(prompt), right_place(prompt)
    if place == 0 and case in (1, 2):
        return MARKUP if case == 1 else None
    return "A" if place == 2 and case % 3 == 0 else LETTERS[place]


@pytest.mark.parametrize(
    ("corpus", "way_on"), [("demo-qa", "Move the evidence"), ("demo-nli", "Test a classifier instead")]
)
def test_another_corpus_leads_on_and_a_demo_picks_its_test(corpus, way_on):
    app = opened(corpus=corpus)
    assert "needs multiple-choice questions or pairs of responses" in text_of(app)
    assert {way_on, "Try demo-choices"} <= {button.label for button in app.button}
    control(app.button, "Try demo-pairs").click().run()
    assert "Swap the responses" in [button.label for button in app.button]


def test_the_form_says_what_goes_where_and_asks_the_prompt_that_it_shows(questions, inline_worker):
    with ChatServer(lambda call: Said.likeliest(planted.leaning_shares(call.prompt))) as server:
        app = served_form(questions, server.url)
        assert re.search(rf"240 calls with about [\d,]+ tokens .* 127.0.0.1:{server.port}", text_of(app))
        usual = app.text_area[0].value
        assert "The prompt needs {options}" in text_of(app.text_area[0].set_value("{question}").run())
        assert control(app.button, "Use the usual prompt").click().run().text_area[0].value == usual

        app.text_area[0].set_value(f"{MARKUP}\n{usual}")
        control(app.number_input, "Shots").set_value(1)
        control(app.number_input, "Questions").set_value(55).run()
        preview = text_of(app)
        assert not server.calls
        control(app.button, "Rotate the options").click().run()
    assert len(server.calls) == 4 * 55
    first = case_of(preview)
    for call in (call for call in server.calls if case_of(call.prompt) == first):
        shot, question = call.prompt.split("\n\n")
        assert question.startswith(MARKUP) and question in preview and shot in preview
    assert "strong dependence on position" in text_of(app.run())

    app.session_state["orders-2"] = "Remedies"
    assert control(app.run().selectbox, "Remedy").options == ["PriDe", "Averaging over orders"]


def test_a_cancelled_test_can_be_resumed_and_is_among_the_earlier_ones(questions, no_worker):
    with ChatServer() as server:
        app = served_form(questions, server.url)
        control(app.button, "Rotate the options").click().run()
    control(app.button, "Cancel").click().run()
    assert own_runs()[0].state == "cancelled"
    control(app.button, "Resume").click().run()
    assert own_runs()[0].state == "queued"
    control(app.button, "← Set up another test").click().run()
    assert "Rotating the options · openai:mine" in text_of(app)


def test_each_list_has_the_questions_behind_its_bar(questions):
    finding = zoe.perturb_rotate(questions, [planted.reader, blind_to_c])
    lists = question_lists(order_results(own_runs()), finding)
    cases = {name: [case_of(row.question.question) for _, row in found.cases] for name, found in lists.items()}
    thirds = list(range(0, 60, 3))
    assert cases["changed"] == cases["changed 1"] == thirds
    assert cases["changed 0"] == cases["accuracy by_position:2"] == cases["picks by_position:6"] == []
    assert cases["accuracy by_position:4"] == cases["accuracy by_position:6"] == cases["picks by_position:4"] == thirds
    assert lists["accuracy by_position:6"].label.startswith("blind_to_c, wrong with the right one at C")
    assert lists["accuracy by_position:4"].label.startswith("blind_to_c, right with the right one at A")
    assert (cases["unread 1"], cases["failed 1"]) == ([1], [2])
    assert "unread 0" not in lists
    assert html.escape(MARKUP) in choices_card(*lists["unread 1"].cases[0])


@pytest.mark.parametrize("name", ["model", "perturbations"])
def test_a_pass_of_the_last_model_hides_no_failure_on_either_page(questions, name):
    zoe.perturb_rotate(questions, [blind_to_c, planted.reader])
    shown = text_of(opened(name, corpus=str(questions), result=own_runs()[0].about.submission))
    assert shown.index("no dependence on position found") < shown.index("blind_to_c: strong dependence on position")
    assert "is gone" in text_of(opened(name, result="20200101-0000-0000"))


def test_compare_shows_separate_tests_of_the_same_pairs_and_refuses_others(tmp_path):
    pairs = write_rows(tmp_path / "pairs.jsonl", planted.pair_rows(60))
    ids = [
        zoe.perturb_swap(pairs, [model], **settings).settings["runs"][0]
        for model, settings in ((planted.reader, {}), (planted.always_first, {}), (planted.reader, {"test_size": 9}))
    ]
    assert "shown first 100% of the time" in text_of(opened("compare", run=ids[:2]))
    assert "no dependence on position found" in text_of(opened("compare", run=ids[:2], baseline=ids[1]))
    assert "were not asked the same questions" in text_of(opened("compare", run=ids[1:]))


@pytest.mark.parametrize("tab", ["By position", "Remedies", "By subject"])
def test_every_tab_stands_few_uneven_questions_and_a_model_that_never_chooses(tmp_path, tab):
    rows = [row | {"subject": f"{MARKUP} {len(row['options'])}"} for row in planted.question_rows(9, sizes=(2, 4, 5))]
    path = write_rows(tmp_path / "few.jsonl", rows)
    zoe.perturb_rotate(path, [planted.always_first, lambda messages: "Who knows?"])
    app = opened(corpus=str(path), result=own_runs()[0].about.submission)
    app.session_state["orders-3"] = tab
    shown = text_of(app.run())
    assert "few.jsonl: can't tell yet" in shown
    assert {"By position": "picked", "Remedies": "No remedy is advised", "By subject": MARKUP}[tab] in shown
