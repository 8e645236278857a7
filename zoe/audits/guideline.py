"""Check a draft guideline, before any data exists: overused words, phrases to be copied, and fixed orders."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict

from zoe.audits.keyness import key_words, word_class
from zoe.corpora.guidelines import GuidelineSource, read_guideline
from zoe.finding import Figure, Finding, Row, Source
from zoe.perturb.counterbalance import counterbalanced
from zoe.perturb.thesaurus import alternatives
from zoe.perturb.vary import varied_sentences
from zoe.stats.bootstrap import wilson
from zoe.stats.exact import LEVEL, corrected
from zoe.stats.verdicts import size_verdict
from zoe.text.guideline import INSTRUCTION_WORDS, Guideline
from zoe.text.tagging import HOW_TO_GET, has_tagger
from zoe.text.terms import NOT_ENGLISH, Term, lemmas, looks_english

_LEAST_SENTENCES = 6
_LEAST_REPEATS = 3  # sentences with the word
_VOCABULARY = 2000  # about how many everyday words could have been the overused one
_MOST_LISTED = 20
_MOST_STEPS = 12


def audit_guideline(guideline: GuidelineSource, *, goals: Sequence[str] | None = None) -> Finding:
    """`goals` are counterbalanced. By default they are the steps of the draft's longest list."""
    draft = read_guideline(guideline)
    is_english = looks_english(map(lemmas, draft.sentences))
    overused = _overused(draft)
    top = next((row for row in overused if not row["topic"]), None)
    shown = top or next(iter(overused), None)
    figures = {"top_word_share": Figure.of(shown) if shown else Figure(None), "top_word_excess": _excess(top)}
    phrases, lists = draft.example_phrases(), draft.step_lists()
    longest = max((steps for steps in lists if len(steps) <= _MOST_STEPS), key=len, default=[])
    listed = list(goals) if goals else list(dict.fromkeys(longest))
    size = len(draft.sentences)
    verdict = size_verdict(figures["top_word_excess"]) if top else "none" if size >= _LEAST_SENTENCES else None
    return Finding(
        kind="guideline",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=Source(
            name=draft.name,
            digest=hashlib.sha256(draft.text.encode(errors="replace")).hexdigest(),
            records=size,
            skipped={},
            splits={"all": size},
            groups=size,
        ),
        settings={"goals": listed},
        summary=_summary(overused, top, size, len(phrases), len(lists)),
        figures=figures,
        tables={
            "overused_words": overused,
            "sentences": [{"sentence": sentence} for sentence in draft.sentences],
            "example_phrases": [{"phrase": phrase} for phrase in phrases],
            "steps": [
                {"list": number, "position": position, "step": step}
                for number, steps in enumerate(lists, start=1)
                for position, step in enumerate(steps, start=1)
            ],
            "varied_wording": varied_sentences(draft.sentences, [row for row in overused if not row["topic"]]),
            "counterbalanced": [
                {"version": number, "order": order}
                for number, order in enumerate(counterbalanced(listed) if goals or len(listed) > 1 else (), start=1)
            ],
        },
        warnings=[
            *[NOT_ENGLISH] * (not is_english),
            *[f"{HOW_TO_GET} Until then, any word that can be a noun counts as a topic word."]
            * (bool(overused) and not has_tagger()),
        ],
    )


def _overused(draft: Guideline) -> list[Row]:
    """Wording first, by its share of the sentences; then the topic words, which can't be avoided."""
    counts, rows = draft.counts, []
    lengths = [len(lemmas(sentence)) for sentence in draft.sentences]
    repeated = {word: uses for word, uses in counts.uses.items() if counts.in_sentences[word] >= _LEAST_REPEATS}
    keys = key_words(repeated, counts.words, without=INSTRUCTION_WORDS)
    for key in [key for key in keys if corrected(key.p_value, _VOCABULARY) < LEVEL][:_MOST_LISTED]:
        places = [Term((key.word,), key.word).places(sentence) for sentence in draft.sentences]
        part, is_topic = word_class(key.word, list(zip(draft.sentences, places, strict=True)))
        rows.append(
            {
                "word": key.word,
                "part_of_speech": part,
                "topic": is_topic,
                "uses": key.uses,
                **asdict(wilson(counts.in_sentences[key.word], counts.sentences)),
                "expected": sum(1 - (1 - key.everyday_rate) ** length for length in lengths) / len(lengths),
                "times_everyday": key.ratio,
                "alternatives": list(alternatives(key.word, part)),
                "examples": [number for number, own in enumerate(places) if own],  # rows of `sentences`
            }
        )
    return sorted(rows, key=lambda row: (row["topic"], row["expected"] - row["value"]))


def _excess(row: Row | None) -> Figure:
    if row is None:
        return Figure(None)
    return Figure.of(row | {name: row[name] - row["expected"] for name in ("value", "low", "high")})


def _summary(overused: Sequence[Row], top: Row | None, sentences: int, phrases: int, lists: int) -> str:
    if top:
        said = (
            f"'{top['word']}' is in {top['value']:.0%} of the {sentences} sentences, at {top['times_everyday']:,.0f} "
            "times its everyday rate. Expect it in the data."
        )
    elif sentences < _LEAST_SENTENCES:
        said = f"A verdict on the wording needs {_LEAST_SENTENCES} sentences, and this draft has {sentences}."
    else:
        topics = ", ".join(row["word"] for row in overused[:4])
        said = "No word is overused" + f", apart from the topic words ({topics})" * bool(overused) + "."
    return f"{said} Example phrases that will be copied: {phrases}. Lists that fix an order: {lists}."
