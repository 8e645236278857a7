"""The subject of each multiple-choice question: what a column such as `subject` says, or else its file."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from zoe.core.errors import InputError
from zoe.core.records import Skipped
from zoe.corpora.columns.placing import placement_of
from zoe.corpora.columns.remembering import remembered
from zoe.corpora.columns.tables import CorpusTables, tables_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.mapping.clues import ColumnRole
from zoe.corpora.mapping.column_names import likeliest
from zoe.corpora.mapping.traces import Traced

SUBJECT = ColumnRole("subject subject_name | category topic domain task discipline field subdomain | source dataset")


@remembered
def subjects_in(corpus: Corpus) -> Mapping[str, str]:
    """By a record's id. Empty where there are not several. Nobody has asked for it, so a damaged copy is no error."""
    if corpus.whole:
        return subjects_in(corpus.whole)
    with suppress(InputError):
        for subject_at in _groupings(tables_of(corpus)):
            subjects = {record: subject for record, row in _rows(corpus) if (subject := subject_at(row))}
            if len(set(subjects.values())) > 1:
                return subjects
    return {}


def _groupings(tables: CorpusTables) -> Iterator[Callable[[int], str]]:
    sources = [source.table for source in tables.tables]
    if named := likeliest(SUBJECT, (column for table in sources for column in table.columns)):
        yield tables.cells(named[0]).__getitem__
    if len({table.split for table in sources}) < len(sources):  # else the files are only the splits
        yield lambda row: tables.table_at(row).name


def _rows(corpus: Corpus) -> Iterator[tuple[str, int]]:
    """To match records with rows takes as long as to read the rows, and is needless where they are in step."""
    records, trace = list(corpus.records()), corpus.read.trace if isinstance(corpus.read, Traced) else None
    if trace and len(records) == len(trace.ends) == len(trace.indices):
        in_step = zip(records, trace.indices, strict=True)
        return ((record.id, row) for record, row in in_step if not isinstance(record, Skipped))
    return ((record, rows[0]) for record, rows in placement_of(corpus).usable.items() if rows)
