"""The multiple-choice audit on synthetic corpora: clean ones, and ones where a shortcut gains 15 points.

The size of a trial is its number of independent questions: in all, for each annotator, or in the earlier corpus.
"""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zoe
from benchmarks.calibration.trial import PLANTED, Outcome, Trial, audit_outcome, corpus_of
from zoe.audits.choices import SUBJECTS
from zoe.audits.choices.compute import audit_choices
from zoe.audits.collection import BY
from zoe.audits.followed import followed_audit
from zoe.audits.results import BIASED
from zoe.core.prompted import ChoiceQuestion
from zoe.corpora.corpus import Corpus
from zoe.corpora.reading import Profile

CUE = "usually"
_WORDS = [f"w{number}" for number in range(400)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_ANNOTATORS = 10

Pick = Callable[[random.Random, list[str]], int | None]  # the option that a shortcut points to; it may change them
Make = Callable[[random.Random, int], list[ChoiceQuestion]]


def last(rng: random.Random, options: list[str]) -> int:
    return len(options) - 1


def second(rng: random.Random, options: list[str]) -> int:
    return 1


def longest(rng: random.Random, options: list[str], extreme: Callable[[list[int]], int] = max) -> int | None:
    lengths = list(map(len, options))
    return lengths.index(extreme(lengths)) if lengths.count(extreme(lengths)) == 1 else None


shortest = partial(longest, extreme=min)


def cue(rng: random.Random, options: list[str]) -> int:
    """One option of every question gets a word of the same length as its first, so that its length says nothing."""
    place = rng.randrange(len(options))
    options[:] = [
        f"{CUE if index == place else f'x{rng.randrange(10**6):06}'} {text}" for index, text in enumerate(options)
    ]
    return place


def questions(
    rng: random.Random,
    count: int,
    pick: Pick | None = None,
    *,
    gain: float = PLANTED,
    sizes: Sequence[int] = (4,),
    name: str = "q",
    **fields: Any,
) -> list[ChoiceQuestion]:
    """The option that `pick` points to is right by `gain` more than its chance."""
    made = []
    for number in range(count):
        options = [
            " ".join(rng.choices(_WORDS, cum_weights=_ZIPF, k=rng.randint(2, 7))) for _ in range(rng.choice(sizes))
        ]
        place = pick(rng, options) if pick else None
        if place is None:
            answer = rng.randrange(len(options))
        elif rng.random() < 1 / len(options) + gain:
            answer = place
        else:
            answer = rng.choice([index for index in range(len(options)) if index != place])
        about = {"id": f"{name}{number}", "group": f"{name}{number}", "split": "all", **fields}
        made.append(
            ChoiceQuestion(**about, question=f"Question {name}{number}?", options=tuple(options), answer=answer)
        )
    return made


def as_corpus(records: Sequence[ChoiceQuestion]) -> Corpus:
    return corpus_of(records, Profile("choices"))


def _tied(rng: random.Random, count: int) -> list[ChoiceQuestion]:
    """The options are numbers, so most lengths are tied and every word recurs."""
    return [replace(asked, options=tuple(map(str, rng.sample(range(5, 115), 4)))) for asked in questions(rng, count)]


def _copies(rng: random.Random, count: int) -> Iterator[tuple[ChoiceQuestion, str]]:
    for asked in questions(rng, count):
        for copy in range(rng.choice([1, 1, 2, 3, 8])):
            yield asked, f"{asked.id}-{copy}"


def repeated(rng: random.Random, count: int) -> list[ChoiceQuestion]:
    return [replace(asked, id=name) for asked, name in _copies(rng, count)]


def reworded(rng: random.Random, count: int) -> list[ChoiceQuestion]:
    """Their options and answers are the same, and nothing else says that they are one question."""
    return [replace(asked, id=name, group=name, question=name) for asked, name in _copies(rng, count)]


def _same_topic(rng: random.Random, count: int) -> list[ChoiceQuestion]:
    """Each right answer is asked for three times, among other wrong options, and all are names of two rare words."""
    made = []
    for number, asked in enumerate(questions(rng, count)):
        options = [f"n{rng.randrange(10**6):06} n{rng.randrange(10**6):06}" for _ in asked.options]
        options[asked.answer] = f"t{number // 3:06} u{number // 3:06}"
        made.append(replace(asked, options=tuple(options)))
    return made


def _mixed(rng: random.Random, count: int) -> list[ChoiceQuestion]:
    """Three splits, yes-or-no questions and "all of the above" give the second looks all that they can try."""
    made = []
    for asked in questions(rng, count, sizes=(2, 4, 4, 5)):
        options = ("yes", "no") if len(asked.options) == 2 else asked.options
        if len(options) > 2 and rng.random() < 0.3:
            options = (*options[:-1], rng.choice(["All of the above", "None of the above"]))
        made.append(replace(asked, options=options, split=rng.choice(["train", "train", "dev", "test"])))
    return made


def _in_the_test_split(rng: random.Random, count: int) -> list[ChoiceQuestion]:
    return [*questions(rng, 3 * count, split="train"), *questions(rng, count, last, name="t", split="test")]


def _audit(make: Make, truth: dict[str, float], rng: random.Random, size: int) -> Outcome:
    return audit_outcome(audit_choices(as_corpus(make(rng, size))), truth)


def subject_rows(rng: random.Random, gains: Sequence[float], count: int) -> list[dict[str, Any]]:
    """Each subject has that many questions, and the next letter as its favourite."""
    return [
        {"question": asked.question, "choices": asked.options, "answer": "ABCD"[asked.answer], "subject": f"s{number}"}
        for number, gain in enumerate(gains)
        for asked in questions(rng, count, partial(_at, number % 4), gain=gain, name=f"s{number}-")
    ]


def _at(place: int, rng: random.Random, options: list[str]) -> int:
    return place


def _in_subjects(gains: Sequence[float], rng: random.Random, size: int) -> Outcome:
    """To name a subject is an alarm too."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "questions.jsonl"
        path.write_text("".join(f"{json.dumps(row)}\n" for row in subject_rows(rng, gains, size // len(gains))))
        finding = audit_choices(zoe.load(path))
    outcome = audit_outcome(finding)
    return replace(outcome, alarm=outcome.alarm or bool(SUBJECTS.rows(finding)))


def _by_annotator(common: Pick | None, planted: Pick | None, rng: random.Random, size: int) -> Outcome:
    """Among alike annotators, to name one is an alarm, and in clean data so is to call one biased."""
    records = questions(rng, size, planted or common, gain=0.3, name="p", annotator="planted")
    for name in range(1, _ANNOTATORS):
        records += questions(rng, size, common, gain=0.3, name=f"a{name}-", annotator=str(name))
    rows = BY.rows(followed_audit(as_corpus(records), "choices", by="annotator"))
    if planted:
        is_found = any(row["is_worse"] and row["group"] == "planted" for row in rows)
        return Outcome(is_found, all_clear=any(row["advice"] == "keep" and row["group"] == "planted" for row in rows))
    return Outcome(any(row["is_worse"] or (not common and row["verdict"] in BIASED) for row in rows), all_clear=False)


def _against(before: Pick | None, after: Pick | None, rng: random.Random, size: int) -> Outcome:
    later = questions(rng, round(size * rng.choice([1, 2])), after, gain=0.25, name="new")
    earlier = questions(rng, size, before, gain=0.25)
    finding = followed_audit(as_corpus(later), "choices", against=as_corpus(earlier))
    alarms = ("better", "worse") if before is after else ("worse",)
    return Outcome(finding.verdict in alarms, all_clear=finding.verdict != "worse" and not finding.withheld)


def _clean(make: Make, *sizes: int, corpora: int = 600) -> Trial:
    truth = dict.fromkeys(("longest_excess", "shortest_excess", "options_only_excess"), 0.0)
    return Trial(partial(_audit, make, truth), planted=False, sizes=sizes, most_corpora=corpora)


def _planted(name: str, make: Make, figure: str | None, found_at: int) -> dict[str, Trial]:
    """At the smaller size it may be missed, but must get no all-clear."""
    run = partial(_audit, make, {figure: PLANTED} if figure else {})
    return {
        f"choices, {name}, few": Trial(run, planted=True, sizes=(150,), most_corpora=400),
        f"choices, {name}": Trial(run, planted=True, sizes=(found_at,), least_found=0.9, most_corpora=200),
    }


_VARYING = (2, 3, 4, 4, 5)
_found = partial(Trial, planted=True, least_found=0.9, most_corpora=100)

TRIALS = {
    "choices, plain": _clean(questions, 20, 50, 200, corpora=1000),
    "choices, plain, many": _clean(questions, 800, corpora=400),
    "choices, varying numbers of options": _clean(partial(questions, sizes=_VARYING), 50, 200),
    "choices, tied lengths": _clean(_tied, 200),
    "choices, repeated questions": _clean(repeated, 50, 200),
    "choices, reworded questions": _clean(reworded, 100),
    "choices, one topic thrice": _clean(_same_topic, 200),
    "choices, splits and anchors": _clean(_mixed, 400),
    **_planted("a position", partial(questions, pick=second), "peak_excess", 300),
    **_planted("the last of any number", partial(questions, pick=last, sizes=_VARYING), "peak_excess", 300),
    **_planted("the longest", partial(questions, pick=longest), "longest_excess", 300),
    **_planted("the shortest", partial(questions, pick=shortest), "shortest_excess", 300),
    **_planted("a cue word", partial(questions, pick=cue), None, 600),
    "choices, in the test split alone": _found(partial(_audit, _in_the_test_split, {}), sizes=(300,)),
    "choices, clean subjects": Trial(partial(_in_subjects, [0.0] * 8), False, (400,), most_corpora=400),
    "choices, subjects that cancel out": _found(partial(_in_subjects, [PLANTED] * 4), sizes=(800,)),
    "choices, clean annotators": Trial(partial(_by_annotator, None, None), False, (60,), most_corpora=300),
    "choices, equally biased annotators": Trial(partial(_by_annotator, last, None), False, (60,), most_corpora=300),
    "choices, one annotator's long answers": _found(partial(_by_annotator, None, longest), sizes=(150,)),
    "choices, against a clean corpus": Trial(partial(_against, None, None), False, (200,), most_corpora=500),
    "choices, against an equally biased one": Trial(
        partial(_against, longest, longest), False, (200,), most_corpora=500
    ),
    "choices, against one without long answers": _found(partial(_against, None, longest), sizes=(200,)),
}
