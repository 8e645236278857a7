"""Each folder of `stored/` is a `ZOE_HOME` as a release wrote it. It never changes, and every release opens it."""

import json
import shutil
import warnings
from dataclasses import asdict

import pytest

import zoe
from tests.released import surface

STORED = surface.STORED / "format-1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture(autouse=True)
def _stored_home(home):
    shutil.copytree(STORED, home, dirs_exist_ok=True)


@pytest.mark.parametrize("stored", [STORED, STORED.with_name("format-2")], ids=lambda folder: folder.name)
def test_every_kind_of_run_opens_with_its_figures(stored, home, call, tmp_path):
    shutil.rmtree(home / "runs")
    shutil.copytree(stored / "runs", home / "runs")
    expected_runs = json.loads((stored / "expected.json").read_text())["runs"]
    runs = call("runs", "list", "--json")
    assert {run["kind"] for run in runs} == {"train", "score", "perturb-test", "perturb-move"}
    assert ({run["id"] for run in runs}, call("runs", "list").err) == (set(expected_runs), "")  # none is unreadable
    for run_id, expected in expected_runs.items():
        figures = call("runs", "show", run_id, "--json")["finding"]["figures"]
        assert {name: figures[name]["value"] for name in expected} == pytest.approx(expected)
        assert run_id in call("runs", "show", run_id).out
    zoe.write_report(tmp_path / "all.html", runs=[run["id"] for run in runs])


def assert_opens_whole(imports):
    for name, expected in imports.items():
        corpus = zoe.load(name)
        records = json.loads(json.dumps(list(map(asdict, [*corpus.usable(), *corpus.skipped()]))))
        usable_first = sorted(expected, key=lambda stored: "reason" in stored)
        assert all(stored.items() <= record.items() for stored, record in zip(usable_first, records, strict=True))


def test_every_kind_of_kept_corpus_opens_whole():
    assert_opens_whole(EXPECTED["imports"])


def test_an_audit_lists_a_kept_corpus_s_skipped_records():
    (row,) = zoe.audit("answers", "position").tables["skipped"]
    assert (row["reason"], row["count"], row["examples"]) == ("unanswerable", 1, ["qa0_q#1"])


def assert_audited_with(corpus, guideline, dismissed):
    finding = zoe.audit(corpus, "lexical", word="like")
    (sentence,) = finding.tables["guideline"]
    assert guideline in sentence.values()
    assert list(finding.settings["dismissed"]) == dismissed


def test_a_kept_corpus_has_its_choices(home, call):
    assert_audited_with("chats", "Ask what they like.", ["film"])
    call("data", "set", "chats", "--dismiss", "song")  # which writes back all that it has read
    choices = surface.read_json(home / "imports" / "chats" / "choices.json")
    assert (choices["guideline"], choices["dismissed"]) == ("Ask what they like.", ["film", "song"])


def test_a_corpus_that_is_not_kept_has_its_choices(home, call):
    shutil.copytree(surface.STORED / "format-1-choices", home, dirs_exist_ok=True)
    (file,) = (home / "choices").iterdir()
    stored = surface.read_json(file)
    assert_audited_with("demo-dialogues", "Ask what they like.", ["film", "song"])
    assert zoe.audit("demo-dialogues", "order").settings["goals"] == dict(stored["goals"])
    call("data", "set", "demo-dialogues", "--restore", "film")
    assert surface.lost(stored | {"dismissed": ["song"]}, choices := surface.read_json(file)) == []
    assert choices["dismissed"] == ["song"]


def test_a_repair_says_first_what_format_1_lacks(call, tmp_path):
    repaired = zoe.rewrite("chats", "like", ["love"], pos="any")
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="without its original file"):
        repaired.write(tmp_path / "a.json")
    assert not (tmp_path / "a.json").exists()
    arguments = ("--word", "like", "--with", "love", "--pos", "any", "-o", tmp_path / "a.json")
    assert "its other columns" in call("perturb", "rewrite", "chats", *arguments).err
    assert zoe.load(tmp_path / "a.json").source.splits == zoe.load("chats").source.splits


def test_format_2_opens_whole_and_gives_its_files_back(home, tmp_path):
    stored = STORED.with_name("format-2")
    shutil.rmtree(home / "imports")
    shutil.copytree(stored / "imports", home / "imports")
    assert_opens_whole(json.loads((stored / "expected.json").read_text())["imports"])
    for name in ("labels", "chats", "official", "sheets"):
        (original,) = (stored / "imports" / name / "original").iterdir()
        assert zoe.rewrite(name, "like", ["love"], pos="any").replaced
        zoe.rewrite(name, "like", ["love"], pos="any", rate=0).write(tmp_path / original.name)
        for file in original.iterdir() if original.is_dir() else [original]:
            assert (tmp_path / file.relative_to(original.parent)).read_bytes() == file.read_bytes()


def test_format_3_opens_with_its_batches_and_gives_their_files_back(home, tmp_path, call):
    stored = STORED.with_name("format-3")
    shutil.copytree(stored / "imports", home / "imports", dirs_exist_ok=True)
    assert_opens_whole(json.loads((stored / "expected.json").read_text())["imports"])
    assert [tuple(batch.values()) for batch in call("data", "show", "weekly", "--json")["batches"]] == [
        ("week1", "week1.csv", 2, 0, "v1.txt"),
        ("week2", "week2.csv", 1, 2, "v1.txt"),
        ("week3", "week3.jsonl", 1, 0, "v2.txt"),
    ]
    arguments = ("--word", "like", "--with", "love", "--pos", "any", "--rate", "0", "-o", tmp_path / "out")
    call("perturb", "rewrite", "weekly", *arguments)
    written = {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    assert written == {file.name: file.read_bytes() for file in stored.glob("**/original/*")}
