"""Instruction files, seed tasks and marked responses, read with no options."""

import json
from collections import Counter

import pandas
import pytest
from sklearn.metrics import roc_auc_score

import zoe
from tests.corpora.tables import as_csv, as_json_lines, chats, messages, save
from zoe.core.errors import InputError
from zoe.core.prompted import INSTRUCTIONS, RATINGS
from zoe.core.records import Dialogue, GroundedExample, LabelledText
from zoe.corpora.views.instructions import instructions_in
from zoe.corpora.views.preferences import ratings_in
from zoe.corpora.views.seeds import read_seeds
from zoe.text.patterns import opener_of

TASKS = [(f"Name a river of {length} km.", f"One that long is river number {length}.") for length in range(100, 112)]
SYSTEM = "You know every river."
TEXT = "The mill stands by the river. It grinds rye. Its wheel is made of oak. Floods stop it in spring."
ALPACA = (
    "Below is an instruction that describes a task. Write a response that appropriately completes the request.\n\n"
    "### Instruction:\n{}\n\n### Response:\n{}"
)


def chat(prompt, response):
    return messages(("user", prompt), ("assistant", response))


def parts(text):
    return [{"type": "text", "text": text}]


def called(prompt, response):
    return lambda asked, answered: {prompt: asked, response: answered}


LAYOUTS = {
    **{
        f"{prompt}, {response}": called(prompt, response)
        for prompt, response in [
            *(("instruction", "output"), ("Instruction", "Response"), ("prompt", "completion"), ("prompt", "answer")),
            *(("question", "answer"), ("query", "response"), ("input", "output"), ("inputs", "targets")),
            *(("problem", "solution"), ("user", "assistant"), ("prompt", "output"), ("input_text", "target_text")),
        ]
    },
    "alpaca": lambda p, r: {"instruction": p, "input": "", "output": r, "system": SYSTEM, "history": []},
    "alpaca with its text": lambda p, r: {"instruction": p, "input": "", "output": r, "text": ALPACA.format(p, r)},
    "alpaca with no instruction": lambda p, r: {"instruction": "", "input": p, "output": r},
    "dolly": lambda p, r: {"instruction": p, "context": "", "response": r, "category": "open_qa"},
    "with a category": lambda p, r: {"prompt": p, "completion": r, "category": "rivers"},
    "magpie": lambda p, r: {"instruction": p, "response": r, "knowledge": "It calls for a map."},
    "orca": lambda p, r: {"system_prompt": SYSTEM, "question": p, "response": r},
    "nested": lambda p, r: {"example": {"instruction": p, "output": r}, "meta": {"source": "atlas"}},
    "a message each": lambda p, r: {"prompt": messages(("user", p)), "completion": messages(("assistant", r))},
    "instances": lambda p, r: {"instruction": p, "instances": [{"input": "", "output": r}]},
    "openai": lambda p, r: {
        "messages": [
            *messages(("system", SYSTEM), ("user", [{"type": "image_url", "image_url": {"url": "a.png"}}, *parts(p)])),
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": {"name": "atlas"}}]},
            *messages(("tool", "{}"), ("assistant", r)),
        ]
    },
    "a batch's requests": lambda p, r: {"url": "/v1/chat/completions", "body": {"messages": chat(p, r)}},
    "anthropic": lambda p, r: {"system": parts(SYSTEM), "messages": chat(parts(p), parts(r))},
    "sharegpt": lambda p, r: {"conversations": [{"from": "human", "value": p}, {"from": "gpt", "value": r}]},
    "alpaca's template": lambda p, r: {"text": ALPACA.format(p, r) + "</s>"},
    "guanaco's template": lambda p, r: {"text": f"### Human: {p}### Assistant: {r}"},
    "llama's template": lambda p, r: {"text": f"<s>[INST] <<SYS>>\n{SYSTEM}\n<</SYS>>\n\n{p} [/INST] {r} </s>"},
    "a template in the prompt": lambda p, r: {
        "prompt": f"<|im_start|>system\n{r}<|im_end|>\n<|im_start|>user\n{p}<|im_end|>\n<|im_start|>assistant\n",
        "completion": r,
    },
    "a template left open": lambda p, r: {"prompt": f"<|system|>\n{r}</s>\n<|user|>\n{p}</s>", "completion": r},
    "ultrachat": lambda p, r: {"data": [p, r]},
    "chatml": lambda p, r: {"text": f"<|im_start|>user\n{p}<|im_end|>\n<|im_start|>assistant\n{r}<|im_end|>\n"},
}


@pytest.mark.parametrize("ending", [".jsonl", ".csv"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_reads_as_instructions(tmp_path, layout, ending):
    rows, path = [LAYOUTS[layout](*task) for task in TASKS], tmp_path / f"a{ending}"
    if ending == ".csv":
        pandas.json_normalize(rows).to_csv(path, index=False)
    else:
        save(path, as_json_lines(rows))
    corpus = zoe.load(path)
    assert [(found.prompt, *found.responses) for found in instructions_in(corpus)] == TASKS
    assert (corpus.profile.also_holds, corpus.profile.unread, corpus.notes) == ((INSTRUCTIONS,), (), ())
    systems = {turn.text for dialogue in corpus.dialogues() for turn in dialogue.turns if turn.role == "system"}
    assert (SYSTEM in systems) == (SYSTEM in json.dumps(rows))


@pytest.mark.parametrize(
    "layouts",
    [
        ("openai", "instruction, output"),
        ("prompt, completion", "alpaca"),
        ("prompt, completion", "prompt, output"),
        ("anthropic", "sharegpt", "question, answer", "chatml"),
    ],
    ids=" + ".join,
)
def test_each_row_is_read_in_its_own_layout(load, layouts):
    corpus = load([LAYOUTS[layouts[row % len(layouts)]](*task) for row, task in enumerate(TASKS)])
    assert [(found.prompt, *found.responses) for found in instructions_in(corpus)] == TASKS
    assert (corpus.profile.also_holds, corpus.profile.unread) == ((INSTRUCTIONS,), ())


def test_mt_benchs_turns_are_all_the_users(load):
    corpus = load([{"question_id": 81, "category": "writing", "turns": ["Name a river.", "Name a longer one."]}])
    assert chats(corpus) == [[("user", "Name a river."), ("user", "Name a longer one.")]]


def test_a_greeting_is_passed_over(load):
    rows = [{"messages": [*messages(("assistant", "How can I help?")), *chat(*task)]} for task in TASKS]
    assert load(rows).profile.also_holds == (INSTRUCTIONS,)
    marked = load([{**row, "label": number % 2} for number, row in enumerate(rows)])
    assert [rated.response for rated in ratings_in(marked)] == [response for _, response in TASKS]


def test_alpacas_fields_make_one_chat(load):
    row = {"Instruction": "Agent: sum up", "Input": "It rains.", "Output": "Rain.", "System": SYSTEM}
    assert chats(load([{**row, "History": [["Hello", "Hi"]]}])) == [
        [
            *(("system", SYSTEM), ("user", "Hello"), ("assistant", "Hi")),
            *(("user", "Agent: sum up\nIt rains."), ("assistant", "Rain.")),
        ]
    ]


def test_a_response_in_json_stays_a_response(load):
    response = '{"name": "Ada", "role": "developer", "text": "Hello"}'
    assert instructions_in(load([{"instruction": "Make up a user.", "output": response}]))[0].responses == (response,)


def test_an_empty_prompt_is_skipped_and_an_empty_response_is_not(load):
    corpus = load([["instruction", "output"], *TASKS, [" ", "To nothing."], ["Name a lake.", ""]])
    assert [(skipped.reason, skipped.place) for skipped in corpus.skipped()] == [("empty prompt", "a.csv, line 14")]
    assert [(found.prompt, found.responses) for found in instructions_in(corpus)[12:]] == [("Name a lake.", ())]


def dolly(with_context):
    return [
        {"instruction": f"What does mill {number} grind?", "response": "It grinds rye.", "category": "closed_qa"}
        | {"context": f"{TEXT} It is mill {number}." if number < with_context else ""}
        for number in range(300)
    ]


def test_a_context_that_many_rows_go_without_is_part_of_the_prompt(load):
    corpus = load(dolly(with_context=210))
    prompts = [found.prompt for found in instructions_in(corpus)]
    assert (len(prompts), prompts[0]) == (300, f"What does mill 0 grind?\n{TEXT} It is mill 0.")
    assert corpus.profile.unread == ("the documents beside its messages",)
    usual = load(dolly(with_context=100))
    assert (len(instructions_in(usual)), usual.profile.unread, usual.notes) == (300, (), ())
    assert load(dolly(with_context=300)).holds(GroundedExample)


def with_passages(number):
    passages = "\n".join(f"[{slot}] Mill {number + slot} grinds rye for farm {number * slot}." for slot in (1, 2, 3))
    return f"{passages}\n\nQuestion: For whom does mill {number + 1} grind?", f"For farm {number} [1]."


def test_a_few_tasks_with_passages_lose_no_other_row(load):
    tasks = [*map(with_passages, range(12)), *TASKS, *TASKS, *TASKS]
    corpus = load([{"instruction": prompt, "output": response} for prompt, response in tasks])
    assert len(instructions_in(corpus)) == 48


def test_chats_with_passages_give_their_questions(load):
    corpus = load([{"messages": chat(*with_passages(number))} for number in range(12)])
    assert corpus.holds(GroundedExample) and corpus.profile.has_prompts
    assert INSTRUCTIONS not in corpus.profile.also_holds
    assert instructions_in(corpus)[1].prompt == "For whom does mill 2 grind?"


@pytest.mark.parametrize(
    ("row", "role"),
    [
        ({"question": "What does it grind?", "answer": "Rye", "wiki": TEXT}, "document"),
        ({"prompt": TEXT, "said": TEXT}, ""),
    ],
)
def test_a_text_under_a_name_of_ones_own_is_asked_about(load, row, role):
    with pytest.raises(InputError, match=f"no column has a usual English name for the {role}"):
        load([row])


INTERVIEW = [("assistant", "Which films do you like?"), ("user", "Westerns."), ("assistant", "Why?"), ("user", "Hats.")]
COLLECTED = {
    "the assistant opens": [{"messages": messages(*INTERVIEW)}],
    "the assistant asks": [{"messages": messages(("user", "Hello"), *INTERVIEW, ("assistant", "Thanks."))}],
    "the assistant opens and closes": [{"messages": messages(*INTERVIEW, ("assistant", "Thanks."))}],
    "with an agent": [{"messages": messages(("customer", "It broke."), ("agent", "Sorry."))}],
    "in an agent's column": [{"customer": "My kettle broke down.", "agent": "I am sorry about that."}],
    "a row a turn": [{"dialogue_id": 1, "speaker": role, "text": text} for role, text in INTERVIEW[1:]],
    "a row an exchange": [{"dialogue_id": 1, "prompt": prompt, "response": response} for prompt, response in TASKS],
}


@pytest.mark.parametrize("name", COLLECTED)
def test_collected_conversations_are_no_instruction_data(load, name):
    corpus = load(COLLECTED[name])
    assert corpus.holds(Dialogue) and corpus.profile.also_holds == ()


def test_repeats_and_a_groups_rows_are_together(load):
    rows = [("Name a river.", "a"), (" name  a RIVER.", "b"), ("Name a lake.", "b"), ("Name a sea.", "c")]
    grouped = load([{"instruction": prompt, "output": "No.", "group": group} for prompt, group in rows])
    alone = load([{"instruction": prompt, "output": "No."} for prompt, _ in rows])
    for corpus, expected in ((grouped, [0, 0, 0, 3]), (alone, [0, 0, 2, 3])):
        groups = [found.group for found in instructions_in(corpus)]
        assert list(map(groups.index, groups)) == expected


PAIRS = {
    "texts": lambda p, r: {"prompt": p, "chosen": r, "rejected": "No."},
    "a system column": lambda p, r: {"system": f"Say: {r}", "question": p, "chosen": r, "rejected": "No."},
    "messages": lambda p, r: {
        "prompt": messages(("system", f"Say: {r}"), ("user", p), ("assistant", "Where?"), ("user", "Anywhere.")),
        "chosen": r,
        "rejected": "No.",
    },
    "conversations": lambda p, r: {
        side: [*messages(("system", f"Say: {r}")), *chat(p, said)]
        for side, said in (("chosen", r), ("rejected", "No."))
    },
}


@pytest.mark.parametrize("layout", PAIRS)
def test_a_pairs_instruction_is_its_first_user_message(load, layout):
    corpus = load([PAIRS[layout](*task) for task in TASKS])
    assert [(found.prompt, found.responses[0]) for found in instructions_in(corpus)] == TASKS


MARKED = {
    "chats": lambda p, r: {"messages": chat(p, r)},
    **{
        name: LAYOUTS[name]
        for name in ("prompt, completion", "a message each", "alpaca", "sharegpt", "user, assistant")
    },
}
MARKS = [
    *(("label", True, False), ("label", 1, 0), ("kto_tag", "TRUE", "FALSE"), ("Label", "1.0", "0.0")),
    *(("label", "Good", "bad"), ("thumbs", "up", "down"), ("feedback", "👍", "👎"), ("rating", 1, -1)),
    *(("label", "WAHR", "FALSCH"), ("label", "chosen", "rejected"), ("chosen", 1, 0)),
]


@pytest.mark.parametrize(
    ("layout", "marks"),
    [*((name, MARKS[0]) for name in MARKED), *(("prompt, completion", marks) for marks in MARKS[1:])],
)
def test_marked_responses(load, layout, marks):
    column, good, bad = marks
    corpus = load([{**MARKED[layout](*task), column: bad if row % 3 else good} for row, task in enumerate(TASKS)])
    expected = [(response, row % 3 == 0) for row, (_, response) in enumerate(TASKS)]
    assert [(rated.response, rated.is_good) for rated in ratings_in(corpus)] == expected
    assert (corpus.profile.also_holds, corpus.profile.unread) == ((INSTRUCTIONS, RATINGS), ())


def with_columns(**columns):
    return [
        {"prompt": prompt, "response": response} | {name: values[row % len(values)] for name, values in columns.items()}
        for row, (prompt, response) in enumerate(TASKS)
    ]


@pytest.mark.parametrize("rival", ["thumbs", "feedback", "reaction"])
def test_marks_that_disagree_are_asked_about(load, rival):
    rows = with_columns(label=(1, 0, 0), **{rival: ("up", "down")})
    with pytest.raises(InputError, match=f"'label' and '{rival}' could each be the rating"):
        load(rows)
    assert [rated.is_good for rated in ratings_in(load(rows, columns={"rating": rival}))] == [True, False] * 6
    assert len(ratings_in(load(with_columns(label=(1, 0), **{rival: ("up", "down")})))) == 12


@pytest.mark.parametrize(("name", "places"), [("position", (1, 2)), ("shownFirst", (True, False)), ("arm", "AB")])
def test_the_order_shown_is_unread_until_it_is_ignored(load, name, places):
    rows = with_columns(label=(1, 0), topic=("rivers", "lakes"), **{name: places})
    assert load(rows).profile.unread == (f"the order of the responses in '{name}'",)
    assert load(rows, columns={"ignore": name}).profile.unread == ()


def test_marks_that_are_named_count_in_any_chat(load):
    rows = [{"messages": messages(*INTERVIEW, ("assistant", "Thanks.")), "label": mark} for mark in (0, 1)]
    assert load(rows).profile.unread == ("its labels",)
    assert RATINGS in load(rows, columns={"rating": "label"}).profile.also_holds


def test_an_answer_is_marked_in_words_or_on_request(load):
    def labelled(*labels):
        return [{"question": p, "answer": r, "label": labels[row % 2]} for row, (p, r) in enumerate(TASKS)]

    assert len(ratings_in(load(labelled("good", "bad")))) == 12
    assert len(ratings_in(load(labelled(1, 0), columns={"rating": "label"}))) == 12
    with pytest.raises(InputError, match="--column text=NAME"):
        load(labelled(1, 0))


def test_marks_are_judged_by_the_whole_file(load):
    def labelled(*labels):
        return [{"messages": chat(f"Name river {row}.", "The Exe."), "label": mark} for row, mark in enumerate(labels)]

    assert len(ratings_in(load(labelled(*[None] * 200, *[True, False] * 20)))) == 40
    assert load(labelled(*[0, 1] * 100, "flase")).notes[0].endswith("left out: 1, such as 'flase'.")
    classes = labelled(*[0, 1] * 100, *[2] * 20)
    assert (ratings_in(load(classes)), load(classes).profile.unread) == ([], ("its labels",))
    with pytest.raises(InputError, match="'label' has: 0, 1, 2"):
        load(classes, columns={"rating": "label"})


def test_a_row_without_its_mark_keeps_its_prompt(load):
    corpus = load(
        [["prompt", "completion", "label"], *([*task, "true"] for task in TASKS), ["Name a lake.", "Eyre", ""]]
    )
    assert (len(ratings_in(corpus)), len(instructions_in(corpus))) == (12, 13)


@pytest.mark.parametrize(
    ("turns", "labels"), [(chat(*TASKS[0]), (0, 1, 2)), (chat(*TASKS[0]), (-1, 0, 1)), (messages(*INTERVIEW), (0, 1))]
)
def test_other_labels_of_chats_are_no_marks(load, turns, labels):
    corpus = load([{"messages": turns, "label": label} for label in labels])
    assert RATINGS not in corpus.profile.also_holds and corpus.profile.unread == ("its labels",)


@pytest.mark.parametrize(
    "columns", [["text"], ["premise", "hypothesis"], ["question", "sentence"], ["text", "response"]]
)
def test_labelled_texts_stay_labelled(load, columns):
    rows = [{**dict(zip(columns, task, strict=False)), "label": row % 2} for row, task in enumerate(TASKS)]
    assert load(rows).holds(LabelledText)


PROMPTS = [prompt for prompt, _ in TASKS]
SEEDS = {
    "lines.txt": "\ufeff" + "\r\n\r\n".join(PROMPTS),
    "wide.txt": "\n".join(PROMPTS).encode("utf-16"),
    "list.json": json.dumps(PROMPTS),
    "object.json": json.dumps({"name": "week 1", "seeds": PROMPTS}),
    "strings.jsonl": "\ufeff" + "\r\n".join(map(json.dumps, PROMPTS)),
    "prompts.csv": as_csv([["Prompt"], *([prompt] for prompt in PROMPTS)]),
    "questions.jsonl": as_json_lines({"question": prompt} for prompt in PROMPTS),
    "objects.txt": as_json_lines({"instruction": prompt, "name": "name a river by length"} for prompt in PROMPTS),
    "chats.jsonl": as_json_lines({"messages": messages(("user", prompt))} for prompt in PROMPTS),
    "tagged.jsonl": as_json_lines({"prompt": prompt, "checks": ["length:short", "case:lower"]} for prompt in PROMPTS),
    "texts.csv": as_csv([["text"], *([prompt] for prompt in PROMPTS)]),
    "tasks.csv": as_csv([["id", "task"], *enumerate(PROMPTS)]),
    "titled.csv": as_csv([["The seeds of our first week"], [], ["prompt"], *([prompt] for prompt in PROMPTS)]),
    "bare.csv": as_csv([prompt] for prompt in PROMPTS),
    "named.csv": as_csv([["Aufgabe"], *([prompt] for prompt in PROMPTS)]),
    "list.md": "# Seeds\n\n" + "\n".join(f"- {prompt}" for prompt in PROMPTS),
}


@pytest.mark.parametrize("name", SEEDS)
def test_seed_tasks_need_no_response(tmp_path, name):
    assert read_seeds(save(tmp_path / name, SEEDS[name])) == PROMPTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", "\n \n", "no seed tasks in empty.txt"),
        ("labelled.csv", "text,label\nIt was good,1\nIt was bad,0\n", "no seed tasks in labelled.csv"),
        ("numbers.csv", "a,b\n1,2\n3,4\n", "no seed tasks in numbers.csv: no column is called"),
        ("other.txt", None, "neither a file"),
    ],
)
def test_seeds_that_are_none(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_seeds(save(tmp_path / name, content) if content else tmp_path / name)


def test_prompts_alone_lack_no_assistant(load):
    corpus = load([{"prompt": prompt} for prompt in PROMPTS])
    assert (corpus.notes, corpus.profile.roles_are_guessed, corpus.profile.also_holds) == ((), False, (INSTRUCTIONS,))


@pytest.mark.slow
def test_the_real_files(corpora):
    folder = corpora / "llama-factory"
    alpaca = [found.prompt for found in instructions_in(zoe.load(folder / "alpaca_en_demo.json"))]
    seeds = read_seeds(folder / "seed_tasks.jsonl")
    assert (len(alpaca), len(seeds)) == (999, 175)
    commonest = [dict(Counter(map(opener_of, prompts)).most_common(4)) for prompts in (alpaca, seeds)]
    assert commonest[0] == {"generate": 90, "describe": 76, "create": 72, "write": 57}
    assert commonest[1] == {"write": 19, "given": 14, "give": 9, "generate": 8}
    assert len(instructions_in(zoe.load(folder / "glaive_toolcall_en_demo.json"))) == 300
    rated = ratings_in(zoe.load(folder / "kto_en_demo.json"))
    assert round(roc_auc_score([row.is_good for row in rated], [len(row.response) for row in rated]), 2) == 0.51
