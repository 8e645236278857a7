"""The audit of preferences: does the longer response win, or the first one, and what else predicts the winner?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zoe.audits.entry import AFFECTED, AffectedRow
from zoe.audits.pairs import CUES, LEANS, CueRow, LeanRow, wording
from zoe.audits.pairs.cues import decides_much, find_cues, sample_for_cues
from zoe.audits.pairs.leans import share_of
from zoe.audits.pairs.preferences import Preferences
from zoe.audits.pairs.ratings import ResponseRatings
from zoe.audits.pairs.verdict import JudgedLean, Weighed, biased_voters, doubts_on, splits_of, too_few_prompts, weigh
from zoe.audits.pairs.votes import PairVotes
from zoe.audits.prompts import FLAWS, Repeats, flaws_table, repeats_in
from zoe.audits.results import BIASED, dismissed_words, without_result
from zoe.core.finding import Figure, Finding, columns_of
from zoe.core.prompted import PreferencePair
from zoe.corpora.corpus import Corpus
from zoe.render.charts.text import shortened

_LONGEST_PROMPT = 200


def preferences_of(corpus: Corpus) -> Preferences:
    return PairVotes(corpus) if corpus.holds(PreferencePair) else ResponseRatings(corpus)


def audit_pairs(corpus: Corpus, *, dismiss: Sequence[str] = ()) -> Finding:
    preferences, dismissed = preferences_of(corpus), dismissed_words(corpus, dismiss)
    if not preferences.records:
        summary = f"There are no usable {preferences.noun}."
        return without_result(corpus, "pairs", summary, "too_little_data", dismissed=dismissed)
    weighed = weigh(preferences, preferences.every, parts=splits_of(preferences))
    figures = preferences.figures([found.lean for found in weighed.main])
    repeats, cues, searched = _from_texts(preferences, dismissed)
    flawed = preferences.flawed()

    deciding = weighed.deciding
    if deciding is None:
        sentences = [preferences.why_no_lean()]
    else:
        sentences = [wording.headline_of(deciding.lean, deciding.verdict)]
        sentences += [] if deciding.verdict else [too_few_prompts(deciding.lean)]
        sentences += [*preferences.in_words(figures), *wording.meaning_of(weighed)]
    sentences += [*wording.cues_in_words(cues), *repeats.sentences]
    sentences += [f"Records in which {flaw}: {len(ids):,}." for flaw, ids in flawed.items() if ids]

    decided = len(preferences.deciding(preferences.every))
    sampled = f" in a seeded sample of {searched:,}" if searched < decided else ""
    left_out = sum(corpus.source.splits.values()) - len(preferences.records)
    return Finding(
        kind="pairs",
        status="ok" if weighed.verdict else "too_little_data",
        verdict=weighed.verdict,
        source=corpus.source,
        settings={"dismissed": dismissed, "split": corpus.split},
        summary=" ".join(sentences),
        figures=figures | repeats.figures,
        tables={
            LEANS.name: list[Any](_lean_rows(weighed)),
            **preferences.tables(),
            CUES.name: list[Any](cues),
            **repeats.tables,
            FLAWS.name: flaws_table(corpus.skipped(), flawed),
            AFFECTED.name: list[Any](_affected(preferences, deciding)),
        },
        warnings=corpus.warnings,
        checked=f"the outcomes of {len(preferences.records):,} {preferences.noun}, and words and formats{sampled}",
        left_out={"not marked good or bad": left_out} if left_out else {},
        set_aside=dismissed,
        withheld=_withheld(preferences, weighed, cues),
    )


def _from_texts(preferences: Preferences, dismissed: Sequence[str]) -> tuple[Repeats, list[CueRow], int]:
    """The repeated prompts, the cues, and how many records those were sought in. The texts are fetched once."""
    keyed = [(record, key) for record, key in zip(preferences.records, preferences.prompt_keys, strict=True) if key]
    repeats = repeats_in([record for record, _ in keyed], [key for _, key in keyed], lambda record: "")
    listed = [row for rows in repeats.tables.values() for row in rows]
    sample = sample_for_cues(preferences)
    sampled_ids = preferences.ids_of(sample)
    wanted = list(dict.fromkeys([*sampled_ids, *(row["examples"][0] for row in listed)]))
    texts = dict(zip(wanted, preferences.texts(wanted), strict=True))
    for row in listed:
        row["prompt"] = shortened(texts[row["examples"][0]].prompt, _LONGEST_PROMPT)
    cues = find_cues(preferences, sample, [texts[record] for record in sampled_ids], dismissed)
    return repeats, cues, len(sample)


def _withheld(preferences: Preferences, weighed: Weighed, cues: Sequence[CueRow]) -> str | None:
    if weighed.verdict is None or weighed.verdict in BIASED:
        return None
    reasons = []
    if cue := next(filter(decides_much, cues), None):
        reasons.append(wording.cue_doubt(cue, is_paired=isinstance(preferences, PairVotes)))
    if voters := biased_voters(preferences):
        reasons.append(wording.voters_doubt(voters))
    return " ".join([*reasons, *doubts_on(preferences, preferences.every, weighed)]) or None


def _lean_rows(weighed: Weighed) -> list[LeanRow]:
    judged = [*weighed.main, *weighed.narrower]
    judged.sort(key=lambda found: found is not weighed.deciding)
    return [
        {
            "trait": found.lean.trait.name,
            "among": found.lean.among,
            **columns_of(found.lean.share.figure()),
            "verdict": found.verdict,
        }
        for found in judged
    ]


def _affected(preferences: Preferences, deciding: JudgedLean | None) -> list[AffectedRow]:
    """For each voter, how often the outcome goes the way that the verdict is on. Only a bias has examples."""
    if deciding is None:
        return []
    lean = deciding.lean
    is_counted, goes_its_way = np.zeros((2, len(preferences.records)), dtype=bool)
    is_counted[lean.rows], goes_its_way[lean.rows] = True, lean.going_its_way
    rows: list[AffectedRow] = []
    for annotator, theirs in preferences.by_annotator.items():
        counted = theirs[is_counted[theirs]]
        share = share_of(goes_its_way[counted], preferences.groups[counted]).figure() if len(counted) else Figure(None)
        examples = preferences.ids_of(theirs[goes_its_way[theirs]]) if deciding.is_bias else []
        rows.append({"annotator": annotator, **columns_of(share), "examples": examples})
    return sorted(rows, key=lambda row: (-(row["low"] or 0), str(row["annotator"])))
