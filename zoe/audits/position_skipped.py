"""Whether records that were skipped, though their evidence is known to be in one of a few units, hide a bias."""

from collections.abc import Sequence

from zoe.stats.verdicts import NEGLIGIBLE_BELOW, STRONG_FROM, admits_strong
from zoe.tasks.peak import Site, Sites, find_peaks
from zoe.tasks.position import PositionRule


def hidden_bias(located: Sequence[Site], skipped: Sequence[Site], paper: PositionRule) -> str | None:
    """Why the located examples are no all-clear. A skipped site's gold units are its candidates."""
    if not skipped:
        return None
    located = [site for site in located if site.has_choice]
    everywhere = Sites([*located, *skipped])
    once = Sites([*located, *(site._replace(gold=site.gold[:1]) for site in skipped)])
    for peak in find_peaks([*located, *skipped], paper):
        # If each stood in this place, where it is a candidate.
        at_worst = (everywhere.hits(peak.place) - once.chances(peak.place)).mean()
        is_biased = peak.is_real and peak.height >= NEGLIGIBLE_BELOW
        if is_biased or admits_strong(peak.excess) or at_worst >= STRONG_FROM:
            there = int(Sites(skipped).hits(peak.place).sum())
            return (
                f"Of the {len(skipped):,} answers that were skipped because they stand in a heading or in several "
                f"{paper.unit}s, {there:,} may belong {peak.place.in_words(paper.unit)}. With them, a bias can't be "
                "ruled out."
            )
    return None
