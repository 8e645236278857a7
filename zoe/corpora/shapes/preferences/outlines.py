"""The little that an audit needs of every pair, so that a million fit in memory."""

import unicodedata
from dataclasses import dataclass, field

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from zoe.core.prompted import PreferencePair
from zoe.core.records import Record


@dataclass(frozen=True, slots=True, kw_only=True)
class PairOutline(Record):
    """A `PreferencePair` without its texts."""

    lengths: tuple[int, int]  # of the responses, in characters
    winner: int | None
    has_order: bool
    are_equal: bool  # the responses
    prompt_key: str  # equal for prompts that differ only in case and spacing, and empty where there is no prompt
    pair_key: int  # equal for the votes on one pair: the same prompt and responses, in either order
    votes: tuple[int, int, int] | None = None
    annotator: str | None = None
    is_reversed: bool = False  # of two votes with one `pair_key`, those that differ in this saw the opposite order
    source: int = field(default=0, compare=False)  # its row's index, where its reader can find it again


def outline_of(pair: PreferencePair) -> PairOutline:
    first, second = pair.responses
    return PairOutline(
        id=pair.id,
        split=pair.split,
        group=pair.group,
        lengths=(len(first), len(second)),
        winner=pair.winner,
        has_order=pair.has_order,
        are_equal=first == second,
        prompt_key=prompt_key_of(pair.prompt),
        pair_key=pair_key_of(pair.prompt, first, second),
        votes=pair.votes,
        annotator=pair.annotator,
        is_reversed=first > second,
    )


def prompt_key_of(prompt: str) -> str:
    plain = unicodedata.normalize("NFC", prompt.casefold())
    return prompt and xxh3_64_hexdigest(" ".join(plain.split()).encode(errors="replace"))


def pair_key_of(prompt: str, first: str, second: str) -> int:
    texts = (prompt, first, second) if first < second else (prompt, second, first)
    return xxh3_64_intdigest("\0".join(texts).encode(errors="replace"))
