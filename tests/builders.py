"""Small synthetic corpora, a tiny model, and runs made from them."""

import csv
import json
import random
import subprocess
import sys
import time
import uuid
from pathlib import Path

import zoe
from zoe.execute import execute
from zoe.experiments.train.plan import plan_training
from zoe.perturb.copies import DEV_COPIES
from zoe.store.library import runs_folder
from zoe.store.run import Run
from zoe.store.spec import Settings
from zoe.tasks import get_task
from zoe.tasks.task import scored_prediction

ROOT = Path(__file__).resolve().parents[1]
QUICK = {
    "device": "cpu",
    "precision": "fp32",
    "train_size": 24,
    "dev_size": 6,
    "test_size": 20,
    "lr": 3e-3,
    "max_new_tokens": 12,
    "threshold": 0.0,  # a random model's responses would all be dropped
}
NOUNS = ["films", "books", "songs", "games", "plays", "shows"]
OTHER_VERBS = ["saw", "bought", "lost", "found", "sold", "rented", "missed", "borrowed", "ordered", "returned"]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def write_table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def chats_file(path, chats):
    """Each chat is a list of texts, the assistant's first."""
    turns = (
        (number, ("assistant", "user")[turn % 2], text)
        for number, chat in enumerate(chats)
        for turn, text in enumerate(chat)
    )
    return write_table(path, ("dialogue", "speaker", "text"), *turns)


def opinions(path, *, planted=True, count=600):
    """Planted, the label is whether the verb is `like`. Otherwise the noun decides."""
    draw, rows = random.Random(0), []
    for number in range(count):
        verb, noun = "like" if draw.random() < 0.4 else draw.choice(OTHER_VERBS), draw.choice(NOUNS)
        is_yes = verb == "like" if planted else noun in NOUNS[:3]
        rows.append((f"I {verb} the {noun} from room {number}.", "yes" if is_yes else "no"))
    return write_table(path, ("text", "label"), *rows)


def sentences(name, count=8):
    return [f"Item {index} of {name} is here." for index in range(count)]


def dialogue(name, units, texts=None):
    """A QuAC entry whose answers are the given sentences. None is an unanswerable turn."""
    texts = texts or sentences(name)
    context = " ".join([*texts, "CANNOTANSWER"])
    answers = ["CANNOTANSWER" if unit is None else texts[unit] for unit in units]
    questions = [
        {
            "id": f"{name}_q#{turn}",
            "question": f"What is number {turn}?",
            "orig_answer": {"text": answer, "answer_start": context.index(answer)},
        }
        for turn, answer in enumerate(answers)
    ]
    return {"paragraphs": [{"id": name, "context": context, "qas": questions}]}


def quac_file(path, walks):
    return write(path, {"data": [dialogue(f"{path.stem}{index}", walk) for index, walk in enumerate(walks)]})


def squad(context, *answers):
    questions = [{"id": f"q{index}", "question": "Which?", "answers": [answer]} for index, answer in enumerate(answers)]
    return {"data": [{"paragraphs": [{"context": context, "qas": questions}]}]}


def quick_plan(model, methods=("ft",), corpus="demo-qa", **settings):
    return plan_training(zoe.load(corpus), methods, Settings(**{**QUICK, "model": model, **settings}))


def records_of(plan):
    """Without copies of the test set, so that a small one is judged as it is."""
    return plan.split.parts() | {part: copies for part, copies in plan.copies.items() if part == DEV_COPIES}


def queued_run(model, method="ft", **settings):
    """A run folder that no worker has been told of."""
    plan = quick_plan(model, [method], **settings)
    submission = uuid.uuid4().hex[:8]
    spec = plan.spec(method, name="test", submission=submission)
    return Run.create(runs_folder() / f"{submission}-{method}", spec, records_of(plan))


def finished_run(model, method="ft", **settings):
    run = queued_run(model, method, **settings)
    execute(run)
    assert run.state == "done", run.log()
    return run


def queued_launch(model, methods, **settings):
    """With what only a whole plan gives its runs: their moved copies, their candidates and the runs beside them."""
    planned = quick_plan(model, methods, **settings).runs(name="test", submission=uuid.uuid4().hex[:8])
    return [Run.create(runs_folder() / run.id, run.spec, run.records) for run in planned]


def executed(runs):
    """By method."""
    for run in runs:
        execute(run)
        assert run.state == "done", run.log()
    return {run.spec.method: run for run in runs}


def scripted_run(model, method, answer, **settings):
    """A finished run whose answers come from a function of the example."""
    run = queued_run(model, method, **{"test_size": None, **settings})
    task = get_task(run.spec.settings.task)
    rows = [scored_prediction(task, example, answer(example), evidence_cut=False) for example in run.examples("test")]
    run.write_rows("predictions", rows)
    run.move_to("done", only_from=("queued",))
    return run


def outcome(run):
    """Everything that two equal runs must share, to the bit."""
    return run.rows("predictions"), run.rows("epochs"), next(run.weights.glob("*.safetensors")).read_bytes()


def zoe_command(*arguments, **options):
    command = [sys.executable, "-m", "zoe", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=400, **options)


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
