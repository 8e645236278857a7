"""The form that asks how a file is read says what the command's options would."""

import random

import pytest
from streamlit.testing.v1 import AppTest

from tests.corpora.tables import as_csv, save
from zoe.corpora.loading import load_corpus
from zoe.corpora.reading import Hints

SCRIPT = """
import streamlit as st
from zoe.ui.corpora.reading_form import ask_reading
given = st.session_state
given["corpus"] = ask_reading(given["path"], "scope", start=given["start"], message=st.container(), rows=st.container())
"""


def form(path, start=None):
    app = AppTest.from_string(SCRIPT, default_timeout=60)
    app.session_state["path"], app.session_state["start"] = str(path), start or Hints()
    return app.run()


def control(app, label):
    return next(found for found in (*app.selectbox, *app.checkbox, *app.multiselect) if found.label == label)


def set_to(app, label, value):
    control(app, label).set_value(value).run()
    assert not app.exception
    return app.session_state["corpus"]


def is_as_with(corpus, path, **columns):
    expected = load_corpus(path, hints=Hints(columns))
    return (corpus.profile, list(corpus.records())) == (expected.profile, list(expected.records()))


def reviews(path, label="label"):
    rows = [
        (f"the film {n} was long", f"but I say {n} times it was fine", "ab"[n % 2], "xyz"[n % 3]) for n in range(60)
    ]
    return save(path / "reviews.csv", as_csv([("text", "remark", label, "mood"), *rows]))


@pytest.mark.slow
def test_a_second_text_is_denied_only_by_the_person(tmp_path):
    path = reviews(tmp_path)
    app = form(path)
    assert set_to(app, "Label", "mood").profile.unread == ("the second text in 'remark'",)
    corpus = set_to(app, "The model sees one text", True)
    assert is_as_with(corpus, path, label="mood", text_pair="")
    assert not corpus.profile.unread
    assert form(path, corpus.hints).session_state["corpus"].hints == corpus.hints


@pytest.mark.slow
def test_a_third_text_is_left_out_only_by_the_person(tmp_path):
    path = reviews(tmp_path)
    app = form(path)
    assert set_to(app, "Text pair", "mood").profile.unread == ("the text in 'remark'",)
    corpus = set_to(app, "Columns that no model sees", ["remark"])
    assert is_as_with(corpus, path, text_pair="mood", ignore="remark")
    assert not corpus.profile.unread
    assert form(path, corpus.hints).session_state["corpus"].hints == corpus.hints
    assert not set_to(app, "Text pair", "remark").hints.columns.get("ignore")


def test_a_guessed_pair_can_be_cleared(tmp_path):
    path = save(tmp_path / "pairs.csv", reviews(tmp_path).read_text().replace("text,remark", "premise,hypothesis"))
    assert is_as_with(set_to(form(path), "Text pair", "(none)"), path, text_pair="")


def test_a_doubted_label_is_confirmed_by_choosing_it(tmp_path):
    path = reviews(tmp_path, label="category")
    app = form(path)
    assert is_as_with(app.session_state["corpus"], path)
    assert "the labels in 'mood'" in app.session_state["corpus"].profile.unread
    corpus = set_to(app, "Label", "category")
    assert is_as_with(corpus, path, label="category")
    assert "the labels in 'mood'" not in corpus.profile.unread


def test_rows_that_look_shuffled_can_be_vouched_for(tmp_path):
    rows = [
        (chat, ("user", "assistant")[turn % 2], f"line {turn} of {chat}") for chat in range(40) for turn in range(8)
    ]
    random.Random(0).shuffle(rows)
    path = save(tmp_path / "log.csv", as_csv([("chat", "speaker", "text"), *rows]))
    app = form(path)
    assert app.session_state["corpus"].profile.unread
    corpus = set_to(app, "The rows are in order", True)
    assert is_as_with(corpus, path, turn="")
    assert not corpus.profile.unread


def test_another_shape_is_not_guessed_back(tmp_path):
    path = save(tmp_path / "log.csv", as_csv([("chat", "speaker", "text"), (1, "user", "Hi"), (1, "assistant", "Yes")]))
    app = form(path)
    assert set_to(app, "Shape", "labelled").profile.kind == "labelled"
    assert is_as_with(set_to(app, "Label", "speaker"), path, text="text", label="speaker")


def test_doubted_assistants_are_confirmed_by_choosing_them(tmp_path):
    rows = [(chat, f"question {turn}?", f"answer {turn}.") for chat in range(3) for turn in range(2)]
    app = form(save(tmp_path / "talks.csv", as_csv([("conversation_id", "prompt", "response"), *rows])))
    assert app.session_state["corpus"].profile.roles_are_guessed
    assert not set_to(app, "Which speakers are assistants?", ["assistant"]).profile.roles_are_guessed


def test_the_columns_of_options_and_the_count_of_answers_can_be_chosen(tmp_path):
    rows = [(f"What is {n}?", "oak", "rye", "fig", 1 + n % 2) for n in range(12)]
    path = save(tmp_path / "quiz.csv", as_csv([("question", "A", "B", "C", "answer"), *rows]))
    app = form(path)
    assert (app.session_state["corpus"], control(app, "Options").value) == (None, ["A", "B", "C"])
    corpus = set_to(app, "Answers are", "answer_from_1")
    assert is_as_with(corpus, path, answer_from_1="answer")
    assert form(path, corpus.hints).session_state["corpus"].hints == corpus.hints
    assert is_as_with(set_to(app, "Options", ["C", "A"]), path, options="C,A", answer_from_1="answer")


def test_the_form_asks_what_a_winners_numbers_mean(tmp_path):
    rows = [(f"What is {n}?", f"It is {n}, I think.", "It is not known.", n % 2) for n in range(12)]
    path = save(tmp_path / "votes.csv", as_csv([("prompt", "response_a", "response_b", "label"), *rows]))
    app = form(path)
    assert (app.session_state["corpus"], control(app, "Winner").value) == (None, "label")
    corpus = set_to(app, "Winners are", "a_wins")
    assert is_as_with(corpus, path, a_wins="label")
    assert form(path, corpus.hints).session_state["corpus"].hints == corpus.hints
