"""Questions whose file could be read in a second way, and fields that are nested or called otherwise."""

from random import Random

import pytest

import zoe
from tests.corpora.test_choices_as_written import varied
from zoe.core.errors import InputError

MADE = varied(400)
LETTERS = "ABCD"


def in_columns(question):
    return {"question": question.question, **dict(zip(LETTERS, question.options, strict=True))}


def advice_on(rows, **columns):
    return zoe.advise(zoe.audit(zoe.load(rows, columns=columns), "all")).action


@pytest.mark.parametrize("other", ["gold", "label", "answer_key", "correct_answer"])
def test_a_second_column_of_answers_that_disagrees_rules_out_an_all_clear(other):
    rows = [in_columns(q) | {"answer": q.letter, other: "BBBA"[n % 4]} for n, q in enumerate(MADE)]
    assert advice_on(rows) != "keep"
    assert (advice_on(rows, answer="answer"), advice_on(rows, answer=other)) == ("keep", "repair")


def test_a_second_column_of_answers_that_agrees_does_not():
    assert advice_on([in_columns(q) | {"answer": q.letter, "answer_index": q.answer} for q in MADE]) == "keep"


@pytest.mark.parametrize(("favoured", "action"), [("B", None), (None, "keep")])
def test_a_favoured_label_is_no_all_clear_where_labels_are_out_of_order(favoured, action):
    random, rows = Random(0), []
    for question in MADE:
        labels = random.sample(LETTERS, 4)
        while favoured and labels[question.answer] != favoured:
            random.shuffle(labels)
        options = [{"label": label, "text": text} for label, text in zip(labels, question.options, strict=True)]
        rows.append({"question": question.question, "options": options, "answer": labels[question.answer]})
    assert advice_on(rows) == action


@pytest.mark.parametrize(
    "fields",
    [
        lambda q: in_columns(q) | {"answer": q.letter},
        lambda q: {"question": f"{q.question}\n{q.lettered('{}. {}', chr(10))}", "answer": q.answer + 1},
        lambda q: {"prompt": q.question, "responses": q.options[:2], "winner": q.answer % 2},
        lambda q: {"input": q.question, "output_1": q.options[0], "output_2": q.options[1], "label": q.answer % 2 + 1},
    ],
)
def test_fields_inside_an_object_read_as_they_do_outside(fields):
    flat, nested = zoe.load([*map(fields, MADE[:40])]), zoe.load([{"example": fields(q)} for q in MADE[:40]])
    assert flat.profile.kind in ("choices", "preferences")
    assert list(nested.records()) == list(flat.records())


@pytest.mark.parametrize(("labels", "texts"), [("option_labels", "option_texts"), ("choices_label", "choices_text")])
def test_parallel_lists_at_the_top_are_read_and_their_labels_stay(labels, texts):
    rows = [{"question": q.question, labels: list(LETTERS), texts: q.options, "answer": "B"} for q in MADE[:40]]
    repaired = zoe.repair(rows).rows
    assert {tuple(row[labels]) for row in repaired} == {tuple(LETTERS)}
    assert [row[texts][LETTERS.index(row["answer"])] for row in repaired] == [q.options[1] for q in MADE[:40]]
    assert {row["answer"] for row in repaired} == set(LETTERS)


def test_questions_with_chosen_and_rejected_responses_get_a_question():
    rows = [in_columns(q) | {"answer": q.letter, "chosen": f"It is {q.right}.", "rejected": "No."} for q in MADE[:40]]
    with pytest.raises(InputError, match="fit more than one shape"):
        zoe.load(rows)
    assert zoe.load(rows, columns={"chosen": "chosen"}).profile.kind == "preferences"
    assert zoe.load(rows, columns={"options": "A,B,C,D"}).profile.kind == "choices"


def test_a_table_without_a_header_gets_none_in_another_format(tmp_path):
    original, copy = tmp_path / "quiz.csv", tmp_path / "quiz.tsv"
    original.write_text("".join(f"{q.question},{','.join(q.options)},D\n" for q in MADE[:40]))
    repaired = zoe.repair(original)
    repaired.write(copy)
    assert [line.split("\t")[0] for line in copy.read_text().splitlines()] == [q.question for q in MADE[:40]]
    assert repaired.audit_of(copy).source.records == 40
