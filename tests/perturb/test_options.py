import csv
import io
import json
import tempfile
from collections import Counter
from pathlib import Path

import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zoe
from tests.corpora.quizzes import LAYOUTS, TABLES, quiz
from tests.corpora.tables import as_csv, as_json_lines, as_xlsx, save
from zoe.corpora.views.questions import questions_in


def _spelt(rows):
    """A cell holds JSON, unless it is a text."""
    cells = ([cell if isinstance(cell, str) else json.dumps(cell) for cell in row.values()] for row in rows)
    return [list(rows[0]), *cells]


def _parsed(grid, like):
    names, *rows = grid
    return [
        {name: cell if isinstance(like[name], str) else json.loads(cell) for name, cell in zip(names, row, strict=True)}
        for row in rows
    ]


FORMATS = {
    "jsonl": (as_json_lines, lambda path, _: list(map(json.loads, path.read_text("utf-8").splitlines()))),
    "json": (lambda rows: json.dumps({"data": rows}, indent=1), lambda path, _: json.loads(path.read_text())["data"]),
    "csv": (
        lambda rows: as_csv(_spelt(rows)),
        lambda path, like: _parsed(list(csv.reader(io.StringIO(path.read_text("utf-8")))), like),
    ),
    "xlsx": (
        lambda rows: as_xlsx(quiz=_spelt(rows)),
        lambda path, like: _parsed(list(openpyxl.load_workbook(path).active.values), like),
    ),
    "parquet": (
        lambda rows: pandas.DataFrame(rows).to_parquet(),
        lambda path, _: json.loads(pandas.read_parquet(path).to_json(orient="records")),
    ),
}
# Parquet has no object whose keys are data, and no name says what a cell's object holds.
CANNOT_BE = {("big-bench", "parquet"), ("nested", "csv"), ("nested", "xlsx")}


def check_repair(name, ending, seed, count):
    layout, (write, read) = LAYOUTS[name], FORMATS[ending]
    made = quiz(count * len(layout.sizes), layout.sizes, seed)
    # The last question of each size shows how the numbers count.
    made = [q._replace(answer=0) for q in made[: -len(layout.sizes)]] + made[-len(layout.sizes) :]
    made = [q._replace(answer=len(q.options) - 1) if n >= len(made) - 1 else q for n, q in enumerate(made)]
    rows = [{"id": f"q{number}", **layout.row(q), "note": "Vitamin B, à la carte"} for number, q in enumerate(made)]
    with tempfile.TemporaryDirectory() as folder:
        zoe.repair(save(Path(folder, f"a.{ending}"), write(rows)), seed=seed).write(Path(folder, f"b.{ending}"))
        copy = read(Path(folder, f"b.{ending}"), rows[0])
    places = Counter()
    for question, before, after in zip(made, rows, copy, strict=True):
        options, right = layout.back(after)
        assert (sorted(options), right) == (sorted(question.options), question.right)
        assert [(key, type(value)) for key, value in after.items()] == [
            (key, type(value)) for key, value in before.items()
        ]
        assert all(after[key] == before[key] for key in before if key not in layout.changing.split())
        places[len(options), options.index(right)] += 1
    for size in layout.sizes:
        counts = [places[size, place] for place in range(size)]
        assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_is_balanced_in_its_own_form(name):
    check_repair(name, "jsonl", 0, 6)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.tuples(st.sampled_from(list(LAYOUTS)), st.sampled_from(list(FORMATS))).filter(lambda way: way not in CANNOT_BE),
    st.integers(0, 99),
    st.integers(2, 6),
)
def test_every_question_keeps_its_options_its_answer_and_its_other_fields(way, seed, count):
    check_repair(*way, seed, count)


def question(options=("oak", "rye", "fig", "ash"), answer="A", text="Which grew?", **fields):
    return [{"question": f"{text} ({n + 10})", "options": list(options), "answer": answer, **fields} for n in range(12)]


def test_anchors_stay_and_frozen_and_skipped_questions_are_copied():
    rows = [
        *question(["oak", "rye", "fig", "None of the above"]),
        *question(["oak", "rye", "Both A and B", "ash"]),
        *question(answer="elm")[:1],
    ]
    repaired = zoe.repair(rows)
    assert [repaired.counts[name] for name in ("balanced", "anchored", "frozen")] == [12, 12, 12]
    assert {row["options"][3] for row in repaired.rows[:12]} == {"None of the above"}
    assert Counter(row["answer"] for row in repaired.rows[:12]) == {"B": 6, "C": 6}  # the frozen ones have A
    assert repaired.rows[12:] == rows[12:]


@pytest.mark.parametrize(
    "explanation",
    [
        "Option {A} is right, and options {B} and {D} are not.",
        "({A}) fits. A dry year rules out ({C}), as vitamin B does.",
        "{A}. oak is the one.\n{B}. No.",
        "Ans. is '{a}' i.e., oak",
        r"So \boxed{{{A}}}",
        "故选{A}。",
    ],
)
def test_letters_in_an_explanation_follow(explanation):
    repaired = zoe.repair(question(explanation=explanation.format(A="A", B="B", C="C", D="D", a="a")))
    assert repaired.counts["held"] == 0
    for row in repaired.rows:
        new = {
            old: "ABCD"[row["options"].index(text)]
            for old, text in zip("ABCD", ("oak", "rye", "fig", "ash"), strict=True)
        }
        assert row["explanation"] == explanation.format(**new, a=new["A"].lower())


@pytest.mark.parametrize(
    "fields",
    [
        {"explanation": "The first option fits."},
        {"explanation": "It can't be B, given the soil."},
        {"text": "Field B is wet. Which grew?", "explanation": "(B) is wet."},
        {"text": "It is not (C). Which grew?"},
        {"options": "ABCD"},
    ],
)
def test_a_question_that_cannot_be_followed_stays_and_is_counted(fields):
    repaired = zoe.repair(question(**fields))
    assert (repaired.rows, repaired.counts["held"] + repaired.counts["frozen"]) == (question(**fields), 12)
    assert "stay as they are" in repaired.notes()[0]


def test_predictions_follow_and_grades_stay():
    for row in zoe.repair(question(prediction="C", grade="C", num_correct=1, votes=["B", "B"])).rows:
        picked = [row["options"]["ABCD".index(letter)] for letter in (row["prediction"], *row["votes"])]
        assert (picked, row["grade"], row["num_correct"]) == (["fig", "rye", "rye"], "C", 1)


def test_columns_for_each_option_follow_and_so_do_as_many_votes():
    feedback = {"feedback_a": None, "feedback_b": "not rye", "feedback_c": "not fig", "feedback_d": "not ash"}
    repaired = zoe.repair(question(**feedback, **{f"label{n}": letter for n, letter in enumerate("AABC", 1)}))
    assert repaired.counts["balanced"] == 12
    for row in repaired.rows:
        assert [row[name] or "not oak" for name in feedback] == [f"not {text}" for text in row["options"]]
        assert [row["options"]["ABCD".index(row[f"label{n}"])] for n in range(1, 5)] == ["oak", "oak", "rye", "fig"]


def test_each_file_subject_and_split_is_balanced_and_the_seed_decides(tmp_path):
    for name in ("oak_train", "rye_train", "oak_dev"):
        rows = [TABLES["race"].row(q) | {"subject": f"s{n % 3}"} for n, q in enumerate(quiz(24, answer=3))]
        save(tmp_path / f"quiz/{name}.jsonl", as_json_lines(rows))
    rows = zoe.repair(tmp_path / "quiz").rows
    parts = Counter((number // 24, row["subject"], row["answer"]) for number, row in enumerate(rows))
    assert set(parts.values()) == {2}
    assert rows == zoe.repair(tmp_path / "quiz").rows != zoe.repair(tmp_path / "quiz", seed=1).rows


def test_numbers_and_texts_change_places_in_a_workbook(tmp_path):
    rows = [
        ["Question", *"ABC", "Answer"],
        *([f"How many in {n}?", 7.5, "many", n, 1 + 2 * (n == 0)] for n in range(9)),
    ]
    zoe.repair(save(tmp_path / "a.xlsx", as_xlsx(quiz=rows))).write(tmp_path / "b.xlsx")
    _, _, *copy = openpyxl.load_workbook(tmp_path / "b.xlsx").active.values
    assert [(row[row[4]], set(row[1:4])) for row in copy] == [(7.5, {7.5, "many", n}) for n in range(1, 9)]


def test_mutuals_own_files_are_repaired(tmp_path):
    for number, q in enumerate(quiz(8, answer=0)):
        item = {"answers": q.letter, "options": q.options, "article": f"m : {q.question}", "id": f"train_{number}"}
        save(tmp_path / f"mutual/train/train_{number}.txt", json.dumps(item))
    repaired = zoe.repair(tmp_path / "mutual")
    repaired.write(tmp_path / "copy")
    copy = questions_in(zoe.load(tmp_path / "copy"))
    assert [q.options[q.answer] for q in copy] == [q.right for q in quiz(8, answer=0)]
    assert Counter(q.answer for q in copy) == dict.fromkeys(range(4), 2)
    assert repaired.after.source.splits == {"train": 8}


def test_professional_medicine_loses_its_peak(corpora, tmp_path):
    path = corpora / "mmlu/professional_medicine_test.csv"
    zoe.repair(path).write(tmp_path / "a.csv")
    before, after = (list(csv.reader(io.StringIO(file.read_text("utf-8")))) for file in (path, tmp_path / "a.csv"))
    assert Counter(row[5] for row in after) == dict.fromkeys("ABCD", 68)
    kept = [[(row[0], sorted(row[1:5]), row[1 + "ABCD".index(row[5])]) for row in rows] for rows in (before, after)]
    assert kept[0] == kept[1]
