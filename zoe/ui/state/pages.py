"""The app's pages, in the sidebar's order. Each audit has one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from zoe.audits import AUDITS
from zoe.audits.entry import AuditEntry
from zoe.core.errors import InputError

HOME = "overview"


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    section: str
    demo: str | None  # the corpus that opens where none was chosen; None where the page shows no corpus
    file: str | None  # None for an audit that has the default page

    @property
    def path(self) -> str:
        return "" if self.name == HOME else self.name


_SECTIONS = ("Start", "Audit", "Test", "Fix")
_FIXED = {
    name: Page(name, title, section, demo, f"pages/{name}.py")
    for name, title, section, demo in (
        (HOME, "Overview", "Start", "demo-qa"),
        ("corpora", "Corpora", "Start", "demo-qa"),
        ("collection", "Collection", "Start", "demo-dialogues"),
        ("perturbations", "Perturbations", "Test", "demo-dialogues"),
        ("model", "Test a model", "Test", "demo-choices"),
        ("train", "Train", "Fix", "demo-qa"),
        ("runs", "Runs", "Fix", None),
        ("compare", "Compare", "Fix", None),
    )
}


@dataclass(frozen=True)
class Pages(Mapping[str, Page]):
    """It reads the audits only when it is asked for their pages."""

    audits: Mapping[str, AuditEntry]

    def __getitem__(self, name: str) -> Page:
        if name in _FIXED:
            return _FIXED[name]
        entry = self.audits[name]
        return Page(name, entry.label, "Audit", entry.demo, entry.page)

    def __iter__(self) -> Iterator[str]:
        if taken := _FIXED.keys() & self.audits.keys():
            raise InputError(f"A plug-in adds the audit '{min(taken)}', but a page of ZOE has that name. Rename it.")
        return iter(sorted([*_FIXED, *self.audits], key=lambda name: _SECTIONS.index(self[name].section)))

    def __len__(self) -> int:
        return len(_FIXED) + len(self.audits)


PAGES = Pages(AUDITS)
