"""Prodigy's exports, in which `answer` says whether the annotator accepted a task's label."""

from zoe.corpora.files.table import Table, text_of

ANSWER = "answer"
CHOICES = "accept"


def is_prodigy_export(table: Table) -> bool:
    if not {"text", ANSWER} <= set(table.columns):
        return False
    answers = {text_of(row.cells.get(ANSWER)) for row in table.sample} - {""}
    return bool(answers) and answers <= {"accept", "reject", "ignore"}
