"""A dialogue in one cell: a list of messages, or a transcript."""

from collections.abc import Collection, Sequence
from typing import Any

from zoe.corpora.shapes.rows import as_list, as_text
from zoe.corpora.shapes.transcripts import frequent_speakers, transcript_turns
from zoe.records import Turn

_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender", "type")
_TEXT_KEYS = ("content", "value", "text", "utterance", "message", "parts", "data")


def looks_like_a_dialogue(cell: Any) -> bool:
    turns = turns_in(cell, speakers_in([cell])) or []
    return len({turn.speaker for turn in turns} - {""}) > 1 or (
        as_list(cell) is not None and any(t.speaker and t.text for t in turns)
    )


def speakers_in(cells: Sequence[Any]) -> set[str]:
    return frequent_speakers([as_text(cell) for cell in cells if isinstance(cell, str) and as_list(cell) is None])


def turns_in(cell: Any, speakers: Collection[str]) -> list[Turn] | None:
    """None if the cell is neither a list of messages nor a transcript."""
    messages = as_list(cell)
    if messages is None:
        return transcript_turns(as_text(cell), speakers)
    if all(isinstance(item, str) for item in messages):
        return transcript_turns("\n".join(map(as_text, messages)), speakers)
    if not all(isinstance(item, dict) for item in messages):
        return None
    return [Turn(as_text(_field(item, _SPEAKER_KEYS)), _content(item)) for item in messages]


def _field(item: dict[Any, Any], keys: Sequence[str]) -> Any:
    fields = {str(key).strip().casefold(): value for key, value in item.items()}
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _content(value: Any) -> str:
    """A message's text, which chat APIs may give as a list of parts."""
    if isinstance(value, dict):
        return _content(_field(value, _TEXT_KEYS))
    return "\n".join(map(_content, value)).strip() if isinstance(value, list) else as_text(value).strip()
