"""The corpora that open by name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from zoe.store.paths import bundled, corpus_folders


@dataclass(frozen=True, kw_only=True)
class CatalogueEntry:
    name: str
    title: str
    description: str
    authors: str
    licence: str
    files: dict[str, str]
    address: str | None = None
    official_records: int = 0
    synthetic: bool = False
    seen_by_flan: str | None = None
    alpha: float | None = None

    def local_files(self) -> dict[str, Path]:
        """Each split's file, from the first folder that has any."""
        for parent in [bundled("data")] if self.synthetic else corpus_folders():
            if found := self.files_in(parent / self.name):
                return found
        return {}

    def files_near(self, folder: Path) -> dict[str, Path]:
        """The files in a folder, else in a sibling that has this corpus's name, else the usual ones."""
        return self.files_in(folder) or self.files_in(folder.resolve().parent / self.name) or self.local_files()

    def files_in(self, folder: Path) -> dict[str, Path]:
        return {
            split: path
            for split, name in self.files.items()
            for path in (folder / f"{name}.gz", folder / name)
            if path.is_file()
        }

    def how_to_get(self) -> str:
        return (
            f"Get {' and '.join(self.files.values())} from {self.address} "
            f"and put them in {corpus_folders()[0] / self.name}."
        )


@cache
def catalogue() -> dict[str, CatalogueEntry]:
    entries = tomllib.loads((bundled("data") / "catalogue.toml").read_text(encoding="utf-8"))
    return {name: CatalogueEntry(name=name, **fields) for name, fields in entries.items()}
