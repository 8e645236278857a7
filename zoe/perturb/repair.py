"""A corpus with a word varied, in a layout that is ready to train on elsewhere."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from zoe.corpora.corpus import Corpus
from zoe.corpora.files.table import text_of
from zoe.corpora.shapes.rows import MappedRow, as_list, rows_of
from zoe.errors import InputError
from zoe.finding import Row
from zoe.perturb.edits import Edit, edited
from zoe.perturb.rewrite import Rewriter, Rewritten, clean_phrases, texts_of
from zoe.perturb.thesaurus import alternatives
from zoe.records import Dialogue, LabelledText, Turn
from zoe.store.tables import format_of, looks_like_formula, table_bytes, write_output

_TEXT_ROLES = ("text", "text_pair", "messages")
_CONTENT_KEYS = ("content", "value", "text", "utterance", "message")


@dataclass(frozen=True)
class Repaired:
    corpus: Corpus = field(repr=False)
    word: str
    uses: int  # with the part of speech
    mentions: int  # with any
    results: Sequence[Rewritten[Any]] = field(repr=False)

    @property
    def replaced(self) -> int:
        return sum(result.replaced for result in self.results)

    @property
    def changed(self) -> int:
        """How many records, or rows of a table, differ."""
        return sum(bool(result.replaced) for result in self.results)

    def summary(self, part_of_speech: str, rate: float) -> str:
        kind, others = f" as the {part_of_speech}" * (part_of_speech != "any"), self.mentions - self.uses
        return (
            f"Uses of '{self.word}'{kind} that change: {self.replaced:,} of {self.uses:,}."
            + " The rest have no grammatical rewrite, as in a passive." * (rate == 1 and self.replaced < self.uses)
            + f" In other parts of speech, which stay: {others:,}." * bool(others)
        )

    @cached_property
    def rows(self) -> list[Row]:
        """A table keeps its columns and every row. Dialogues from elsewhere become one row a turn."""
        if not self.corpus.tables:
            return [row for result in self.results for row in _record_rows(result.record)]
        sources = list(_table_rows(self.corpus))
        adds_split = len({row.split for row in sources}) > 1
        rows = []
        for row, result in zip(sources, self.results, strict=True):
            texts = (turn.text for turn in result.record.turns)
            cells = _with_texts(row, lambda _: next(texts)) if result.replaced else row.row.cells  # noqa: B023
            rows.append(cells if not adds_split or row.has("split") else {**cells, "split": row.split})
        return rows

    def content(self, suffix: str) -> bytes:
        if suffix == ".json" and not self.corpus.tables and self.corpus.profile.kind == "dialogue":
            return table_bytes([_conversation(result.record) for result in self.results], suffix, for_spreadsheet=False)
        columns = [column for source in self.corpus.tables for column in source.table.columns]
        return table_bytes(self.rows, suffix, for_spreadsheet=False, columns=columns)

    def write(self, path: str | os.PathLike[str]) -> None:
        target = Path(path).expanduser()
        if target.exists() and any(target.samefile(own) for own in self.corpus.files):
            raise InputError(f"{target} is the corpus itself. Choose another name, so that the original stays.")
        write_output(target, self.content(format_of(target)))

    def warnings(self, suffix: str) -> list[str]:
        if suffix not in (".csv", ".tsv") or not any(
            looks_like_formula(cell) for row in self.rows for cell in row.values()
        ):
            return []
        return [
            "Some cells start as a formula does, and are kept as they are. To open them in a spreadsheet, write .xlsx."
        ]


class Repairer:
    """Tags a corpus once, for as many repairs as are asked for."""

    def __init__(self, corpus: Corpus, word: str, part_of_speech: str = "verb") -> None:
        if corpus.profile.kind == "grounded":
            raise InputError(f"Rewriting works on dialogues and labelled texts, and {corpus.name} holds documents.")
        records: list[Any] = list(map(_as_dialogue, _table_rows(corpus))) if corpus.tables else list(corpus.usable())
        self._corpus, self._rewriter = corpus, Rewriter(records, word, part_of_speech)
        self._rewriter.require_uses(corpus.name)

    def repair(self, phrases: Sequence[str] | None = None, *, rate: float = 1.0, seed: int = 0) -> Repaired:
        rewriter = self._rewriter
        chosen = clean_phrases(phrases or alternatives(rewriter.word, rewriter.part))
        if not chosen:
            raise InputError(f"Give the phrases that are to replace '{rewriter.word}', with --with.")
        results = rewriter.rewrite(chosen, rate=rate, seed=seed)
        return Repaired(self._corpus, rewriter.word, rewriter.count, rewriter.mentions, results)

    def changes(self, repaired: Repaired) -> list[tuple[str, str, list[Edit]]]:
        """The id, the text as it was, and its edits, for each text that changes."""
        return [
            (record.id, text, edits)
            for record, result in zip(self._rewriter.records, repaired.results, strict=True)
            for text, edits in zip(texts_of(record), result.edits, strict=True)
            if edited(text, edits) != text
        ]


def _table_rows(corpus: Corpus) -> Iterator[MappedRow]:
    return (row for row in rows_of(corpus.tables) if corpus.split in (None, row.split))


def _as_dialogue(row: MappedRow) -> Dialogue:
    """A row's texts, whatever the table's shape, as one record that can be rewritten."""
    turns: list[Turn] = []

    def note(text: str) -> str:
        turns.append(Turn("", text))
        return text

    _with_texts(row, note)
    return Dialogue(id=row.id, split=row.split, group=row.id, turns=tuple(turns))


def _with_texts(row: MappedRow, change: Callable[[str], str]) -> Row:
    """The row's cells, with `change` applied to each text in turn. A system's messages are no data."""
    cells = dict(row.row.cells)
    for role in _TEXT_ROLES if row.text("speaker").strip().lower() != "system" else ():
        if not isinstance(cell := row.cell(role), str | list):
            continue
        messages = as_list(cell) if role == "messages" else None
        changed = _in_messages(cell if messages is None else messages, change)
        is_spelt_out = messages is not None and isinstance(cell, str)
        cells[row.source.columns[role]] = json.dumps(changed, ensure_ascii=False) if is_spelt_out else changed
    return cells


def _in_messages(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_in_messages(item, change) for item in value]
    if isinstance(value, dict) and "system" not in (text_of(value.get(key)).lower() for key in ("role", "from")):
        return {
            key: _in_messages(item, change) if str(key).lower() in _CONTENT_KEYS else item
            for key, item in value.items()
        }
    return change(value) if isinstance(value, str) else value


def _record_rows(record: Dialogue | LabelledText) -> list[Row]:
    about = {"split": record.split, "group": record.group, "annotator": record.annotator}
    rows: list[Row]
    if isinstance(record, LabelledText):
        rows = [{"id": record.id, "text": record.text, "text_pair": record.text_pair, "label": record.label, **about}]
    else:
        rows = [
            {
                "dialogue_id": record.id,
                "turn": number,
                "speaker": turn.speaker,
                "text": turn.text,
                "spans": [{**mark.span._asdict(), "label": mark.label} for mark in turn.spans] or None,
                "guideline": record.guideline,
                **about,
            }
            for number, turn in enumerate(record.turns)
        ]
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


def _conversation(dialogue: Dialogue) -> Row:
    """In CCPE-M's layout if it came in that, else in Taskmaster-1's."""
    is_ccpe = dialogue.id.startswith("CCPE-") or any(mark.kind for turn in dialogue.turns for mark in turn.spans)
    name, start, end = (
        ("conversationId", "startIndex", "endIndex") if is_ccpe else ("conversation_id", "start_index", "end_index")
    )
    utterances = []
    for index, turn in enumerate(dialogue.turns):
        segments = [
            {
                start: span.start,
                end: span.end,
                "text": turn.text[slice(*span)],
                "annotations": [
                    {"annotationType": mark.kind, "entityType": mark.label} if is_ccpe else {"name": mark.label}
                    for mark in marks
                ],
            }
            for span, marks in groupby(turn.spans, key=lambda mark: mark.span)
        ]
        utterances.append(
            {"index": index, "speaker": turn.speaker, "text": turn.text} | ({"segments": segments} if segments else {})
        )
    about = {name: dialogue.id, "instruction_id": dialogue.guideline, "annotator": dialogue.annotator}
    return {key: value for key, value in about.items() if value is not None} | {"utterances": utterances}
