"""Whether a pilot of the planned size shows the lexical audit its effect, four times in five.

An alarm is a verdict of moderate or strong on the planted word. The size is the planner's.
"""

import random
from functools import partial
from math import sqrt

from benchmarks.calibration.trial import Outcome, Trial, corpus_of
from zoe.audits.lexical.compute import audit_lexical
from zoe.audits.lexical.pilot import Pilot
from zoe.audits.results import BIASED
from zoe.core.records import Dialogue, Turn
from zoe.corpora.reading import Profile
from zoe.text.guideline import Guideline

VERBS = """
prefer enjoy adore admire recommend appreciate choose suggest remember consider expect imagine believe deserve
explore discover accept avoid prepare compare
""".split()  # noqa: SIM905

PILOTS = {
    "5 points": Pilot(effect=0.05, words=5),
    "10 points": Pilot(),
    "15 points": Pilot(effect=0.15),
    "1 exchange": Pilot(exchanges=1),
    "20 exchanges": Pilot(exchanges=20, words=5),
    "a rare word": Pilot(effect=0.15, heard_share=0.1, usual_rate=0.05, words=5),
}


def pilot_outcome(draw: random.Random, size: int, pilot: Pilot, *, is_named: bool) -> Outcome:
    """Only the first verb primes."""
    verbs = VERBS[: 1 if is_named else pilot.words]
    dialogues = [_dialogue(draw, str(number), pilot, verbs) for number in range(size)]
    guideline = Guideline("synthetic", "\n".join(f"Do they {verb} it? Why do they {verb} it?" for verb in verbs))
    corpus = corpus_of(dialogues, Profile("dialogue"))
    finding = audit_lexical(corpus, word=verbs[0] if is_named else None, guideline=guideline)
    # An effect under 15 points may rightly get an all-clear, so none is counted.
    return Outcome(alarm=finding.verdict in BIASED and finding.settings["word"] == verbs[0], all_clear=False)


def _dialogue(draw: random.Random, name: str, pilot: Pilot, verbs: list[str]) -> Dialogue:
    asking, replying = ({verb: _alike(draw, pilot) for verb in verbs} for _ in range(2))
    turns = []
    for at in range(pilot.exchanges):
        asked = [verb for verb in verbs if asking[verb][at] < pilot.heard_share]
        raised = {verbs[0]: pilot.effect} if verbs[0] in asked else {}
        said = [verb for verb in verbs if replying[verb][at] < pilot.usual_rate + raised.get(verb, 0)]
        turns.append(Turn("A", " ".join(f"You {verb}?" for verb in asked) or "So?", "assistant"))
        turns.append(Turn("U", " ".join(f"I {verb}." for verb in said) or "No.", "user"))
    return Dialogue(id=name, split="all", group=name, turns=tuple(turns))


def _alike(draw: random.Random, pilot: Pilot) -> list[float]:
    """A uniform number for each exchange. Any two are the same one with the chance `likeness`."""
    shared = draw.random()
    return [shared if draw.random() < sqrt(pilot.likeness) else draw.random() for _ in range(pilot.exchanges)]


TRIALS = {
    f"pilot, {name}, {'named word' if is_named else 'search'}": Trial(
        partial(pilot_outcome, pilot=pilot, is_named=is_named),
        planted=True,
        sizes=(pilot.for_named_word() if is_named else pilot.for_search(),),
        least_found=0.75,  # four in five, less the luck of so few corpora
        most_corpora=300,
    )
    for name, pilot in PILOTS.items()
    for is_named in (True, False)
}
