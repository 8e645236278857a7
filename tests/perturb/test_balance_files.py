"""A repair of passages reads and writes every kind of file, and refuses what it can't."""

import csv
import gzip
import io
import json
import tracemalloc
import zipfile

import pandas as pd
import pytest

import zoe
from tests.corpora.tables import as_csv, as_json_lines, as_xlsx, save
from tests.perturb.layouts import LAYOUTS, records, table
from tests.perturb.test_balance import moved, repaired_rows, spelt
from zoe.corpora.kept import imports

MADE = records(12, [4], style="brackets")
ROWS = list(map(LAYOUTS["objects"], MADE))


def parsed(rows):
    lists = ("contexts", "evidence_index", "version")
    return [row | {name: json.loads(str(row[name])) for name in lists} for row in rows]


def as_parquet(rows):
    pd.DataFrame(rows).to_parquet(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "write", "read"),
    [
        ("mine.jsonl.gz", lambda rows: gzip.compress(as_json_lines(rows).encode()), None),
        ("wide.jsonl", lambda rows: as_json_lines(rows).encode("utf-16"), None),
        ("mine.parquet", as_parquet, None),
        ("mine.xlsx", lambda rows: as_xlsx(data=spelt(rows, json.dumps)), parsed),
        ("mine.csv", lambda rows: as_csv(spelt(rows, json.dumps), delimiter=";"), parsed),
    ],
)
def test_every_format_gets_the_same_repair(name, write, read, tmp_path):
    repair = zoe.repair(save(tmp_path / name, write(ROWS)))
    repair.write(written := tmp_path / f"new-{name}")
    found = [row.cells if row.item is None else row.item for row in zoe.load(written).tables[0].table.read()]
    assert (read(found) if read else found) == repaired_rows(ROWS) == list(map(LAYOUTS["objects"], moved(MADE, found)))


def test_lists_as_python_prints_them(tmp_path):
    def content(made):
        return as_csv(spelt(list(map(LAYOUTS["objects"], made)), repr), quoting=csv.QUOTE_ALL)

    repair = zoe.repair(save(tmp_path / "mine.csv", content(MADE)))
    assert repair.content(".csv").decode() == content(moved(MADE, repair.rows))


@pytest.mark.slow
def test_a_data_set_keeps_its_splits(tmp_path):
    import datasets

    splits = {"train": datasets.Dataset.from_list(ROWS[:8]), "test": datasets.Dataset.from_list(ROWS[8:])}
    repair = zoe.repair(datasets.DatasetDict(splits))
    repair.write(tmp_path / "new")
    saved = datasets.load_from_disk(tmp_path / "new")
    rows = [*saved["train"], *saved["test"]]
    assert rows == list(map(LAYOUTS["objects"], moved(MADE, rows))) != ROWS
    assert repair.after.source.splits == {"train": 8, "test": 4}


def test_a_chosen_split_is_written_alone(tmp_path):
    rows = [table(record, split="train" if record.number < 8 else "test") for record in MADE]
    repair = zoe.repair(zoe.load(save(tmp_path / "mine.jsonl", as_json_lines(rows)), split="train"))
    assert [json.loads(line)["split"] for line in repair.content(".jsonl").splitlines()] == ["train"] * 8
    assert "Rows left out: 4." in " ".join(repair.notes())


@pytest.mark.parametrize("is_earlier", [False, True])
def test_a_kept_corpus_is_cut_at_its_separator(is_earlier, tmp_path, home):
    def row(record):
        return table(record, record.numbered("{text}", " %% "))

    file = save(tmp_path / "mine.jsonl", as_json_lines(map(row, MADE)))
    imports.keep("mine", zoe.load(file, separator="%%"))
    file.unlink()
    if is_earlier:
        about = json.loads((path := home / "imports" / "mine" / "corpus.json").read_text())
        del about["original"]["separator"], about["original"]["denied"]
        path.write_text(json.dumps(about))
    repair = zoe.repair("mine")
    assert repair.rows == list(map(row, moved(MADE, repair.rows)))
    assert repair.after.figures["biased_share"].value == 0.25


def test_a_cell_that_a_formula_computes_holds_its_row(tmp_path):
    book = zipfile.ZipFile(io.BytesIO(as_xlsx(data=spelt([table(r, evidence_index=0) for r in MADE], json.dumps))))
    with zipfile.ZipFile(file := tmp_path / "mine.xlsx", "w") as changed:
        for name in book.namelist():
            changed.writestr(name, book.read(name).replace(b'"D2" t="n">', b'"D2" t="n"><f>1-1</f>'))
    repair = zoe.repair(file)
    assert repair.counts["held"] == 1 and json.loads(repair.rows[0]["contexts"]) == MADE[0].passages


@pytest.mark.slow
def test_json_lines_are_written_without_being_held(tmp_path):
    rows = [table(record, filler="words " * 10_000) for record in records(400, [4])]
    repair = zoe.repair(file := save(tmp_path / "mine.jsonl", as_json_lines(rows)))
    for name in ("new.jsonl", "new.jsonl.gz"):
        tracemalloc.start()
        repair.write(tmp_path / name)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < file.stat().st_size / 3
    assert gzip.decompress((tmp_path / "new.jsonl.gz").read_bytes()) == (tmp_path / "new.jsonl").read_bytes()


def test_what_cannot_be_repaired_or_written_gets_one_message(tmp_path, call):
    file = save(tmp_path / "mine.jsonl", as_json_lines(ROWS))
    options = [{"question": r.question, "distractors": list(r.claims[1:]), "answer": r.claims[0]} for r in MADE]
    refused = {
        "is an input here": (file, file),
        "End the name with one of": (file, tmp_path / "new.docx"),
        "holds labelled": ("demo-nli", tmp_path / "new.jsonl"),
        "no order to balance": (save(tmp_path / "quiz.jsonl", as_json_lines(options)), tmp_path / "new.jsonl"),
    }
    for message, (corpus, output) in refused.items():
        assert message in call("repair", corpus, "-o", output, code=2).err
    assert file.read_text() == as_json_lines(ROWS) and not list(tmp_path.glob("new*"))


def test_a_file_that_changed_after_it_was_read_is_refused(tmp_path):
    repair = zoe.repair(file := save(tmp_path / "mine.jsonl", as_json_lines(ROWS)))
    save(file, as_json_lines(ROWS[::-1]))
    with pytest.raises(zoe.InputError, match="has changed since it was read"):
        repair.write(tmp_path / "new.jsonl")
