"""A model's outputs as people have them: a table, lines, JSON, a batch API's output or lm-eval's samples."""

import io
import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.contents import Contents
from zoe.corpora.files.json_file import tables_in
from zoe.corpora.files.members import Member, members_of
from zoe.corpora.files.table import NO_FILE_HINTS, FileHints, SourceTable
from zoe.corpora.predictions import lm_eval
from zoe.corpora.predictions.batches import is_batch, read_batch
from zoe.corpora.predictions.columns import may_lack_a_header, outputs_in_document, outputs_in_table
from zoe.corpora.predictions.lines import outputs_in_lines
from zoe.corpora.predictions.outputs import FileOutputs, ModelOutput

_FENCED = re.compile(r"^```[\w ]*\r?\n(.*?)^```\s*$", re.MULTILINE | re.DOTALL)
_FENCE_WITHIN = 2000  # bytes, of which a chat model's preamble may take some


@dataclass(frozen=True)
class Predictions:
    name: str
    rows: list[tuple[str, str]]  # id and prediction, in the file's order. A call that failed has a blank.
    guessed_column: str | None = None  # whose name doesn't say that it is a model's, beside others that may be
    path: str = ""  # as it was given
    has_ids: bool = True  # without, the rows stand in the order of what they answer, and each id is empty
    notes: tuple[str, ...] = ()  # on how the file was read
    outputs: tuple[ModelOutput, ...] = field(default=(), repr=False)  # the rows, with what else they say


def read_predictions(source: str | os.PathLike[str], hints: FileHints = NO_FILE_HINTS) -> Predictions:
    """Of a file, or of a folder or an archive of them."""
    path = Path(os.path.expanduser(source))
    if not os.fspath(source) or not (os.path.isfile(path) or os.path.isdir(path)):
        raise InputError(f"There is no file '{os.fspath(source)[:200]}'. It needs the columns id and prediction.")
    files, tables = _read(path, hints)
    if not files and hints.header_row is None and any(map(may_lack_a_header, tables)):
        files = _read(path, replace(hints, no_header=True))[0]
    if not files:
        listed = f" Its columns are: {', '.join(name[:40] for name in tables[0].columns[:30])}." if tables else ""
        raise InputError(f"{path.name} needs rows with the columns id and prediction.{listed}")
    has_ids = any(file.has_ids for file in files)
    files = [file for file in files if file.has_ids == has_ids]  # a folder may hold a log or a note, too
    outputs = [output.tidied() for file in files for output in file.outputs]
    if not has_ids:
        outputs = [replace(output, id="") for output in outputs]
    return Predictions(
        path.name,
        [(output.id, output.text) for output in outputs],
        next(filter(None, (file.guessed_column for file in files)), None),
        os.fspath(source),
        has_ids,
        (*(note for file in files for note in file.notes), *_on_failures(outputs, path.name)),
        tuple(outputs),
    )


def _read(path: Path, hints: FileHints) -> tuple[list[FileOutputs], list[SourceTable]]:
    files, tables, samples = [], list[SourceTable](), {}
    for member in members_of(path):
        member = replace(_unfenced(member, hints), named_encoding=hints.encoding)
        found = [outputs_in_lines(member, hints)]
        if not found[0]:
            contents = Contents(hints)
            contents.add(member)
            items = _json_items(contents)
            if any(map(lm_eval.is_summary, items)):
                continue
            if items and all(map(lm_eval.is_sample, items)):
                samples[member.name] = items
                continue
            found = [read_batch(items, member.name)] if is_batch(items) else _in_contents(contents, tables)
        for file in filter(None, found):
            files.append(replace(file, outputs=[replace(output, file=member.name) for output in file.outputs]))
    if samples:
        return [lm_eval.read_samples(samples)], tables
    return [file for file in files if file.outputs], tables


def _json_items(contents: Contents) -> list[Any]:
    """The lines of JSON Lines, or the items of a list. A file of one line is a document."""
    for document in contents.documents:
        return document.content if isinstance(document.content, list) else [document.content]
    return [row.item for table in contents.tables if table.layout.format == "json_lines" for row in table.read()]


def _in_contents(contents: Contents, seen: list[SourceTable]) -> list[FileOutputs | None]:
    """Its tables are added to `seen`."""
    tables = [*contents.tables, *contents.other_sheets]
    for document in contents.documents:
        if found := outputs_in_document(document.content):
            return [found]
        tables += tables_in(document)
    seen += tables
    return list(map(outputs_in_table, tables))


def _on_failures(outputs: list[ModelOutput], name: str) -> list[str]:
    """Without those that were tried again."""
    answered = {output.id for output in outputs if output.id and output.text}
    failures = Counter(output.failure for output in outputs if output.failure and output.id not in answered)
    notes = []
    if failures:
        listed = ", ".join(f"{count:,} {failure}" for failure, count in failures.items())
        notes.append(f"Of the calls in {name}, {listed}. Those count as missing, and not as wrong.")
    if cut_off := sum(output.is_cut_off and not output.failure for output in outputs):
        notes.append(f"In {name}, {cut_off:,} of {len(outputs):,} replies end at the limit on tokens.")
    return notes


def _unfenced(member: Member, hints: FileHints) -> Member:
    """A chat model puts its table between Markdown's fences. One that opens inside a cell is that cell's text."""
    before, fence, _ = member.head(_FENCE_WITHIN).partition(b"```")
    if not fence or member.suffix in (".xlsx", ".parquet") or any(mark in before for mark in (b'"', b"{", b"\t")):
        return member
    member.require_fits_in_memory()
    decoded = replace(member, named_encoding=hints.encoding)
    with decoded.open_text() as file:
        text = file.read()
    fenced = _FENCED.search(text)
    if fenced is None:
        return member
    # The lines keep their numbers, for messages and for the header's row.
    content = ("\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]).encode(decoded.encoding)
    return replace(member, open_raw=lambda: io.BytesIO(content))
