"""A kept corpus that grew batch by batch."""

from collections.abc import Mapping
from dataclasses import dataclass

from zoe.corpora.corpus import Corpus
from zoe.text.guideline import Guideline


@dataclass(frozen=True)
class Batch:
    name: str
    guideline: Guideline | None  # that it was collected under
    corpus: Corpus  # its own file, kept as a corpus is
    ids: Mapping[str, str]  # of its records in the whole, by their ids in `corpus`. Those there before are left out.


def batches_of(corpus: Corpus) -> list[Batch]:
    """The earliest first. Empty unless a batch was added to it."""
    return []
