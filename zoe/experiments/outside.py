"""Models that ZOE doesn't load: a Python function, and one that answers a file of prompts elsewhere."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.core.progress import counted
from zoe.corpora.predictions import Predictions
from zoe.corpora.predictions.id_columns import counted_rows, other_columns, shuffled_row_numbers, with_ids_from
from zoe.corpora.predictions.outputs import is_error_message
from zoe.models.plain_text import for_passages, rewritten
from zoe.store.tables import FORMATS, table_bytes, write_output

Messages = list[dict[str, Any]]
ModelFunction = Callable[[Messages], str | None]
Outside = ModelFunction | Predictions

_TESTS = {
    "lead": "lead position",
    "relative": "relative position",
    "rotate": "rotated options",
    "swap": "swapped pairs",
}
_OF_CHOICES = ("rotate", "swap")  # their replies keep their lines, as a served model's do
_ID = re.compile(rf"(?P<test>{'|'.join(_TESTS)})(?P<size>\d+)-[0-9a-f]{{8}}-\d+")


@dataclass(frozen=True)
class Answers:
    texts: list[str | None]  # one for each prompt; None where it is missing
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class AskedPrompt:
    example: str  # its id
    record: int  # its row in the corpus
    order: Sequence[int]  # the original indices of the options, responses or passages, as they are shown
    fields: Row  # a chat's `messages`, or a `prompt` and any `system` message
    right: object  # what an answer is scored against

    @property
    def messages(self) -> Messages:
        """Passages that stand beside a chat's messages open its last user's message."""
        if "messages" not in self.fields:
            system = [{"role": "system", "content": self.fields["system"]}] if "system" in self.fields else []
            return [*system, {"role": "user", "content": self.fields["prompt"]}]
        messages: Messages = rewritten(self.fields, for_passages(self.fields))["messages"]
        return messages


@dataclass(frozen=True)
class Prompts:
    """All that one test asks."""

    test: str  # among `_TESTS`
    asked: Sequence[AskedPrompt]

    @cached_property
    def examples(self) -> int:
        return len({prompt.example for prompt in self.asked})

    @cached_property
    def ids(self) -> list[str]:
        """They start with a digest of the whole test, so that answers to another test match none of them."""
        digest = hashlib.sha256()
        for prompt in self.asked:
            digest.update(json.dumps((prompt.fields, prompt.right)).encode())
        test = f"{self.test}{self.examples}-{digest.hexdigest()[:8]}"
        return [f"{test}-{number}" for number in range(len(self.asked))]

    def rows(self) -> list[Row]:
        return [
            {"id": prompt_id, "record": prompt.record, "order": list(prompt.order), **prompt.fields}
            for prompt_id, prompt in zip(self.ids, self.asked, strict=True)
        ]

    def content(self) -> bytes:
        return table_bytes(self.rows(), ".jsonl", for_spreadsheet=False)

    def write(self, target: str | os.PathLike[str], inputs: Sequence[Path]) -> Path:
        path = Path(target).expanduser()
        if path.suffix.lower() in set(FORMATS) - {".jsonl"}:
            raise InputError(f"The prompts are JSON Lines, so the file's name ends in .jsonl, unlike {path.name}.")
        write_output(path, self.content(), inputs=inputs)
        return path


def name_of_outside(model: Outside, number: int) -> str:
    """`number` is its place among the models, for a function without a name."""
    if isinstance(model, Predictions):
        return model.name
    name = getattr(getattr(model, "func", model), "__name__", type(model).__name__)  # a partial has its function's
    return f"function {number}" if name == "<lambda>" else name


def answers_from(model: Outside, name: str, prompts: Prompts) -> Answers:
    return _read(model, prompts) if isinstance(model, Predictions) else _asked(model, name, prompts)


def _asked(function: ModelFunction, name: str, prompts: Prompts) -> Answers:
    texts = []
    for prompt in counted(prompts.asked, f"Asking {name}", len(prompts.asked)):
        answer = function(prompt.messages)
        if not isinstance(answer, str | None):
            raise InputError(
                f"A function must return its answer as text, and {name} returned a {type(answer).__name__}."
            )
        texts.append(answer and (answer.strip() if prompts.test in _OF_CHOICES else " ".join(answer.split())))
    _require_a_whole_example(texts, name, prompts)
    return Answers(texts)


def _read(given: Predictions, prompts: Prompts) -> Answers:
    """A call that was tried again leaves a blank before its answer."""
    known = set(prompts.ids)
    if known.isdisjoint(prompt_id for prompt_id, _ in given.rows):
        given = _by_another_column(given, prompts)
    notes = list(given.notes)
    if not given.has_ids:
        given = _in_order(given, prompts)
        notes.append(f"{given.name} has no ids, so its rows were taken to stand in the order of the prompts.")
    if known.isdisjoint(prompt_id for prompt_id, _ in given.rows):
        raise InputError(_why_unmatched(given, prompts))
    said: dict[str, str] = {}
    by_id, errors = dict(zip(prompts.ids, prompts.asked, strict=True)), set()
    keeps_lines = prompts.test in _OF_CHOICES and given.outputs
    for row, (prompt_id, prediction) in enumerate(given.rows):
        if prompt_id in by_id and _is_failed_call(prediction, by_id[prompt_id]):
            errors.add(prompt_id)
        elif prediction:
            said.setdefault(prompt_id, given.outputs[row].in_lines if keeps_lines else prediction)
    texts = [said.get(prompt_id) for prompt_id in prompts.ids]
    _require_a_whole_example(texts, given.name, prompts)
    times = Counter(prompt_id for prompt_id, _ in given.rows)
    found = {
        "missing ids": len(known - times.keys()),
        "blank predictions": len(known & times.keys() - said.keys() - errors),
        "error messages in place of answers, which count as missing": len(errors - said.keys()),
        "ids of another test, which are ignored": len(times.keys() - known),
        "repeated ids, whose first answer counts": sum(times[prompt_id] > 1 for prompt_id in known),
    }
    notes += [f"{given.name} has {what}: {count:,}." for what, count in found.items() if count]
    if given.guessed_column:
        notes.append(f"The predictions of {given.name} were read from the column '{given.guessed_column}'.")
    return Answers(texts, tuple(notes))


def _is_failed_call(text: str, prompt: AskedPrompt) -> bool:
    """An error's message, unless the prompt or its right answer has those words."""
    return is_error_message(text) and text.casefold().rstrip(".") not in f"{prompt.fields} {prompt.right}".casefold()


def _by_another_column(given: Predictions, prompts: Prompts) -> Predictions:
    """One that holds prompts' ids under any name, or else the rows' numbers in another order."""
    columns = {name: values for name, values in other_columns(given).items() if any(map(_ID.fullmatch, values))}
    if not columns and not given.has_ids and len(given.rows) == len(prompts.ids):
        columns = {
            name: [prompts.ids[row] for row in rows]
            for name, values in shuffled_row_numbers(given).items()
            if (rows := counted_rows(values))
        }
    return with_ids_from(given, columns) if columns else given


def _in_order(given: Predictions, prompts: Prompts) -> Predictions:
    if len(given.rows) != len(prompts.ids):
        raise InputError(
            f"{given.name} has no ids and {len(given.rows):,} rows, but there are {len(prompts.ids):,} prompts. "
            "Give each prediction the id of its prompt."
        )
    records = [output.cells.get("record") for output in given.outputs]
    asked = [str(prompt.record) for prompt in prompts.asked]
    if records != asked and Counter(records) == Counter(asked):
        raise InputError(
            f"{given.name} has no ids, and by its column 'record' the rows are not in the order of the prompts. "
            "Give each prediction the id of its prompt."
        )
    return replace(
        given, rows=[(prompt_id, text) for prompt_id, (_, text) in zip(prompts.ids, given.rows, strict=True)]
    )


def _why_unmatched(given: Predictions, prompts: Prompts) -> str:
    first, size = given.rows[0][0], prompts.examples
    theirs = _ID.fullmatch(first)
    if theirs is None:
        return (
            f"No id in {given.name} is a prompt's. It starts with '{first[:60]}', and the prompts with "
            f"'{prompts.ids[0]}'. Give each prediction the id of its prompt."
        )
    if theirs["test"] != prompts.test:
        differs = f"they are of {_TESTS[theirs['test']]}, and this test is of {_TESTS[prompts.test]}"
    elif int(theirs["size"]) != size:
        differs = f"they have {int(theirs['size']):,} examples, and this test has {size:,}"
    else:
        differs = "their texts differ from this test's"
    return (
        f"{given.name} answers other prompts: {differs}. Use the corpus and the settings that the prompts were "
        "written with, or write the prompts again."
    )


def _require_a_whole_example(texts: Sequence[str | None], name: str, prompts: Prompts) -> None:
    unanswered = {prompt.example for prompt, text in zip(prompts.asked, texts, strict=True) if text is None}
    if len(unanswered) == prompts.examples:
        answered = sum(text is not None for text in texts)
        raise InputError(
            f"{name} answers {answered:,} of the {len(texts):,} prompts, and no example at all of its positions, so "
            "there is nothing to compare. Get answers to the rest."
        )
