"""A dialogue in one cell: a list of messages, or a transcript."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import regex

from zoe.corpora.shapes.rows import as_list, as_text
from zoe.corpora.speakers import KNOWN_SPEAKERS
from zoe.records import Turn

_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender")
_TEXT_KEYS = ("content", "value", "text", "utterance", "message")
_NAME = r"#?\p{L}[\p{L}\p{M}\p{N}_#.'-]{0,24}(?: [\p{Lu}\p{N}][\p{L}\p{M}\p{N}.]{0,20})?"
_COLON = r" ?(?::(?!//)|：)"
_LINE_LABEL = regex.compile(rf"(?m)^[ \t]*({_NAME}){_COLON}")
_SENTENCE_LABEL = regex.compile(rf"(?m)(?:^[ \t]*|(?<=\p{{Sentence_Terminal}}) *)({_NAME}){_COLON}")
_KNOWN_LABEL = regex.compile(rf"(?i)\b(\L<names>){_COLON}", names=list(KNOWN_SPEAKERS))


def looks_like_a_dialogue(cell: Any) -> bool:
    if (messages := as_list(cell)) is not None:
        return bool(messages) and all(isinstance(item, dict) and _field(item, _SPEAKER_KEYS) for item in messages)
    turns = turns_in(cell, frequent_speakers([cell])) or []
    return len(turns) > 1 and bool(turns[0].speaker)


def frequent_speakers(cells: Sequence[Any]) -> set[str]:
    """Names before a colon in most transcripts. "Note:" in one of them is not a speaker."""
    transcripts = [cell for cell in cells if isinstance(cell, str) and as_list(cell) is None]
    counts = Counter(name for cell in transcripts for name in {n.casefold() for n in _SENTENCE_LABEL.findall(cell)})
    anywhere = Counter(name for cell in transcripts for name in {n.casefold() for n in _KNOWN_LABEL.findall(cell)})
    return {name for name, count in (counts | anywhere).items() if 2 * count > len(transcripts)}


def turns_in(cell: Any, speakers: Collection[str]) -> list[Turn] | None:
    """None if the cell is neither a list of messages nor a transcript."""
    messages = as_list(cell)
    if messages is None:
        return _transcript(as_text(cell), speakers)
    if all(isinstance(item, str) for item in messages):
        return _transcript("\n".join(map(as_text, messages)), speakers)
    if not all(isinstance(item, dict) for item in messages):
        return None
    return [Turn(as_text(_field(item, _SPEAKER_KEYS)), _content(_field(item, _TEXT_KEYS))) for item in messages]


def _transcript(text: str, speakers: Collection[str]) -> list[Turn] | None:
    text = text.strip()
    if not text:
        return []
    # "support:" and "model:" also occur inside sentences, so a known name that isn't frequent must open a line.
    labels = _LINE_LABEL.findall(text)
    every_line = len(labels) == sum(bool(line.strip()) for line in text.splitlines())
    own = {name.casefold() for name in labels if every_line or name.casefold() in KNOWN_SPEAKERS}
    inline = regex.compile(rf"(?i)(?<![\p{{L}}\p{{N}}])(\L<names>){_COLON}", names=list(speakers) or ["\0"])
    marks = [mark for mark in _LINE_LABEL.finditer(text) if mark[1].casefold() in own or mark[1].casefold() in speakers]
    if len(marks) < 2:
        marks = sorted({mark.end(): mark for mark in (*inline.finditer(text), *marks)}.values(), key=lambda m: m.end())
    if not marks:
        return None
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    turns = [Turn(mark[1], text[mark.end() : end].strip()) for mark, end in zip(marks, ends, strict=True)]
    before = text[: marks[0].start()].strip()
    return [Turn("", before), *turns] if before else turns


def _field(item: dict[Any, Any], keys: Sequence[str]) -> Any:
    fields = {str(key).strip().casefold(): value for key, value in item.items()}
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _content(value: Any) -> str:
    """A message's text, which chat APIs may give as a list of parts."""
    if isinstance(value, list):
        return "\n".join(as_text(part.get("text") if isinstance(part, dict) else part) for part in value).strip()
    return as_text(value).strip()
