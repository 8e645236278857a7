"""Signs that a table holds several passages for each question, though each row is read as one text."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

from zoe.corpora.column_names import likeliest, plain_name
from zoe.corpora.passage_lists import passage_text
from zoe.corpora.shapes.clues import Clues
from zoe.corpora.shapes.rows import as_list, as_text

_MANY = 0.2


def has_a_row_a_passage(clues: Clues, columns: Mapping[str, str]) -> bool:
    """Questions return with other texts, and without other answers. One that is put to many documents has many."""
    if "document" in columns:
        question, text, fewest = columns.get("question"), columns["document"], 2
    else:  # QNLI has two sentences for a question, in no order
        question, text, fewest = columns.get("text"), columns.get("text_pair", ""), 3
        if not (question and (likeliest("question", [question]) or clues.holds_questions(question))):
            question, text = next(iter(likeliest("question", clues.table.columns)), None), columns.get("text", "")
    if not question or not text or "speaker" in columns:
        return False
    asked: dict[str, dict[str, str]] = defaultdict(dict)
    for row in clues.table.sample:
        answer = as_text(row.cells.get(columns.get("target", ""))).strip()
        asked[as_text(row.cells.get(question))][as_text(row.cells.get(text))] = answer
    lists = [list(answers.values()) for answers in asked.values() if len(answers) >= fewest]
    lists = [answers for answers in lists if len(set(answers) - {""}) < 2 or 2 * answers.count("") >= len(answers)]
    return len(lists) > 1 and sum(map(len, lists)) > _MANY * len(clues.table.sample)


def passage_columns(clues: Clues, columns: Mapping[str, str], free: Sequence[str]) -> list[str]:
    """Those beside a question's document with more texts like it, or with a list of texts that it was taken from."""
    if not columns.keys() >= {"document", "question"} or not clues.cells(columns["document"]):
        return []
    if listed := [name for name in free if _lists_passages(clues, columns, name)]:
        return listed
    length = median(map(len, clues.texts(columns["document"])))
    prose = [name for name in free if clues.is_prose(name)]
    alike = [name for name in prose if 2 / 3 < median(map(len, clues.texts(name))) / length < 3 / 2]
    numbered = [name for name in prose if _stem(name) == _stem(columns["document"])]
    return numbered or (alike if len(alike) > 1 else [])


def _stem(column: str) -> str:
    return re.sub(r"[\W\d]+", "", plain_name(column))


def _lists_passages(clues: Clues, columns: Mapping[str, str], column: str) -> bool:
    """Not so a list of the document's own sentences, of other answers or of earlier turns."""
    found = 0
    for row in clues.table.sample:
        texts = [passage_text(item).strip() for item in as_list(row.cells.get(column)) or ()]
        document, answer = (as_text(row.cells.get(columns.get(role, ""))).strip() for role in ("document", "target"))
        holds_gold = any(
            (document and document in text) or (answer and answer in text and 2 * len(text) > len(document))
            for text in texts
        )
        found += holds_gold and any(2 * len(text) > len(document) and text not in document for text in texts)
    return found > _MANY * len(clues.table.sample) and any(len(as_list(cell) or ()) > 1 for cell in clues.cells(column))
