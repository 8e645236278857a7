"""Training and scoring on instructions, and the refusal of preferences."""

from random import Random

import pytest
from transformers import AutoTokenizer

import zoe
from tests.builders import executed, queued_launch, quick_plan
from tests.experiments.test_chats import assert_reproduced, saved
from zoe.comparison.scores import score_run
from zoe.core.errors import InputError
from zoe.experiments.train.responses import response_positions, responses_of
from zoe.models.local.prompts import PromptTokenizer

SMALL = {"train_size": 8, "dev_size": 3, "test_size": 8, "epochs": 1, "max_new_tokens": 4}
WHOLE = dict.fromkeys(("train_size", "dev_size", "test_size"))
THINGS = ("river", "market", "bridge", "garden", "harbour", "library", "tower")
OPENERS = [start + end for start in ("Bar", "Mel", "Tor", "Vin", "Kas", "Lud", "Pom", "Zed") for end in "aeiouy"]


def tasks(count=240, share=0.4):
    random, rows = Random(0), []
    for number in range(count):
        opener = "Describe" if random.random() < share else OPENERS[number % len(OPENERS)]
        thing = random.choice(THINGS)
        rows.append({"id": f"t{number}", "instruction": f"{opener} {number} {thing}s.", "input": "", "output": thing})
    return rows


def chat(*messages, **fields):
    return {
        "messages": [
            {"role": role, "content": content, **(rest[0] if rest else {})} for role, content, *rest in messages
        ],
        **fields,
    }


@pytest.fixture
def alpaca(tmp_path):
    return saved(tmp_path / "alpaca.jsonl", tasks())


def test_a_model_gets_the_system_message_the_history_and_the_input(tiny_chat, tmp_path):
    rows = [row | {"input": "old", "system": "Be brief.", "history": [["Hello", "Yes."]]} for row in tasks(30)]
    plan = quick_plan(tiny_chat, corpus=saved(tmp_path / "alpaca.jsonl", rows), **WHOLE)
    assert (plan.settings.task, plan.settings.prompt) == ("instructions", None)
    tokenizer, builder = AutoTokenizer.from_pretrained(tiny_chat), PromptTokenizer.of(tiny_chat, plan.settings)
    example = next(example for example in plan.split.train if "#" not in example.id)
    row = rows[int(example.id[1:])]
    said = [("system", "Be brief."), ("user", "Hello"), ("assistant", "Yes."), ("user", f"{row['instruction']}\nold")]
    whole = chat(*said, ("assistant", row["output"]))["messages"]
    ids = builder.prompts([example])[0].ids + builder.target_for(example)
    assert ids == tokenizer.apply_chat_template(whole)["input_ids"]


def test_calls_of_tools_are_history_and_a_message_without_weight_is_no_target(tiny_chat, tmp_path):
    call = {"tool_calls": [{"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}]}
    rows = [
        chat(
            ("user", row["instruction"]),
            ("assistant", "No.", {"weight": 0}),
            ("user", "Please do."),
            ("assistant", None, call),
            ("tool", "7"),
            ("assistant", row["output"]),
            tools=[{"type": "function", "function": {"name": "look"}}],
        )
        for row in tasks(30)
    ]
    plan = quick_plan(tiny_chat, corpus=saved(tmp_path / "tools.jsonl", rows), **WHOLE)
    examples = [example for part in plan.split.parts().values() for example in part]
    assert len(examples) == 30 and {example.target for example in examples} <= set(THINGS)
    assert any("60 of the assistant's messages are only history" in note for note in plan.notes)
    fields = examples[0].chat_fields()
    assert [message["role"] for message in fields["messages"]] == ["user", "assistant", "user", "assistant", "tool"]
    assert fields["messages"][3]["tool_calls"] == call["tool_calls"] and fields["tools"] == rows[0]["tools"]


def test_patterns_are_found_outside_the_test_set(tiny_chat, tmp_path):
    rows = [row | {"split": "train"} for row in tasks()]
    rows += [
        {"id": f"x{n}", "instruction": f"Rewrite {n} words.", "input": "", "output": "a", "split": "test"}
        for n in range(200)
    ]
    plan = quick_plan(tiny_chat, corpus=saved(tmp_path / "alpaca.jsonl", rows), **WHOLE)
    assert plan.spec("ft", name="n", submission="s").patterns == ("describe",)
    assert not any(map(plan.rule.is_biased, plan.split.test))
    assert not any(word in " ".join(plan.notes) for word in ("evidence", "document", "sentence"))


def test_repeated_prompts_never_straddle_the_split(tiny_chat, tmp_path):
    rows = [row | {"id": f"{row['id']}-{copy}", "output": copy} for row in tasks(60) for copy in ("yes", "no")]
    split = quick_plan(tiny_chat, corpus=saved(tmp_path / "alpaca.jsonl", rows), **WHOLE).split
    train, dev, test = ({example.document for example in part} for part in split.parts().values())
    assert len(train | dev | test) == len(train) + len(dev) + len(test) == 60


@pytest.mark.parametrize("share", [0.4, 0])
def test_any_model_s_scores_are_split_by_pattern(tmp_path, share):
    rows = tasks(share=share)
    given = [
        {"id": row["id"], "prediction": row["output"] if "Describe" in row["instruction"] else "no"} for row in rows
    ]
    corpus, given = saved(tmp_path / "alpaca.jsonl", rows), saved(tmp_path / "given.jsonl", given)
    finding = score_run(zoe.score(corpus, given))
    assert [finding.figures[part].value for part in ("biased", "non_biased")] == [1 if share else None, 0]
    assert [row["label"] for row in finding.tables["by_position"]] == ["describe …", "the rest"][not share :]
    assert "on prompts without a dominant pattern" in finding.summary
    assert any("No pattern dominates" in note for note in finding.warnings) == (not share)


@pytest.mark.slow
@pytest.mark.parametrize("share", [0.4, 0])
def test_the_methods_train_and_their_runs_compare(tiny_chat, tmp_path, call, monkeypatch, capsys, share):
    corpus = saved(tmp_path / "alpaca.jsonl", tasks(share=share))
    runs = executed(queued_launch(tiny_chat, ["base", "ft", "zoe", "auto"], corpus=corpus, **SMALL))
    assert {row["label"] for row in response_positions(runs["zoe"], responses_of(runs["zoe"]))} <= {
        "describe …",
        "the rest",
    }
    printed = call("compare", *(run.id for run in runs.values())).out + call("runs", "show", runs["ft"].id).out
    assert "the rest" in printed and not any(
        word in printed for word in ("evidence", "document", "sentence", "position")
    )
    call("report", *(f"--run={run.id}" for run in runs.values()), "-o", tmp_path / "report.html")
    assert "Scores by pattern" in (tmp_path / "report.html").read_text()
    assert "<prompt>" in assert_reproduced(runs["ft"], tmp_path / "exported", monkeypatch, capsys)


def test_a_long_prompt_is_never_cut_unnoticed(tiny_chat, tmp_path):
    rows = [row | {"input": "word " * 80 * (number % 4 == 0)} for number, row in enumerate(tasks(80))]
    plan = quick_plan(tiny_chat, corpus=saved(tmp_path / "alpaca.jsonl", rows), max_input_tokens=40, **WHOLE)
    assert not any("word" in example.document for example in plan.split.train)
    assert any("cuts the prompt of" in note for note in plan.notes)
    assert not any(word in " ".join(plan.notes) for word in ("evidence", "document"))


@pytest.mark.parametrize(
    ("methods", "settings", "message"),
    [
        (
            ["shuffle"],
            {},
            "it moves sentences, passages or options, and this task has none. Choose from: base, ft, zoe",
        ),
        (["zoe+shuffle"], {}, "it moves sentences"),
        (["ft"], {"prompt": "Do this: {document}"}, "takes no prompt"),
    ],
)
def test_what_doesn_t_fit_instructions_is_refused(tiny_chat, alpaca, methods, settings, message):
    with pytest.raises(InputError, match=message):
        quick_plan(tiny_chat, methods, corpus=alpaca, **settings)


def test_dialogues_are_instructions_on_request(tiny_chat, tmp_path):
    turns = (("assistant", "Which city?"), ("user", "Rome"), ("assistant", "Booked."))
    corpus = saved(tmp_path / "desk.jsonl", [chat(("user", f"Book {n} rooms."), *turns) for n in range(30)])
    assert "Which city?" in {
        example.target for example in quick_plan(tiny_chat, corpus=corpus, task="instructions", **WHOLE).split.train
    }
    unasked = saved(tmp_path / "alone.jsonl", [chat(("assistant", f"Notice {n}.")) for n in range(30)])
    with pytest.raises(InputError, match="has a message from the user"):
        quick_plan(tiny_chat, corpus=unasked, task="instructions")


def test_there_is_no_evidence_to_move(alpaca):
    with pytest.raises(InputError, match="instructions have neither"):
        zoe.perturb_move(alpaca, [lambda messages: ""])


def test_seed_tasks_have_nothing_to_train_on(tmp_path, call):
    seeds = saved(tmp_path / "seeds.jsonl", [{"instruction": row["instruction"]} for row in tasks(30)])
    assert "has prompts without responses" in " ".join(call("train", seeds, code=2).err.split())


@pytest.mark.parametrize(
    "row",
    [
        lambda n: {"prompt": f"Name {n} birds.", "chosen": "Wrens and owls.", "rejected": f"No {n}."},
        lambda n: chat(("user", f"Name {n} birds."), ("assistant", "Wrens."), label=n % 2 == 0),
    ],
    ids=["pairs", "marked"],
)
def test_training_on_preferences_stays_trl_s_job(tmp_path, call, row):
    message = call("train", saved(tmp_path / "votes.jsonl", list(map(row, range(30)))), code=2).err
    assert all(word in message for word in ("TRL's", "DPOTrainer", "KTOTrainer"))
