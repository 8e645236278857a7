"""Where in time a new batch stands among those of a kept corpus: one may be handed in late."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from zoe.core.errors import InputError
from zoe.corpora.columns.cells import cells_of, saved_names
from zoe.corpora.columns.column import FILE
from zoe.corpora.columns.counting import order_of
from zoe.corpora.columns.dates import days_of, look_like_dates
from zoe.corpora.columns.grown import column_of_batches, joined_cells
from zoe.corpora.columns.names import says_time
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import Batch, batches_of
from zoe.corpora.kept.choices import guideline_of
from zoe.text.guideline import Guideline

_Spans = Mapping[str, tuple[date, date]]


class PlaceInTime(NamedTuple):
    goes_before: dict[str, str]  # by the batch's values in the `batch` column that came late
    is_late: bool
    guideline: Guideline | None  # that was in force then


def place_in_time(kept: Corpus, first_label: str, batch: Corpus, label: str, new_ids: Sequence[str]) -> PlaceInTime:
    earlier = batches_of(kept) or [
        Batch(first_label, guideline_of(kept), kept, {name: name for name in kept.usable_ids()})
    ]
    added = Batch(label, None, batch, {record: f"\0{record}" for record in new_ids})  # unlike any id
    before, new = column_of_batches(earlier), column_of_batches([added])
    spans = _spans([*earlier, added], {**before.values, **new.values})
    order, goes_before = list(before.order), dict[str, str]()
    for name in (name for name in new.order if name not in before.order):
        following = _first_after(name, order, spans)
        order.insert(order.index(following) if following else len(order), name)
        goes_before |= {name: following} if following else {}
    holders = {before.values[whole]: held for held in earlier for whole in held.ids.values() if whole in before.values}
    end = max(map(order.index, new.order))
    nearest = next(holders[name] for name in [*order[end::-1], *order] if name in holders)
    return PlaceInTime(goes_before, end < len(order) - 1, nearest.guideline)


def _first_after(name: str, order: Sequence[str], spans: _Spans) -> str | None:
    """Labels are compared in twos, from the latest back, so that weeks may start again in a new year."""
    span = spans.get(name)
    others = [spans[other] for other in order if other in spans]
    if span and any(start <= span[1] and span[0] <= end for start, end in others):
        span = None  # redone records may keep their dates
    following = None
    for other in reversed(order):
        if by_label := order_of(FILE, (name, other)):
            is_earlier = by_label[0] == name
        elif span and other in spans:
            is_earlier = span < spans[other]
        else:
            continue
        if not is_earlier:
            break
        following = other
    return following


def _spans(batches: Sequence[Batch], names: Mapping[str, str]) -> _Spans:
    """The first and the last day of each, by the last batch's first column of dates."""
    corpus = batches[-1].corpus
    for column in filter(says_time, saved_names(corpus)):
        with suppress(InputError):
            cells = cells_of(corpus, column)
            joined = joined_cells(batches, column) if cells and look_like_dates(column, cells.values.values()) else None
            if joined:
                days, found = days_of(set(joined.values.values())), defaultdict(set)
                for record, value in joined.values.items():
                    if value in days and record in names:
                        found[names[record]].add(days[value])
                return {name: (min(dated), max(dated)) for name, dated in found.items()}
    return {}
