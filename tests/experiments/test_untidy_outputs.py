"""Ids under unknown names, errors in place of answers, lists of scores, and a server that fails every call."""

import json
from random import Random

import pytest

import zoe
from benchmarks.chat_server import ChatServer
from tests.experiments.test_outputs import RIGHT, SIZE, questions, saved, scored
from zoe.corpora.predictions import read_predictions
from zoe.corpora.predictions.outputs import is_error_message
from zoe.experiments.outside import AskedPrompt, Prompts, answers_from
from zoe.jobs import queue
from zoe.store.library import own_runs

SHUFFLED = Random(1).sample(range(SIZE), SIZE)
ERRORS = ["Request timed out.", "Connection error.", "Internal Server Error", "API_ERROR"]
ERRORS += ["Failed to obtain answer via API."]
PROMPTS = Prompts("rotate", [AskedPrompt(str(row), row, [0], {"prompt": f"Q{row}"}, 0) for row in range(SIZE)])


def quiz_with(tmp_path, ids):
    rows = [row | ({"id": ids(number)} if ids else {}) for number, row in enumerate(questions())]
    return saved(tmp_path / "quiz.jsonl", rows)


def answered(tmp_path, rows):
    return answers_from(read_predictions(saved(tmp_path / "said.jsonl", rows)), "said", PROMPTS)


@pytest.mark.parametrize(
    ("ids", "written", "beside"),
    [
        ("q{}x".format, "q{}x".format, None),
        ("q{}x".format, "q{}x".format, "index"),
        (lambda row: 7 * row + 100, lambda row: 7 * row + 100, None),
        (None, lambda row: row, None),
        ("q{}x".format, lambda row: row + 1, None),
    ],
)
def test_a_column_of_ids_is_known_by_what_it_holds(tmp_path, ids, written, beside):
    rows = [
        {"item": written(row), "prediction": RIGHT[row], "tokens": 100 + place, beside or "line": place}
        for place, row in enumerate(SHUFFLED)
    ]
    score, count, notes = scored(quiz_with(tmp_path, ids), saved(tmp_path / "said.jsonl", rows))
    assert (score, count) == (1, SIZE) and "the column 'item'" in notes


def test_columns_that_number_the_rows_differently_are_refused(tmp_path):
    rows = [{"i": row, "rank": SIZE - 1 - row, "prediction": RIGHT[row]} for row in SHUFFLED]
    with pytest.raises(zoe.InputError, match="i and rank could each be the id"):
        scored(quiz_with(tmp_path, None), saved(tmp_path / "said.jsonl", rows))


@pytest.mark.parametrize("ids", [PROMPTS.ids, range(SIZE)])
def test_answers_to_prompts_follow_such_a_column_and_keep_their_lines(tmp_path, ids):
    rows = [{"item": ids[row], "prediction": f"B\n\n{row}"} for row in SHUFFLED]
    assert answered(tmp_path, rows).texts == [f"B\n\n{row}" for row in range(SIZE)]


def test_a_file_s_replies_are_read_with_their_lines(tmp_path):
    rows = [{"prediction": f"{letter}\n\nNothing else fits."} for letter in RIGHT]
    assert scored(quiz_with(tmp_path, None), saved(tmp_path / "said.jsonl", rows))[:2] == (1, SIZE)


def test_an_error_s_message_is_a_failed_call_unless_it_is_the_answer(tmp_path):
    answers = [*(f"Ann{row}" for row in range(SIZE - 1)), "Connection error"]
    corpus = [
        {"id": f"q{row}", "question": f"What is {row}?", "passage": f"Some words. It is {answer}.", "answer": answer}
        for row, answer in enumerate(answers)
    ]
    said = [*ERRORS, *answers[len(ERRORS) :]]
    rows = [
        *({"id": f"q{row}", "prediction": text} for row, text in enumerate(said)),
        {"id": "q0", "prediction": "Ann0"},
    ]
    score, count, notes = scored(saved(tmp_path / "qa.jsonl", corpus), saved(tmp_path / "said.jsonl", rows))
    assert (score, count) == (1, SIZE - 4)
    assert "failed calls, which are left out: 4" in notes and "the first answer counts" in notes
    found = answered(tmp_path, [{"prediction": text} for text in [*said[:-1], "Ann"]])
    assert found.texts.count(None) == 5 and "error messages in place of answers" in " ".join(found.notes)
    assert not is_error_message("A connection error stops the upload.")


@pytest.mark.parametrize("rows", [[{"prediction": [0, 1, 0, 0]}], [{"prediction": [-2.5, -0.1]}], [[0, 1], [1, 0]]])
def test_a_score_for_each_option_is_refused(tmp_path, rows):
    with pytest.raises(zoe.InputError, match="a score for each option"):
        read_predictions(saved(tmp_path / "said.json", json.dumps(rows)))


@pytest.mark.parametrize(("size", "said"), [(3, "left every answer missing"), (SIZE, "None of the first 4")])
def test_a_run_in_which_every_call_failed_asks_again_when_resumed(tmp_path, inline_worker, size, said):
    with ChatServer(lambda call: "") as server:
        with pytest.raises(zoe.RunError, match=said):
            zoe.perturb_rotate(quiz_with(tmp_path, None), "openai:any", base_url=server.url, test_size=size)
        server.reply = lambda call: "B"
        queue.resume(run := own_runs()[0])
    assert run.state == "done"
    assert [row["text"] for row in run.rows("predictions")] == ["B"] * 4 * size
