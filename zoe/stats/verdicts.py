"""From an interval to a word. With enough data everything is significant, so size counts too."""

from zoe.core.finding import Figure

# A bootstrap over fewer groups covers the truth too rarely.
MIN_GROUPS_FOR_VERDICT = 50
NEGLIGIBLE_BELOW = 0.03
STRONG_FROM = 0.15
PASSING = ("none", "negligible")
FAILING = ("moderate", "strong")  # the milder first
_ROUNDING = 1e-9
_SPARE = 1.4  # a margin that only just fits does so half of the time; this one, four times in five


def above_zero(effect: Figure) -> bool:
    return effect.low is not None and effect.low > _ROUNDING


def below_zero(effect: Figure) -> bool:
    return effect.high is not None and effect.high < -_ROUNDING


def excess_over(share: Figure, chance: float) -> Figure:
    value, low, high = (None if end is None else end - chance for end in (share.value, share.low, share.high))
    return Figure(value, low, high, share.n)


def negated(figure: Figure) -> Figure:
    value, low, high = (None if end is None else -end for end in (figure.value, figure.high, figure.low))
    return Figure(value, low, high, figure.n)


def audit_verdict(excess: Figure) -> str:
    """How much an excess over chance matters."""
    return size_verdict(excess) if above_zero(excess) else "none"


def size_verdict(excess: Figure) -> str:
    """The same, for one that an exact test has shown to be real."""
    if excess.value is None or excess.value < NEGLIGIBLE_BELOW:
        return "negligible"
    return "strong" if excess.value >= STRONG_FROM else "moderate"


def gravity(verdict: str) -> int:
    return FAILING.index(verdict) + 1 if verdict in FAILING else 0


def admits_strong(excess: Figure) -> bool:
    """Then finding nothing is no all-clear."""
    return excess.high is None or excess.high >= STRONG_FROM


def cannot_tell_yet(excess: Figure, records: int, noun: str = "records") -> str | None:
    """Why an effect that was not found may still be strong, and about how many more records would settle it."""
    if not admits_strong(excess):
        return None
    doubt = f"With {records:,} {noun}, a strong effect can't be ruled out"
    if excess.value is None or excess.high is None:
        return f"{doubt}."
    # An interval narrows with the root of the size, until it leaves out either zero or a strong effect.
    room = max(STRONG_FROM - excess.value, excess.value)
    more = max(10.0, records * (((excess.high - excess.value) * _SPARE / room) ** 2 - 1))
    return f"{doubt}: {excess.points()}. About {float(f'{more:.1g}'):,.0f} more would probably tell."


def comparison_verdict(difference: Figure) -> str:
    if above_zero(difference):
        return "better"
    return "worse" if below_zero(difference) else "no_detectable_difference"
