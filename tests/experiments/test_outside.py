import json

import pytest
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import zoe
from tests.builders import ROOT, finished_run, queued_run, write, write_table
from zoe.comparison.cases import MISSING
from zoe.comparison.scores import score_run
from zoe.corpora.guidelines import read_prompt
from zoe.corpora.predictions import read_predictions
from zoe.experiments.train.export import prompts_of
from zoe.store.library import find_run

HEADER = ("id", "prediction")
CASES = ROOT / "tests" / "cases"


@pytest.mark.slow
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
    against_run, against_corpus = zoe.score("example-ft", path), zoe.score("demo-facts", path)
    finding = score_run(against_run)
    assert (finding.figures["overall"].value, finding.left_out) == (1, {MISSING: len(test) - 2})
    assert (score_run(against_corpus).figures["overall"].value, against_corpus.spec.settings.test_size) == (1, 2)
    missing, extra, repeated = against_run.spec.notes
    assert ("left out: 158 (" in missing, "1 (stray)" in extra, f"1 ({first.id})" in repeated) == (True,) * 3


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
    first, second, *_ = (run := queued_run(tiny_model, corpus="demo-nli")).examples("test")
    path = write_table(tmp_path / "api.csv", HEADER, (first.id, "Perhaps"), (second.id, "Yes, it follows."))
    note = zoe.score(run, path).spec.notes[-1]
    assert "entailment or yes" in note and f": 1 ({first.id}: 'Perhaps')" in note
    with pytest.raises(zoe.InputError, match="such as '0', are none of the labels: entailment or yes"):
        zoe.score(run, write_table(path, HEADER, (first.id, "0"), (second.id, "2")))


@pytest.mark.slow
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


def overall(run):
    return score_run(run).figures["overall"]


def test_squads_name_for_a_prediction_and_answers_as_python_prints_them():
    assert overall(zoe.score(CASES / "answers-as-repr.csv", CASES / "answers-predictions.json")).value == 1


def test_labels_and_ids_that_pandas_wrote_as_floats(tmp_path):
    corpus, path = CASES / "int-labels.jsonl", CASES / "float-predictions.csv"
    assert overall(zoe.score(corpus, path)).value == pytest.approx((2 + 12 / 13) / 3)  # one cell is blank
    floats = write_table(tmp_path / "ids.csv", HEADER, *((f"{row}.0", f"{row % 3}.0") for row in range(40)))
    assert (overall(zoe.score(corpus, floats)).value, overall(zoe.score(corpus, floats)).n) == (1, 40)


def test_only_the_test_split_is_scored():
    run = zoe.score(CASES / "verdicts/bed-with-splits.csv", CASES / "verdicts/bed-memorised.csv")
    assert (overall(run).value, overall(run).n) == (0, 50)
    assert "Only the test split" in run.spec.notes[-2]


def test_ids_that_start_again_in_each_split_find_the_split_that_they_fit(tmp_path):
    sizes = {"train": 30, "test": 10}
    rows = [
        (row, f"It is {split}{row}. Or not.", "Which?", f"{split}{row}", split)
        for split, size in sizes.items()
        for row in range(size)
    ]
    corpus = write_table(tmp_path / "qa.csv", ("id", "context", "question", "answer", "split"), *rows)
    for split, size in sizes.items():
        path = write_table(tmp_path / "answers.csv", HEADER, *((row, f"{split}{row}") for row in range(size)))
        run = zoe.score(corpus, path)
        assert (overall(run).value, overall(run).n) == (1, size)
        assert any("by heart" in note for note in run.spec.notes) == (split == "train")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("fenced.csv", "```csv\nid,prediction\na,x\nb,y\n```\n"),
        ("chat.txt", "Sure, here it is:\n\n```\nid,prediction\na,x\nb,y\n```\nAnything else, or more?\n"),
        ("fenced.json", '```json\n[{"id": "a", "prediction": "x"}, {"id": "b", "prediction": "y"}]\n```'),
        ("bare.csv", "a,x\nb,y\n"),
        ("wide.csv", "question_id,answer,model_output\na,gold,x\nb,gold,y\n"),
        ("narrow.tsv", "qid\tanswer\na\tx\nb\ty\n"),
        ("nbest.json", '{"a": [{"text": "x"}, {"text": "z"}], "b": [{"text": "y"}]}'),
        ("lists.json", '{"a": ["x"], "b": ["y"]}'),
        ("columns.json", '{"id": ["a", "b"], "pred": ["x", "y"]}'),
        ("wrapped.json", '{"results": [{"id": "a", "output": "x"}, {"id": "b", "output": "y"}]}'),
        ("pipeline.jsonl", '{"id": "a", "output": [{"generated_text": "x"}]}\n{"id": "b", "output": "y"}\n'),
    ],
)
def test_predictions_in_their_usual_layouts(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    assert read_predictions(path).rows == [("a", "x"), ("b", "y")]


def test_a_fence_inside_a_prediction_is_its_text(tmp_path):
    path = write_table(tmp_path / "code.csv", HEADER, ("a", "Run:\n```\nls\n```\nthen"), ("b", "y"))
    assert read_predictions(path).rows == [("a", "Run: ``` ls ``` then"), ("b", "y")]


@pytest.mark.parametrize(
    ("header", "cause"), [(("id", "question", "answer"), "columns are"), (("id", "output", "response"), "could each")]
)
def test_a_column_that_may_hold_the_right_answers_is_never_guessed(tmp_path, header, cause):
    with pytest.raises(zoe.InputError, match=cause):
        read_predictions(write_table(tmp_path / "some.csv", header, ("a", "b", "c")))


def test_against_a_run_the_reading_options_are_the_predictions(call, tmp_path):
    first = find_run("example-ft").examples("test")[0].id
    (path := tmp_path / "polish.csv").write_text(f"x,y\nid,prediction\n{first},zła\n", "cp1250")
    (run,) = call("score", "example-ft", "--predictions", path, "--encoding=cp1250", "--header-row=2", "--json")
    assert find_run(run["id"]).rows("predictions")[0]["prediction"] == "zła"
