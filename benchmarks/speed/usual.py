"""The baselines: Transformers as its documentation uses it, in fp32. They are given token ids."""

import json
import tempfile
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

from benchmarks.speed.measure import timed
from zoe.text.metrics import bleu_2, rouge_l

BATCH, ALPHA = 8, 0.1
Rows = Sequence[dict[str, Any]]  # `input_ids`, `labels`, and for ZOE any kept `response`


class TwoPassTrainer(Seq2SeqTrainer):
    """ZOE as a second forward pass, over only the examples that have a response."""

    def compute_loss(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> Any:
        aligned = inputs.pop("aligned", None)
        loss = (1 - ALPHA) * model(**inputs).loss
        return loss + ALPHA * model(**aligned).loss * len(aligned["labels"]) / BATCH if aligned else loss


def fine_tune(name: str, rows: Rows, method: str, pieces: int = 1, **loading: str) -> tuple[Any, list[float]]:
    """The model, and the seconds of each step but the first. `pieces` is the gradient accumulation."""
    model = AutoModelForSeq2SeqLM.from_pretrained(name, **loading)
    pad, ends = DataCollatorForSeq2Seq(AutoTokenizer.from_pretrained(name)), []

    def collate(batch: Rows) -> dict[str, Any]:
        def padded(column: str) -> dict[str, Any]:
            return dict(pad([{"input_ids": row["input_ids"], "labels": row[column]} for row in batch if row[column]]))

        has_second = method == "zoe" and any(row["response"] for row in batch)
        return padded("labels") | ({"aligned": padded("response")} if has_second else {})

    with tempfile.TemporaryDirectory() as scratch:
        arguments = Seq2SeqTrainingArguments(
            scratch,
            per_device_train_batch_size=BATCH // pieces,
            gradient_accumulation_steps=pieces,
            num_train_epochs=1,
            train_sampling_strategy="sequential",  # the rows are shuffled already, and both sides get the same steps
            remove_unused_columns=False,
            save_strategy="no",
            disable_tqdm=True,
            use_cpu=True,
        )
        trainer = (TwoPassTrainer if method == "zoe" else Seq2SeqTrainer)(model, arguments, collate, rows)
        trainer.create_optimizer().register_step_post_hook(lambda *_: ends.append(time.perf_counter()))
        trainer.train()
    return model.eval(), [end - start for start, end in pairwise(ends)]


def answers(model: Any, tokenizer: Any, rows: Rows, limit: int) -> list[str]:
    texts = []
    for start in range(0, len(rows), BATCH):
        inputs = tokenizer.pad(
            [{"input_ids": row["input_ids"]} for row in rows[start : start + BATCH]], return_tensors="pt"
        )
        with torch.no_grad():
            generated = model.generate(**inputs, max_new_tokens=limit)
        texts += tokenizer.backend_tokenizer.decode_batch(generated.tolist())
    return [text.strip() for text in texts]


def training(data_file: str, method: str, pieces: int, attention: str | None) -> list[float]:
    data = json.loads(Path(data_file).read_text())
    rows = [data["train"][index] for step in data["steps"] for index in step]
    return fine_tune(data["model"], rows, method, pieces, **({"attn_implementation": attention} if attention else {}))[
        1
    ]


def generation(data_file: str) -> list[tuple[float, list[str]]]:
    data = json.loads(Path(data_file).read_text())
    model, tokenizer = (
        AutoModelForSeq2SeqLM.from_pretrained(data["model"]),
        AutoTokenizer.from_pretrained(data["model"]),
    )
    return [
        timed(answers, model, tokenizer, [data["test"][index] for index in own], data["limit"])
        for own in data["rounds"]
    ]


def comparison(data_file: str) -> dict[str, float]:
    """BASE, FT and ZOE in one script, with the work of ZOE's runs but without their checkpoints."""
    data = json.loads(Path(data_file).read_text())
    name, limit, train, dev, test = (data[key] for key in ("model", "limit", "train", "dev", "test"))
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    for row, text in zip(train, answers(model, tokenizer, train, limit), strict=True):
        row["response"] = tokenizer(text).input_ids if rouge_l(text, row["target"]) >= data["threshold"] else None
    scores = {}
    for method in ("base", "ft", "zoe"):
        if method != "base":
            model = fine_tune(name, train, method)[0]
            scores[f"{method} dev"] = bleu_2(answers(model, tokenizer, dev, limit), [[row["target"]] for row in dev])
            model.save_pretrained(Path(data_file).with_name(method))
        given = zip(answers(model, tokenizer, test, limit), test, strict=True)
        scores[method] = sum(rouge_l(text, row["target"]) for text, row in given) / len(test)
    return scores
