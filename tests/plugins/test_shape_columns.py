"""The records of a shape from outside the package are matched to their rows by their ids."""

from dataclasses import replace

import pytest

import zoe
from tests.corpora.tables import as_csv, save
from zoe.core import registry
from zoe.corpora.columns import read_column
from zoe.corpora.kept import imports

pytestmark = pytest.mark.usefixtures("toys")

ROWS = [["id", "riddle", "solution", "batch"], [1, "Keys?", "piano", 1], [2, "Runs?", "", 1], [1, "Wet?", "sea", 2]]


def test_its_records_have_their_rows_cells(tmp_path):
    corpus = zoe.load(save(tmp_path / "a.csv", as_csv(ROWS)))
    imports.keep("mine", corpus)
    for opened in (corpus, zoe.load("mine")):
        assert read_column(opened, "batch").values == {"1": "1", "2": "1", "1~2": "2"}


def test_a_reader_that_drops_one_of_two_rows_with_an_id_is_refused(tmp_path, monkeypatch):
    import toy_shape

    def without_the_first(tables, hints):
        reading = toy_shape.read(tables, hints)
        return replace(reading, records=list(reading.records())[1:].__iter__)

    monkeypatch.setattr(toy_shape, "SHAPE", replace(toy_shape.SHAPE, target=without_the_first))
    registry.look_again()
    with pytest.raises(zoe.InputError, match=r"can't be matched to the rows.*an id of its own"):
        read_column(zoe.load(save(tmp_path / "a.csv", as_csv(ROWS))), "batch")
