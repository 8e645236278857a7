"""A dialogue in one cell: a list of messages, or a transcript."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import cycle, islice
from typing import Any

import regex

from zoe.core.errors import InputError
from zoe.core.records import Dialogue, Record, Span, Turn
from zoe.corpora.files.table import SAMPLE_ROWS, KeyPath
from zoe.corpora.mapping.column_names import likeliest
from zoe.corpora.mapping.order import ordered, time_keys
from zoe.corpora.mapping.rows import MappedRow, MappedTable, TextPlace, as_list, as_text, as_value, rows_of, whole_text
from zoe.corpora.mapping.speakers import KNOWN_SPEAKERS, known_role, name_key
from zoe.corpora.shapes.dialogues.layouts import other_layouts, speakers_of_bare_texts
from zoe.corpora.shapes.dialogues.templates import opens_as_a_template, templated_parts
from zoe.corpora.shapes.dialogues.tuning import Joined, joined_in

_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender", "type", "user", "name")
_TEXT_KEYS = ("content", "value", "text", "utterance", "message", "body", "parts", "data", "source")
_TOOL_PARTS = ("tool_result", "function_response", "function_call_output")
_UNSPOKEN_PARTS = ("tool_use", "tool_call", "function_call", "thinking", "reasoning", "image", "audio", "file")

_WORD = r"#?\p{L}[\p{L}\p{M}\p{N}_#'-]{0,24}"
_CLOCK = r"(?:\d[\d/.-]+[ T,]+)?\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?"
_TIME = rf"(?:[\[(]{_CLOCK}[\])]|{_CLOCK})"
_BOLD = r"(?:\*\*)?"
_BEFORE = rf"(?:{_TIME}[ \t-]*)?{_BOLD}"
_AFTER = rf"{_BOLD} ?(?:{_TIME} ?)?{_BOLD}(?::(?!//)|：)(?:\*\*(?!\S))?"
_SURNAME = r"\.? [\p{Lu}\p{N}][\p{L}\p{M}\p{N}.]{0,20}"
_ROLE = r" \(\p{L}[\p{L} ]{0,20}\)"  # Mara (Support)
_AT_LINE_START = regex.compile(rf"(?m)^[ \t]*{_BEFORE}({_WORD}(?:{_SURNAME})?(?:{_ROLE})?){_AFTER}")
_ANYWHERE = regex.compile(rf"(?<![^\s\p{{Sentence_Terminal}}]){_BEFORE}({_WORD}){_AFTER}")
_SENTENCE_END = regex.compile(r"(?r)\p{Sentence_Terminal}\s*")

_LONGEST_LABEL = 100  # with a time before it

Mark = regex.Match[str]


@dataclass(frozen=True)
class Message:
    speaker: str
    places: list[TextPlace]
    fields: Mapping[str, Any] = field(default_factory=dict)

    def turn(self) -> Turn:
        return Turn(self.speaker, "\n".join([as_text(place.text).strip() for place in self.places]).strip())


def looks_like_a_dialogue(cell: Any) -> bool:
    turns = [message.turn() for message in _messages_in("", cell, speakers_in([cell])) or []]
    return len({turn.speaker for turn in turns} - {""}) > 1 or (
        as_list(cell) is not None and any(turn.speaker and turn.text for turn in turns)
    )


def speakers_in(cells: Sequence[Any]) -> set[str]:
    return frequent_speakers([as_text(cell) for cell in cells if isinstance(cell, str) and as_list(cell) is None])


def messages_of(row: MappedRow, speakers: Collection[str]) -> list[Message] | None:
    """A row's chat, in the order that it is written in. None if it is neither a list of messages nor a transcript."""
    messages = _by_its_roles(row, speakers)
    is_whole = messages and (row.has("messages") or len(messages) > 1 or not row.has("response"))
    if messages is None or is_whole:
        return messages
    others = (_by_its_roles(other, speakers) or [] for other in other_layouts(row))
    return next((other for other in others if len(other) > len(messages)), messages)


def _by_its_roles(row: MappedRow, speakers: Collection[str]) -> list[Message] | None:
    columns = row.source.columns
    if row.has("messages"):
        bare = bare_messages(columns["messages"], row.cell("messages"), row.source.table.columns)
        messages = bare or _messages_in(columns["messages"], row.cell("messages"), speakers)
        if not messages or known_role(messages[-1].speaker) == "assistant":  # a response column only repeats it
            return messages
        return [*messages, *_one_side(row, "response", "assistant")]
    joined = joined_in(row.source)
    prompt = _one_side(row, "prompt", "user", may_be_transcript=not joined.is_instruction)
    sides = [prompt, _one_side(row, "response", "assistant")]
    names = [columns["prompt"], columns.get("response", "")]
    # In a table of `agent` and `customer`, whoever has the earlier column speaks first.
    if all(map(known_role, names)) and names != sorted(names, key=row.source.table.columns.index):
        return [*sides[1], *sides[0]]
    return _as_alpaca(row.row.cells, joined, *sides)


def bare_messages(column: str, cell: Any, columns: Sequence[str]) -> list[Message]:
    """Of a list of texts that name no speaker."""
    speakers = speakers_of_bare_texts(column, columns)
    texts = (as_list(cell) or []) if speakers else []
    if not all(isinstance(text, str) for text in texts) or all(map(_AT_LINE_START.match, texts)):
        return []
    places = (whole_text(column, text, (index,)) for index, text in enumerate(texts))
    return [Message(speaker, [place]) for speaker, place in zip(cycle(speakers), places)]


def _as_alpaca(
    cells: Mapping[str, Any], joined: Joined, prompt: list[Message], response: list[Message]
) -> list[Message]:
    """Trainers put its `input` under its instruction, and its `history` before both."""
    inputs = [whole_text(joined.input, cells.get(joined.input))] if joined.input else []
    instances = as_list(cells.get(joined.instances)) if joined.instances else None
    if joined.instances and instances and isinstance(instances[0], dict):
        inputs += _texts_in(joined.instances, instances[0].get("input"), (0, "input"))
        outputs = list(_texts_in(joined.instances, instances[0].get("output"), (0, "output")))
        response = response or ([Message("assistant", outputs)] if outputs else [])
    if inputs := [place for place in inputs if place.text.strip()]:
        last = prompt[-1] if prompt else Message("user", [])
        prompt = [*prompt[:-1], Message(last.speaker, [*last.places, *inputs], last.fields)]
    history = _history(joined.history, cells.get(joined.history)) if joined.history and prompt else ()
    return [*history, *prompt, *response]


def _history(column: str, cell: Any) -> Iterator[Message]:
    for turn, item in enumerate(as_list(cell) or ()):
        if isinstance(item, dict):
            yield from _from_object(column, item, (turn,))
        elif isinstance(item, list):
            for side, (speaker, text) in enumerate(zip(("user", "assistant"), item, strict=False)):
                yield Message(speaker, [whole_text(column, text, (turn, side))])


def first_user_message(column: str, cell: Any) -> str | None:
    """Of a list of messages."""
    turns = (message.turn() for message in _messages_in(column, as_list(cell) or [], ()) or ())
    return next((turn.text for turn in turns if turn.text and known_role(turn.speaker) == "user"), None)


def system_message(row: MappedRow) -> Message | None:
    """One that stands in a column beside the chat."""
    column = joined_in(row.source).system
    if column is None:
        return None
    cell = row.row.cells.get(column)
    places = list(_texts_in(column, as_list(cell), ())) or list(_texts_in(column, cell, ()))
    return Message("system", places) if any(place.text.strip() for place in places) else None


def in_time_order(messages: Sequence[Message], place: str) -> list[int]:
    """Their indices. Many services list a chat's messages newest first."""
    names = _time_fields(tuple(messages[-1].fields)) if messages else []
    cells = [as_text(message.fields.get(names[0])).strip() for message in messages] if names else []
    if not cells or all(len(cell) < 5 for cell in cells):  # a short number is a duration
        return list(range(len(messages)))
    try:
        keys = time_keys([cells])
    except InputError as error:
        raise InputError(f"{place}: {error}.") from None
    if keys is None or (names[0].casefold() == "time" and 0 <= keys[0][0][0] < 1e9 and ":" not in cells[-1]):
        return list(range(len(messages)))
    return ordered(keys)[0]


@lru_cache(maxsize=256)
def _time_fields(names: tuple[str, ...]) -> list[str]:
    return likeliest("time", names)


def _one_side(row: MappedRow, role: str, speaker: str, *, may_be_transcript: bool = False) -> list[Message]:
    """A prompt or a response: a plain text, a message, or several."""
    column, cell = row.source.columns.get(role, ""), row.cell(role)
    value = as_value(cell)
    if isinstance(value, dict) and _key(value, _TEXT_KEYS) and known_role(_speaker_of(value)) == speaker:
        return list(_from_object(column, value, ()))
    if isinstance(value, list) or (may_be_transcript and _starts_with_a_speaker(as_text(cell))):
        messages = _messages_in(column, cell, ()) or []
        roles = [KNOWN_SPEAKERS.get(name_key(message.speaker)) for message in messages]
        if any(roles) if isinstance(value, list) else roles and all(roles) and "user" in roles:
            return [message for message in messages if message.turn().text or isinstance(value, list)]
    place = whole_text(column, cell)
    if role == "prompt" and opens_as_a_template(place.text) and (templated := _from_template(place, is_prompt=True)):
        return templated
    return [Message(speaker, [place])] if place.text.strip() else []


def _starts_with_a_speaker(text: str) -> bool:
    """Far quicker than to look for all of them."""
    return ":" in text[:_LONGEST_LABEL] or "：" in text[:_LONGEST_LABEL]


def _messages_in(column: str, cell: Any, speakers: Collection[str]) -> list[Message] | None:
    items = as_list(cell)
    if items is None:
        whole = whole_text(column, cell)
        templated = _from_template(whole)
        return _from_transcript([whole], speakers) if templated is None else templated
    if all(isinstance(item, str) for item in items):
        return _from_transcript([whole_text(column, item, (index,)) for index, item in enumerate(items)], speakers)
    messages: list[Message] = []
    for index, item in enumerate(items):
        if isinstance(item, dict):
            messages += _from_object(column, item, (index,))
        elif isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and known_role(item[0][:40]):
            messages.append(Message(item[0], list(_texts_in(column, item[1], (index, 1)))))
        elif item is not None:
            return None
    return messages


def _from_template(whole: TextPlace, *, is_prompt: bool = False) -> list[Message] | None:
    if (parts := templated_parts(whole.text, is_prompt=is_prompt)) is None:
        return None
    return [Message(name, [place for span in spans for place in _within([whole], span)]) for name, spans in parts]


def _from_transcript(lines: Sequence[TextPlace], speakers: Collection[str]) -> list[Message] | None:
    parts = transcript_parts("\n".join(line.text for line in lines), speakers)
    if parts is None:
        return None
    return [Message(speaker, list(_within(lines, span))) for speaker, span in parts]


def _within(lines: Sequence[TextPlace], span: Span) -> Iterator[TextPlace]:
    """The parts of lines that a span of their joined text covers, without white space around them."""
    offset = 0
    for line in lines:
        start = max(span.start - offset, 0)
        covered = line.text[start : max(span.end - offset, 0)]
        if text := covered.strip():
            start += len(covered) - len(covered.lstrip())
            yield line._replace(start=start, end=start + len(text), text=text)
        offset += len(line.text) + 1


def _from_object(column: str, item: dict[Any, Any], path: KeyPath) -> Iterator[Message]:
    text_key = _key(item, _TEXT_KEYS)
    if text_key is None and not _key(item, ("role", "from", "speaker", "type")):  # {"user": …, "assistant": …}
        for key, value in item.items():
            if name_key(str(key)) in KNOWN_SPEAKERS:
                yield Message(key, list(_texts_in(column, value, (*path, key))))
        return
    content = item.get(text_key)
    # Some APIs return a tool's output as a part of the user's message.
    results = [
        Message("tool", list(_texts_in(column, part.get("content"), (*path, text_key, index, "content"))))
        for index, part in enumerate(content if isinstance(content, list) else ())
        if isinstance(part, dict) and part.get("type") in _TOOL_PARTS
    ]
    yield from results
    message = Message(_speaker_of(item), list(_texts_in(column, content, (*path, text_key))))
    if message.places or not results:
        yield replace(message, fields={str(key): value for key, value in item.items()})


def _speaker_of(item: dict[Any, Any]) -> str:
    speaker = item.get(_key(item, _SPEAKER_KEYS))
    return _speaker_of(speaker) if isinstance(speaker, dict) else as_text(speaker)


def _texts_in(column: str, value: Any, path: KeyPath) -> Iterator[TextPlace]:
    """A message's text, which chat APIs may give as a list of parts."""
    if isinstance(value, dict):
        if value.get("type") not in (*_TOOL_PARTS, *_UNSPOKEN_PARTS) and (key := _key(value, _TEXT_KEYS)):
            yield from _texts_in(column, value[key], (*path, key))
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield from _texts_in(column, part, (*path, index))
    elif as_text(value):
        yield whole_text(column, value, path)


def _key(item: dict[Any, Any], names: Sequence[str]) -> Any:
    keys = {str(key).strip().casefold(): key for key, value in item.items() if value is not None}
    return next((keys[name] for name in names if name in keys), None)


def frequent_speakers(transcripts: Sequence[str]) -> set[str]:
    """Names before a colon in most transcripts. "Note:" in one of them is not a speaker."""
    counts: Counter[str] = Counter()
    for text in transcripts:
        inside = [name for name in _ANYWHERE.findall(text) if not name.islower() or name in KNOWN_SPEAKERS]
        counts.update({name_key(name) for name in (*_AT_LINE_START.findall(text), *inside)})
    return {name for name, count in counts.items() if 2 * count > len(transcripts)}


def transcript_parts(text: str, frequent: Collection[str]) -> list[tuple[str, Span]] | None:
    """Each turn's speaker, and where its words stand. None if the text is no transcript."""
    if not text.strip():
        return []
    marks = sorted({mark.end(): mark for mark in _marks(text, frequent)}.values(), key=lambda mark: mark.end())
    if not marks:
        return None
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    parts = [(mark[1], Span(mark.end(), end)) for mark, end in zip(marks, ends, strict=True)]
    return [("", Span(0, marks[0].start())), *parts] if text[: marks[0].start()].strip() else parts


def _marks(text: str, frequent: Collection[str]) -> list[Mark]:
    """The surest labels first; less sure ones only while they are needed to find a second speaker."""
    at_start = list(_AT_LINE_START.finditer(text))
    repeats = Counter(name_key(mark[1]) for mark in at_start)
    every_line = len(at_start) == sum(bool(line.strip()) for line in text.splitlines())
    sure = [
        mark
        for mark in at_start
        if every_line or (name := name_key(mark[1])) in KNOWN_SPEAKERS or name in frequent or repeats[name] > 1
    ]
    inside = [mark for mark in _ANYWHERE.finditer(text) if name_key(mark[1]) in frequent]
    after_a_sentence = [
        mark for mark in inside if name_key(mark[1]) in KNOWN_SPEAKERS and _SENTENCE_END.match(text, 0, mark.start())
    ]
    known_inside = [mark for mark in inside if name_key(mark[1]) in KNOWN_SPEAKERS]
    if len({name_key(mark[1]) for mark in sure}) > 1:
        return [*after_a_sentence, *sure]
    for marks in ([*known_inside, *sure], at_start):
        if len({name_key(mark[1]) for mark in marks}) > 1:
            return marks
    return [*inside, *sure]


def people_texts(
    tables: Sequence[MappedTable], records: Iterable[Record]
) -> Iterator[tuple[MappedRow, list[TextPlace]]]:
    """Each row with what people wrote: not a system's messages, a tool's output or a speaker's name.

    The records that were read from the tables say who the assistant is.
    """
    turns = (turn for record in records if isinstance(record, Dialogue) for turn in record.turns)
    assistants = set(map(name_key, {turn.speaker for turn in turns if turn.role == "assistant"}))
    speakers = transcript_speakers(tables)

    def is_person(speaker: str) -> bool:
        return known_role(speaker) != "system" or name_key(speaker) in assistants

    for row in rows_of(tables):
        if row.has("messages") or row.has("prompt"):
            messages = messages_of(row, speakers) or []
            places = [place for message in messages if is_person(message.speaker) for place in message.places]
        elif is_person(row.text("speaker")):
            places = row.places("text")
        else:
            places = []
        yield row, places


def transcript_speakers(tables: Sequence[MappedTable]) -> set[str]:
    return speakers_in([row.cell("messages") for row in islice(rows_of(tables), SAMPLE_ROWS)])
