"""Propose varied wording for a guideline's sentences."""

from collections.abc import Sequence
from itertools import cycle

from zoe.finding import Row
from zoe.perturb.edits import edited
from zoe.perturb.rewrite import Rewriter
from zoe.records import LabelledText


def varied_sentences(sentences: Sequence[str], words: Sequence[Row]) -> list[Row]:
    """Each word takes turns with its alternatives. The rows are the sentences that change."""
    texts = list(sentences)
    for row in (row for row in words if row["alternatives"] and row["part_of_speech"]):
        records = [LabelledText(id=str(number), split="", group="", text=text) for number, text in enumerate(texts)]
        rewriter, phrases = Rewriter(records, row["word"], row["part_of_speech"]), cycle([None, *row["alternatives"]])
        texts = [
            edited(text, rewriter.edits(text, [(use, phrase) for use in uses if (phrase := next(phrases))])[0])
            for text, (uses,) in zip(texts, rewriter.uses, strict=True)
        ]
    return [{"sentence": old, "proposal": new} for old, new in zip(sentences, texts, strict=True) if new != old]
