"""Which columns say who won."""

from collections.abc import Mapping, Sequence

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.rows import as_list, as_value
from zoe.corpora.mapping.shape import Header
from zoe.corpora.shapes.preferences.names import (
    LOSER_WORDS,
    RESPONSE_WORDS,
    SYSTEM_WORDS,
    TEXT_WORDS,
    VERDICT_WORDS,
    VOTER_WORDS,
    parts_of,
    singular,
    twins_among,
    word_set,
)
from zoe.corpora.shapes.preferences.numbering import MEANING_ROLES
from zoe.corpora.shapes.preferences.other_sides import names_an_order, names_sides, without_twins
from zoe.corpora.shapes.preferences.scores import RANK_WORDS, PairScores, score_in
from zoe.corpora.shapes.preferences.verdicts import closing_verdict, verdict_in
from zoe.corpora.shapes.preferences.winners import vote_in

OUTCOME_ROLES = ("winner", "loser", *MEANING_ROLES, "score_a", "score_b", "votes_a", "votes_b", "votes_tie")
NOUNS = RESPONSE_WORDS | TEXT_WORDS | {"y"}
FLAGS = {"true", "false", "0", "1"}

_SCORE_WORDS = word_set("score rating reward")
_COUNT_WORDS = word_set("vote count win won winner better preferred chosen")
_AROUND_A_COUNT = NOUNS | word_set("n num number of for is total overall avg mean final")
_VAGUE_VERDICTS = word_set("label choice chosen selected selection judgment judgement decision result outcome gold")
_AROUND_A_VERDICT = NOUNS | word_set("id idx index overall final majority strength is name count data")
_PICK_WORDS = word_set("pick picked human annotation answer final ranking") | _VAGUE_VERDICTS | VOTER_WORDS
_NEGATIONS = word_set("not non less least")
_AGREEMENT = 0.95
_UNDECIDED = {"winner": ""}  # so the person is asked


def lists_two(clues: Clues, column: str) -> bool:
    return most([len(as_list(cell) or ()) == 2 for cell in clues.cells(column)])


def outcome_columns(header: Header, free: Sequence[str], *, vague: bool) -> dict[str, str]:
    """By role. With `vague`, a name such as `label` will do."""
    found = _counts_and_scores(header.clues, free)
    if header.named.isdisjoint(OUTCOME_ROLES):
        rest = [name for name in free if name not in found.values()]
        scores = [found[role] for role in ("score_a", "score_b") if role in found]
        verdict = _verdict_column(header.clues, rest, scores, vague=(vague or bool(scores)) and "votes_a" not in found)
        found = verdict if verdict == _UNDECIDED else found | verdict
    elif stated := header.named.intersection(MEANING_ROLES):
        found["winner"] = header.said[min(stated)]
    elif header.named.isdisjoint(("winner", "loser")):
        return {}
    return {role: column for role, column in found.items() if role not in header.said}


def _counts_and_scores(clues: Clues, free: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for twins in sorted(twins_among(free), key=lambda twins: (RANK_WORDS.isdisjoint(twins.stem), len(twins.stem))):
        stem = singular(twins.stem) - _AROUND_A_COUNT
        if not (stem and _holds_numbers(clues, twins.first) and _holds_numbers(clues, twins.second)):
            continue
        tie = next((name for name in free if _counts_ties(name, stem) and _holds_numbers(clues, name)), None)
        is_flag = {text.casefold() for name in twins[:2] for text in clues.texts(name)} <= FLAGS
        are_voters = twins.marks[0].isdigit() and twins.stem[-1:] in (("vote",), ("winner",)) and not tie
        if stem <= _COUNT_WORDS and (tie or not is_flag) and not are_voters and "votes_a" not in found:
            found |= {"votes_a": twins.first, "votes_b": twins.second} | ({"votes_tie": tie} if tie else {})
        elif stem <= _SCORE_WORDS | _COUNT_WORDS | RANK_WORDS and not are_voters and "score_a" not in found:
            found |= {"score_a": twins.first, "score_b": twins.second}
    listed = (name for name in free if parts_of(name)[-1:] in (("scores",), ("ratings",), ("rewards",)))
    if "score_a" not in found and (scores := next((name for name in listed if lists_two(clues, name)), None)):
        found["score_a"] = scores
    return found


def _counts_ties(column: str, stem: set[str]) -> bool:
    parts = singular(parts_of(column)) - _AROUND_A_COUNT
    return not parts.isdisjoint(("tie", "draw", "equal")) and parts <= {"tie", "draw", "equal", *stem}


def _holds_numbers(clues: Clues, column: str) -> bool:
    return most([score_in(text) is not None for text in clues.texts(column)], 0.9)


def _verdict_column(clues: Clues, free: Sequence[str], scores: Sequence[str], *, vague: bool) -> dict[str, str]:
    """By role. A person's pick comes before scores, but a column of A and B under any name may be a batch too."""
    ranks = {name: _rank(clues, name, vague=vague) for name in free if not _names_a_loser(name)}
    best = min(filter(None, ranks.values()), default=None)
    likeliest = [name for name, rank in ranks.items() if rank == best]
    sided = [name for name in without_twins(free) if names_sides(clues, name) and not names_an_order(name)]
    if likeliest:
        rivals = [_sides_in(clues, name) for name in likeliest if name in sided]
        return {"winner": likeliest[0]} if all(_agree(rivals[0], other) for other in rivals) else _UNDECIDED
    if loser := next(filter(_names_a_loser, sided), None):
        return {"loser": loser} if vague else {}
    if not (sided and scores):
        return {}
    higher = PairScores(scores, clues.cells(scores[0]))
    by_scores = [higher.side(row.cells) for row in clues.table.sample]
    return {"winner": sided[0]} if _agree(_sides_in(clues, sided[0]), by_scores) else _UNDECIDED


def _names_a_loser(column: str) -> bool:
    parts = set(parts_of(column))
    is_negated = bool(parts & _NEGATIONS and parts & (VERDICT_WORDS | _PICK_WORDS | {"good", "helpful"}))
    return is_negated or bool(parts & LOSER_WORDS and not parts & {"better", "best", "winner"})


def _sides_in(clues: Clues, column: str) -> list[float | None]:
    verdicts = (verdict_in(closing_verdict(text_of(row.cells.get(column)))) for row in clues.table.sample)
    return [(found.side if found.number is None else found.number - 1) if found else None for found in verdicts]


def _agree(sides: Sequence[float | None], others: Sequence[float | None]) -> bool:
    both = [pair for pair in zip(sides, others, strict=True) if None not in pair]
    return most([side == other for side, other in both], _AGREEMENT)


def _rank(clues: Clues, column: str, *, vague: bool) -> int:
    """The lower, the likelier a column is the winner's. 0 where it is not."""
    parts = parts_of(column.rpartition(".")[2] if clues.by_inner_names else column)
    words = {part for part in singular(parts) - _AROUND_A_VERDICT if not part.isdigit()}
    is_verdict = holds_verdicts(clues, column)
    if not clues.cells(column):
        return 0
    if words <= _VAGUE_VERDICTS and most([closing_verdict(text) != text for text in clues.texts(column)]):
        return 3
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
    if vague and words and words <= VOTER_WORDS and parts[-1].isdigit() and is_verdict:
        return 7
    is_pick = not _PICK_WORDS.isdisjoint(parts) and not names_an_order(column)
    return 8 if vague and is_pick and names_sides(clues, column) and column in without_twins(clues.columns) else 0


def holds_verdicts(clues: Clues, column: str) -> bool:
    names = clues.table.label_names.get(column)
    if names:
        return all(map(verdict_in, names))
    values = map(as_value, clues.cells(column))
    votes = [vote_in(vote) for value in values for vote in (value if isinstance(value, list) else [value])]
    verdicts = [verdict_in(closing_verdict(text_of(vote))) for vote in votes]
    return most([verdict and abs(verdict.number or 0) <= 10 for verdict in verdicts], 0.7)


def needs_a_winner(header: Header, columns: Mapping[str, str]) -> list[str]:
    if "votes_a" in columns or "votes_b" in columns:
        return ["votes_a", "votes_b"]
    if not columns.keys().isdisjoint(("winner", "loser", *MEANING_ROLES)):
        return []
    if "score_a" in columns and lists_two(header.clues, columns["score_a"]):
        return []
    if not columns.keys().isdisjoint(("score_a", "score_b")):
        return ["score_a", "score_b"]
    return ["winner"] if _may_hide_a_winner(header) else []


def _may_hide_a_winner(header: Header) -> bool:
    """Under an unusual name, or below the rows of the sample. Otherwise the pairs have no labels."""
    clues = header.clues
    blank = [name for name in header.free if not clues.cells(name)]
    filled = [name for name in header.free if name not in blank and parts_of(name) != ("turn",)]
    systems = {name for twins in twins_among(filled) if SYSTEM_WORDS & set(twins.stem) for name in twins[:2]}
    for name in (name for name in filled if name not in systems):
        if holds_verdicts(clues, name) or not (VERDICT_WORDS | _VAGUE_VERDICTS).isdisjoint(parts_of(name)):
            return True
    rows = clues.table.read() if blank else ()
    return any(text_of(row.cells.get(name)).strip() for row in rows for name in blank)
