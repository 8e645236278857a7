"""A corpus's multiple-choice questions as grounded examples, whose units are the options."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from zoe.core.prompted import ChoiceQuestion
from zoe.core.records import GroundedExample, Record, Skipped, Span
from zoe.corpora.columns.remembering import remembered
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.questions import questions_in
from zoe.text.anchors import anchoring


def lettered_example(question: ChoiceQuestion) -> GroundedExample:
    """The letters are the frame, and the target cites the right one, so it follows its option."""
    letters = question.letters
    return replace(
        _example(question, [f"{letter}. " for letter in letters]),
        question=question.question,
        passage=question.passage,
        references=(letters[question.answer],),
        slot_names=letters,
        citing=((question.answer,),),
        option_labels=question.labels or letters,
    )


def candidate_example(question: ChoiceQuestion) -> GroundedExample:
    """The target is the right option's text."""
    return _example(question, [""] * len(question.options))


def _example(question: ChoiceQuestion, labels: Sequence[str]) -> GroundedExample:
    document, units = "", list[Span]()
    for label, option in zip(labels, question.options, strict=True):
        document += f"\n{label}" if units else label
        units.append(Span(len(document), len(document) + len(option)))
        document += option
    anchors = anchoring(question.options)
    return GroundedExample(
        id=question.id,
        split=question.split,
        group=question.group,
        document=document,
        units=tuple(units),
        question="\n".join(filter(None, (question.passage, question.question))),
        references=(question.options[question.answer],),
        evidence=units[question.answer],
        fixed_units=tuple(range(len(units)) if anchors.is_frozen else sorted(anchors.fixed)),
        annotator=question.annotator,
    )


def as_grounded(corpus: Corpus) -> Corpus:
    """A table of questions as a corpus of candidates, as MuTual is. Any other corpus stays as it is."""
    return _as_candidates(corpus) if corpus.holds(ChoiceQuestion) else corpus


@remembered
def _as_candidates(corpus: Corpus) -> Corpus:
    def read() -> Iterator[Record | Skipped]:
        for question in questions_in(replace(corpus, split=None) if corpus.split else corpus):
            yield question if isinstance(question, Skipped) else candidate_example(question)

    profile = replace(corpus.profile, kind="grounded", task="cqa", unit="candidate")
    # With its entry, a corpus of the catalogue would be judged by the paper's place, and not by its peak.
    return replace(corpus, profile=profile, read=read, entry=None, known_partial=corpus.source.partial)
