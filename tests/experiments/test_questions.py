"""Training, moving and scoring on multiple-choice questions."""

import json
import shutil
from collections import Counter
from dataclasses import replace
from itertools import cycle
from random import Random

import pytest

import zoe
from tests.builders import executed, finished_run, queued_launch, quick_plan
from tests.experiments.test_chats import assert_reproduced, saved
from zoe.comparison.scores import score_run
from zoe.core.errors import InputError
from zoe.core.prompted import ChoiceQuestion
from zoe.corpora.views.examples import lettered_example
from zoe.experiments.move.plan import plan_prompts
from zoe.experiments.train.export import prompts_of
from zoe.experiments.train.responses import KEPT, response_positions, responses_of
from zoe.models.kinds import find_model
from zoe.models.prompts import whole_prompt
from zoe.perturb.copies import moved_copies
from zoe.perturb.move import at_positions, has_room, with_units_shuffled
from zoe.perturb.tell_tales import tell_tale
from zoe.store.spec import Settings

WORDS = [
    f"{start}{end}" for start in ("bar", "mel", "tor", "vin", "kas", "lud") for end in ("an", "ot", "ik", "um", "es")
]
SMALL = {"train_size": 8, "dev_size": 3, "test_size": 6, "epochs": 1, "max_new_tokens": 4}


def questions(count=300, *, peak=2, share=0.6, sizes=(4,), **fields):
    random, rows = Random(0), []
    for number in range(count):
        options = random.sample(WORDS, sizes[number % len(sizes)])
        answer = peak % len(options) if random.random() < share else random.randrange(len(options))
        question = f"Which word is {options[answer]}, in list {number}?"
        rows.append({"id": f"q{number}", "question": question, "choices": options, "answer": answer, **fields})
    return rows


@pytest.fixture
def quiz(tmp_path):
    return saved(tmp_path / "quiz.jsonl", questions(sizes=(4, 4, 3, 5)))


def with_letters(model, folder):
    """A tiny model knows none, and would find them all as likely."""
    shutil.copytree(model, folder)
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]
    spare = [word for word in vocabulary if word.isalpha() and len(word) > 5]
    for word, new in zip(spare, [*"ABCDE", *WORDS], strict=False):
        vocabulary.setdefault(new, vocabulary.pop(word))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)


@pytest.fixture
def model(tiny_model, tmp_path):
    return with_letters(tiny_model, tmp_path / "lettered")


def example_of(options, answer):
    return lettered_example(ChoiceQuestion(id="1", split="", group="1", question="?", options=options, answer=answer))


def test_letters_stay_with_their_slots_and_the_target_follows_its_option():
    example = example_of(("cat", "wild cat", "dog", "None of the above"), 0)
    shuffled = [with_units_shuffled(example, Random(seed)) for seed in range(30)]
    copies = moved_copies([example], wanted=10, seed=0)
    for moved in (*shuffled, *copies):
        lines = moved.document.split("\n")
        assert [line[:3] for line in lines] == ["A. ", "B. ", "C. ", "D. "]
        assert f"{moved.target}. cat" in lines and lines[3] == "D. None of the above"
    assert len({moved.document for moved in shuffled}) == 6
    assert [copy.target for copy in copies] == ["A", "B", "C"]
    assert not has_room(example, "lead", [3]) and not has_room(example, "lead", [-1])


def test_an_anchor_in_the_middle_keeps_its_slot():
    moved = at_positions(example_of(("cat", "Neither", "dog", "eel"), 0), "lead", [2, -1])
    assert [copy.unit_texts for copy in moved] == [["dog", "Neither", "cat", "eel"], ["dog", "Neither", "eel", "cat"]]


@pytest.mark.parametrize(("last", "answer"), [("Both A and B", 0), ("All of the above", 3)])
def test_an_anchored_answer_and_options_that_name_each_other_stay(last, answer):
    example = example_of(("cat", "dog", "eel", last), answer)
    assert {with_units_shuffled(example, Random(seed)).target for seed in range(10)} == {example.target}
    assert moved_copies([example], wanted=10, seed=0) == []


def test_an_anchor_in_every_question_is_no_tell_tale():
    assert tell_tale([example_of((*row["choices"], "None of these"), 0) for row in questions(80)], "option") is None


@pytest.mark.parametrize(
    ("made", "where", "is_real"),
    [
        ({"peak": 2}, "at C", True),
        ({"peak": 3}, "at D", True),
        ({"peak": -1, "sizes": (3, 4, 5)}, "in the last place", True),
        ({"share": 0}, "at ", False),
    ],
)
def test_biased_questions_go_by_the_peak(model, tmp_path, made, where, is_real):
    plan = quick_plan(model, corpus=saved(tmp_path / "quiz.jsonl", questions(**made)), train_size=None)
    (note,) = (note for note in plan.notes if "counts as biased" in note)
    assert where in note and ("where this corpus peaks" in note) == is_real
    assert (plan.settings.task, plan.settings.metric, plan.settings.train_on) == ("mcq", "accuracy", "all")
    assert not all(map(plan.rule.is_biased, plan.split.train))
    assert not any(word in " ".join(plan.notes) for word in ("evidence", "document", "sentence"))


def test_repeats_never_straddle_the_split(model, tmp_path):
    rows = questions(90)
    again = [
        {"id": f"again-{row['id']}", "question": row["question"].upper(), "choices": row["choices"][::-1], "answer": 0}
        for row in rows
    ]
    sizes = dict.fromkeys(("train_size", "dev_size", "test_size"))
    split = quick_plan(model, corpus=saved(tmp_path / "quiz.jsonl", [*rows, *again]), **sizes).split
    train, dev, test = ({example.question.lower() for example in part} for part in split.parts().values())
    assert len(train | dev | test) == len(train) + len(dev) + len(test) == 90


@pytest.mark.parametrize(("dev", "trains_on_test"), [(0, True), (5, True), (120, False)])
def test_a_benchmark_without_a_train_split(model, tmp_path, dev, trains_on_test):
    rows = [row | {"split": "dev" if number < dev else "test"} for number, row in enumerate(questions())]
    plan = quick_plan(model, corpus=saved(tmp_path / "quiz.jsonl", rows), train_size=None)
    assert len(plan.split.train) > 100
    assert any(example.split == "test" for example in plan.split.train) == trains_on_test
    assert any("not comparable with published" in note for note in plan.notes) == trains_on_test


def test_an_input_limit_never_cuts_a_question_unnoticed(model):
    builder = find_model(model).prompt_builder(Settings(task="mcq", max_input_tokens=40))
    example = example_of(("cat", "dog"), 0)
    long_passage, long_option = replace(example, passage="word " * 50), example_of(("cat", "dog " * 50), 0)
    assert [prompt.evidence_cut for prompt in builder.prompts([example, long_passage, long_option])] == [
        False,
        True,
        True,
    ]


def test_long_questions_raise_the_limit_or_are_counted(model, tmp_path):
    rows = [
        row | {"question": "word " * 1100 * (number % 4 == 0) + row["question"]}
        for number, row in enumerate(questions(80))
    ]
    corpus = saved(tmp_path / "quiz.jsonl", rows)
    sizes = dict.fromkeys(("train_size", "dev_size", "test_size"))
    assert quick_plan(model, corpus=corpus, **sizes).settings.max_input_tokens == 1280
    plan = quick_plan(model, corpus=corpus, max_input_tokens=100, **sizes)
    assert not any("word word" in example.question for example in plan.split.train)
    assert any("cuts the prompt of" in note for note in plan.notes)
    assert any("prompt longer than the input limit" in note for note in plan.notes)


@pytest.mark.slow
def test_the_methods_train_and_their_runs_compare(model, quiz, tmp_path, call):
    runs = executed(queued_launch(model, ["base", "ft", "zoe", "shuffle"], corpus=quiz, **SMALL))
    for run in runs.values():
        letters = {example.id: example.slot_names for example in run.examples("test")}
        assert all(row["prediction"] in letters[row["id"]] for row in run.rows("predictions"))
    responses = responses_of(runs["zoe"])
    kept = [response for response in responses if response.fate == KEPT]
    assert len(kept) == 8 and all(response.text != response.example.target for response in kept)
    assert {row["label"] for row in response_positions(runs["zoe"], responses)} <= set("ABCDE")
    printed = call("compare", *(run.id for run in runs.values())).out + call("runs", "show", runs["ft"].id).out
    assert "Accuracy" in printed and "right option at C" in " ".join(printed.split())
    assert not any(word in printed for word in ("evidence", "document", "sentence"))
    call("report", *(f"--run={run.id}" for run in runs.values()), "-o", tmp_path / "report.html")
    assert "Which word is" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("fixture", ["tiny_model", "tiny_chat"])
def test_the_card_s_code_chooses_as_the_run_did(request, fixture, quiz, tmp_path, monkeypatch, capsys):
    model = with_letters(request.getfixturevalue(fixture), tmp_path / "lettered")
    (run,) = executed(queued_launch(model, ["ft"], corpus=quiz, **SMALL)).values()
    assert {len(row["letters"]) for row in prompts_of(run)} > {4}
    card = assert_reproduced(run, tmp_path / "exported", monkeypatch, capsys)
    assert "<option 1>" in card and "in list" not in card


@pytest.mark.parametrize(
    "written",
    [
        lambda row, option: "ABCDE"[option],
        lambda row, option: f"The answer is ({'abcde'[option]}).",
        lambda row, option: row["choices"][option],
        lambda row, option: option,
        lambda row, option: option + 1.0,
    ],
    ids=["letters", "sentences", "texts", "from 0", "from 1"],
)
def test_any_model_s_predictions(quiz, tmp_path, written):
    rows = questions(sizes=(4, 4, 3, 5))
    chosen = [row["answer"] if number % 2 else 2 for number, row in enumerate(rows)]
    given = [{"id": row["id"], "prediction": written(row, option)} for row, option in zip(rows, chosen, strict=True)]
    given[1]["prediction"] = "A or B"
    finding = score_run(zoe.score(quiz, saved(tmp_path / "given.jsonl", given)))
    right = sum(row["answer"] == option for row, option in zip(rows, chosen, strict=True)) - 1
    assert finding.figures["overall"].value == pytest.approx(right / 300)
    assert finding.figures["unparsed_share"].value == pytest.approx(1 / 300)
    assert [row["label"] for row in finding.tables["by_pooled_position"]] == list("ABCDE")
    assert any("name no single option, which count as wrong: 1 (q1" in note for note in finding.warnings)


@pytest.mark.parametrize(("prediction", "message"), [(2, "from 0 or from 1"), ("No idea", "name no single option")])
def test_predictions_that_can_t_be_read_are_refused(quiz, tmp_path, call, prediction, message):
    given = saved(tmp_path / "given.jsonl", [{"id": row["id"], "prediction": prediction} for row in questions()])
    assert message in " ".join(call("score", quiz, "--predictions", given, code=2).err.split())


def test_numbers_that_are_the_options_are_no_indices(tmp_path):
    rows = [
        {"id": n, "question": f"{n} mod 4?", "choices": ["3", "2", "1", "0"], "answer": "DCBA"[n % 4]}
        for n in range(60)
    ]
    given = saved(tmp_path / "given.jsonl", [{"id": n, "prediction": n % 4} for n in range(60)])
    finding = score_run(zoe.score(saved(tmp_path / "sums.jsonl", rows), given))
    assert finding.figures["overall"].value == 1


def test_the_position_audit_takes_a_table_of_questions(quiz, tmp_path):
    finding = zoe.audit(zoe.load(quiz), "position")
    assert (finding.verdict, finding.settings["biased_place"]) == ("strong", "index 2")
    clean = zoe.load(saved(tmp_path / "clean.jsonl", questions(share=0)))
    assert zoe.audit(clean, "position").verdict == "none"
    assert zoe.audit(zoe.load("demo-choices"), "position").verdict in ("moderate", "strong")


def test_among_all_audits_position_gives_way_to_choices(quiz):
    verdicts = {finding.kind: finding.verdict for finding in zoe.audit(zoe.load(quiz), "all")}
    assert (verdicts["choices"], verdicts["position"]) == ("strong", None)


@pytest.mark.parametrize("task", ["mcq", "cqa"])
def test_moving_the_right_option_tells_a_reader_from_a_guesser(tmp_path, task):
    corpus = zoe.load(saved(tmp_path / "quiz.jsonl", questions(80)))

    def options_in(messages):
        text = messages[-1]["content"]
        return [word for word in text.partition("?")[2].split() if word in WORDS], text

    def reply(messages, option):
        options, text = options_in(messages)
        option = options.index(text.split("word is ")[1].split(",")[0]) if option is None else option
        return "ABCD"[option] if task == "mcq" else options[option]

    reader = zoe.perturb_move(corpus, [lambda messages: reply(messages, None)], task=task)
    guesser = zoe.perturb_move(corpus, [lambda messages: reply(messages, 2)], task=task)
    assert (reader.verdict, reader.withheld, guesser.verdict) == ("none", None, "strong")


def test_moving_spares_the_slot_of_an_anchor(tmp_path):
    rows = [row | {"choices": [*row["choices"], "None of the above"]} for row in questions(20)]
    plan = plan_prompts(zoe.load(saved(tmp_path / "quiz.jsonl", rows)), {})
    assert (list(plan.positions), len(plan.examples)) == ([0, 1, 2, 3], 20)


def test_the_earlier_tasks_still_take_the_options_for_a_document(model, quiz):
    plan = quick_plan(model, corpus=quiz, task="cqa")
    assert all(example.target == example.unit_texts[example.evidence_unit] for example in plan.split.train)


def test_questions_inside_chats_serve_the_task(model, tmp_path):
    def chat(row):
        options = "".join(f"\n{letter}. {option}" for letter, option in zip("ABCD", row["choices"], strict=True))
        said = {"user": row["question"] + options, "assistant": "ABCD"[row["answer"]]}
        return {"messages": [{"role": role, "content": content} for role, content in said.items()]}

    plan = quick_plan(model, ["shuffle"], corpus=saved(tmp_path / "chats.jsonl", list(map(chat, questions()))))
    assert (plan.settings.task, plan.rule.biased_in_words) == ("mcq", "at C")


def test_a_passage_reaches_the_model_under_any_prompt(model, tmp_path):
    rows = [row | {"passage": f"Story {number // 3}."} for number, row in enumerate(questions(90))]
    corpus, sizes = saved(tmp_path / "quiz.jsonl", rows), dict.fromkeys(("train_size", "dev_size", "test_size"))
    for prompt in (None, "{question} {options}"):
        plan = quick_plan(model, corpus=corpus, prompt=prompt, **sizes)
        example = plan.split.test[0]
        assert whole_prompt(example, plan.settings)["prompt"].startswith(f"Passage: {example.passage}\n")
    assert {example.passage for example in plan.split.train}.isdisjoint(example.passage for example in plan.split.test)


@pytest.mark.slow
def test_a_model_without_probabilities_writes_its_answer(model, quiz, monkeypatch):
    monkeypatch.setattr(type(find_model(model)), "gives_probabilities", False)
    replies = cycle(["The answer is (a).", "No idea"])
    monkeypatch.setattr(
        "zoe.models.local.answerer.LocalAnswerer.generate", lambda _, chats: [next(replies) for _ in chats]
    )
    finding = score_run(finished_run(model, "base", corpus=quiz, **SMALL))
    assert finding.figures["unparsed_share"].value == 0.5
    assert "3 of 6 answers name no single option, and count as wrong." in finding.warnings
    with pytest.raises(InputError, match="ZOE needs the probabilities of answers"):
        quick_plan(model, ["zoe"], corpus=quiz)


def test_methods_for_written_answers_are_refused(model, quiz):
    with pytest.raises(InputError, match=r"doesn't fit the task mcq\. Choose from: base, ft, zoe, auto, shuffle"):
        quick_plan(model, ["zoe-tagged"], corpus=quiz)
    plan = quick_plan(model, ["auto"], corpus=quiz, train_size=None, dev_size=30)
    assert Counter(candidate.method for tried in plan.candidates.values() for candidate in tried)["shuffle"]
