"""The synthetic dialogues tell the story that their script plants."""

import gzip
import json
import runpy

import pytest

import zoe
from tests.builders import ROOT

DATA = ROOT / "data"


def unpacked(folder):
    return json.loads(gzip.decompress((folder / "dialogues.json.gz").read_bytes()))


def weeks(tmp_path, *numbers):
    names, path = [f"week-{number}" for number in numbers], tmp_path / f"weeks-{numbers[0]}-{numbers[-1]}.json"
    path.write_text(json.dumps([chat for chat in unpacked(DATA / "demo-dialogues") if chat["batch"] in names]))
    return path


def test_the_script_writes_the_files_that_ship(tmp_path):
    script = runpy.run_path(str(DATA / "make_demo_dialogues.py"))
    script["write_dialogues"](tmp_path)
    script["write_responses"](tmp_path)
    assert unpacked(tmp_path) == unpacked(DATA / "demo-dialogues")
    for shipped in (DATA / "demo-priming" / "responses.csv", *(DATA / "demo-dialogues").glob("*.md")):
        assert (tmp_path / shipped.name).read_bytes() == shipped.read_bytes()


@pytest.mark.slow
def test_one_assistant_carries_on_under_the_revised_guideline_until_the_last_week(tmp_path):
    for numbers, named in (((1, 2, 3), []), ((4, 5, 6), ["synthetic-3"])):
        finding = zoe.audit(weeks(tmp_path, *numbers), "lexical", by="annotator")
        assert [row["group"] for row in finding.tables["by"] if row["is_worse"]] == named
    last = zoe.audit(weeks(tmp_path, 6), "lexical", against=weeks(tmp_path, 5))
    assert (last.verdict, last.advice) == ("better", "keep")
