"""Which example each prediction answers: by its id, by its question, or by its place."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.corpora.predictions import Predictions
from zoe.corpora.predictions.outputs import ModelOutput
from zoe.experiments.score.order import RowRange, by_number, by_order, row_numbers

_MOSTLY = 0.9
_TELLING = 20  # letters and digits. A shorter question may turn up in any text.
_ROWS_SEARCHED = 30


def matched_ids(written: Iterable[str], examples: Sequence[GroundedExample]) -> dict[str, str]:
    """An id as it is written comes first. Else `7.0` is `007`, where no other example's id is that number too."""
    ids, written = {example.id for example in examples}, list(dict.fromkeys(written))

    def match(names: Mapping[str, str]) -> dict[str, str]:
        times = Counter(map(_as_number, names))
        loose = {_as_number(name): example_id for name, example_id in names.items() if times[_as_number(name)] == 1}
        found = {name: names.get(name) or loose.get(_as_number(name)) for name in written}
        return {name: example_id for name, example_id in found.items() if example_id}

    exact = match({example_id: example_id for example_id in ids})
    # Where each split counts from 0, a corpus calls the later splits' examples `0~2`, and a model's file does not.
    unnumbered = {re.sub(r"~\d+$", "", example_id): example_id for example_id in ids}
    restarted = match(unnumbered) if len(unnumbered) == len(ids) else {}
    return restarted if len(restarted) > len(exact) and len(restarted) >= _MOSTLY * len(written) else exact


def _as_number(example_id: str) -> str:
    """A spreadsheet drops leading zeros, and pandas writes 1 as 1.0 once a cell of its column is blank."""
    number = re.fullmatch(r"0*(\d+)(?:\.0+)?", example_id)
    return number[1] if number else example_id


def with_example_ids(
    given: Predictions, examples: Sequence[GroundedExample], ranges: Callable[[], Sequence[RowRange]]
) -> Predictions:
    """The same, where its ids are the examples' own. Else with those in their place, and a note on how."""
    outputs = given.outputs or tuple(ModelOutput(id=name, text=text, file=given.name) for name, text in given.rows)
    given, by_id = replace(given, outputs=outputs), {example.id: example for example in examples}
    known = matched_ids((output.id for output in outputs), examples) if given.has_ids else {}
    asked = _by_question(outputs, examples)
    has_questions = 2 * sum(map(bool, asked)) > min(len(outputs), len(examples))
    by_question = f"The predictions in {given.name} were matched to the examples by their questions."
    if known:
        pairs = [(output, by_id[known[output.id]]) for output in outputs if output.id in known]
        if has_questions and sum(not _asks(*pair) for pair in pairs) > (1 - _MOSTLY) * len(pairs):
            return _renamed(given, asked, [f"{by_question} Its ids belong to other questions."])
        _refuse_a_shift(given, known, examples)
        return given
    try:
        placed = _by_place(given, examples, ranges())
    except InputError:
        if has_questions:
            return _renamed(given, asked, [by_question])
        if not given.has_ids and outputs[0].has_question:
            _refuse_other_questions(given, outputs[0])
        raise
    if placed is None:
        return _renamed(given, asked, [by_question]) if has_questions else given
    ids, notes = placed
    pairs = [(output, by_id[name]) for output, name in zip(outputs, ids, strict=True) if name in by_id]
    astray = [output for output, example in pairs if not _asks(output, example)]
    if not astray:
        return _renamed(given, ids, [*notes, "The questions in the file confirm that."])
    if has_questions:
        return _renamed(given, asked, [by_question])
    if _quotes_any(astray, examples) or (outputs[0].has_question and 2 * len(astray) > len(pairs)):
        _refuse_other_questions(given, astray[0])
    return _renamed(given, ids, [*notes, "Nothing in the file confirms that order."])


def _by_place(
    given: Predictions, examples: Sequence[GroundedExample], ranges: Sequence[RowRange]
) -> tuple[list[str], list[str]] | None:
    """None where the file has ids that are no row numbers."""
    files = [list(outputs) for _, outputs in groupby(given.outputs, key=lambda output: output.file)]
    lacks_ids = all(re.search(r"-\d+$", example.id) for example in examples)
    is_a_corpus = bool(ranges) and not ranges[0].is_a_sample
    found: list[tuple[list[str], str]] = []
    if not given.has_ids:
        found = [by_order(outputs, ranges) for outputs in files]
    else:
        all_numbers = row_numbers(given.outputs)
        if all_numbers is None:
            return None
        # Each subject's file may count from the start, but a batch's errors are in a second file of the same count.
        starts_again = len(files) > 1 and len(set(all_numbers)) < _MOSTLY * len(all_numbers)
        by_file = (
            {outputs[0].file: row_numbers(outputs) for outputs in files} if starts_again else {given.name: all_numbers}
        )
        for name, numbers in by_file.items():
            if numbers is None:
                return None
            found.append(by_number(numbers, name, ranges, may_be_partial=lacks_ids and is_a_corpus))
    notes = [note for _, note in found]
    if len(notes) > 1:
        notes = [f"{notes[0]} So were those of {len(notes) - 1:,} more files."]
    return [name for ids, _ in found for name in ids], notes


def _renamed(given: Predictions, ids: Sequence[str], notes: Sequence[str]) -> Predictions:
    """A row that answers no example keeps a name by which the person finds it."""
    outputs = tuple(
        replace(output, id=name or f"row {number} of the file")
        for number, (output, name) in enumerate(zip(given.outputs, ids, strict=True), start=1)
    )
    rows = [(output.id, output.text) for output in outputs]
    return replace(given, rows=rows, outputs=outputs, has_ids=True, notes=(*given.notes, " ".join(notes)))


def bare(text: str) -> str:
    """Harnesses change spaces, case and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _question_of(example: GroundedExample) -> str:
    return bare(example.question or example.passage or example.document)


def _asks(output: ModelOutput, example: GroundedExample) -> bool:
    """Questions such as "Which is true?" recur, so any options must be the same too."""
    if not output.beside:
        return False
    return _question_of(example) in bare(" ".join(output.beside)) and not _has_other_options(output, example)


def _has_other_options(output: ModelOutput, example: GroundedExample) -> bool:
    """Options of one character may be the labels of others."""
    shown = set(map(bare, output.options))
    if not example.is_multiple_choice or all(len(option) < 2 for option in shown):
        return False
    return not any(option in text for option in map(bare, example.unit_texts) for text in shown)


def _by_question(outputs: Sequence[ModelOutput], examples: Sequence[GroundedExample]) -> list[str]:
    """For each row the id of the example whose question it holds, or an empty one."""
    if not any(output.beside for output in outputs):
        return [""] * len(outputs)
    asking = defaultdict(list)
    for example in examples:
        asking[_question_of(example)].append(example)
    asking.pop("", None)
    fitting = []
    for output in outputs:
        found = [example for text in sorted(set(map(bare, output.beside))) for example in asking.get(text, ())]
        fitting.append(_best_fitting([example for example in found if not _has_other_options(output, example)], output))
    # Of a question's copies, the next that is free, in the split that the other rows answer.
    splits = Counter(copies[0].split for copies in fitting if len(copies) == 1)
    ids, taken = [], set[str]()
    for copies in fitting:
        ranked = sorted(copies, key=lambda example: (-splits[example.split], example.id in taken))
        ids.append(ranked[0].id if ranked else "")
        taken.add(ids[-1])
    return ids


def _best_fitting(found: list[GroundedExample], output: ModelOutput) -> list[GroundedExample]:
    """Of examples with one question, those whose other texts the row has too. None, if they differ even so."""
    if len(found) < 2:
        return found
    texts = {*output.beside, *map(bare, output.beside)}

    def parts(example: GroundedExample) -> tuple[str, ...]:
        return example.question, example.passage, example.document, *example.unit_texts

    fits = [sum((part in texts) + (bare(part) in texts) for part in parts(example) if part) for example in found]
    best = [example for example, fit in zip(found, fits, strict=True) if fit == max(fits)]
    return best if len(set(map(parts, best))) == 1 else []


def _quotes_any(outputs: Sequence[ModelOutput], examples: Sequence[GroundedExample]) -> bool:
    """Whether whole prompts hold other examples' questions."""
    prompts = [bare(" ".join(output.beside)) for output in outputs[:_ROWS_SEARCHED] if output.beside]
    questions = [question for question in map(_question_of, examples) if len(question) >= _TELLING] if prompts else []
    return any(question in prompt for prompt in prompts for question in questions)


def _refuse_other_questions(given: Predictions, output: ModelOutput) -> None:
    text = " ".join(max(output.beside, key=len, default="").split())
    raise InputError(
        f"The questions in {given.name} are not the test set's, or not in its order: one row has '{text[:80]}'. "
        "Score it against the corpus that it answers, or give each prediction its example's id."
    )


def _refuse_a_shift(given: Predictions, known: Mapping[str, str], examples: Sequence[GroundedExample]) -> None:
    """Row numbers from 0 nearly all match ids from 1, and each the wrong one."""
    written, ids = {_as_number(name) for name, _ in given.rows}, {_as_number(example.id) for example in examples}
    if len(known) < 2 or not all(name.isdecimal() and len(name) < 10 for name in written | ids):
        return
    theirs, ours = set(map(int, written)), set(map(int, ids))
    is_early = 0 in theirs - ours and {number + 1 for number in theirs} <= ours and max(ours) not in theirs
    counts_the_rows = min(theirs) < 2 and max(theirs) - min(theirs) + 1 == len(theirs) == len(ours)
    if is_early or (counts_the_rows and theirs != ours):
        raise InputError(
            f"The ids in {given.name} run from {min(theirs)} to {max(theirs)}, and the test set's from {min(ours)} to "
            f"{max(ours)}, so they may be row numbers. Give the test set's own ids, or leave the ids out."
        )
