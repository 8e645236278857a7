"""CANARD: rewritten questions, joined to QuAC's passages and answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from zoe.corpora import quac
from zoe.corpora.catalogue import catalogue
from zoe.corpora.corpus import DUPLICATE, NO_PASSAGE
from zoe.corpora.formats import Reading
from zoe.corpora.grounding import ground
from zoe.corpora.json_file import JsonFile, Shape, Text, open_json
from zoe.errors import InputError
from zoe.records import GroundedExample, Skipped
from zoe.text.words import words

NO_TURN = "question not in its QuAC dialogue"


class Rewrite(Shape):
    QuAC_dialog_id: Text
    Question_no: int
    Question: Text
    Rewrite: Text

    @property
    def id(self) -> str:
        return f"{self.QuAC_dialog_id}_q#{self.Question_no - 1}"


def read(files: Sequence[JsonFile]) -> Reading:
    rewrites: dict[tuple[str, str], list[Rewrite]] = defaultdict(list)
    for file in files:
        for row in file.parse(list[Rewrite], "CANARD"):
            rewrites[file.split, row.QuAC_dialog_id].append(row)
    quac_files = [open_json(path) for path in _find_quac(files[0].path.parent)]
    dialogues = {dialogue.id: dialogue for file in quac_files for dialogue in quac.dialogues_of(file)}

    def records() -> Iterator[GroundedExample | Skipped]:
        for (split, dialogue_id), rows in rewrites.items():
            if dialogue_id in dialogues:
                yield from _join(rows, dialogues[dialogue_id], split)
            else:
                yield from (Skipped(row.id, split, NO_PASSAGE) for row in rows)

    return Reading(records, has_dialogues=True, joined=quac_files)


def _find_quac(folder: Path) -> list[Path]:
    entry = catalogue()["quac"]
    found = entry.files_near(folder)
    if not found:
        raise InputError(f"CANARD has no passages of its own, and needs QuAC's. {entry.how_to_get()}")
    return list(found.values())


def _join(rows: Sequence[Rewrite], dialogue: quac.Dialogue, split: str) -> Iterator[GroundedExample | Skipped]:
    questions = list(dialogue.questions)
    joined: set[int] = set()
    for row in rows:
        # CANARD's numbering slips where it left a turn out, so the text decides and the number breaks ties.
        same_text = [turn for turn, asked in enumerate(dialogue.questions) if words(asked.text) == words(row.Question)]
        distances = {turn: abs(turn + 1 - row.Question_no) for turn in same_text if turn not in joined}
        if not distances:
            yield Skipped(row.id, split, DUPLICATE if same_text else NO_TURN)
            continue
        turn = min(distances, key=distances.__getitem__)
        questions[turn] = replace(questions[turn], text=row.Rewrite.strip() or row.Question)
        joined.add(turn)
    records = ground(dialogue.passage, questions, split=split, dialogue=dialogue.id)
    yield from (record for turn, record in enumerate(records) if turn in joined)
