"""Where an option stands among its question's, by a value such as its length. Arrays have an entry for each option."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zoe.stats.bootstrap import Mask


class OptionRanks(NamedTuple):
    """Equal options share a rank, and none has two. Where all are equal, or one is NaN, none has any."""

    highest: Mask
    lowest: Mask
    second_highest: Mask
    second_lowest: Mask


def ranks_of(values: NDArray[Any], sizes: NDArray[np.intp]) -> OptionRanks:
    highest, lowest = are_highest(values, sizes), are_highest(-values, sizes)
    is_between = ~(highest | lowest | np.isnan(values))
    second_highest = is_between & are_highest(np.where(is_between, values, -np.inf), sizes)
    second_lowest = is_between & are_highest(np.where(is_between, -values, -np.inf), sizes)
    return OptionRanks(highest & ~lowest, lowest & ~highest, second_highest, second_lowest & ~second_highest)


def are_highest(values: NDArray[Any], sizes: NDArray[np.intp]) -> Mask:
    return np.asarray(values >= np.repeat(np.maximum.reduceat(values, sizes.cumsum() - sizes), sizes) - 1e-9)
