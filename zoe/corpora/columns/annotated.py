"""Label Studio's JSON, where each annotation of a row has its own date and its own choices."""

from collections.abc import Iterator

from zoe.core.records import Skipped
from zoe.corpora.columns.column import RecordCells
from zoe.corpora.columns.placing import placement_of
from zoe.corpora.columns.remembering import remembered
from zoe.corpora.columns.tables import tables_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.mapping.annotations import controls_in, fields_of_annotations
from zoe.corpora.mapping.rows import rows_of


@remembered
def annotation_names(corpus: Corpus) -> list[str]:
    return list(dict.fromkeys(_names(corpus)))


def _names(corpus: Corpus) -> Iterator[str]:
    for source in tables_of(corpus).tables:
        yield from controls_in(source.table)
        for row in source.table.sample:
            yield from (name for _, fields in fields_of_annotations(row.cells) for name in fields)


def of_annotations(corpus: Corpus, name: str) -> RecordCells:
    """A record is told from the others of its row by its annotator."""
    in_rows = [
        [(person, fields.get(name)) for person, fields in fields_of_annotations(row.row.cells)]
        for row in rows_of(tables_of(corpus).tables)
    ]
    rows, values = placement_of(corpus).usable, {}
    for record in corpus.records_or_outlines():
        if not isinstance(record, Skipped):
            annotator = getattr(record, "annotator", None)
            cells = {cell for person, cell in in_rows[rows[record.id][0]] if person in (None, annotator)}
            if len(cells) == 1 and (cell := cells.pop()):
                values[record.id] = cell
    return RecordCells(name, values)
