"""Whether a table holds multiple-choice questions, and in which columns."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from statistics import median
from typing import NamedTuple

from zoe.corpora.files.table import SourceTable
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.column_names import columns_in, plain_name
from zoe.corpora.mapping.rows import MappedTable, as_list
from zoe.corpora.mapping.shape import ANY_TABLE, Fit, Header, ShapeClaim
from zoe.corpora.shapes.choices import names
from zoe.corpora.shapes.choices.keys import SEVERAL, WITHHELD, AnswerStyle, key_in
from zoe.corpora.shapes.choices.reader import STYLES, QuestionDraft, QuestionTable

ROLES = ("options", "question", "answer", "document", *STYLES, *ANY_TABLE)

_MARKING = {"options", "answer", *STYLES}
_READINGS = (AnswerStyle(0), AnswerStyle(1), AnswerStyle(is_text=True))
_FEWEST_TO_COMPARE = 10
_CHAT_PROMPTS = ("prompt", "instruction")


class _Fitting(NamedTuple):
    """How well a column's cells name the options. Of two, the greater is the better answer."""

    share: float
    certainty: int  # a letter leaves less doubt than a text, and a text less than a number
    is_key: bool


def match(header: Header) -> ShapeClaim | None:
    is_named = bool(header.named & _MARKING)
    if not is_named and ("options" in header.said or header.named - set(ROLES) or _is_a_log(header)):
        return None
    best: ShapeClaim | None = None
    for columns in _guesses(header):
        claim = _claim(header, columns, is_named=is_named)
        if claim and claim.fit == Fit.CERTAIN:
            return claim
        best = best or claim
    return best or (ShapeClaim(Fit.CERTAIN, _said_answer(header)) if is_named else None)


def also_needs(header: Header, columns: Mapping[str, str]) -> Iterator[str]:
    if "question" not in header.said:
        yield "question"
    if "answer" not in header.said and header.clues.table.split != "test":  # whose answers are often withheld
        yield "answer"


def rival_answers(source: MappedTable, free: Sequence[str]) -> Iterator[str]:
    """The columns that could hold the right answers too, and name other options than the one that is read."""
    clues = Clues(source.table)

    def readings(answer: str) -> list[list[int | str]]:
        reader = QuestionTable(MappedTable(source.table, {**source.columns, "answer": answer}), is_a_trial=True)
        drafts = [reader.draft(row.cells) for row in source.table.sample]
        return [[style.position(*draft[:3]) for draft in drafts] for style in _READINGS]

    for name in free if "answer" in source.columns else ():
        is_single = names.ANSWERS.fullmatch(plain_name(name)) and not any(map(as_list, clues.cells(name)))
        if is_single and _names_options(clues, {**source.columns, "answer": name}):
            both = product(readings(source.columns["answer"]), readings(name))
            if not any(_agree(ours, theirs) for ours, theirs in both):
                yield name


def _agree(ours: Sequence[int | str], theirs: Sequence[int | str]) -> bool:
    given = [pair for pair in zip(ours, theirs, strict=True) if WITHHELD not in pair]
    return most([isinstance(place, int) and place == other for place, other in given], 0.9)


def _is_a_log(header: Header) -> bool:
    """Its options are a bot's buttons."""
    return bool(header.candidates("speaker") and header.candidates("dialogue"))


def _said_answer(header: Header) -> dict[str, str]:
    column = next(filter(None, map(header.said.get, ("answer", *STYLES))), None)
    return {"answer": column} if column else {}


def _guesses(header: Header) -> Iterator[dict[str, str]]:
    """The columns of the question and its options, the likeliest first."""
    table, questions = header.clues.table, header.candidates("question")
    unnamed = [] if header.clues.controls else header.clues.unnamed(header.free)
    if unnamed and not questions and set(table.columns) == set(map(str, range(1, len(table.columns) + 1))):
        yield from _without_names(header, unnamed)
        return
    question = {"question": questions[0]} if len(questions) == 1 else {}
    for options in [header.said["options"]] if header.said.get("options") else _option_columns(header):
        yield {"options": options, **question}
    if not header.said.get("options") and not header.candidates("passages"):
        texts = dict.fromkeys([*questions, *(name for name in header.free if plain_name(name) in ("input", "text"))])
        yield from ({"options": text, "question": text} for text in texts)


def _without_names(header: Header, columns: Sequence[str]) -> Iterator[dict[str, str]]:
    """As in MMLU: the question, its options, and the answer. An id or a passage may come first, and a subject last."""
    clues = header.clues
    filled = [column for column in columns if clues.cells(column)]
    lettered = [
        column
        for column in filled
        if most([len(text.strip("()")) == 1 and not text.isdigit() for text in clues.texts(column)], 0.8)
    ]
    answer = _said_answer(header) or {"answer": [*columns, *filled, *lettered][-1]}
    rest = [column for column in filled if int(column) < int(answer["answer"])] or filled
    while rest and not any(" " in text or not text.isascii() for text in clues.texts(rest[0])):
        rest.pop(0)
    passage = {}
    if len(rest) > 3 and _is_unlike_the_options(clues, rest[1], rest[2:]):
        passage, rest = {"document": rest[0]} if clues.is_prose(rest[0]) else {}, rest[1:]
    if rest and (header.said.get("options") or len(rest) != 2):
        options = header.said.get("options") or ",".join(rest[1:] or rest)
        guessed = {"question": rest[0], "options": options, **answer, **passage}
        yield {role: column for role, column in guessed.items() if header.said.get(role) != ""}


def _is_unlike_the_options(clues: Clues, column: str, options: Sequence[str]) -> bool:
    """To take a question for the first option would shift every answer by one."""
    if clues.holds_questions(column) and not clues.holds_questions(options[0]):
        return True
    length, *others = (median(map(len, clues.texts(name))) for name in (column, *options))
    return len(clues.table.sample) >= _FEWEST_TO_COMPARE and length > 2 * max(others) + 10


def _option_columns(header: Header) -> Iterator[str]:
    free = [column for column in header.free if column not in header.clues.controls]
    for pattern in names.LISTS:
        listed = (column for column in free if pattern.fullmatch(plain_name(column)))
        yield from (column for column in listed if header.clues.suits(header.column_roles["options"], column))
    sets = names.counted_sets(free)
    for pattern in names.STEMS:
        stems = (stem for stem in sets if pattern.fullmatch(stem.rstrip(".")) or pattern.fullmatch(stem))
        yield from (",".join(sets[stem]) for stem in stems)


def _claim(header: Header, columns: dict[str, str], *, is_named: bool) -> ShapeClaim | None:
    table = header.clues.table
    reader = QuestionTable(MappedTable(table, columns), is_a_trial=True)
    drafts = [reader.draft(row.cells) for row in table.sample]
    fewest = 2 if reader.has_order else 1
    has_options = most([len(draft.options) >= fewest and any(draft.options) for draft in drafts])
    if not header.said.get("options") and not has_options:
        return None
    fittings = {name: _fitting(table, {**columns, "answer": name}) for name in _answers(header, columns, reader)}
    answer = max(fittings, key=lambda name: (fittings[name], names.says_right(name)), default=None)
    if answer and (_said_answer(header) or _is_convincing(reader, drafts, answer, fittings[answer])):
        has_question = is_named or "question" in columns or not header.candidates("messages")
        return ShapeClaim(Fit.CERTAIN, {**columns, "answer": answer}) if has_question else None
    usual = [name for name in fittings if names.ANSWERS.fullmatch(plain_name(name))]
    if is_named:
        return ShapeClaim(Fit.CERTAIN, columns | ({"answer": usual[0]} if usual else {}))
    first = reader.layout.columns[0]
    if "question" not in columns or "answer" in columns or names.may_be_references(first):
        return None
    is_withheld = all(_is_withheld(table, {**columns, "answer": name}) for name in usual)
    columns |= {"answer": usual[0]} if usual else {}
    if is_withheld and table.split == "test" and (usual or not header.candidates("target")):
        return ShapeClaim(Fit.CERTAIN, columns)
    # No other shape could use it, and this one can say what is wrong with the answers.
    is_unclaimed = not reader.layout.is_in_question and not header.found & {"text", "document", "response", "messages"}
    has_answers = any(role == "target" or role.startswith("evidence") for role in header.found)
    return ShapeClaim(Fit.USUAL if has_answers else Fit.MARKED, columns) if is_unclaimed else None


def _answers(header: Header, columns: Mapping[str, str], reader: QuestionTable) -> list[str]:
    """The columns that may hold the answer, those with a usual name first."""
    if "answer" in columns or "answer" in header.said or _said_answer(header):
        return list(filter(None, [columns.get("answer") or _said_answer(header).get("answer")]))
    taken = {columns.get("question"), reader.layout.label_column, *columns_in(columns["options"], header.free)}
    free = [column for column in header.free if column not in taken]
    usual = [column for column in free if names.ANSWERS.fullmatch(plain_name(names.without_remark(column)))]
    if any(reader.layout.offered(row.cells).flagged for row in header.clues.table.sample[:20]):
        usual.append(columns["options"])
    is_a_chat = reader.layout.is_in_question and (
        plain_name(columns["question"]) in _CHAT_PROMPTS or "instruction" in map(plain_name, free)
    )
    replies = [column for column in free if names.REPLIES.fullmatch(plain_name(column))]
    if is_a_chat and replies:  # it stays one, and its questions are found in its turns
        return []
    return usual or replies or _answers_by_their_cells(header.clues, columns, reader, free)


def _answers_by_their_cells(
    clues: Clues, columns: Mapping[str, str], reader: QuestionTable, free: Sequence[str]
) -> list[str]:
    """The only column of the options' letters. Numbers may be anything, so their name must say "right"."""
    if not reader.has_order:
        return []
    lettered = [
        name
        for name in free
        if most([len(text) == 1 and text.isalpha() for text in clues.texts(name)], 0.8)
        and len(set(clues.texts(name))) > 2
        and not (reader.layout.is_in_question or names.says_another_letter(name))
    ]
    for likely in (filter(names.says_right, free), lettered):
        fitting = [name for name in likely if _names_options(clues, {**columns, "answer": name})]
        if len(fitting) == 1:
            return fitting
    return []


def _names_options(clues: Clues, columns: Mapping[str, str]) -> bool:
    """A 0 or a 1 says whether a model was right."""
    is_a_flag = set(clues.texts(columns["answer"])) <= {"0", "1", "True", "False", "true", "false"}
    return not is_a_flag and _fitting(clues.table, columns).share >= 0.9


def _fitting(table: SourceTable, columns: Mapping[str, str]) -> _Fitting:
    reader = QuestionTable(MappedTable(table, columns), is_a_trial=True)
    drafts = [draft for row in table.sample if len((draft := reader.draft(row.cells)).options) > 1]
    found = [{style.position(*draft[:3]) for style in _READINGS} for draft in drafts]
    found = [positions for positions in found if positions != {WITHHELD}]
    fitting = sum(any(isinstance(place, int) or place == SEVERAL for place in positions) for positions in found)
    keys = [
        key_in(draft.answer) for draft in drafts if isinstance(draft.answer, str) and draft.answer not in draft.options
    ]
    is_key = 2 * len(list(filter(None, keys))) > len(found)
    are_letters = is_key and most([key.name.isalpha() for key in keys if key])
    certainty = 2 if are_letters else 0 if is_key else 1
    return _Fitting(round(fitting / max(len(found), 1), 1), certainty, is_key)


def _is_convincing(reader: QuestionTable, drafts: Sequence[QuestionDraft], answer: str, fitting: _Fitting) -> bool:
    layout, name = reader.layout, plain_name(answer)
    if fitting.share <= 0.5:
        return False
    if "answer" in reader.source.columns:  # only its place says what it is, and a rating is a number too
        return fitting.share >= 0.9 and (fitting.certainty > 0 or len(layout.columns) > 2)
    if names.may_be_references(layout.columns[0]) and answer not in layout.columns:
        return fitting.is_key or "correct" in name
    if layout.is_in_question and fitting.certainty == 0 and name.startswith("label"):  # steps, with a rating
        return most([draft.labels[:1] == ("A",) or "?" in draft.question for draft in drafts])
    return not layout.is_in_question or most([draft.question for draft in drafts])


def _is_withheld(table: SourceTable, columns: Mapping[str, str]) -> bool:
    reader = QuestionTable(MappedTable(table, columns), is_a_trial=True)
    return all(AnswerStyle().position(*reader.draft(row.cells)[:3]) == WITHHELD for row in table.sample)
