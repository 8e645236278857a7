"""The order of batches that are counted or named after months: week-2 before week-10, and May before June."""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise

from dateutil.parser import parserinfo

from zoe.corpora.columns.column import BATCH, FILE, GUIDELINE
from zoe.corpora.columns.dates import YEAR_LAST, is_day_first, moment_in
from zoe.corpora.columns.names import BATCH_WORDS, PERIOD_WORDS, says_order, says_people, words_in

Numbers = tuple[int, ...]

_PART = re.compile(r"\d{1,18}(?:\.\d{1,18})*|[^\W\d_]+")
_NUMBER, _MONTH = "#", "#month"
_SHORT_FORMS = {"v", "ver", "rev", "b", "main"}
_WITH_A_YEAR = {"w", "cw", "kw", "q"}  # alone, w3 may be a worker
_HOLDS_A_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[-_.](?:0[1-9]|1[0-2])|(?:0[1-9]|1[0-2])[0-3]\d)(?!\d)")
_FILE_ENDINGS = re.compile(r"(?i)(?:\.(?:csv|tsv|txt|xlsx|jsonl?|ndjson|parquet|gz|md|docx))+$")
_HASH = re.compile(r"(?i)(?<![a-z\d])(?![a-z]*\d+(?![a-z\d])|\d*(?:dec|feb))(?=[a-f]*\d)[a-f\d]{6,}(?![a-z\d])")
_COPY_NUMBER = re.compile(r"\(\d+\)")  # a browser adds it to a download's name
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)(?![a-z])")
_SERIES = (
    ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"),
    ("before", "after"),
    ("pre", "post"),
    ("old", "new"),
    ("earlier", "later"),
)
_MONTHS = parserinfo()


def order_of(name: str, values: Collection[str]) -> tuple[str, ...]:
    """Empty unless the values plainly say it. A pilot comes first, and a final round last."""
    if says_people(name) or len(values) < 2 or len({tuple(_HASH.findall(value)) for value in values}) > 1:
        return ()
    words = _telling_words(values)
    pilots = [value for value in values if words[value] == {"pilot"}]
    finals = [value for value in values if words[value] == {"final"} and not _parsed(value)[1]]
    main = [value for value in values if value not in (*pilots, *finals)]
    is_single = len(main) == 1 and (says_order(name) or words[main[0]] == {"main"})
    order = (
        *(pilots if len(pilots) < 2 else _by_numbers(BATCH, pilots)),
        *(main if is_single or not main else _by_words(name, main) or _by_numbers(name, main)),
        *finals[:1],
    )
    return order if len(order) == len(values) else ()


def _telling_words(values: Collection[str]) -> dict[str, set[str]]:
    """Without those that all have, and those like `round`."""
    words = {value: set(words_in(_FILE_ENDINGS.sub("", value))) - BATCH_WORDS for value in values}
    shared = set.intersection(*words.values())
    return {value: found - shared for value, found in words.items()}


def _by_words(name: str, values: Collection[str]) -> tuple[str, ...]:
    """In a column of another kind, `first` and `second` may be classes of travel."""
    if not (says_order(name) or name in (FILE, GUIDELINE) or all(map(says_order, values))):
        return ()
    by_word = {" ".join(words): value for value, words in _telling_words(values).items()}
    series = next((series for series in _SERIES if by_word.keys() <= set(series)), ())
    differ_in_no_number = len({_parsed(value)[1] for value in values}) == 1
    return tuple(by_word[word] for word in series if word in by_word) if differ_in_no_number else ()


def _by_numbers(name: str, values: Collection[str]) -> tuple[str, ...]:
    """Empty unless the values differ only in their numbers, and they or the name say that those count batches."""
    parsed = {value: _parsed(value) for value in values}
    patterns = {pattern for pattern, _ in parsed.values()}
    if len(patterns) != 1 or not all(numbers for _, numbers in parsed.values()):
        return ()
    (pattern,) = patterns
    keys = {value: numbers for value, (_, numbers) in parsed.items()}
    if all(map(YEAR_LAST.search, keys)) and all(any(map(_is_year, numbers)) for numbers in keys.values()):
        return _by_their_dates(keys)
    if not (says_order(name) or _say_order(pattern, keys)):
        return ()
    is_weeks = not {"week", "wk"}.isdisjoint([*pattern, *words_in(name)])
    keys = _over_new_year(keys, 12) if _MONTH in pattern else _over_new_year(keys, 53) if is_weeks else keys
    return tuple(sorted(keys, key=lambda value: (keys[value], value)))


def _parsed(value: str) -> tuple[tuple[str, ...], Numbers]:
    """Its words with the places of its numbers, and those numbers: a year first, and then a month."""
    pattern, numbers, months = [], list[int](), []
    plain = _ORDINAL_ENDING.sub("", _FILE_ENDINGS.sub("", value).casefold())
    bare = _COPY_NUMBER.sub("", plain)
    for part in _PART.findall(bare if any(map(str.isdecimal, bare)) else plain):
        if part[0].isdecimal():
            pattern.append(_NUMBER)
            numbers += map(int, part.split("."))
        elif month := _MONTHS.month(part):
            pattern.append(_MONTH)
            months.append(month)
        else:
            pattern.append(part)
    if months and len(numbers) == 1 and re.fullmatch(r"[^\W\d]{3}-\d\d", value):  # Excel's Mar-26
        return tuple(pattern), (*numbers, *months)
    years = list(filter(_is_year, numbers))
    return tuple(pattern), (*years, *months, *(number for number in numbers if not _is_year(number)))


def _is_year(number: int) -> bool:
    return 1990 <= number < 2100


def _say_order(pattern: tuple[str, ...], keys: Mapping[str, Numbers]) -> bool:
    counted = {word for word, after in pairwise(pattern) if after == _NUMBER}
    counting = counted & (BATCH_WORDS | PERIOD_WORDS | _SHORT_FORMS)
    leading = pattern[: min(map(pattern.index, counting), default=0)].count(_NUMBER)  # as a job's number
    leads = {tuple(number for number in numbers[:leading] if not _is_year(number)) for numbers in keys.values()}
    if _MONTH in pattern or (counting and len(leads) == 1):
        return True
    has_years = all(_is_year(numbers[0]) for numbers in keys.values())
    return (has_years and bool(counted & _WITH_A_YEAR)) or all(map(_HOLDS_A_DATE.search, keys))


def _over_new_year(keys: Mapping[str, Numbers], in_a_year: int) -> dict[str, Numbers]:
    """Without years, a collection from November to February leaves most of the year empty in the middle."""
    known = sorted({numbers[0] for numbers in keys.values()})
    gaps = (before for before, after in pairwise(known) if after - before > in_a_year / 2)
    last = next(gaps, 0) if known[-1] <= in_a_year and known[0] + in_a_year - known[-1] <= in_a_year / 4 else 0
    return {value: (int(numbers[0] <= last), *numbers) for value, numbers in keys.items()}


def _by_their_dates(values: Collection[str]) -> tuple[str, ...]:
    """As in the names of files."""
    day_first = is_day_first(values)
    dates = {value: found[0] for value in values if (found := YEAR_LAST.search(value))}
    moments = {value: moment for value, text in dates.items() if (moment := moment_in(text, day_first=bool(day_first)))}
    return () if day_first is None or len(moments) < len(values) else tuple(sorted(moments, key=moments.__getitem__))
