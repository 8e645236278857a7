"""From a `ChoicePrompt` to a local model's `Reply`."""

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers

from tests.models.test_chooser import plain
from tests.models.test_continuations import random_model
from tests.models.test_reasoning import EMPTY, prompt_of, template, tokenizers_with
from zoe.models.answerer import ChatMessage, ChoicePrompt
from zoe.models.kinds import MemoryPlan, Workload, find_model
from zoe.models.local.chat import ChatFormat
from zoe.models.local.loading import load_model, load_tokenizer
from zoe.models.local.prompts import PromptTokenizer
from zoe.store.spec import Settings


def workload_of(name, tokens=1024):
    model, settings = find_model(str(name)), Settings(device="cpu", precision="fp32")
    return Workload(model, settings, model.device(settings), MemoryPlan(0, tokens, False), 1, 0)


def asking(text, record=0, labels=("A", "B")):
    return ChoicePrompt((ChatMessage("user", text),), len(text), labels, record)


def chosen(name, prompts):
    workload = workload_of(name)
    answerer = workload.model.open(workload)
    with answerer.session():
        return [reply.probabilities for reply in answerer.choose(prompts)]


def saved(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("fixture", ["tiny_model", "tiny_chat"])
def test_labels_have_transformers_probabilities_with_no_end_token(fixture, request):
    name = request.getfixturevalue(fixture)
    prompts = [asking("who is it", 0, ("the", "who is")), asking("who was it", 1, ("who was", "the", "it"))]
    model, tokenizer = load_model(name, torch.device("cpu"), fast=False), load_tokenizer(name)
    for prompt, found in zip(prompts, chosen(name, prompts), strict=True):
        if tokenizer.chat_template:
            ids = tokenizer.encode(prompt_of(tokenizer, prompt.messages), add_special_tokens=False)
        else:
            ids = tokenizer.encode(prompt.messages[0].content)
        labels = [tuple(tokenizer.encode(label, add_special_tokens=False)) for label in prompt.labels]
        assert found == pytest.approx([plain(model, tuple(ids), label) for label in labels], rel=1e-3)


@pytest.mark.parametrize(
    ("opening", "leaning", "closing"), [("''", 5, EMPTY), ("''", -5, ""), ("'<think>\\n'", -5, "\n</think>\n\n")]
)
def test_a_model_that_reasons_is_asked_where_its_answer_starts(opening, leaning, closing, tmp_path):
    _, tokenizer = tokenizers_with(template(opening))
    model, prompt = random_model("llama", vocab_size=len(tokenizer)), asking("Who?")
    with torch.no_grad():  # every state has this direction, and the head reads it as the wish to reason
        model.model.embed_tokens.weight[:, 0] = 10
        model.lm_head.weight[tokenizer.convert_tokens_to_ids("<think>"), 0] = leaning
    ids = tuple(tokenizer.encode(prompt_of(tokenizer, prompt.messages) + closing))
    expected = [plain(model, ids, tuple(tokenizer.encode(label))) for label in prompt.labels]
    assert chosen(saved(tmp_path / "m", model, tokenizer), [prompt]) == [pytest.approx(expected, rel=1e-3, abs=0)]


@pytest.mark.parametrize(
    ("source", "piece"), [(template("'\\n'", "\n"), "A"), (template("':'", ": "), "▁A"), (None, "▁A")]
)
def test_a_label_has_a_space_before_it_only_where_an_answer_has_one(source, piece):
    pieces = ["<unk>", "▁", "A", "▁A", "\n", ":"]
    backend = Tokenizer(models.Unigram([(text, -1.0) for text in pieces], 0))
    backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    backend.add_special_tokens(["</s>", "<user>", "<assistant>"])
    tokenizer = PromptTokenizer(backend, Settings(), ChatFormat("m", source, {"eos_token": "</s>"}))
    assert tokenizer.label_ids("A") == (pieces.index(piece),)


def rotations(openings, orders=4):
    return [
        asking(f"{opening}Question {record}? {str(order) * 30}", record)
        for record, opening in enumerate(openings)
        for order in range(orders)
    ]


def batches_of(name, prompts, tokens):
    workload = workload_of(name, tokens)
    batches = workload.model.open(workload).choice_batches(prompts)
    assert sorted(index for batch in batches for index in batch) == list(range(len(prompts)))
    return [[prompts[index].record for index in batch] for batch in batches]


def test_a_batch_holds_whole_records_that_open_alike(tiny_chat):
    batches = batches_of(tiny_chat, rotations(["x" * 500, "y" * 500] * 6), 800)
    assert [record % 2 for batch in batches for record in batch] == [0] * 24 + [1] * 24
    assert 2 < len(batches) < 8
    assert all(batch.count(record) == 4 for batch in batches for record in batch)


def test_a_record_that_is_too_large_for_a_batch_is_split(tiny_chat):
    assert list(map(len, batches_of(tiny_chat, rotations([""], orders=6), 130))) == [3, 3]


def test_the_estimate_counts_a_shared_opening_once(tiny_chat):
    workload = workload_of(tiny_chat)
    shared, apart = rotations(["x" * 900] * 50), rotations([f"{number:03}" * 300 for number in range(50)])
    assert 3 * workload.model.choosing_seconds(workload, shared) < workload.model.choosing_seconds(workload, apart)
