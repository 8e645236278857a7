import json

import numpy
import pandas
import pytest

import zoe
from tests.corpora.tables import CASES, as_csv, as_xlsx, chats, messages, save
from zoe.corpora.kept import imports
from zoe.corpora.mapping.rows import as_value

DOCUMENT = "The mill is old. It grinds rye. The miller likes oats."


def labels(corpus):
    return [record.label for record in corpus.usable()]


def first_share(corpus):
    examples = list(corpus.examples())
    return sum(example.evidence_unit == 0 for example in examples) / len(examples)


def test_evidence_needs_no_target_and_a_target_without_a_question_is_a_summary():
    assert first_share(zoe.load(CASES / "evidence-only.csv")) == 0.4
    corpus = zoe.load(CASES / "own-summary-column.jsonl", columns={"document": "body", "target": "editor_blurb"})
    assert (corpus.profile.task, first_share(corpus)) == ("summarization", 0.5)


def test_questions_under_another_name_are_not_passed_over(load):
    with pytest.raises(zoe.InputError, match="--column question=NAME"):
        load(
            [["Text", "Frage", "Antwort"], [DOCUMENT, "Was?", "rye"]], columns={"document": "Text", "target": "Antwort"}
        )


def test_one_chat_in_two_columns():
    examples = list(zoe.load(CASES / "prompt-completion.jsonl").examples())
    assert (len(examples), examples[0].question) == (4, "Where is the kettle?")


def test_a_file_without_a_header_keeps_its_first_record():
    with pytest.raises(zoe.InputError, match="--no-header"):
        zoe.load(CASES / "no-header.tsv")
    corpus = zoe.load(CASES / "no-header.tsv", no_header=True)
    assert (len(labels(corpus)), set(labels(corpus)), corpus.opened_as[1:]) == (60, {"neg", "pos"}, ("--no-header",))


def test_dialogues_without_a_header(load):
    rows = [[name, speaker, "Do you like tea"] for name in (7, 8) for speaker in ("agent", "customer")]
    assert len(chats(load(rows, no_header=True))) == 2


def test_the_encoding_is_in_the_digest_and_the_command():
    first, second = (zoe.load(CASES / "polish-cp1250.csv", encoding=name) for name in ("cp1250", "cp1252"))
    assert ("zła" in labels(first), "zła" in labels(second), first.digest == second.digest) == (True, False, False)
    assert first.opened_as[1:] == ("--encoding", "cp1250")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"knowledge": DOCUMENT, "user": "What does it grind?", "response": "rye"}, "document=knowledge"),
        ({"knowledge": DOCUMENT, "user": "Why?", "assistant": "rye"}, "question=user"),
        ({"context": DOCUMENT, "user": "ann", "question": "What?", "answer": "rye"}, "question=question"),
        ({"chat_id": 1, "user": "ann", "message": "Hi"}, "speaker=user"),
        ({"user": "ann", "text": "It is fine", "label": "good"}, "text=text, label=label, annotator=user"),
        ({"user": "user_17", "review": "It is fine", "stars": 5}, "text=review, label=stars"),
        ({"session": 1, "user": "ann", "text": "Book it", "intent": "book"}, "label=intent"),
    ],
)
def test_what_a_user_column_is_depends_on_its_table(load, row, expected):
    assert expected in load([row]).read_as["a.jsonl"]


@pytest.mark.parametrize("columns", [{}, {"target": "answers"}])
def test_squads_answers_as_the_datasets_library_writes_them(columns):
    example = next(zoe.load(CASES / "answers-as-repr.csv", columns=columns).examples())
    assert (example.references, example.evidence.start) == (("the river guild", "river guild in spring"), 36)


@pytest.mark.parametrize(
    "value",
    [
        {"text": numpy.array(["it's", 'a "b" [c] array(1)'], dtype=object), "start": numpy.array([-1, 40], "int32")},
        numpy.array([numpy.array(["a", "b"]), numpy.array(["c"])], dtype=object),
        numpy.array(["a long text that makes NumPy break its line"] * 4),
        numpy.array([1, -20, 300]),
        [numpy.str_("a"), numpy.int64(3), numpy.float64(0.5), numpy.True_, None, ("b", "c")],
    ],
)
def test_cells_that_numpy_and_pandas_print(value):
    assert as_value(str(value)) == json.loads(json.dumps(value, default=lambda item: item.tolist()))


@pytest.mark.parametrize("cell", ["[citation needed]", "[1] It fell.", "{name}", "[len('ab')]", "[1 + 1]", "[" * 5000])
def test_other_cells_stay_text(cell):
    assert as_value(cell) == cell


def test_no_cell_is_evaluated(tmp_path):
    cell = f"[array(open({str(tmp_path / 'made')!r}, 'w'))]"
    assert (as_value(cell), (tmp_path / "made").exists()) == (cell, False)


def test_a_number_is_one_label_however_it_is_written(load):
    assert labels(load([["text", "label"], ["a", "1"], ["b", "1.0"], ["c", "1.5"], ["d", "01"]])) == [
        "1",
        "1",
        "1.5",
        "01",
    ]
    assert set(labels(zoe.load(CASES / "int-labels.jsonl"))) == {"0", "1", "2"}


def test_minus_one_is_a_class_beside_zero_and_one():
    corpus = zoe.load(CASES / "minus-one-is-a-class.jsonl")
    assert (labels(corpus).count("-1"), corpus.source.skipped) == (10, {})
    assert "a class of its own" in corpus.warnings[0]


@pytest.mark.parametrize(
    ("train", "test", "skipped"),
    [([0, 1, 2] * 5 + [-1], [], 1), (["yes", "no", -1], [], 1), ([0, 1], [-1, -1], 2), ([-1, 0, 1, 2] * 5, [], 0)],
)
def test_minus_one_is_no_label_where_it_is_rare_or_fills_a_split(load, train, test, skipped):
    rows = [["train", label] for label in train] + [["test", label] for label in test]
    corpus = load([["split", "label", "premise", "hypothesis"], *([*row, n, "b"] for n, row in enumerate(rows))])
    assert corpus.source.skipped.get("no label", 0) == skipped
    assert ("has no label" in corpus.warnings[0]) == bool(skipped)


def test_label_studios_json():
    corpus = zoe.load(CASES / "label-studio.json")
    assert (labels(corpus), next(corpus.usable()).annotator) == (["Good", "Bad"] * 3, "1")


TEXT = "😀 I like Paris a lot"
CITY = {"start": 10, "end": 15, "text": "Paris", "labels": ["CITY"]}  # in UTF-16 units


def annotation(person, **controls):
    results = [{"from_name": name, "to_name": "text", "value": value} for name, value in controls.items()]
    return {"completed_by": person, "result": results, "was_cancelled": not controls}


def test_label_studios_exports_read_alike(load, tmp_path):
    choices = [["Good"], ["Good", "Odd"], ["Good"]]
    people = [annotation(n, mood={"choices": chosen}, label=CITY) for n, chosen in enumerate(choices)]
    tasks = [
        {"id": 1, "data": {"post": TEXT}, "annotations": [*people, annotation(9)]},
        {"id": 2, "data": {"post": "Nobody saw this one"}, "annotations": []},
    ]
    added = {"id": 1, "annotation_id": 5, "lead_time": 2.5, "created_at": "2024-01-01T10:00:00Z"}
    minimal = [
        {"post": TEXT, "mood": chosen[0] if len(chosen) == 1 else {"choices": chosen}, "label": [CITY], "annotator": n}
        | added
        for n, chosen in enumerate(choices)
    ]
    grid = [[cell if isinstance(cell, str) else json.dumps(cell) for cell in row.values()] for row in minimal]
    for rows in (tasks, minimal, [list(minimal[0]), *grid]):
        records = list(load(rows).usable())
        assert [(r.label, r.annotator) for r in records] == [("Good", "0"), ("Good + Odd", "1"), ("Good", "2")]
        assert [(TEXT[slice(*mark.span)], mark.label) for mark in records[0].spans] == [("Paris", "CITY")]
    assert load(tasks).source.skipped == {"no label": 1}


def test_label_studio_with_two_choices_asks_and_with_spans_alone_takes_the_first(load):
    task = {"data": {"text": TEXT}, "annotations": [annotation(1, mood={"choices": ["Good"]}, size={"rating": 4})]}
    with pytest.raises(zoe.InputError, match="could each be the label"):
        load([task])
    assert labels(load([task], columns={"label": "size"})) == ["4"]
    tasks = [{"data": {"text": TEXT}, "annotations": [annotation({"email": "a@b.c"}, label=CITY)]}]
    tasks.append({"data": {"text": "No city"}, "annotations": [{"result": []}]})
    assert labels(load(tasks)) == ["CITY", "NONE"]
    assert labels(load([{"text": "I like Paris", "label": [[7, 12, "CITY"]]}])) == ["CITY"]


def test_label_studios_dialogues(load):
    mark = {"start": "1", "end": "1", "startOffset": 3, "endOffset": 8, "text": "Paris", "paragraphlabels": ["CITY"]}
    turns = [{"author": "Agent", "text": "Where?"}, {"author": "Customer", "text": "To Paris."}]
    (dialogue,) = load([{"data": {"dialogue": turns}, "annotations": [annotation(4, label=mark)]}]).usable()
    assert (dialogue.annotator, dialogue.turns[1].spans[0].span) == ("4", (3, 8))


def quiz(n):
    return [f"pear {n}", f"plum {n}", f"fig {n}", f"lime {n}"]


def lettered(n):
    return f"Which is fruit {n}?\n" + "\n".join(
        f"({letter}) {text}" for letter, text in zip("ABCD", quiz(n), strict=True)
    )


def asked(prompt, answer="41 months"):
    return {"messages": messages(*prompt, ("assistant", answer))}


def facts(n):
    return [f"Kettle {n} has a warranty of 41 months.", f"Kettle {n} weighs 9 ounces.", "It ships soon.", "It is red."]


def about_the_mill(number):
    return {"context": DOCUMENT, "question": f"What is {number}?", "answer": "rye"}


UNREAD = {
    "a list by any name": ("options", lambda n: {"text": f"Q{n}", "Auswahl": quiz(n), "label": n % 4}),
    "a row an option": ("options", lambda n: {"text": f"Q{n}", "option": f"fig {n}", "is_correct": n < 3}),
    "any columns": (
        "options",
        lambda n: {"text": "Q", **dict(zip("wxyz", quiz(n), strict=True)), "label": "AB"[n % 2]},
    ),
    "beside a document": (
        "options",
        lambda n: {"article": DOCUMENT, "question": "?", "options": quiz(n), "answer": "rye"},
    ),
    "in a chat": ("options", lambda n: asked([("user", lettered(n))], "Hard to say")),
    "chosen alone": ("chosen", lambda n: {"text": f"Q{n}", "chosen": "It is so", "label": n % 2}),
    "compared": ("compares", lambda n: {"text": "Q", "output_1": "It is so", "output_2": "It is not", "label": "odd"}),
    "rated chats": ("labels", lambda n: {**asked([("user", f"Q{n}")]), "label": n % 5}),
    "a row a passage": (
        "ranks",
        lambda n: {"question": f"Q{n // 4}?", "passage": f"{DOCUMENT} {n}.", "answer": "" if n % 4 else "rye"},
    ),
    "a row a labelled passage": ("ranks", lambda n: {"question": f"Q{n % 3}?", "sentence": f"S{n}", "label": n < 3}),
    "numbered columns": ("'context_2'", lambda n: {**about_the_mill(n), "context_2": "It is not so."}),
    "columns by any name": (
        "'second', 'third'",
        lambda n: {**about_the_mill(n), "second": DOCUMENT.upper(), "third": DOCUMENT.title()},
    ),
    "a list beside the document": ("'hits'", lambda n: {**about_the_mill(n), "hits": [DOCUMENT, DOCUMENT.upper()]}),
    "summarised chats": ("summaries", lambda n: {**asked([("user", f"Q{n}")]), "summary": "They asked a thing."}),
    "a tool's list": ("passages", lambda n: asked([("user", "?"), ("tool", json.dumps(facts(n)))], "Years")),
}


@pytest.mark.parametrize(
    ("row", "unit"),
    [
        (lambda n: {**asked([("user", "How long?")]), "documents": facts(n)}, "passage"),
        (lambda n: asked([("system", " ".join(facts(n))), ("user", "How long?")]), "sentence"),
    ],
)
def test_documents_in_or_beside_chats_are_read_from_a_csv_too(load, tmp_path, row, unit):
    rows = [row(number) for number in range(12)]
    pandas.DataFrame(rows).to_csv(tmp_path / "a.csv")
    for corpus in (load(rows), zoe.load(tmp_path / "a.csv")):
        assert (corpus.profile.unit, corpus.profile.unread, corpus.source.splits) == (unit, (), {"all": 12})


@pytest.mark.parametrize("name", UNREAD)
def test_what_no_record_holds_is_named(load, name):
    phrase, row = UNREAD[name]
    (unread,) = load([row(number) for number in range(12)]).profile.unread
    assert phrase in unread


@pytest.mark.parametrize(
    "row",
    [
        lambda n: {"text": f"Vitamin A. Plan {n}.", "label": n % 2, "label1": n % 2, "label2": 1, "tags": ["a", "b"]},
        lambda n: {"text": f"It is {n}", "label": n % 2, "tokens": ["It", "is", str(n)]},
        lambda n: {"text": f"Post {n}", "label": "AB"[n % 2], "url": f"u{n}", "rejected": False},
        lambda n: {"text": f"Post {n}", "label": n % 5, "address1": f"{n} Mill Road", "address2": f"Flat {n}"},
        lambda n: asked([("system", "Be kind. Be brief. Never guess. " * 5), ("user", f"Is {n} odd?")], "It may be."),
        lambda n: asked([("assistant", lettered(n)), ("user", "B")], "Noted."),
        lambda n: {"context": DOCUMENT, "question": f"{n}?", "answer": "rye", "aliases": ["rye", f"grain {n}"]},
        lambda n: {**about_the_mill(n), "sentences": DOCUMENT.split(". "), "title": "The old mill"},
        lambda n: {"context": f"{DOCUMENT} It is {n}.", "question": f"What is {n % 3}?", "answer": str(n)},
        lambda n: {"question": f"What is {n // 2}?", "sentence": f"It is {n}.", "label": n % 2},
        lambda n: {"text": f"Order {n}", "label": n % 2, "shipping_options": "post", "spendings": n},
        lambda n: {"transcript": f"A: Is it {n}?\nB: Yes.\nC: No."},
    ],
)
def test_ordinary_files_have_nothing_unread(load, row):
    assert load([row(number) for number in range(30)]).profile.unread == ()


def test_a_large_table_that_was_left_out_is_unread_even_once_kept(tmp_path):
    reviews = [["text", "label"], *([f"The kettle {n} was fine", n % 2] for n in range(20))]
    folder = save(tmp_path / "data/a.csv", as_csv(reviews)).parent
    save(folder / "users.csv", as_csv([["login", "age"], *([f"ann{n}", n] for n in range(500))]))
    assert zoe.load(folder).profile.unread == ()
    save(folder / "b.csv", as_csv([["Satz", "Klasse"], *reviews[1:15]]))
    imports.keep("reviews", zoe.load(folder))
    assert zoe.load("reviews").profile.unread == ("b.csv",)
    book = save(tmp_path / "a.xlsx", as_xlsx(first=reviews, second=[["Satz", "Klasse"], *reviews[1:15]]))
    assert zoe.load(book).profile.unread == ("a.xlsx, sheet second",)


@pytest.mark.parametrize("name", UNREAD)
def test_what_is_unread_is_found_in_a_csv_too(tmp_path, name):
    phrase, row = UNREAD[name]
    pandas.DataFrame([row(number) for number in range(12)]).to_csv(tmp_path / "a.csv")
    assert phrase in zoe.load(tmp_path / "a.csv").profile.unread[0]
