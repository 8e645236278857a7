"""A column that says when a record was collected takes no role in how its table is read."""

import pytest

from tests.corpora.test_columns import SHAPES, rows_of, turns


def when(week):
    number = int(week[5:])
    return {"batch": number, "week": f"The week of March {number}", "date": f"2026-03-{number:02}", "round": number}


def vaguely_labelled(number, week):
    return [{"text": f"Review {number} of {week} is here.", "category": "AB"[number % 2]}]


def flat_export(number, week):
    return [
        {
            "annotation_id": number,
            "lead_time": 1.5,
            "said": f"Review {number} of {week} is here.",
            "mood": "AB"[number % 2],
        }
    ]


def unnumbered_turns(number, week):
    return [{name: cell for name, cell in row.items() if name != "turn"} for row in turns(number, week)[::-1]]


@pytest.mark.parametrize("shape", [*SHAPES, vaguely_labelled, flat_export, unnumbered_turns])
def test_columns_that_say_when_change_nothing_in_how_a_table_is_read(load, shape):
    def with_weeks(week):
        return when(week) | {"week": f"The week of March {next(days)}"}

    days = (number // 2 for number in range(1000))
    plain = load(rows_of(shape, lambda week: {}))
    for fields in (when, with_weeks):
        dated = load(rows_of(shape, fields))
        assert (dated.read_as, dated.profile, dated.notes) == (plain.read_as, plain.profile, plain.notes)
        assert list(dated.records()) == list(plain.records())
