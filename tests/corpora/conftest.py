import pytest

import zoe
from tests.corpora.tables import as_csv, as_json_lines, save


@pytest.fixture
def load(tmp_path):
    """Lists become a CSV file, and objects JSON Lines."""

    def from_rows(rows, **hints):
        is_grid = isinstance(rows[0], list)
        return zoe.load(
            save(tmp_path / ("a.csv" if is_grid else "a.jsonl"), (as_csv if is_grid else as_json_lines)(rows)), **hints
        )

    return from_rows
