"""Find the primed words: overused against everyday English, and raising their own rate in the replies."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, replace

from zoe.audits.exchanges import Uses
from zoe.audits.keyness import key_words, word_class
from zoe.corpora.corpus import Corpus
from zoe.finding import Row
from zoe.records import Span
from zoe.stats.exact import LEVEL, corrected
from zoe.stats.verdicts import audit_verdict
from zoe.text.guideline import WordCounts
from zoe.text.tagging import part_of_speech, tag_places
from zoe.text.terms import Term, lemmas

# About the smaller side of the contrast, in exchanges. With less, its interval can't be trusted.
LEAST_WEIGHT = 10
_MOST_CANDIDATES = 150
_MOST_LISTED = 20
_USES_TAGGED = 40


def candidates(corpus: Corpus, counts: WordCounts | None, dismissed: Collection[str]) -> list[Term]:
    """The guideline's key words or, without one, those of the assistant's turns."""
    if counts is None:
        turns = (turn for dialogue in corpus.dialogues() for turn in dialogue.turns if turn.role == "assistant")
        said = Counter(word for turn in turns for word in lemmas(turn.text))
        keys = key_words(
            {word: uses for word, uses in said.items() if uses >= LEAST_WEIGHT}, said.total(), without=dismissed
        )
    else:
        keys = key_words(counts.uses, counts.words, without=dismissed)
    return [Term((key.word,), key.word) for key in keys if key.p_value < LEVEL][:_MOST_CANDIDATES]


def rank(terms: Sequence[Term], uses: Uses) -> list[Row]:
    """A row for each term that can be tested, by z-score. `p` is corrected for their number."""
    contrasts = {column: uses.of_term(column).contrast() for column in range(len(terms))}
    testable = {column: contrast for column, contrast in contrasts.items() if contrast.weight >= LEAST_WEIGHT}
    rows = [
        {
            "word": terms[column].name,
            "column": column,
            "z": contrast.z,
            # Two-sided, like the interval of a word that is named beforehand.
            "p": float(corrected(contrast.p_value, 2 * len(testable))) if contrast.z > 1 else 1.0,
        }
        for column, contrast in testable.items()
    ]
    return sorted(rows, key=lambda row: (row["p"] >= LEVEL, -row["z"]))


def describe(
    corpus: Corpus, ranked: Sequence[Row], terms: Sequence[Term], uses: Uses, counts: WordCounts | None
) -> list[Row]:
    """The table `primed_words`."""
    listed = [row for row in ranked if row["p"] < LEVEL][:_MOST_LISTED]
    samples = _sample_uses(corpus, [terms[row["column"]] for row in listed])
    rows = []
    for row, sample in zip(listed, samples, strict=True):
        own = uses.of_term(row["column"])
        effect = own.contrast().figures()[2]
        part, is_topic = word_class(row["word"], sample)
        rows.append(
            {
                "word": row["word"],
                "part_of_speech": part,
                "topic": is_topic,
                "guideline_uses": counts and counts.uses.get(row["word"], 0),
                **asdict(replace(effect, n=int((own.in_prompt & own.has_reply).sum()))),
                "z": row["z"],
                "p": row["p"],
                "verdict": audit_verdict(effect),
            }
        )
    return rows


def verbs_only(texts: Sequence[str], terms: Sequence[Term]) -> Callable[[Term, str], bool]:
    """Whether a text, which must be one of these, uses a term as a verb."""
    by_word = {term.bases[0]: term for term in terms}
    unique = list(dict.fromkeys(texts))
    places = [
        {
            place.start: (term, place)
            for word in by_word.keys() & lemmas(text)
            for term in [by_word[word]]
            for place in term.places(text)
        }
        for text in unique
    ]
    wanted = [(text, [place for _, place in own.values()]) for text, own in zip(unique, places, strict=True)]
    found = {
        (places[number][offset + token.idx][0], unique[number])
        for number, offset, token in tag_places(wanted)
        if part_of_speech(token) == "verb"
    }
    return lambda term, text: (term, text) in found


def _sample_uses(corpus: Corpus, terms: Sequence[Term]) -> list[list[tuple[str, list[Span]]]]:
    """Some of the users' turns with each term, at most one from a dialogue."""
    samples: list[list[tuple[str, list[Span]]]] = [[] for _ in terms]
    for dialogue in corpus.dialogues():
        if not (
            open_terms := [(term, own) for term, own in zip(terms, samples, strict=True) if len(own) < _USES_TAGGED]
        ):
            break
        turns = [(turn.text, lemmas(turn.text)) for turn in dialogue.turns if turn.role == "user"]
        for term, own in open_terms:
            if text := next((text for text, words in turns if term.is_in(words)), None):
                own.append((text, term.places(text)))
    return samples
