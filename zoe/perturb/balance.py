"""A corpus with its evidence balanced over the slots, and nothing else changed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from zoe.core.errors import InputError
from zoe.core.progress import counted
from zoe.core.records import Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.documents.evidence import UNANSWERABLE
from zoe.corpora.files.table import SAMPLE_ROWS, KeyPath
from zoe.corpora.reordering.holding import Holding
from zoe.corpora.reordering.movable import Habits, Movable
from zoe.corpora.reordering.stored import StoredCorpus
from zoe.corpora.writing.patched_corpus import Balanced, PatchedCorpus
from zoe.perturb.dealing import Dealer
from zoe.perturb.tell_tales import tell_tale
from zoe.stats.seeds import derive_seed

BREAKS_THE_FLOW = (
    "Moving sentences breaks the flow of the text: a pronoun may now come before its noun. "
    "Train on this copy, but don't show it to readers."
)

_QUOTES_SHOWN = 3
_LONGEST_QUOTE = 60


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    quotes: list[str] = field(default_factory=list)

    def add(self, movable: Movable, gold: Sequence[set[int]], *, is_changed: bool) -> None:
        holding, counts = movable.holding, self.counts
        records = len(holding.records)
        if is_changed:
            counts["changed"] += records
            counts["unsorted"] += records if movable.unsorted else 0
        if len(movable.blocks) < 2:
            counts["one_piece"] += len(gold)
        elif movable.held:
            counts["held"] += records
            counts["held_gold"] += sum(not movable.held.keys().isdisjoint(e.evidence_units) for e in holding.examples)
            if len(self.quotes) < _QUOTES_SHOWN:
                quote = " ".join(next(iter(movable.held.values())).split())[:_LONGEST_QUOTE]
                self.quotes.append(f"“{quote}” in {holding.records[0].id}")
        else:
            counts["balanced"] += len(gold)
            counts["shuffled"] += records - len(gold)
        counts["in_blocks"] += len(gold) * (1 < len(movable.blocks) < len(holding.layout.units))
        counts["repeating"] += sum(
            any(example.previous_unit in block and example.evidence_unit in block for block in movable.blocks)
            for example in holding.examples
            if example.history
        )


def balance(corpus: Corpus, seed: int) -> Balanced:
    stored, unit = StoredCorpus(corpus), corpus.profile.unit
    holdings = (holding for holding in stored.holdings.all if stored.split in (None, holding.split))
    sample = list(islice(holdings, SAMPLE_ROWS))
    if not sample or sample[0].in_passages != (unit != "sentence"):
        raise InputError(f"The file of {corpus.name} no longer reads as it did when it was added. Add it again.")
    habits, dealer, tally = Habits.of(sample), Dealer(derive_seed(seed, "balance")), _Tally()
    for holding in counted(chain(sample, holdings), "Repairing"):
        if len(holding.layout.units) < 2:
            tally.counts["one_piece"] += len(holding.examples)
            continue
        movable = Movable(holding, habits)
        if column := stored.computed_among(movable.cells):
            movable.hold_all(f"the formula in {column}")
        block_of = {unit: number for number, block in enumerate(movable.blocks) for unit in block}
        gold = [{block_of[unit] for unit in example.evidence_units} for example in holding.examples]
        held = {block_of[unit] for unit in movable.held}
        if holding.searches and len(movable.blocks) == len(holding.layout.units):
            arriving = dealer.order_in_each(holding.split, holding.searches, gold, held)
            tally.counts["in_searches"] += len(gold)
        else:
            held = set(block_of.values()) if holding.searches else held
            arriving = dealer.order(holding.split, len(movable.blocks), gold, held, keeps_flow=_keeps_flow(holding))
        is_changed = arriving != sorted(arriving)
        if is_changed:
            stored.add(movable.changes(arriving))
        tally.add(movable, gold, is_changed=is_changed)
    for row in stored.holdings.plain:
        if stored.split in (None, row.split):
            arriving = dealer.order(row.split, row.size, [row.gold], (), keeps_flow=False)
            tally.counts["balanced"] += 1
            if arriving != sorted(arriving):
                stored.reorder(row, arriving)
                tally.counts["changed"] += 1
    return _reported(stored.patched(), tally, corpus, habits, sample, stored.holdings.doubts)


def _keeps_flow(holding: Holding) -> bool:
    """Sentences have an order of their own, so only the evidence leaves it, if it is known."""
    is_unknown = any(isinstance(record, Skipped) and record.reason != UNANSWERABLE for record in holding.records)
    return not holding.in_passages and bool(holding.examples) and not is_unknown


def _reported(
    patched: PatchedCorpus,
    tally: _Tally,
    corpus: Corpus,
    habits: Habits,
    sample: Sequence[Holding],
    doubts: Sequence[str],
) -> Balanced:
    counts, unit = tally.counts, corpus.profile.unit
    sentences = [f"Answers whose evidence was spread evenly over the {unit}s' places: {counts['balanced']:,}."]
    if counts["shuffled"]:
        sentences.append(f"Without located evidence, and put in a random order: {counts['shuffled']:,}.")
    if (others := corpus.source.records - counts["balanced"] - counts["shuffled"] - counts["held"]) > 0:
        sentences.append(f"With nothing to reorder, and copied as they are: {others:,}.")
    held = list(doubts)
    if counts["held"]:
        sentences.append(f"With {unit}s left in place: {counts['held']:,}.")
        held.append(
            f"Records that may point at a {unit}'s place in a way that ZOE can't follow: {counts['held']:,}, such as "
            f"{'; '.join(tally.quotes)}. Those {unit}s stay where they are, so that the records stay true."
        )
    if counts["unsorted"]:
        held.append(
            f"Answers that go through the {unit}s in their old order, since the entries lean on each other: "
            f"{counts['unsorted']:,}. Their numbers are true, but their first entry is still the one that was first."
        )
    if habits.fields.unclear:
        held.append(
            f"These may be indices of {unit}s, but ZOE can't tell, so they stay as they are: "
            f"{_names(habits.fields.unclear)}. If one is an index, name it with --column evidence_index=NAME."
        )
    notes = [BREAKS_THE_FLOW] if unit == "sentence" else []
    following = [*habits.fields.parallel, *habits.fields.pointers]
    if following:
        notes.append(f"These follow the {unit}s: {_names(following)}.")
    if staying := [*habits.fields.staying, *habits.fields.slot_lists]:
        notes.append(f"These belong to the slots, and stay with them: {_names(staying)}.")
    if told := tell_tale([example for holding in sample for example in holding.examples], unit):
        held.append(f"{told}, so a model can go by it in place of position. Take it out of the data.")
    shown = {name: counts[name] for name in ("balanced", "shuffled", "held", "changed")}
    return Balanced(patched, shown, " ".join(sentences), [*notes, *held], _limits(counts, unit), held)


def _limits(counts: Counter[str], unit: str) -> list[str]:
    reasons = {
        "held_gold": "Answers whose evidence was left in place, since the record may point at it",
        "one_piece": "Answers whose document is one piece, with nothing to change places with",
        "in_searches": "Answers after several searches, whose passages stay in their own search",
        "repeating": f"Answers in the previous answer's {unit}, which no order can part from it",
        "in_blocks": "Answers in a document where a quote or a paragraph of several sentences had to move whole",
    }
    return [f"{reason}: {counts[name]:,}." for name, reason in reasons.items() if counts[name]]


def _names(fields: Iterable[KeyPath]) -> str:
    return ", ".join(sorted({".".join(key for key in path if isinstance(key, str)) or "title" for path in fields}))
