"""The commonest openers, patterns and stock phrases, and the prompts that have a dominant pattern."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from zoe.audits.entry import AffectedRow
from zoe.audits.openers import CountRow, OpenerRow, PatternRow, PhraseRow
from zoe.audits.openers.contrast import Codes
from zoe.audits.openers.opened import OpenedPrompts, numbered
from zoe.audits.openers.phrases import sample_of, stock_phrases
from zoe.core.finding import Figure, columns_of
from zoe.core.prompted import Instruction
from zoe.stats.bootstrap import wilson
from zoe.stats.estimates import rate
from zoe.text.patterns import dominant_patterns, pattern_in, patterns_of

WITH_EXAMPLES = 25  # of the commonest rows. They also get intervals.
_MOST_OPENERS = 1000
_MOST_PATTERNS = 200


def opener_rows(opened: OpenedPrompts, in_seeds: Counter[str]) -> list[OpenerRow]:
    """Every opener of a seed has a row, also where no prompt has it."""
    numbers = {name: number for number, name in enumerate(opened.names)}
    counts = Counter(dict(zip(opened.names, np.bincount(opened.openers).tolist(), strict=True)))
    ranked = sorted((counts.keys() | in_seeds.keys()) - {""}, key=lambda name: (-counts[name], name))
    leading = {*ranked[:WITH_EXAMPLES], *dict(in_seeds.most_common(WITH_EXAMPLES))}
    return [
        {
            "opener": name,
            **(
                _measured(opened, opened.openers, numbers.get(name, -1))
                if name in leading
                else _counted(opened, counts[name])
            ),
            "seed_count": in_seeds[name],
            "seed_share": in_seeds[name] / in_seeds.total() if in_seeds else None,
        }
        for rank, name in enumerate(ranked)
        if rank < _MOST_OPENERS or name in in_seeds
    ]


def pattern_rows(opened: OpenedPrompts) -> list[PatternRow]:
    """Each prompt counts once, under the longest start that many share."""
    numbers = {"": 0}
    patterns = numbered(patterns_of(opened.prompts), numbers)
    counts = dict(zip(numbers, np.bincount(patterns).tolist(), strict=True))
    ranked = sorted((name for name in counts if name and counts[name] > 1), key=lambda name: (-counts[name], name))
    return [
        {
            "pattern": name,
            **(_measured(opened, patterns, numbers[name]) if rank < WITH_EXAMPLES else _counted(opened, counts[name])),
        }
        for rank, name in enumerate(ranked[:_MOST_PATTERNS])
    ]


def phrase_rows(instructions: Sequence[Instruction]) -> list[PhraseRow]:
    sample = sample_of(instructions)
    return [
        {
            "phrase": phrase.text,
            "count": len(phrase.ids),
            **columns_of(wilson(len(phrase.ids), len(sample))),
            "examples": phrase.ids,
        }
        for phrase in stock_phrases(sample)
    ]


def affected_rows(opened: OpenedPrompts) -> list[AffectedRow]:
    """As `affected_table` gives them, without a bootstrap for each annotator."""
    dominant = dominant_patterns(opened.prompts)
    has_one = np.array([pattern_in(name, dominant) is not None for name in opened.names])[opened.openers]
    by_annotator = defaultdict(list)
    for place, found in enumerate(opened.instructions):
        by_annotator[found.annotator].append(place)
    rows: list[AffectedRow] = [
        {
            "annotator": annotator,
            **columns_of(rate(has_one[places], opened.groups[places]).figure()),
            "examples": opened.ids(np.array(places)[has_one[places]]),
        }
        for annotator, places in by_annotator.items()
    ]
    return sorted(rows, key=lambda row: (-(row["low"] or 0), -row["value"], str(row["annotator"])))


def _measured(opened: OpenedPrompts, codes: Codes, code: int) -> CountRow:
    places = np.flatnonzero(codes == code)
    share = rate(codes == code, opened.groups).figure()
    return {"count": len(places), **columns_of(share), "examples": opened.ids(places)}


def _counted(opened: OpenedPrompts, count: int) -> CountRow:
    total = len(opened.instructions)
    return {"count": count, **columns_of(Figure(count / total, n=total)), "examples": []}
