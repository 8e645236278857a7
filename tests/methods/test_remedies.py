from collections import Counter

import pytest

import zoe
from tests.builders import queued_run, quick_plan, write
from zoe.experiments.train import set_up
from zoe.methods import method_name
from zoe.methods.advice import first_methods, remedy_advice
from zoe.methods.reweight import inverse_frequencies
from zoe.methods.shuffle import Shuffle
from zoe.tasks.position import RELATIVE


def test_shuffle_spreads_the_evidence_afresh_in_each_epoch_and_keeps_the_text(tiny_model):
    run = queued_run(tiny_model, "shuffle", train_size=150)
    examples, method = run.examples("train"), Shuffle(set_up(run))
    first, again, second = (method.epoch_examples(examples, epoch) for epoch in (0, 0, 1))
    assert first == again != second
    assert max(Counter(one.evidence_unit for one in first).values()) < 50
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
    bench = set_up(run)
    shuffled = Shuffle(bench).epoch_examples(run.examples("train"), 0)
    assert len({"".join(text[4] for text in one.unit_texts) for one in shuffled}) > 12
    assert all(prompt.is_cut and not prompt.evidence_cut for prompt in bench.encoder.prompts(shuffled))
    assert first_methods("cqa", run.spec.unit)[-1] == "shuffle" not in first_methods("cqa", "sentence")


def test_reweight_gives_each_position_the_same_total():
    examples = list(zoe.load("demo-qa").examples())
    weights, totals = inverse_frequencies(examples, RELATIVE), Counter()
    for example in examples:
        totals[RELATIVE.bin_of(RELATIVE.of(example))] += weights[example.id]
    assert list(totals.values()) == pytest.approx([len(examples) / len(totals)] * len(totals))


def test_remedies_combine_with_one_method_that_fits_the_task(tiny_model):
    assert [method_name(typed) for typed in ("Shuffle + ZOE", "ft+reweight")] == ["zoe+shuffle", "reweight"]
    for method, cause in (("zoe+rp", "doesn't combine"), ("base+shuffle", "doesn't combine"), ("genx", "doesn't fit")):
        with pytest.raises(zoe.InputError, match=cause):
            quick_plan(tiny_model, [method])


@pytest.mark.parametrize(
    ("task", "unit", "has_dialogues", "advice"),
    [
        ("kgc", "candidate", True, "shuffle first: the candidates"),
        ("cqa", "passage", False, "shuffle first: the passages"),
        ("cqa", "sentence", False, "shuffle beside ZOE"),
        ("cqa", "sentence", True, "a real cue"),
        ("summarization", "sentence", False, "a real cue"),
        ("nli", "sentence", False, "Minimax"),
    ],
)
def test_the_advice_fits_the_data_and_agrees_with_what_the_form_preselects(task, unit, has_dialogues, advice):
    assert advice in remedy_advice(task, unit, has_dialogues=has_dialogues)
    assert ("shuffle" in first_methods(task, unit)) == ("shuffle first" in advice)
