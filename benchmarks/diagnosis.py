"""Why ZOE gains nothing on a corpus: `python -m benchmarks.diagnosis [CORPUS...]`.

It varies the prompt, the threshold and α without the study's test documents, and scores on others that it holds out.
The scores go to `benchmarks/results/diagnosis-CORPUS.json`.
"""

from dataclasses import replace
from typing import Any

import zoe
from benchmarks.record import RESULTS, training_scores
from benchmarks.study import chosen, finished_runs
from zoe.corpora.corpus import Corpus
from zoe.corpora.labelled_view import labelled_texts
from zoe.experiments.splits import hold_out
from zoe.runs.arms import Arm
from zoe.store import cache, files
from zoe.store.spec import Settings

SIZES = {"train_size": 200, "dev_size": 8, "test_size": 250}
SENTENCE_PROMPT = (
    "Copy the sentence of the passage that answers the question.{history} Question: {question} Passage: {document}"
)
LABELS_PROMPT = "Premise: {document} Hypothesis: {question} Does the premise entail the hypothesis? Options: {labels}"
REPLY_PROMPT = "{question} Which of these is the most sensible reply? {options}"

Trials = dict[str, tuple[str, dict[str, Any]]]  # for each name, a method and its settings

_USUAL: Trials = {"BASE": ("base", {}), "FT": ("ft", {}), "ZOE": ("zoe", {}), "ZOE, α 0.5": ("zoe", {"alpha": 0.5})}
TRIALS: dict[str, Trials] = {
    "canard": {
        **_USUAL,
        "ZOE, α 0.5, threshold 0": ("zoe", {"alpha": 0.5, "threshold": 0}),
        "BASE, asked for the sentence": ("base", {"prompt": SENTENCE_PROMPT}),
    },
    "mutual": {
        **_USUAL,
        "ZOE, α 0.5, from flan-t5-base": ("zoe", {"alpha": 0.5, "responses_from": "google/flan-t5-base"}),
        "BASE, asked for a sensible reply": ("base", {"prompt": REPLY_PROMPT}),
    },
    "snli": {"BASE": ("base", {}), "BASE, asked for the label": ("base", {"prompt": LABELS_PROMPT})},
}


def without_test_documents(corpus: Corpus) -> Corpus:
    """What is left counts as a partial copy, so a plan holds out a part of it afresh."""
    examples: list[Any] = list(corpus.examples()) or list(labelled_texts(corpus))
    tested = {example.group for example in hold_out(examples, Settings().split_seed, corpus.source.partial)[0]}
    rest = [example for example in examples if example.group not in tested]
    return replace(corpus, digest=cache.key_of(corpus.digest, "dev"), read=lambda: iter(rest), known_partial=True)


def main() -> None:
    for name in chosen(TRIALS, __doc__):
        corpus = without_test_documents(zoe.load(name))
        arms = [
            Arm(label, tuple(finished_runs(f"{name}-dev", corpus, [method], SIZES | settings)))
            for label, (method, settings) in TRIALS[name].items()
        ]
        files.write_json(RESULTS / f"diagnosis-{name}.json", training_scores(arms))


if __name__ == "__main__":
    main()
