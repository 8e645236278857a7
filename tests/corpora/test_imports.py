import json

import pytest

import zoe
from tests.corpora.tables import save
from zoe.corpora import imports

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
    (folder / "corpus.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(zoe.InputError, match="mine has format 2"):
        zoe.load("mine")
