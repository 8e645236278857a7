"""Which columns hold two responses, and which say who won."""

from collections.abc import Iterator, Mapping, Sequence

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.rows import as_list, as_number, as_value
from zoe.corpora.mapping.shape import ANY_TABLE, Fit, Header, ShapeClaim
from zoe.corpora.mapping.unread import is_long
from zoe.corpora.shapes.preferences.names import (
    RESPONSE_WORDS,
    TEXT_WORDS,
    VERDICT_WORDS,
    VOTER_WORDS,
    Twins,
    parts_of,
    singular,
    twins_among,
    word_set,
)
from zoe.corpora.shapes.preferences.numbering import STATING_ROLES
from zoe.corpora.shapes.preferences.texts import TEXT_KEYS
from zoe.corpora.shapes.preferences.verdicts import verdict_in
from zoe.corpora.shapes.preferences.winners import vote_in

OUTCOME_ROLES = ("winner", *STATING_ROLES, "score_a", "score_b", "votes_a", "votes_b", "votes_tie")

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
_NOUNS = RESPONSE_WORDS | TEXT_WORDS | {"y"}
_SCORE_WORDS = word_set("score rating reward")
_COUNT_WORDS = word_set("vote count win won winner better preferred chosen")
_AROUND_A_COUNT = _NOUNS | word_set("n num number of for is total overall avg mean final")
_VAGUE_VERDICTS = word_set("label choice chosen selected selection judgment judgement decision result outcome gold")
_AROUND_A_VERDICT = _NOUNS | word_set("id idx index overall final majority strength is name count data")
_FLAGS = {"true", "false", "0", "1"}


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
        side = " ".join(part for part in parts if singular([part]).isdisjoint(_NOUNS))
        sides.setdefault(side, []).append((column, len(side.split()) < len(parts)))
    for better, others in {**_PLAIN_SIDES, **_OTHER_SIDES}.items():
        for worse in others.split("|"):
            found = [_likeliest_text(clues, sides.get(side, ())) for side in (better, worse)]
            if not (found[0] and found[1]):
                continue
            (chosen, has_noun), (rejected, _) = found[0], found[1]
            is_meant = not singular(parts_of(chosen)).isdisjoint(RESPONSE_WORDS | {"answer", "y"}) and has_noun
            if better in _PLAIN_SIDES or ((is_meant or better == "winner") and is_long(clues, chosen)):
                yield {"chosen": chosen, "rejected": rejected}


def _own_parts(column: str) -> tuple[str, ...]:
    """Without those of the objects that hold it. `pair.chosen.content` is named by `chosen`."""
    *outer, last = column.split(".")
    return parts_of(f"{outer[-1]}.{last}" if outer and last in TEXT_KEYS else last)


def _likeliest_text(clues: Clues, columns: Sequence[tuple[str, bool]]) -> tuple[str, bool] | None:
    """Not `chosen_model`, nor a column of flags. Of `chosen` and `chosen_response`, the one with most text."""
    texts = {found: clues.texts(found[0]) for found in columns if "model" not in parts_of(found[0])[-1:]}
    fitting = [found for found, cells in texts.items() if not {cell.casefold() for cell in cells} <= _FLAGS]
    return max(fitting, key=lambda found: sum(map(len, texts[found])), default=None)


def match_compared(header: Header) -> ShapeClaim | None:
    named, clues = header.named, header.clues
    if not named <= {"prompt", "response_a", "response_b", *OUTCOME_ROLES, *ANY_TABLE}:
        return None
    is_named = bool(named & {"response_a", "response_b"})
    twins = _responses(header)
    columns = {"response_a": twins.first, "response_b": twins.second} if twins else {}
    columns = {role: column for role, column in columns.items() if role not in header.said}
    if not (is_named or len(columns) == 2):
        return None
    are_responses = is_named or (twins is not None and not singular(twins.stem).isdisjoint(RESPONSE_WORDS))
    outcome = _outcome(header, [name for name in header.free if name not in columns.values()], vague=are_responses)
    if is_named or outcome or named.intersection(OUTCOME_ROLES):
        return ShapeClaim(Fit.CERTAIN, columns | outcome)
    is_unexplained = are_responses and "text" not in header.found and is_long(clues, columns["response_a"])
    return ShapeClaim(Fit.FALLBACK, columns) if is_unexplained else None


def _responses(header: Header) -> Twins | None:
    said = filter(None, map(header.said.get, ("response_a", "response_b")))
    found = [twins for twins in twins_among([*header.free, *said]) if singular(twins.stem) <= _NOUNS]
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
    outcome = _outcome(header, [name for name in header.free if name not in found], vague=True)
    is_plain = not singular(parts_of(found[0])).isdisjoint(RESPONSE_WORDS)
    is_judged = not VERDICT_WORDS.isdisjoint(parts_of(outcome.get("winner", "")))
    if named.intersection(("responses", *OUTCOME_ROLES)) or (outcome and (is_plain or is_judged)):
        return ShapeClaim(Fit.CERTAIN, outcome)
    return None


def lists_two(clues: Clues, column: str) -> bool:
    return most([len(as_list(cell) or ()) == 2 for cell in clues.cells(column)])


def _outcome(header: Header, free: Sequence[str], *, vague: bool) -> dict[str, str]:
    """By role. With `vague`, a name such as `label` will do."""
    found = _counts_and_scores(header.clues, free)
    if header.named.isdisjoint(OUTCOME_ROLES):
        rest = [name for name in free if name not in found.values()]
        is_counted = "votes_a" in found
        if winner := _winner(header.clues, rest, vague=vague and not is_counted):
            found["winner"] = winner
    elif stated := header.named.intersection(STATING_ROLES):
        found["winner"] = header.said[min(stated)]
    elif "winner" not in header.named:
        return {}
    return {role: column for role, column in found.items() if role not in header.said}


def _counts_and_scores(clues: Clues, free: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for twins in sorted(twins_among(free), key=lambda twins: len(twins.stem)):
        stem = singular(twins.stem) - _AROUND_A_COUNT
        if not (stem and _holds_numbers(clues, twins.first) and _holds_numbers(clues, twins.second)):
            continue
        tie = next((name for name in free if _counts_ties(name, stem) and _holds_numbers(clues, name)), None)
        is_flag = {text.casefold() for name in twins[:2] for text in clues.texts(name)} <= _FLAGS
        are_voters = twins.marks[0].isdigit() and twins.stem[-1:] in (("vote",), ("winner",)) and not tie
        if stem <= _COUNT_WORDS and (tie or not is_flag) and not are_voters and "votes_a" not in found:
            found |= {"votes_a": twins.first, "votes_b": twins.second} | ({"votes_tie": tie} if tie else {})
        elif stem <= _SCORE_WORDS | _COUNT_WORDS and not are_voters and "score_a" not in found:
            found |= {"score_a": twins.first, "score_b": twins.second}
    listed = (name for name in free if parts_of(name)[-1:] in (("scores",), ("ratings",), ("rewards",)))
    if "score_a" not in found and (scores := next((name for name in listed if lists_two(clues, name)), None)):
        found["score_a"] = scores
    return found


def _counts_ties(column: str, stem: set[str]) -> bool:
    parts = singular(parts_of(column)) - _AROUND_A_COUNT
    return not parts.isdisjoint(("tie", "draw", "equal")) and parts <= {"tie", "draw", "equal", *stem}


def _holds_numbers(clues: Clues, column: str) -> bool:
    verdicts = [(verdict_in(text), text) for text in clues.texts(column)]
    return most([(found and found.number is not None) or as_number(text) is not None for found, text in verdicts], 0.9)


def _winner(clues: Clues, free: Sequence[str], *, vague: bool) -> str | None:
    ranked = [(rank, place, name) for place, name in enumerate(free) if (rank := _rank(clues, name, vague=vague))]
    return min(ranked)[2] if ranked else None


def _rank(clues: Clues, column: str, *, vague: bool) -> int:
    """The lower, the likelier a column is the winner's. 0 where it is not."""
    parts = parts_of(column)
    words = {part for part in singular(parts) - _AROUND_A_VERDICT if not part.isdigit()}
    is_verdict = holds_verdicts(clues, column)
    if not clues.cells(column):
        return 0
    if words in ({"winner"}, {"winning"}):
        return 1
    if words and words <= VERDICT_WORDS:
        is_quoted = words <= {"preferred", "better", "best"} and "strength" not in parts
        is_listed = any(isinstance(as_value(cell), list | dict) for cell in clues.cells(column))
        return (4 if is_listed else 2) if is_verdict or is_quoted or is_listed else 0
    if not words.isdisjoint(VERDICT_WORDS | {"win", "won", "prefer"}) and is_verdict:  # gpt4_winner, a_wins
        return 5
    if vague and words and words <= _VAGUE_VERDICTS and (is_verdict or words <= {"chosen", "selected"}):
        return 3 if is_verdict else 6
    return 7 if vague and words and words <= VOTER_WORDS and parts[-1].isdigit() and is_verdict else 0


def holds_verdicts(clues: Clues, column: str) -> bool:
    names = clues.table.label_names.get(column)
    if names:
        return all(map(verdict_in, names))
    values = map(as_value, clues.cells(column))
    votes = [vote_in(vote) for value in values for vote in (value if isinstance(value, list) else [value])]
    verdicts = [verdict_in(text_of(vote)) for vote in votes]
    return most([verdict and abs(verdict.number or 0) <= 10 for verdict in verdicts], 0.7)


def needs_a_winner(header: Header, columns: Mapping[str, str]) -> list[str]:
    if "votes_a" in columns or "votes_b" in columns:
        return ["votes_a", "votes_b"]
    if not columns.keys().isdisjoint(("winner", *STATING_ROLES)):
        return []
    if "score_a" in columns and lists_two(header.clues, columns["score_a"]):
        return []
    return ["winner"] if columns.keys().isdisjoint(("score_a", "score_b")) else ["score_a", "score_b"]
