"""Preferences with their responses in a balanced order and, on request, without a lean towards either length."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random

from zoe.core.errors import InputError
from zoe.core.progress import counted
from zoe.core.prompted import PreferencePair
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.table import TableRow
from zoe.corpora.mapping.traces import Traced
from zoe.corpora.shapes.preferences.mirror import OrderHeld, PairMirror
from zoe.corpora.shapes.preferences.outlines import PairOutline
from zoe.corpora.shapes.preferences.reader import PairRows, PairTable
from zoe.corpora.views.preferences import ratings_in
from zoe.corpora.writing.originals import unchanged_source
from zoe.corpora.writing.patched_corpus import Balanced, PatchedCorpus
from zoe.corpora.writing.patches import Patches, Removal
from zoe.corpora.writing.removals import without_records
from zoe.corpora.writing.spooled import SpooledPatches
from zoe.perturb.leaning import LeaningRows, leaning_rows
from zoe.perturb.lengths import LengthLead, surplus_pairs, surplus_ratings
from zoe.stats.seeds import derive_seed

_TO_MATCH = "To keep a subset in which length doesn't tell the winner, give --match-length."
_MAY_BE_BETTER = "Longer responses may really be better, so the subset may lack some of the clearest preferences."

_Leaning = dict[int, LeaningRows]  # by the index of a row that has a vote and no responses


@dataclass(slots=True, eq=False)
class _Votes:
    """The rows of one pair in one split. They are turned or dropped together, so that they stay comparable."""

    rows: list[int] = field(default_factory=list)  # their indices, with those of exact duplicates
    counted: list[PairOutline] = field(default_factory=list)
    held: str = ""  # why its order stays
    is_needed: bool = False  # by other rows, so it is never dropped

    @property
    def first_lead(self) -> int:
        return sum(1 - 2 * vote.winner for vote in self.counted if vote.winner is not None)

    @property
    def length_lead(self) -> LengthLead:
        wins = [(vote.lengths, vote.winner) for vote in self.counted if vote.winner is not None]
        lead = sum(_sign(lengths[winner] - lengths[1 - winner]) for lengths, winner in wins)
        first, second = self.counted[0].lengths
        return LengthLead(abs(first - second), lead, self.is_needed)


def balance_pairs(corpus: Corpus, seed: int, *, match_length: bool = False) -> Balanced:
    random = Random(derive_seed(seed, "pairs"))
    if not corpus.holds(PreferencePair):
        return _matched_ratings(corpus, random, match_length=match_length)
    source = unchanged_source(corpus)
    read = source.read.records if isinstance(source.read, Traced) else None
    rows = read if isinstance(read, PairRows) else PairRows(source.tables)
    splits, dropped = _votes_by_split(rows, source.split), list[_Votes]()
    leaning = _joined(leaning_rows(rows), [votes for pairs in splits.values() for votes in pairs])
    for split, pairs in splits.items() if match_length else ():
        surplus = surplus_pairs([votes.length_lead for votes in pairs], random)
        dropped += [pairs[place] for place in surplus]
        splits[split] = [votes for place, votes in enumerate(pairs) if place not in surplus]
        if not splits[split]:
            raise _nothing_left(corpus, split, "the longer or the shorter response wins every pair")
    kept = [votes for pairs in splits.values() for votes in pairs]
    mirrors = {table: PairMirror(table) for table in rows.tables if table.winners}
    if mirrors:
        _find_held(rows, mirrors, leaning, kept)
    turned = [votes for pairs in splits.values() for votes in _to_turn(pairs, random)] if mirrors else []
    patched = _patched(source, rows, mirrors, leaning, _rows_of(turned), _rows_of(dropped))
    return _reported(patched, kept, turned, dropped, mirrors.values(), match_length=match_length)


def _votes_by_split(rows: PairRows, chosen: str | None) -> dict[str, list[_Votes]]:
    splits: dict[str, dict[int, _Votes]] = defaultdict(lambda: defaultdict(_Votes))
    seen = set()
    for outline in rows.outlines():
        if isinstance(outline, PairOutline) and chosen in (None, outline.split):
            votes = splits[outline.split][outline.pair_key]
            votes.rows.append(outline.source)
            if outline not in seen:
                seen.add(outline)
                votes.counted.append(outline)
    return {split: list(pairs.values()) for split, pairs in splits.items()}


def _joined(found: Iterable[LeaningRows], pairs: Iterable[_Votes]) -> _Leaning:
    """Rows that lean on a pair become its rows. Where they are not just its votes, it stays as it is."""
    votes_at, leaning = {index: votes for votes in pairs for index in votes.rows}, _Leaning()
    for rows in found:
        owners = {votes_at[index] for index in rows.indices if index in votes_at}
        leaning |= dict.fromkeys(rows.votes, rows)
        for votes in owners:
            if rows.sharing or len(owners) > 1:
                votes.held, votes.is_needed = "a row with a blank response may mean the one above it", True
            else:
                votes.rows += [index for index in rows.indices if index not in votes_at]
                votes.is_needed |= rows.lends_prompt
    return leaning


def _turned(mirror: PairMirror, row: TableRow, index: int, leaning: _Leaning) -> Patches:
    rows = leaning.get(index)
    return mirror.patch(rows.votes[index], rows.head) if rows else mirror.patch(row)


def _find_held(
    rows: PairRows, mirrors: dict[PairTable, PairMirror], leaning: _Leaning, pairs: Iterable[_Votes]
) -> None:
    """Before any order is dealt, so that the others can make up for those that stay."""
    votes_at = {index: votes for votes in pairs for index in votes.rows}
    in_sheets: dict[PairTable, dict[int, _Votes]] = defaultdict(dict)
    for index, (table, row, _) in enumerate(counted(rows.rows(), "Repairing")):
        if index in votes_at and table in mirrors:
            if mirrors[table].merged:
                in_sheets[table][row.number] = votes_at[index]
            try:
                _turned(mirrors[table], row, index, leaning)
            except OrderHeld as held:
                votes_at[index].held = str(held)
    for table, votes_in in in_sheets.items():
        for column, numbers in mirrors[table].merged:
            covered = {votes_in[number] for number in numbers if number in votes_in}
            if len(covered) > 1 and mirrors[table].has_sides(column):
                for votes in covered:
                    votes.held = f"one merged cell holds '{column}' for several pairs"


def _to_turn(pairs: Sequence[_Votes], random: Random) -> list[_Votes]:
    """The first then wins half of the time, both where the longer response wins and where the shorter does."""
    leads, free = Counter[int](), list[tuple[int, _Votes]]()
    for votes in pairs:
        kind = _sign(votes.length_lead.lead)
        if votes.held:
            leads[kind] += votes.first_lead
        else:
            free.append((kind, votes))
    random.shuffle(free)
    # Pairs with many votes come first, so that single votes can even out what they leave.
    free.sort(key=lambda found: (-abs(found[1].first_lead), found[0]))
    left = Counter(kind for kind, votes in free if votes.first_lead)
    turned = []
    for kind, votes in free:
        lead = votes.first_lead
        spent = sum(other_lead for other, other_lead in leads.items() if not left[other])
        excess = leads[kind] + spent or leads.total()
        if excess * lead > 0 or (excess * lead == 0 and random.random() < 0.5):
            turned.append(votes)
            lead = -lead
        leads[kind] += lead
        left[kind] -= 1 if lead else 0
    return turned


def _patched(
    source: Corpus,
    rows: PairRows,
    mirrors: dict[PairTable, PairMirror],
    leaning: _Leaning,
    turned: set[int],
    dropped: set[int],
) -> PatchedCorpus:
    sizes: Counter[tuple[str, str]] = Counter()
    patches = {table.source.table.name: SpooledPatches() for table in rows.tables}
    for index, (table, row, outline) in enumerate(counted(rows.rows(), "Repairing")):
        name = table.source.table.name
        sizes[name, outline.split] += 1
        if index in dropped or source.split not in (None, outline.split):
            patches[name].add(row.number, Removal())
        elif index in turned and (patch := _turned(mirrors[table], row, index, leaning)):
            patches[name].add(row.number, patch)
    return PatchedCorpus(source, sizes, patches)


def _reported(
    patched: PatchedCorpus,
    kept: Sequence[_Votes],
    turned: Sequence[_Votes],
    dropped: Sequence[_Votes],
    mirrors: Collection[PairMirror],
    *,
    match_length: bool,
) -> Balanced:
    reasons: Counter[str] = Counter()
    for votes in filter(lambda votes: votes.held, kept):
        reasons[votes.held] += len(votes.counted)
    tally = {
        "balanced": _records_in(kept) - reasons.total() if mirrors else 0,
        "held": reasons.total(),
        "changed": _records_in(turned),
        "dropped": _records_in(dropped),
    }
    sentences = []
    if mirrors:
        sentences.append(
            f"Pairs put in a balanced order: {tally['balanced']:,}, of which {tally['changed']:,} are now the other "
            "way round."
        )
    if reasons:
        sentences.append(f"Left in their order: {tally['held']:,}.")
    if match_length:
        sentences.append(
            f"Dropped, so that the longer and the shorter response win equally often: {tally['dropped']:,} of "
            f"{tally['dropped'] + _records_in(kept):,} pairs."
        )
    elif mirrors:
        sentences.append("None is dropped.")
    else:
        sentences.append(f"Nothing changed, since chosen and rejected responses have no order to balance. {_TO_MATCH}")
    held = [f"Pairs that stay in their order, since {reason}: {count:,}." for reason, count in reasons.most_common()]
    limits = [*held, *([] if match_length else [f"No order changes which response is longer. {_TO_MATCH}"])]
    notes = [_MAY_BE_BETTER] if dropped else []
    if followed := _listed(mirror.followed for mirror in mirrors):
        notes.append(f"These change with the order: {followed}.")
    if relabelled := _listed(mirror.relabelled for mirror in mirrors):
        notes.append(f"Where these name a response by its letter or number, they now name its new one: {relabelled}.")
    if unclear := _listed(mirror.unclear for mirror in mirrors):
        held.append(f"These may depend on the order, but ZOE can't tell how, so they stay as they are: {unclear}.")
    return Balanced(patched, tally, " ".join(sentences), [*notes, *held], limits, held)


def _matched_ratings(corpus: Corpus, random: Random, *, match_length: bool) -> Balanced:
    splits, dropped = defaultdict(list), list[str]()
    for rating in ratings_in(corpus):
        splits[rating.split].append(rating)
    for split, ratings in splits.items() if match_length else ():
        surplus = surplus_ratings(ratings, random)
        if len(surplus) == len(ratings):
            raise _nothing_left(corpus, split, "length alone tells good responses from bad ones")
        dropped += surplus
    patched, tally = without_records(corpus, dropped), {"balanced": 0, "held": 0, "changed": 0, "dropped": len(dropped)}
    if not match_length:
        summary = f"Nothing changed, since single responses have no order to balance. {_TO_MATCH}"
        return Balanced(patched, tally, summary, [], [_TO_MATCH], [])
    summary = (
        f"Dropped, so that length doesn't tell good responses from bad ones: {len(dropped):,} of "
        f"{sum(map(len, splits.values())):,} responses."
    )
    return Balanced(patched, tally, summary, [_MAY_BE_BETTER] if dropped else [], [], [])


def _nothing_left(corpus: Corpus, split: str, why: str) -> InputError:
    where = f"the split {split} of {corpus.name}" if len(corpus.splits) > 1 else corpus.name
    return InputError(f"In {where}, {why}, so no subset matches their lengths. Collect some that go the other way.")


def _rows_of(pairs: Iterable[_Votes]) -> set[int]:
    return {index for votes in pairs for index in votes.rows}


def _records_in(pairs: Iterable[_Votes]) -> int:
    return sum(len(votes.counted) for votes in pairs)


def _listed(names: Iterable[Iterable[str]]) -> str:
    return ", ".join(sorted({name for found in names for name in found}))


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
