"""Cells as people save them: their spellings, their dates and their order."""

import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

from zoe.corpora.columns.column import RecordCells
from zoe.corpora.columns.tidying import tidied


def column(name, values, copies=60):
    cells = list(values) * copies
    random.Random(0).shuffle(cells)
    return tidied(RecordCells(name, {str(record): cell for record, cell in enumerate(cells)}))


def test_spellings_are_one_value_with_a_note():
    found = column("team", ["Ann", "Ann", "ann", "ANN", "3", "3.0", "007", "7"])
    assert Counter(found.values.values()) == {"Ann": 240, "3": 120, "007": 60, "7": 60}
    assert len(found.notes) == 1 and "'Ann' and" in found.notes[0]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("batch", "1 2 10"),
        ("Batch ID", "007 8 0010"),
        ("tag", "week-2 Week_3 week10"),
        ("tag", "2025-W52 2026-W05 2026-W10"),
        ("tag", "2025-12 2026-01 2026-10"),
        ("tag", "Q4-2025 Q1-2026"),
        ("guideline", "v1 v1.9 v1.10 v2"),
        ("tag", "b1 b2 b10"),
        ("tag", "April May June"),
        ("month", "Nov Dec Jan Feb"),
        ("month", "Jan Feb Mar Apr Oct"),
        ("tag", "Dec-25 Jan-26"),
        ("tag", "December_2025 January_2026"),
        ("week", "51 52 1 2"),
        ("week", "1 2 40"),
        ("round", "pilot r1 r2"),
        ("batch", "pilot round_1 round_2 final"),
        ("batch", "pilot1 pilot2 main final_round"),
        ("batch", "first second third fourth"),
        ("batch", "1st 2nd 3rd 10th"),
        ("phase", "before after"),
        ("file", "chats_old.csv chats_new.csv"),
        ("file", "pilot.csv main1.csv main2.csv"),
        ("file", "week1(3).csv week2.csv"),
        ("file", "log_30dec2026.csv log_02jan2027.csv"),
        ("file", "log_2026-02-28.csv log_2026-03-01.jsonl"),
        ("file", "log_28-02-2026.csv log_01-03-2026.csv"),
        ("tag", "28/02/2026 01/03/2026"),
        ("tag", "02/28/2026 03/01/2026 1/2/2027"),
        ("tag", "02.03.2026 01.04.2026"),
        ("tag", "9-Mar-26 2-Apr-26"),
        ("tag", "2026-03-02T09:00 2026-03-02T15:00"),
    ],
)
def test_batches_and_dates_have_an_order(name, values):
    found = column(name, values.split())
    assert (found.order, found.notes) == (tuple(values.split()), ())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("annotator", "1 2 3"),
        ("annotator", "April May June"),
        ("worker_id", "b1 b2"),
        ("tag", "worker_3 worker_10"),
        ("tag", "w1 w2"),
        ("tag", "Maria_1_22 Mark_2_33"),
        ("batch", "A B C"),
        ("batch", "b3f1a2 b2f9a7"),
        ("batch", "old new other"),
        ("class", "first second"),
        ("status", "draft final"),
        ("file", "export(1).csv export(2).csv"),
        ("file", "job77_week1.csv job12_week2.csv"),
        ("file", "week2_final.csv week3.csv"),
        ("batch", "3f9a1 77c2e"),
        ("batch_size", "16 32"),
        ("level", "a1 b1 b2"),
        ("guideline", "movie-tickets-1 movie-tickets-2"),
        ("file", "train-00000-of-00002.parquet train-00001-of-00002.parquet"),
        ("customer", "1772445600 1772532000"),
        ("lead_time", "45000.5 46000.5"),
        ("zip", "46083 46090"),
    ],
)
def test_other_values_have_none(name, values):
    found = column(name, values.split())
    assert (found.order, set(found.values.values())) == ((), set(values.split()))


@pytest.mark.parametrize("values", [["03/04/2026", "05/04/2026"], ["13/04/2026", "04/13/2026"]])
def test_dates_whose_day_and_month_the_column_leaves_open_have_no_order(values):
    found = column("date", [f"{value} 10:0{minute}" for value in values for minute in range(3)])
    assert (found.order, set(found.values.values())) == ((), set(values))
    assert "its day or its month first" in found.notes[0]


WRITTEN = {
    "iso": datetime.isoformat,
    "zoned": lambda moment: f"{moment.isoformat()}.123+02:00",
    "utc": lambda moment: f"{moment} UTC",
    "day first": "{:%d/%m/%Y %H:%M}".format,
    "month first": "{:%m/%d/%y %I:%M %p}".format,
    "mail": "{:%a, %d %b %Y %H:%M:%S} GMT".format,
    "mturk": "{:%a %b %d %H:%M:%S PST %Y}".format,
    "words": "{:%B %d, %Y at %H:%M}".format,
    "compact": "{:%Y%m%d}".format,
    "seconds": lambda moment: str((moment - datetime(1970, 1, 1)).total_seconds()),
    "milliseconds": lambda moment: str((moment - datetime(1970, 1, 1)) // timedelta(milliseconds=1)),
    "excel": lambda moment: str((moment - datetime(1899, 12, 30)) / timedelta(days=1)),
}


def moments(days, a_day):
    return [datetime(2026, 3, 2, 9) + timedelta(days=day, minutes=n) for day in range(days) for n in range(a_day)]


@pytest.mark.parametrize("way", WRITTEN)
def test_timestamps_are_put_together_however_they_are_written(way):
    found = column("SubmitTime", map(WRITTEN[way], moments(21, 10)), copies=1)
    assert found.order == ("week of 2026-03-02", "week of 2026-03-09", "week of 2026-03-16")
    assert set(Counter(found.values.values()).values()) == {70}
    assert found.notes == ("The dates in 'SubmitTime' were put together by week, since each has too few records.",)


@pytest.mark.parametrize(
    ("days", "a_day", "first", "parts"),
    [(3, 50, "2026-03-02", 3), (90, 2, "2026-03", 3), (21, 3, "week of 2026-03-02", 3), (4, 3, "2026-03-02", 4)],
)
def test_the_finest_unit_with_enough_records_is_taken_or_else_one_with_a_few_parts(days, a_day, first, parts):
    found = column("when", map(str, moments(days, a_day)), copies=1)
    assert (found.order[0], len(found.order)) == (first, parts)


def test_a_day_is_one_value_however_it_was_saved():
    assert column("date", ["46083", "2026-03-02 00:00:00", "46090"]).order == ("2026-03-02", "2026-03-09")


@pytest.mark.parametrize("values", [["week-1", "week-2"], ["2026-03-02", "2026-03-09"]])
def test_a_mark_for_a_missing_value_costs_no_order(values):
    found = column("batch", [*values * 10, "n/a"])
    assert (found.order, set(found.values.values())) == (tuple(values), set(values))
    assert "'n/a'" in found.notes[0]
