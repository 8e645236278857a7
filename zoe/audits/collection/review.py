"""The weekly question of a collection: is this batch better than the last, who needs a word, and what to redo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from zoe.audits import corpus_audits
from zoe.audits.cached import cached_audit
from zoe.audits.collection import rows_by_group
from zoe.audits.collection.by import filled_column
from zoe.audits.collection.redo import RedoRow, already_redone, biased_records, with_text
from zoe.audits.collection.team import Team
from zoe.audits.followed import followed_audit
from zoe.audits.results import listed
from zoe.core.errors import InputError
from zoe.core.finding import FINDING_FORMAT, Finding, Row
from zoe.core.registry import look_up, resolve
from zoe.core.wording import Command, flags
from zoe.corpora.columns import ANNOTATOR, ASSISTANT, Column, batch_column, column_names
from zoe.corpora.corpus import Corpus
from zoe.corpora.parts import part_of

_OUT_OF_ORDER = (
    "The batches stand in the order of the alphabet, which may not be that of time. "
    "Number them, or use a column of dates."
)


@dataclass(frozen=True)
class Review:
    """One audit, followed through a corpus's batches and people. Each part is worked out when it is first needed."""

    corpus: Corpus
    kind: str
    options: Mapping[str, Any]
    batches: Column | None
    people: Column | None
    batch: str | None  # the one under review
    may_be_out_of_order: bool = False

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
        guidelines = {name: row["guideline"] for name, row in rows_by_group(self.by_batch).items()}
        current = guidelines.get(self.batch or "")
        others = [place for place, name in enumerate(self.so_far) if guidelines.get(name, current) != current]
        return self.so_far[others[-1] + 1 :] if others else self.so_far

    @cached_property
    def latest(self) -> Finding | None:
        """The batch under review: by person, and against the batch before it."""
        if self.batch is None:
            return None
        earlier = None if self.previous is None else self.part([self.previous])
        by = self.people.name if self.people else None
        finding = followed_audit(self.part([self.batch]), self.kind, by=by, against=earlier, **self.options)
        if earlier and self.may_be_out_of_order:
            return replace(finding, withheld=" ".join(filter(None, [finding.withheld, _OUT_OF_ORDER])))
        return finding

    @cached_property
    def by_person(self) -> Finding | None:
        """Over the period, since one batch seldom has enough from each."""
        if self.people is None:
            return None
        corpus = self.part(self.period) if self.period else self.corpus
        return followed_audit(corpus, self.kind, by=self.people.name, **self.options)

    @cached_property
    def team(self) -> Team:
        return Team(self)

    @property
    def mended(self) -> list[str]:
        """Those who were biased over the period, but are clearly no longer so in this batch."""
        return self.team.mended

    @property
    def needing_a_word(self) -> list[str]:
        """Those who are worse than the rest in this batch, or over the period unless they have mended."""
        return self.team.needing_a_word

    @cached_property
    def redone(self) -> set[str]:
        return already_redone(self.corpus, {row["id"] for row in self._biased})

    @cached_property
    def redo(self) -> list[RedoRow]:
        return [row for row in self._biased if row["id"] not in self.redone]

    def redo_with_text(self) -> list[Row]:
        return with_text(self.corpus, self.redo)

    @property
    def command(self) -> Command:
        given = {"word": "word", "goal": "goals", "order": "orders"}
        named = {"audit": self.kind, **{flag: self.options.get(name) for flag, name in given.items()}}
        named["batch"] = self.batch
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

    @cached_property
    def _biased(self) -> list[RedoRow]:
        return biased_records(self)

    def part(self, batches: Sequence[str]) -> Corpus:
        assert self.batches
        ids = [record for record, batch in self.batches.values.items() if batch in batches]
        return part_of(self.corpus, ids, span_of(batches))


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
    column = filled_column(corpus, batches) if batches else None
    in_order = _in_order(column, corpus) if column else None
    is_sorted = bool(column and in_order and not column.order and _is_alphabetical(in_order.order))
    if batch is not None and not (in_order and batch in in_order.order):
        known = f"Its batches are {listed(in_order.order, 12)}." if in_order else "It has none."
        raise InputError(f"{corpus.name} has no batch '{batch}'. {known}")
    batch = batch or (in_order.order[-1] if in_order else None)
    made = Review(corpus, kind, options, in_order, filled_column(corpus, people) if people else None, batch, is_sorted)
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


def _is_alphabetical(names: Sequence[str]) -> bool:
    return list(names) in (sorted(names), sorted(names, key=str.casefold))


def _in_order(column: Column, corpus: Corpus) -> Column:
    """Batches whose names give no order are taken as the file has them. One with no usable record is left out."""
    present = dict.fromkeys(column.values[record] for record in corpus.usable_ids() if record in column.values)
    if not present:
        raise InputError(f"The column '{column.name}' of {corpus.name} is blank.")
    if column.order:
        return replace(column, order=tuple(name for name in column.order if name in present))
    note = f"The names in '{column.name}' give no order, so the batches are taken in the order of the file."
    return replace(column, order=tuple(present), notes=(*column.notes, note))
