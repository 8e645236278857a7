import json
import re

import pytest

import zoe
from tests.corpora.quizzes import quiz
from zoe.text.anchors import anchoring

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

QUESTIONS = [q._replace(answer=2) if n % 2 else q for n, q in enumerate(quiz(32))]


def rows_with(fields, questions=QUESTIONS):
    return [{"question": q.question, "options": list(q.options), "answer": q.letter, **fields(q)} for q in questions]


def repaired_with(fields):
    """The fields must be what they would be, had the questions been written in their new order."""
    repaired = zoe.repair(rows_with(fields))
    moved = [
        q._replace(options=row["options"], answer=row["options"].index(q.right))
        for q, row in zip(QUESTIONS, repaired.rows, strict=True)
    ]
    assert repaired.rows == rows_with(fields, moved)
    assert repaired.counts["changed"] > 16
    return repaired


@pytest.mark.parametrize(
    "fields",
    [
        lambda q: {f"is_{mark}_correct": n == q.answer for n, mark in enumerate("abcd")},
        lambda q: {f"r{n + 1}x": "y" if n == q.answer else "n" for n in range(4)},
        lambda q: {f"option{n + 1}_image": f"{text}.png" for n, text in enumerate(q.options)},
        lambda q: {f"hindi{mark}Text": text[::-1] for mark, text in zip("ABCDEF", [*q.options, "", ""], strict=True)},
        lambda q: {"info": {f"ans{n}": [text, "u"] for n, text in enumerate(q.options)}},
        lambda q: {"info": json.dumps({f"ans{n}": text.upper() for n, text in enumerate(q.options)})},
        lambda q: {f"label{n}": q.answer for n in range(1, 5)},
        lambda q: {"gpt4": "ABCD"[q.options.index(min(q.options))]},
    ],
)
def test_fields_for_each_option_follow(fields):
    assert repaired_with(fields).notes()[0].startswith("These follow the options")


def test_picks_that_often_agree_with_the_answer_follow_under_any_name():
    rows = rows_with(lambda q: {"kim": q.letter}, quiz(80))
    for row in rows[::4]:
        row["kim"] = "A"
    for before, after in zip(rows, zoe.repair(rows).rows, strict=True):
        assert after["options"]["ABCD".index(after["kim"])] == before["options"]["ABCD".index(before["kim"])]


def test_fields_that_may_depend_on_the_order_stay_and_are_named():
    rows = rows_with(lambda _: {f"hint{n}": f"Look {n + 10} times." for n in range(1, 5)})
    rows = [row | {"band": "AB"[n // 16], "id": f"q{n}", "topic": "Unit B"} for n, row in enumerate(rows)]
    repaired = zoe.repair(rows)
    assert repaired.notes()[0].endswith("stay as they are: hint1, hint2, hint3, hint4, band.")
    assert [(row["hint1"], row["band"]) for row in repaired.rows] == [(row["hint1"], row["band"]) for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "Richtig ist {letter}.",
        "La respuesta correcta es la {small}. Se debe a la lluvia.",
        "정답은 {number}번입니다.",
        "正解は{circled}です。",
        "Hier gilt {index}.",
        "A: Let's think step by step. The answer is ({letter}).",
        "The answer is {letter}.\nC. difficile is the usual cause.",
        "So {right} ({letter}) grew.",
        "A plain reason: 2 of 3 plots had 1 tree, and vitamin C.",
    ],
)
def test_a_label_that_agrees_with_the_answers_follows_and_no_other(text):
    def fields(q):
        names = {"small": q.letter.lower(), "number": q.answer + 1, "circled": "①②③④"[q.answer], "index": q.answer}
        return {"Kommentar": text.format(letter=q.letter, right=q.right, **names)}

    assert repaired_with(fields).counts["held"] == 0


@pytest.mark.parametrize(
    "text",
    [
        "It pairs with cytosine (C). Answer: C",
        "Current is in amperes (A). Answer: C",
        "C. difficile causes it. Answer: C",
        "A: Because of the rain.",
        "La respuesta correcta es la c.",
    ],
)
def test_a_letter_that_may_be_no_label_holds_its_question_alone(text):
    rows = rows_with(lambda q: {"explanation": f"It rained, so the answer is {q.letter}."})
    rows[1]["explanation"] = text
    repaired = zoe.repair(rows)
    assert (repaired.rows[1], repaired.counts["held"]) == (rows[1], 1)


def test_another_number_beside_the_answers_holds_the_question():
    rows = rows_with(lambda q: {"메모": f"정답은 {q.answer + 1}번입니다."})
    rows[1]["메모"] += " 1번은 틀립니다."
    repaired = zoe.repair(rows)
    assert (repaired.rows[1], repaired.counts["held"]) == (rows[1], 1)


def test_where_all_answers_are_alike_a_text_that_may_name_them_is_held_or_named():
    alike = quiz(12, answer=2)
    assert zoe.repair(rows_with(lambda _: {"explanation": "정답은 3번입니다."}, alike)).counts["held"] == 12
    assert zoe.repair(rows_with(lambda _: {"Notiz": "Richtig ist C."}, alike)).notes()[0].endswith(": Notiz.")


def walk(q, wrong="wrong"):
    lines = (f"{'ABCD'[n]}. {text} - {'correct' if n == q.answer else wrong}" for n, text in enumerate(q.options))
    return {"explanation": "\n".join([*lines, f"Answer: {q.letter}"])}


def test_a_text_that_goes_through_the_options_is_sorted_or_counted():
    assert repaired_with(walk).counts["unsorted"] == 0
    leaning = zoe.repair(rows_with(lambda q: walk(q, "also wrong")))
    assert leaning.counts["unsorted"] == leaning.counts["changed"] > 0
    assert "in their old order" in leaning.notes()[0]


def test_the_summary_counts_each_record_once():
    rows = rows_with(lambda _: {})
    for row in rows[:8]:
        row["options"][2:] = ["elm", "None of the above"]
    rows[0]["answer"], rows[8]["options"][3], rows[9]["answer"] = "D", "Both A and B", "?"
    counts = list(map(int, re.findall(r": (\d+)\.", zoe.repair(rows).summary)))
    assert (len(counts), sum(counts)) == (4, len(rows))


@pytest.mark.parametrize(
    "option",
    [
        "A y B son correctas",
        "Les réponses A et B",
        "A through C",
        "A-C",
        "The first two",
        "Either of the first two",
        "Верно А и Б",
        "Cả A và B",
        "A와 B",
        "All of the above except B",
    ],
)
def test_an_option_that_names_others_freezes_the_question(option):
    assert anchoring(["oak", "rye", "fig", option]).is_frozen


@pytest.mark.parametrize(
    "option",
    [
        "All answers above are true",
        "**None of these**",
        "위의 모든 것",
        "उपरोक्त सभी",
        "इनमें से कोई नहीं",
        "جميع ما سبق",
        "لا شيء مما سبق",
        "Yukarıdakilerin hepsi",
        "Hiçbiri",
        "Tất cả các đáp án trên",
        "Semua jawaban di atas benar",
        "Żadne z powyższych",
        "Alla ovanstående",
        "Inget av ovanstående",
        "Geen van bovenstaande",
        "همه موارد",
    ],
)
def test_all_or_none_of_the_above_keeps_its_place(option):
    assert anchoring(["oak", "rye", "fig", option]) == ({3}, False)


@pytest.mark.parametrize(
    "options",
    [
        ["iron", "zinc", "salt", "Vitaminas A y C"],
        ["between A and C", "at B", "nowhere", "between A and B"],
        ["ya", "tidak", "mungkin", "Semua buku di atas meja"],
        ["one", "two", "three", "the first two years"],
    ],
)
def test_options_that_only_look_alike_move(options):
    assert not anchoring(options).is_anchored
