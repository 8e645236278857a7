import json

import pytest
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import zoe
from tests.builders import finished_run, queued_run, write, write_table
from zoe.corpora.predictions import read_predictions
from zoe.corpora.prompt_file import read_prompt
from zoe.runs.export import prompts_of
from zoe.runs.scores import score_run
from zoe.store.library import find_run

HEADER = ("id", "prediction")


def test_prompts_go_out_and_predictions_come_back_as_a_run_like_any_other(call, tmp_path):
    call("runs", "export", "example-zoe", tmp_path / "out", "--prompts")
    prompts = list(map(json.loads, (tmp_path / "out" / "prompts.jsonl").read_text().splitlines()))
    answers = {row["id"]: row["prediction"] for row in find_run("example-zoe").rows("predictions")}
    path = write_table(tmp_path / "api.csv", HEADER, *((row["id"], answers[row["id"]]) for row in prompts))
    (run,) = call("score", "example-ft", "--predictions", path, "--name", "An API", "--json")
    (theirs,), (ours,) = zoe.compare("example-ft", run["id"]), zoe.compare("example-ft", "example-zoe")
    assert (theirs.figures, theirs.settings["run_label"]) == (ours.figures, "An API")
    assert "scored" in call("runs", "show", run["id"]).out


def test_missing_extra_and_repeated_ids_are_reported(tmp_path):
    first, second, *_ = test = find_run("example-ft").examples("test")
    rows = [(first.id, first.target), (first.id, "later"), (second.id, second.target), ("stray", "x")]
    path = write_table(tmp_path / "some.csv", HEADER, *rows)
    against_run, against_corpus = zoe.score("example-ft", path), zoe.score("demo-qa", path)
    assert score_run(against_run).figures["overall"].value == pytest.approx(2 / len(test))
    assert (score_run(against_corpus).figures["overall"].value, against_corpus.spec.settings.test_size) == (1, 2)
    missing, extra, repeated = against_run.spec.notes
    assert ("empty: 218 (" in missing, "1 (stray)" in extra, f"1 ({first.id})" in repeated) == (True,) * 3


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([("id", "text"), ("a", "b")], "columns are: id, text"), ([HEADER, ("a", "b")], "No id in"), ([HEADER], "rows")],
)
def test_a_file_that_cannot_be_scored_is_refused(tmp_path, rows, cause):
    with pytest.raises(zoe.InputError, match=cause):
        zoe.score("example-ft", write_table(tmp_path / "bad.csv", *rows))


def test_predictions_as_people_save_them_read_alike(tmp_path):
    (saved := tmp_path / "saved.csv").write_text("My model\r\n\r\n ID ;Predictions\r\n007;café\r\n8;\r\n", "utf-16")
    by_id = write(tmp_path / "squad.json", {"007": "café", "8": ""})
    assert read_predictions(saved).rows == read_predictions(by_id).rows == [("007", "café"), ("8", "")]


def test_in_an_object_by_id_a_null_is_missing_and_a_number_is_text(tmp_path):
    path = write(tmp_path / "api.json", {"a": None, "b": 1990, "c": "x"})
    assert read_predictions(path).rows == [("b", "1990"), ("c", "x")]


def test_an_answer_that_is_no_label_is_quoted_beside_those_that_are(tiny_model, tmp_path):
    first = (run := queued_run(tiny_model, corpus="demo-nli")).examples("test")[0]
    note = zoe.score(run, write_table(tmp_path / "api.csv", HEADER, (first.id, "Perhaps"))).spec.notes[-1]
    assert "entailment or yes" in note and f"{first.id}: 'Perhaps'" in note


@pytest.mark.parametrize("lora", [False, True])
def test_an_exported_model_gives_the_same_predictions_in_plain_transformers(tiny_model, call, tmp_path, lora):
    run, folder = finished_run(tiny_model, lora=lora, test_size=6), tmp_path / "exported"
    call("runs", "export", run.id, folder)
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    answers = {
        row["id"]: tokenizer.decode(model.generate(**tokenizer(row["prompt"], return_tensors="pt"))[0], True)
        for row in prompts_of(run)
    }
    assert answers == {row["id"]: row["prediction"] for row in run.rows("predictions")}
    card = (folder / "README.md").read_text()
    assert score_run(run).figures["non_biased"].score() in card and tiny_model not in card
    assert "not an empty folder" in call("runs", "export", run.id, folder, code=2).err


def test_spaces_that_editors_leave_change_neither_a_prediction_nor_a_prompt(tmp_path):
    answers = write_table(tmp_path / "answers.csv", ("id", "prediction"), ("a", "It\xa0has \n40\tsteps "))
    assert read_predictions(answers).rows == [("a", "It has 40 steps")]
    (prompt := tmp_path / "prompt.txt").write_bytes("\ufeffRead:\xa0{document} \r\n  {question}\r\n".encode())
    assert read_prompt(str(prompt)) == "Read: {document}\n  {question}"
