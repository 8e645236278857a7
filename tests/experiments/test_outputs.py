"""`score` on outputs as people have them: in order, by row number, from a batch API and from lm-eval."""

import json
from random import Random

import pytest
from openpyxl import Workbook

import zoe
from tests.builders import ROOT, write_table
from zoe.comparison.scores import score_run
from zoe.corpora.predictions import read_predictions
from zoe.store.library import find_run

HARNESS = ROOT / "tests" / "cases" / "lm-eval"
SIZE = 12
RIGHT = Random(0).choices("ABCD", k=SIZE)


def questions(subject="sums", **fields):
    return [
        {
            "question": f"Which {subject} word comes at place {row} of the list?",
            "choices": [f"{word} {row}" for word in ("red", "green", "blue", "grey")],
            "answer": letter,
            **fields,
        }
        for row, letter in enumerate(RIGHT)
    ]


def saved(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text(rows if isinstance(rows, str) else "".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def quiz(tmp_path):
    return saved(tmp_path / "quiz.jsonl", questions())


def scored(corpus, path, **settings):
    """The score, how many it is of, and the notes."""
    finding = score_run(zoe.score(corpus, path, **settings))
    return finding.figures["overall"].value, finding.figures["overall"].n, " ".join(finding.warnings)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", "Yes, it is\n\nB\n\n\n"),
        ("windows.csv", '\ufeffprediction\r\r\n"Yes, it is"\r\r\n""\r\r\nB\r\r\n'),
        ("unquoted.csv", "My model\n\nprediction\nYes, it is\n\nB\n"),
        ("bare.csv", '"Yes, it is"\n\nB\n'),
        ("indexed.csv", ',prediction\n0,"Yes, it is"\n1,\n2,B\n'),
        ("wide.csv", 'seconds,model_output\n1,"Yes, it is"\n2,\n1,B\n'),
        ("list.json", '["Yes, it is", null, "B"]'),
        ("wrapped.json", '{"model": "x", "predictions": ["Yes, it is", "", "B"]}'),
        ("objects.json", '[{"output": "Yes, it is"}, null, {"output": "B"}]'),
        ("strings.jsonl", '"Yes, it is"\nnull\n"B"\n'),
        ("objects.jsonl", '{"answer": "<think>No.</think>Yes, it is"}\n{"answer": "<think>So"}\n{"answer": "B"}\n'),
    ],
)
def test_rows_without_ids_keep_their_places(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    given = read_predictions(path)
    assert (given.rows, given.has_ids) == ([("", "Yes, it is"), ("", ""), ("", "B")], False)


@pytest.mark.parametrize("header", [["prediction"], []])
def test_an_empty_row_of_a_sheet_is_a_row(tmp_path, header):
    book = Workbook()
    for cell in (*header, "A", None, "B"):
        book.active.append([cell])
    book.save(tmp_path / "sheet.xlsx")
    assert [text for _, text in read_predictions(tmp_path / "sheet.xlsx").rows] == ["A", "", "B"]


@pytest.mark.parametrize("header", ["", "0\n", "gpt-4o\n"])
def test_letters_in_order_are_scored_and_a_blank_is_missing(quiz, tmp_path, header):
    value, n, notes = scored(quiz, saved(tmp_path / "a.csv", header + "\n".join([RIGHT[0], "", *RIGHT[2:]])))
    assert (value, n) == (1, SIZE - 1) and "matched by order" in notes and "Nothing in the file confirms" in notes


def test_another_count_is_refused(quiz, tmp_path):
    with pytest.raises(zoe.InputError, match="has 11 predictions, and there are 12 rows"):
        zoe.score(quiz, saved(tmp_path / "a.txt", "\n".join(RIGHT[1:])))


def test_order_minds_rows_that_were_skipped(tmp_path):
    rows = questions()
    rows[3]["answer"] = ""
    corpus = saved(tmp_path / "quiz.jsonl", rows)
    for letters in (RIGHT, RIGHT[:3] + RIGHT[4:]):
        assert scored(corpus, saved(tmp_path / "a.txt", "\n".join(letters)))[:2] == (1, SIZE - 1)


def test_order_minds_splits_and_files(tmp_path):
    for name in ("anatomy_dev", "anatomy_test", "law_test"):
        saved(tmp_path / "corpus" / f"{name}.jsonl", questions(name))
    corpus, letters = tmp_path / "corpus", "\n".join(RIGHT)
    assert scored(corpus, saved(tmp_path / "a.txt", f"{letters}\n{letters}"))[:2] == (1, 2 * SIZE)
    run = zoe.score(corpus, saved(tmp_path / "out" / "law.txt", letters))
    assert {example.question.split()[1] for example in run.examples("test")} == {"law_test"}
    with pytest.raises(zoe.InputError, match=r"could answer anatomy_dev\.jsonl or anatomy_test"):
        zoe.score(corpus, saved(tmp_path / "anatomy.txt", letters))
    saved(tmp_path / "out" / "anatomy_test.txt", letters)
    assert scored(corpus, tmp_path / "out")[:2] == (1, 2 * SIZE)


def test_files_that_sort_in_two_ways_have_no_order(tmp_path):
    for name in ("part2", "part10"):
        saved(tmp_path / "corpus" / f"{name}.jsonl", questions(name))
    with pytest.raises(zoe.InputError, match="more than one order"):
        zoe.score(tmp_path / "corpus", saved(tmp_path / "a.txt", "\n".join(RIGHT * 2)))


def test_questions_in_the_file_confirm_mend_or_refute_the_order(quiz, tmp_path):
    rows, path = (
        [{"question": row["question"], "prediction": row["answer"]} for row in questions()],
        tmp_path / "a.jsonl",
    )
    assert "questions in the file confirm" in scored(quiz, saved(path, rows))[2]
    assert scored(quiz, saved(path, rows[::-1]))[:2] == (1, SIZE)
    assert scored(quiz, saved(path, rows[5:]))[:2] == (1, SIZE - 5)
    prompts = [{"input": f"Q: {row['question']} A:", "prediction": row["prediction"]} for row in rows]
    assert scored(quiz, saved(path, prompts))[0] == 1
    for wrong in (prompts[::-1], [row | {"question": "What else?"} for row in rows]):
        with pytest.raises(zoe.InputError, match="not the test set's, or not in its order"):
            zoe.score(quiz, saved(path, wrong))


@pytest.mark.parametrize(("start", "form"), [(0, "{}"), (1, "{}"), (1, "request-{}")])
def test_row_numbers_count_from_where_the_file_shows(quiz, tmp_path, start, form):
    by_id = {form.format(row): letter for row, letter in enumerate(RIGHT, start=start)}
    value, n, notes = scored(quiz, saved(tmp_path / "a.json", [dict(reversed(by_id.items()))]))
    assert (value, n) == (1, SIZE) and f"counted from {start}" in notes


def test_row_numbers_that_may_count_either_way_are_refused(quiz, tmp_path):
    def numbered(numbers):
        return write_table(tmp_path / "a.csv", ("id", "prediction"), *zip(numbers, RIGHT * 2, strict=False))

    assert scored(quiz, numbered(range(5)))[:2] == (1, 5)
    for numbers in (range(1, SIZE), range(SIZE + 1), range(2, SIZE + 2)):
        with pytest.raises(zoe.InputError, match="from 0 or from 1"):
            zoe.score(quiz, numbered(numbers))
    from_one = saved(tmp_path / "ids.jsonl", [row | {"id": n} for n, row in enumerate(questions(), start=1)])
    with pytest.raises(zoe.InputError, match="may be row numbers"):
        zoe.score(from_one, numbered(range(SIZE)))
    backwards = saved(tmp_path / "back.jsonl", [row | {"id": SIZE - n} for n, row in enumerate(questions())])
    with pytest.raises(zoe.InputError, match="could be those of rows"):
        zoe.score(backwards, numbered(f"request-{n + 1}" for n in range(SIZE)))


def test_against_a_run_the_order_is_that_of_its_prompts(tmp_path):
    targets = [example.target for example in find_run("example-ft").examples("test")]
    assert scored("example-ft", saved(tmp_path / "a.json", [targets]))[:2] == (1, len(targets))


def openai_line(body):
    return {"response": {"status_code": 200, "body": body}, "error": None}


def chat(text, is_cut_off):
    message = {"content": text, "reasoning_content": "A?"}
    return openai_line({"choices": [{"message": message, "finish_reason": "length" if is_cut_off else "stop"}]})


def completion(text, is_cut_off):
    return openai_line({"choices": [{"text": text, "finish_reason": "length" if is_cut_off else "stop"}]})


def response(text, is_cut_off):
    thinking = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "A?"}]}
    output = [thinking, {"type": "message", "content": [{"type": "output_text", "text": text}]}]
    return openai_line(
        {"output": output, "incomplete_details": {"reason": "max_output_tokens"} if is_cut_off else None}
    )


def anthropic(text, is_cut_off):
    content = [{"type": "thinking", "thinking": "A?"}, {"type": "text", "text": text}]
    message = {"content": content, "stop_reason": "max_tokens" if is_cut_off else "end_turn"}
    return {"result": {"type": "succeeded", "message": message}}


def gemini(text, is_cut_off):
    content = {"parts": [{"text": "A?", "thought": True}, {"text": text}]}
    return {"response": {"candidates": [{"content": content, "finishReason": "MAX_TOKENS" if is_cut_off else "STOP"}]}}


@pytest.mark.parametrize("line", [chat, completion, response, anthropic, gemini])
def test_in_a_batch_no_failed_call_is_wrong(quiz, tmp_path, line):
    lines = [
        {"response": None, "error": {"code": "batch_expired"}},
        {"response": {"status_code": 429, "body": {"error": {"message": "Slow down"}}}, "error": None},
        {"result": {"type": "expired"}},
        line("", False),
        line(None, True),
        line("<think>The answer is A", True),
        line("Let us look at each of the", True),
        line(RIGHT[7], True),
        *(line(f"<think>Hm.</think>The answer is {letter}.", False) for letter in RIGHT[8:]),
    ]
    lines = [{"key" if line is gemini else "custom_id": f"all-{n}", **row} for n, row in enumerate(lines, start=1)]
    value, n, notes = scored(quiz, saved(tmp_path / "batch.jsonl", lines[::-1]))
    assert (value, n) == (1, SIZE - 7)
    assert "2 were cut off while thinking, 1 came back empty, 3 failed" in notes


def test_a_batch_s_requests_are_refused(tmp_path):
    with pytest.raises(zoe.InputError, match="holds a batch's requests"):
        read_predictions(saved(tmp_path / "in.jsonl", [{"custom_id": "a", "body": {"messages": []}}]))


@pytest.mark.parametrize(("task", "accuracy"), [("letters", 0.25), ("texts", 0.875)])
def test_lm_eval_s_acc_is_reproduced(task, accuracy):
    value, n, notes = scored(HARNESS / "questions.jsonl", HARNESS / f"samples_{task}.jsonl")
    assert (value, n) == (accuracy, 8) and f"acc is {accuracy:.3f}, and is reproduced" in notes


def test_two_tasks_on_the_same_questions_are_refused():
    with pytest.raises(zoe.InputError, match="answer the same examples"):
        zoe.score(HARNESS / "questions.jsonl", HARNESS)


def samples(rows, *, turn=0):
    """Of a model that is always right, on options that were rotated by `turn`."""
    for number, row in enumerate(rows):
        choices, right = row["choices"][turn:] + row["choices"][:turn], ("ABCD".index(row["answer"]) - turn) % 4
        yield {
            "doc_id": number,
            "doc": {"question": row["question"], "choices": choices},
            "arguments": [[row["question"], f" {letter}"] for letter in "ABCD"],
            "filtered_resps": [[-1.5 if place == right else -10.5, False] for place in range(4)],
            "acc": 1.0,
        }


def test_lm_eval_s_subjects_are_found_by_their_questions_under_a_limit(tmp_path):
    for subject in ("anatomy", "law"):
        saved(tmp_path / "corpus" / f"{subject}.jsonl", questions(subject))
        saved(tmp_path / "out" / f"samples_{subject}_2025-01-01T10.jsonl", samples(questions(subject)[:5], turn=1))
    saved(tmp_path / "out" / "results_2025-01-01T10.json", [{"results": {}, "configs": {}}])
    assert scored(tmp_path / "corpus", tmp_path / "out")[:2] == (1, 10)
    saved(tmp_path / "out" / "samples_law_2025-02-02T10.jsonl", samples(questions("law")))
    with pytest.raises(zoe.InputError, match="several runs"):
        zoe.score(tmp_path / "corpus", tmp_path / "out")


def test_lm_eval_s_samples_of_another_task_are_refused(quiz, tmp_path):
    with pytest.raises(zoe.InputError, match="not the test set's"):
        zoe.score(quiz, saved(tmp_path / "a.jsonl", samples(questions("other"))))
    hidden_order = [row | {"doc": {"question": row["doc"]["question"]}} for row in samples(questions(), turn=1)]
    with pytest.raises(zoe.InputError, match="in another order"):
        zoe.score(quiz, saved(tmp_path / "a.jsonl", hidden_order))


def test_of_lm_eval_s_filters_the_one_that_finds_most_is_read(quiz, tmp_path):
    lines = [
        {"doc_id": number, "doc": row, "resps": [["So."]], "filter": name, "filtered_resps": [found or row["answer"]]}
        for name, found in (("strict", "[invalid]"), ("flexible", None))
        for number, row in enumerate(questions())
    ]
    value, n, notes = scored(quiz, saved(tmp_path / "a.jsonl", lines))
    assert (value, n) == (1, SIZE) and "flexible was read" in notes and "Repeated" not in notes


def test_a_task_that_picks_a_candidate_takes_letters_and_texts_alike(tmp_path, call):
    for number, row in enumerate(questions(), start=10):
        item = {"id": f"dev_{number}", "article": row["question"], "options": row["choices"], "answers": row["answer"]}
        saved(tmp_path / "mutual" / f"dev_{number}.txt", [item])
    texts = [row["choices"]["ABCD".index(row["answer"])] for row in questions()]
    for answers in (texts, RIGHT, [f"The answer is {letter}." for letter in RIGHT]):
        path = saved(tmp_path / "a.json", [answers])
        assert scored(tmp_path / "mutual", path)[:2] == (1, SIZE)
    assert "accuracy" in call("score", tmp_path / "mutual", "--predictions", path).out
    always_green = saved(tmp_path / "a.json", [[row["choices"][1] for row in questions()]])
    assert (
        f"accuracy is {RIGHT.count('B') / SIZE:.3f}" in scored(tmp_path / "mutual", always_green, metric="rouge_l")[2]
    )


def test_a_null_or_an_error_is_missing_in_any_task_and_letters_are_pointed_out(tmp_path):
    corpus = write_table(
        tmp_path / "qa.csv",
        ("context", "question", "answer"),
        *[(f"It is x{n}. No.", "What?", f"x{n}") for n in range(4)],
    )
    assert scored(corpus, saved(tmp_path / "a.json", [["x0", None, "Error code: 429 - wait", "x3"]]))[:2] == (1, 2)
    assert "have no options" in scored(corpus, saved(tmp_path / "a.txt", "A\nB\nA\nC"))[2]


def test_among_options_texts_a_letter_is_a_text_too(tmp_path):
    rows = [{"question": "Which blood group?", "choices": ["O", "AB", "A", "B"], "answer": 2}]
    rows += [row | {"answer": 0} for row in questions()]
    texts = [row["choices"][row["answer"]] for row in rows]
    assert scored(saved(tmp_path / "quiz.jsonl", rows), saved(tmp_path / "a.json", [texts]))[0] == 1


def test_a_lone_column_of_ids_is_refused(tmp_path):
    with pytest.raises(zoe.InputError, match="columns are: id"):
        read_predictions(saved(tmp_path / "a.csv", "id\nq1\nq2\n"))
