import json
import math
import shutil
from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

import zoe
from tests.builders import finished_run, outcome, queued_launch, queued_run, write
from tests.released import surface
from tests.training.test_training import execute_until
from zoe.comparison.scores import score_run
from zoe.execute import execute
from zoe.experiments.train.execute import set_up
from zoe.methods import outdated_by
from zoe.methods.zoe.alignment import align, align_labels, align_questions, unaligned, warnings_about
from zoe.methods.zoe.inference import Response, demonstrations
from zoe.methods.zoe.method import TaggedZoe, Zoe, zoe_loss
from zoe.store.run import Run
from zoe.tasks.nli import NLI
from zoe.training.batching import Gradients
from zoe.training.generative import GenerativeRecipe
from zoe.training.method import TrainingItem

EXAMPLE = next(zoe.load("demo-qa").examples())


class FixedOdds:
    """A stand-in model that gives tokens 0 to 3 the probabilities 1/2, 1/4, 1/8 and 1/8 at every step."""

    config = SimpleNamespace(pad_token_id=0, decoder_start_token_id=0, is_encoder_decoder=True, model_type="")
    device = torch.device("cpu")

    def get_encoder(self):
        return lambda input_ids, attention_mask: SimpleNamespace(last_hidden_state=input_ids)

    def __call__(self, decoder_input_ids, **_):
        return SimpleNamespace(logits=torch.tensor([4.0, 2, 1, 1]).log().expand(*decoder_input_ids.shape, 4))


def test_the_loss_is_equation_5_worked_by_hand():
    # In bits, the tokens cost 1, 2, 3 and 3.
    targets = {"one": [1, 2], "none": [0], "two": [3, 3, 0, 0]}
    items = [TrainingItem(replace(EXAMPLE, id=name), [1], target) for name, target in targets.items()]
    loss = zoe_loss(FixedOdds(), items, {"one": [[0, 0, 1]], "two": [[1], [2, 3]]}, alpha=0.2)
    # Equations 6 and 7 sum over tokens. An example's whole loss is then divided by its target's length, as FT's is.
    by_hand = [(0.8 * 5 + 0.2 * 4) / 2, 0.8 * 1, (0.8 * 8 + 0.2 * (2 + 6) / 2) / 4]
    assert (loss.per_example / math.log(2)).tolist() == pytest.approx(by_hand)
    assert (loss.terms["aligned"] / math.log(2)).tolist() == pytest.approx([2, 1])


def test_a_tag_is_given_and_never_predicted_and_each_response_takes_its_mean():
    seen = []

    class Watched(FixedOdds):
        def __call__(self, decoder_input_ids, **others):
            seen.append(decoder_input_ids.tolist())
            return super().__call__(decoder_input_ids, **others)

    loss = zoe_loss(Watched(), [TrainingItem(EXAMPLE, [1], [1, 2])], {EXAMPLE.id: [[1, 1, 0]]}, alpha=0.5, tag=3)
    assert loss.per_example.item() / math.log(2) == pytest.approx(0.5 * 2.5 + 0.5 * 5 / 3)
    assert seen == [[[0, 1]], [[0, 3, 1, 1]]]


def test_no_target_starts_with_the_tag(tiny_model):
    context = set_up(queued_launch(tiny_model, ["zoe-tagged"], train_size=8)[0])
    method, examples = TaggedZoe(context), context.run.examples("train")
    method.prepare(examples)
    assert context.settings.alpha == 0.5
    assert method.tag not in {None, *(item.target[0] for item in method.items(examples))}
    assert context.prompt_tokenizer.unused_opener([[method.tag, 1]]) != method.tag


@pytest.mark.slow
def test_a_run_that_was_interrupted_under_the_old_loss_starts_again_once_and_says_why(home):
    """The stored run is FT's. As ZOE's, its checkpoint and losses are those of another objective."""
    shutil.copytree(surface.STORED / "format-1-interrupted" / "runs", home / "runs")
    (folder,) = (home / "runs").iterdir()
    spec = json.loads((folder / "spec.json").read_text())
    spec["settings"] |= {"model": str(surface.TINY_MODEL), "alpha": 0.3, "threshold": 0.0}
    write(folder / "spec.json", spec | {"method": "zoe"})
    run = Run(folder)
    assert outdated_by(run)
    with pytest.MonkeyPatch.context() as patch:
        execute_until(run, "Training epoch 1", patch, done=2)
    assert "Resuming" not in run.log()
    execute(run)
    assert (run.state, run.log().count("started again"), outdated_by(run)) == ("done", 1, None)
    assert "Resuming after step 2" in run.log()
    assert all("aligned" in row for row in run.rows("loss"))
    assert any("sums its loss over tokens" in warning for warning in score_run(run).warnings)


@pytest.mark.slow
def test_a_steps_gradient_equals_the_plain_computation(tiny_model):
    """One example and one term at a time through Transformers' own loss, against micro-batches and a shared encoder."""
    context = set_up(queued_run(tiny_model, "zoe", alpha=0.3))
    examples = context.run.examples("train")
    prompts = context.prompt_tokenizer.prompts(examples)
    items = [
        TrainingItem(e, p.ids, context.prompt_tokenizer.target(e.target)[: 3 + n])
        for n, (e, p) in enumerate(zip(examples, prompts, strict=True))
    ]
    method = Zoe(context)
    method.aligned_responses = {example.id: [[7 + n, 9, 1]] for n, example in enumerate(examples) if n % 3 == 0}
    model = context.model.eval()

    recipe = GenerativeRecipe.of(context, method)
    assert len(recipe.micro_batches(items)) > 1
    losses = Gradients(recipe).accumulate(items, step_seed=0)
    ours = [parameter.grad.clone() for parameter in model.parameters()]
    model = AutoModelForSeq2SeqLM.from_pretrained(tiny_model)

    def nll(item, answer):
        return model(input_ids=torch.tensor([item.prompt]), labels=torch.tensor([answer])).loss

    plain = sum(
        0.7 * nll(item, item.target)
        + 0.3
        * sum(nll(item, ids) * len(ids) / len(item.target) for ids in method.aligned_responses.get(item.example.id, []))
        for item in items
    ) / len(items)
    plain.backward()
    assert losses["loss"] == pytest.approx(plain.item(), rel=1e-5)
    torch.testing.assert_close(ours, [parameter.grad for parameter in model.parameters()], rtol=1e-3, atol=1e-5)


@pytest.mark.slow
def test_zoe_at_alpha_zero_equals_ft(tiny_model):
    ft, at_zero = finished_run(tiny_model, "ft", epochs=2), finished_run(tiny_model, "zoe", alpha=0, epochs=2)
    assert all("aligned" in row for row in at_zero.rows("loss"))  # the second term was computed, with dropout on
    assert outcome(at_zero) == outcome(ft)
    assert outcome(finished_run(tiny_model, "zoe", alpha=0.3, epochs=2)) != outcome(ft)


def responses(*texts):
    return [Response(replace(EXAMPLE, references=("a b c d e f g h i j",)), text) for text in texts]


def test_alignment_drops_unreliable_and_empty_responses():
    judged, _ = align(responses("a b c", "a", "x y", ""), 0.2)
    assert [verdict.dropped_by for verdict in judged] == [None, "unreliable", "unreliable", "empty"]


@pytest.mark.parametrize(("text", "expected"), [("a b", 0.2), ("a", 0.15), ("a x x x x", 0.1)])
def test_the_threshold_is_the_strictest_that_keeps_nearest_the_papers_share(text, expected):
    assert align(responses(text, text, "x", "x", "x"), None)[1] == expected


@pytest.mark.parametrize(
    ("text", "least", "rule"),
    [
        ("Who built the mill?", 0.3, None),
        ("What is in the mill?", 0.3, "non-compliant"),
        ("Whose mill is it?", 0.3, "non-compliant"),
        ("Who wrote this passage?", 0.3, "dull"),
        ("Who wrote the song?", 0.3, None),
        ("Who mill the the?", 0.05, "incoherent"),
        ("?", 0.3, "empty"),
    ],
)
def test_each_rule_for_questions_drops_its_own_and_keeps_the_rest(text, least, rule):
    assert align_questions([Response(EXAMPLE, text, "who", least)], 0.1)[0][0].dropped_by == rule


def labelled(name, target, shares):
    example = replace(EXAMPLE, id=name, labels=("a", "b", "c"), references=(target,))
    return [Response(example, label, probability=share) for label, share in zip("abc", shares, strict=True)]


def test_the_nli_loss_is_equations_8_and_9_worked_by_hand():
    """The target is masked. The likeliest other label is learnt, weighted by its probability."""
    judged = align_labels(labelled("sure", "a", (0.7, 0.1, 0.2)) + labelled("wrong", "c", (0.1, 0.6, 0.3)))
    assert [label.dropped_by for label in judged[:3]] == ["the target label", "less likely", None]
    tokens = {"a": [0], "b": [1], "c": [2]}  # which cost 1, 2 and 3 bits
    kept = {label.response.example.id: label for label in judged if label.dropped_by is None}
    items = [
        TrainingItem(label.response.example, [1], tokens[label.response.example.target]) for label in kept.values()
    ]
    aligned = {name: [tokens[label.response.text]] for name, label in kept.items()}
    loss = zoe_loss(FixedOdds(), items, aligned, 0.2, {name: label.weight for name, label in kept.items()})
    by_hand = [0.8 * 1 + 0.2 * 0.2 * 3, 0.8 * 3 + 0.2 * 0.6 * 2]
    assert (loss.per_example / math.log(2)).tolist() == pytest.approx(by_hand)


@pytest.mark.slow
def test_without_alignment_nothing_is_masked_or_dropped(tiny_model):
    assert align_labels(labelled("sure", "a", (0.7, 0.1, 0.2)), mask=False)[0].dropped_by is None
    strict, lax = (finished_run(tiny_model, "zoe", threshold=1, alignment=on, train_size=8) for on in (True, False))
    assert (strict.note("alignment")["kept"], lax.note("alignment")["kept"]) == (0, 8)
    assert strict.log().index("ZOE will be close to FT") < strict.log().index("Answering the test set")


@pytest.mark.slow
def test_responses_can_come_from_another_model(tiny_model):
    other = str(finished_run(tiny_model, epochs=2).weights)
    runs = [(tiny_model, None), (tiny_model, other), (other, None)]
    usual, borrowed, theirs = (
        finished_run(model, "zoe", responses_from=source, train_size=8).rows("responses") for model, source in runs
    )
    assert usual != borrowed == theirs


def test_a_demonstration_is_never_the_example_itself():
    examples = [replace(labelled(str(n), "abc"[n % 3], (0, 0, 0))[0].example, question=f"Q{n}.") for n in range(6)]
    for example, shown in zip(examples, demonstrations(examples, NLI, NLI.defaults()[0]), strict=True):
        assert (example.question in shown, shown.count("Answer:")) == (False, 3)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda example: example.target, ["only repeat their targets"]),
        (lambda example: example.unit_texts[len(example.question) % len(example.units)], ["is at chance"]),
        (lambda example: "", ["Only 0 of 200", "is at chance"]),
        (lambda example: " ".join(example.target.split()[1:-2]), []),
    ],
)
def test_zoe_warns_only_where_it_has_little_to_work_with(answer, expected):
    examples = islice(zoe.load("demo-qa").examples(), 200)
    warnings = warnings_about(unaligned([Response(example, answer(example)) for example in examples]), "sentence")
    assert all(part in warning for part, warning in zip(expected, warnings, strict=True))


def test_flan_t5_keeps_some_responses_and_drops_others(flan_small):
    run = finished_run(flan_small, "zoe", train_size=16, dev_size=2, test_size=4, lr=1e-4, threshold=None)
    rows, alignment = run.rows("responses"), run.note("alignment")
    assert len(run.note("environment")["model_revision"]) == 40
    assert {row["kept"] for row in rows} == {True, False}
    assert all(row["kept"] == (row["overlap"] >= alignment["threshold"]) for row in rows)
    assert sum(row["scores"]["rouge_l"] for row in run.rows("predictions")) > 0
