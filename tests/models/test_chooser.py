import random
from math import exp

import pytest
import torch
from transformers import AutoConfig, AutoModelForSeq2SeqLM

from tests.models.test_continuations import random_model
from zoe.models.cpu import LIKE_LLAMA
from zoe.models.cpu.training import speed_up
from zoe.models.lines import SHARE_A_PROMPT
from zoe.models.local.chooser import Chooser, LabelledPrompt
from zoe.models.local.loading import with_lora

OPENING = (5, 6, 7, 1, 8, 3)
LABELS = [(10,), (11, 12), (11, 13, 14), (15,)]
BATCHES = [
    [(*OPENING, 9, 2, 3), (*OPENING, 9, 3, 2), (*OPENING, 4)],
    [(2, 2), (*OPENING, 9, 4), (*OPENING, 9, 4), OPENING],
    [(2, 2), (2,), (2, 2, 11)],
]


def plain(model, prompt, label):
    if model.config.is_encoder_decoder:
        loss = model(input_ids=torch.tensor([prompt]), labels=torch.tensor([label])).loss
    else:
        loss = model(
            input_ids=torch.tensor([prompt + label]), labels=torch.tensor([(-100,) * len(prompt) + label])
        ).loss
    return exp(-len(label) * loss.item())


@torch.no_grad()
def tokens_read(model, batches=BATCHES, *, fast=False):
    """In each pass. It checks the probabilities on the way."""
    expected = [[plain(model, prompt, label) for prompt in batch for label in LABELS] for batch in batches]
    if fast:
        speed_up(model)
    chooser, read = Chooser(model), []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.append(ids[0].numel()))
    for batch, wanted in zip(batches, expected, strict=True):
        found = chooser.probabilities([LabelledPrompt(prompt, LABELS) for prompt in batch])
        assert [share for shares in found for share in shares] == pytest.approx(wanted, rel=1e-3, abs=0)
    return read


def random_t5():
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 24, "num_layers": 2, "num_heads": 4, "vocab_size": 24}
    config = AutoConfig.for_model("t5", **sizes, feed_forward_proj="gated-gelu", decoder_start_token_id=0)
    return AutoModelForSeq2SeqLM.from_config(config).eval()


@pytest.mark.parametrize(
    ("kind", "fast"), [*((kind, False) for kind in SHARE_A_PROMPT), *((kind, True) for kind in LIKE_LLAMA)]
)
def test_a_shared_start_is_read_once_and_kept_for_the_next_batch(kind, fast):
    batches = [BATCHES[0], [(*OPENING, 2, 2), (*OPENING, 2, 3)]]
    assert tokens_read(random_model(kind), batches, fast=fast) == [len(OPENING) + 6 + 3 * 2, 3 + 2 * 2]


@pytest.mark.parametrize("fast", [False, True])
def test_probabilities_depend_on_no_other_prompt(fast):
    draw = random.Random(0)
    drawn = [[tuple(draw.choices([2, 11], k=draw.randint(1, 6))) for _ in range(4)] for _ in range(8)]
    long = [[(*OPENING * 20, 2), (*OPENING * 40, 3)]]
    tokens_read(random_model("llama"), BATCHES + drawn + long, fast=fast)


@pytest.mark.parametrize(
    "kind", [kind for kind in SHARE_A_PROMPT if hasattr(AutoConfig.for_model(kind), "sliding_window")]
)
def test_a_short_window_stays_as_short(kind):
    layers = {"layer_types": ["sliding_attention", "full_attention"]}
    changes = layers if hasattr(AutoConfig.for_model(kind), "layer_types") else {}
    tokens_read(random_model(kind, sliding_window=6, use_sliding_window=True, **changes), fast=True)


def test_a_long_tree_is_read_in_several_passes(monkeypatch):
    monkeypatch.setattr("zoe.models.local.masked_tree.TOKENS_IN_A_PASS", 4)
    assert max(tokens_read(random_model("mistral", sliding_window=6))) == 4


def test_a_tree_may_have_more_tokens_than_the_model_has_positions():
    tokens_read(random_model("gpt2", "eager", n_positions=12))


def test_a_long_prompt_does_not_change_its_neighbours_rotary_embeddings():
    rotation = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4, "rope_theta": 100.0}
    model = random_model("phi3", rope_parameters=rotation, original_max_position_embeddings=8)
    tokens_read(model, [[(2, 3, 4), (*OPENING, 9, 2, 3)], [(2, 3, 5)]])


def test_an_unknown_kind_has_a_row_for_each_prompt():
    assert tokens_read(random_model("cohere"), BATCHES[:1]) == [3 * (9 + 2)]


@pytest.mark.parametrize("fast", [False, True])
def test_an_encoder_decoder(fast):
    tokens_read(random_t5(), fast=fast)


@pytest.mark.parametrize("fast", [False, True])
def test_an_adapter_counts(fast):
    model = with_lora(random_model("llama"), "base", rank=2, seed=0).eval()
    for name, weight in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.2)
    tokens_read(model, fast=fast)


@torch.no_grad()
def test_an_answer_counts_only_for_the_longest_label_that_it_starts_with():
    model, labels = random_model("llama"), [(10,), (10, 11), (10, 11, 12), (13,)]
    one, ten, hundred, other = (plain(model, OPENING, label) for label in labels)
    (found,) = Chooser(model).probabilities([LabelledPrompt(OPENING, labels)])
    assert found == pytest.approx([one - ten, ten - hundred, hundred, other], rel=1e-3, abs=0)


@pytest.mark.parametrize("fast", [False, True])
@torch.no_grad()
def test_a_pass_that_fails_leaves_nothing_wrong_behind(fast):
    model = random_model("llama")
    expected = [plain(model, (*OPENING, 4), label) for label in LABELS]
    if fast:
        speed_up(model)
    chooser = Chooser(model)
    chooser.probabilities([LabelledPrompt((*OPENING, 2), LABELS)])
    with model.model.norm.register_forward_hook(lambda *_: 1 / 0), pytest.raises(ZeroDivisionError):
        chooser.probabilities([LabelledPrompt((2, 3, 4), LABELS)])
    assert chooser.probabilities([LabelledPrompt((*OPENING, 4), LABELS)])[0] == pytest.approx(expected, rel=1e-3, abs=0)
