"""What the lexical audit concludes: of a word that the person names, or of a search."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.audits.lexical import PrimedRow
from zoe.audits.lexical.primed_words import (
    COMMON_FROM,
    LEAST_WEIGHT,
    CandidateWord,
    is_surely_rare,
    is_wording,
    reaches_many,
)
from zoe.audits.results import BIASED, listed
from zoe.stats.verdicts import STRONG_FROM, audit_verdict, cannot_tell_yet

ENGLISH_ONLY = (
    "ZOE knows the forms of English words only, so it misses a word that comes back in another form. "
    "Name a word to have it judged as it is typed."
)


@dataclass(frozen=True)
class Conclusion:
    candidate: CandidateWord | None  # whose figures the finding gives
    verdict: str | None
    summary: str | None = None  # None where it is the candidate's own contrast
    withheld: str | None = None

    @property
    def needs_repair(self) -> bool:
        return self.verdict in BIASED and not (self.candidate and self.candidate.is_rare)


def of_named_word(candidate: CandidateWord, dialogues: int) -> Conclusion:
    """It is judged as asked, whether or not it names the topic."""
    if not candidate.is_testable or candidate.effect.low is None:
        return Conclusion(candidate, None, _cannot_tell(candidate))
    verdict = audit_verdict(candidate.effect)
    if verdict not in BIASED:
        return Conclusion(candidate, verdict, withheld=cannot_tell_yet(candidate.effect, dialogues, "dialogues"))
    if candidate.is_rare:
        return Conclusion(candidate, verdict, withheld=_may_be_common(candidate))
    return Conclusion(candidate, verdict, withheld=_said_first(candidate) if candidate.is_mirrored else None)


def of_search(
    candidates: Sequence[CandidateWord], primed: Sequence[PrimedRow], dialogues: int, *, has_dismissed: bool
) -> Conclusion:
    """The gravest wording leads. Failing that, a word that may be wording asks; topic words decide nothing."""
    by_word = {candidate.term.name: candidate for candidate in candidates}
    open_rows = [row for row in primed if not row["topic"]]
    biased = list(filter(reaches_many, open_rows))
    rare = [row for row in open_rows if row["verdict"] in BIASED and not reaches_many(row)]
    if biased:
        top = min(biased, key=lambda row: (not is_wording(row), row["verdict"] != "strong", -row["z"]))
        leader = by_word[top["word"]]
        if is_wording(top):
            return Conclusion(leader, top["verdict"])
        question = _said_first(leader) if top["mirrored"] else _may_be_topic(biased, leader.is_english)
        return Conclusion(leader, top["verdict"], withheld=question)

    # Lazily, since telling a topic word may need the tagger.
    seldom_said = {row["word"] for row in rare}
    common = [word for word in candidates if word.is_common and word.term.name not in seldom_said]
    common.sort(key=lambda word: -word.ceiling)
    highest = next((word for word in common if word.word_class.kind != "topic"), None)
    by_z = sorted((word for word in candidates if word.is_testable), key=lambda word: -word.contrast.z)
    nearest = next((word for word in by_z if word.word_class.kind != "topic"), None)
    found_none = _found_none(len(by_z) - len(primed), primed, has_dismissed)
    if highest and highest.ceiling >= STRONG_FROM and not highest.is_testable:
        return Conclusion(highest, None, f"{_cannot_tell(highest)} {found_none}")
    if highest and highest.ceiling >= STRONG_FROM:
        summary = f"{found_none} The figures are those of the least certain, '{highest.term.name}'."
        return Conclusion(highest, "none", summary, cannot_tell_yet(highest.effect, dialogues, "dialogues"))
    if not common and not by_z and not has_dismissed:
        return Conclusion(None, None, "The assistant says no word often enough to test it.")

    withheld = None if all(word.is_english for word in candidates) else ENGLISH_ONLY
    if rare:
        top = max(rare, key=lambda row: row["primed_share"])
        doubts = (_may_be_common(by_word[row["word"]]) for row in (top, *rare))
        return Conclusion(by_word[top["word"]], top["verdict"], withheld=withheld or next(filter(None, doubts), None))
    if open_rows:
        return Conclusion(by_word[open_rows[0]["word"]], "negligible", withheld=withheld)
    summary = found_none
    if highest:
        summary += (
            f" Of the wording in {COMMON_FROM:.0%} or more of the assistant's turns, "
            f"no interval reaches above {100 * max(highest.ceiling, 0):.1f} points."
        )
    if shown := nearest or highest:
        summary += f" The figures are those of the nearest, '{shown.term.name}'."
    return Conclusion(shown, "none", summary, withheld)


def _found_none(tested: int, primed: Sequence[PrimedRow], has_dismissed: bool) -> str:
    other = "other " if any(not row["topic"] for row in primed) else ""
    if not tested:
        found = f"no {other}word varies enough between the assistant's turns to be tested."
    elif tested == 1:
        found = f"the one {other}word tested does not clearly pass from the assistant into the replies."
    else:
        found = f"none of the {tested:,} {other}words tested clearly passes from the assistant into the replies."
    if has_dismissed or any(row["topic"] for row in primed):
        return f"Apart from the words set aside, {found}"
    return found.capitalize()


def _cannot_tell(candidate: CandidateWord) -> str:
    return f"The data cannot tell whether replies pick up '{candidate.term.name}'. {_why_untestable(candidate)}."


def _why_untestable(candidate: CandidateWord) -> str:
    word = candidate.term.name
    if candidate.is_scripted:
        return f"The assistant uses '{word}' so regularly that too few comparable turns are without it"
    if candidate.contrast.weight >= LEAST_WEIGHT:
        return f"Nearly all that compares for '{word}' is in a few dialogues"
    turns = {0: "no turn", 1: "only one turn"}.get(candidate.said, f"only {candidate.said:,} turns")
    return f"The assistant uses '{word}' in {turns} that got a reply"


def _may_be_common(candidate: CandidateWord) -> str | None:
    share = candidate.primed_share and candidate.primed_share.figure()
    if not share or is_surely_rare(share):
        return None
    return (
        f"Few replies seem to owe '{candidate.term.name}' to priming, but it could be enough to matter: "
        f"{share.percent()}. More dialogues would tell."
    )


def _said_first(candidate: CandidateWord) -> str:
    return (
        f"Among users who had said '{candidate.term.name}' equally recently, little of this is left. They may be "
        "saying it first, and the assistant repeating it. Read some exchanges, and dismiss the word if that is so."
    )


def _may_be_topic(rows: Sequence[PrimedRow], is_english: bool) -> str:
    where = "here" if is_english else "outside English"
    return (
        f"Do these name the topic: {listed([row['word'] for row in rows if row['unsure']])}? ZOE can't tell {where}. "
        "Dismiss those that do, since people can't help saying them, and name any other to have it judged."
    )
