"""Every record gets the cell of its own row. Each text names its batch, so a wrong match shows."""

import json
import random
import re
import shutil

import pandas as pd
import pytest

import zoe
from tests.corpora.chat_layouts import LAYOUTS, asked, chat, numbered
from tests.corpora.tables import CASES, as_csv, as_json_lines, as_xlsx, messages, save
from zoe.corpora.columns import batch_column, column_names, read_column
from zoe.corpora.columns.tables import CorpusTables
from zoe.corpora.kept import imports
from zoe.corpora.parts import part_of
from zoe.corpora.shapes.dialogues.retrieval import large_files

WEEKS = ("week-1", "week-2", "week-10")


def turns(number, week):
    said = [("agent", f"Hello, this is {week}."), ("user", f"I need plan {number}."), ("agent", "")]
    return [{"dialogue": number, "turn": turn, "speaker": who, "text": text} for turn, (who, text) in enumerate(said)][
        ::-1
    ]


def chats(number, week):
    return [{"id": number, "messages": messages(("user", f"Plan {number} in {week}?"), ("assistant", "Yes."))}]


def exchanges(number, week):
    asked_for = [f"Plan {number} in {week}?", "And the price?"]
    return [
        {"dialogue": number, "turn": turn, "prompt": text, "response": "Yes."} for turn, text in enumerate(asked_for)
    ]


def retrieval(number, week):
    (_, passages, question, answer), _ = asked(number + 100 * WEEKS.index(week))
    return [LAYOUTS["brackets"](number, passages, f"In {week}: {question}", answer) | {"id": number}]


def two_searches(number, week):
    said = []
    for search in range(2):
        (_, passages, question, answer), _ = asked(2 * number + search + 100 * WEEKS.index(week))
        said += [("user", f"Context:\n{numbered(passages)}\n\nQuestion: In {week}: {question}"), ("assistant", answer)]
    return [chat(*said, id=number)]


def questions(number, week):
    document = f"The mill {number} is old. It grinds rye in {week}. Nobody lives there."
    return [{"id": number, "context": document, "question": "What does it grind?", "answer": "It grinds rye"}]


def asked_in_turn(number, week):
    (row,) = questions(number, week)
    later = {"question": "Who lives there?", "answer": "Nobody"}
    return [
        row | {"id": f"{number}-{turn}", "dialogue": number, "turn": turn} | said
        for turn, said in enumerate([{}, later])
    ]


def labelled(number, week):
    return [{"id": number, "text": f"Review {number} of {week} is here.", "label": ("good", "bad")[number % 2]}]


def primed(number, week):
    return [{"id": number, "prime": "like", "text": f"I like {number} in {week}."}]


def label_studio(number, week):
    result = [{"from_name": "mood", "value": {"choices": [("good", "bad")[number % 2]]}}]
    annotations = [{"completed_by": person, "result": result} for person in (1, 2)]
    return [{"id": number, "data": {"text": f"Review {number} of {week} is here."}, "annotations": annotations}]


SHAPES = [turns, chats, exchanges, retrieval, two_searches, questions, asked_in_turn, labelled, primed, label_studio]


def rows_of(shape, fields=lambda week: {"batch": week}, weeks=WEEKS):
    """Ids start again each week."""
    return [row | fields(week) for week in weeks for number in range(8) for row in shape(number, week)]


def weeks_said(corpus):
    return {record.id: re.search(r"week-\d+", repr(record))[0] for record in corpus.usable()}


def of_usable(corpus, name):
    values = read_column(corpus, name).values
    return {record: values.get(record) for record in corpus.usable_ids()}


def kept(corpus):
    imports.keep("mine", corpus)
    return zoe.load("mine")


@pytest.mark.parametrize("shape", SHAPES)
def test_each_record_has_its_own_rows_cell_also_once_it_is_kept(load, shape):
    rows = rows_of(shape)
    corpus = load([*rows[:1] * (shape in (chats, labelled, questions, retrieval)), *rows])
    assert set(weeks_said(corpus).values()) == set(WEEKS)
    for opened in (corpus, kept(corpus)):
        assert of_usable(opened, " BATCH ") == weeks_said(corpus)
        assert read_column(opened, "batch").order == WEEKS
        assert batch_column(opened) == "batch"


@pytest.mark.parametrize("shape", SHAPES)
def test_a_chosen_split_and_several_files_change_no_match(tmp_path, shape):
    for name, weeks in {"train-a": WEEKS[:1], "test": WEEKS[1:2], "train-b": WEEKS[2:]}.items():
        save(
            tmp_path / "all" / f"{name}.jsonl",
            as_json_lines(rows_of(shape, lambda week: {"metadata": {"batch": week}}, weeks)),
        )
    corpus = zoe.load(tmp_path / "all", split="train")
    files = {"week-1": "train-a.jsonl", "week-10": "train-b.jsonl"}
    for opened in (corpus, kept(corpus)):
        assert of_usable(opened, "metadata.batch") == of_usable(opened, "batch") == weeks_said(corpus)
        assert of_usable(opened, "file") == {record: files[week] for record, week in weeks_said(corpus).items()}
        assert set(read_column(opened, "split").values.values()) == {"train"}


@pytest.mark.parametrize("shape", [retrieval, two_searches])
def test_large_chats_are_matched_by_their_outlines_alone(load, monkeypatch, shape):
    rows = rows_of(shape, lambda week: {"batch": week, "annotator": f"by {week}"})
    rows.insert(3, chat(("user", "Hello"), ("assistant", "Hi"), id="lost", batch="week-2", annotator="Ann"))
    expected = weeks_said(load(rows))
    monkeypatch.setattr(large_files, "FEWEST_BYTES", 0)
    monkeypatch.setattr(large_files.LargeChats, "__call__", None)
    corpus = load(rows)
    assert read_column(corpus, "batch").values == expected | {"lost": "week-2"}
    assert read_column(corpus, "annotator").values == {id: f"by {week}" for id, week in expected.items()} | {
        "lost": "Ann"
    }
    assert column_names(corpus) == ["annotator", "batch"]


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet", "json", "frame", "list"])
def test_every_kind_of_table_gives_the_same_column(tmp_path, form):
    rows = rows_of(turns, lambda week: {"batch": week, "Day": pd.Timestamp(2026, 3, int(week[5:]))})
    frame, path = pd.DataFrame(rows), tmp_path / f"a.{form}"
    writers = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}
    if form in writers:
        writers[form](path, index=False)
    elif form == "json":
        save(path, json.dumps([row | {"Day": int(row["Day"].timestamp() * 1000)} for row in rows]))
    corpus = zoe.load({"frame": frame, "list": rows}.get(form, path))
    assert of_usable(corpus, "batch") == weeks_said(corpus)
    assert read_column(corpus, "day").order == ("2026-03-01", "2026-03-02", "2026-03-10")
    assert read_column(kept(corpus), "day") == read_column(corpus, "day")


@pytest.mark.parametrize("shape", [turns, chats, exchanges, labelled])
def test_a_kept_corpus_with_plain_ids_is_read_again_only_where_the_order_of_turns_matters(load, monkeypatch, shape):
    rows = [
        row | {"batch": week, "desk": f"desk {row.get('turn', 0)}" if number % 2 else "desk 0"}
        for number, week in enumerate(WEEKS * 4)
        for row in shape(number, week)
        if row.get("text") != ""
    ]
    corpus = kept(load(rows))
    with monkeypatch.context() as patched:
        patched.setattr("zoe.corpora.columns.placing._provenances", None)
        assert read_column(corpus, "batch").values == weeks_said(corpus)
    assert set(read_column(corpus, "desk").values.values()) == {"desk 0"}


def test_a_column_is_found_by_its_role_or_its_name_and_also_where_it_is_ignored(load):
    rows = rows_of(labelled, lambda week: {"worker_id": week, "note": week, "guideline_id": week})
    corpus = load(rows, columns={"ignore": "note"})
    for name in ("annotator", "Worker ID", "note", "guideline"):
        assert of_usable(corpus, name) == weeks_said(corpus)
    assert column_names(corpus) == ["annotator", "note", "guideline", "label"]
    assert read_column(corpus, "label").values == {record.id: record.label for record in corpus.usable()}


def test_what_the_records_hold_is_read_without_the_rows(load, monkeypatch):
    corpus = load(rows_of(turns, lambda week: {"worker_id": week, "guideline": week}))
    monkeypatch.setattr(CorpusTables, "scan", None)
    assert of_usable(corpus, "annotator") == of_usable(corpus, "guideline") == weeks_said(corpus)


def test_a_skipped_record_has_a_value_unless_its_id_is_anothers(load):
    rows = [["id", "text", "label", "batch", "worker"]]
    rows += [[1, "", "a", "x", "x"], [1, "Good.", "a", "", ""], [2, "", "a", "y", "y"], [3, "Bad.", "b", "z", "z"]]
    rows += [[4, "", "a", "x", "x"], [4, "", "a", "y", "y"]]
    assert (
        read_column(load(rows), "batch").values == read_column(load(rows), "annotator").values == {"2": "y", "3": "z"}
    )


@pytest.mark.parametrize("shape", [turns, exchanges, asked_in_turn])
@pytest.mark.parametrize("filled", [0, 1])
def test_a_dialogues_value_may_stand_on_one_of_its_rows(load, shape, filled):
    rows = [
        row | dict.fromkeys(("batch", "worker"), row["batch"] if row["turn"] == filled else "")
        for row in rows_of(shape)
    ]
    corpus = load(rows)
    assert of_usable(corpus, "batch") == of_usable(corpus, "annotator") == weeks_said(corpus)
    assert not read_column(corpus, "batch").notes


def test_shuffled_turns_keep_their_dialogues_value(load):
    rows = [row | {"dialogue": f"{row['batch']} {row['dialogue']}"} for row in rows_of(turns)]
    random.Random(0).shuffle(rows)
    assert of_usable(load(rows), "batch") == weeks_said(load(rows))


def test_a_dialogue_with_several_values_takes_the_first_with_a_note(load):
    rows = rows_of(turns)
    rows[0] |= {"batch": "week-2", "text": "Anything else?"}
    rows[4]["batch"] = "WEEK-1"
    column = read_column(load(rows), "batch")
    assert (column.values["0"], column.notes) == (
        "week-1",
        ("Dialogues with several values in 'batch' count under their first: 1.",),
    )


def test_a_dialogue_whose_sides_differ_takes_the_assistants_value(load):
    rows = [
        {"dialogue": number, "speaker": speaker, "text": f"Plan {number}.", "worker_id": worker, "site": site}
        for number in range(4)
        for speaker, worker, site in [("customer", "c1", "home"), ("agent", "AB"[number % 2], "office" * (number > 0))]
    ]
    corpus = load(rows)
    for opened in (corpus, kept(corpus)):
        assert [dialogue.annotator for dialogue in opened.dialogues()] == list("ABAB")
        assert "two sides differ in 'annotator'" in opened.notes[0]
        assert list(of_usable(opened, "worker_id").values()) == list("ABAB")
        site = read_column(opened, "site")
        assert list(site.values.values()) == ["home", "office", "office", "office"]
        assert site.notes == ("Dialogues whose two sides differ in 'site' count under the assistant's value: 3.",)
    assert not load([row | {"worker_id": "A"} for row in rows]).notes


def test_a_field_that_a_cell_spells_out_or_that_comes_late_is_found(load, monkeypatch):
    rows = rows_of(labelled, lambda week: {"meta": json.dumps({"batch": week})})
    corpus = load([list(rows[0]), *(list(row.values()) for row in rows)])
    assert of_usable(corpus, "meta.batch") == weeks_said(corpus)
    monkeypatch.setattr("zoe.corpora.files.table._ROWS_SEARCHED_FOR_COLUMNS", 5)
    corpus = load(rows_of(labelled, lambda week: {"wave": 2} if week == "week-2" else {}))
    assert {weeks_said(corpus)[record] for record in read_column(corpus, "wave").values} == {"week-2"}


def test_each_annotation_of_a_task_has_its_own_date_and_choices(load):
    rows = rows_of(label_studio)
    for row in rows:
        for annotation, day, topic in zip(row["annotations"], (2, 9), ("food", "staff"), strict=True):
            annotation["created_at"] = f"2026-03-0{day}T10:00:00.5Z"
            annotation["result"] = [*annotation["result"], {"from_name": "topic", "value": {"choices": [topic]}}]
    corpus = load(rows, columns={"label": "mood"})
    people = of_usable(corpus, "annotator")
    assert of_usable(corpus, "topic") == {record: {"1": "food", "2": "staff"}[by] for record, by in people.items()}
    days = {record: {"1": "2026-03-02", "2": "2026-03-09"}[by] for record, by in people.items()}
    assert of_usable(corpus, "annotations.created_at") == days
    assert {"annotations.topic", "annotations.created_at", "label"} <= set(column_names(corpus))


def test_the_assistant_is_a_column_and_the_speaker_is_not():
    corpus = zoe.load(CASES / "three-agents.csv")
    assert {name: len(ids) for name, ids in read_column(corpus, "assistant").parts().items()} == {
        f"Agent {name}": 50 for name in ("North", "South", "West")
    }
    assert (column_names(corpus), batch_column(corpus), read_column(corpus, "guideline").values) == (
        ["assistant"],
        None,
        {},
    )
    with pytest.raises(zoe.InputError, match=r"'speaker' changes within nearly every dialogue.*by 'assistant'"):
        read_column(corpus, "speaker")
    with pytest.raises(zoe.InputError, match="'dialogue' is different for nearly every record"):
        read_column(corpus, "dialogue")
    with pytest.raises(zoe.InputError, match=r"no column 'bach'. Its columns are: dialogue, speaker, text, annotator"):
        read_column(corpus, "bach")


def test_annotators_are_never_refused_since_audits_ask_for_them_unbidden(load):
    rows = [row | {"annotator": number} for number, row in enumerate(rows_of(labelled))]
    assert len(read_column(load(rows), "annotator").parts()) == len(rows)


def test_files_and_sheets_are_batches_where_their_names_have_an_order(tmp_path):
    def grid(week):
        return [["id", "text", "label"], *(list(row.values()) for row in rows_of(labelled, lambda _: {}, [week]))]

    for week in WEEKS:
        save(tmp_path / "weeks" / f"{week}.csv", as_csv(grid(week)))
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "weeks")
    save(tmp_path / "a.xlsx", as_xlsx(**{week: grid(week) for week in WEEKS}))
    for name in ("weeks", "packed.zip", "a.xlsx"):
        corpus = zoe.load(tmp_path / name)
        column = read_column(corpus, "file")
        assert [re.search(r"week-\d+", value)[0] for value in column.order] == list(WEEKS)
        assert all(week in column.values[record] for record, week in weeks_said(corpus).items())
        assert batch_column(corpus) == "file"
    assert column.order == WEEKS


def test_a_real_column_wins_over_one_that_is_always_there(load):
    corpus = load(rows_of(turns, lambda week: {"file": week, "assistant": week}))
    assert of_usable(corpus, "file") == of_usable(corpus, "assistant") == weeks_said(corpus)


def test_a_conversations_further_keys_are_columns(tmp_path):
    def conversation(number, week):
        said = [{"index": 0, "speaker": "USER", "text": f"Plan {number} in {week}."}]
        return {"conversationId": number, "batch": week, "utterances": said if number else []}

    for name, weeks in {"a": WEEKS[:2], "b": WEEKS[2:]}.items():
        save(tmp_path / "all" / f"{name}.json", json.dumps([conversation(n, week) for week in weeks for n in range(4)]))
    corpus = zoe.load(tmp_path / "all")
    for opened in (corpus, kept(corpus)):
        assert read_column(opened, "batch").values == weeks_said(corpus)
        assert column_names(opened) == ["batch", "file"]


def test_files_in_an_official_format_are_told_apart(tmp_path):
    for week in WEEKS:
        qas = [{"id": "q", "question": "What?", "answers": [{"text": "It grinds rye"}]}]
        paragraphs = [{"context": questions(number, week)[0]["context"], "qas": qas} for number in range(3)]
        save(tmp_path / "all" / f"{week}.json", json.dumps({"data": [{"paragraphs": paragraphs}]}))
    corpus = zoe.load(tmp_path / "all")
    for opened in (corpus, kept(corpus)):
        assert of_usable(opened, "file") == {record: f"{week}.json" for record, week in weeks_said(corpus).items()}


def test_a_corpus_kept_without_its_file_has_what_its_records_hold(load):
    kept(load(rows_of(turns, lambda week: {"batch": week, "annotator": week})))
    about = imports.import_folder("mine") / "corpus.json"
    about.write_text(json.dumps(json.loads(about.read_text()) | {"format": 1, "original": None}))
    corpus = zoe.load("mine")
    assert (of_usable(corpus, "annotator"), column_names(corpus)) == (weeks_said(corpus), ["annotator"])
    with pytest.raises(zoe.InputError, match=r"no column 'batch'.*kept without its file"):
        read_column(corpus, "batch")


def test_kept_records_that_a_later_reading_names_otherwise_are_refused(load, monkeypatch):
    corpus = kept(load(rows_of(labelled, lambda week: {"batch": week, "annotator": week})))
    monkeypatch.setattr("zoe.corpora.mapping.rows.MappedRow.id", property(lambda row: f"row {row.number}"))
    with pytest.raises(zoe.InputError, match=r"can't be matched to the rows.*add it again"):
        read_column(corpus, "batch")
    assert column_names(corpus) == ["annotator", "label"]


def test_a_damaged_copy_leaves_what_the_records_hold(load):
    corpus = kept(load(rows_of(turns, lambda week: {"batch": week, "annotator": week})))
    shutil.rmtree(imports.import_folder("mine") / "original")
    assert (column_names(corpus), read_column(corpus, "guideline").values) == (["annotator"], {})
    with pytest.raises(zoe.InputError, match="damaged"):
        read_column(corpus, "batch")


def test_a_part_has_the_wholes_column_for_its_own_records(load):
    corpus = load(rows_of(turns))
    later = {record: week for record, week in weeks_said(corpus).items() if week != "week-1"}
    part = part_of(corpus, later, "later")
    assert (read_column(part, "batch").values, read_column(part, "batch").order) == (later, WEEKS[1:])
    assert column_names(part) == ["batch"]
    assert column_names(part_of(part, [id for id, week in later.items() if week == "week-2"], "one")) == []


@pytest.mark.parametrize(
    ("fields", "names", "batch"),
    [
        (
            ["topic", "guideline", "created_at", "round", "worker"],
            ["annotator", "round", "created_at", "guideline", "topic"],
            "round",
        ),
        (["topic", "guideline", "created_at"], ["created_at", "guideline", "topic"], "created_at"),
        (["topic", "guideline", "model_version"], ["model_version", "guideline", "topic"], "guideline"),
        (["topic", "customer", "subject", "tags", "language", "seconds"], ["topic"], None),
    ],
)
def test_the_likeliest_columns_are_offered_first(load, fields, names, batch):
    def cells(number):
        return {
            **dict.fromkeys(["round", "worker", "topic", "model_version"], number % 3),
            "guideline": f"v{number % 2}",
            "created_at": f"2026-03-{number % 28 + 1:02} 10:{number:02}",
            "customer": f"c{number}",
            "subject": f"This is a long subject, and one of only two: {number % 2}",
            "tags": ["a", number % 2],
            "language": "en",
            "seconds": number * 1.5,
        }

    rows = [row | {name: cells(number)[name] for name in fields} for number in range(60) for row in turns(number, "")]
    assert (column_names(load(rows)), batch_column(load(rows))) == (names, batch)


@pytest.mark.parametrize("is_primed", [True, False])
def test_an_audit_by_batch_names_only_a_batch_that_is_primed(load, is_primed):
    draw, rows = random.Random(0), [["dialogue", "speaker", "text", "Batch"]]
    for number in range(240):
        week, verb = WEEKS[number % 3], draw.choice(["prefer", "want"])
        reply = verb if is_primed and week == "week-2" else draw.choice(["prefer", "want"])
        rows += [[number, "agent", f"Which do you {verb}?", week], [number, "user", f"I {reply} plan {number}.", ""]]
    groups = zoe.audit(load(rows), "lexical", by="batch").tables["by"]
    assert {row["group"]: (row["place"], row["records"]) for row in groups} == {w: (p, 80) for p, w in enumerate(WEEKS)}
    assert [row["group"] for row in groups if row["is_worse"]] == (["week-2"] if is_primed else [])
