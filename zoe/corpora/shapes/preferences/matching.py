"""Which columns hold two responses."""

from collections.abc import Iterator, Sequence

from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.shape import ANY_TABLE, Fit, Header, ShapeClaim
from zoe.corpora.mapping.unread import is_long
from zoe.corpora.shapes.preferences.names import (
    RESPONSE_WORDS,
    VERDICT_WORDS,
    Twins,
    parts_of,
    singular,
    twins_among,
)
from zoe.corpora.shapes.preferences.outcomes import FLAGS, NOUNS, OUTCOME_ROLES, outcome_columns
from zoe.corpora.shapes.preferences.scores import score_key
from zoe.corpora.shapes.preferences.texts import TEXT_KEYS, plain_text
from zoe.corpora.shapes.preferences.winners import headings_named

# The better side's words and the worse one's. The first few need no word such as "response" beside them.
_PLAIN_SIDES = {
    "chosen": "rejected|reject|not chosen|unchosen",
    "preferred": "rejected|dispreferred|non preferred|nonpreferred|not preferred|unpreferred|less preferred",
    "accepted": "rejected",
}
_OTHER_SIDES = {
    "winner": "loser",
    "winning": "losing",
    "win": "lose",
    "better": "worse",
    "best": "worst",
    "good": "bad",
    "positive": "negative",
    "pos": "neg",
    "j": "k",
    "w": "l",
}


def match_preferred(header: Header) -> ShapeClaim | None:
    named = header.named
    if not named <= {"prompt", "chosen", "rejected", *ANY_TABLE}:
        return None
    found = next(_better_and_worse(header), {})
    columns = {role: column for role, column in found.items() if role not in header.said}
    if named & {"chosen", "rejected"} or len(columns) == 2:
        return ShapeClaim(Fit.CERTAIN, columns)
    return None


def _better_and_worse(header: Header) -> Iterator[dict[str, str]]:
    clues = header.clues
    sides: dict[str, list[tuple[str, bool]]] = {}
    for column in sorted([*header.free, *filter(None, map(header.said.get, ("chosen", "rejected")))], key=len):
        parts = _own_parts(column)
        side = " ".join(part for part in parts if singular([part]).isdisjoint({*NOUNS, "part"}))
        sides.setdefault(side, []).append((column, len(side.split()) < len(parts)))
    is_prompted = ("prompt",) in map(parts_of, header.free)  # beside a query, a positive and a negative are passages
    for better, others in {**_PLAIN_SIDES, **_OTHER_SIDES}.items():
        for worse in others.split("|"):
            found = [_likeliest_text(clues, sides.get(side, ())) for side in (better, worse)]
            if not (found[0] and found[1]):
                continue
            (chosen, has_noun), (rejected, _) = found[0], found[1]
            is_meant = not singular(parts_of(chosen)).isdisjoint(RESPONSE_WORDS | {"answer", "y"}) and has_noun
            if better in _PLAIN_SIDES or ((is_meant or is_prompted or better == "winner") and is_long(clues, chosen)):
                yield {"chosen": chosen, "rejected": rejected}
    # ms-swift adds `rejected_response` to a row for fine-tuning.
    for rejected in (column for column, has_noun in sides.get("rejected", ()) if has_noun and is_long(clues, column)):
        unmarked = {_own_parts(column): column for column, _ in sides.get("", ())}
        if usual := unmarked.get(_own_parts(rejected)[1:]) or unmarked.get(("messages",)):
            yield {"chosen": usual, "rejected": rejected}


def _own_parts(column: str) -> tuple[str, ...]:
    """Without those of the objects that hold it. `pair.chosen.content` is named by `chosen`."""
    *outer, last = column.split(".")
    return parts_of(f"{outer[-1]}.{last}" if outer and last in TEXT_KEYS else last)


def _likeliest_text(clues: Clues, columns: Sequence[tuple[str, bool]]) -> tuple[str, bool] | None:
    """Not `chosen_model`, nor a column of flags. Of `chosen` and `chosen_response`, the one with most text."""
    texts = {found: clues.texts(found[0]) for found in columns if "model" not in parts_of(found[0])[-1:]}
    fitting = [found for found, cells in texts.items() if not {cell.casefold() for cell in cells} <= FLAGS]
    return max(fitting, key=lambda found: sum(map(len, texts[found])), default=None)


def match_compared(header: Header) -> ShapeClaim | None:
    named, clues = header.named, header.clues
    if not named <= {"prompt", "response_a", "response_b", *OUTCOME_ROLES, *ANY_TABLE}:
        return None
    is_named = bool(named & {"response_a", "response_b"})
    twins = _responses(header)
    columns = {"response_a": twins.first, "response_b": twins.second} if twins else _of_two_systems(header)
    columns = {role: column for role, column in columns.items() if role not in header.said}
    if not (is_named or len(columns) == 2):
        return None
    are_responses = (
        is_named or not twins or not singular(twins.stem).isdisjoint(RESPONSE_WORDS) or _one_is_chosen(header, twins)
    )
    outcome = outcome_columns(
        header, [name for name in header.free if name not in columns.values()], vague=are_responses
    )
    if is_named or outcome or named.intersection(OUTCOME_ROLES):
        return ShapeClaim(Fit.CERTAIN, columns | outcome)
    if are_responses and set(columns.values()) <= set(header.candidates("messages")):  # two chats, and no winner
        return ShapeClaim(Fit.CERTAIN, columns)
    are_answers = twins is not None and set(twins.stem) <= {"answer"} and bool(header.candidates("prompt"))
    are_plain = twins is not None and twins.stem == ("response",) and bool(header.candidates("prompt"))
    is_unexplained = "text" not in header.found and (are_plain or is_long(clues, columns["response_a"]))
    return ShapeClaim(Fit.FALLBACK, columns) if (are_responses or are_answers) and is_unexplained else None


def _one_is_chosen(header: Header, twins: Twins) -> bool:
    """The twins then have the order that `chosen` and `rejected` lack."""
    rows = [row.cells for row in header.clues.table.sample]
    return any(
        most(
            [plain_text(cells.get(name)) in [plain_text(cells.get(side)) for side in twins[:2]] for cells in rows], 0.8
        )
        for name in header.free
        if "chosen" in parts_of(name)
    )


def _of_two_systems(header: Header) -> dict[str, str]:
    """Such as `gpt4_response` and `claude_response`, where the winner is `gpt4` or `claude`."""
    clues = header.clues
    for winner in (name for name in header.free if not VERDICT_WORDS.isdisjoint(parts_of(name))):
        texts = [name for name in header.free if name != winner and clues.is_prose(name)]
        places = sorted(set(headings_named(clues.cells(winner), texts).values()))
        if len(places) == 2:
            return {"response_a": texts[places[0]], "response_b": texts[places[1]]}
    return {}


def _responses(header: Header) -> Twins | None:
    said = filter(None, map(header.said.get, ("response_a", "response_b")))
    found = [twins for twins in twins_among([*header.free, *said]) if singular(twins.stem) <= NOUNS]
    responses = [twins for twins in found if not singular(twins.stem).isdisjoint(RESPONSE_WORDS)]
    responses = [twins for twins in responses if twins.stem[-1] != "model" and twins.stem != ("ref",)]
    texts = [twins for twins in found if not twins.third and is_long(header.clues, twins.first)]
    answers = [twins for twins in found if not twins.third and twins.stem == ("answer",)]
    return max(
        responses or texts or answers, key=lambda twins: sum(map(len, header.clues.texts(twins.first))), default=None
    )


def match_listed(header: Header) -> ShapeClaim | None:
    named = header.named
    if not named <= {"prompt", "responses", *OUTCOME_ROLES, *ANY_TABLE}:
        return None
    found = header.candidates("responses")[:1]
    if not found:
        return None
    outcome = outcome_columns(header, [name for name in header.free if name not in found], vague=True)
    if not outcome and named.isdisjoint(OUTCOME_ROLES) and score_key(header.clues.cells(found[0])):
        outcome = {"responses": found[0], "score_a": found[0]}
    is_plain = not singular(parts_of(found[0])).isdisjoint(RESPONSE_WORDS)
    is_judged = not VERDICT_WORDS.isdisjoint(parts_of(outcome.get("winner", "")))
    if named.intersection(("responses", *OUTCOME_ROLES)) or (outcome and (is_plain or is_judged)):
        return ShapeClaim(Fit.CERTAIN, outcome)
    is_unlabelled = found == ["responses"] and "text" not in header.found and header.candidates("prompt")
    return ShapeClaim(Fit.FALLBACK) if is_unlabelled else None
