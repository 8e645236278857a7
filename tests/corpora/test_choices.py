import json
from collections import Counter

import pandas
import pytest

import zoe
from tests.corpora.quizzes import CHATS, LAYOUTS, TABLES, quiz
from tests.corpora.tables import as_csv, as_json_lines, as_xlsx, messages, save
from zoe.core.errors import InputError
from zoe.core.prompted import INSTRUCTIONS, QUESTIONS, ChoiceQuestion
from zoe.corpora.columns import column_names, read_column
from zoe.corpora.kept import imports
from zoe.corpora.shapes.choices.groups import group_of
from zoe.corpora.shapes.choices.listings import listing_in
from zoe.corpora.views.questions import questions_in
from zoe.text.anchors import anchoring

MMLU_ROWS = [[q.question, *q.options, q.letter] for q in quiz()]


def asked(corpus):
    return [(q.question, list(q.options), q.answer) for q in questions_in(corpus) if isinstance(q, ChoiceQuestion)]


def answers(corpus):
    return [getattr(question, "answer", None) for question in questions_in(corpus)]


def numbered(numbers, options=("oak", "rye", "fig", "ash")):
    return [{"question": f"What is {n}?", "options": list(options), "answer": at} for n, at in enumerate(numbers)]


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_is_read_as_it_comes_and_from_a_csv(load, tmp_path, name):
    made = quiz(sizes=LAYOUTS[name].sizes)
    rows = list(map(LAYOUTS[name].row, made))
    pandas.DataFrame(rows).to_csv(tmp_path / "frame.csv", index=False)
    for corpus in (load(rows), *([] if name == "nested" else [zoe.load(tmp_path / "frame.csv")])):
        assert asked(corpus) == made
        assert (corpus.profile.kind, corpus.profile.unread) == ("dialogue" if name in CHATS else "choices", ())


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("arc/ARC-Challenge-Test.jsonl", [266, 311, 310, 285]),
        ("mmlu/professional_medicine_test.csv", [50, 55, 45, 122]),
        ("mmlu/human_aging_test.csv", [70, 84, 45, 24]),
    ],
)
def test_real_files_have_their_counts(corpora, name, counts):
    assert Counter(answers(zoe.load(corpora / name))) == dict(enumerate(counts))


def test_mmlus_folder_is_read_whole_and_by_subject(corpora):
    corpus = zoe.load(corpora / "mmlu")
    assert Counter(answers(corpus)) == dict(enumerate([502, 552, 575, 571]))
    assert Counter(read_column(corpus, "file").values.values())["professional_medicine_test.csv"] == 272
    assert sum(anchoring(q.options).is_anchored for q in corpus.usable()) == pytest.approx(219, rel=0.1)


@pytest.mark.parametrize(
    "rows",
    [
        MMLU_ROWS,
        [["Farming, part one"], [], *MMLU_ROWS],
        [[f"q{number}", *row] for number, row in enumerate(MMLU_ROWS)],
        [[*row, "farming", ""] for row in MMLU_ROWS],
        [["The mill stood by the river.", *row] for row in MMLU_ROWS],
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_file_without_a_header_keeps_its_first_row(tmp_path, rows, separator):
    assert asked(zoe.load(save(tmp_path / "a.csv", as_csv(rows, delimiter=separator)))) == quiz()


def test_options_that_are_called_as_columns_are_make_no_header(load, tmp_path):
    rows = [["Which is a unit?", "time", "text", "label", "date", "A"], *MMLU_ROWS]
    book = zoe.load(save(tmp_path / "a.xlsx", as_xlsx(quiz=rows)))
    assert len(asked(book)) == len(asked(load(rows))) == len(asked(load(rows, no_header=True))) == 25
    assert len(asked(load(rows[:1]))) == 1


@pytest.mark.parametrize(
    "wrap",
    [
        lambda rows: {"canary": "x", "examples": rows},
        lambda rows: {"result": {"count": 24, "items": rows}},
        lambda rows: {f"q{number}": row for number, row in enumerate(rows)},
        lambda rows: {"data": {f"q{number}": row for number, row in enumerate(rows)}},
    ],
)
def test_records_are_found_inside_an_object_and_written_back(tmp_path, wrap):
    corpus = zoe.load(save(tmp_path / "a.json", json.dumps(wrap(list(map(TABLES["arc"].row, quiz()))))))
    assert asked(corpus) == quiz()
    zoe.repair(corpus).write(tmp_path / "b.json")
    copy = asked(zoe.load(tmp_path / "b.json"))
    assert copy != quiz()
    assert [options[answer] for _, options, answer in copy] == [q.right for q in quiz()]


def test_nested_fields_are_found_for_other_shapes_too(load):
    corpus = load([{"review": {"text": f"It is {n}", "label": n % 2}, "shop": {"id": n}} for n in range(9)])
    assert [(text.text, text.label) for text in corpus.usable()][:2] == [("It is 0", "0"), ("It is 1", "1")]


def test_numbers_are_decided_by_the_whole_file(load):
    assert answers(load(numbered([1, 2, 3] * 70 + [0, 0, 0])))[:3] == [1, 2, 3]
    assert answers(load(numbered([1, 2, 3] * 70 + [4, 4, 4])))[:3] == [0, 1, 2]
    assert load(numbered([0, 1, 2, 3] * 30 + [4])).source.skipped == {"answer not among the options": 1}


@pytest.mark.parametrize("numbers", [[1, 2, 3], [0, 1, 2, 3, 4], [1, 2, 3] * 70 + [4]])
def test_numbers_that_could_count_either_way_are_a_question(load, numbers):
    with pytest.raises(InputError, match=r"from 0 or from 1.*--column answer_from_0=answer"):
        load(numbered(numbers))


@pytest.mark.parametrize(("role", "first"), [("answer_from_0", 0), ("answer_from_1", 1)])
def test_what_the_person_says_of_the_numbers_is_kept_and_repaired_by(load, role, first):
    corpus = load(numbered([1, 2]), columns={role: "answer"})
    imports.keep("quiz", corpus)
    for opened in (corpus, zoe.load("quiz")):
        assert answers(opened) == [1 - first, 2 - first]
        repaired = zoe.repair(opened)
        rights = [row["options"][row["answer"] - first] for row in repaired.rows]
        assert rights == ["oak", "rye", "fig"][1 - first :][:2]
        assert repaired.after.source.splits == {"all": 2}


def test_a_small_file_counts_as_its_folder_does(tmp_path):
    save(tmp_path / "quiz/train.jsonl", as_json_lines(numbered([1, 2, 3, 4])))
    save(tmp_path / "quiz/dev.jsonl", as_json_lines(numbered([2])))
    save(tmp_path / "quiz/test.jsonl", as_json_lines([{"question": "What?", "options": ["oak", "rye"]}]))
    assert answers(zoe.load(tmp_path / "quiz", split="dev")) == [1]
    assert zoe.load(tmp_path / "quiz").source.skipped == {"answer withheld": 1}


def test_text_or_index_is_decided_for_the_file(load):
    assert answers(load(numbered(["3", "12", "7"], ["12", "7", "3", "1"]))) == [2, 0, 1]
    assert answers(load(numbered([3, 0, 1], ["12", "7", "3", "1"]))) == [3, 0, 1]
    assert answers(load(numbered("ABD", ["C", "A", "G", "E"]))) == [0, 1, 3]
    both = numbered([0, 1, 2, 3], ["3", "2", "1", "0"])
    with pytest.raises(InputError, match="an option's text or its place"):
        load(both)
    assert answers(load(both, columns={"answer_as_text": "answer"})) == [3, 2, 1, 0]


def test_class_names_say_how_a_parquet_file_counts(tmp_path):
    import pyarrow
    import pyarrow.parquet

    features = {"info": {"features": {"answer": {"names": list("ABCD"), "_type": "ClassLabel"}}}}
    table = pyarrow.Table.from_pylist(numbered([1] * 8), metadata={"huggingface": json.dumps(features)})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert answers(zoe.load(tmp_path / "a.parquet")) == [1] * 8
    zoe.repair(tmp_path / "a.parquet").write(tmp_path / "b.parquet")
    rows = pyarrow.parquet.read_table(tmp_path / "b.parquet").to_pylist()
    assert {(row["options"][row["answer"]], row["answer"]) for row in rows} == {("rye", place) for place in range(4)}


def test_each_unusable_row_has_its_reason_and_place(load):
    odd = ["E", "elm", "", -1, "AC", ["A", "C"], "B. oak", "(b)", "Option C", "D. ash", " OAK "]
    rows = [*numbered([*odd, *"ABCD" * 4]), *numbered("A", ["oak"]), *numbered("A", ["oak", "", "fig"])]
    corpus = load([*rows, *numbered("B", ["oak", "oak"])])
    assert answers(corpus)[7:11] == [1, 2, 3, 0]
    assert [(record.reason, record.place.removeprefix("a.jsonl, line ")) for record in corpus.skipped()] == [
        *(("answer not among the options", line) for line in "12"),
        *(("answer withheld", line) for line in "34"),
        *(("several right answers", line) for line in "56"),
        ("answer not among the options", "7"),
        ("fewer than two options", "28"),
        ("an empty option", "29"),
    ]


def test_an_option_column_that_comes_late_is_read(load):
    row = {"question": "Which?", "A": "oak", "B": "rye", "answer": "A"}
    rows = [{**row, "question": f"Which is {n}?"} for n in range(5001)]
    assert asked(load([*rows, {**row, "C": "fig"}]))[-1] == ("Which?", ["oak", "rye", "fig"], 0)


def test_distractors_have_no_order(load):
    wrong = ["distractor3", "distractor1", "distractor2"]
    made = quiz(80, answer=0)
    corpus = load(
        [dict(zip(["question", "correct_answer", *wrong], [q.question, *q.options], strict=True)) for q in made]
    )
    found = questions_in(corpus)
    assert [(q.options[q.answer], set(q.options), q.has_order) for q in found] == [
        (q.right, set(q.options), False) for q in made
    ]
    assert set(answers(corpus)) == {0, 1, 2, 3}
    with pytest.raises(InputError, match="no order to balance"):
        zoe.repair(corpus)


def test_named_columns_are_read_kept_and_compared_by(load):
    names = ["Frage", "eins", "zwei, oder", "drei", "vier", "Richtig", "Fach"]
    rows = [names, *([*row, f"Fach {number % 2}"] for number, row in enumerate(MMLU_ROWS))]
    imports.keep("quiz", load(rows, columns={"options": "eins,zwei, oder,Drei, vier", "answer": "Richtig"}))
    kept = zoe.load("quiz")
    assert asked(kept) == quiz()
    assert column_names(kept) == ["Fach"]
    assert zoe.repair(kept).after.source.splits == {"all": 24}


def test_groups_follow_the_input_and_the_passage():
    assert group_of("Which?", ["a", "b"]) == group_of("Which?", ["b", "a"]) != group_of("Which?", ["a", "c"])
    assert group_of("Is it?", ["yes", "no"]) != group_of("Was it?", ["yes", "no"])
    assert group_of("Who?", ["a", "b"], "The mill.") == group_of("When?", ["c", "d"], "The mill.")


@pytest.mark.parametrize(
    ("text", "question", "options"),
    [
        ("Is it (a) red, (b) green or (c) blue?", "Is it", ("red", "green", "blue")),
        ("Which? A. x B. y C. z Answer:", "Which?", ("x", "y", "z")),
        (
            "1. It is.\n2. It was.\nWhich?\nA) 1\nB) 2\n\nBe brief.",
            "1. It is.\n2. It was.\nWhich?\nBe brief.",
            ("1", "2"),
        ),
        ("Which?\r\nA. Vitamin B. It is.\r\nB. Iron\r\n", "Which?", ("Vitamin B. It is.", "Iron")),
        ("哪个？A.小麦 B.大米", "哪个？", ("小麦", "大米")),
        ("a ) 38 , b ) 27.6 , c ) 30", "", ("38", "27.6", "30")),
        ("Which? (A) Free Choice (B) Fate", "Which?", ("Free Choice", "Fate")),
        ("If A - 3 = B - 2, what is B?", None, None),
        ("Which? A. Vitamin B. B. Iron C. Zinc", None, None),
        ("A: Hello.\nB: Hi.\nA: Well?\nB: No.", None, None),
        ("It cost 1.5 in 2.5 years, in 20 B.C. and 3 A.D.", None, None),
    ],
)
def test_options_in_a_text(text, question, options):
    listing = listing_in(text)
    assert ((listing.question(text), listing.options(text)) if listing else (None, None)) == (question, options)


@pytest.mark.parametrize(
    ("options", "fixed", "is_frozen"),
    [
        (["oak", "rye", "All of the above.", "None of these"], {2, 3}, False),
        (["roble", "pino", "Todas las anteriores"], {2}, False),
        (["小麦", "大米", "以上都不对"], {2}, False),
        (["oak", "rye", "Both A and B"], set(), True),
        (["oak", "rye", "fig", "(a) and (c)"], set(), True),
        (["oak", "rye", "both of the above", "fig"], {2}, True),
        (["iron", "zinc", "salt", "vitamins A and D"], set(), False),
        (["A and B", "B and C", "A and C"], set(), False),
        (["all the time", "both parents", "1 and 2", "No", "all above average"], set(), False),
    ],
)
def test_anchors(options, fixed, is_frozen):
    assert anchoring(options) == (fixed, is_frozen)


def test_questions_among_other_chats_get_both_audits(load):
    others = [
        {"messages": messages(("user", f"Do this: 1. Boil {n}. 2. Stir."), ("assistant", "1. Done. 2. Done."))}
        for n in range(200)
    ]
    corpus = load([*others, *map(CHATS["chat"].row, quiz(40))])
    assert {QUESTIONS, INSTRUCTIONS} <= set(corpus.profile.also_holds)
    assert asked(corpus) == quiz(40)
    assert not load(others).profile.has_questions


def test_options_that_are_not_read_still_rule_out_an_all_clear(load):
    assert load(
        [CHATS["chat"].row(q) | {"messages": messages(("user", q.lettered()), ("assistant", "Hm."))} for q in quiz()]
    ).profile.unread == ("its options",)
    made = quiz()
    several = [
        {"messages": [turn for q in made[n : n + 2] for turn in CHATS["chat"].row(q)["messages"][1:]]}
        for n in range(0, 24, 2)
    ]
    assert load(several).profile.unread == ("the earlier questions in its chats",)
    second = [
        TABLES["truthfulqa"].row(q) | {"mc2_targets": {"choices": q.options, "labels": [1, 1, 0, 0]}} for q in made
    ]
    assert load(second).profile.unread == ("the options in 'mc2_targets.choices'",)


@pytest.mark.parametrize(
    ("kind", "row"),
    [
        ("grounded", lambda n: {"question": f"Q{n}?", "candidates": [f"It is {n}.", "It is not."], "answer": str(n)}),
        (
            "grounded",
            lambda n: {"context": "It is rye.", "question": f"Q{n}?", "answer": "rye", "answers": ["rye", "a"]},
        ),
        ("labelled", lambda n: {"text": f"Soup {n}: 1. Boil. 2. Stir. 3. Eat.", "label": n % 3 + 1}),
    ],
)
def test_other_files_are_no_questions(load, kind, row):
    assert load(list(map(row, range(12)))).profile.kind == kind
