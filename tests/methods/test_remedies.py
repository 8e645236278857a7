import re
from collections import Counter

import pytest
import torch
from safetensors.torch import load_file

import zoe
from tests.builders import ROOT, executed, finished_run, outcome, queued_launch, queued_run, quick_plan, write
from zoe.experiments.train.execute import set_up
from zoe.methods import method_name
from zoe.methods.reweight import inverse_frequencies
from zoe.methods.shuffle import Shuffle
from zoe.tasks.position import RELATIVE


def test_shuffle_spreads_the_evidence_afresh_in_each_epoch_and_keeps_the_text(tiny_model):
    run = queued_run(tiny_model, "shuffle", train_size=150)
    examples, method = run.examples("train"), Shuffle(set_up(run))
    first, again, second = (method.epoch_examples(examples, epoch) for epoch in (0, 0, 1))
    assert first == again != second
    assert max(Counter(example.evidence_unit for example in first).values()) < 50
    for before, after in zip(examples, first, strict=True):
        assert after.document[slice(*after.evidence)] == before.target
        assert [text for text in after.unit_texts if text != before.target] == [
            text for text in before.unit_texts if text != before.target
        ]


def test_shuffle_reorders_all_passages_but_never_hides_the_evidence_behind_the_limit(tiny_model, tmp_path):
    rows = [
        {"question": "Which?", "passages": [f"The {name} {n} is here." for name in "abcde"], "answer": f"a {n} is"}
        for n in range(90)
    ]
    run = queued_run(tiny_model, "shuffle", corpus=write(tmp_path / "rag.json", rows), max_input_tokens=40)
    context = set_up(run)
    shuffled = Shuffle(context).epoch_examples(run.examples("train"), 0)
    assert len({"".join(text[4] for text in example.unit_texts) for example in shuffled}) > 12
    assert all(prompt.is_cut and not prompt.evidence_cut for prompt in context.prompt_tokenizer.prompts(shuffled))


def test_reweight_gives_each_position_the_same_total():
    examples = list(zoe.load("demo-qa").examples())
    weights, totals = inverse_frequencies(examples, RELATIVE), Counter()
    for example in examples:
        totals[RELATIVE.bin_of(RELATIVE.of(example))] += weights[example.id]
    assert list(totals.values()) == pytest.approx([len(examples) / len(totals)] * len(totals))


def test_remedies_combine_with_one_method_that_fits_the_task(tiny_model):
    assert [method_name(typed) for typed in ("Shuffle + ZOE", "ft+reweight")] == ["zoe+shuffle", "reweight"]
    for method, cause in (
        ("zoe+rp", "doesn't combine"),
        ("base+shuffle", "doesn't combine"),
        ("genx", "doesn't fit"),
        ("auto+shuffle", "not to auto"),
    ):
        with pytest.raises(zoe.InputError, match=cause):
            quick_plan(tiny_model, [method])


def test_a_share_shuffles_that_many_examples_and_others_in_the_next_epoch(tiny_model):
    def moved(share, epoch):
        run = queued_run(tiny_model, "shuffle", train_size=120, shuffled_share=share)
        examples = run.examples("train")
        return set(Shuffle(set_up(run)).epoch_examples(examples, epoch)) - set(examples)

    half, whole = moved(0.5, 0), moved(1, 0)
    assert not moved(0, 0)
    assert half < whole
    assert 0.4 < len(half) / len(whole) < 0.6
    assert {example.id for example in half} != {example.id for example in moved(0.5, 1)}


@pytest.mark.slow
def test_averaged_weights_lie_between_the_untuned_ones_and_fts(tiny_model):
    runs = executed(queued_launch(tiny_model, ["averaged"], tuned_share=0.25))
    untuned = load_file(f"{tiny_model}/model.safetensors")
    tuned, averaged = (load_file(runs[method].weights / "model.safetensors") for method in ("ft", "averaged"))
    torch.testing.assert_close(averaged, {name: 0.75 * untuned[name] + 0.25 * tuned[name] for name in tuned})
    assert not all(torch.equal(tuned[name], untuned[name]) for name in tuned)


@pytest.mark.slow
def test_an_averaged_adapter_changes_the_weights_by_that_share(tiny_model):
    from peft import AutoPeftModelForSeq2SeqLM

    runs = executed(queued_launch(tiny_model, ["averaged"], tuned_share=0.25, lora=True))
    untuned = load_file(f"{tiny_model}/model.safetensors")
    tuned, averaged = (
        AutoPeftModelForSeq2SeqLM.from_pretrained(runs[method].weights).merge_and_unload().state_dict()
        for method in ("ft", "averaged")
    )
    changed = [name for name in untuned if not torch.equal(tuned[name], untuned[name])]
    assert changed
    for name in changed:
        torch.testing.assert_close(averaged[name], 0.75 * untuned[name] + 0.25 * tuned[name])


def test_natural_trains_on_as_many_unpicked_examples_and_none_of_dev_or_test(tiny_model):
    ft, natural = (
        run.records for run in quick_plan(tiny_model, ["ft", "natural"], train_size=100).runs(name="", submission="")
    )
    assert (len(natural["train"]), natural["dev"], natural["test"]) == (len(ft["train"]), ft["dev"], ft["test"])
    assert all(map(RELATIVE.is_biased, ft["train"]))
    assert 0.3 < sum(map(RELATIVE.is_biased, natural["train"])) / 100 < 0.8
    assert not {example.group for example in natural["train"]} & {example.group for example in ft["dev"] + ft["test"]}
    with pytest.raises(zoe.InputError, match="simulation"):
        quick_plan(tiny_model, ["natural"], train_on="all")


@pytest.mark.slow
def test_shuffling_none_is_ft(tiny_model):
    assert outcome(finished_run(tiny_model, "shuffle", shuffled_share=0)) == outcome(finished_run(tiny_model))


def shuffled_items(model, corpus, **settings):
    """Each training example with the prompt and the target that the model gets."""
    run = queued_run(model, "shuffle", corpus=corpus, **settings)
    context = set_up(run)
    method = Shuffle(context)
    items = method.items(method.epoch_examples(run.examples("train"), 0))
    return [
        (item.example, context.prompt_tokenizer.decode(item.prompt), context.prompt_tokenizer.decode(item.target))
        for item in items
    ]


def test_shuffle_leaves_labels_in_their_slots(flan_small):
    items = shuffled_items(flan_small, ROOT / "tests/cases/verdicts/numbered-passages.jsonl")
    assert all(re.findall(r"\[(\d)\]", prompt) == list("1234") for _, prompt, _ in items)
    assert {re.search(r"\[(\d)\] Ann", prompt)[1] for _, prompt, _ in items} == set("1234")


@pytest.mark.parametrize(("layout", "cited"), [("{text}", ""), ("[{number}] {text}", " [1]")], ids=["dashes", "cited"])
def test_shuffle_leaves_the_header_first_and_citations_follow_their_passage(flan_small, tmp_path, layout, cited):
    rows = []
    for shop in range(60):
        texts = [f"Ann{shop} owns it.", f"Bo{shop} left.", f"Cy{shop} sang."]
        slots = (layout.format(number=number, text=text) for number, text in enumerate(texts, start=1))
        asked = "Context:\n" + "\n---\n".join(slots) + f"\n\nQuestion: Who owns shop {shop}?"
        messages = [{"role": "user", "content": asked}, {"role": "assistant", "content": f"Ann{shop}{cited}"}]
        rows.append({"messages": messages})
    items = shuffled_items(flan_small, write(tmp_path / "chats.json", rows), dev_size=2)
    assert {example.evidence_unit for example, _, _ in items} == {0, 1, 2}
    for example, prompt, target in items:
        assert "Context:" not in prompt[prompt.index(example.unit_texts[0]) :]
        if cited:
            name, label = target.split()
            assert f"{label} {name} owns" in prompt


@pytest.mark.slow
def test_shuffle_moves_the_evidence_of_documents_far_over_the_limit(tiny_model, tmp_path):
    rows = [
        {
            "question": "Which?",
            "passages": [f"Item{at} of {n} is here." for at in range(200)],
            "answer": f"Item0 of {n}",
        }
        for n in range(60)
    ]
    run = queued_run(tiny_model, "shuffle", corpus=write(tmp_path / "long.json", rows), max_input_tokens=60)
    context = set_up(run)
    shuffled = Shuffle(context).epoch_examples(run.examples("train"), 0)
    assert not any(prompt.evidence_cut for prompt in context.prompt_tokenizer.prompts(shuffled))
    assert sum(example.document.lstrip().startswith("Item0 ") for example in shuffled) < len(shuffled) / 3
