"""A table of chats as grounded examples, if its chats hold passages or a document."""

import re
from collections.abc import Sequence
from dataclasses import replace

from zoe.core.errors import InputError
from zoe.core.prompted import PROMPTS
from zoe.core.records import GroundedExample
from zoe.corpora.documents.evidence import Finder
from zoe.corpora.documents.layouts import DocumentLayout
from zoe.corpora.mapping.clues import most
from zoe.corpora.mapping.unread import OPTIONS
from zoe.corpora.reading import Hints, Profile, Reading
from zoe.corpora.shapes.dialogues.chat_rows import ChatRows
from zoe.corpora.shapes.dialogues.retrieval.beside import Beside, column_beside
from zoe.corpora.shapes.dialogues.retrieval.chats import Chat, exchanges_of
from zoe.corpora.shapes.dialogues.retrieval.documents import ChatReader
from zoe.corpora.shapes.dialogues.retrieval.large_files import LargeChats, are_large
from zoe.corpora.shapes.dialogues.retrieval.learning import Templates, learn, learn_beside, scripted_in
from zoe.corpora.shapes.dialogues.retrieval.splitters import Sampled, Separated
from zoe.corpora.shapes.dialogues.tuning import has_optional_context, joined_in
from zoe.corpora.shapes.dialogues.unread import ask_to_choose
from zoe.corpora.shapes.grounded.reader import COUNTS_FROM_ONE
from zoe.text.words import words

_AS_DIALOGUES = 'To read the rows as dialogues, give --separator "".'
_PLAIN_LIST = re.compile(r"\(?\w[.)]|[-*•]")
_OPTIONS_HEADING = re.compile(r"(?i)\b(?:options|choices) ?:\W*(?:\w\W+)?$")
_WHERE = {"user": "the user's message", "system": "the system message", "tool": "a tool's result"}


def read_chat_passages(rows: ChatRows, hints: Hints) -> Reading | None:
    if (reader := reader_for(rows, hints)) is None:
        return None
    in_passages = reader.templates.found[0].in_passages
    records = LargeChats(rows, reader) if are_large(rows) else lambda: reader.grouped(rows.chats())
    task = "cqa" if reader.is_asked else "summarization"
    profile = Profile("grounded", task, "passage" if in_passages else "sentence", reader.templates.in_dialogues)
    if reader.is_asked:
        profile = replace(profile, also_holds=(PROMPTS,))
    if _have_options_too(reader, rows.sample) or _choose_a_passage(reader, rows.sample):
        profile = replace(profile, unread=(OPTIONS,))
    also_read = [reader.beside.column] if reader.beside else []
    return Reading(records, profile, notes=_notes(reader), also_read=[*also_read, *rows.columns_without_a_role])


def reader_for(rows: ChatRows, hints: Hints) -> ChatReader | None:
    if hints.separator == "" or (hints.separator is None and has_optional_context(rows.tables[0])):
        return None
    sample = rows.sample
    chats = [chat.turns for chat in sample]
    templates, beside = learn(chats, hints.separator), None
    if templates is None and (beside := column_beside(rows.tables[0])):
        templates = _templates_beside(beside, sample, hints.separator)
    if templates is None:
        if hints.separator:
            raise InputError(f"No message before an assistant's answer holds the separator {hints.separator!r}.")
        return None
    reader = ChatReader(templates=templates, beside=beside)
    is_alpaca = joined_in(rows.tables[0]).is_instruction
    if is_alpaca and not hints.separator and not most([reader.stretches(chat) for chat in sample]):
        return None  # a few tasks come with a text, as in any file of instructions
    is_named = any(template.splitter.names_sources for template in templates.found)
    if not (hints.separator or is_named) and ask_to_choose(chats) and not _have_options_too(reader, sample):
        return None
    firsts = [(chat, stretch) for chat in sample for stretch in reader.stretches(chat)[:1]]
    questions = [reader.question_of(chat, stretch, stretch.exchanges[-1]) for chat, stretch in firsts]
    reader = replace(reader, is_asked=most([*map(bool, questions)]) and not _are_one_order(questions))
    return replace(reader, first_index=_first_index(reader, sample)) if sample[0].row.has("evidence_index") else reader


def _have_options_too(reader: ChatReader, sample: Sequence[Chat]) -> bool:
    """Outside their passages."""
    rest = []
    for chat in sample:
        for stretch in reader.stretches(chat)[:1]:
            document = stretch.located.layout.document
            rest.append([turn._replace(text=_without(document, turn.text)) for turn in chat.turns])
    return ask_to_choose(rest)


def _without(document: str, text: str) -> str:
    """A heading such as "Options:" goes with the list under it."""
    before, found, after = text.partition(document) if document else (text, "", "")
    return (_OPTIONS_HEADING.sub("", before) if found else before) + after


def _choose_a_passage(reader: ChatReader, sample: Sequence[Chat]) -> bool:
    """In a plain list whose answer is one whole item, the items' length may give it away too."""
    if not _PLAIN_LIST.fullmatch(reader.templates.found[0].splitter.label):
        return False
    examples = [record for chat in sample for record in reader.records(chat) if isinstance(record, GroundedExample)]
    answers = ((words(example.target), list(map(words, example.unit_texts))) for example in examples)
    return most([said in items or said[1:] in items for said, items in answers])  # also after its label


def _are_one_order(questions: Sequence[str]) -> bool:
    """Such as "Summarize this"."""
    return (
        len(questions) > 4 and all("summar" in question.lower() for question in questions) and len(set(questions)) < 5
    )


def _templates_beside(beside: Beside, sample: Sequence[Chat], separator: str | None) -> Templates | None:
    scripted = scripted_in([chat.turns for chat in sample])
    sampled, are_later = [], []
    for chat in sample:
        exchanges, prompt = exchanges_of(chat.turns, scripted), beside.prompt(chat.row)
        if exchanges and prompt:
            sampled.append(Sampled(prompt, "?", chat.turns[exchanges[-1].answer].text, may_ask=False))
            are_later += [number > 0 for number in range(len(exchanges))]
    if not sampled:
        return None
    in_dialogues = most(are_later, 0.2)
    template = learn_beside(sampled, separator, is_listed=beside.is_listed, in_dialogues=in_dialogues)
    return Templates([replace(template, is_beside=True)], scripted, in_dialogues)


def _first_index(reader: ChatReader, sample: Sequence[Chat]) -> int:
    """Indices count from 0, unless counting from 1 fits far better."""

    def fit(first: int) -> float:
        records = (record for chat in sample for record in replace(reader, first_index=first).records(chat))
        given = (record for record in records if isinstance(record, GroundedExample) and not record.evidence_inferred)
        return sum(map(_share_confirmed, given))

    return int(fit(1) - fit(0) >= max(3, len(sample) / 20))


def _share_confirmed(example: GroundedExample) -> float:
    """Of its gold units, those that its answer's words come from."""
    finder = Finder(DocumentLayout(example.document, example.units), in_passages=True, by_sentence=True)
    return len({*example.evidence_units} & {*finder.infer(example.references, example.question)}) / len(
        example.evidence_units
    )


def doubts_of(reader: ChatReader) -> list[str]:
    """A retriever gives as many passages each time, so where their number varies, some may have been cut apart."""
    return [
        f"The passages were told apart only as those {template.splitter.between}, and their number varies. If some "
        "have that inside them, their parts count, and move, as passages of their own. Then label the passages."
        for template in reader.templates.found
        if template.in_passages
        and template.has_uneven_lists
        and isinstance(template.splitter, Separated)
        and template.splitter.pattern
    ]


def _notes(reader: ChatReader) -> list[str]:
    found = []
    for template in reader.templates.found:
        what = f"passages {template.splitter.between}" if template.in_passages else "a document"
        found.append(f"{what}, in {f'the column {reader.beside.column!r}' if reader.beside else _WHERE[template.role]}")
    notes = [f"The chats were read as holding {'; or '.join(found)}. {_AS_DIALOGUES}"]
    notes += dict.fromkeys(note for template in reader.templates.found for note in template.splitter.notes())
    notes += doubts_of(reader)
    if reader.first_index:
        notes.append(COUNTS_FROM_ONE)
    return notes
