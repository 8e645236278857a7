"""A column of dates: the day of each value, their order, and days, weeks or months that hold enough records."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from statistics import median
from typing import NamedTuple

from dateutil import parser

from zoe.corpora.columns.names import says_time
from zoe.corpora.mapping.rows import as_number

FEWEST_IN_A_PART = 50
_A_FEW_PARTS = 3
_LEAST_SHARE_DATED = 0.9
_SAMPLED = 50

YEAR_LAST = re.compile(r"(?<![\d./:-])(\d{1,2})([./-])(\d{1,2})\2(?:\d{4}|\d\d)(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}([./-])\d\d?\1\d\d?")
_WITH_A_MONTH = re.compile(r"(?i)(?=.*\d\D+\d\d).*(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*")
_CLOCK = re.compile(r"(?i)(?:T|,?\s+(?:at\s+)?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\.?)?")
_ZONE = re.compile(r"\s*(?:Z|[A-Z]{3,4})?(?:[+-]\d\d?:?(?:\d\d)?)?(?: \(.*\))?(?=\s|$)")
_EPOCH, _EXCEL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)

_UNITS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: f"week of {day - timedelta(days=day.weekday())}",
    "month": lambda day: day.isoformat()[:7],
}


class Dating(NamedTuple):
    labels: Mapping[str, str]  # by a value as it was saved. One that is no date is left out.
    order: tuple[str, ...]
    notes: tuple[str, ...]


def look_like_dates(name: str, values: Collection[str]) -> bool:
    sample = list(values)[:: len(values) // _SAMPLED + 1]
    dated = sum(_day(value, False, says_time(name)) is not None for value in sample)
    return 2 * dated >= len(sample) > 0


def dating_of(name: str, counts: Mapping[str, int]) -> Dating | None:
    """`counts` has the number of records with each value. None unless nearly all of them are dates."""
    if not look_like_dates(name, counts):
        return None
    day_first, may_be_numbers = is_day_first(counts), says_time(name)
    day_of = cache(partial(_day, day_first=bool(day_first), may_be_number=may_be_numbers))
    days = {value: day for value in counts if (day := day_of(_without_clock(value)))}
    undated = [value for value in counts if value not in days]
    left_out = sum(counts[value] for value in undated)
    if left_out > (1 - _LEAST_SHARE_DATED) * sum(counts.values()):
        return None
    notes = []
    if undated:
        notes.append(f"In '{name}', records without a date were left out: {left_out:,}, as with '{undated[0][:40]}'.")
    if day_first is None:
        unclear = next(value for value in counts if YEAR_LAST.search(value))
        notes.append(
            f"In '{name}', '{unclear}' may have its day or its month first, so the dates have no order. "
            "Write them as 2024-12-31."
        )
        return Dating({value: _without_clock(value) for value in days}, (), tuple(notes))
    if median(counts[value] for value in days) >= FEWEST_IN_A_PART:
        return _as_they_are(days, counts, day_first, tuple(notes))
    unit = _unit_for(days, counts)
    label_of = cache(_UNITS[unit])
    labels = {value: label_of(day) for value, day in days.items()}
    order = tuple(sorted(set(labels.values())))
    if len(order) < len(labels):
        notes.append(f"The dates in '{name}' were put together by {unit}, since each has too few records.")
    return Dating(labels, order, tuple(notes))


def days_of(values: Collection[str]) -> dict[str, date]:
    """Of those that are dates. None is, where a day can't be told from a month."""
    day_first = is_day_first(values)
    day_of = cache(partial(_day, day_first=bool(day_first), may_be_number=True))
    return {} if day_first is None else {value: day for value in values if (day := day_of(_without_clock(value)))}


def is_day_first(values: Collection[str]) -> bool | None:
    """None where the whole column leaves it open, or has it both ways."""
    dates = {(int(found[1]), found[2], int(found[3])) for found in map(YEAR_LAST.search, values) if found}
    day_first, month_first = any(first > 12 for first, _, _ in dates), any(second > 12 for _, _, second in dates)
    if day_first != month_first:
        return day_first
    if day_first or not all(mark == "." or first == second for first, mark, second in dates):
        return None
    return bool(dates)


def _as_they_are(
    days: Mapping[str, date], counts: Mapping[str, int], day_first: bool, notes: tuple[str, ...]
) -> Dating:
    """Two spellings of one moment are one. A number, or a clock at midnight, is only how a program saved a day."""
    moments, spellings = {}, dict[datetime, str]()
    for value in sorted(days, key=counts.__getitem__, reverse=True):
        moment = moments[value] = _moment(value, day_first, True) or datetime.combine(days[value], time())
        is_as_typed = as_number(value) is None and (moment.time() != time() or value == _without_clock(value))
        spellings.setdefault(moment, value if is_as_typed else str(moment).removesuffix(" 00:00:00"))
    labels = {value: spellings[moment] for value, moment in moments.items()}
    return Dating(labels, tuple(spellings[moment] for moment in sorted(spellings)), notes)


def _unit_for(days: Mapping[str, date], counts: Mapping[str, int]) -> str:
    by_day: Counter[date] = Counter()
    for value, day in days.items():
        by_day[day] += counts[value]
    sizes = {unit: Counter[str]() for unit in _UNITS}
    for unit, label_of in _UNITS.items():
        for day, count in by_day.items():
            sizes[unit][label_of(day)] += count
    large = [unit for unit, parts in sizes.items() if len(parts) > 1 and median(parts.values()) >= FEWEST_IN_A_PART]
    few = [unit for unit in reversed(_UNITS) if len(sizes[unit]) >= _A_FEW_PARTS]
    parts = len(sizes[[*large, *few, "day"][0]])
    return next(unit for unit in _UNITS if len(sizes[unit]) == parts)  # one day a week is named by its day


def _without_clock(value: str) -> str:
    """Far fewer days than moments need parsing. The day is the one that was written, in whichever zone."""
    clock = _CLOCK.search(value)
    if clock is None:
        return value
    zone = _ZONE.match(value, clock.end())
    return value[: clock.start()] + value[zone.end() if zone else clock.end() :]


def _day(value: str, day_first: bool, may_be_number: bool) -> date | None:
    moment = _moment(value, day_first, may_be_number)
    return moment.date() if moment else None


def moment_in(value: str, *, day_first: bool) -> datetime | None:
    return _moment(value, day_first, False)


def _moment(value: str, day_first: bool, may_be_number: bool) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d+(?:\.\d+)?(?:[eE]\+?\d+)?", value):
            return _numbered_moment(float(value)) if may_be_number else None
        is_year_last = bool(YEAR_LAST.search(value))
        if len(value) < 80 and (is_year_last or _YEAR_FIRST.match(value) or _WITH_A_MONTH.fullmatch(value)):
            with warnings.catch_warnings(action="ignore"):  # about time zones' names
                return parser.parse(value, dayfirst=day_first and is_year_last, ignoretz=True, default=_EPOCH)
    return None


def _numbered_moment(number: float) -> datetime | None:
    """As Excel counts days, as 20260302, or in seconds or their thousandths since 1970. Each from about 1995."""
    if 35_000 <= number < 73_000:
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    if 19_950_000 <= number < 21_000_000:
        return datetime.strptime(str(int(number)), "%Y%m%d")
    seconds = (number / 1000**power for power in range(4))
    return next((_EPOCH + timedelta(seconds=second) for second in seconds if 8e8 <= second < 4e9), None)
