"""What the study of remedies trains. A part is one launch on a test bed, made once for each of its seeds."""

import json
from dataclasses import dataclass, field
from random import Random
from typing import Any

import zoe
from zoe.corpora.corpus import Corpus
from zoe.experiments.train.launch import DEMO_CORPUS, DEMO_SETTINGS
from zoe.methods import DEFAULT_METHODS
from zoe.store import files
from zoe.store.paths import home

SHARED = {"model": "google/flan-t5-small", "epochs": 1, "train_on": "biased", "dev_size": 96}
XQUAD = "xquad/xquad.en.sentences.json"
RETRIEVAL = "retrieval"
_PASSAGES = 4


@dataclass(frozen=True)
class Bed:
    corpus: str
    settings: dict[str, Any] = field(default_factory=dict)

    def open(self) -> Corpus:
        return _retrieval() if self.corpus == RETRIEVAL else zoe.load(self.corpus)


@dataclass(frozen=True)
class Part:
    bed: str
    methods: tuple[str, ...]
    seeds: tuple[int, ...] = (0, 1, 2)
    settings: dict[str, Any] = field(default_factory=dict)


_LONG = {"train_size": 128, "dev_size": 48, "test_size": 140}  # a document takes three or four times as long
BEDS = {
    "demo": Bed(DEMO_CORPUS, DEMO_SETTINGS.model_dump(exclude_unset=True)),
    "xquad": Bed(XQUAD, {"train_size": 200, "dev_size": 48}),
    "mutual": Bed("mutual", {"train_size": 256, "test_size": 240}),
    "snli": Bed("snli", {"test_size": 600}),
    "canard-cqa": Bed("canard", _LONG | {"train_size": 200, "test_size": 240}),
    "canard-cqg": Bed("canard", _LONG | {"task": "cqg"}),
    "doc2dial": Bed("doc2dial", _LONG | {"dev_size": 80}),  # its documents have many examples each
    "cnn_dailymail": Bed("cnn_dailymail", _LONG),
    "retrieval": Bed(
        RETRIEVAL,
        {
            "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
            "train_size": 112,
            "dev_size": 48,
            "test_size": 160,
            "max_new_tokens": 64,
        },
    ),
}

# Beside auto go only ZOE, as in a default launch, and candidates that it would try whole anyway.
_SIMULATION = (*DEFAULT_METHODS, "natural")
PARTS = {
    "demo": Part("demo", _SIMULATION),
    "xquad": Part("xquad", (*_SIMULATION, "averaged", "shuffle")),
    "snli": Part("snli", (*_SIMULATION, "averaged", "minimax")),
    "xquad-others": Part("xquad", ("zoe-tagged", "zoe+shuffle")),
    "mutual": Part("mutual", ("base", "ft", "auto", "natural", "shuffle")),
    "canard-cqa": Part("canard-cqa", (*_SIMULATION, "averaged", "zoe-tagged"), (0,)),
    "canard-cqg": Part("canard-cqg", _SIMULATION, (0,)),
    "doc2dial": Part("doc2dial", _SIMULATION, (0,)),
    "cnn_dailymail": Part("cnn_dailymail", (*_SIMULATION, "genx"), (0,)),
    "retrieval": Part("retrieval", ("base", "ft", "auto", "natural", "shuffle"), (0,)),
    "marcqap": Part("canard-cqa", ("marcqap",), (0,)),
    # With one epoch, the paper's rule changes no weight, and saves answering the dev copies.
    "sg-cqg": Part("canard-cqg", ("sg-cqg",), (0,), {"best_epoch": "paper"}),
    "demo-sizes": Part("demo", ("ft", "zoe", "shuffle"), (0,), {"train_size": [24, 48]}),
}


def _retrieval() -> Corpus:
    """XQuAD's questions, each with its answer's sentence among three others of its paragraph, in a random order."""
    random, rows = Random(0), []
    for example in zoe.load(XQUAD).examples():
        sentences = [example.document[start:end] for start, end in example.units]
        if len(example.evidence_units) != 1 or len(sentences) < _PASSAGES:
            continue
        gold = sentences.pop(example.evidence_units[0])
        passages = random.sample([gold, *random.sample(sentences, _PASSAGES - 1)], _PASSAGES)
        rows.append({"question": example.question, "contexts": passages, "answer": gold, "doc_id": example.group})
    path = home() / "xquad-retrieval.jsonl"
    files.write_bytes(path, "".join(json.dumps(row) + "\n" for row in rows).encode())
    return zoe.load(path)
