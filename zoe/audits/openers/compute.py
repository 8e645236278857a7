"""Openers: do the instructions repeat the way their seed tasks open?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from zoe.audits.entry import AFFECTED
from zoe.audits.openers import OPENERS, PATTERNS, STOCK_PHRASES
from zoe.audits.openers.batches import Seeding, seeding_of
from zoe.audits.openers.opened import OpenedPrompts
from zoe.audits.openers.seeds import SeedFile, examples_in, pooled, seed_files, shipped_seeds
from zoe.audits.openers.tables import affected_rows, opener_rows, pattern_rows, phrase_rows
from zoe.audits.openers.verdict import SeedVerdict, judge
from zoe.audits.prompts import FLAWS, comparable, flaws_table, repeats_in
from zoe.audits.results import BIASED, listed, without_result
from zoe.audits.scope import MOST_LOST
from zoe.core.errors import InputError
from zoe.core.finding import Figure, Finding
from zoe.core.prompted import Instruction
from zoe.core.wording import percent, too_few
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource
from zoe.corpora.kept.choices import guideline_of
from zoe.corpora.views.instructions import instructions_in, opened_by_assistants
from zoe.corpora.views.questions import questions_in
from zoe.stats.estimates import rate
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.text.patterns import opener_of

NO_PROMPT = "no prompt opens it"
NO_WORD = "the prompt has no word"
_MOST = 0.5
_LEAST_LIKE_SEEDS = 0.05
_CONCENTRATION = "This is concentration, not proof that anything primed it."
_NO_SEEDS = f"{_CONCENTRATION} For a verdict, give the seed tasks of two batches that were made from different seeds."
_ONE_SET = f"{_CONCENTRATION} For a verdict, add a batch that was made from other seeds, and say which made which."
_UNMATCHED = (
    f"{_CONCENTRATION} For a verdict, say which seeds made which batch, with --seeds BATCH=FILE. "
    "No column of the data matches these seeds' names."
)


@dataclass(frozen=True)
class _Seeds:
    prompts: Sequence[str]
    names: Sequence[str]  # of the files or the column that they come from
    noun: str = "seed"


def audit_openers(
    corpus: Corpus, *, seeds: Any = (), earlier_seeds: Any = (), guideline: GuidelineSource | None = None
) -> Finding:
    given, earlier = seed_files(seeds), seed_files(earlier_seeds)
    instructions, usable = instructions_in(corpus), sum(corpus.source.splits.values())
    is_optional = not given and (not corpus.profile.is_instruction_data or _is_a_quiz(corpus, usable))
    if given and not instructions:
        raise InputError(f"The seeds can't be compared with anything, since {corpus.name} has no prompt of a user.")
    if not instructions or (is_optional and len(instructions) - len(opened_by_assistants(corpus)) < _MOST * usable):
        summary = "Openers needs instructions, or chats that the user opens, and here few or none open with a prompt."
        return without_result(corpus, "openers", summary)

    files = given or shipped_seeds(corpus)
    seeding = None if is_optional else seeding_of(corpus, files)
    known = _known_seeds(corpus, files, seeding, guideline)
    opened = OpenedPrompts.of(instructions)
    finding = replace(
        _described(corpus, opened, known),
        settings={
            "seeds": [file.argument for file in given],
            "earlier_seeds": [file.argument for file in earlier if file.path],
            "seeds_from": list(known.names),
            "batches": seeding and seeding.by,
            "optional": is_optional,
            "split": corpus.split,
        },
        left_out={NO_PROMPT: usable - len(instructions)} if usable > len(instructions) else {},
    )
    judgement = judge(opened, seeding) if seeding else SeedVerdict(doubt=_what_would_tell(files, known))
    if not (judgement.verdict or is_optional) and earlier and earlier[0].made and known.prompts:
        judgement = _against_earlier(corpus, instructions, known.prompts, earlier)
    if earlier and not earlier[0].made:
        finding = replace(finding, warnings=[*finding.warnings, "The earlier seeds count only against their corpus."])
    return _judged(finding, judgement, opened, is_guessed=bool(seeding and seeding.is_guessed))


def _is_a_quiz(corpus: Corpus, usable: int) -> bool:
    """A few clean questions among other instructions must not clear the file."""
    return len(questions_in(corpus)) >= (1 - MOST_LOST) * usable


def _known_seeds(
    corpus: Corpus, files: Sequence[SeedFile], seeding: Seeding | None, guideline: GuidelineSource | None
) -> _Seeds:
    if files:
        return _Seeds([seed.prompt for seed in pooled(files)], list(dict.fromkeys(file.name for file in files)))
    if seeding:
        prompts = dict.fromkeys(prompt for of_batch in seeding.seeds.values() for prompt in of_batch)
        return _Seeds(
            list(prompts), [f"the column '{seeding.by}'" if seeding.is_guessed else "the batches' guidelines"]
        )
    if text := guideline_of(corpus, guideline):
        return _Seeds([seed.prompt for seed in examples_in(text).seeds], [text.name], "guideline example")
    return _Seeds((), ())


def _described(corpus: Corpus, opened: OpenedPrompts, seeds: _Seeds) -> Finding:
    instructions, in_seeds = opened.instructions, Counter(filter(None, map(opener_of, seeds.prompts)))
    as_seeds = np.array([name in in_seeds for name in opened.names])[opened.openers]
    repeats = repeats_in(instructions, [comparable(found.prompt) for found in instructions], lambda found: found.prompt)
    wordless = opened.ids(np.flatnonzero(opened.openers == 0))
    warnings = list(corpus.warnings)
    if seeds.names and not in_seeds:
        warnings.append(f"No example prompt was found in {seeds.names[0]}.")
    finding = Finding(
        kind="openers",
        status="ok",
        verdict=None,
        source=corpus.source,
        settings={},
        summary="",
        figures={
            "top_opener_share": opened.top()[1].figure(),
            "seed_opener_share": rate(as_seeds, opened.groups).figure() if in_seeds else Figure(None),
            "answered": Figure(sum(any(found.responses) for found in instructions), n=len(instructions)),
            **repeats.figures,
        },
        tables={
            OPENERS.name: list[Any](opener_rows(opened, in_seeds)),
            PATTERNS.name: list[Any](pattern_rows(opened)),
            STOCK_PHRASES.name: list[Any](phrase_rows(instructions)),
            AFFECTED.name: list[Any](affected_rows(opened)),
            FLAWS.name: flaws_table(corpus.skipped(), {NO_WORD: wordless}),
            **repeats.tables,
        },
        warnings=warnings,
        checked=f"how {len(instructions):,} prompts open"
        + (f", beside the {seeds.noun}s from {', '.join(seeds.names)} ({in_seeds.total():,})" if in_seeds else ""),
    )
    return replace(finding, summary=" ".join([*_description(finding, seeds.noun), *repeats.sentences]))


def _description(finding: Finding, noun: str) -> list[str]:
    openers = [row for row in OPENERS.rows(finding) if row["count"]]
    if not openers:
        return ["No prompt has a word to open with."]
    top, leading = openers[0], openers[:4]
    sentences = [f"The commonest opener, '{top['opener']}', starts {percent(top['value'])} of the prompts."]
    if len(leading) > 1:
        together = percent(sum(row["value"] for row in leading))
        sentences.append(f"With {listed([row['opener'] for row in leading[1:]])}, that makes {together}.")
    if (as_seeds := finding.figures["seed_opener_share"]).value is not None:
        sentences.append(
            f"Of the {noun}s, {percent(top['seed_share'])} open with '{top['opener']}', and {as_seeds.percent()} of "
            f"the prompts open as some {noun} does."
        )
    for row in STOCK_PHRASES.rows(finding)[:1]:
        sentences.append(
            f"The commonest stock phrase, '{row['phrase']}', is in {percent(row['value'])} of the responses."
        )
    return sentences


def _what_would_tell(files: Sequence[SeedFile], seeds: _Seeds) -> str:
    if len(files) > 1:
        return _UNMATCHED
    return _ONE_SET if seeds.prompts else _NO_SEEDS


def _against_earlier(
    corpus: Corpus, instructions: Sequence[Instruction], seeds: Sequence[str], files: Sequence[SeedFile]
) -> SeedVerdict:
    """The two corpora are the batches. An export of all so far holds the earlier prompts too, and they stay earlier."""
    assert files[0].made
    earlier = [replace(found, id=f"\0{found.id}") for found in instructions_in(files[0].made)]
    old = {comparable(found.prompt) for found in earlier}
    later = [found for found in instructions if comparable(found.prompt) not in old]
    name, earlier_name = corpus.name, f"{files[0].made.name} (earlier)"
    batch_of = {found.id: name for found in later} | {found.id: earlier_name for found in earlier}
    seeding = Seeding(batch_of, {name: seeds, earlier_name: [seed.prompt for seed in pooled(files)]}, "corpus")
    return judge(OpenedPrompts.of([*later, *earlier]), seeding, earlier)


def _judged(finding: Finding, judgement: SeedVerdict, opened: OpenedPrompts, *, is_guessed: bool) -> Finding:
    if judgement.verdict is None:
        if (groups := int(opened.groups.max()) + 1) < MIN_GROUPS_FOR_VERDICT:
            few = f"{too_few('different prompts', groups)} A verdict needs {MIN_GROUPS_FOR_VERDICT}."
            return replace(finding, status="too_little_data", summary=f"{finding.summary} {few}")
        return replace(finding, withheld=judgement.doubt)
    is_bias = judgement.verdict in BIASED
    return replace(
        finding,
        verdict=judgement.verdict,
        summary=f"{judgement.summary} {finding.summary}",
        figures=finding.figures | judgement.figures,
        tables=finding.tables | judgement.tables,
        left_out=finding.left_out | judgement.left_out,
        withheld=judgement.doubt or (None if is_bias else _unexplained(finding, is_guessed=is_guessed)),
    )


def _unexplained(finding: Finding, *, is_guessed: bool) -> str | None:
    """Why the contrast may have been blind."""
    top = OPENERS.rows(finding)[0]
    if top["value"] >= _MOST:
        return (
            f"Yet {percent(top['value'])} of the prompts open with '{top['opener']}', whatever their seeds. "
            "If that is a template, audit the instructions without it."
        )
    as_seeds = finding.figures["seed_opener_share"].value or 0
    if as_seeds < (_MOST if is_guessed else _LEAST_LIKE_SEEDS):
        return f"Only {percent(as_seeds)} of the prompts open as any seed does. Check that these are their seed tasks."
    return None
