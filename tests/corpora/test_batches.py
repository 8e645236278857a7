import json
import shutil
from pathlib import Path

import pytest

import zoe
from tests.corpora.batches import HEADER, export, rows_of, talks
from tests.corpora.tables import as_csv, as_json_lines, as_objects, save
from zoe.corpora.kept import appending, imports
from zoe.corpora.kept.batch_reading import read_batch
from zoe.corpora.kept.batches import batches_of
from zoe.corpora.kept.choices import choices_of, guideline_of
from zoe.corpora.loading import fingerprint
from zoe.corpora.parts import part_of
from zoe.store import files
from zoe.store.tables import write_output

FIRST, SECOND = talks(6, 0), talks(4, 1)
PASSAGES = [f"Town {name} lies by a river. It has mills. Its fair is in May." for name in "ABC"]


@pytest.fixture
def weekly(tmp_path, call):
    call("data", "add", "weekly", export(tmp_path / "week1.csv", FIRST), "--guideline", guide(tmp_path, "Ask."))


def guide(folder, text):
    return save(folder / "guideline.txt", text)


def append(path, name="weekly", **options):
    return appending.append(name, read_batch(name, path), **options)


def guidelines():
    return [batch.guideline and batch.guideline.text for batch in batches_of(zoe.load("weekly"))]


def stored(home):
    return {path: path.read_bytes() for path in (home / "imports").rglob("*") if path.is_file()}


def test_each_batch_keeps_its_guideline(weekly, tmp_path, call):
    call("data", "set", "weekly", "--dismiss", "plan")
    said = call("data", "append", "weekly", export(tmp_path / "week2.csv", SECOND, range(7, 11))).out
    assert "New records: 4. Already there: 0." in said and "still guideline.txt" in said
    third = export(tmp_path / "again" / "week2.csv", [*FIRST, *SECOND, *talks(2, 2)])
    added = call("data", "append", "weekly", third, "--guideline", guide(tmp_path, "Listen."), "--json")
    assert (added["batch"], added["new"], added["already_there"]) == ("week2-2", 2, 10)
    assert added["guideline_changed"]
    assert guidelines() == ["Ask.", "Ask.", "Listen."]
    call("data", "set", "weekly", "--guideline", guide(tmp_path, "Wait."))
    assert guidelines() == ["Ask.", "Ask.", "Wait."]

    corpus = zoe.load("weekly")
    assert (guideline_of(corpus).text, choices_of(corpus).dismissed) == ("Wait.", ("plan",))
    assert list(corpus.usable_ids()) == [f"d{number}" for number in range(1, 13)]
    last = batches_of(part_of(corpus, ["d1"], "part"))[-1]
    assert (last.ids, len(list(last.corpus.with_files().tables[0].table.read()))) == ({"d11": "d11", "d12": "d12"}, 24)
    listed = call("data", "show", "weekly", "--json")["batches"]
    assert [(batch["batch"], batch["new"]) for batch in listed] == [("week1", 6), ("week2", 4), ("week2-2", 2)]
    assert "guideline.txt (changed)" in call("data", "show", "weekly").out


def test_ids_that_start_again_are_new_records_in_groups_of_their_own(weekly, tmp_path):
    appended = append(export(tmp_path / "week2.csv", SECOND))
    assert "other records" in appended.notes[0] and "week2/d1" in appended.notes[0]
    before = list(zoe.load("weekly").usable())
    assert [record.id for record in before[5:8]] == ["d6", "week2/d1", "week2/d2"]
    assert append(tmp_path / "week2.csv").new == 0
    assert append(export(tmp_path / "all.csv", [*talks(3, 2), *SECOND, *FIRST])).new == 3
    corpus = zoe.load("weekly")
    assert (list(corpus.usable())[:10], corpus.source.groups) == (before, 13)


def test_a_redone_dialogue_stands_beside_the_earlier_one_in_its_group(weekly, tmp_path):
    appended = append(export(tmp_path / "week2.csv", [*FIRST[:5], *SECOND[:2]]))
    assert (appended.new, appended.already_there) == (2, 5) and "redone" in appended.notes[0]
    groups = {record.id: record.group for record in zoe.load("weekly").usable()}
    assert (groups["d6"], groups["week2/d6"], groups["d7"]) == ("d6", "d6", "d7")
    assert append(tmp_path / "week2.csv").new == 0


def test_questions_on_one_document_stay_one_group(tmp_path):
    header = ("passage", "question", "answer")
    first = [(passage, "When is its fair?", "in May") for passage in PASSAGES[:2]]
    second = [(passage, "Where is it?", "by a river") for passage in PASSAGES[:0:-1]]
    imports.keep("weekly", zoe.load(save(tmp_path / "a.csv", as_csv([header, *first]))))
    append(save(tmp_path / "b.csv", as_csv([header, *second])))
    examples = list(zoe.load("weekly").examples())
    assert len({example.id for example in examples}) == 4
    assert len({example.group for example in examples}) == len({(e.group, e.document) for e in examples}) == 3


@pytest.mark.parametrize("step", [1, -1])
def test_skipped_rows_of_an_export_of_all_so_far_count_once(tmp_path, step):
    rows = [(f"Film {number} was fine", "" if number % 5 == 0 else "pos") for number in range(20)]
    imports.keep("weekly", zoe.load(save(tmp_path / "a.csv", as_csv([("text", "label"), *rows[:10]]))))
    append(save(tmp_path / "b.csv", as_csv([("text", "label"), *rows[::step]])))
    source = zoe.load("weekly").source
    assert (source.records, sum(source.skipped.values())) == (20, 4)


def test_what_can_not_be_added_changes_nothing(weekly, tmp_path, call, home):
    before, second = stored(home), export(tmp_path / "week2.csv", SECOND)
    again = call("data", "append", "weekly", tmp_path / "week1.csv", "--guideline", guide(tmp_path, "Listen."))
    assert "Nothing was added" in again.out and "not changed" in again.err
    reviews = save(tmp_path / "reviews.csv", "text,label\nfine,pos\ndull,neg\n")
    refusals = {
        "holds labelled texts": ("append", "weekly", reviews),
        "already has a batch": ("append", "weekly", second, "--batch", "Week1"),
        "printable": ("append", "weekly", second, "--batch", "a\x1b[2J"),
        "no file": ("append", "weekly", second, "--guideline", tmp_path / "absent.txt"),
        "No corpus is kept": ("append", "demo-dialogues", second),
        "zoe data append weekly": ("add", "weekly", second),
        "No batch was added": ("remove", "weekly", "--batch", "week1"),
    }
    for reason, arguments in refusals.items():
        assert reason in " ".join(call("data", *arguments, code=2).err.split())
    assert stored(home) == before


def test_the_last_batch_can_be_taken_back(weekly, tmp_path, call, home):
    before, states = stored(home), [(zoe.load("weekly").digest, fingerprint("weekly"))]
    for name, dialogues in (("week2", SECOND), ("week3", talks(2, 2))):
        append(export(tmp_path / f"{name}.csv", dialogues), guideline=guide(tmp_path, f"As in {name}."))
        states.append((zoe.load("weekly").digest, fingerprint("weekly")))
    assert [len(set(values)) for values in zip(*states, strict=True)] == [3, 3]
    assert files.read_json(home / "imports" / "weekly" / "corpus.json")["format"] == 3
    assert "Only the last" in call("data", "remove", "weekly", "--batch", "week2", code=2).err
    call("data", "set", "weekly", "--dismiss", "plan")
    call("data", "remove", "weekly", "--batch", "week3")
    corpus = zoe.load("weekly")
    assert (corpus.digest, choices_of(corpus).dismissed) == (states[1][0], ("plan",))
    assert guidelines() == ["Ask.", "As in week2."]
    call("data", "set", "weekly", "--restore", "plan")
    call("data", "remove", "weekly", "--batch", "week2")
    assert stored(home) == before


def test_an_append_that_is_cut_short_leaves_the_corpus_as_it_was(weekly, tmp_path, home, monkeypatch):
    """The folder is copied before each rename, as a killed process would leave it."""
    before, folder, states = zoe.load("weekly"), home / "imports" / "weekly", []

    def move(source, target):
        states.append(shutil.copytree(folder, tmp_path / f"left-{len(states)}"))
        return source.replace(target)

    second, guideline = export(tmp_path / "week2.csv", SECOND), guide(tmp_path, "Listen.")
    with monkeypatch.context() as patch:
        patch.setattr(files, "move", move)
        append(second, guideline=guideline)
    assert len(states) > 2
    for state in states:
        shutil.rmtree(folder)
        shutil.copytree(state, folder)
        corpus = zoe.load("weekly")
        assert (corpus.source, guideline_of(corpus).text) == (before.source, "Ask.")
        assert append(second, guideline=guideline).new == 4
        assert (guidelines(), len(list(folder.glob("batches/*")))) == (["Ask.", "Listen."], 1)


def test_a_file_is_read_as_the_kept_one_was_if_that_fits(tmp_path, call):
    def polish(name, number, encoding, header=("Uwaga", "Ocena", "Nastrój")):
        rows = [(f"Zamówienie {number}{row} było złe", "zła", "dość") for row in range(3)]
        return save(tmp_path / name, as_csv([header, *rows]).encode(encoding))

    reading = ("--column", "text=Uwaga", "--column", "label=Nastrój", "--encoding", "cp1250")
    call("data", "add", "weekly", polish("a.csv", 1, "cp1250"), *reading)
    call("data", "append", "weekly", polish("b.csv", 2, "utf-8"))
    call("data", "append", "weekly", polish("c.csv", 3, "cp1250"))
    call("data", "append", "weekly", polish("d.csv", 4, "utf-8", ("text", "other", "label")))
    call("data", "append", "weekly", polish("e.csv", 5, "utf-8", ("Uwaga", "Ocena", "X")), "--column", "label=X")
    records = list(zoe.load("weekly").usable())
    assert (len(records), {(record.text[-8:], record.label) for record in records}) == (15, {("było złe", "dość")})


def test_every_batch_s_doubts_and_files_carry_to_the_whole(weekly, tmp_path):
    rows = [(number, {"agent": "Anna", "customer": "Ben"}[speaker], text) for number, speaker, text in rows_of(SECOND)]
    path = save(tmp_path / "week2.jsonl", as_json_lines(as_objects([HEADER, *rows])))
    alone = zoe.load(path)
    append(path)
    corpus = zoe.load("weekly")
    assert corpus.profile == alone.profile
    assert alone.notes and corpus.notes == tuple(f"In week2: {note}" for note in alone.notes)
    for original in (tmp_path / "week1.csv", path):
        assert original in corpus.sources
        with pytest.raises(zoe.InputError, match="weekly was read from"):
            write_output(original, b"")


def test_another_reading_or_another_name_drops_no_batch(weekly, tmp_path, call):
    first = zoe.load(tmp_path / "week1.csv")
    append(export(tmp_path / "week2.csv", SECOND))
    assert imports.kept_file("weekly") is None
    with pytest.raises(zoe.InputError, match="has batches"):
        imports.read_again("weekly", first)
    call("data", "add", "copy", "weekly")
    call("data", "remove", "weekly")
    assert [(batch.name, batch.guideline.text) for batch in batches_of(zoe.load("copy"))] == [
        ("week1", "Ask."),
        ("week2", "Ask."),
    ]


def test_a_damaged_last_batch_can_be_taken_back(weekly, tmp_path, home):
    append(export(tmp_path / "week2.csv", SECOND))
    (added,) = home.glob("imports/weekly/batches/*/added.jsonl.gz")
    added.write_bytes(b"")
    with pytest.raises(zoe.InputError, match="batch week2 of weekly is damaged"):
        zoe.load("weekly")
    appending.take_back("weekly", "week2")
    assert zoe.load("weekly").source.records == 6


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_corpora_of_earlier_releases_take_a_batch(release, tmp_path, home):
    shutil.copytree(Path(__file__).parents[1] / "stored" / release / "imports", home / "imports")
    later = {
        "chats": export(tmp_path / "chats.csv", SECOND),
        "labels": save(tmp_path / "labels.csv", "text,label\nA new one,pos\nAnd one more,neg\n"),
    }
    for name, path in later.items():
        about = home / "imports" / name / "corpus.json"
        before, text = list(zoe.load(name).records()), json.loads(about.read_text())
        new = append(path, name).new
        assert list(zoe.load(name).records())[:-new] == before and new == zoe.load(path).source.records
        appending.take_back(name, batches_of(zoe.load(name))[-1].name)
        assert json.loads(about.read_text()) == text
