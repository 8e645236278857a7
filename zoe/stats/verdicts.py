"""From an interval to a word. With enough data everything is significant, so size counts too."""

from zoe.finding import Figure

# A bootstrap over fewer groups covers the truth too rarely.
MIN_GROUPS_FOR_VERDICT = 50
NEGLIGIBLE_BELOW = 0.03
STRONG_FROM = 0.15
_ROUNDING = 1e-9


def above_zero(effect: Figure) -> bool:
    return effect.low is not None and effect.low > _ROUNDING


def below_zero(effect: Figure) -> bool:
    return effect.high is not None and effect.high < -_ROUNDING


def audit_verdict(excess: Figure) -> str:
    """How much an excess over chance matters."""
    return size_verdict(excess) if above_zero(excess) else "none"


def size_verdict(excess: Figure) -> str:
    """The same, for one that an exact test has shown to be real."""
    if excess.value is None or excess.value < NEGLIGIBLE_BELOW:
        return "negligible"
    return "strong" if excess.value >= STRONG_FROM else "moderate"


def comparison_verdict(difference: Figure) -> str:
    if above_zero(difference):
        return "better"
    return "worse" if below_zero(difference) else "no_detectable_difference"
