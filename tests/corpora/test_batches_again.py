"""Batches that bring old records in another form, or that come late."""

import random

import pytest

import zoe
from tests.corpora.batches import HEADER, export, rows_of, talks
from tests.corpora.tables import as_csv, save
from zoe.corpora.columns import read_column
from zoe.corpora.kept import appending, imports
from zoe.corpora.kept.batches import batches_of
from zoe.corpora.kept.choices import guideline_of
from zoe.corpora.kept.copies import CopiedBatches
from zoe.corpora.sameness import already_in
from zoe.text.guideline import Guideline

OLD, NEW = talks(30, 0), talks(10, 1)


def table(dialogues, **columns):
    """A column's values go round the dialogues."""
    return zoe.load(
        [
            dict(zip(HEADER, row, strict=True))
            | {name: values[number // 2 % len(values)] for name, values in columns.items()}
            for number, row in enumerate(rows_of(dialogues))
        ]
    )


@pytest.mark.parametrize("names", [("ann", "BOB"), ("Ann@corp.com", "Bob@corp.com"), ("Ann", "w2")])
def test_dialogues_are_the_same_under_respelled_or_renamed_annotators(names):
    imports.keep("mine", table(OLD, annotator=("Ann", "Bob"), guideline=["V1"]))
    later = table([*OLD, *NEW], annotator=names, guideline=["v1"])
    assert len(already_in(zoe.load("mine"), later)) == 30
    appended = appending.append("mine", later, "export")
    assert (appended.new, any("another name" in note for note in appended.notes)) == (10, names[0] != "ann")
    assert appending.append("mine", later).new == 0


def test_other_annotators_make_other_records_with_a_note():
    imports.keep("mine", table(OLD, annotator=("Ann", "Bob")))
    appended = appending.append("mine", table(OLD, annotator=("Cy", "Di", "Ed")), "export")
    assert (appended.new, appended.edited, len(appended.notes)) == (30, 0, 1)
    assert "only the annotator differs: 30" in appended.notes[0]
    assert not already_in(table(OLD[:1], annotator=["Ann"]), table(OLD[:1], annotator=["Bob"]))


def test_a_second_persons_labels_are_neither_renamed_nor_edited():
    def labelled(name, shift):
        rows = enumerate(text for _, text in OLD)
        return zoe.load([{"id": n, "text": text, "label": "ab"[n % shift % 2], "annotator": name} for n, text in rows])

    imports.keep("mine", labelled("Ann", 2))
    for name, shift in [("Bob", 2), ("Cy", 3)]:
        appended = appending.append("mine", labelled(name, shift), name)
        assert (appended.new, appended.edited) == (30, 0)


def wordy(count, seed):
    draw = random.Random(seed)
    words = ["tea", "ferry", "spa", "tour", "cabin", "pool", "train", "beach", "market", "garden", "car", "room"]
    return [("Is Friday possible?", f"Yes, {' '.join(draw.sample(words, 5))} for {n}{seed}.") for n in range(count)]


@pytest.mark.parametrize("untouched", [0, 10])
def test_edited_copies_are_counted_and_the_corpus_keeps_the_note(untouched):
    old = wordy(40, 0)
    masked = [(question.replace("Friday", "[DATE]"), answer) for question, answer in old[untouched:]]
    imports.keep("mine", table(old))
    assert appending.append("mine", table(wordy(40, 1)), "restarted").edited == 0
    appending.take_back("mine", "restarted")
    appended = appending.append("mine", table([*old[:untouched], *masked, *wordy(5, 2)]), "export")
    assert (appended.new, appended.edited, appended.already_there) == (len(masked) + 5, len(masked), untouched)
    assert f"{len(masked)} are edited copies" in appended.summary and "other records" not in str(appended.notes)
    corpus = zoe.load("mine")
    assert corpus.source.groups == 45 and "In export: Edited copies" in corpus.notes[-1]


def test_a_folder_with_the_corpuss_name_is_read_and_its_files_are_a_column(tmp_path, monkeypatch, call):
    monkeypatch.chdir(tmp_path)
    export(tmp_path / "inbox" / "week1.csv", OLD)
    call("data", "add", "inbox", "inbox")
    export(tmp_path / "inbox" / "week2.csv", NEW)
    assert call("data", "append", "inbox", "inbox", "--json")["new"] == 10
    files = read_column(zoe.load("inbox"), "file").values
    assert (len(files), files["d1"], files["d1~2"]) == (40, "week1.csv", "week2.csv")


@pytest.mark.parametrize(
    ("labels", "days", "order"),
    [
        ("week1 week3 week2", "", "week1 week2 week3"),
        ("week1 week3 fixes week2", "", "week1 week2 week3 fixes"),
        ("week1 pilot", "", "pilot week1"),
        ("week40 week52 week1 week15", "", "week40 week52 week1 week15"),
        ("export(2) export(1) b3f9a1 b2f1a7", "", "export(2) export(1) b3f9a1 b2f1a7"),
        ("a c b", "01 15 08", "a b c"),
        ("a b redone", "01 08 01", "a b redone"),
    ],
)
def test_a_late_batch_takes_its_place_in_time(tmp_path, labels, days, order):
    for number, label in enumerate(labels.split()):
        rows = [
            (*HEADER, "date"),
            *((*row, days and f"2026-03-{days.split()[number]}") for row in rows_of(talks(3, number))),
        ]
        batch = zoe.load(save(tmp_path / f"{label}.csv", as_csv(rows)))
        if number:
            appending.append("mine", batch)
        else:
            imports.keep("mine", batch)
    column = read_column(zoe.load("mine"), "batch")
    assert (column.order, bool(column.notes)) == (tuple(order.split()), labels != order)


def test_a_late_batch_gets_the_guideline_of_its_time_and_the_current_one_stays(tmp_path):
    def add(week, text=None):
        batch = zoe.load(export(tmp_path / f"week{week}.csv", talks(3, week)))
        return appending.append("mine", batch, guideline=text and Guideline(text, text))

    def guidelines(name="mine"):
        corpus = zoe.load(name)
        return "".join(batch.guideline.text for batch in batches_of(corpus)), guideline_of(corpus).text

    imports.keep("mine", zoe.load(export(tmp_path / "week1.csv", OLD)), Guideline("A", "A"))
    add(4, "D")
    late = add(2)
    assert (late.guideline, late.guideline_changed, guidelines()) == ("A", False, ("ADA", "D"))
    assert "week2 was added after week4" in late.notes[-1]
    assert not add(3, "C").guideline_changed and guidelines() == ("ADAC", "D")
    corpus = zoe.load("mine")
    CopiedBatches(
        corpus, batches_of(corpus), [zoe.load(tmp_path / f"week{n}.csv") for n in (1, 4, 2)] + [table(NEW[:3])]
    ).keep("copy")
    assert (guidelines("copy"), read_column(zoe.load("copy"), "batch").order[-1]) == (("ADAC", "D"), "week4")
    add(5, "E")
    assert guidelines() == ("ADACE", "E")
    for label, left in [
        ("week5", ("ADAC", "D")),
        ("week3", ("ADA", "D")),
        ("week2", ("AD", "D")),
        ("week4", ("", "A")),
    ]:
        appending.take_back("mine", label)
        assert guidelines() == left
