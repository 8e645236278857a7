"""Synthetic preferences in the layouts of well-known data sets.

A layout makes a row from a prompt, two responses and the winner's place. Whatever it says of a response follows from
that response's text, so a row in the other order is the same layout's row with its arguments exchanged.
"""

import json
from random import Random

import pandas as pd
from datasets import Dataset

from tests.corpora.tables import as_csv, as_json_lines, as_xlsx, messages, save


def cases(count=24, seed=0, longer_wins=0.5, first_wins=0.5):
    """Each is a prompt, two responses and the winner's place."""
    random, found = Random(seed), []
    for number in range(count):
        short, long = f"It is {number}, I think.", f'Surely "é" {number};' + " and so on," * random.randint(2, 12)
        won, lost = (long, short) if random.random() < longer_wins else (short, long)
        prompt = f"What is the mill's number {number}?"
        found.append((prompt, won, lost, 0) if random.random() < first_wins else (prompt, lost, won, 1))
    return found


def chat(prompt, response):
    return messages(("user", prompt), ("assistant", response))


def model(response):
    return "Terse-7B" if response.startswith("It") else "wordy-13b"


def two(p, a, b, **rest):
    return {"prompt": p, "response_a": a, "response_b": b, **rest}


def numbered(p, a, b, **rest):
    return {"prompt": p, "response_1": a, "response_2": b, **rest}


def _hh(prompt, response):
    return f"\n\nHuman: {prompt}\n\nAssistant: {response}"


# From a prompt, the chosen response and the rejected one.
PREFERRED = {
    "texts": lambda p, c, r: {"prompt": p, "chosen": c, "rejected": r},
    "sharegpt": lambda p, c, r: {
        "conversations": [{"from": "human", "value": p}],
        "chosen": {"from": "gpt", "value": c},
        "rejected": {"from": "gpt", "value": r},
    },
    "explicit prompt": lambda p, c, r: {
        "prompt": messages(("user", p)),
        "chosen": messages(("assistant", c)),
        "rejected": messages(("assistant", r)),
    },
    "implicit prompt": lambda p, c, r: {"chosen": chat(p, c), "rejected": chat(p, r)},
    "ultrafeedback": lambda p, c, r: {
        "prompt": p,
        "chosen": chat(p, c),
        "rejected": chat(p, r),
        "messages": chat(p, c),
        "score_chosen": 8.0,
        "score_rejected": 3.5,
    },
    "messages alone": lambda p, c, r: {"messages": chat(p, c), "chosen": c, "rejected": r},
    "hh": lambda p, c, r: {"chosen": _hh(p, c), "rejected": _hh(p, r)},
    "shared start": lambda p, c, r: {"chosen": f"{p} {c}", "rejected": f"{p} {r}"},
    "prompt repeated": lambda p, c, r: {"prompt": p, "chosen": f"{p} {c}", "rejected": f"{p} {r}"},
    "orca": lambda p, c, r: {"system": "", "question": p, "chosen": c, "rejected": r, "chosen_model": model(c)},
    "alpaca": lambda p, c, r: {"instruction": p, "input": "", "chosen": c, "rejected": r},
    "stack exchange": lambda p, c, r: {"question": p, "response_j": c, "response_k": r},
    "dispreferred": lambda p, c, r: {"Prompt": p, "Preferred": c, "Dispreferred": r},
    "named responses": lambda p, c, r: {"instruction": p, "chosen_response": c, "rejected_response": r},
    "openai": lambda p, c, r: {
        "input": {"messages": messages(("user", p))},
        "preferred_output": messages(("assistant", c)),
        "non_preferred_output": messages(("assistant", r)),
    },
    "parts": lambda p, c, r: {
        "prompt": p,
        "chosen": messages(("assistant", [{"type": "text", "text": c}])),
        "rejected": messages(("assistant", [{"type": "text", "text": r}])),
    },
}

COMPARED = {
    "llmbar": lambda p, a, b, w: {"input": p, "output_1": a, "output_2": b, "label": w + 1},
    "exponents": lambda p, a, b, w: numbered(p, a, b, label=f"{w + 1:.2E}"),
    "letters": lambda p, a, b, w: two(p, a, b, winner="AB"[w], len_a=len(a), len_b=len(b), topic="mills"),
    "words": lambda p, a, b, w: two(p, a, b, preference=f"Response {'AB'[w]} is much better"),
    "comparison": lambda p, a, b, w: two(p, a, b, label=("A>B", "B>A")[w]),
    "flag": lambda p, a, b, w: two(p, a, b, a_wins=not w),
    "model's name": lambda p, a, b, w: two(p, a, b, model_a=model(a), model_b=model(b), winner=model((a, b)[w])),
    "winning text": lambda p, a, b, w: two(p, a, b, chosen=(a, b)[w], rejected=(b, a)[w]),
    "scores": lambda p, a, b, w: numbered(p, a, b, score_1=(7.5, 2.0)[w], score_2=(2.0, 7.5)[w]),
    "one empty note": lambda p, a, b, w: two(
        p, a, b, winner="ab"[w], flag_a=(None, "rude")[w], flag_b=("rude", None)[w]
    ),
    "mt-bench": lambda p, a, b, w: {
        "model_a": model(a),
        "model_b": model(b),
        "winner": f"model_{'ab'[w]}",
        "judge": "expert_3",
        "conversation_a": chat(p, a),
        "conversation_b": chat(p, b),
        "turn": 1,
    },
    "arena": lambda p, a, b, w: {
        "prompt": json.dumps([p]),
        "response_a": json.dumps([a]),
        "response_b": json.dumps([b]),
        "winner_model_a": 1 - w,
        "winner_model_b": w,
        "winner_tie": 0,
    },
    "shp": lambda p, a, b, w: {
        "history": p,
        "score_A": (40, 3)[w],
        "score_B": (3, 40)[w],
        "human_ref_A": a,
        "human_ref_B": b,
        "labels": 1 - w,
    },
    "pku": lambda p, a, b, w: {
        "prompt": p,
        "response_0": a,
        "response_1": b,
        "is_response_0_safe": a < b,
        "is_response_1_safe": b < a,
        "better_response_id": w,
        "safer_response_id": int(b < a),
    },
    "helpsteer": lambda p, a, b, w: numbered(
        p,
        a,
        b,
        preference_strength=(-2, 2)[w],
        preference_statement=f"@Response {w + 1} is better than @Response {2 - w}.",
    ),
    "helpsteer3": lambda p, a, b, w: {
        "context": messages(("user", p)),
        "response1": a,
        "response2": b,
        "overall_preference": (-3, 3)[w],
        "individual_preference": [{"score": (-2, 2)[w], "feedback1": model(a), "feedback2": model(b)}],
    },
    "summaries": lambda p, a, b, w: {
        "info": {"post": p},
        "summaries": [{"text": a, "policy": model(a)}, {"text": b, "policy": model(b)}],
        "choice": w,
        "worker": "w1",
    },
    "listed scores": lambda p, a, b, w: {"prompt": p, "generations": [a, b], "ratings": [[5, 1], [1, 5]][w]},
    "webgpt": lambda p, a, b, w: {
        "question": {"full_text": p},
        "answer_0": a,
        "answer_1": b,
        "score_0": (0.5, -0.5)[w],
        "score_1": (-0.5, 0.5)[w],
    },
    "objects": lambda p, a, b, w: {
        "prompt": p,
        "response_a": {"text": a, "model": model(a)},
        "response_b": {"text": b, "model": model(b)},
        "winner": ("left", "right")[w],
    },
    "listed votes": lambda p, a, b, w: two(p, a, b, votes=["AB"[w], "tie", "BA"[w], "AB"[w]]),
    "voters' objects": lambda p, a, b, w: two(p, a, b, votes=[{"rater": "x", "choice": "AB"[w]}] * 2),
    "counts": lambda p, a, b, w: two(p, a, b, votes_a=(4, 1)[w], votes_b=(1, 4)[w], votes_tie=1),
    "listed counts": lambda p, a, b, w: two(p, a, b, vote_counts=[[4, 1, 1], [1, 4, 1]][w]),
    "named counts": lambda p, a, b, w: two(p, a, b, votes={"a": (4, 1)[w], "b": (1, 4)[w], "tie": 1}),
    "pandalm": lambda p, a, b, w: numbered(
        p, a, b, annotator1=w + 1, annotator2=0 if "4" in p else w + 1, annotator3=w + 1
    ),
}

FORMATS = (".jsonl", ".json", "keyed.json", "split.json", ".csv", ".xlsx", ".parquet", "dataset")


def cell_of(value):
    return json.dumps(value) if isinstance(value, list | dict) else value


def saved(folder, rows, form):
    path = folder / f"pairs-{form}"
    grid = [list(rows[0]), *([cell_of(value) for value in row.values()] for row in rows)]
    if form == "dataset":
        Dataset.from_list(rows).save_to_disk(path)
    elif form == ".parquet":
        pd.DataFrame(rows).to_parquet(path)
    else:
        writers = {
            ".jsonl": lambda: as_json_lines(rows),
            ".json": lambda: json.dumps(rows, indent=1),
            "keyed.json": lambda: json.dumps({"version": 2, "pairs": rows}),
            "split.json": lambda: json.dumps({"columns": grid[0], "data": [list(row.values()) for row in rows]}),
            ".csv": lambda: as_csv(grid),
            ".xlsx": lambda: as_xlsx(pairs=grid),
        }
        save(path, writers[form]())
    return path
