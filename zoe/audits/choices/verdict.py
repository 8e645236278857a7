"""From the shortcuts that were tried to a verdict, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from zoe.audits.choices import CueWordRow
from zoe.audits.choices.rules import FAVOURITE
from zoe.audits.choices.search import Search
from zoe.audits.choices.shortcuts import Shortcut
from zoe.audits.results import BIASED
from zoe.core.wording import more_than, percent
from zoe.render.charts.text import shortened
from zoe.stats.proportions import TAIL, effective_size
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, cannot_tell_yet

_BIASES = {"position": "position", "longest": "length", "shortest": "length", "wording": "wording", "anchor": "wording"}
_CUES_NAMED = _SUBJECTS_NAMED = 3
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


def judge(search: Search, cues: Sequence[CueWordRow], subjects: Sequence[Shortcut]) -> ChoicesVerdict:
    """`subjects` are those with a position bias of their own."""
    whole = _on_the_whole(search, cues)
    if not subjects:
        return whole
    named = [
        f"{look.among}, {look.label} is right in {look.share.value:.0%} of {look.share.n:,}"
        for look in subjects[:_SUBJECTS_NAMED]
    ]
    more = f"; and {len(subjects) - len(named):,} more" if len(subjects) > len(named) else ""
    which = "One subject has" if len(subjects) == 1 else "Single subjects have"
    said = f"{which} a position bias: {'; '.join(named)}{more}."
    if whole.verdict in BIASED:
        return replace(whole, summary=f"{whole.summary} {said}")
    cure = "A model that sees the subject can learn that. Balance the options' order with `zoe repair`."
    return replace(
        whole, summary=f"Over all subjects, {whole.summary[0].lower()}{whole.summary[1:]}", withheld=f"{said} {cure}"
    )


def _on_the_whole(search: Search, cues: Sequence[CueWordRow]) -> ChoicesVerdict:
    found = search.found(TAIL)
    if not found:
        return _without_bias(search)
    verdict = found[0].verdict(TAIL)
    sentences = [*_on_the_worst(search, found[0]), *_on_the_others(search, found)]
    if any(shortcut.clue == "wording" and not shortcut.follows_from for shortcut in found):
        sentences += _on_cues(cues)
    if all(shortcut.clue != "position" for shortcut in found):
        sentences.append(_on_positions(search))
    withheld = _doubt(search) if verdict == "negligible" else None
    if verdict in BIASED and not search.needs_repair(TAIL):
        withheld = _ANSWER_MIX
    return ChoicesVerdict(verdict, " ".join(sentences), withheld)


def word_in_a_sentence(word: str) -> str:
    """What stands in angle brackets describes an option, and is no word of it."""
    return word[1:-1] if word.startswith("<") else f"'{word}'"


def _on_the_worst(search: Search, worst: Shortcut) -> Iterator[str]:
    verdict, share = worst.verdict(TAIL), worst.share.figure()
    size = "real but negligible" if verdict == "negligible" else verdict
    if worst.follows_from == "classes":
        yield _on_classes(search)
        yield f"{_statement(search, worst, share.percent())}, against {worst.chance:.1%} by chance: a {size} imbalance."
        return
    yield f"{_statement(search, worst, percent(share.value))}{_meaning(worst, verdict)}."
    bias = f"{size} {_BIASES[worst.clue]} bias"
    yield f"That is {share.percent()} of {share.n:,}, against {worst.chance:.1%} by chance: a {bias}."
    if worst.is_avoided or worst.weight < 1:  # else the verdict's size is the share minus its chance
        which = "those options" if worst.rule.startswith("tied") else "that option"
        how = f"Ruling {which} out" if worst.is_avoided else f"Picking {which}"
        over = " over all the questions" if worst.weight < 1 else ""
        yield f"{how} adds {100 * worst.gain.value:.1f} points to a guess{over}."


def _on_the_others(search: Search, found: Sequence[Shortcut]) -> Iterator[str]:
    lengths = [shortcut for shortcut in found if shortcut.clue in ("longest", "shortest")]
    for other in found[1:]:
        is_mirror = (other.is_avoided or other.is_further) and other in lengths[1:]
        if not (other.follows_from or is_mirror):
            slight = "" if other.verdict(TAIL) in BIASED else ", which gains a model too little to matter"
            yield f"{_statement(search, other, f'{other.share.value:.1%}')}, against {other.chance:.1%}{slight}."
    causes = {shortcut.follows_from for shortcut in found}
    if "classes" in causes and found[0].follows_from != "classes":
        yield _on_classes(search)
    if "anchors" in causes:
        yield "The other shortcuts that stand out follow from that option."


def _on_classes(search: Search) -> str:
    questions = search.rules.questions
    records = (questions.records[row] for row in search.rows[questions.has_classes[search.rows]].tolist())
    answers = Counter(record.options[record.answer] for record in records)
    answer, count = answers.most_common(1)[0]
    share = percent(count / answers.total())
    return f"Where the options recur, the right answer is '{shortened(answer, 40)}' in {share} of the questions."


def _on_cues(cues: Sequence[CueWordRow]) -> Iterator[str]:
    for kind, marks_right in (("Right", True), ("Wrong", False)):
        words = [word_in_a_sentence(row["word"]) for row in cues if (row["value"] > row["chance"]) == marks_right]
        if words:
            yield f"{kind} options more often have {' or '.join(words[:_CUES_NAMED])}."


def _without_bias(search: Search) -> ChoicesVerdict:
    shares: list[str] = []
    for shortcut in search.main.values():
        name = shortcut.name if shortcut.position is None else f"the commonest position, {shortcut.label},"
        subject = name if shares else f"T{name[1:]} is right"
        shares.append(f"{subject} in {shortcut.share.value:.1%} ({shortcut.chance:.1%} by chance)")
    seen = f"{'; '.join(shares)}."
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
    if shortcut.is_avoided:
        share = f"only {share}" if shortcut.share.value else "none"
    of = f"{share} of {'them' if shortcut.among.startswith('among') else 'the questions'}"
    if shortcut.clue == "wording":
        said = f"a model that sees only the options answers {of}"
    elif shortcut.clue == "anchor":
        said = f"the option {shortcut.label} is right in {of} that offer it"
    elif shortcut.clue == "position" and shortcut.rule != FAVOURITE:
        said = f"the right answer is {'option ' if shortcut.label.isdecimal() else ''}{shortcut.label} in {of}"
    else:
        has_ties = shortcut.share.n < len(search.rows_of(shortcut)) and not shortcut.among
        those = " with such a tie" if shortcut.rule.startswith("tied") else " that have one"
        said = f"{shortcut.label} is right in {of}{those if has_ties else ''}"
    said = f"{shortcut.among}, {said}" if shortcut.among else said
    return said[0].upper() + said[1:]


def _meaning(shortcut: Shortcut, verdict: str) -> str:
    if verdict == "negligible" and (shortcut.weight < 1 or shortcut.is_avoided):
        return ", which gains a model too little to matter"
    if shortcut.is_avoided:
        return ", less than by chance" if shortcut.share.value else ""
    return more_than("by chance", verdict)


def _on_positions(search: Search) -> str:
    if "position" not in search.main:
        return "The file shows no order of the options, so positions were not checked."
    peak = search.main["position"]
    shares = f"has {peak.share.value:.1%}, against {peak.chance:.1%}"
    return f"No position clearly stands out: the commonest, {peak.label}, {shares}."


def _doubt(search: Search) -> str | None:
    name, gain = search.least_settled
    doubt = cannot_tell_yet(gain, len(search.rows), "questions")
    if doubt and 2 * effective_size(search.rules.questions.families) < len(search.rows):
        return f"Many questions repeat or share a passage, so a strong effect can't be ruled out for {name}."
    return doubt and doubt.replace("ruled out", f"ruled out for {name}", 1)
