"""Tables of preference pairs: a chosen and a rejected response, or two responses and their winner."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from zoe.core.prompted import PreferencePair
from zoe.corpora.mapping.clues import COMMON_ROLES, Clues, ColumnRole, Groups, first_group
from zoe.corpora.mapping.column_names import plain_name
from zoe.corpora.mapping.shape import ANY_TABLE, Meanings, RecordKind, TableShape, most_common
from zoe.corpora.reading import Profile
from zoe.corpora.shapes.preferences.matching import (
    match_compared,
    match_listed,
    match_preferred,
)
from zoe.corpora.shapes.preferences.numbering import MEANING_ROLES
from zoe.corpora.shapes.preferences.outcomes import OUTCOME_ROLES, lists_two, needs_a_winner
from zoe.corpora.shapes.preferences.outlines import outline_of
from zoe.corpora.shapes.preferences.unread import unread_in_pairs

_WINNERS = {0: "first", 1: "second", None: "tie"}


def _preview(pair: PreferencePair) -> dict[str, str]:
    first, second = pair.responses
    if not pair.has_order and pair.winner is not None:
        return {"Prompt": pair.prompt, "Chosen": first, "Rejected": second}
    return {"Prompt": pair.prompt, "First": first, "Second": second, "Winner": _WINNERS[pair.winner]}


def _counts(pairs: Iterable[PreferencePair], profile: Profile) -> dict[str, str]:
    return {"Winners": most_common(Counter(_WINNERS[pair.winner] for pair in pairs if pair.has_order))}


PAIRS = RecordKind(
    name="preferences",
    record=PreferencePair,
    description="preference pairs",
    preview=_preview,
    counts=_counts,
    unread=unread_in_pairs,
    document=lambda pair: max(pair.prompt, *pair.responses, key=len),
    outline=outline_of,
)


def _names_rows(clues: Clues, column: str) -> bool:
    """The votes on one pair may share an id, and two equal votes would then be taken for one."""
    texts = clues.texts(column)
    return len(set(texts)) > 0.9 * len(texts)


def _suits_voter(clues: Clues, column: str) -> bool:
    return plain_name(column) != "user" and not clues.is_prose(column)


def _is_varied(clues: Clues, column: str) -> bool:
    """Not the name of a data set."""
    texts = clues.texts(column)
    return sum(len(text.split(maxsplit=5)) > 5 for text in set(texts)) > len(texts) / 10


def _choose_prompt(clues: Clues, named: Groups, free: Sequence[str]) -> list[str]:
    """It may stand in an object, as the responses do."""
    return first_group(named) or [name for name in free if name.endswith((".prompt", ".instruction", ".question"))]


def _found_by_its_matcher(names: str = "") -> ColumnRole:
    """Its names mark a header, but a name alone gives no column the role."""
    return ColumnRole(names, lambda clues, column: False)


_ROLES = {
    "prompt": ColumnRole(
        "prompt prompt.content prompt.value prompt.text | instruction | question question.full_text question.text"
        " query | conversations contents input.messages | user_prompt user_input user_message problem | context | input"
        " | messages conversation | history post info.post info | source src article",
        lambda clues, column: plain_name(column) not in ("source", "src", "info") or _is_varied(clues, column),
        _choose_prompt,
        first_will_do=True,
        is_prominent=True,
    ),
    "chosen": _found_by_its_matcher("chosen"),
    "rejected": _found_by_its_matcher("rejected"),
    "response_a": _found_by_its_matcher("response_a response_1 output_1 conversation_a"),
    "response_b": _found_by_its_matcher("response_b response_2 output_2 conversation_b"),
    "responses": ColumnRole(
        "responses completions outputs generations summaries replies | answers candidates", lists_two
    ),
    **{role: _found_by_its_matcher() for role in OUTCOME_ROLES},
    "winner": replace(_found_by_its_matcher("winner"), is_prominent=True),
    "annotator": ColumnRole(
        f"judge voter judge_id voter_id {COMMON_ROLES['annotator'].names}", _suits_voter, first_will_do=True
    ),
}
_VOTE_ROLES = {**_ROLES, "id": ColumnRole(COMMON_ROLES["id"].names, _names_rows, first_will_do=True)}
_MEANINGS = Meanings(
    "winner",
    "Winners are",
    dict(
        zip(
            MEANING_ROLES,
            ("Counted from 0", "Counted from 1", "High for the first", "High for the second", "Places", "Names"),
            strict=True,
        )
    ),
)
_READER = f"{__name__}.reader:read"
_OTHERS = ("messages", "prompted", "turns", "passages", "labelled")

SHAPES = {
    "preferred": TableShape(
        "One row a chosen and a rejected response",
        "Each a text, a message or a whole conversation, with or without a separate prompt",
        _READER,
        records=PAIRS,
        match=match_preferred,
        required=("chosen", "rejected"),
        optional=("prompt", *ANY_TABLE),
        column_roles=_ROLES,
        before=_OTHERS,
    ),
    "compared": TableShape(
        "One row two responses and a winner",
        "Two responses in their order, with the better one, a tie, votes or two scores",
        _READER,
        records=PAIRS,
        match=match_compared,
        required=("response_a", "response_b"),
        optional=("prompt", *OUTCOME_ROLES, *ANY_TABLE),
        column_roles=_VOTE_ROLES,
        before=("preferred", "listed", "choices", *_OTHERS),
        also_needs=needs_a_winner,
        meanings=_MEANINGS,
    ),
    "listed": TableShape(
        "One row a list of two responses and a winner",
        "The winner is an index, a letter, votes or a list of two scores",
        _READER,
        records=PAIRS,
        match=match_listed,
        required=("responses",),
        optional=("prompt", *OUTCOME_ROLES, *ANY_TABLE),
        column_roles=_VOTE_ROLES,
        before=("preferred", "choices", *_OTHERS),
        also_needs=needs_a_winner,
        meanings=_MEANINGS,
    ),
}
