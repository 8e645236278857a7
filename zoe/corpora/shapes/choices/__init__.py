"""Tables of multiple-choice questions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import sqrt

from zoe.core.prompted import ChoiceQuestion
from zoe.corpora.mapping.clues import Clues, ColumnRole, Groups, first_group
from zoe.corpora.mapping.column_names import likeliest, plain_name
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.mapping.shape import Meanings, RecordKind, TableShape, most_common
from zoe.corpora.mapping.unread import OPTIONS, is_long, unread_columns
from zoe.corpora.reading import Hints, Profile, Reading
from zoe.corpora.shapes.choices import matcher, names
from zoe.corpora.shapes.choices.reader import STYLES, read


def _preview(question: ChoiceQuestion) -> dict[str, str]:
    labels = question.labels or question.letters
    options = [f"({label}) {option}" for label, option in zip(labels, question.options, strict=True)]
    shown = {"Passage": question.passage, "Question": question.question}
    return shown | {"Options": " ".join(options), "Answer": options[question.answer]}


def _counts(questions: Iterable[ChoiceQuestion], profile: Profile) -> dict[str, str]:
    sizes = Counter(len(question.options) for question in questions)
    return {"Questions": most_common(Counter({f"with {size} options": count for size, count in sizes.items()}))}


def _unread(tables: Sequence[MappedTable], reading: Reading, hints: Hints) -> Iterator[str]:
    if _has_a_favoured_label(reading):
        yield "the labels of its options, which are not in order"
    for source in tables:
        clues = Clues(source.table)
        left_out = hints.columns.get("ignore", "").split(",")
        free = [name for name in replace(source, ignored=left_out).free if clues.cells(name)]
        yield from (f"the options in '{name}'" for name in free if names.LISTS[1].fullmatch(plain_name(name)))
        yield from (f"the passages in '{name}'" for name in likeliest("passages", free) if is_long(clues, name))
        if hints.columns.keys().isdisjoint(("answer", *STYLES)):
            yield from (f"the other answers in '{name}'" for name in matcher.rival_answers(source, free))
        # The options' own columns may be called as compared responses are.
        others = replace(source.table, columns=tuple(free))
        yield from (phrase for phrase in unread_columns(MappedTable(others, {})) if phrase != OPTIONS)


def _has_a_favoured_label(reading: Reading) -> bool:
    """The audit counts places. Where labels don't follow those, one may be right too often in any place."""
    questions = (record for record in reading.records() if isinstance(record, ChoiceQuestion))
    unsorted = [question for question in questions if question.labels and not _are_sorted(question.labels)]
    right = Counter(question.labels[question.answer] for question in unsorted)
    by_chance = sum(1 / len(question.options) for question in unsorted)
    return max(right.values(), default=0) > by_chance + 3 * sqrt(by_chance)


@lru_cache(maxsize=256)
def _are_sorted(labels: tuple[str, ...]) -> bool:
    return list(labels) == sorted(labels, key=lambda label: (len(label), label))


QUESTIONS = RecordKind(
    name="choices",
    record=ChoiceQuestion,
    description="multiple-choice questions",
    preview=_preview,
    counts=_counts,
    unread=_unread,
)


def _choose_question(clues: Clues, named: Groups, free: Sequence[str]) -> list[str]:
    return first_group(named) or [name for name in free if plain_name(names.without_remark(name)) == "question"]


_MEANINGS = ("Counted from 0", "Counted from 1", "The option's text", "The option's label")

# The matcher finds the options and the answer by their cells, and by more names than these.
_ROLES = {
    "options": ColumnRole(
        "options choices endings choices.text question.choices mc1_targets.choices",
        choose=lambda clues, named, free: [],
        in_objects=True,
        takes_several=True,
    ),
    "answer": ColumnRole("answer answer_key correct_answer", choose=lambda clues, named, free: [], is_prominent=True),
    "question": ColumnRole(
        "question question.stem question_stem question_text qtext | query stem | prompt input inputs | instruction"
        " | problem goal startphrase ctx sentence frage pregunta pergunta domanda вопрос 问题 题目 题干 問題"
        " | text premise | context article passage",
        choose=_choose_question,
        is_prominent=True,
    ),
    "document": ColumnRole(
        "passage context article document story paragraph flores_passage | support premise",
        first_will_do=True,
        is_prominent=True,
    ),
    **{role: ColumnRole("") for role in STYLES},
}

SHAPES = {
    "choices": TableShape(
        "One row a multiple-choice question",
        "A question, its options and the right one",
        read,
        records=QUESTIONS,
        match=matcher.match,
        required=matcher.ROLES[:1],
        optional=matcher.ROLES[1:],
        column_roles=_ROLES,
        before=("passages",),
        also_needs=matcher.also_needs,
        meanings=Meanings("answer", "Answers are", dict(zip(STYLES, _MEANINGS, strict=True))),
    )
}
