"""What an audit declares. The command, the library, the pages and the report follow from it, and it loads nothing."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, cast

from zoe.core.errors import InputError
from zoe.core.finding import FigureRow, Finding, FindingKind, TableOf
from zoe.core.registry import Entry, Target
from zoe.core.wording import Command, flags
from zoe.render.views import view_of

if TYPE_CHECKING:
    from zoe.corpora.reading import Profile


@dataclass(frozen=True)
class AuditOption:
    """A keyword of the audit's function, and with that a flag, and a control on the default page."""

    name: str
    help: str  # without its full stop
    type: type = str  # str, int, float, list (of texts), or bool (off unless it is given)
    _: KW_ONLY
    default: Any = None
    unset: str = ""  # what happens without it, in words
    choices: tuple[str, ...] = ()
    flag: str = ""  # where it is not the name
    metavar: str | None = None
    label: str | None = ""  # of its control, where that is not the name; None for no control
    takes_commas: bool = False  # between a list's entries, on the command line
    reader: Target = None  # of the file that it names, so that the cache goes by the content
    # Its value in the command that repeats a finding, from the settings. Without this, it is added to the settings.
    recall: Callable[[Mapping[str, Any]], Any] | None = None

    def __post_init__(self) -> None:
        if not self.name.isidentifier():
            raise ValueError(f"an option's name is a keyword, so it can't be '{self.name}'")

    @property
    def is_recorded(self) -> bool:
        return not (self.recall or self.reader)

    def checked(self, value: Any) -> Any:
        if self.choices and value not in self.choices:
            raise InputError(f"The {self.name} can't be '{value}'. Choose from: {', '.join(self.choices)}.")
        if self.type in (int, float):
            try:
                value = self.type(str(value))
            except ValueError:
                value = math.nan
            if not math.isfinite(value):
                raise InputError(f"The {self.name} must be a {'whole ' if self.type is int else ''}number.")
        # One word stands for a list of one, not for its letters.
        return [value] if self.type is list and isinstance(value, str | os.PathLike) else value


GUIDELINE = AuditOption(
    "guideline",
    "The guideline: text, Markdown or docx",
    metavar="FILE",
    label=None,
    reader="zoe.corpora.guidelines:read_guideline",
)
SEEDS = AuditOption(
    "seeds",
    "The seed tasks that the prompts were made from, or those of one batch",
    list,
    metavar="[BATCH=]FILE",
    label=None,
    reader="zoe.audits.openers.seeds:seed_files",
    recall=lambda settings: settings.get("seeds"),
)
DISMISS = AuditOption(
    "dismiss",
    "A word to leave out this time (`zoe data set` keeps that)",
    list,
    metavar="WORD",
    label=None,
    takes_commas=True,
    recall=lambda settings: settings.get("dismissed"),
)


@dataclass(frozen=True)
class AuditEntry(Entry, FindingKind):
    """Its target takes a corpus, and its options as keywords, and returns a Finding."""

    effect: str  # its main figure, whose size decides the verdict
    _: KW_ONLY
    view: Target = "zoe.audits.view:AuditView"
    options: tuple[AuditOption, ...] = ()
    suits: Callable[["Profile"], bool] = lambda profile: True  # only the audit itself knows if these records will do
    needs: str | None = "other records"  # as a corpus that doesn't suit is told; None where the target tells it
    # Why `audit all` leaves it out for a corpus that suits it.
    why_on_request: Callable[["Profile"], str | None] = lambda profile: None
    affected: str = "affected records"  # what those in its table `affected` have in common
    demo: str = "demo-qa"  # the corpus that its page opens with
    page: str | None = None  # a Streamlit script, in place of the default page
    uses_choices: bool = True  # its result depends on what is kept with the corpus, or on the tagger
    reads_corpus: bool = True  # else a guideline
    may_ask: bool = True
    repair: Target = None  # from a corpus that suits it, a seed and its `repair_options`, to a `Balanced`
    covers: tuple[str, ...] = ()  # audits whose repair gives way to its own
    repair_options: tuple[AuditOption, ...] = ()
    measure: Target = None  # a `Measure`. Without one, `--by` runs the audit again for each group.
    # Of its command alone.
    file: str = ""  # the help of its argument, where that is a FILE and not a CORPUS
    refusal: str = ""  # what follows the name of a corpus that doesn't suit, where that is an error
    output: str = ""  # the help of its --output, which writes the view's `export`

    def advice(self, finding: Finding) -> str | None:
        return view_of(finding).advice(finding)

    def keywords(self, kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """The options, checked and with their defaults. One that is None, off or an empty list is left out."""
        if unknown := given.keys() - {option.name for option in self.options}:
            raise InputError(f"The {kind} audit has no option '{min(unknown)}'.")
        values = {option: given.get(option.name) for option in self.options}
        values = {option: option.default if is_unset(value) else value for option, value in values.items()}
        return {option.name: option.checked(value) for option, value in values.items() if value is not None}


def is_unset(value: Any) -> bool:
    return value is None or value is False or (isinstance(value, list | tuple | dict) and not value)


def audit_command(opened_as: Command, finding: Finding, files: Mapping[str, Any] | None = None) -> Command:
    """The command that repeats a finding. `files` are the options that name a file, which a finding doesn't record."""
    options, files = cast(AuditEntry, finding.traits).options, files or {}
    values = {option: files[option.name] for option in options if option.name in files}
    for option in options:
        if option.recall or not option.reader:
            values[option] = option.recall(finding.settings) if option.recall else finding.settings.get(option.name)
    named = {option.flag or option.name: value for option, value in values.items()}
    settings = finding.settings
    named |= {"by": settings["by"] if settings.get("by_is_asked") else None}
    named |= {"against": settings.get("against_opened_as")}
    return "audit", finding.kind, *opened_as, *flags(named)


class AffectedRow(FigureRow):
    annotator: str | None
    examples: list[str]


AFFECTED = TableOf[AffectedRow]("affected")
