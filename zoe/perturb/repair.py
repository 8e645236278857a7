"""A corpus with a word varied or removed, and nothing else changed."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.core.records import Span
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import notes_of
from zoe.corpora.shapes import SHAPES
from zoe.corpora.writing import outputs, records_only
from zoe.corpora.writing.batch_files import ZIP, BatchFiles, batches_in_split
from zoe.corpora.writing.conversions import plain_rows
from zoe.corpora.writing.patched_corpus import PatchedCorpus
from zoe.perturb.removal import MEANING_MAY_CHANGE, WHY_NOT_REMOVED
from zoe.perturb.rewrite import Rewriter, Rewritten, clean_phrases, texts_of
from zoe.perturb.stored_texts import StoredTexts
from zoe.perturb.thesaurus import alternatives
from zoe.store.tables import FORMATS, format_of, write_output
from zoe.text.edits import Edit, edited


@dataclass(frozen=True)
class Repaired:
    corpus: Corpus = field(repr=False)
    word: str
    uses: int  # with the part of speech
    mentions: int  # with any
    results: Sequence[Rewritten[Any]] = field(repr=False)
    patched: PatchedCorpus | None = field(repr=False)  # None for a corpus without files of its own
    unfollowed: Sequence[str] = ()  # fields of changed rows that are named like spans, and fit no text
    is_removal: bool = False

    @property
    def replaced(self) -> int:
        return sum(result.replaced for result in self.results)

    @property
    def changed(self) -> int:
        """How many records, or rows of a table, differ."""
        return sum(bool(result.replaced) for result in self.results)

    def summary(self, part_of_speech: str, rate: float) -> str:
        kind = "" if part_of_speech == "any" else f" as the {part_of_speech}"
        fate, why_stays = ("are removed", WHY_NOT_REMOVED) if self.is_removal else ("change", "no phrase fits them")
        sentences = [f"Uses of '{self.word}'{kind} that {fate}: {self.replaced:,} of {self.uses:,}."]
        if rate == 1 and self.replaced < self.uses:
            sentences.append(f"The rest stay, since {why_stays}.")
        if others := self.mentions - self.uses:
            sentences.append(f"In other parts of speech, which stay: {others:,}.")
        return " ".join(sentences)

    @cached_property
    def rows(self) -> list[Row]:
        """Every row of a table, with every column. Official dialogues become one row a turn."""
        if self.patched:
            return list(plain_rows(self.patched))
        return [row for result in self.results for row in records_only.record_rows(result.record)]

    @property
    def own_ending(self) -> str:
        """That of the file which loses least."""
        if self.patched:
            return outputs.own_ending(self.patched)
        return records_only.own_ending(self.corpus)

    @property
    def endings(self) -> list[str]:
        """All that it can be saved with."""
        return list(dict.fromkeys([self.own_ending, *FORMATS]))

    def content(self, ending: str) -> bytes:
        if self.patched:
            return outputs.content(self.patched, ending)
        return records_only.content(self.corpus, [result.record for result in self.results], ending)

    def write(self, path: str | os.PathLike[str], *, tell: Callable[[list[str]], None] | None = None) -> None:
        """Before anything is written, `tell` gets the warnings. Without it, a loss is a Python warning."""
        target = Path(path).expanduser()
        ending = self._ending_for(target)
        if tell:
            tell(self.warnings(ending))
        else:
            for loss in self._losses():
                warnings.warn(loss, stacklevel=2)
        self._write(target)

    def warnings(self, ending: str) -> list[str]:
        notes = self._losses()
        if self.is_removal and not self.corpus.profile.records.removal_is_safe:
            notes.append(MEANING_MAY_CHANGE)
        if self.patched:
            notes += outputs.notes(self.patched, ending)
        return notes + outputs.formula_notes(lambda: self.rows, ending)

    def _ending_for(self, target: Path) -> str:
        return outputs.ending_for(self.patched, target) if self.patched else format_of(target)

    def _write(self, target: Path) -> None:
        if self.patched:
            outputs.write(self.patched, target)
        else:
            write_output(target, self.content(format_of(target)), inputs=self.corpus.sources)

    def _losses(self) -> list[str]:
        """Those that the person didn't ask for."""
        if self.patched is None:
            return [
                f"{self.corpus.name} was kept by an earlier release, without its original file. The copy lacks that "
                "file's layout, its other columns and its skipped rows. To keep them, add the file again."
            ]
        if self.unfollowed:
            names = ", ".join(self.unfollowed)
            return [f"These don't count the characters of a text, so they did not move with it: {names}."]
        return []


@dataclass(frozen=True, kw_only=True)
class RepairedBatches(Repaired):
    batch_files: BatchFiles = field(repr=False)
    parts: Sequence[Repaired] = field(repr=False)

    @cached_property
    def rows(self) -> list[Row]:
        return [row for part in self.parts for row in part.rows]

    @property
    def own_ending(self) -> str:
        return ZIP

    @property
    def endings(self) -> list[str]:
        return [ZIP]

    def content(self, ending: str) -> bytes:
        return self.batch_files.content(ending)

    def warnings(self, ending: str) -> list[str]:
        said = {part.corpus.name: part.warnings(part.own_ending) for part in self.parts}
        return [*notes_of(said), *self.batch_files.repeats()]

    def _ending_for(self, target: Path) -> str:
        return self.batch_files.ending_for(target)

    def _write(self, target: Path) -> None:
        self.batch_files.write(target)

    def _losses(self) -> list[str]:
        return [*notes_of({part.corpus.name: part._losses() for part in self.parts}), *self.batch_files.repeats()]


class Repairer:
    """Tags a corpus once, for as many repairs as are asked for."""

    def __init__(self, corpus: Corpus, word: str, part_of_speech: str = "verb") -> None:
        writer = corpus.profile.records.writer
        if writer is None:
            writable = dict.fromkeys(shape.records.description for shape in SHAPES.values() if shape.records.writer)
            raise InputError(
                f"Rewriting works on {' and '.join(writable)}, and {corpus.name} holds {corpus.profile.description}."
            )
        self._corpus, self._batches = corpus, batches_in_split(corpus)
        self._texts = [StoredTexts(part, writer) for part in [batch.corpus for batch in self._batches] or [corpus]]
        self._places = [(texts, number) for texts in self._texts for number in range(len(texts.records))]
        self._rewriter = Rewriter([record for texts in self._texts for record in texts.records], word, part_of_speech)
        self._rewriter.require_uses(corpus.name)

    def repair(self, phrases: Sequence[str] | None = None, *, rate: float = 1.0, seed: int = 0) -> Repaired:
        rewriter = self._rewriter
        chosen = clean_phrases(phrases or alternatives(rewriter.word, rewriter.part))
        if not chosen:
            raise InputError(f"Give the phrases that are to replace '{rewriter.word}', with --with, or give --remove.")
        return self._repaired(rewriter.rewrite(chosen, rate=rate, seed=seed), is_removal=False)

    def remove(self, *, rate: float = 1.0, seed: int = 0) -> Repaired:
        return self._repaired(self._rewriter.remove(rate=rate, seed=seed, marked=self._marked), is_removal=True)

    def uses(self) -> list[tuple[str, list[Span]]]:
        """Each text that has the word, with its places."""
        return [
            (text, [use.place for use in in_text])
            for record, uses in zip(self._rewriter.records, self._rewriter.uses, strict=True)
            for text, in_text in zip(texts_of(record), uses, strict=True)
            if in_text
        ]

    def changes(self, repaired: Repaired) -> list[tuple[str, str, list[Edit]]]:
        """The id, the text as it was, and its edits, for each text that changes."""
        return [
            (record.id, text, edits)
            for record, result in zip(self._rewriter.records, repaired.results, strict=True)
            for text, edits in zip(texts_of(record), result.edits, strict=True)
            if edited(text, edits) != text
        ]

    def _marked(self, number: int, side: int) -> list[Span]:
        texts, among_them = self._places[number]
        return texts.marked(among_them, side)

    def _repaired(self, results: Sequence[Rewritten[Any]], *, is_removal: bool) -> Repaired:
        rewriter, left, parts = self._rewriter, iter(results), []
        about = (rewriter.word, rewriter.count, rewriter.mentions)
        for texts in self._texts:
            theirs = list(islice(left, len(texts.records)))
            parts.append(
                Repaired(texts.corpus, *about, theirs, texts.patched(theirs), texts.unfollowed(theirs), is_removal)
            )
        if not self._batches:
            return parts[0]
        batch_files = BatchFiles(self._corpus, self._batches, parts)
        return RepairedBatches(
            self._corpus, *about, results, None, is_removal=is_removal, batch_files=batch_files, parts=parts
        )
