"""A value for each record, and the names of the columns that every corpus has."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

ANNOTATOR, BATCH, GUIDELINE = "annotator", "batch", "guideline"
ASSISTANT, FILE, LABEL, SPLIT = "assistant", "file", "label", "split"
FOLDER = "folder"  # only where the files lie in several
ALWAYS_THERE = (ANNOTATOR, GUIDELINE, ASSISTANT, FILE, SPLIT)


@dataclass(frozen=True)
class Column:
    name: str  # as `column_names` spells it
    values: Mapping[str, str]  # by the id of a record, skipped ones too. A blank is left out.
    order: tuple[str, ...] = ()  # all its values, the earliest first, where they are dates or batches
    notes: tuple[str, ...] = ()

    def parts(self) -> dict[str, list[str]]:
        """The ids that have each value."""
        ids = defaultdict(list)
        for record, value in self.values.items():
            ids[value].append(record)
        return dict(ids)


@dataclass(frozen=True)
class RecordCells:
    """A column as it was saved: before its spellings are merged, and its dates are read."""

    name: str
    values: Mapping[str, str]
    mixed: int = 0  # the dialogues that have several different values, of which they got the first
    of_several_rows: int = 0  # the dialogues that could
    two_sided: int = 0  # the dialogues whose other rows differ from the assistant's, which count
