"""Which moved copies a run is scored on: of its dev set, and of a test set that is too biased for a verdict."""

from collections.abc import Mapping, Sequence

from zoe.core.records import GroundedExample
from zoe.experiments.splits import Examples, Split
from zoe.models.prompts import PromptBuilder
from zoe.perturb.copies import DEV_COPIES, TEST_COPIES, moved_copies, original_id
from zoe.perturb.tell_tales import stray_citation, tell_tale
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.store.spec import Settings
from zoe.tasks.position import PositionRule

_DEV_COPIES = 96
_TEST_COPIES = 400
_HARDLY_ANY = 0.1  # of the documents that copies would give
_MANY_CUT = 0.2


def plan_copies(
    split: Split, rule: PositionRule, builder: PromptBuilder, settings: Settings, *, order_is_a_cue: bool
) -> tuple[dict[str, Examples], list[str]]:
    """By the name of their records, with the notes on them. Labelled pairs and instructions have nothing to move."""
    if not rule.has_places:
        return {}, []
    if obstacle := _obstacle([*split.train, *split.dev], rule.unit):
        effect = "So moved copies would prove nothing, and dev is scored as it is, which favours the shortcut"
        return {}, [f"{obstacle}. {effect}. Mend that, and train again."]
    seed = settings.split_seed
    of_test, notes = _test_copies(split.test, rule, builder, order_is_a_cue=order_is_a_cue, seed=seed)
    copies = {TEST_COPIES: of_test} if of_test else {}
    if settings.best_epoch == "moved":
        wanted = _DEV_COPIES // 2 if order_is_a_cue else _DEV_COPIES
        if moved := in_view(moved_copies(split.dev, wanted=wanted, seed=seed), builder):
            copies[DEV_COPIES] = [*split.dev, *moved] if order_is_a_cue else moved
    return copies, notes


def _test_copies(
    test: Examples, rule: PositionRule, builder: PromptBuilder, *, order_is_a_cue: bool, seed: int
) -> tuple[Examples, list[str]]:
    """With the notes on them. None where the test set needs none, or they would not help."""
    as_it_is = non_biased_groups(test, rule, builder)
    if as_it_is >= MIN_GROUPS_FOR_VERDICT:
        return [], []
    moved = moved_copies(test, wanted=1 if order_is_a_cue else _TEST_COPIES, seed=seed)
    copies = [*test, *moved] if order_is_a_cue else moved
    with_copies = non_biased_groups(copies, rule, builder)
    cut, notes = len(moved) - len(in_view(moved, builder)), []
    if cut > _MANY_CUT * len(moved):
        notes.append(
            f"With {rule.words.moving} moved, the input limit cuts it in {cut:,} of {len(moved):,} copies of "
            "the test set, which no verdict can count. Raise the limit."
        )
    if with_copies < MIN_GROUPS_FOR_VERDICT and as_it_is >= _HARDLY_ANY * with_copies:
        return [], notes
    if obstacle := _obstacle(test, rule.unit):
        return [], [f"{obstacle}, so moved copies of the test set would prove nothing. Mend that, and train again."]
    where = "where it is, and somewhere else" if order_is_a_cue else "in every place alike"
    note = (
        f"The test set has non-biased examples in {rule.short_of(as_it_is, MIN_GROUPS_FOR_VERDICT)}, "
        f"so each run also answers {len(copies):,} copies of it, with {rule.words.moving} {where}."
    )
    return copies, [note, *notes]


def _obstacle(examples: Examples, unit: str) -> str | None:
    return tell_tale(examples, unit) or stray_citation(examples, unit)


def in_view(examples: Examples, builder: PromptBuilder) -> Examples:
    """Those whose evidence the input limit keeps. Shortening the rest would move theirs to the front again."""
    pairs = zip(examples, builder.prompts(examples), strict=True)
    return [example for example, prompt in pairs if not prompt.evidence_cut]


def answered_parts(records: Mapping[str, Examples]) -> dict[str, Examples]:
    """What a run's stages go through. A test copy whose evidence stayed in its place is not asked again."""
    asked = {example.id: example.document for example in records["test"]}
    moved = [copy for copy in records.get(TEST_COPIES, ()) if copy.document != asked[original_id(copy)]]
    dev = records.get(DEV_COPIES, records["dev"])
    return {"train": records["train"], "dev": dev, "test": records["test"], "moved": moved}


def non_biased_groups(examples: Sequence[GroundedExample], rule: PositionRule, builder: PromptBuilder) -> int:
    """That a verdict can rest on."""
    non_biased = [example for example in examples if not rule.is_biased(example)]
    return len({example.group for example in in_view(non_biased, builder)})
