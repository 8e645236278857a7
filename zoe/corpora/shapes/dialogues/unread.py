"""What a table of dialogues is plainly for, though no dialogue holds it."""

import re
from collections.abc import Iterator, Sequence

from zoe.core.prompted import RATINGS
from zoe.core.records import Dialogue, Turn
from zoe.corpora.files.table import spread, text_of
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.column_names import SUMMARY_NAMES, by_likelihood, plain_name
from zoe.corpora.mapping.rows import MappedTable, as_list
from zoe.corpora.mapping.speakers import is_tool
from zoe.corpora.mapping.unread import OPTIONS, are_keys, are_many, is_long, lists_options, unread_columns
from zoe.corpora.reading import Hints, Reading
from zoe.corpora.shapes.dialogues.retrieval.chats import ChatTurn
from zoe.corpora.shapes.dialogues.retrieval.splitters import unescaped
from zoe.text.words import words

LABELS = "its labels"
PASSAGES = "the passages inside its messages"
HOW_TO_MARK = (
    "These chats seem to hold passages, but not in a way that ZOE could make out. Label them [1], [2] and so on, or "
    'say what stands between them with --separator. To read the rows as dialogues, give --separator "".'
)

_SOURCE_LABEL = re.compile(r"(?im)(?:^|>)\W*(?:doc(?:ument)?|passage|chunk|snippet) ?\[?\d+\W.{40}")
_PASSAGE_MARK = re.compile(
    r"(?im)^\W*(?:document|doc|passage|source|context|chunk|snippet|result)s?\W*\d*\W*:"
    r"|</(?:document|doc|passage|source|context|chunk)s?>|^\s*\[\d+\]"
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_ORDER_NAME = re.compile(
    r"\b(?:position|pos|order|shown|display(?:ed)?|presented|slot|side|placement|first|left|swapped|flipped)\b"
    r"|\b(?:response|answer|completion|candidate|option|choice) (?:index|idx|number|no|num)\b"
)
_PLACE = re.compile(r"(?:response|answer|option)?(?:[a-d]|left|right|top|bottom|first|second|third)|response\d")
_MOST_PLACES = 20


def unread_in_dialogues(tables: Sequence[MappedTable], reading: Reading, hints: Hints) -> Iterator[str]:
    for source in tables:
        yield from unread_columns(source)
        yield from _beside_the_messages(source)
        if "rating" in source.columns and RATINGS not in reading.profile.also_holds:
            yield LABELS
        if RATINGS in reading.profile.also_holds:
            yield from (f"the order of the responses in '{column}'" for column in _orders_shown(source))
    chats = spread(record for record in reading.records() if isinstance(record, Dialogue))
    if ask_to_choose([chat.turns for chat in chats]):
        yield OPTIONS
    if HOW_TO_MARK in reading.notes:
        yield PASSAGES


def seem_to_hold_passages(chats: Sequence[Dialogue]) -> bool:
    # An agent may have its results inside its own turn.
    are_labelled = [any(len(_SOURCE_LABEL.findall(turn.text)) > 2 for turn in chat.turns) for chat in chats]
    return most(are_labelled, 0.05) or are_many(map(_holds_passages, chats))


def _beside_the_messages(source: MappedTable) -> Iterator[str]:
    clues = Clues(source.table)
    free = [column for column in source.free if clues.cells(column)]
    sources = [name for role in ("passages", "document") for group in by_likelihood(role, free) for name in group]
    if any(is_long(clues, name) and plain_name(name) not in ("text", "options") for name in sources):
        yield "the documents beside its messages"
    if "label" in map(plain_name, free):
        yield LABELS
    if any(plain_name(name) in SUMMARY_NAMES and is_long(clues, name) for name in free):
        yield "its summaries"


def _orders_shown(source: MappedTable) -> Iterator[str]:
    """The columns that say where a marked response stood among others: by their name, or by values such as A and B."""
    clues = Clues(source.table)
    for column in source.free:
        places = {plain_name(text_of(row.cells.get(column))[:40]) for row in source.table.spread_sample}
        if 1 < len(places) <= _MOST_PLACES and not clues.is_prose(column):
            named = _ORDER_NAME.search(_WORD_BREAK.sub(" ", column).casefold())
            if named or all(map(_PLACE.fullmatch, places - {""})):
                yield column


def ask_to_choose(chats: Sequence[Sequence[Turn | ChatTurn]]) -> bool:
    def lists(turns: Sequence[Turn | ChatTurn]) -> bool:
        is_key = are_keys({turn.text for turn in turns[-1:] if turn.role == "assistant"})
        return any(lists_options(turn.text, is_key) for turn in turns if turn.role == "user")

    return are_many(map(lists, chats))


def _holds_passages(chat: Dialogue) -> bool:
    """A message that is marked as sources, or has several parts and holds the words of an answer after it."""
    given: set[str] = set()
    for turn in chat.turns:
        text = unescaped(turn.text)
        said = words(text)
        is_listed = is_tool(turn.speaker) and len(as_list(turn.text) or ()) > 1
        if turn.role == "assistant":
            content = [word for word in said if len(word) > 3 or not word.isascii() or word.isdigit()]
            is_scripted = turn.text.endswith("?")  # a system prompt may dictate the questions
            if content and not is_scripted and sum(word in given for word in content) >= 0.6 * len(content):
                return True
        elif is_listed or (len(said) >= 12 and _PASSAGE_MARK.search(text)):
            return True
        elif len(said) >= 15 and len(re.findall(r"[.!?。][\s\"]|。|\n+", text)) >= 3:
            given.update(said)
    return False
