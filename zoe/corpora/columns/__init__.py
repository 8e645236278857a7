"""What a corpus says about its records beside their text: who wrote each, when, and under which guideline."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from zoe.core.errors import InputError
from zoe.corpora.corpus import Corpus

ANNOTATOR, BATCH, GUIDELINE = "annotator", "batch", "guideline"
ASSISTANT = "assistant"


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


def column_names(corpus: Corpus) -> list[str]:
    """Those that are worth offering, since they put the records into a few parts. The likeliest come first."""
    return [name for name in (ANNOTATOR, GUIDELINE) if len(read_column(corpus, name).parts()) > 1]


def read_column(corpus: Corpus, name: str) -> Column:
    """`annotator` and `guideline` are always there, though they may be blank throughout."""
    if name not in (ANNOTATOR, GUIDELINE):
        raise InputError(f"{corpus.name} has no column '{name}'.")
    return Column(name, {record.id: value for record in corpus.usable() if (value := getattr(record, name, None))})


def batch_column(corpus: Corpus) -> str | None:
    """The column that most likely says when each record was collected."""
    return next((name for name in column_names(corpus) if read_column(corpus, name).order), None)
