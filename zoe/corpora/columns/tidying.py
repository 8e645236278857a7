"""From cells as people save them to a column: one spelling for each value, and an order where they have one."""

from collections import Counter
from collections.abc import Mapping

from zoe.core.errors import InputError
from zoe.corpora.columns.column import ANNOTATOR, ASSISTANT, GUIDELINE, Column, RecordCells
from zoe.corpora.columns.counting import order_of
from zoe.corpora.columns.dates import dating_of
from zoe.corpora.mapping.column_names import likeliest
from zoe.corpora.mapping.sides import sides_note
from zoe.corpora.mapping.speakers import one_spelling, without_zero_fraction

_NEARLY_ALL = 0.9
_FEWEST_TO_TELL = 10
_NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "none", "unknown", "-", "?"}


def tidied(cells: RecordCells) -> Column:
    name, counts = cells.name, Counter(cells.values.values())
    if not counts:
        return Column(name, {}, notes=(f"No record has a value in '{name}'.",))
    if name != ANNOTATOR and (dating := dating_of(name, counts)):
        return Column(name, _relabelled(cells, dating.labels), dating.order, dating.notes)
    _require_groups(cells, len(counts))
    whole = {value: without_zero_fraction(value) for value in counts}
    spelling, notes = one_spelling(map(whole.__getitem__, cells.values.values()), f"value of '{name}'")
    labels = {value: spelling[whole[value]] for value in counts}
    if cells.two_sided:
        notes.append(sides_note(name, cells.two_sided))
    if cells.mixed:
        notes.append(f"Dialogues with several values in '{name}' count under their first: {cells.mixed:,}.")
    order = order_of(name, {label for label in labels.values() if label.casefold() not in _NO_VALUE})
    if order and (missing := sorted(set(labels.values()) - set(order))):
        labels = {value: label for value, label in labels.items() if label not in missing}
        notes.append(f"In '{name}', {' and '.join(map(repr, missing))} was taken for a blank.")
    return Column(name, _relabelled(cells, labels), order, tuple(notes))


def _relabelled(cells: RecordCells, labels: Mapping[str, str]) -> dict[str, str]:
    return {record: labels[value] for record, value in cells.values.items() if value in labels}


def _require_groups(cells: RecordCells, distinct: int) -> None:
    if cells.name in (ANNOTATOR, GUIDELINE):  # audits ask for these unbidden
        return
    if cells.mixed > _NEARLY_ALL * cells.of_several_rows and 2 * cells.mixed > len(cells.values):
        is_speaker = likeliest("speaker", [cells.name])
        way_on = f" To compare the assistants, group by '{ASSISTANT}'." if is_speaker else ""
        raise InputError(
            f"'{cells.name}' changes within nearly every dialogue, so it can't put them in groups.{way_on}"
        )
    if distinct > _NEARLY_ALL * len(cells.values) and distinct >= _FEWEST_TO_TELL:
        raise InputError(
            f"'{cells.name}' is different for nearly every record, so it makes no groups. "
            "Choose a column whose values repeat."
        )
