import json

import pytest

import zoe
from tests.corpora.tables import save
from zoe.corpora.kept import imports
from zoe.corpora.loading import load_corpus
from zoe.corpora.reading import Hints

FILES = {
    "dialogue": "dialogue,speaker,text,guideline,annotator\n1,Agent,Привет,g1,w1\n1,User,,g1,w1\n",
    "grounded": "context,question,answer\nOne. Two.,Which?,Two\nOne.,Which?,Three\n",
    "labelled": "premise,hypothesis,label\na,b,NA\nc,d,\n",
}


@pytest.fixture
def corpus(tmp_path):
    return zoe.load(save(tmp_path / "a.csv", FILES["labelled"]))


@pytest.mark.parametrize("kind", FILES)
def test_a_kept_corpus_is_whole_without_its_file(tmp_path, kind):
    original = zoe.load(save(tmp_path / "a.csv", FILES[kind]))
    imports.keep("Мой-corpus", original)
    (tmp_path / "a.csv").unlink()
    kept = zoe.load("мой-corpus")
    assert list(kept.records()) == list(original.records())
    assert (kept.profile.kind, kept.digest, kept.source.records) == (kind, original.digest, 2)


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".hidden", "hf:x", "QuAC", "TAKEN", "a" * 65])
def test_bad_names_are_refused(home, corpus, name):
    imports.keep("taken", corpus)
    with pytest.raises(zoe.InputError, match="name"):
        imports.keep(name, corpus)
    assert [path.name for path in (home / "imports").iterdir()] == ["taken"]


def test_damaged_and_newer_imports_are_refused_by_name(corpus):
    imports.keep("mine", corpus)
    folder = imports.import_folder("mine")
    (folder / "records.jsonl.gz").write_bytes((folder / "records.jsonl.gz").read_bytes()[:-9])
    with pytest.raises(zoe.InputError, match="mine is damaged"):
        zoe.load("mine")
    (folder / "corpus.json").write_text(json.dumps({"format": 4}))
    with pytest.raises(zoe.InputError, match="mine has format 4"):
        zoe.load("mine")


def rewritten(name):
    return zoe.rewrite(name, "like", ["love"], pos="any")


def test_a_repair_reads_the_copy_as_the_file_was_read(tmp_path):
    content = "I like złe;We like it;1\r\nI like;So;0\r\n".encode("cp1250")
    hints = Hints({"text": "2", "label": "3"}, encoding="cp1250", no_header=True)
    imports.keep("mine", load_corpus(save(tmp_path / "a.csv", content), hints=hints))
    imports.keep("again", zoe.load("mine"))
    imports.remove("mine")
    assert rewritten("again").content(".csv") == content.replace(b"We like", b"We love")


def test_a_kept_folder_is_repaired_as_a_folder_and_its_files_are_guarded(tmp_path):
    paths = [save(tmp_path / "in" / name, "text\nI like it\n") for name in ("train.csv", "more/test.csv")]
    imports.keep("mine", zoe.load(tmp_path / "in"))
    rewritten("mine").write(tmp_path / "out")
    assert (tmp_path / "out" / "more" / "test.csv").read_text() == "text\nI love it\n"
    with pytest.raises(zoe.InputError, match="Choose another name"):
        rewritten("mine").write(paths[0])
    with pytest.raises(zoe.InputError, match="kept corpus mine was read from"):
        rewritten(save(tmp_path / "b.csv", "text\nI like it\n")).write(paths[1])


def test_a_damaged_copy_stops_a_repair_but_no_audit(tmp_path):
    imports.keep("mine", zoe.load(save(tmp_path / "a.csv", "text\nI like it\n")))
    save(imports.import_folder("mine") / "original" / "a.csv", "text\nI like\n")
    assert [record.text for record in zoe.load("mine").usable()] == ["I like it"]
    with pytest.raises(zoe.InputError, match="mine is damaged"):
        rewritten("mine")
