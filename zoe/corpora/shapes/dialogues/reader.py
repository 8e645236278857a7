"""From the rows of a table to dialogues."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from zoe.core.errors import InputError
from zoe.core.prompted import INSTRUCTIONS, RATINGS
from zoe.core.records import Dialogue, Skipped, Turn
from zoe.corpora.files.table import spread
from zoe.corpora.mapping.annotations import annotations_of, spans_on
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.column_names import SPEAKER_NAMES
from zoe.corpora.mapping.rows import MappedRow, MappedTable, as_number
from zoe.corpora.mapping.sequences import Gathered
from zoe.corpora.mapping.sides import sides_note
from zoe.corpora.mapping.speakers import dialogue_reading, known_role, name_key
from zoe.corpora.mapping.traces import RowTrace
from zoe.corpora.reading import Hints, Reading
from zoe.corpora.shapes.dialogues import EMPTY_TURN
from zoe.corpora.shapes.dialogues.chat_rows import ChatRows, gather_rows
from zoe.corpora.shapes.dialogues.messages import in_time_order, messages_of, system_message
from zoe.corpora.shapes.dialogues.purpose import are_instructions
from zoe.corpora.shapes.dialogues.ratings import are_marks, is_good
from zoe.corpora.shapes.dialogues.retrieval.reader import read_chat_passages
from zoe.corpora.shapes.dialogues.tuning import has_optional_context
from zoe.corpora.shapes.dialogues.unread import HOW_TO_MARK, seem_to_hold_passages

NOT_A_DIALOGUE = "neither a list of messages nor a transcript"
EMPTY_PROMPT = "empty prompt"

_ANNOTATIONS = {"annotations", "completions"}  # Label Studio's


def read_turns(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    gathered = gather_rows(tables, hints)
    records: list[Dialogue | Skipped] = []
    trace, rows_of_turns = RowTrace(tables), {}
    for name, rows in gathered.dialogues:
        spoken = [row for row in rows if row.name("text")]
        for empty in [row for row in rows if not row.name("text")]:
            records.append(Skipped(name, empty.split, EMPTY_TURN, empty.place))
            trace.add([empty])
        if spoken:
            turns = [Turn(row.text("speaker"), row.text("text").strip()) for row in spoken]
            rows_of_turns[len(records)] = spoken
            records.append(_dialogue(name, spoken, turns))
            trace.add(rows)
    reading = _by_assistants(dialogue_reading(records, hints.assistants), rows_of_turns)
    return _with_notes(trace.behind(reading), gathered)


def read_messages(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    chats = ChatRows(tables, hints)
    if grounded := read_chat_passages(chats, hints):
        return grounded
    records: list[Dialogue | Skipped] = []
    trace, marks = RowTrace(tables), Counter[str]()
    for name, rows in chats.dialogues():
        trace.add(rows)
        if mark := rows[-1].name("rating"):
            marks[mark] += 1
        records.append(_chat(name, rows, chats.speakers))
    if marks and not are_marks(marks):
        records = _without_marks(records, marks, hints)
    if "dialogue" not in tables[0].columns:
        records = _grouped_apart(records)
    reading = replace(dialogue_reading(records, chats.assistants), also_read=chats.columns_without_a_role)
    is_log = most([len(rows) > 1 for _, rows in chats.gathered.dialogues])
    if is_log and not chats.assistants and not any(map(_tells_the_side, chats.sides)):
        reading = replace(reading, profile=replace(reading.profile, roles_are_guessed=True))
    sample = spread(record for record in reading.records() if isinstance(record, Dialogue))
    if _is_rated_by_name(chats, hints) or (not is_log and are_instructions(sample, tables[0])):
        reading = _as_instructions(reading, chats)
    if RATINGS in reading.profile.also_holds and (unclear := [mark for mark in marks if is_good(mark) is None]):
        note = f"Marks that say neither good nor bad were left out: {sum(map(marks.__getitem__, unclear)):,}"
        reading = replace(reading, notes=[*reading.notes, f"{note}, such as '{unclear[0][:40]}'."])
    if hints.separator is None and not has_optional_context(tables[0]) and seem_to_hold_passages(sample):
        reading = replace(reading, notes=[*reading.notes, HOW_TO_MARK])
    return _with_notes(trace.behind(reading), chats.gathered)


def _is_rated_by_name(chats: ChatRows, hints: Hints) -> bool:
    """The person named the marks. A chat holds only one, so those of a log's single rows stay unread."""
    marks = ({row.name("rating") for row in rows} - {None} for _, rows in chats.gathered.dialogues)
    return bool(hints.columns.get("rating")) and all(len(of_chat) < 2 for of_chat in marks)


def _chat(name: str, rows: Sequence[MappedRow], speakers: Collection[str]) -> Dialogue | Skipped:
    parts = [_turns(row, speakers) for row in rows]
    if None in parts:
        return Skipped(rows[0].id, rows[0].split, NOT_A_DIALOGUE, rows[0].place)
    turns = [turn for part in parts for turn in part or ()]
    if turns and turns[0].speaker != "system" and (system := system_message(rows[0])):
        turns.insert(0, system.turn())
    return _dialogue(name, rows, turns)


def _without_marks(
    records: Sequence[Dialogue | Skipped], marks: Counter[str], hints: Hints
) -> list[Dialogue | Skipped]:
    """A file may be sorted by its classes, so that its first rows show only two of them."""
    if column := hints.columns.get("rating"):
        found = ", ".join(mark[:20] for mark, _ in marks.most_common(5))
        raise InputError(f"A rating is good or bad, such as true or false, or 1 or 0. '{column}' has: {found}.")
    return [replace(record, is_good=None) if isinstance(record, Dialogue) else record for record in records]


def _as_instructions(reading: Reading, chats: ChatRows) -> Reading:
    """A row that asks nothing is no instruction."""
    records = list(reading.records())
    unasked = {
        number
        for number, record in enumerate(records)
        if isinstance(record, Dialogue) and not any(turn.role == "user" and turn.text for turn in record.turns)
    }
    for number, (_, rows) in enumerate(chats.dialogues() if unasked else ()):
        if number in unasked:
            records[number] = Skipped(records[number].id, records[number].split, EMPTY_PROMPT, rows[0].place)
    dialogues = [record for record in records if isinstance(record, Dialogue)]
    is_rated = any(chat.is_good is not None for chat in dialogues)
    profile = replace(reading.profile, also_holds=(INSTRUCTIONS, RATINGS) if is_rated else (INSTRUCTIONS,))
    if all(turn.role in ("user", "system") for chat in dialogues for turn in chat.turns):  # no assistant is missing
        return replace(reading, records=records.__iter__, profile=replace(profile, roles_are_guessed=False), notes=())
    return replace(reading, records=records.__iter__, profile=profile)


def _tells_the_side(column: str) -> bool:
    """An interviewer's question is a prompt too, and the answer a response."""
    return column == "completion" or column.startswith(tuple(SPEAKER_NAMES))


def _turns(row: MappedRow, speakers: Collection[str]) -> list[Turn] | None:
    messages = messages_of(row, speakers)
    if messages is None:
        return None
    turns = [message.turn() for message in messages]
    annotations = annotations_of(row) if row.has("spans") else []
    for mark in annotations[0].marks if annotations else ():
        number = as_number(mark.get("start"))  # Label Studio counts a dialogue's paragraphs, and offsets within one
        if "startOffset" in mark and number is not None and 0 <= number < len(turns):
            turn = turns[int(number)]
            turns[int(number)] = replace(turn, spans=(*turn.spans, *spans_on(turn.text, turn.text, [mark])))
    return [turns[index] for index in in_time_order(messages, row.place)]


def _dialogue(name: str, rows: Sequence[MappedRow], turns: Sequence[Turn]) -> Dialogue:
    def first(role: str) -> str | None:
        return next(filter(None, (row.name(role) for row in rows)), None) if rows[0].has(role) else None

    annotations = annotations_of(rows[0]) if rows[0].row.cells.keys() & _ANNOTATIONS else []
    return Dialogue(
        id=name,
        split=next((row for row in rows if row.name("split")), rows[0]).split,
        group=first("group") or name,
        turns=tuple(turns),
        guideline=first("guideline"),
        annotator=first("annotator") or (annotations[0].annotator if annotations else None),
        is_good=is_good(rows[-1].cell("rating")) if rows[-1].has("rating") and _ends_in_a_response(turns) else None,
    )


def _ends_in_a_response(turns: Sequence[Turn]) -> bool:
    return bool(turns) and known_role(turns[-1].speaker) != "user"


def _by_assistants(reading: Reading, rows_of_turns: Mapping[int, Sequence[MappedRow]]) -> Reading:
    """It is the assistant who follows the guideline, so those rows name it and the annotator, where they have one."""
    records, two_sided = list(reading.records()), Counter[str]()
    for number, rows in rows_of_turns.items():
        for role in ("annotator", "guideline"):
            record = records[number]
            if isinstance(record, Dialogue) and getattr(record, role):
                names = [row.name(role) for row in rows]
                sides = zip(names, record.turns, strict=True)
                chosen = [name for name, turn in sides if name and turn.role == "assistant"]
                if chosen and {name_key(name) for name in set(names) if name} != set(map(name_key, set(chosen))):
                    two_sided[role] += 1
                if chosen and chosen[0] != getattr(record, role):
                    records[number] = replace(record, **{role: chosen[0]})  # type: ignore[arg-type]
    notes = [sides_note(role, count) for role, count in two_sided.items()]
    return replace(reading, records=records.__iter__, notes=[*reading.notes, *notes])


def _grouped_apart(records: Sequence[Dialogue | Skipped]) -> list[Dialogue | Skipped]:
    """Ids may start again in each file or batch. Chats with one id are one group only if they open alike."""
    if len({record.id for record in records}) == len(records):
        return list(records)
    openings: dict[str, dict[tuple[str, ...], int]] = {}
    grouped = []
    for record in records:
        if isinstance(record, Dialogue) and record.group == record.id:
            opening = tuple(turn.text for turn in record.turns if known_role(turn.speaker) != "system")[:2]
            seen = openings.setdefault(record.id, {})
            if number := seen.setdefault(opening, len(seen)):
                record = replace(record, group=f"{record.id}~{number + 1}")
        grouped.append(record)
    return grouped


def _with_notes(reading: Reading, gathered: Gathered) -> Reading:
    profile = replace(reading.profile, unread=gathered.unread, order_is_guessed=gathered.is_guessed)
    return replace(reading, profile=profile, notes=[*reading.notes, *gathered.notes])
