"""How large a label artifact the search could have missed."""

import numpy as np
from numpy.typing import NDArray

from zoe.audits.cues import LEAST_EXAMPLES, Cues
from zoe.finding import Figure
from zoe.stats.association import Association
from zoe.stats.proportions import effective_size, newcombe
from zoe.stats.verdicts import STRONG_FROM

_RARE_LABEL = 0.02
_SPARE = 1.2


def artifact_doubt(cues: Cues, found: Association, figures: dict[str, Figure]) -> str | None:
    """Finding nothing is an all-clear only if every token's interval, and every shortcut's, stays short of strong."""
    gains = [figures[name].high for name in ("partial_input_gain", "overlap_gain") if name in figures]
    reaches = [1.0 if high is None else high for high in gains]
    group = np.unique(cues.groups, return_inverse=True)[1]
    for label in np.flatnonzero(~rare_labels(cues)):
        inside = cues.labels == label
        # The last stands for the tokens that were too rare to be counted.
        hits = np.append(found.hits[:, label], min(LEAST_EXAMPLES - 1, inside.sum()))
        others = np.append(found.totals[:, label] - found.hits[:, label], 0)
        size, other_size = effective_size(group[inside]), effective_size(group[~inside])
        reaches.append(float(newcombe(hits / inside.sum(), size, others / (~inside).sum(), other_size)[1].max()))
    if (reach := max(reaches)) < STRONG_FROM:
        return None
    # The highest of many is high by luck, so its whole reach shrinks with the root of the size.
    more = len(cues.ids) * ((_SPARE * reach / STRONG_FROM) ** 2 - 1)
    return (
        f"With {len(cues.ids):,} examples, a strong effect can't be ruled out: a cue of up to {100 * reach:.0f} points "
        f"could have been missed. About {float(f'{more:.1g}'):,.0f} more would probably tell."
    )


def rare_labels(cues: Cues) -> NDArray[np.bool_]:
    """Those that an all-clear needn't wait for, such as a mistyped one. Together they are at most a twentieth."""
    shares = np.bincount(cues.labels) / len(cues.labels)
    order = np.argsort(shares, kind="stable")
    rare = np.zeros(len(shares), dtype=bool)
    rare[order[:-2]] = ((shares[order] < _RARE_LABEL) & (shares[order].cumsum() <= 0.05))[:-2]
    return rare
