"""What a column's name says about its values."""

import re

BATCH_WORDS = frozenset({"batch", "week", "wk", "round", "wave", "sprint", "phase", "iteration", "tranche"})
PERIOD_WORDS = frozenset({"day", "month", "quarter", "year", "version", "revision", "release", "stage", "period"})

_TIME_WORDS = {"date", "time", "timestamp", "datetime", "ts", "epoch", "at", "on", "when", "utc", "day", "week"}
_TIME_WORDS |= {"created", "updated", "submitted", "collected", "sent", "started", "finished", "completed"}
_PEOPLE = {"annotator", "worker", "labeler", "labeller", "rater", "coder", "author", "user", "by", "reviewer"}
_PEOPLE |= {"assistant", "agent", "speaker", "customer", "writer", "participant", "subject", "team", "label"}
_AMOUNTS = {"size", "count", "total", "per", "n", "length", "duration", "lead", "spent", "response", "birth"}


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def says_time(name: str) -> bool:
    found = words_in(name)
    return not _TIME_WORDS.isdisjoint(found) and _AMOUNTS.isdisjoint(found)


def says_batch(name: str) -> bool:
    return _has_any(name, BATCH_WORDS)


def says_order(name: str) -> bool:
    return _has_any(name, BATCH_WORDS | PERIOD_WORDS | {"date"})


def says_people(name: str) -> bool:
    """An annotator may be called April, or b1."""
    return not _PEOPLE.isdisjoint(words_in(name)) and not says_order(name)


def _has_any(name: str, wanted: frozenset[str]) -> bool:
    found = words_in(name)
    return not wanted.isdisjoint(found) and _AMOUNTS.isdisjoint(found)
