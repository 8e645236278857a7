"""The weekly question of a collection: is this batch better than the last, who needs a word, and what to redo."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypedDict

from zoe.audits import corpus_audits
from zoe.audits.cached import cached_audit
from zoe.audits.collection import BY, OTHER_CHANGES, SIDES, GroupRow
from zoe.audits.collection.by import filled_column
from zoe.audits.entry import AFFECTED
from zoe.audits.followed import followed_audit
from zoe.audits.results import listed
from zoe.audits.view import needs_repair
from zoe.core.errors import InputError
from zoe.core.finding import FINDING_FORMAT, Figure, Finding, Row
from zoe.core.records import Dialogue, Record
from zoe.core.registry import look_up, resolve
from zoe.core.wording import Command, flags
from zoe.corpora.columns import ANNOTATOR, ASSISTANT, Column, batch_column, column_names
from zoe.corpora.corpus import Corpus, by_id
from zoe.corpora.parts import part_of
from zoe.stats.bootstrap import MIN_GROUPS_FOR_INTERVAL
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, above_zero, below_zero


class RedoRow(TypedDict):
    id: str
    batch: str | None
    annotator: str | None
    why: str


@dataclass(frozen=True)
class Review:
    """One audit, followed through a corpus's batches and people. Each part is worked out when it is first needed."""

    corpus: Corpus
    kind: str
    options: Mapping[str, Any]
    batches: Column | None
    people: Column | None
    batch: str | None  # the one under review

    @cached_property
    def whole(self) -> Finding:
        return cached_audit(self.corpus, self.kind, **self.options)

    @cached_property
    def by_batch(self) -> Finding | None:
        if self.batches is None:
            return None
        return followed_audit(self.corpus, self.kind, by=self.batches.name, **self.options)

    @property
    def so_far(self) -> Sequence[str]:
        """The batches up to the one under review."""
        return self.batches.order[: self.batches.order.index(self.batch) + 1] if self.batches and self.batch else ()

    @property
    def previous(self) -> str | None:
        return self.so_far[-2] if len(self.so_far) > 1 else None

    @cached_property
    def period(self) -> Sequence[str]:
        """The batches since the guideline last changed. People are not held to what an older one asked of them."""
        guidelines = {name: row["guideline"] for name, row in _rows(self.by_batch).items()}
        current = guidelines.get(self.batch or "")
        others = [place for place, name in enumerate(self.so_far) if guidelines.get(name, current) != current]
        return self.so_far[others[-1] + 1 :] if others else self.so_far

    @cached_property
    def latest(self) -> Finding | None:
        """The batch under review: by person, and against the batch before it."""
        if self.batch is None:
            return None
        earlier = None if self.previous is None else self._part([self.previous])
        by = self.people.name if self.people else None
        return followed_audit(self._part([self.batch]), self.kind, by=by, against=earlier, **self.options)

    @cached_property
    def by_person(self) -> Finding | None:
        """Over the period, since one batch seldom has enough from each."""
        if self.people is None:
            return None
        corpus = self._part(self.period) if self.period else self.corpus
        return followed_audit(corpus, self.kind, by=self.people.name, **self.options)

    @cached_property
    def mended(self) -> list[str]:
        """Those who were biased over the period, but are clearly no longer so in this batch."""
        biased = [name for name, row in _rows(self.by_person).items() if row["advice"] == "repair"]
        return [name for name in biased if self._has_mended(name)]

    @cached_property
    def needing_a_word(self) -> list[str]:
        """Those who are worse than the rest in this batch, or over the period unless they have mended."""
        rows = [*_rows(self.latest if self.people else None).values(), *_rows(self.by_person).values()]
        return [
            name for name in dict.fromkeys(row["group"] for row in rows if row["is_worse"]) if name not in self.mended
        ]

    @cached_property
    def redo(self) -> list[RedoRow]:
        """The records that show the bias, among the work that needs a repair. The latest batch comes first."""
        batch_of, person_of = (column.values if column else {} for column in (self.batches, self.people))
        places = {name: place for place, name in enumerate(self.batches.order if self.batches else ())}
        rows: dict[str, RedoRow] = {}
        for record, why in self._biased_work(batch_of, person_of):
            batch = batch_of.get(record)
            if batch is None or batch in self.so_far:
                rows.setdefault(record, {"id": record, "batch": batch, "annotator": person_of.get(record), "why": why})
        return sorted(rows.values(), key=lambda row: -places.get(row["batch"] or "", -1))

    def redo_with_text(self) -> list[Row]:
        records = by_id(self.corpus.usable(), [row["id"] for row in self.redo])
        return [{**row, "text": self._text(record)} for row, record in zip(self.redo, records, strict=True)]

    @property
    def command(self) -> Command:
        named = {"audit": self.kind, "word": self.options.get("word"), "batch": self.batch}
        columns = {"batches": self.batches and self.batches.name, "people": self.people and self.people.name}
        return "collection", *self.corpus.opened_as, *flags(named | columns)

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""
        findings = {"latest": self.latest, "by_batch": self.by_batch, "by_person": self.by_person}
        return {
            "format": FINDING_FORMAT,
            "audit": self.kind,
            "batch": self.batch,
            "previous": self.previous,
            "period": list(self.period),
            "needing_a_word": self.needing_a_word,
            "mended": self.mended,
            "redo": self.redo,
            **{name: finding and finding.to_dict() for name, finding in findings.items()},
        }

    def _ipython_display_(self) -> None:
        resolve("zoe.render.notebook:show_blocks")(resolve("zoe.audits.collection.answers:review_blocks")(self))

    def _biased_work(self, batch_of: Mapping[str, str], person_of: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        """The narrowest verdict decides: a person's, then a batch's, then the whole's."""
        people, batches = _rows(self.by_person), _rows(self.by_batch)
        recent = _rows(self.latest) if self.people else {}

        def is_cleared(record: str) -> bool:
            person, batch = person_of.get(record, ""), batch_of.get(record)
            if batch == self.batch and person in self.mended:
                return True
            is_in_period = batch in self.period or not self.period
            return is_in_period and person in people and people[person]["advice"] == "keep"

        for row in (row for row in recent.values() if row["advice"] == "repair"):
            yield from ((record, _why(row, "annotator")) for record in row["examples"])
        for whose, rows in (("annotator", people), ("batch", batches)):
            for row in (row for row in rows.values() if row["advice"] == "repair"):
                yield from ((record, _why(row, whose)) for record in row["examples"] if not is_cleared(record))
        for record in _affected(self.whole) if needs_repair(self.whole) else ():
            batch = batches.get(batch_of.get(record, ""))
            is_period_clear = self.by_person and self.by_person.advice == "keep" and batch_of.get(record) in self.period
            if not (is_cleared(record) or is_period_clear or (batch and batch["advice"])):
                yield record, f"{self.whole.verdict} in the corpus as a whole"

    def _has_mended(self, person: str) -> bool:
        """Their work in this batch against their own before it, which needs fewer records than a verdict does."""
        if len(self.period) < 2 or not (self.people and self.batches):
            return False
        theirs = self.people.parts().get(person, ())
        now = [record for record in theirs if self.batches.values.get(record) == self.batch]
        before = [record for record in theirs if self.batches.values.get(record) in self.period[:-1]]
        usable = set(self.corpus.usable_ids())
        if min(len(usable.intersection(ids)) for ids in (now, before)) < MIN_GROUPS_FOR_INTERVAL:
            return False
        later, earlier = (part_of(self.corpus, ids, person) for ids in (now, before))
        finding = followed_audit(later, self.kind, against=earlier, **self.options)
        if not below_zero(finding.figures.get("change", Figure(None))):
            return False
        if any(row["is_successor"] for row in OTHER_CHANGES.rows(finding)):
            return False
        left = Figure.of(SIDES.rows(finding)[-1])
        return (left.value or 0) < NEGLIGIBLE_BELOW or not above_zero(left)

    def _part(self, batches: Sequence[str]) -> Corpus:
        assert self.batches
        ids = [record for record, batch in self.batches.values.items() if batch in batches]
        return part_of(self.corpus, ids, span_of(batches))

    def _text(self, record: Record) -> str:
        if isinstance(record, Dialogue):
            return "\n".join(f"{turn.speaker}: {turn.text}" for turn in record.turns)
        parts = self.corpus.profile.records.preview(record)
        return "\n".join(f"{heading}: {text}" for heading, text in parts.items() if text)


def review(
    corpus: Corpus,
    kind: str | None = None,
    *,
    batches: str | None = None,
    people: str | None = None,
    batch: str | None = None,
    **options: Any,
) -> Review:
    """`batches` and `people` name columns. By default it reviews the last batch, by the first audit that applies."""
    kind = kind or first_audit(corpus)
    options = look_up(corpus_audits(), kind, "audit").keywords(kind, options)
    batches, people = batches or batch_column(corpus), people or people_column(corpus)
    if not (batches or people):
        raise InputError(
            f"{corpus.name} has no batches and names no annotators. Name their columns with --batches and --people."
        )
    in_order = _in_order(filled_column(corpus, batches), corpus) if batches else None
    if batch is not None and not (in_order and batch in in_order.order):
        known = f"Its batches are {listed(in_order.order, 12)}." if in_order else "It has none."
        raise InputError(f"{corpus.name} has no batch '{batch}'. {known}")
    batch = batch or (in_order.order[-1] if in_order else None)
    made = Review(corpus, kind, options, in_order, filled_column(corpus, people) if people else None, batch)
    if made.whole.status == "not_applicable":
        raise InputError(made.whole.summary)
    return made


def first_audit(corpus: Corpus) -> str:
    suited = (kind for kind, entry in corpus_audits().items() if entry.suits(corpus.profile))
    kind = next((kind for kind in suited if cached_audit(corpus, kind).status != "not_applicable"), None)
    if kind is None:
        raise InputError(f"No audit applies to {corpus.name}, so there is nothing to follow.")
    return kind


def people_column(corpus: Corpus) -> str | None:
    return next((name for name in (ANNOTATOR, ASSISTANT) if name in column_names(corpus)), None)


def is_collection(corpus: Corpus) -> bool:
    return bool(batch_column(corpus) or people_column(corpus))


def span_of(batches: Sequence[str]) -> str:
    return batches[0] if len(batches) == 1 else f"{batches[0]} to {batches[-1]}"


def _in_order(column: Column, corpus: Corpus) -> Column:
    """Batches whose names give no order are taken as the file has them. One with no usable record is left out."""
    present = dict.fromkeys(column.values[record] for record in corpus.usable_ids() if record in column.values)
    if not present:
        raise InputError(f"The column '{column.name}' of {corpus.name} is blank.")
    if column.order:
        return replace(column, order=tuple(name for name in column.order if name in present))
    note = f"The names in '{column.name}' give no order, so the batches are taken in the order of the file."
    return replace(column, order=tuple(present), notes=(*column.notes, note))


def _rows(finding: Finding | None) -> dict[str, GroupRow]:
    return {row["group"]: row for row in BY.rows(finding)} if finding else {}


def _affected(finding: Finding) -> list[str]:
    return [record for row in AFFECTED.rows(finding) for record in row["examples"]]


def _why(row: GroupRow, whose: str) -> str:
    return f"{row['subject']}: {row['verdict']} for this {whose}".removeprefix(": ")
