"""A corpus's texts as records to rewrite, and their edits as patches for its files."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from zoe.core.records import Dialogue, Span, Turn
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.table import KeyPath, text_of
from zoe.corpora.mapping.rows import Writer
from zoe.corpora.writing import records_only
from zoe.corpora.writing.offsets import Offsets
from zoe.corpora.writing.patched_corpus import PatchedCorpus, TextRow, text_rows
from zoe.corpora.writing.patches import Patches, Removal, TextEdits, put
from zoe.perturb.rewrite import Rewritten
from zoe.text.edits import Edit


class StoredTexts:
    def __init__(self, corpus: Corpus, writer: Writer) -> None:
        self.corpus = corpus
        self._source: Corpus | None = None
        self._all_rows: list[TextRow] = []
        self.records: list[Any]
        if source := corpus.with_files():
            self._source, self._all_rows = text_rows(source, writer)
            self._rows = [row for row in self._all_rows if source.split in (None, row.split)]
            self.records = list(map(_as_dialogue, self._rows))
        else:
            self.records = list(corpus.usable())

    def marked(self, number: int, side: int) -> list[Span]:
        """The spans in one text of a record."""
        if self._source is None:
            return records_only.marked(self.records[number], side)
        said = self._rows[number].texts[side]
        return [
            Span(span.start - said.span.start, span.end - said.span.start)
            for span in self._offsets.spans(number, said.path)
            if said.span.start <= span.start and span.end <= said.span.end
        ]

    def unfollowed(self, results: Sequence[Rewritten[Any]]) -> list[str]:
        if self._source is None:
            return []
        changed = (index for index, result in enumerate(results) if result.replaced)
        return sorted({name for index in changed for name in self._offsets.unfollowed(index)})

    @cached_property
    def _offsets(self) -> Offsets:
        return Offsets([(row.item, {said.path: said.whole for said in row.texts}) for row in self._rows])

    def patched(self, results: Sequence[Rewritten[Any]]) -> PatchedCorpus | None:
        """None for a corpus that was kept without its files."""
        if (source := self._source) is None:
            return None
        patches: dict[str, Patches] = defaultdict(dict)
        for row in self._all_rows:
            if source.split not in (None, row.split):
                patches[row.table][row.number] = Removal()
        for index, (row, result) in enumerate(zip(self._rows, results, strict=True)):
            if not (edits := _edits_by_path(row, result.edits)):
                continue
            wholes = {said.path: said.whole for said in row.texts}
            texts = [(path, TextEdits(wholes[path], found)) for path, found in edits.items()]
            for path, patch in (*texts, *self._offsets.following(index, edits)):
                put(patches[row.table], (row.number, *path), patch)
        sizes = Counter((row.table, row.split) for row in self._all_rows)
        dialogues = {(row.table, row.number): (row.id, row.split) for row in self._all_rows if source.documents}
        return PatchedCorpus(source, sizes, dict(patches), dialogues)


def _as_dialogue(row: TextRow) -> Dialogue:
    """A row's texts, whatever the table's shape, as one record that can be rewritten."""
    turns = tuple(Turn("", text_of(said.whole[slice(*said.span)])) for said in row.texts)
    return Dialogue(id=row.id, split=row.split, group=row.id, turns=turns)


def _edits_by_path(row: TextRow, edits: Sequence[Sequence[Edit]]) -> dict[KeyPath, list[Edit]]:
    """By the offsets of the whole string, which in a transcript holds several turns."""
    by_path: dict[KeyPath, list[Edit]] = defaultdict(list)
    for said, found in zip(row.texts, edits, strict=True):
        for edit in found:
            start, end = said.span.start + edit.start, said.span.start + edit.end
            if said.whole[start:end] != edit.text:
                by_path[said.path].append(Edit(start, end, edit.text))
    return dict(by_path)
