"""What a verb's stand-in is made of, and whether it can stand in a slot."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from zoe.perturb.slots import Slot
from zoe.perturb.thesaurus import takes
from zoe.text.forms import base_as

BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'m", "'re", "’m", "’re"}
PREPOSITIONS = {
    *("about", "across", "after", "against", "at", "by", "for", "from", "in", "into", "of", "on", "over", "through"),
    *("to", "toward", "towards", "upon", "with"),
}
_PARTICLES = {"up", "out", "down", "off", "away", "back", "together", "forward"}
_SEPARABLE = {"have on", "put on", "try on", "take in"}  # a particle that looks like a preposition
# `like to watch` means what `like watching` does, which is not so for `want` or `try`.
_EITHER_WAY = {"like", "love", "hate"}

# Where the phrase goes: in the verb's place, around its object, or before the infinitive turned into a gerund.
Fit = Literal["in place", "around", "gerund"]


@dataclass(frozen=True)
class VerbPhrase:
    lead: tuple[str, ...]  # adverbs
    head: str  # the verb's base form
    rest: tuple[str, ...]

    @property
    def core(self) -> str:
        return " ".join([self.head, *self.rest])

    @property
    def shape(self) -> Literal["verb", "open", "particle", "split", "closed"]:
        """As in `cherish`, `get a kick out of`, `pick up`, `find appealing` and `be happy`."""
        if not self.rest:
            return "verb"
        if self.rest[-1] in PREPOSITIONS and self.core not in _SEPARABLE:
            return "open"
        if self.head == "be" or "no_object" in (takes(self.core) or ()):
            return "closed"
        # `have as my favorite` takes its object as `pick up` does: a noun at its end, a pronoun inside.
        is_particle = self.rest[-1] in _PARTICLES or self.core in _SEPARABLE or self.rest[0] == "as"
        return "particle" if is_particle else "split"


@lru_cache(maxsize=1024)
def verb_phrase(phrase: str) -> VerbPhrase:
    words = phrase.removeprefix("to ").split()
    bases = ["be" if word.lower() in BE else base_as(word.lower(), "verb") for word in words]
    is_adverb = [base_as(word.lower(), "adv") is not None or word.endswith("ly") for word in words]
    index = next((index for index, base in enumerate(bases) if base and all(is_adverb[:index])), 0)
    return VerbPhrase(tuple(words[:index]), bases[index] or words[index], tuple(words[index + 1 :]))


def fit_of(slot: Slot, phrase: VerbPhrase, *, is_passive: bool) -> Fit | None:
    """None where the result would not be sound English."""
    shape, of_word, of_phrase = phrase.shape, takes(slot.word), takes(phrase.core)
    if slot.is_wish and "wish" not in (of_phrase or ()):
        return None
    if shape != "verb" and (is_passive or slot.needs_one_word):
        return None
    takes_object = shape != "closed" and "no_object" not in (of_phrase or ()) and "no_object" not in (of_word or ())
    if is_passive:
        return "in place" if takes_object and slot.follows in ("nothing", "gap", "preposition") else None
    if slot.follows in ("object", "pronoun", "gap"):
        return _with_object(slot, phrase) if takes_object else None
    needed = {"that": {"that", "clause"}, "preposition": {"nothing"}}.get(slot.follows, {slot.follows})
    if of_word is not None and not needed & of_word:
        return None
    if needed & (of_phrase or set()) or (shape == "open" and slot.follows in ("how", "gerund")):
        return "in place"
    if slot.follows == "infinitive":
        takes_gerund = shape == "open" or "gerund" in (of_phrase or ())
        return "gerund" if takes_gerund and slot.word in _EITHER_WAY and slot.is_lone_infinitive else None
    # Where the thesaurus doesn't know both, the person's word that they are alike is all there is to go by.
    is_trusted = (of_phrase is None or of_word is None) and shape != "open"
    return "in place" if is_trusted and "nothing" in needed else None


def _with_object(slot: Slot, phrase: VerbPhrase) -> Fit | None:
    if slot.follows == "gap":
        # what did you get a kick out of about it
        return None if phrase.shape == "open" and slot.before_preposition else "in place"
    if phrase.shape == "split" or (phrase.shape == "particle" and slot.follows == "pronoun"):
        return None if slot.object_end is None else "around"
    return "in place"
