"""A column of ids under a name that doesn't say so, known by what it holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from zoe.core.errors import InputError
from zoe.corpora.predictions import Predictions

_NUMBERED = re.compile(r"\D*(\d{1,9})(?:\.0+)?")
_FEWEST_ROWS = 5  # fewer may hold each number once by chance


def other_columns(given: Predictions) -> dict[str, list[str]]:
    """Those whose values mostly differ, as ids do even with retries."""
    names = dict.fromkeys(name for output in given.outputs for name in output.cells)
    columns = {name: [output.cells.get(name, "") for output in given.outputs] for name in names}
    return {name: values for name, values in columns.items() if 3 * len(set(values)) > len(values)}


def counted_rows(values: Sequence[str]) -> list[int] | None:
    """From 0, where they hold each row's number once."""
    numbers = [int(found[1]) for found in map(_NUMBERED.fullmatch, values) if found]
    first = min(min(numbers, default=0), 1)
    is_each_once = sorted(numbers) == list(range(first, first + len(values)))
    return [number - first for number in numbers] if is_each_once else None


def shuffled_row_numbers(given: Predictions) -> dict[str, list[str]]:
    """The columns that number the rows, of all files or of each, in another order than they stand in."""

    def is_shuffled(values: list[str]) -> bool:
        by_file = groupby(zip(given.outputs, values, strict=True), key=lambda pair: pair[0].file)
        whole = counted_rows(values)
        counts = [whole] if whole else [counted_rows([value for _, value in rows]) for _, rows in by_file]
        return all(counts) and any(count != sorted(count) for count in counts if count)

    columns = other_columns(given) if len(given.outputs) >= _FEWEST_ROWS else {}
    return {name: values for name, values in columns.items() if is_shuffled(values)}


def with_ids_from(given: Predictions, columns: Mapping[str, list[str]]) -> Predictions:
    """Several columns must agree."""
    (name, ids), *others = columns.items()
    if rivals := [other for other, values in others if values != ids]:
        raise InputError(f"In {given.name}, {name} and {rivals[0]} could each be the id. Name one 'id'.")
    outputs = tuple(replace(output, id=row_id) for output, row_id in zip(given.outputs, ids, strict=True))
    return replace(
        given,
        rows=[(output.id, output.text) for output in outputs],
        outputs=outputs,
        has_ids=True,
        notes=(*given.notes, f"The ids of {given.name} were read from the column '{name}'."),
    )
