"""What the audit finds in a repaired copy, so that nobody takes one for clean unchecked."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from zoe.audits import corpus_audits
from zoe.audits.cached import cached_audit
from zoe.core.finding import Finding
from zoe.core.records import Record, Skipped
from zoe.core.registry import resolve
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.copies import CopiedBatches
from zoe.corpora.loading import checked, read_origin
from zoe.corpora.mapping.column_names import ROLES
from zoe.corpora.origin import open_origin
from zoe.corpora.reading import Hints, Profile
from zoe.corpora.writing.batch_files import BatchCopy, BatchFiles
from zoe.corpora.writing.outputs import FOLDER
from zoe.perturb.repair import Repaired, RepairedBatches
from zoe.store.access import allow_upload
from zoe.store.paths import home


def audit_for(corpus: Corpus) -> str | None:
    """The audit that finds the words which a repair varies."""
    return next(
        (kind for kind, entry in corpus_audits().items() if resolve(entry.view)().checks_rewording(corpus)), None
    )


def audit_repaired(repaired: Repaired, kind: str) -> Finding:
    """The very file that would be saved, read as the corpus was, with its guideline and its dismissed words."""
    if isinstance(repaired, RepairedBatches):
        with copied_batches(repaired.batch_files) as copied:
            return audit_copy(repaired.corpus, copied.records, copied.profile, kind)
    with temporary_copy(repaired.own_ending) as path:
        path.write_bytes(repaired.content(repaired.own_ending))
        copy = read_copy(path, _hints_for(repaired, repaired.corpus))
        return audit_copy(repaired.corpus, copy.read, copy.profile, kind)


@contextmanager
def copied_batches(batch_files: BatchFiles) -> Iterator[CopiedBatches]:
    """Written, and read back."""
    with temporary_copy(FOLDER) as folder:
        batch_files.write(folder)
        written = zip(batch_files.paths_in(folder), batch_files.copies, batch_files.batches, strict=True)
        copies = [
            replace(read_copy(path, _hints_for(copy, batch.corpus)), synthetic=batch.corpus.synthetic)
            for path, copy, batch in written
        ]
        yield CopiedBatches(batch_files.corpus, batch_files.batches, copies)


@contextmanager
def temporary_copy(ending: str) -> Iterator[Path]:
    """A path that may be read even where typed paths are confined."""
    home().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".copy-", dir=home()) as folder:
        allow_upload(Path(folder))
        yield Path(folder, f"copy{ending}")


def read_copy(path: Path, hints: Hints) -> Corpus:
    return read_origin(open_origin(path, hints), hints)


def audit_copy(corpus: Corpus, read: Callable[[], Iterator[Record | Skipped]], profile: Profile, kind: str) -> Finding:
    # Without a digest, nothing is cached.
    return cached_audit(checked(replace(corpus, read=read, profile=profile, split=None, digest="")), kind)


def _hints_for(copy: BatchCopy, corpus: Corpus) -> Hints:
    return hints_of(copy.patched.corpus, names_columns=bool(corpus.reopen)) if copy.patched else Hints()


def hints_of(source: Corpus, *, names_columns: bool) -> Hints:
    """A kept corpus knows its tables' columns, and not what the person said of them."""
    if names_columns and source.tables and source.tables[0].columns:
        return replace(source.hints, columns=dict.fromkeys(ROLES, "") | dict(source.tables[0].columns))
    return source.hints
