"""The questions in chats, with the messages that hold them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from zoe.core.records import Dialogue, Span
from zoe.corpora.columns.placing import placement_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.table import spread
from zoe.corpora.mapping.rows import MappedRow, MappedTable, TextPlace, as_value, rows_of
from zoe.corpora.reordering.holding import RowValue
from zoe.corpora.shapes.choices.chats import ChoiceExchange, exchanges_in, style_of_replies
from zoe.corpora.shapes.choices.moving.followers import OptionFollowers, SampledQuestion, followers_in
from zoe.corpora.shapes.choices.moving.habits import SampledText, habit_of
from zoe.corpora.shapes.choices.moving.mentions import Lettering, Voice
from zoe.corpora.shapes.choices.moving.questions import UNWRITABLE, StoredQuestion, cell_in
from zoe.corpora.shapes.choices.moving.tables import add_followers
from zoe.corpora.shapes.dialogues.messages import Message, messages_of, transcript_speakers


class ChatQuestions:
    def __init__(self, corpus: Corpus, tables: Sequence[MappedTable]) -> None:
        self._tables, self._speakers = tables, transcript_speakers(tables)
        found = [(chat, exchange) for chat in corpus.dialogues() if (exchange := next(exchanges_in(chat.turns), None))]
        self._style = style_of_replies(exchange for _, exchange in found)
        placed = placement_of(corpus).usable
        self._asked = [
            (chat, exchange, answer, placed[chat.id])
            for chat, exchange in found
            if isinstance(answer := exchange.position(self._style), int)
        ]
        replies = (SampledText(exchange.reply, len(exchange.options), answer) for _, exchange, answer, _ in self._asked)
        self._habit = habit_of(spread(replies))
        wanted = {index for *_, indices in self._asked for index in indices}
        self._rows = {row.index: row for row in rows_of(tables) if row.index in wanted}
        by_table = groupby(self._asked, key=lambda asked: self._rows[asked[3][-1]].source.table.name)
        self._followers = {name: self._followers_of(spread(asked)) for name, asked in by_table}
        self.followers = list(self._followers.values())

    def __iter__(self) -> Iterator[StoredQuestion]:
        for chat, exchange, answer, indices in self._asked:
            yield self._question(chat, exchange, answer, [self._rows[index] for index in indices])

    def _followers_of(self, asked: Sequence[tuple[Dialogue, ChoiceExchange, int, Sequence[int]]]) -> OptionFollowers:
        rows = [self._rows[indices[-1]] for *_, indices in asked]
        spoken = {place.column for row in rows for message in self._messages(row) for place in message.places}
        source = rows[0].source
        # A column of responses beside the messages repeats the last one.
        own = {column for role, column in source.columns.items() if role != "response"}
        free = [name for name in source.table.columns if name not in spoken and name not in own]
        sample = [
            SampledQuestion(row.row.cells, exchange.options, exchange.listing.labels, answer)
            for row, (_, exchange, answer, _) in zip(rows, asked, strict=True)
        ]
        followers = followers_in(free, sample)
        for column in free:
            if all(as_value(row.cells.get(column)) == list(row.options) for row in sample):
                followers.texts = [name for name in followers.texts if name != column]
                followers.unclear = [name for name in followers.unclear if name != column]
                followers.lists = list(dict.fromkeys([*followers.lists, column]))
        return followers

    def _messages(self, row: MappedRow) -> list[Message]:
        if row.has("messages") or row.has("prompt"):
            return messages_of(row, self._speakers) or []
        return [Message(row.text("speaker"), row.places("text"))]

    def _question(
        self, chat: Dialogue, exchange: ChoiceExchange, answer: int, rows: Sequence[MappedRow]
    ) -> StoredQuestion:
        asked = chat.turns[exchange.turn].text
        lettering = Lettering(exchange.listing.question(asked), exchange.options, exchange.listing.labels, None, answer)
        question = StoredQuestion(rows[-1], lettering)
        messages = [(row, message) for row in rows for message in self._messages(row)]
        texts = [message.turn().text for _, message in messages]
        turns = [turn.text for turn in chat.turns[exchange.turn :]]
        if texts[-len(turns) :] != turns:  # the file has them in another order
            question.held = UNWRITABLE
            return question
        (row, message), *later = messages[-len(turns) :]
        listings = [question.add_text(_cell(row, place), Voice.ASKS, span=_span(place)) for place in message.places]
        if not any(listings):
            question.held = UNWRITABLE
        for number, (row, message) in enumerate(later):
            for place in message.places:
                key = self._style.key_of(place.text, exchange.options) if number == 0 else None
                if key or number or exchange.reply not in exchange.options:
                    question.add_text(_cell(row, place), Voice.EXPLAINS, span=_span(place), key=key, habit=self._habit)
        add_followers(question, self._followers[rows[-1].source.table.name])
        return question


def _cell(row: MappedRow, place: TextPlace) -> RowValue:
    value = cell_in(row, place.column).value
    for key in place.path:
        value = as_value(value)[key]
    return RowValue(row, (place.column, *place.path), value)


def _span(place: TextPlace) -> Span:
    return Span(place.start, place.end)
