"""Tables of dialogues: one row a turn, or one row a dialogue."""

from collections.abc import Iterator, Sequence
from itertools import islice

from zoe.corpora.files.table import SAMPLE_ROWS
from zoe.corpora.reading import Hints, Reading
from zoe.corpora.shapes.chat_passages import guess_separator, read_chat_passages
from zoe.corpora.shapes.messages import speakers_in, turns_in
from zoe.corpora.shapes.rows import MappedRow, MappedTable, by_dialogue, rows_of
from zoe.corpora.speakers import dialogue_reading
from zoe.records import Dialogue, Skipped, Turn

EMPTY_TURN = "row without text"
NOT_A_DIALOGUE = "neither a list of messages nor a transcript"


def read_turns(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    records: list[Dialogue | Skipped] = []
    for name, rows in by_dialogue(rows_of(tables)):
        records += [Skipped(name, row.split, EMPTY_TURN, row.place) for row in rows if not row.name("text")]
        if spoken := [row for row in rows if row.name("text")]:
            turns = [Turn(row.text("speaker"), row.text("text").strip()) for row in spoken]
            records.append(_dialogue(name, spoken, turns))
    return dialogue_reading(records, hints.assistants)


def read_messages(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    speakers = speakers_in([row.cell("messages") for row in islice(rows_of(tables), SAMPLE_ROWS)])

    def chats() -> Iterator[tuple[MappedRow, list[Turn] | None]]:
        return ((row, turns_in(row.cell("messages"), speakers)) for row in rows_of(tables))

    sample = [turns for _, turns in islice(chats(), SAMPLE_ROWS) if turns]
    if separator := guess_separator(sample) if hints.separator is None else hints.separator:
        return read_chat_passages(chats, sample, separator, hints.assistant)
    records = [
        Skipped(row.id, row.split, NOT_A_DIALOGUE, row.place)
        if turns is None
        else _dialogue(row.name("dialogue") or row.id, [row], turns)
        for row, turns in chats()
    ]
    return dialogue_reading(records, hints.assistants)


def _dialogue(name: str, rows: Sequence[MappedRow], turns: Sequence[Turn]) -> Dialogue:
    def first(role: str) -> str | None:
        return next(filter(None, (row.name(role) for row in rows)), None)

    return Dialogue(
        id=name,
        split=next((row.split for row in rows if row.name("split")), rows[0].split),
        group=first("group") or name,
        turns=tuple(turns),
        guideline=first("guideline"),
        annotator=first("annotator"),
    )
