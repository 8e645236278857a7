import io
import shutil
import zipfile
from pathlib import Path

import pytest

import zoe
from tests.corpora.batches import HEADER, export, rows_of, talks
from tests.corpora.tables import as_csv, as_json_lines, as_objects, save
from zoe.audits.repaired import audit_repaired
from zoe.corpora.kept import appending, imports
from zoe.corpora.kept.batches import batches_of

REWRITE = ("perturb", "rewrite", "weekly", "--word", "prefer", "--with", "want", "--pos", "any")


def keep(first, *later):
    imports.keep("weekly", zoe.load(first))
    for path in later:
        appending.append("weekly", zoe.load(path))


def answers(path, numbers):
    rows = [
        (f"Town {n} has {n} mills. Its river is wide. Its fair is in May. It is old.", "How many mills?", f"{n} mills")
        for n in numbers
    ]
    return save(path, as_csv([("passage", "question", "answer"), *rows]))


def test_a_rewrite_gives_each_batch_in_its_own_layout(tmp_path, call):
    second = save(tmp_path / "week2.jsonl", as_json_lines(as_objects([HEADER, *rows_of(talks(4, 1))])))
    originals = [export(tmp_path / "week1.csv", talks(6, 0)), second]
    keep(*originals)
    assert call(*REWRITE, "-o", tmp_path / "out", "--json")["replaced"] == 20
    written = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert written == {path.name: path.read_bytes().replace(b"prefer", b"want") for path in originals}
    assert "folder or a .zip" in " ".join(call(*REWRITE, "-o", tmp_path / "one.csv", code=2).err.split())
    assert not (tmp_path / "one.csv").exists()


def test_records_that_come_out_twice_are_announced_and_audited_once(tmp_path):
    keep(export(tmp_path / "a" / "all.csv", talks(6, 0)), export(tmp_path / "b" / "all.csv", talks(10, 0)))
    repaired = zoe.rewrite("weekly", "prefer", ["want", "need"], pos="any")
    with pytest.warns(UserWarning, match="6 in batch-2/all.csv. batch-2/all.csv holds every record once"):
        repaired.write(tmp_path / "out.zip")
    assert zipfile.ZipFile(tmp_path / "out.zip").namelist() == ["batch-1/all.csv", "batch-2/all.csv"]
    assert audit_repaired(repaired, "lexical").source.records == 10


def test_a_batch_that_was_kept_without_its_file_is_written_too(tmp_path, home):
    shutil.copytree(Path(__file__).parents[1] / "stored" / "format-1" / "imports", home / "imports")
    appending.append("chats", zoe.load(export(tmp_path / "week2.csv", talks(4, 1))))
    repaired = zoe.rewrite("chats", "prefer", ["want"], pos="any")
    assert len(zipfile.ZipFile(io.BytesIO(repaired.content(".zip"))).namelist()) == 2
    assert "earlier release" in repaired.warnings(".zip")[0]
    assert audit_repaired(repaired, "lexical").source.records == zoe.load("chats").source.records


def test_the_evidence_of_every_batch_is_balanced(tmp_path, call):
    keep(answers(tmp_path / "week1.csv", range(60)), answers(tmp_path / "week2.csv", range(40, 160)))
    result = call("repair", "weekly", "-o", tmp_path / "out", "--json")
    assert (result["before"]["verdict"], result["remaining"]) == ("strong", [])
    assert result["after"]["source"]["records"] == 160
    assert [zoe.load(tmp_path / "out" / f"week{week}.csv").source.records for week in (1, 2)] == [60, 120]

    repaired = zoe.repair("weekly")
    assert "20 in week2.csv" in repaired.notes()[-1]
    assert [repaired.keep(), repaired.keep()] == ["weekly-repaired"] * 2
    copy = zoe.load("weekly-repaired")
    assert [batch.ids for batch in batches_of(copy)] == [batch.ids for batch in batches_of(zoe.load("weekly"))]
    assert zoe.audit(copy, "position").figures == repaired.after.figures
