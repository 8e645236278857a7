"""Questions as people write and export them: with closing instructions, other labels, and other columns."""

from random import Random

import pytest

import zoe
from tests.corpora.quizzes import Asked
from tests.corpora.tables import as_json_lines, messages, save
from tests.corpora.test_choices import answers, asked
from zoe.core.errors import InputError
from zoe.corpora.columns import column_names, read_column
from zoe.corpora.kept import imports

INSTRUCTIONS = (" Think step by step.", " Which one is it?", ". Gib nur den Buchstaben an.", " Antwort:", "")
OTHER_LABELS = [("{}) {}", "АБВГ"), ("{}) {}", "абвг"), ("{} {}", "①②③④"), ("{}{}", "①②③④"), ("{}. {}", "アイウエ")]


def varied(count=80):
    random = Random(0)

    def word():
        return "".join(random.choices("bdgklmnprstaeiou", k=7))

    return [Asked(f"What is {word()}?", [f"{word()} {word()}" for _ in range(4)], n % 4) for n in range(count)]


def as_row(text, answer):
    return {"question": text, "answer": answer}


def as_chat(text, answer):
    return {"messages": messages(("user", text), ("assistant", answer))}


def on_one_line(question, ending=""):
    return f"{question.question} {question.lettered('({}) {}', ' ')}{ending}"


def rights_after_repair(corpus, folder):
    path = folder / f"repaired-{corpus.name}"
    zoe.repair(corpus).write(path)
    return [options[answer] for _, options, answer in asked(zoe.load(path, columns=corpus.hints.columns))]


def choices(made):
    return [question[1:] for question in made]


@pytest.mark.parametrize("row", [as_row, as_chat])
@pytest.mark.parametrize(
    "ending",
    [
        lambda n: INSTRUCTIONS[n % 5],
        lambda n: f" Explain why {n} matters. Be brief.",
        lambda n: " think step by step",
        lambda n: " 请只回答字母。",
        lambda n: ".?"[n % 2],
    ],
)
def test_an_ending_that_last_options_share_belongs_to_the_question(load, row, ending):
    made = varied()
    corpus = load([row(on_one_line(q, ending(n)), q.letter) for n, q in enumerate(made)])
    imports.keep("quiz", corpus)
    for found in (asked(corpus), asked(zoe.load("quiz"))):
        assert choices(found) == choices(made)
        assert found[0][0] == f"{made[0].question}\n{ending(0).strip().lstrip('.')}".strip()


@pytest.mark.parametrize("row", [as_row, as_chat])
def test_an_ending_hides_no_answer_that_is_the_last_options_text(load, row):
    made = [q._replace(options=["yes", "no"], answer=int(n % 5 > 0)) for n, q in enumerate(varied())]
    assert choices(asked(load([row(on_one_line(q, INSTRUCTIONS[0]), q.right) for q in made]))) == choices(made)


@pytest.mark.parametrize(
    "last",
    [
        lambda n: ("None of the above", "All of the Above")[n % 2],
        lambda n: "Both A and B are right",
        lambda n: f"{n} or more",
        lambda n: "I, II, and III",
        lambda n: f"{n} in the United States",
    ],
)
def test_what_last_options_share_of_themselves_stays(load, last):
    made = [q._replace(options=[*q.options[:3], last(n)]) for n, q in enumerate(varied())]
    assert asked(load([as_row(on_one_line(q), q.letter) for q in made])) == made


def test_a_full_stop_that_marks_the_right_option_stays(load):
    made = [q._replace(options=[f"{text}." if text == q.right else text for text in q.options]) for q in varied()]
    assert asked(load([as_row(on_one_line(q), q.letter) for q in made])) == made


@pytest.mark.parametrize(
    "form", ["(A) {} (B) {} (C) {} or (D) {}?", "A) {}, B) {}, C) {} oder D) {}!", "\nA) {};\nB) {};\nC) {};\nD) {}."]
)
def test_what_stands_between_options_is_none_of_them(load, form):
    made = varied(8)
    assert asked(load([as_row(f"{q.question} {form.format(*q.options)}", q.letter) for q in made])) == made


@pytest.mark.parametrize(
    "reply",
    ["Antwort: {}", "La bonne réponse est {}.", "A resposta é {}", "{} ist richtig.", "정답은 {}입니다", "Ответ: {}"],
)
def test_a_short_reply_with_one_label_is_read_and_repaired_in_any_language(load, tmp_path, reply):
    made = varied(12)
    corpus = load([as_chat(f"{q.question}\n{q.lettered('{} - {}')}", reply.format(q.letter)) for q in made])
    assert (asked(corpus), corpus.profile.unread) == (made, ())
    assert rights_after_repair(corpus, tmp_path) == [q.right for q in made]


@pytest.mark.parametrize("reply", ["Entweder B oder C.", "It has vitamin C in it.", "A dog.", "Es un perro a medias"])
def test_a_letter_that_may_be_no_label_is_not_read(load, reply):
    rows = [as_chat(f"What is {n}?\nA. the cat\nB. the dog\nC. iron\nD. vitamin C", reply) for n in range(9)]
    assert load(rows).profile.unread == ("its options",)


@pytest.mark.parametrize(("form", "labels"), OTHER_LABELS)
@pytest.mark.parametrize(("row", "reply"), [(as_row, "{}"), (as_chat, "{}"), (as_chat, "Ответ: {}")])
def test_labels_of_other_alphabets_are_read(load, form, labels, row, reply):
    made = varied(12)
    rows = [row(f"{q.question}\n{q.lettered(form, labels=labels)}", reply.format(labels[q.answer])) for q in made]
    assert asked(load(rows)) == made


@pytest.mark.parametrize(
    ("form", "labels"), [("({}) {}", ["i", "ii", "iii", "iv"]), ("{}) {}", "აბგდ"), ("{} = {}", "ABCD")]
)
def test_options_with_unknown_labels_are_called_unread(load, form, labels):
    rows = [as_chat(f"{q.question}\n{q.lettered(form, labels=labels)}", labels[q.answer]) for q in varied(12)]
    assert "its options" in load(rows).profile.unread


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            [
                "Question - max 120 characters",
                *(f"Answer {n} - max 75 characters" for n in "1234"),
                "Time limit (sec)",
                "Correct answer(s) - choose at least one",
            ],
            lambda q: [q.question, *q.options, "20", str(q.answer + 1)],
        ),
        (
            ["Question", *(f"Answer Option {n}" for n in "1234"), "Correct Answers"],
            lambda q: [q.question, *q.options, str(q.answer + 1)],
        ),
        (
            ["Pregunta", *(f"Opción {n}" for n in "ABCD"), "Clave", "Nivel"],
            lambda q: [q.question, *q.options, q.letter, "ABC"[q.answer % 3]],
        ),
        (["question", "options", "answer"], lambda q: [q.question, ", ".join(q.options), q.right]),
        (None, lambda q: [q.letter, q.question, *q.options]),
    ],
)
def test_exports_are_read_and_repaired(load, tmp_path, header, row):
    made = varied(12)
    corpus = load([*filter(None, [header]), *map(row, made)])
    assert asked(corpus) == made
    assert any("'Clave' was taken" in note for note in corpus.notes) == ("Clave" in (header or ()))
    assert rights_after_repair(corpus, tmp_path) == [q.right for q in made]


def test_options_with_numbers_of_their_own_are_read(load):
    made = varied(12)
    listed = [[{"aid": n, "atext": text} for n, text in enumerate(q.options, start=1)] for q in made]
    rows = [{"qtext": q.question, "ra": q.answer + 1, "answers": items} for q, items in zip(made, listed, strict=True)]
    assert asked(load(rows)) == made


def test_an_option_that_holds_the_separator_is_not_cut_in_two(load):
    rows = [[q.question, ", ".join(q.options), q.letter] for q in varied(12)]
    corpus = load([["question", "options", "answer"], *rows, ["How many?", "1,000, 20, 30, 40", "B"]])
    assert corpus.source.skipped == {"options that can't be told apart": 1}


def test_answers_show_that_commas_part_the_options_however_many_there_are(load):
    made = [q._replace(options=q.options[: 2 + n % 3], answer=n % 2) for n, q in enumerate(varied(12))]
    rows = [[q.question, ", ".join(q.options), q.right] for q in made]
    assert asked(load([["question", "options", "answer"], *rows])) == made


@pytest.mark.parametrize("name", ["prediction", "Grade"])
def test_other_letters_are_not_taken_for_the_answers(load, name):
    with pytest.raises(InputError, match="--column answer=NAME"):
        load([["question", *"ABCD", name], *([q.question, *q.options, q.letter] for q in varied(12))])


def test_a_refusal_names_the_roles_where_a_table_has_options(load):
    header = ["Vraag", "een", "twee", "drie", "vier", "Goed"]
    with pytest.raises(InputError, match="--column options=NAME,NAME and --column answer=NAME"):
        load([header, *([q.question, *q.options, q.letter] for q in varied(12))])
    with pytest.raises(InputError) as refusal:
        load([["Vraag", "Goed"], *([q.question, q.letter] for q in varied(12))])
    assert "options=" not in str(refusal.value)


def test_letters_that_are_options_too_are_asked_about_as_letters(load, tmp_path):
    rows = [{"question": f"Which is {n}?", "choices": list("DABC"), "answer": "ABCD"[n % 4]} for n in range(8)]
    with pytest.raises(InputError, match=r"answer_as_text=answer or --column answer_as_label=answer\.$"):
        load(rows)
    assert answers(load(rows, columns={"answer_as_text": "answer"}))[:4] == [1, 2, 3, 0]
    corpus = load(rows, columns={"answer_as_label": "answer"})
    assert answers(corpus)[:4] == [0, 1, 2, 3]
    assert rights_after_repair(corpus, tmp_path) == list("DABCDABC")


@pytest.mark.parametrize("path", ["{subject}/{split}.jsonl", "data/{split}/{subject}/part.jsonl"])
def test_subfolders_are_a_column(tmp_path, path):
    rows = iter([as_row(on_one_line(q), q.letter) for q in varied(4)])
    for subject in ("bio", "law"):
        for split in ("train", "test"):
            save(tmp_path / "quiz" / path.format(subject=subject, split=split), as_json_lines([next(rows)]))
    imports.keep("quiz", zoe.load(tmp_path / "quiz"))
    for corpus in (zoe.load(tmp_path / "quiz"), zoe.load("quiz")):
        assert sorted(read_column(corpus, "folder").values.values()) == ["bio", "bio", "law", "law"]
        assert "folder" in column_names(corpus)


@pytest.mark.parametrize("row", [as_row, as_chat])
def test_the_repair_leaves_an_ending_at_the_end(load, row):
    made = [q._replace(answer=3) for q in varied()]
    rare = row(on_one_line(Asked("Which?", ["oak", "rye", "fig", "ash"], 3), " Be quick about it."), "D")
    rows = [row(on_one_line(q, INSTRUCTIONS[n % 5]), "D") for n, q in enumerate(made)]
    imports.keep("quiz", load([*rows, rare]))
    *repaired, held = zoe.repair("quiz").rows
    assert held == rare
    moved = [Asked(q.question, *found[1:]) for q, found in zip(made, asked(load(repaired)), strict=True)]
    assert repaired == [row(on_one_line(q, INSTRUCTIONS[n % 5]), q.letter) for n, q in enumerate(moved)]
    assert [q.right for q in moved] == [q.right for q in made]
    assert sum(q.answer == 3 for q in moved) <= 21


@pytest.mark.parametrize(("form", "labels"), OTHER_LABELS)
@pytest.mark.parametrize("row", [as_row, as_chat])
def test_the_repair_holds_questions_with_labels_of_other_alphabets(load, form, labels, row):
    made = varied(16)
    others = [row(f"{q.question}\n{q.lettered(form, labels=labels)}", f"Ответ: {labels[0]}") for q in made[:8]]
    repaired = zoe.repair(load([*others, *(row(f"{q.question}\n{q.lettered()}", "A") for q in made[8:])]))
    assert list(repaired.rows)[:8] == others
