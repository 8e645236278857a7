"""The changed copy of a corpus with batches: a folder with each batch's file, in its own layout."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from zoe.core.errors import InputError
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import Batch, batches_of
from zoe.corpora.writing import outputs
from zoe.corpora.writing.patched_corpus import PatchedCorpus
from zoe.store.tables import output_folder, write_output

ZIP = ".zip"


class BatchCopy(Protocol):
    """Of one batch."""

    @property
    def patched(self) -> PatchedCorpus | None: ...

    @property
    def own_ending(self) -> str: ...

    def write(self, path: Path, *, tell: Callable[[list[str]], None]) -> None: ...


def batches_in_split(corpus: Corpus) -> list[Batch]:
    """Each with the corpus's split chosen. One that has nothing in that split is left out."""
    batches = batches_of(corpus)
    if corpus.split is None:
        return batches
    having = (batch for batch in batches if corpus.split in batch.corpus.splits)
    return [replace(batch, corpus=replace(batch.corpus, split=corpus.split)) for batch in having]


@dataclass(frozen=True)
class BatchFiles:
    corpus: Corpus
    batches: Sequence[Batch]
    copies: Sequence[BatchCopy]

    @cached_property
    def names(self) -> list[str]:
        """Inside the folder. Where two files have one name, each gets a folder."""
        names = [_file_name(batch, copy) for batch, copy in zip(self.batches, self.copies, strict=True)]
        if len({name.casefold() for name in names}) == len(names):
            return names
        return [f"batch-{number}/{name}" for number, name in enumerate(names, start=1)]

    def ending_for(self, target: Path) -> str:
        return self._checked(outputs.FOLDER if target.is_dir() else outputs.ending_of(target))

    def write(self, target: Path) -> None:
        if self.ending_for(target) == ZIP:
            write_output(target, self.content(ZIP), inputs=self.corpus.sources)
            return
        with output_folder(target, inputs=self.corpus.sources) as folder:
            self._fill(folder)

    def content(self, ending: str) -> bytes:
        self._checked(ending)
        with tempfile.TemporaryDirectory(prefix="zoe-copy-") as aside:
            self._fill(Path(aside))
            return outputs.zipped(Path(aside))

    def paths_in(self, folder: Path) -> Iterator[Path]:
        return (folder / name for name in self.names)

    def repeats(self) -> list[str]:
        """A note, where a file holds records of an earlier one."""
        again = {name: batch.already_there for name, batch in zip(self.names, self.batches, strict=True)}
        if not any(again.values()):
            return []
        listed = ", ".join(f"{count:,} in {name}" for name, count in again.items() if count)
        note = f"Each batch's file is written whole, so records of earlier files come out, and count, again: {listed}."
        last = self.batches[-1]
        if last.new + last.already_there == sum(batch.new for batch in batches_of(self.corpus)):
            return [f"{note} {self.names[-1]} holds every record once, so use that file alone."]
        return [note]

    def _checked(self, ending: str) -> str:
        if ending not in (outputs.FOLDER, ZIP):
            raise InputError(
                f"{self.corpus.name} has batches, and each is written as the file that it came in. "
                f"Name a folder or a {ZIP}, not a {ending} file."
            )
        return ending

    def _fill(self, folder: Path) -> None:
        for path, copy in zip(self.paths_in(folder), self.copies, strict=True):
            (path if _is_folder(copy) else path.parent).mkdir(parents=True, exist_ok=True)
            copy.write(path, tell=lambda notes: None)  # they were told for the whole


def _is_folder(copy: BatchCopy) -> bool:
    return copy.patched is not None and copy.patched.is_folder


def _file_name(batch: Batch, copy: BatchCopy) -> str:
    if copy.patched and copy.patched.corpus.root:
        return copy.patched.corpus.root.name
    return (re.sub(r"[^\w-]+", "-", batch.name).strip("-") or "batch") + copy.own_ending
