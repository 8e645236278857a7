"""CCPE-M and Taskmaster-1, which share a layout and spell its keys differently."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import AliasChoices, Field

from zoe.core.records import Dialogue, LabelledSpan, Span, Turn
from zoe.corpora.files.json_file import JsonFile, JsonModel, Text
from zoe.corpora.files.members import UNSPLIT
from zoe.corpora.files.table import Layout, object_table
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.mapping.speakers import dialogue_reading
from zoe.corpora.reading import Hints, Reading

_FORMAT = "CCPE-M or Taskmaster-1"
_SELF_ONLY = ("movie-tickets-3", "movie-finder", "movie-ticket-fail")


class SegmentAnnotation(JsonModel):
    name: Text = ""  # Taskmaster-1's
    entityType: Text = ""
    annotationType: Text | None = None


class Segment(JsonModel):
    start: int = Field(validation_alias=AliasChoices("startIndex", "start_index"))
    end: int = Field(validation_alias=AliasChoices("endIndex", "end_index"))
    annotations: tuple[SegmentAnnotation, ...] = ()


class WizardUtterance(JsonModel):
    speaker: Text | None = None
    text: Text | None = None
    segments: tuple[Segment, ...] | None = None


class ConversationHead(JsonModel):
    id: Text | None = Field(None, validation_alias=AliasChoices("conversationId", "conversation_id", "id"))
    instruction_id: Text | None = None
    annotator: Text | None = None  # in neither release, but in files that borrow their layout


class WizardConversation(ConversationHead):
    utterances: list[WizardUtterance]


def read(files: Sequence[JsonFile], hints: Hints) -> Reading:
    dialogues, plain_files = [], []
    for file in files:
        conversations = _listed(file).parse(list[WizardConversation], _FORMAT)
        if not any(utterance.segments for conversation in conversations for utterance in conversation.utterances):
            plain_files.append(file.member.name)
        split = _split(file, conversations)
        for index, conversation in enumerate(conversations):
            name = _id_of(conversation, file, index)
            turns = tuple(map(_turn, conversation.utterances))
            dialogues.append(
                Dialogue(
                    id=name,
                    split=split,
                    group=name,
                    turns=turns,
                    guideline=conversation.instruction_id,
                    annotator=conversation.annotator,
                )
            )
    reading = dialogue_reading(dialogues, hints.assistants)
    notes = [f"{name} has no labelled spans." for name in plain_files]
    return replace(reading, notes=[*reading.notes, *notes], lacks_fields=bool(plain_files))


def conversation_table(file: JsonFile) -> MappedTable:
    """A row for each dialogue, with all that the file says beside its utterances."""
    listed = _listed(file)
    heads = listed.parse(list[ConversationHead], _FORMAT)
    rows = [
        {key: value for key, value in conversation.items() if key not in ("utterances", "conversationId")}
        | {"conversation_id": _id_of(head, file, index)}
        for index, (conversation, head) in enumerate(zip(listed.content, heads, strict=True))
    ]
    table = object_table(
        lambda: enumerate(rows, start=1),
        name=file.member.name,
        layout=Layout(format="json", member=file.member),
        split=_split(file, heads),
        digest=file.member.digest,
        kind_of_file=_FORMAT,
    )
    return MappedTable(table, {"id": "conversation_id"})


def _listed(file: JsonFile) -> JsonFile:
    return replace(file, content=[file.content]) if isinstance(file.content, dict) else file


def _id_of(conversation: ConversationHead, file: JsonFile, index: int) -> str:
    return conversation.id or f"{file.split}-d{index}"


def _split(file: JsonFile, conversations: Sequence[ConversationHead]) -> str:
    """Taskmaster-1's two files reuse ids for different instructions, so they are told apart however they are opened."""
    if file.split != UNSPLIT:
        return file.split
    name = file.member.name.rpartition("/")[2]
    if name.startswith("self-dialogs") or any(chat.instruction_id in _SELF_ONLY for chat in conversations):
        return "self"
    return "woz" if name.startswith("woz-dialogs") else UNSPLIT


def _turn(utterance: WizardUtterance) -> Turn:
    spans = tuple(
        LabelledSpan(Span(segment.start, segment.end), mark.name or mark.entityType, mark.annotationType)
        for segment in utterance.segments or ()
        for mark in segment.annotations
    )
    return Turn(utterance.speaker or "", utterance.text or "", spans=spans)
