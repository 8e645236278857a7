"""A corpus with as few records left out as keep every opener, and so every pattern, at or under a share."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import ceil
from random import Random

from zoe.core import wording
from zoe.core.errors import InputError
from zoe.core.prompted import INSTRUCTIONS, Instruction
from zoe.corpora.columns.placing import placement_of
from zoe.corpora.corpus import DUPLICATE, Corpus
from zoe.corpora.shapes.dialogues import EMPTY_TURN
from zoe.corpora.views.instructions import comparable, instructions_in
from zoe.corpora.writing.duplicate_rows import duplicate_rows, without_rows
from zoe.corpora.writing.patched_corpus import Balanced
from zoe.corpora.writing.removals import with_tables, without_records
from zoe.stats.seeds import derive_seed
from zoe.text.patterns import opener_of, without_boilerplate

UNCHANGED = "Nothing was dropped, so the copy is unchanged. To limit any one opener's share, give --cap SHARE."
ONLY_FEWER = "A cap only drops prompts. Those that stay are no more varied than they were."

_OPENERS_NAMED = 8

ByOpener = Mapping[str, Sequence[Instruction]]


def cap_patterns(corpus: Corpus, seed: int, *, cap: float | None = None) -> Balanced:
    if cap is None:
        return _unchanged(corpus)
    with_tables(corpus)  # before any cap is suggested
    instructions = _instructions(corpus)
    duplicates = _duplicates(corpus, instructions)
    by_opener = _by_opener([*instructions, *duplicates])
    sizes = [len(same) for same in by_opener.values()]
    _require_possible(cap, len(sizes), corpus.name)
    most_kept = _most_kept(sizes, cap)
    dropped, repeats = _chosen(by_opener, most_kept, duplicates, Random(derive_seed(seed, "cap")))
    going = [instruction for same in dropped.values() for instruction in same]
    rows = {duplicates[found] for found in going if found in duplicates}
    rows.update(index for found in going if found not in duplicates for index in placement_of(corpus).usable[found.id])
    counts = {"kept": sum(sizes) - len(going), "dropped": len(going), "repeats": repeats}
    unread = _unread(corpus, len(duplicates))
    summary = " ".join([_summary(dropped, counts, cap, max(sizes), is_whole=not unread), *unread])
    notes = _notes(Counter(found.split for found in (*instructions, *duplicates)), dropped)
    return Balanced(without_rows(corpus, rows), counts, summary, notes, [ONLY_FEWER], [])


def _unchanged(corpus: Corpus) -> Balanced:
    if INSTRUCTIONS not in corpus.profile.also_holds:
        raise InputError(
            f"This repair moves the evidence among passages or sentences, and {corpus.name} holds "
            f"{corpus.profile.description}. To vary or remove a word, use `zoe perturb rewrite`. "
            "To limit the share of those that the user opens with any one word, give --cap SHARE."
        )
    counts = {"kept": sum(corpus.source.splits.values()), "dropped": 0, "repeats": 0}
    return Balanced(without_records(corpus, ()), counts, UNCHANGED, [], [UNCHANGED], [UNCHANGED])


def _instructions(corpus: Corpus) -> list[Instruction]:
    if not (instructions := instructions_in(corpus)):
        raise InputError(f"A cap limits how prompts open, and nothing in {corpus.name} opens with a user's prompt.")
    return instructions


def _duplicates(corpus: Corpus, instructions: Sequence[Instruction]) -> dict[Instruction, int]:
    """Each duplicate row as one more instruction, with its index."""
    if not (repeated := duplicate_rows(corpus)):
        return {}
    in_row = {placement_of(corpus).usable[found.id][0]: found for found in instructions}
    return {replace(in_row[first], id=f"\0{index}"): index for index, first in repeated.items() if first in in_row}


def _unread(corpus: Corpus, duplicates: int) -> list[str]:
    """A trainer may find prompts in the rows that ZOE skipped."""
    skipped = Counter(corpus.source.skipped) - Counter({DUPLICATE: duplicates})
    del skipped[EMPTY_TURN]  # a part of a dialogue that was read
    if not skipped:
        return []
    return [f"The copy's own shares may differ, since it also keeps the skipped records ({wording.counts(skipped)})."]


def _by_opener(instructions: Sequence[Instruction]) -> ByOpener:
    prompts = without_boilerplate([instruction.prompt for instruction in instructions])
    by_opener = defaultdict(list)
    for instruction, prompt in zip(instructions, prompts, strict=True):
        by_opener[opener_of(prompt)].append(instruction)
    return by_opener


def _require_possible(cap: float, openers: int, name: str) -> None:
    """The lowest keeps equally many prompts of each opener."""
    if 1 / openers <= cap <= 1:
        return
    lowest = f"{ceil(10_000 / openers) / 10_000:g}"
    if not 0 < cap <= 1:
        raise InputError(f"A cap is a share from 0 to 1, so it can't be {cap:g}. The lowest for {name} is {lowest}.")
    why = f"open with only {openers:,} different words" if openers > 1 else "all open with the same word"
    raise InputError(f"A cap of {cap:g} can't be met, since the prompts of {name} {why}. The lowest is {lowest}.")


def _most_kept(sizes: Sequence[int], cap: float) -> int:
    """Of any one opener. Each drop makes the copy smaller, and so raises the others' shares."""

    def is_too_many(kept: int) -> bool:
        return kept / sum(min(size, kept) for size in sizes) > cap

    return bisect_left(range(1, max(sizes) + 1), True, key=is_too_many)


def _chosen(
    by_opener: ByOpener, most_kept: int, duplicates: Collection[Instruction], random: Random
) -> tuple[ByOpener, int]:
    """What is dropped, the commonest opener first, and how many of those repeat another prompt."""
    rarest_first = sorted(by_opener, key=lambda opener: (len(by_opener[opener]), opener))
    dropped, repeats = {}, 0
    splits_kept: set[str] = set()
    for opener in rarest_first:
        same = by_opener[opener]
        going: list[Instruction] = []
        if (excess := len(same) - most_kept) > 0:
            shuffled = random.sample(same, len(same))
            copies = [instruction for instruction in shuffled if instruction in duplicates]
            again, once, last = _in_tiers([found for found in shuffled if found not in duplicates], splits_kept)
            for tier in (copies, again, once, last):
                going += _over_the_splits(tier, excess - len(going), random)
            dropped[opener], repeats = going, repeats + min(excess, len(copies) + len(again))
        ids = {instruction.id for instruction in going}
        splits_kept.update(instruction.split for instruction in same if instruction.id not in ids)
    return dict(reversed(dropped.items())), repeats


def _in_tiers(same: Sequence[Instruction], splits_kept: Collection[str]) -> list[list[Instruction]]:
    """In the order that they go in: repeats, the others, and one of each split that would else have nothing."""
    again, once, last = [], [], []
    prompts, splits = set[str](), set(splits_kept)
    for instruction in same:
        prompt = comparable(instruction.prompt)
        if prompt in prompts:
            again.append(instruction)
        elif instruction.split in splits:
            once.append(instruction)
        else:
            last.append(instruction)
            splits.add(instruction.split)
        prompts.add(prompt)
    return [again, once, last]


def _over_the_splits(shuffled: Sequence[Instruction], wanted: int, random: Random) -> list[Instruction]:
    """Evenly spaced ones, so that each split gives in proportion to what it has."""
    if wanted >= len(shuffled):
        return list(shuffled)
    by_split, offset = sorted(shuffled, key=lambda instruction: instruction.split), random.randrange(len(shuffled))
    return [by_split[(offset + step * len(by_split)) // wanted] for step in range(wanted)]


def _summary(dropped: ByOpener, counts: Mapping[str, int], cap: float, commonest: int, *, is_whole: bool) -> str:
    total, limit = counts["kept"] + counts["dropped"], f"{100 * cap:g}%"
    read = "" if is_whole else " that could be read"
    if not counts["dropped"]:
        among = read and f" of the {total:,} prompts{read}"
        return (
            f"No opener has more than {limit}{among}: the commonest has {commonest / total:.1%}. Nothing was dropped."
        )
    parts = [f"{f'“{opener}”' if opener else 'no word'} {len(same):,}" for opener, same in dropped.items()]
    others = list(dropped.values())[_OPENERS_NAMED:]
    if len(others) > 1:
        parts[_OPENERS_NAMED:] = [f"{len(others):,} other openers {sum(map(len, others)):,}"]
    repeats = f" Repeats of another prompt went first: {counts['repeats']:,}." if counts["repeats"] else ""
    return (
        f"Dropped {counts['dropped']:,} of {total:,} prompts{read}, so that no opener has more than {limit} of the "
        f"{counts['kept']:,} that stay: {', '.join(parts)}.{repeats}"
    )


def _notes(splits: Mapping[str, int], dropped: ByOpener) -> list[str]:
    lost = Counter(instruction.split for same in dropped.values() for instruction in same)
    if len(splits) < 2 or not lost:
        return []
    listed = ", ".join(f"{lost[split]:,} of {size:,} in {split}" for split, size in splits.items())
    return [f"The cap holds for the copy as a whole. Dropped by split: {listed}."]
