"""The repair that a corpus's audit brings, with that audit before and after it."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from zoe.audits import corpus_audits
from zoe.audits.cached import cached_audit
from zoe.audits.repaired import audit_copy, copied_batches, hints_of, read_copy, temporary_copy
from zoe.audits.results import BIASED
from zoe.core.errors import InputError
from zoe.core.finding import Finding, Row
from zoe.core.registry import resolve
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import Batch, notes_of
from zoe.corpora.kept.imports import free_name, keep_file
from zoe.corpora.loading import checked
from zoe.corpora.writing import outputs
from zoe.corpora.writing.batch_files import ZIP, BatchFiles, batches_in_split
from zoe.corpora.writing.conversions import plain_rows
from zoe.corpora.writing.patched_corpus import Balanced
from zoe.stats.seeds import derive_seed
from zoe.store.tables import FORMATS

_MAY_BE_LUCK = (
    "The copy's evidence is read anew, and some of it is found elsewhere than before, as where a moved sentence "
    "runs into the next one. Try another seed, or give the evidence in a column."
)


class Repair:
    def __init__(self, corpus: Corpus, kind: str, balanced: Balanced) -> None:
        self.corpus, self.kind, self._balanced, self.patched = corpus, kind, balanced, balanced.patched
        self.counts, self.summary = balanced.counts, balanced.summary

    def __repr__(self) -> str:
        return f"Repair of {self.corpus.name}. {self.summary}"

    @cached_property
    def rows(self) -> list[Row]:
        """Every row, with every column. SQuAD-style JSON becomes one row a question."""
        return list(plain_rows(self.patched))

    @cached_property
    def before(self) -> Finding:
        return cached_audit(self.corpus, self.kind)

    @cached_property
    def after(self) -> Finding:
        """Of a file in the corpus's own layout, which is written for it."""
        with temporary_copy(outputs.FOLDER if self.patched.is_folder else self.own_ending) as path:
            outputs.write(self.patched, path)
            return self.audit_of(path)

    @property
    def own_ending(self) -> str:
        """That of the file which loses least."""
        return outputs.own_ending(self.patched)

    @property
    def endings(self) -> list[str]:
        """All that it can be saved with."""
        return list(dict.fromkeys([self.own_ending, *FORMATS]))

    def content(self, ending: str) -> bytes:
        return outputs.content(self.patched, ending)

    def write(self, path: str | os.PathLike[str], *, tell: Callable[[list[str]], None] | None = None) -> None:
        """Before anything is written, `tell` gets the notes. Without it, what was left undone is a Python warning."""
        target = Path(path).expanduser()
        if tell:
            tell(self.notes(outputs.ending_for(self.patched, target)))
        else:
            for note in self._balanced.held:
                warnings.warn(note, stacklevel=2)
        outputs.write(self.patched, target)

    def notes(self, ending: str | None = None) -> list[str]:
        """What the person should know of the copy, as a file with that ending."""
        ending = self.own_ending if ending is None else ending
        formulas = outputs.formula_notes(lambda: plain_rows(self.patched), ending)
        return [*self._balanced.notes, *outputs.notes(self.patched, ending), *formulas]

    def audit_of(self, path: str | os.PathLike[str]) -> Finding:
        """Of a file that `write` made, read as the corpus was."""
        written, source = Path(path).expanduser(), self.patched.corpus
        ending = outputs.ending_for(self.patched, written)
        if self.patched.is_dataset and ending == ".zip":  # `datasets` reads its files only once they are unpacked
            return self.after
        hints = hints_of(source, names_columns=bool(self.corpus.reopen))
        if outputs.is_conversion(self.patched, ending):
            hints = replace(hints, encoding=None, no_header=False, header_row=None)
        copy = read_copy(written, hints)
        return audit_copy(self.corpus, copy.read, copy.profile, self.kind)

    def keep(self) -> str:
        """Keeps the copy as a corpus, unless it is kept already, and returns its name."""
        hints = hints_of(self.patched.corpus, names_columns=bool(self.corpus.reopen))
        ending = outputs.FOLDER if self.patched.is_folder else self.own_ending
        with temporary_copy(ending) as copy:
            path = copy.with_name(_name_for_copy(self.corpus) + ending)
            outputs.write(self.patched, path)
            read = read_copy(path, hints)
            return keep_file(checked(replace(read, synthetic=self.corpus.synthetic)))

    def why_it_remains(self, after: Finding) -> list[str]:
        """Nothing where no bias does."""
        return _why_it_remains(after, self._balanced.limits)


class BatchesRepair:
    """As a `Repair`. Each batch is balanced by itself, and written as the file that it came in."""

    own_ending, endings = ZIP, (ZIP,)

    def __init__(self, corpus: Corpus, kind: str, batches: Sequence[Batch], balanced: Sequence[Balanced]) -> None:
        self.corpus, self.kind = corpus, kind
        self._balanced = {batch.name: found for batch, found in zip(batches, balanced, strict=True)}
        self._parts = [Repair(batch.corpus, kind, self._balanced[batch.name]) for batch in batches]
        self._files = BatchFiles(corpus, batches, self._parts)
        self.counts = {name: sum(found.counts.get(name, 0) for found in balanced) for name in balanced[0].counts}
        self.summary = " ".join(f"In {label}: {found.summary}" for label, found in self._balanced.items())

    def __repr__(self) -> str:
        return f"Repair of {self.corpus.name}. {self.summary}"

    @cached_property
    def rows(self) -> list[Row]:
        return [row for part in self._parts for row in part.rows]

    @cached_property
    def before(self) -> Finding:
        return cached_audit(self.corpus, self.kind)

    @cached_property
    def after(self) -> Finding:
        with copied_batches(self._files) as copied:
            return audit_copy(self.corpus, copied.records, copied.profile, self.kind)

    def content(self, ending: str) -> bytes:
        return self._files.content(ending)

    def write(self, path: str | os.PathLike[str], *, tell: Callable[[list[str]], None] | None = None) -> None:
        target = Path(path).expanduser()
        ending = self._files.ending_for(target)
        if tell:
            tell(self.notes(ending))
        else:
            held = notes_of({label: found.held for label, found in self._balanced.items()})
            for note in (*held, *self._files.repeats()):
                warnings.warn(note, stacklevel=2)
        self._files.write(target)

    def notes(self, ending: str | None = None) -> list[str]:
        return [*notes_of({part.corpus.name: part.notes() for part in self._parts}), *self._files.repeats()]

    def audit_of(self, path: str | os.PathLike[str]) -> Finding:
        """A folder and a .zip hold the same files."""
        return self.after

    def keep(self) -> str:
        with copied_batches(self._files) as copied:
            return copied.keep(_name_for_copy(self.corpus))

    def why_it_remains(self, after: Finding) -> list[str]:
        return _why_it_remains(after, notes_of({label: found.limits for label, found in self._balanced.items()}))


AnyRepair = Repair | BatchesRepair


def _why_it_remains(after: Finding, limits: Sequence[str]) -> list[str]:
    return ["A bias remains in the copy.", *(limits or [_MAY_BE_LUCK])] if after.verdict in BIASED else []


def _name_for_copy(corpus: Corpus) -> str:
    return free_name(f"{corpus.name.partition('.')[0]}-repaired")


def repairing_audit(corpus: Corpus) -> str | None:
    return next((kind for kind, entry in corpus_audits().items() if entry.repair and entry.suits(corpus.profile)), None)


def repair(corpus: Corpus, *, seed: int = 0) -> AnyRepair:
    if (kind := repairing_audit(corpus)) is None:
        raise InputError(
            f"This repair moves the evidence among passages or sentences, and {corpus.name} holds "
            f"{corpus.profile.description}. To vary or remove a word, use `zoe perturb rewrite`."
        )
    balance = resolve(corpus_audits()[kind].repair)
    if batches := batches_in_split(corpus):
        # With one seed, each batch would start with the same orders.
        balanced = [balance(batch.corpus, derive_seed(seed, batch.name)) for batch in batches]
        return BatchesRepair(corpus, kind, batches, balanced)
    return Repair(corpus, kind, balance(corpus, seed))
