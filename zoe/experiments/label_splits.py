"""Cut labelled texts into train, dev and test, without ever cutting a group."""

from collections import Counter
from collections.abc import Mapping, Sequence

from zoe.errors import InputError
from zoe.finding import Row
from zoe.records import LabelledText
from zoe.stats.seeds import derive_seed
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT

Parts = dict[str, list[LabelledText]]


def split_labelled(texts: Sequence[LabelledText], seed: int, *, partial: bool) -> tuple[Parts, str]:
    """The corpus's own splits where it has them, else 80/10/10 by group; and that rule in words."""
    splits = {text.split for text in texts}
    own = next((name for name in ("test", "dev") if name in splits), None) if "train" in splits else None
    groups = sorted({text.group for text in texts}, key=lambda group: derive_seed(seed, "test", group))
    if own and not partial:
        test, rule = [text for text in texts if text.split == own], f"the corpus's own {own} split"
    else:
        # A tenth, or enough for a verdict where a third allows that.
        own, size = None, max(1, len(groups) // 10, min(MIN_GROUPS_FOR_VERDICT, len(groups) // 3))
        held_out, rule = set(groups[:size]), f"{size:,} of the {len(groups):,} groups"
        test = [text for text in texts if text.group in held_out]
    held_out = {text.group for text in test}
    pool = [text for text in texts if text.group not in held_out]
    dev_groups = {text.group for text in pool if text.split == "dev"} if own == "test" else set()
    dev_groups = dev_groups or set([group for group in groups if group not in held_out][: max(1, len(groups) // 10)])
    parts = {
        "train": [text for text in pool if text.group not in dev_groups],
        "dev": [text for text in pool if text.group in dev_groups],
        "test": test,
    }
    if not all(parts.values()):
        raise InputError(f"{len(groups)} groups are too few to split: training, dev and test need one each.")
    return parts, rule


def label_counts(parts: Mapping[str, Sequence[LabelledText]]) -> list[Row]:
    """The paper's Table 2."""
    counted = {part: Counter(text.label for text in texts) for part, texts in parts.items()}
    labels = sum(counted.values(), Counter()).most_common()
    return [{"label": label, **{part: counted[part][label] for part in parts}} for label, _ in labels]
