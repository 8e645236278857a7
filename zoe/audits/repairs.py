"""The repair that a corpus's audit brings, with that audit before and after it."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from zoe.audits import AUDITS, corpus_audits
from zoe.audits.cached import cached_audit
from zoe.audits.entry import AuditOption, is_unset
from zoe.audits.repaired import audit_copy, copied_batches, hints_of, read_copy, temporary_copy
from zoe.audits.results import BIASED
from zoe.audits.view import audit_view
from zoe.core.errors import InputError
from zoe.core.finding import Finding, Row
from zoe.core.registry import resolve
from zoe.core.wording import flags
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import Batch, notes_of
from zoe.corpora.kept.imports import free_name, keep_file
from zoe.corpora.loading import checked
from zoe.corpora.writing import outputs
from zoe.corpora.writing.batch_files import ZIP, BatchFiles, batches_in_split
from zoe.corpora.writing.conversions import plain_rows, stays_headerless
from zoe.corpora.writing.patched_corpus import Balanced
from zoe.stats.seeds import derive_seed
from zoe.store.tables import FORMATS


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
            no_header = stays_headerless(self.patched, ending)
            hints = replace(hints, encoding=None, no_header=no_header, header_row=None)
        copy = read_copy(written, hints)
        # Its columns are those of the copy, which may have fewer rows.
        with_columns = replace(self.corpus, tables=copy.tables, reopen=None)
        return audit_copy(with_columns, copy.read, copy.profile, self.kind)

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
    if after.verdict not in BIASED:
        return []
    return ["A bias remains in the copy.", *(limits or [audit_view(after).why_unrepaired(after)])]


def _name_for_copy(corpus: Corpus) -> str:
    return free_name(f"{corpus.name.partition('.')[0]}-repaired")


def repair_options() -> dict[AuditOption, str]:
    """Each with the audit that takes it."""
    return {option: kind for kind, entry in corpus_audits().items() for option in entry.repair_options}


def repair(corpus: Corpus, kind: str | None = None, /, *, seed: int = 0, **options: Any) -> AnyRepair:
    """Without `kind`, it is that of the audit which takes the options, or else of the first that suits the corpus."""
    given = _checked(options)
    kind = kind or _audit_taking(corpus, given) or _first_to_suit(corpus)
    balance = partial(resolve(AUDITS[kind].repair), **{option.name: value for option, value in given.items()})
    if batches := batches_in_split(corpus):
        # With one seed, each batch would start with the same orders.
        balanced = [balance(batch.corpus, derive_seed(seed, batch.name)) for batch in batches]
        return BatchesRepair(corpus, kind, batches, balanced)
    return Repair(corpus, kind, balance(corpus, seed))


def _checked(options: Mapping[str, Any]) -> dict[AuditOption, Any]:
    known = {option.name: option for option in repair_options()}
    if unknown := options.keys() - known.keys():
        raise InputError(f"A repair has no option '{min(unknown)}'. It has: seed, {', '.join(known)}.")
    return {known[name]: known[name].checked(value) for name, value in options.items() if not is_unset(value)}


def _audit_taking(corpus: Corpus, options: Iterable[AuditOption]) -> str | None:
    asked = {repair_options()[option]: flags({option.name: True})[0] for option in options}
    for kind, flag in asked.items():
        if not AUDITS[kind].suits(corpus.profile):
            raise InputError(
                f"{flag} needs {AUDITS[kind].needs}, and {corpus.name} holds {corpus.profile.description}."
            )
    if len(asked) > 1:
        raise InputError(f"{' and '.join(asked.values())} are two repairs. Make one, and then the other on its copy.")
    return next(iter(asked), None)


def _first_to_suit(corpus: Corpus) -> str:
    suited = {kind: entry for kind, entry in corpus_audits().items() if entry.repair and entry.suits(corpus.profile)}
    covered = {kind for entry in suited.values() for kind in entry.covers}
    for kind in suited:
        if kind not in covered:
            return kind
    raise InputError(
        f"This repair balances passages, sentences, options, pairs or instructions, and {corpus.name} holds "
        f"{corpus.profile.description}. To vary or remove a word, use `zoe perturb rewrite`."
    )
