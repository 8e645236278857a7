"""A corpus's instructions: what the user first asks in each chat."""

from collections import Counter
from collections.abc import Iterator, Sequence

from zoe.core.prompted import INSTRUCTIONS, Instruction, PreferencePair
from zoe.core.records import Dialogue, GroundedExample, Record
from zoe.corpora.columns.tables import tables_of
from zoe.corpora.corpus import Corpus
from zoe.corpora.mapping.rows import MappedRow, rows_of
from zoe.corpora.shapes.dialogues.messages import first_user_message, messages_of
from zoe.corpora.shapes.dialogues.tuning import joined_in
from zoe.corpora.shapes.preferences.sides import PairSides
from zoe.text.words import single_spaced


def instructions_in(corpus: Corpus) -> list[Instruction]:
    """Also where the assistant speaks first, which may be a mere greeting."""
    if not corpus.profile.has_prompts:
        return []
    asked = list(_asked_in(corpus))
    groups = _groups([record.group for record, _, _ in asked], [comparable(prompt) for _, prompt, _ in asked])
    return [
        Instruction(
            id=record.id,
            split=record.split,
            group=group,
            prompt=prompt,
            responses=responses,
            guideline=getattr(record, "guideline", None),
            annotator=getattr(record, "annotator", None),
        )
        for (record, prompt, responses), group in zip(asked, groups, strict=True)
    ]


def opened_by_assistants(corpus: Corpus) -> set[str]:
    """The ids of the dialogues in which the user's first message may be an answer, and no prompt."""
    if INSTRUCTIONS in corpus.profile.also_holds or not corpus.holds(Dialogue):
        return set()
    return {
        dialogue.id
        for dialogue in corpus.dialogues()
        if next((turn.role for turn in dialogue.turns if turn.role != "system" and turn.text), None) != "user"
    }


def comparable(prompt: str) -> str:
    """Case and spacing make no new prompt."""
    return single_spaced(prompt.casefold())


def _asked_in(corpus: Corpus) -> Iterator[tuple[Record, str, tuple[str, ...]]]:
    """Each record that has a prompt, with it and the responses."""
    first_messages = _first_messages(corpus) if corpus.holds(PreferencePair) else {}
    last_row = None
    for record in corpus.usable():
        if isinstance(record, Dialogue):
            turns = [turn for turn in record.turns if turn.role != "system" and turn.text]
            first = next((turn for turn in turns if turn.role == "user"), None)
            if first:
                yield record, first.text, tuple(turn.text for turn in turns if turn.role == "assistant")
        elif isinstance(record, PreferencePair) and record.prompt.strip():
            yield record, first_messages.get(record.prompt) or record.prompt, record.responses
        elif isinstance(record, GroundedExample) and record.question.strip():
            is_follow_up = bool(record.history) or (record.row is not None and record.row == last_row)
            last_row = record.row
            if not is_follow_up:
                yield record, record.question, (record.target,)


def _first_messages(corpus: Corpus) -> dict[str, str | None]:
    """By a pair's prompt, which is all that stands before its responses: a system message and later turns too."""
    found: dict[str, str | None] = {}
    for source in tables_of(corpus).tables:
        if any(_first_message(MappedRow(source, row, row.number)) for row in source.table.sample):
            sides = PairSides(source)
            found |= {sides.texts(row.row.cells)[0]: _first_message(row) for row in rows_of([source])}
    return found


def _first_message(row: MappedRow) -> str | None:
    for role in filter(row.has, ("prompt", "chosen", "response_a")):
        if message := first_user_message(row.source.columns[role], row.cell(role)):
            return message
    if row.has("prompt") and joined_in(row.source).system:
        return next((message.turn().text for message in messages_of(row, ()) or () if message.speaker == "user"), None)
    return None


def _groups(named: Sequence[str], prompts: Sequence[str]) -> list[str]:
    """Each named after a prompt. Records are together if they share a prompt, or a group of the corpus's own."""
    sizes = Counter(named)
    above: dict[str, str] = {}
    first_in: dict[str, str] = {}

    def root(prompt: str) -> str:
        while prompt in above:
            above[prompt] = above.get(above[prompt], above[prompt])
            prompt = above[prompt]
        return prompt

    for group, prompt in zip(named, prompts, strict=True):
        if sizes[group] > 1:
            joining, joined = root(prompt), root(first_in.setdefault(group, prompt))
            if joining != joined:
                above[joining] = joined
    return list(map(root, prompts))
