"""Questions inside chats: the user lists options, and the assistant picks one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from zoe.core.prompted import QUESTIONS, ChoiceQuestion
from zoe.core.records import Dialogue, Skipped, Turn
from zoe.corpora.files.table import spread
from zoe.corpora.mapping.unread import OPTIONS, are_keys, are_many, lists_options
from zoe.corpora.reading import Reading
from zoe.corpora.shapes.choices.endings import Endings, endings_of
from zoe.corpora.shapes.choices.groups import group_of
from zoe.corpora.shapes.choices.keys import SEVERAL, AnswerStyle, Options, key_in, position_by_text
from zoe.corpora.shapes.choices.listings import Listing, listing_in
from zoe.corpora.shapes.dialogues.unread import HOW_TO_MARK, PASSAGES, seem_to_hold_passages

NO_CHOICE = "reply names no option"
EARLIER_QUESTIONS = "the earlier questions in its chats"

_MOST_SEARCHED = 5000
_NO_ENDINGS = Endings()
_FEWEST_IN_A_MIX = 30
_STATED_TEXT = re.compile(r"(?i)\banswer(?: is:?|:)\s*(.+?)\s*$")


class ChoiceExchange(NamedTuple):
    turn: int  # the user's, which the assistant's reply follows
    listing: Listing
    options: Options
    reply: str

    def position(self, style: AnswerStyle) -> int | str:
        """Of the option that the reply picks, or the reason why there is none."""
        position = style.position(self.reply, self.options, self.listing.labels)
        key = style.key_of(self.reply, self.options)
        if key and (key.is_bare or not self._only_starts_so(key.name, key.start)):
            return position
        if key is None and (isinstance(position, int) or position == SEVERAL):
            return position
        stated = _STATED_TEXT.search(self.reply)
        by_text = position_by_text(stated[1], self.options) if stated else None
        return NO_CHOICE if by_text is None else by_text

    def _only_starts_so(self, name: str, start: int) -> bool:
        """A reply may go through a list of tasks, or number its own steps."""
        if any(map(str.isalnum, self.reply[:start])):
            return False
        if name.isdigit():
            return (
                position_by_text(self.reply.partition("\n")[0][start + len(name) :].lstrip(").:]* "), self.options)
                is None
            )
        return name == "A" and listing_in(self.reply) is not None


def exchanges_in(turns: Sequence[Turn], endings: Endings = _NO_ENDINGS) -> Iterator[ChoiceExchange]:
    """Those that put a question with options, the last first. A numbered list of steps or of tasks is none."""
    for number in range(len(turns) - 2, -1, -1):
        asked, reply = turns[number], turns[number + 1]
        if asked.role == "user" and reply.role == "assistant" and (listing := endings.listing_in(asked.text)):
            exchange = ChoiceExchange(number, listing, listing.options(asked.text), reply.text)
            looks_like_one = listing.labels[:3] == ("A", "B", "C")
            is_numbered = "".join(listing.labels).isdigit()
            if looks_like_one or exchange.position(AnswerStyle(is_text=not is_numbered)) != NO_CHOICE:
                yield exchange


def last_exchanges(dialogues: Iterable[Dialogue]) -> list[tuple[Dialogue, ChoiceExchange]]:
    """Each chat's last one, since those before it are mostly worked examples."""
    chats = list(dialogues)
    endings = _endings_in(chats)
    return [(chat, exchange) for chat in chats if (exchange := next(exchanges_in(chat.turns, endings), None))]


def _endings_in(chats: Sequence[Dialogue]) -> Endings:
    return endings_of([turn.text for chat in chats for turn in chat.turns if turn.role == "user"])


def style_of_replies(exchanges: Iterable[ChoiceExchange]) -> AnswerStyle:
    """Where the options are numbers or letters themselves, the whole file says whether a reply is a label."""
    lead = 0
    for exchange in exchanges:
        key = key_in(exchange.reply)
        lead += exchange.reply in exchange.options
        lead -= key is not None and key.name in map(str.upper, exchange.listing.labels)
    return AnswerStyle(is_text=lead > 0)


def questions_of(chats: Iterable[Dialogue]) -> list[ChoiceQuestion | Skipped]:
    found = last_exchanges(chats)
    style = style_of_replies(exchange for _, exchange in found)
    return [_question(chat, exchange, style) for chat, exchange in found]


def _question(chat: Dialogue, exchange: ChoiceExchange, style: AnswerStyle) -> ChoiceQuestion | Skipped:
    position = exchange.position(style)
    if isinstance(position, str):
        return Skipped(chat.id, chat.split, position)
    question = exchange.listing.question(chat.turns[exchange.turn].text)
    return ChoiceQuestion(
        id=chat.id,
        split=chat.split,
        group=group_of(question, exchange.options),
        question=question,
        options=exchange.options,
        answer=position,
        labels=exchange.listing.labels,
        annotator=chat.annotator,
    )


def with_questions(reading: Reading) -> Reading:
    """Of dialogues: it says so where enough of them put questions, and then no longer calls their options unread."""
    chats = [record for record in reading.records() if isinstance(record, Dialogue)]
    step = len(chats) // _MOST_SEARCHED + 1
    chats = chats[::step]
    endings = _endings_in(chats)
    asked = [list(exchanges_in(chat.turns, endings)) for chat in chats]
    style = style_of_replies(exchanges[0] for exchanges in asked if exchanges)
    answered = [bool(exchanges) and isinstance(exchanges[0].position(style), int) for exchanges in asked]
    if not are_many(answered) and sum(answered) < max(3, _FEWEST_IN_A_MIX / step):
        return reading
    profile = reading.profile
    missed = [not exchanges for chat, exchanges in zip(chats, asked, strict=True) if exchanges or _offers_options(chat)]
    unread = [phrase for phrase in profile.unread if phrase != OPTIONS]
    if are_many(missed):
        unread.append(OPTIONS)
    notes = reading.notes
    if HOW_TO_MARK in notes and not seem_to_hold_passages(spread(map(_without_options, chats, asked))):
        unread.remove(PASSAGES)
        notes = [note for note in notes if note != HOW_TO_MARK]
    # The same worked examples may stand before every question.
    if 5 * len({exchange.options for exchanges in asked for exchange in exchanges[1:]}) > sum(answered):
        unread.append(EARLIER_QUESTIONS)
    profile = replace(profile, unread=tuple(unread), also_holds=(*profile.also_holds, QUESTIONS))
    return replace(reading, profile=profile, notes=notes)


def _without_options(chat: Dialogue, exchanges: Sequence[ChoiceExchange]) -> Dialogue:
    """A reply that repeats an option quotes no passage."""
    turns = list(chat.turns)
    for exchange in exchanges:
        turns[exchange.turn] = replace(turns[exchange.turn], text=exchange.listing.question(turns[exchange.turn].text))
    return replace(chat, turns=tuple(turns))


def _offers_options(chat: Dialogue) -> bool:
    is_key = are_keys({turn.text for turn in chat.turns[-1:]})
    return any(lists_options(turn.text, is_key) for turn in chat.turns if turn.role == "user")
