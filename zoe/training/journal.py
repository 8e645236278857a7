"""A model's answers on disk: those of a stage as they arrive, and what the person should know about them."""

import json
import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from zoe.core import processes
from zoe.store import files
from zoe.store.run import Run

_NOTES = "answers"
_SECONDS_BETWEEN_SYNCS = 1.0


class MissingAnswer(str):
    """An empty text where a call gave no answer, so that it passes through any method's `predict`."""

    reason: str  # in a few words that follow a count: "were cut off"

    def __new__(cls, reason: str = "") -> Self:
        answer = super().__new__(cls)
        answer.reason = reason
        return answer


def missing_fields(answer: str | None) -> dict[str, Any]:
    """What a row of predictions has beside its score. None is an answer that a file lacks."""
    if isinstance(answer, MissingAnswer):
        return {"missing": True, "reason": answer.reason}
    return {"missing": True} if answer is None else {}


class Journal:
    """A line for each batch. A killed process loses none, and a power cut only the latest."""

    def __init__(self, run: Run, stage: str) -> None:
        self._path = run.scratch / f"{stage.lower().replace(' ', '-')}.jsonl"
        self._synced = time.monotonic()

    def read(self, batches: Sequence[list[int]]) -> dict[int, Any]:
        """By index, of whole batches only. What can't be read is made again."""
        saved: dict[int, Any] = {}
        for line in files.read_bytes(self._path).splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError, KeyError):
                entries = json.loads(line)
                saved |= {entry["index"]: _result_of(entry) for entry in entries}
        whole = (batch for batch in batches if all(index in saved for index in batch))
        return {index: saved[index] for batch in whole for index in batch}

    def append(self, results: Mapping[int, Any]) -> None:
        if not processes.is_first():
            return
        entries = [_entry_of(index, result) for index, result in results.items()]
        with files.writing_to(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(b"\n" + json.dumps(entries, allow_nan=False).encode())  # the break ends a torn line
                if time.monotonic() - self._synced >= _SECONDS_BETWEEN_SYNCS:
                    file.flush()
                    os.fsync(file.fileno())
                    self._synced = time.monotonic()

    def forget_missing(self, results: Sequence[Any]) -> None:
        """So that a resumed run asks for those again. The others stay."""
        self.keep_only({index: found for index, found in enumerate(results) if not isinstance(found, MissingAnswer)})

    def keep_only(self, results: Mapping[int, Any]) -> None:
        if processes.is_first():
            files.write_rows(self._path, [[_entry_of(index, result) for index, result in results.items()]])


def _entry_of(index: int, result: Any) -> dict[str, Any]:
    if isinstance(result, MissingAnswer):
        return {"index": index, "missing": result.reason}
    return {"index": index, "result": result}


def _result_of(entry: Mapping[str, Any]) -> Any:
    return MissingAnswer(entry["missing"]) if "missing" in entry else entry["result"]


def notes_on_answers(run: Run) -> list[str]:
    """For a finding's warnings: what the run's answerers noted in every attempt, and which answers are missing."""
    return list(dict.fromkeys(note for notes in run.note(_NOTES).values() for note in notes))


def keep_notes(run: Run, author: str, notes: Sequence[str]) -> None:
    """They take the place of the author's earlier ones."""
    stored = run.note(_NOTES)
    if stored.get(author, []) != list(notes):
        run.write_note(_NOTES, stored | {author: list(notes)})


def why_missing(answers: Sequence[object]) -> str:
    """Empty where none is."""
    reasons = Counter(answer.reason for answer in answers if isinstance(answer, MissingAnswer))
    listed = " or ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common())
    return listed and f"those that {listed}"
