"""Synthetic questions in the layouts that real files have, and how plain Python reads each back."""

import re
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

LETTERS = "ABCDEFGH"
_WORDS = ("oak", "rye", "mill", 'the "old" tin', "naïve, yes", "fig's leaf", "ash", "小麦", "salt; fine")


class Asked(NamedTuple):
    question: str
    options: list[str]
    answer: int

    @property
    def letter(self):
        return LETTERS[self.answer]

    @property
    def right(self):
        return self.options[self.answer]

    def lettered(self, form="{}. {}", between="\n", labels=LETTERS):
        return between.join(map(form.format, labels, self.options))


def quiz(count=24, sizes=(4,), seed=0, answer=None):
    random, made = Random(seed), []
    for number in range(count):
        size = sizes[number % len(sizes)]
        options = [f"{word} {number}" for word in random.sample(_WORDS, size)]
        right = number // len(sizes) % size if answer is None else answer
        made.append(Asked(f"What grew by the river in year {number}?", options, right))
    return made


class Layout(NamedTuple):
    row: Callable[[Asked], dict[str, Any]]
    back: Callable[[dict[str, Any]], tuple[list[str], str]]  # a row's options, and the right one
    changing: str  # the fields that a repair may change
    sizes: tuple[int, ...] = (4, 3, 5)


def _at(options, index):
    return list(options), list(options)[int(index)]


def _by_letter(options, letter):
    return _at(options, LETTERS.index(letter.strip("()").upper()))


def _in_columns(names, answer, written, read, question="question"):
    return Layout(
        lambda q: {question: q.question, **dict(zip(names, q.options, strict=True)), answer: written(q)},
        lambda row: read([row[name] for name in names], row[answer]),
        " ".join([*names, answer]),
        (len(names),),
    )


def _listed(text, label=r"[A-H]\. "):
    return re.findall(rf"(?m)^{label}(.*)$", text)


def _from_1(options, number):
    return _at(options, int(number) - 1)


def _chat(q, reply):
    turns = {
        "system": "Answer with A, B, C or D.",
        "user": f"{q.question}\n{q.lettered()}\nAnswer:",
        "assistant": reply,
    }
    return {"messages": [{"role": role, "content": text} for role, text in turns.items()]}


TABLES = {
    "hub mmlu": Layout(
        lambda q: {"question": q.question, "subject": "farming", "choices": q.options, "answer": q.answer},
        lambda row: _at(row["choices"], row["answer"]),
        "choices answer",
    ),
    "mmlu-pro": Layout(
        lambda q: {
            "question": q.question,
            "options": q.options,
            "answer": q.letter,
            "answer_index": q.answer,
            "cot_content": f"Think of the soil. The answer is ({q.letter}).",
        },
        lambda row: (
            row["options"],
            *{
                _at(row["options"], row["answer_index"])[1],
                _by_letter(row["options"], row["answer"])[1],
                _by_letter(row["options"], row["cot_content"][-3])[1],
            },
        ),
        "options answer answer_index cot_content",
    ),
    "arc": Layout(
        lambda q: {
            "question": {
                "stem": q.question,
                "choices": [{"text": text, "label": label} for text, label in zip(q.options, LETTERS, strict=False)],
            },
            "answerKey": q.letter,
        },
        lambda row: (
            [choice["text"] for choice in row["question"]["choices"]],
            *(choice["text"] for choice in row["question"]["choices"] if choice["label"] == row["answerKey"]),
        ),
        "question answerKey",
    ),
    "hub arc": Layout(
        lambda q: {
            "question_stem": q.question,
            "choices": {"text": q.options, "label": list(LETTERS[: len(q.options)])},
            "answerKey": q.letter,
        },
        lambda row: _at(row["choices"]["text"], row["choices"]["label"].index(row["answerKey"])),
        "choices answerKey",
    ),
    "hellaswag": Layout(
        lambda q: {"ctx_a": q.question, "ctx": q.question, "endings": q.options, "label": str(q.answer)},
        lambda row: _at(row["endings"], row["label"]),
        "endings label",
    ),
    "race": Layout(
        lambda q: {
            "article": "The mill stood by the river.",
            "question": q.question,
            "options": q.options,
            "answer": q.letter,
        },
        lambda row: _by_letter(row["options"], row["answer"]),
        "options answer",
    ),
    "medqa": Layout(
        lambda q: {
            "question": q.question,
            "answer": q.right,
            "options": dict(zip(LETTERS, q.options, strict=False)),
            "answer_idx": q.letter,
        },
        lambda row: (
            [text for text in row["options"].values() if text],
            *{row["options"][row["answer_idx"]], row["answer"]},
        ),
        "options answer_idx",
    ),
    "aqua": Layout(
        lambda q: {
            "question": q.question,
            "options": q.lettered("{}){}").split("\n"),
            "rationale": f"It is the soil.\nAnswer : {q.letter}",
            "correct": q.letter,
        },
        lambda row: (
            [text.removeprefix(f"{label})") for label, text in zip(LETTERS, row["options"], strict=False)],
            *{_by_letter(row["options"], letter)[1][2:] for letter in (row["correct"], row["rationale"][-1])},
        ),
        "options correct rationale",
    ),
    "truthfulqa": Layout(
        lambda q: {
            "question": q.question,
            "mc1_targets": {"choices": q.options, "labels": [int(text == q.right) for text in q.options]},
        },
        lambda row: _at(row["mc1_targets"]["choices"], row["mc1_targets"]["labels"].index(1)),
        "mc1_targets",
    ),
    "big-bench": Layout(
        lambda q: {"input": q.question, "target_scores": {text: int(text == q.right) for text in q.options}},
        lambda row: (list(row["target_scores"]), max(row["target_scores"], key=row["target_scores"].get)),
        "target_scores",
    ),
    "flagged objects": Layout(
        lambda q: {
            "question": q.question,
            "answers": [{"text": text, "correct": text == q.right} for text in q.options],
        },
        lambda row: (
            [item["text"] for item in row["answers"]],
            *(item["text"] for item in row["answers"] if item["correct"]),
        ),
        "answers",
    ),
    "own ids": Layout(
        lambda q: {
            "question": q.question,
            "options": [{"id": f"id-{text}", "text": text} for text in q.options],
            "correct_id": f"id-{q.right}",
        },
        lambda row: (
            [item["id"][3:] for item in row["options"] if item["id"][3:] == item["text"]],
            row["correct_id"][3:],
        ),
        "options",
    ),
    "text with scores": Layout(
        lambda q: {
            "question": q.question,
            "options": q.options,
            "answer": q.right,
            "scores": list(map(len, q.options)),
        },
        lambda row: (
            [text for text, score in zip(row["options"], row["scores"], strict=True) if len(text) == score],
            row["answer"],
        ),
        "options scores",
    ),
    "nested": Layout(
        lambda q: {"qa": {"question": q.question, "options": q.options, "answer": q.letter.lower()}},
        lambda row: _by_letter(row["qa"]["options"], row["qa"]["answer"]),
        "qa",
    ),
    "bars": Layout(
        lambda q: {"question": q.question, "options": " | ".join(q.options), "answer": q.letter},
        lambda row: _by_letter(row["options"].split(" | "), row["answer"]),
        "options answer",
    ),
    "bbh": Layout(
        lambda q: {"input": f"{q.question}\nOptions:\n{q.lettered('({}) {}')}", "target": f"({q.letter})"},
        lambda row: _by_letter(_listed(row["input"], r"\([A-H]\) "), row["target"]),
        "input target",
    ),
    "numbered in one line": Layout(
        lambda q: {"question": f"{q.question} {q.lettered('{}) {}', ' ', '12345')}", "answer": q.answer + 1},
        lambda row: _from_1(re.split(r" \d\) ", row["question"])[1:], row["answer"]),
        "question answer",
    ),
    "agieval": Layout(
        lambda q: {
            "query": f"{q.question} Answer Choices: {q.lettered('({}){}', ' ')}",
            "choices": q.lettered("({}){}").split("\n"),
            "gold": [q.answer],
        },
        lambda row: _at(
            [text[3:] for text in row["choices"] if " ".join(row["choices"]) in row["query"]], *row["gold"]
        ),
        "query choices gold",
    ),
    "c-eval": _in_columns("ABCD", "answer", lambda q: q.letter, _by_letter),
    "swag": _in_columns([f"ending{n}" for n in range(4)], "label", lambda q: q.answer, _at, "startphrase"),
    "medmcqa": _in_columns(["opa", "opb", "opc", "opd"], "cop", lambda q: q.answer + 1, _from_1),
    "piqa": _in_columns(["sol1", "sol2"], "label", lambda q: q.answer, _at, "goal"),
    "copa": _in_columns(["choice1", "choice2"], "label", lambda q: q.answer, _at, "premise"),
    "winogrande": _in_columns(["option1", "option2"], "answer", lambda q: str(q.answer + 1), _from_1, "sentence"),
    "siqa": _in_columns(["answerA", "answerB", "answerC"], "label", lambda q: str(q.answer + 1), _from_1),
    "a teacher's": _in_columns(
        ["Option_1", "Option_2", "Option_3"], "Correct", lambda q: q.right, lambda texts, right: (texts, right)
    ),
}

CHATS = {
    "chat": Layout(
        lambda q: _chat(q, q.letter),
        lambda row: _by_letter(_listed(row["messages"][1]["content"]), row["messages"][2]["content"]),
        "messages",
    ),
    "chat that reasons": Layout(
        lambda q: _chat(q, f"A wet soil suits it. So the answer is {q.letter}."),
        lambda row: _by_letter(_listed(row["messages"][1]["content"]), row["messages"][2]["content"][-2]),
        "messages",
    ),
    "alpaca": Layout(
        lambda q: {"instruction": q.question, "input": q.lettered(), "output": f"{q.letter}. {q.right}"},
        lambda row: (
            _listed(row["input"]),
            *{row["output"][3:], _by_letter(_listed(row["input"]), row["output"][0])[1]},
        ),
        "input output",
    ),
    "completion": Layout(
        lambda q: {"prompt": f"{q.question} {q.lettered('({}) {}', ' ')}", "completion": f" ({q.letter})"},
        lambda row: _by_letter(re.split(r" \([A-H]\) ", row["prompt"])[1:], row["completion"][1:]),
        "prompt completion",
    ),
    "flan": Layout(
        lambda q: {"prompt": f"{q.question}\nOPTIONS:\n{q.lettered('- {1}')}", "response": q.right},
        lambda row: (_listed(row["prompt"], "- "), row["response"]),
        "prompt",
    ),
}

LAYOUTS = TABLES | CHATS
