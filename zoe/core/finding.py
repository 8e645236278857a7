"""The one result shape of audits, scored runs and comparisons."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Generic, Literal, TypedDict, TypeVar, cast

from zoe.core.errors import InputError
from zoe.core.registry import Target, resolve

FINDING_FORMAT = 1
# Where the kinds of Finding are declared. They lie above this module, so it names them and imports none.
_DECLARED_IN = ("zoe.audits:AUDITS", "zoe.comparison:FINDING_KINDS", "zoe.experiments:FINDING_KINDS")
# A quoted word or name is a person's own, and a full stop in it ends no sentence.
_FIRST_SENTENCE = re.compile(r"(?>(?<!\S)'.+?'(?=[\s.,:;?!]|'s\s|$)|.)*?[.?!](?=\s|$)", re.DOTALL)

Status = Literal["ok", "too_little_data", "not_applicable", "failed"]
Row = dict[str, Any]
R = TypeVar("R")


def first_sentence(text: str) -> str:
    match = _FIRST_SENTENCE.match(text)
    return match[0] if match else text


@dataclass(frozen=True)
class Figure:
    """A value with its 95% interval and its number of examples. What is undefined is None."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int = 0

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Figure":
        """The figure in a table's row."""
        return cls(row["value"], row["low"], row["high"], row["n"])

    def percent(self) -> str:
        """`42.7% (40.6 to 44.9)`."""
        return self._text(100, ".1f", "%")

    def score(self) -> str:
        """`0.427 (0.406 to 0.449)`."""
        return self._text(1, ".3f", "")

    def difference(self) -> str:
        """`+0.012 (−0.004 to +0.027)`."""
        return self._text(1, "+.3f", "")

    def points(self) -> str:
        """`+1.2 points (−0.4 to +2.7)`."""
        return self._text(100, "+.1f", " points")

    def size_in_points(self) -> str:
        """`6.1 points (0.0 to 11.1)`."""
        return self._text(100, ".1f", " points")

    def _text(self, scale: int, style: str, unit: str) -> str:
        if self.value is None:
            return "undefined"
        text = f"{self.value * scale:{style}}{unit}"
        if self.low is not None and self.high is not None:
            text += f" ({self.low * scale:{style}} to {self.high * scale:{style}})"
        return re.sub(r"[+-](?=0\.0+(?!\d))", "", text).replace("-", "−")  # zero has no sign


@dataclass(frozen=True, kw_only=True)
class Source:
    """The corpus that a result came from. `records` includes the skipped ones."""

    name: str
    digest: str
    records: int
    skipped: dict[str, int]
    splits: dict[str, int]  # usable examples in each
    groups: int
    synthetic: bool = False
    partial: bool = False


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A verdict in a plain sentence, with the figures and tables behind it."""

    kind: str
    status: Status
    verdict: str | None
    source: Source
    settings: dict[str, Any]
    summary: str
    figures: dict[str, Figure] = field(default_factory=dict)
    tables: dict[str, list[Row]] = field(default_factory=dict, repr=False)
    warnings: list[str] = field(default_factory=list)
    checked: str = ""  # what an audit looked at, and in how many records: "the words of 300 labelled texts"
    left_out: dict[str, int] = field(default_factory=dict)  # usable records that it could not use, by reason
    set_aside: list[str] = field(default_factory=list)  # words that were dismissed, or that name the topic
    withheld: str | None = None  # why the verdict is no ground for an advice or a pass, in a sentence or two

    @property
    def headline(self) -> str:
        """The summary's first sentence: plain words with at most one figure, which can stand alone."""
        return first_sentence(self.summary)

    @property
    def traits(self) -> "FindingKind":
        """Shared code asks these, and never which kind it has."""
        for table in map(resolve, _DECLARED_IN):
            if self.kind in table:
                traits: FindingKind = table[self.kind]
                return traits
        raise InputError(f"There is no kind of finding '{self.kind}'. If a plug-in made it, install that again.")

    @property
    def advice(self) -> str | None:
        """What an audit of a corpus says to do with it: `keep`, `repair`, or also `collect` more."""
        alone = self.alone
        return None if alone.verdict is None or alone.withheld else self.traits.advice(alone)

    @property
    def alone(self) -> "Finding":
        """Of an audit against an earlier corpus, what it says of the later one by itself. Otherwise this finding."""
        if "alone" not in self.tables:
            return self
        tables = {name: rows for name, rows in self.tables.items() if name != "alone"}
        return replace(self, **self.tables["alone"][0], tables=tables)

    @property
    def only_asks(self) -> bool:
        """It found a pattern, and leaves it to the person to say whether that is a bias."""
        return bool(self.withheld) and self.verdict in ("moderate", "strong") and self.traits.may_ask

    @property
    def only_describes(self) -> bool:
        """It had enough data, and nothing to compare it with."""
        return self.status == "ok" and self.verdict is None

    @property
    def outcome(self) -> str:
        """The verdict, or the status where there is none. A verdict that grounds no pass must not read as one."""
        outcome = self.verdict or self.status
        return "cannot_tell_yet" if self.withheld and outcome in self.traits.void_if_withheld else outcome

    def _ipython_display_(self) -> None:
        resolve("zoe.render.notebook:show_finding")(self)

    def to_dict(self) -> dict[str, Any]:
        """The finding as `--json` prints it."""
        return {"format": FINDING_FORMAT, **asdict(self), "advice": self.advice}


@dataclass(frozen=True, kw_only=True)
class FindingKind:
    """What all Findings of one kind have in common. Declaring one imports nothing of its view."""

    view: Target = "zoe.render.views:View"
    may_ask: bool = False  # an audit's words may be the task itself, but a harm to a model is never in doubt
    void_if_withheld: tuple[str, ...] = ("none", "negligible")  # outcomes that then read "can't tell yet"
    unjudged: str = "scored"  # in words, a result that is in order but has no verdict
    figures_need_verdict: bool = False  # for a gate: a model that can't do the task drops by nothing

    def advice(self, finding: Finding) -> str | None:
        """Asked only of a verdict that is not withheld."""
        return None


@dataclass(frozen=True)
class TableOf(Generic[R]):
    """One of a Finding's tables, with the type of its rows."""

    name: str

    def rows(self, finding: Finding) -> list[R]:
        return cast(list[R], finding.tables.get(self.name, []))

    def named(self, finding: Finding) -> dict[str, R]:
        """By the names that a chart's points give them."""
        return {f"{self.name}:{index}": row for index, row in enumerate(self.rows(finding))}


class FigureRow(TypedDict):
    value: float  # None where n is 0
    low: float | None
    high: float | None
    n: int


def columns_of(figure: Figure) -> FigureRow:
    return {"value": cast(float, figure.value), "low": figure.low, "high": figure.high, "n": figure.n}
