"""Find what a name stands for in one corpus, and give each record its cell."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from zoe.core.errors import InputError
from zoe.core.records import Dialogue, LabelledText, Skipped
from zoe.corpora.columns.annotated import annotation_names, of_annotations
from zoe.corpora.columns.column import ANNOTATOR, ASSISTANT, FILE, FOLDER, GUIDELINE, LABEL, SPLIT, RecordCells
from zoe.corpora.columns.placing import Placement, Provenance, matched, placement_of, quick_placement
from zoe.corpora.columns.tables import tables_of, with_files
from zoe.corpora.corpus import Corpus
from zoe.corpora.documents.evidence import UNANSWERABLE
from zoe.corpora.files.json_file import open_json
from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.mapping.column_names import likeliest, plain_name
from zoe.corpora.mapping.speakers import name_key
from zoe.corpora.official import FORMATS
from zoe.corpora.shapes.dialogues import EMPTY_TURN


def cells_of(corpus: Corpus, name: str) -> RecordCells | None:
    """None where the corpus has no such column."""
    plain = plain_name(name)
    if plain in (ANNOTATOR, GUIDELINE):
        return _of_role(corpus, plain)
    tables = tables_of(corpus)
    column = column_called(name, saved_names(corpus), exactly=plain in (ASSISTANT, FILE, SPLIT, LABEL))
    is_label = column == tables.with_role(LABEL) if column else plain == LABEL
    if is_label and corpus.holds(LabelledText):  # the records have it with its spellings merged, and its classes named
        return RecordCells(column or LABEL, held_by_records(corpus, LABEL))
    if column is None and plain in _WITHOUT_A_COLUMN:
        return _WITHOUT_A_COLUMN[plain](corpus)
    if column is None:
        roles = {plain_name(role): column for source in tables.tables for role, column in source.columns.items()}
        column = column_called(roles.get(plain, name), tables.names)
    if column is None:
        return None
    return _from_tables(corpus, column) if column in tables.names else of_annotations(corpus, column)


def saved_names(corpus: Corpus) -> list[str]:
    return [*tables_of(corpus).names, *annotation_names(corpus)]


def column_called(name: str, names: Sequence[str], *, exactly: bool = False) -> str | None:
    """`batch` also finds `metadata.batch`, if no other field has that name."""
    plain = plain_name(name)
    same = [column for column in names if plain_name(column) == plain]
    fields = [] if exactly else [column for column in names if plain_name(column).endswith(f".{plain}")]
    return same[0] if same else fields[0] if len(fields) == 1 else None


def held_by_records(corpus: Corpus, field: str) -> dict[str, str]:
    values, firsts, blank = {}, dict[tuple[str, str, str], str](), []
    for record in corpus.records_or_outlines():
        if isinstance(record, Skipped):
            continue
        value, dialogue = getattr(record, field, None), getattr(record, "dialogue", None)
        if value and isinstance(value, str) and value.strip():
            values[record.id] = value.strip()
            if dialogue:
                firsts.setdefault((record.split, record.group, dialogue), value.strip())
        elif dialogue:
            blank.append((record.id, (record.split, record.group, dialogue)))
    return values | {record: firsts[dialogue] for record, dialogue in blank if dialogue in firsts}


def _of_role(corpus: Corpus, role: str) -> RecordCells:
    """Audits ask for these unbidden, so the records answer where they can, and a damaged copy is no error."""
    has_field = role in corpus.profile.records.record.__dataclass_fields__
    values = held_by_records(corpus, role) if has_field else {}
    lost = [record for record in corpus.skipped() if record.place and record.reason not in (EMPTY_TURN, UNANSWERABLE)]
    if values and not lost:
        return RecordCells(role, values)
    with suppress(InputError):
        tables = tables_of(corpus)
        named = likeliest(role, tables.names) if not has_field else []
        column = tables.with_role(role) or column_called(role, tables.names) or next(iter(named), None)
        if column and not values:
            cells = _from_tables(corpus, column)
            return RecordCells(role, cells.values, cells.mixed, two_sided=cells.two_sided)
        if column:
            at_place = dict(tables.cells_at(column, {record.place for record in lost}))
            values |= _of_skipped(corpus, ((record.id, at_place.get(record.place, "")) for record in lost))
    return RecordCells(role, values)


def _of_skipped(corpus: Corpus, cells: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Only usable records have unique ids. An id that stands for records with different values is left out."""
    found = defaultdict(set)
    for record, cell in cells:
        found[record].add(cell)
    for record in corpus.usable_ids() if found else ():
        found.pop(record, None)
    return {record: max(same) for record, same in found.items() if len(same - {""}) == 1}


def _from_tables(corpus: Corpus, column: str) -> RecordCells:
    tables = tables_of(corpus)
    cells = tables.cells(column) if corpus.holds(Dialogue) else tables.cells_by_dialogue(column)
    placed = _placed(corpus, column, quick_placement(corpus), cells.__getitem__)
    if placed.mixed and placement_of(corpus) is not quick_placement(corpus):  # it matters which row is the first
        placed = _placed(corpus, column, placement_of(corpus), cells.__getitem__)
    speaker = tables.with_role("speaker")
    if placed.mixed and corpus.holds(Dialogue) and speaker not in (None, column):
        return _of_assistants(corpus, placed, cells, tables.cells(str(speaker)))
    return placed


def _of_assistants(corpus: Corpus, placed: RecordCells, cells: Sequence[str], speakers: Sequence[str]) -> RecordCells:
    """It is the assistant who follows the guideline, so those rows count where they have a value."""
    rows, key_of = placement_of(corpus).usable, lru_cache(maxsize=4096)(name_key)
    counted, two_sided = [], 0
    for dialogue in corpus.dialogues():
        assistants = {key_of(turn.speaker) for turn in dialogue.turns if turn.role == "assistant"}
        filled = [row for row in rows[dialogue.id] if cells[row]]
        chosen = [cells[row] for row in filled if key_of(speakers[row]) in assistants] or [cells[row] for row in filled]
        two_sided += len({key_of(cells[row]) for row in filled}) > len(set(map(key_of, chosen)))
        counted.append((dialogue.id, chosen))
    found = _firsts(placed.name, counted)
    return replace(placed, values={**placed.values, **found.values}, mixed=found.mixed, two_sided=two_sided)


def _placed(corpus: Corpus, name: str, placement: Placement, cell_at: Callable[[int], str]) -> RecordCells:
    cells = _firsts(name, ((record, map(cell_at, rows)) for record, rows in placement.usable.items()))
    skipped = ((record, next(filter(None, map(cell_at, rows)), "")) for record, rows in placement.skipped)
    return RecordCells(name, {**cells.values, **_of_skipped(corpus, skipped)}, cells.mixed, cells.of_several_rows)


def _firsts(name: str, cells_by_record: Iterable[tuple[str, Iterable[str]]]) -> RecordCells:
    values, mixed, of_several_rows, key_of = {}, 0, 0, lru_cache(maxsize=4096)(name_key)
    for record, cells in cells_by_record:
        if filled := list(filter(None, cells)):
            values[record] = filled[0]
        if len(filled) > 1:
            of_several_rows += 1
            mixed += any(cell != filled[0] and key_of(cell) != key_of(filled[0]) for cell in filled)
    return RecordCells(name, values, mixed, of_several_rows)


def _splits(corpus: Corpus) -> RecordCells:
    return RecordCells(SPLIT, _by_split(corpus, {split: split for split in corpus.splits}))


def _by_split(corpus: Corpus, names: Mapping[str, str]) -> dict[str, str]:
    usable = (record for record in corpus.records_or_outlines() if not isinstance(record, Skipped))
    skipped = _of_skipped(corpus, ((record.id, names[record.split]) for record in corpus.skipped()))
    return {record.id: names[record.split] for record in usable} | skipped


def _assistants(corpus: Corpus) -> RecordCells:
    dialogues = corpus.dialogues() if corpus.holds(Dialogue) else ()
    speakers = (
        (dialogue.id, [turn.speaker for turn in dialogue.turns if turn.role == "assistant"]) for dialogue in dialogues
    )
    cells = _firsts(ASSISTANT, speakers)
    return RecordCells(ASSISTANT, cells.values, cells.mixed)


def _files(corpus: Corpus) -> RecordCells:
    tables, documents = tables_of(corpus), with_files(corpus).documents
    names = [source.table.name for source in tables.tables] or [member.name for member in documents]
    if len(names) <= 1:
        return RecordCells(FILE, _by_split(corpus, dict.fromkeys(corpus.splits, names[0])) if names else {})
    if tables.tables:
        is_one_workbook = len({name.partition(", sheet ")[0] for name in names}) == 1
        short = {name: name.partition(", sheet ")[2] if is_one_workbook else name for name in names}
        return _placed(corpus, FILE, quick_placement(corpus), lambda index: short[tables.table_at(index).name])
    by_split = {member.split: member.name for member in documents}
    if len(by_split) == len(documents) and by_split.keys() >= set(corpus.splits):
        return RecordCells(FILE, _by_split(corpus, by_split))
    return _placed(corpus, FILE, matched(corpus, _in_documents(with_files(corpus))), names.__getitem__)


def folders_of(corpus: Corpus) -> dict[str, str]:
    """By each table's name, without the folders that all share or that name a split. Empty unless there are several."""
    names = [source.table.name for source in tables_of(corpus).tables]
    paths = [PurePosixPath(name.partition(", sheet ")[0]).parent.parts for name in names]
    shared = {part for part in next(iter(paths), ()) if all(part in path for path in paths)}
    folders = [
        "/".join(part for part in path if part not in shared and part.lower() not in SPLIT_NAMES) for path in paths
    ]
    return dict(zip(names, folders, strict=True)) if len(set(folders) - {""}) > 1 else {}


def _folders(corpus: Corpus) -> RecordCells | None:
    tables, folders = tables_of(corpus), folders_of(corpus)
    if not folders:
        return None
    return _placed(corpus, FOLDER, quick_placement(corpus), lambda index: folders[tables.table_at(index).name])


def _in_documents(corpus: Corpus) -> Iterator[Provenance]:
    """Each file in an official format is read alone."""
    known = next((known for known in FORMATS.values() if known.label == corpus.format), None)
    if known is None:
        raise InputError(f"Each record of {corpus.name} is a file of its own, so its files make no groups.")
    for index, member in enumerate(corpus.documents):
        file = open_json(member)
        if "doc_data" not in file.content:  # Doc2dial's documents, which its other files refer to
            records = known.load()([file], corpus.hints).records()
            yield from (Provenance(record.id, record.split, (index,)) for record in records)


_WITHOUT_A_COLUMN = {ASSISTANT: _assistants, FILE: _files, FOLDER: _folders, SPLIT: _splits}
