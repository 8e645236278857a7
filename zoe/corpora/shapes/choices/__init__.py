"""Tables of multiple-choice questions."""

from collections.abc import Sequence

from zoe.core.prompted import ChoiceQuestion
from zoe.corpora.mapping.clues import ColumnRole
from zoe.corpora.mapping.rows import MappedTable, as_list, rows_of
from zoe.corpora.mapping.shape import ANY_TABLE, Fit, RecordKind, ShapeClaim, TableShape
from zoe.corpora.mapping.traces import RowTrace
from zoe.corpora.reading import Hints, Profile, Reading

QUESTIONS = RecordKind(
    name="choices",
    record=ChoiceQuestion,
    description="multiple-choice questions",
    preview=lambda question: {"Question": question.question, "Answer": question.options[question.answer]},
)


def read(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    records = [
        ChoiceQuestion(
            id=row.id,
            split=row.split,
            group=row.text("question"),
            question=row.text("question"),
            options=tuple(text.strip() for text in as_list(row.cell("options")) or ()),
            answer=int(row.text("answer")),
            annotator=row.name("annotator"),
        )
        for row in rows_of(tables)
    ]
    return RowTrace.of_single_rows(tables, range(len(records))).behind(Reading(records.__iter__, Profile("choices")))


SHAPES = {
    "choices": TableShape(
        "One row a multiple-choice question",
        "A question, its options and the right one",
        read,
        records=QUESTIONS,
        match=lambda header: ShapeClaim(Fit.CERTAIN) if header.found >= {"options", "answer", "question"} else None,
        required=("question", "options", "answer"),
        optional=ANY_TABLE,
        column_roles={"options": ColumnRole("choices"), "answer": ColumnRole("answer")},
    )
}
