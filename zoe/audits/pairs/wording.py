"""What the audit of preferences says, in sentences."""

from collections.abc import Sequence

from zoe.audits.pairs import CueRow
from zoe.audits.pairs.formats import cue_in_words
from zoe.audits.pairs.leans import FIRST, HALF, Lean
from zoe.audits.pairs.verdict import Weighed
from zoe.audits.results import listed
from zoe.core.wording import more_than, percent
from zoe.stats.verdicts import above_zero

_MOST_NAMED = 3


def claim_of(lean: Lean) -> str:
    """Without its full stop."""
    claim = lean.trait.claim.format(way=lean.way, share=percent(HALF + lean.distance.value))
    claim = f"{lean.among}, {claim}" if lean.among else claim
    return claim[0].upper() + claim[1:]


def headline_of(lean: Lean, verdict: str | None) -> str:
    if verdict and percent(HALF + lean.distance.value) == percent(HALF):
        return f"{claim_of(lean)}, as good as even."
    return f"{claim_of(lean)}{more_than('half', verdict)}."


def meaning_of(weighed: Weighed) -> list[str]:
    """What the figures don't say by themselves."""
    biased = [found.lean for found in (*weighed.main, *weighed.narrower) if found.is_bias]
    if not biased:
        cleared = (found.lean for found in weighed.main if found.verdict == "none")
        is_borderline = any(above_zero(lean.distance.figure()) for lean in cleared)
        return ["An interval leaves out a half, but among several tests that may be luck."] if is_borderline else []
    sentences = [] if weighed.main[0].is_bias else ["So the figures of the whole hide the bias."]
    sentences += [f"{claim_of(found.lean)}." for found in weighed.narrower if found is not weighed.deciding]
    for found in weighed.main[1:]:
        if found.is_bias:
            sentences.append(f"The lean towards the {found.lean.way} is a {found.verdict} bias too.")
    if by_length := next((lean for lean in biased if lean.trait != FIRST), None):
        sentences.append(
            f"{by_length.way.capitalize()} may really be better: this is a shortcut that a model can learn, "
            "not proof that the labels are wrong."
        )
    if any(lean.trait == FIRST and lean.distance.value == HALF and not lean.among for lean in biased):
        sentences.append("If the file was sorted after the vote, its order says nothing of what the voters saw.")
    return sentences


def cues_in_words(cues: Sequence[CueRow]) -> list[str]:
    names = [cue_in_words(cue["cue"], cue["kind"]) for cue in cues if cue["follows"] is None]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = ["more"]
    named = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    return [f"Beyond length, the outcome goes with {named}."] if names else []


def cue_doubt(cue: CueRow, *, is_paired: bool) -> str:
    does = "wins" if is_paired else "is marked good"
    return (
        f"A response with {cue_in_words(cue['cue'], cue['kind'])} {does} {percent(cue['value'])} of the time, where "
        f"length would give {percent(cue['expected'])}, and a model could go by that alone. "
        f"Read the examples, and dismiss '{cue['cue']}' if it is a fair ground."
    )


def voters_doubt(names: Sequence[str]) -> str:
    return f"The whole hides a bias in the votes of {listed(names, 5)}."
