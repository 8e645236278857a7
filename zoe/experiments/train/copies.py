"""Which moved copies a run is scored on: of its dev set always, and of a test set that is too biased for a verdict."""

from collections.abc import Mapping, Sequence

from zoe.core.records import GroundedExample
from zoe.experiments.splits import Examples
from zoe.experiments.train.needs import with_evidence_in_view
from zoe.models.prompts import PromptBuilder
from zoe.perturb.copies import DEV_COPIES, TEST_COPIES, moved_copies, original_id
from zoe.perturb.tell_tales import stray_citation, tell_tale
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.tasks.position import PositionRule

_DEV_COPIES = 96
_TEST_COPIES = 400
_HARDLY_ANY = 0.1  # of the documents that copies would give


def dev_copies(dev: Examples, builder: PromptBuilder, *, order_is_a_cue: bool, seed: int) -> Examples:
    """Where order is a cue, the examples count as they are too. Labelled pairs have nothing to move."""
    moved = moved_copies(dev, wanted=_DEV_COPIES // 2 if order_is_a_cue else _DEV_COPIES, seed=seed)
    kept = with_evidence_in_view(moved, builder)
    return [*dev, *kept] if order_is_a_cue or not kept else kept


def copies_for_a_verdict(
    test: Examples, rule: PositionRule, builder: PromptBuilder, *, order_is_a_cue: bool, seed: int
) -> tuple[Examples, list[str]]:
    """With the notes on them. None where the test set needs none, or they would not help."""
    as_it_is = non_biased_groups(test, rule, builder)
    if as_it_is >= MIN_GROUPS_FOR_VERDICT:
        return [], []
    moved = moved_copies(test, wanted=1 if order_is_a_cue else _TEST_COPIES, seed=seed)
    copies = [*test, *moved] if order_is_a_cue else moved
    with_copies = non_biased_groups(copies, rule, builder)
    if with_copies < MIN_GROUPS_FOR_VERDICT and as_it_is >= _HARDLY_ANY * with_copies:
        return [], []
    if obstacle := tell_tale(test, rule.unit) or stray_citation(test, rule.unit):
        return [], [f"{obstacle}, so moved copies of the test set would prove nothing. Mend that, and train again."]
    where = "where it is, and somewhere else" if order_is_a_cue else "in every place alike"
    note = (
        f"The test set has non-biased examples in {as_it_is} of the {MIN_GROUPS_FOR_VERDICT} documents that a verdict "
        f"needs, so each run also answers {len(copies):,} copies of it, with the evidence {where}."
    )
    return copies, [note]


def answered_parts(records: Mapping[str, Examples]) -> dict[str, Examples]:
    """What a run's stages go through. A test copy whose evidence stayed in its place is not asked again."""
    asked = {example.id: example.document for example in records["test"]}
    moved = [copy for copy in records.get(TEST_COPIES, ()) if copy.document != asked[original_id(copy)]]
    dev = records.get(DEV_COPIES, records["dev"])
    return {"train": records["train"], "dev": dev, "test": records["test"], "moved": moved}


def non_biased_groups(examples: Sequence[GroundedExample], rule: PositionRule, builder: PromptBuilder) -> int:
    """That a verdict can rest on."""
    non_biased = [example for example in examples if not rule.is_biased(example)]
    pairs = zip(non_biased, builder.prompts(non_biased), strict=True)
    return len({example.group for example, prompt in pairs if not prompt.evidence_cut})
