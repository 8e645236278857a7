"""What the contrast between batches concludes, or why there is none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zoe.audits.openers import SEEDED_BATCHES, SEEDED_OPENERS, SeededBatchRow, SeededOpenerRow
from zoe.audits.openers.batches import Seeding
from zoe.audits.openers.contrast import LEAST_ON_A_SIDE, Codes, SeedContrast, SeededPrompts
from zoe.audits.openers.opened import OpenedPrompts, numbered
from zoe.audits.prompts import comparable
from zoe.audits.results import BIASED, listed
from zoe.core.finding import Figure, columns_of
from zoe.core.prompted import Instruction
from zoe.core.wording import more_than, percent, too_few
from zoe.render.charts.text import shortened
from zoe.stats.estimates import rate
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, STRONG_FROM, audit_verdict, below_zero, cannot_tell_yet
from zoe.text.patterns import opener_of

NO_SEEDS = "its seeds are not known"
IS_A_SEED = "is a seed itself"
_MOST_ROWS = 30
_LONGEST_NAME = 60
_ALIKE = (
    "The batches' seeds open too much alike for a verdict. Give the next batch seeds that open in other ways, and "
    "compare again."
)


@dataclass(frozen=True)
class SeedVerdict:
    verdict: str | None = None
    summary: str = ""
    doubt: str | None = None  # why there is no verdict, or no all-clear
    figures: dict[str, Figure] = field(default_factory=dict)
    tables: dict[str, list[Any]] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)


def judge(opened: OpenedPrompts, seeding: Seeding, earlier: Sequence[Instruction] = ()) -> SeedVerdict:
    """`earlier` are among the prompts, and serve only for the comparison."""
    places, left_out = _comparable(opened, seeding, {found.id for found in earlier})
    batch_numbers, opener_numbers = dict[str, int](), {name: number for number, name in enumerate(opened.names)}
    batches = numbered((seeding.batch_of[record] for record in opened.ids(places)), batch_numbers)
    names, groups = list(batch_numbers), opened.groups[places]
    if lack := _lack(names, batches, groups):
        return SeedVerdict(doubt=lack)
    openers = (filter(None, map(opener_of, seeding.seeds.get(name, ()))) for name in names)
    seeds = [Counter(numbered(of_batch, opener_numbers).tolist()) for of_batch in openers]
    compared_with = {seeding.batch_of[found.id] for found in earlier}
    is_judged = np.array([name not in compared_with for name in names])
    contrast = SeedContrast(SeededPrompts(opened.openers[places], batches, groups, seeds, is_judged))
    if contrast.reach < STRONG_FROM or len(set(groups[contrast.is_tested].tolist())) < LEAST_ON_A_SIDE:
        return SeedVerdict(doubt=_ALIKE)

    figures, opener_names = contrast.figures(), list(opener_numbers)
    verdict = audit_verdict(figures["seed_effect"])
    by_batch, hidden = _batch_rows(contrast, names, opener_names)
    by_opener = _opener_rows(contrast, opener_names, opened, places)
    unseeded = [name for name in names if name not in seeding.seeds]
    return SeedVerdict(
        verdict,
        _summary(figures, verdict, by_opener),
        None if verdict in BIASED else _doubt(figures["seed_effect"], contrast, hidden, unseeded),
        figures,
        {SEEDED_BATCHES.name: by_batch, SEEDED_OPENERS.name: by_opener},
        left_out,
    )


def _comparable(opened: OpenedPrompts, seeding: Seeding, earlier: set[str]) -> tuple[Codes, dict[str, int]]:
    """Seeds that stand among the data would agree with themselves.

    Batches whose seeds are unknown count only where nothing else compares.
    """
    seeds = {comparable(prompt) for prompts in seeding.seeds.values() for prompt in prompts}
    places, left_out = [], Counter[str]()
    for place, found in enumerate(opened.instructions):
        batch = seeding.batch_of.get(found.id)
        if batch is None or (batch not in seeding.seeds and len(seeding.seeds) > 1):
            left_out[NO_SEEDS] += found.id not in earlier
        elif comparable(opened.prompts[place]) in seeds:
            left_out[IS_A_SEED] += found.id not in earlier
        else:
            places.append(place)
    return np.array(places, dtype=np.intp), dict(+left_out)


def _lack(names: Sequence[str], batches: Codes, groups: Codes) -> str | None:
    if len(names) == 1:
        return "All these prompts had the same seeds. A verdict needs a second batch, made from other seeds."
    if (count := len(np.unique(groups))) < MIN_GROUPS_FOR_VERDICT:
        few = too_few("prompts that have known seeds and differ from them", count)
        return f"{few} A verdict needs {MIN_GROUPS_FOR_VERDICT}."
    largest = int(np.bincount(batches).argmax())
    if (count := len(np.unique(groups[batches != largest]))) < LEAST_ON_A_SIDE:
        few = too_few(f"prompts outside the batch '{shortened(names[largest], _LONGEST_NAME)}'", count)
        return f"{few} A verdict needs {LEAST_ON_A_SIDE}."
    return None


def _summary(figures: dict[str, Figure], verdict: str, by_opener: Sequence[SeededOpenerRow]) -> str:
    share, otherwise = figures["share_where_shown"].value, figures["share_otherwise"].value
    conclusion = "no detectable effect" if verdict == "none" else f"a {verdict} effect"
    leading = [row["opener"] for row in by_opener[:3] if row["value"] > row["otherwise"] and verdict in BIASED]
    return (
        f"{percent(share)} of the prompts open with a word that sets their own seeds apart"
        f"{more_than('in the other batches', verdict)}. That is {share:.1%}, against {otherwise:.1%}: "
        f"{conclusion}, {figures['seed_effect'].points()}."
    ) + (f" It shows most in {listed(leading)}." if leading else "")


def _doubt(effect: Figure, contrast: SeedContrast, hidden: Sequence[str], unseeded: Sequence[str]) -> str | None:
    """Why finding no effect is no all-clear."""
    if below_zero(effect) and (effect.value or 0) <= -STRONG_FROM / 2:
        return "The batches open as each other's seeds do. Check that the seeds are given the right way round."
    if unseeded:
        return f"The seeds of {listed(unseeded)} are not known, and may open in the same way. Give them too."
    if hidden:
        return f"The whole hides a strong effect in the batch {listed(hidden)}."
    # Where the seeds share many openers, only a part of any copying can show.
    if doubt := cannot_tell_yet(effect, len(contrast.is_own), "prompts"):
        return doubt
    if (effect.high or 0) >= STRONG_FROM * contrast.reach:
        return (
            f"The batches' seeds share many openers, so only {percent(contrast.reach)} of any copying would show, and "
            "a strong effect can't be ruled out. More prompts would tell, or seeds that differ more."
        )
    return None


def _batch_rows(
    contrast: SeedContrast, names: Sequence[str], openers: Sequence[str]
) -> tuple[list[SeededBatchRow], list[str]]:
    """The largest batches, and those of them that surely have a strong effect."""
    tested = sorted(set(contrast.pair_batches.tolist()), key=lambda batch: (-contrast.sizes[batch], batch))[:_MOST_ROWS]
    rows, hidden = list[SeededBatchRow](), []
    for batch in sorted(tested):
        inside, own = contrast.prompts.batches == batch, contrast.pair_openers[contrast.pair_batches == batch]
        share = rate(contrast.is_own[inside], contrast.prompts.groups[inside])
        name, otherwise = shortened(names[batch], _LONGEST_NAME), float(contrast.otherwise[own].sum())
        own = own[np.argsort(-contrast.hits[own], kind="stable")]
        its_openers = [openers[opener] for opener in own]
        rows.append({"batch": name, **columns_of(share.figure()), "otherwise": otherwise, "openers": its_openers})
        least = share.figure(TAIL / len(tested)).low or 0
        if share.n >= LEAST_ON_A_SIDE and share.value - otherwise >= STRONG_FROM and least > otherwise:
            hidden.append(name)
    return rows, hidden


def _opener_rows(
    contrast: SeedContrast, openers: Sequence[str], opened: OpenedPrompts, places: Codes
) -> list[SeededOpenerRow]:
    """Those that add most to the effect come first."""
    prompts, excess = contrast.prompts, contrast.hits - contrast.shown * contrast.otherwise
    rows: list[SeededOpenerRow] = []
    for opener in sorted(set(contrast.pair_openers.tolist()), key=lambda opener: (-excess[opener], opener))[
        :_MOST_ROWS
    ]:
        is_shown = np.isin(prompts.batches, contrast.pair_batches[contrast.pair_openers == opener])
        has_it = prompts.openers == opener
        rows.append(
            {
                "opener": openers[opener],
                **columns_of(rate(has_it[is_shown], prompts.groups[is_shown]).figure()),
                "otherwise": float(contrast.otherwise[opener]),
                "examples": opened.ids(places[has_it & is_shown]),
            }
        )
    return rows
