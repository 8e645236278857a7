"""From the shortcuts that were tried to a verdict, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.audits.choices.rules import ANCHOR
from zoe.audits.choices.search import Search
from zoe.audits.choices.shortcuts import Shortcut
from zoe.audits.results import BIASED, listed
from zoe.core.wording import more_than, percent
from zoe.stats.proportions import TAIL
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, cannot_tell_yet

BIAS_NAMES = {"position": "position", "longest": "length", "shortest": "length", "wording": "wording"}
_CUES_NAMED = 4
_ANSWER_MIX = (
    "The same options recur in many questions, as yes and no do, and some are right more often than others. That may "
    "be how things are, and no order of the options changes it. Hold a model's score against the commonest answer's, "
    "or add questions with the other answers."
)


@dataclass(frozen=True)
class ChoicesVerdict:
    verdict: str | None
    summary: str
    withheld: str | None = None


def judge(search: Search, found: Sequence[Shortcut], cue_words: Sequence[str]) -> ChoicesVerdict:
    """`found` is what is beyond doubt, worst first, and `cue_words` mark right options."""
    if not found:
        return _without_bias(search)
    worst = found[0]
    verdict, is_mix = worst.verdict(TAIL), search.is_answer_mix(worst)
    what = "imbalance of the answers" if is_mix else f"{BIAS_NAMES[worst.clue]} bias"
    size = "real but negligible" if verdict == "negligible" else verdict
    share = worst.share.figure()
    sentences = [
        f"{_statement(search, worst, percent(share.value))}{_meaning(worst, verdict)}.",
        f"That is {share.percent()} of {share.n:,}, against {worst.chance:.1%} by chance: a {size} {what}.",
        _gain_in_words(worst),
    ]
    for other in found[1:]:
        # A shortfall in one length mostly mirrors the other's excess.
        if other.verdict(TAIL) in BIASED or not other.is_avoided or other.rule.startswith(ANCHOR):
            slight = "" if other.verdict(TAIL) in BIASED else ", which gains too little to matter"
            said = _statement(search, other, f"{other.share.value:.1%}")
            sentences.append(f"{said}, against {other.chance:.1%}{slight}.")
    if cue_words and any(shortcut.rule == "wording" and not search.is_answer_mix(shortcut) for shortcut in found):
        sentences.append(f"Right options more often have {listed(cue_words, _CUES_NAMED)}.")
    if all(shortcut.clue != "position" for shortcut in found):
        sentences.append(_on_positions(search))
    withheld = _doubt(search) if verdict == "negligible" else None
    if verdict in BIASED and not search.needing_repair(TAIL):
        withheld = _ANSWER_MIX
    return ChoicesVerdict(verdict, " ".join(filter(None, sentences)), withheld)


def _without_bias(search: Search) -> ChoicesVerdict:
    shares = [
        f"{shortcut.label}{', the commonest position,' if shortcut.position is not None else ''} is right in "
        f"{shortcut.share.value:.1%} ({shortcut.chance:.1%} by chance)"
        for shortcut in search.main.values()
    ]
    seen = "; ".join(shares)
    seen = f"{seen[0].upper()}{seen[1:]}." if seen.startswith("the ") else f"{seen}."
    order = "" if "position" in search.main else f" {_on_positions(search)}"
    if search.groups < MIN_GROUPS_FOR_VERDICT:
        headline = f"There are too few independent questions to judge: only {search.groups:,}."
        return ChoicesVerdict(None, f"{headline} A verdict needs {MIN_GROUPS_FOR_VERDICT}. {seen}{order}")
    clues = "position, length or words" if "position" in search.main else "length or words"
    if doubt := _doubt(search):
        return ChoicesVerdict(
            "none", f"No clear sign that an option's {clues} give the answer away. {seen}{order}", doubt
        )
    luck = "Luck can explain each of these, given how many were tried."
    return ChoicesVerdict("none", f"No sign that an option's {clues} give the answer away. {seen} {luck}{order}")


def _statement(search: Search, shortcut: Shortcut, share: str) -> str:
    """A sentence without its end."""
    only = "only " if shortcut.is_avoided and shortcut.share.value else ""
    if shortcut.rule == "wording":
        said = f"a model that sees only the options answers {share} of the questions"
    elif shortcut.rule.startswith(ANCHOR):
        said = f"the option {shortcut.label} is right in {only}{share} of the questions that offer it"
    elif shortcut.clue == "position":
        option = f"option {shortcut.label}" if shortcut.label.isdecimal() else shortcut.label
        said = f"the right answer is {option} in {only}{share} of the questions"
    else:
        has_ties = shortcut.share.n < len(search.rows_of(shortcut))
        said = f"{shortcut.label} is right in {only}{share} of the questions{' that have one' if has_ties else ''}"
    said = f"{shortcut.among}, {said}" if shortcut.among else said
    return said[0].upper() + said[1:]


def _meaning(shortcut: Shortcut, verdict: str) -> str:
    if verdict == "negligible" and (shortcut.weight < 1 or shortcut.is_avoided):
        return ", which gains a model too little to matter"
    return ", less than by chance" if shortcut.is_avoided else more_than("by chance", verdict)


def _gain_in_words(shortcut: Shortcut) -> str:
    """Where the verdict's size is not simply the share minus its chance."""
    if shortcut.weight == 1 and not shortcut.is_avoided:
        return ""
    how = "Ruling that option out" if shortcut.is_avoided else "Picking that option"
    over = " over all the questions" if shortcut.weight < 1 else ""
    return f"{how} adds {100 * shortcut.gain.value:.1f} points to a guess{over}."


def _on_positions(search: Search) -> str:
    if "position" not in search.main:
        return "The file shows no order of the options, so positions were not checked."
    peak = search.main["position"]
    return (
        f"No position stands out: the commonest, {peak.label}, has {peak.share.value:.1%}, against {peak.chance:.1%}."
    )


def _doubt(search: Search) -> str | None:
    name, gain = search.least_settled
    doubt = cannot_tell_yet(gain, len(search.rows), "questions")
    return doubt and doubt.replace("ruled out", f"ruled out for {name}", 1)
