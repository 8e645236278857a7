from dataclasses import replace
from random import Random

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

import zoe
from tests.builders import QUICK, finished_run, outcome, queued_run
from tests.training.test_training import execute_until
from zoe.core.records import PastTurn, Span
from zoe.execute import execute
from zoe.experiments.train.execute import set_up
from zoe.experiments.train.needs import prepared_for
from zoe.methods import focusl
from zoe.methods.genx import GenX, extract
from zoe.methods.marcqap import with_history_marked, without_markers
from zoe.methods.minimax import Auxiliary
from zoe.methods.random_position import random_ids, set_position_ids
from zoe.methods.sg_cqg import choose_question, mention_graph, next_rationale
from zoe.methods.sg_cqg.method import SgCqg
from zoe.models.local.files import read_tokenizer
from zoe.models.local.likelihood import Likelihood
from zoe.models.local.loading import with_lora
from zoe.training.method import Method

LATER_TURNS = [example for example in zoe.load("demo-qa").examples() if example.history][:20]
PROMPTS, ANSWERS = [list(range(3, 40)), list(range(50, 70))], [[5, 6, 1], [7, 1]]


@pytest.mark.slow
def test_rp_with_consecutive_ids_is_the_stock_model(tiny_model):
    stock = Likelihood(AutoModelForSeq2SeqLM.from_pretrained(tiny_model), PROMPTS).token_nll(ANSWERS)
    model = set_up(queued_run(tiny_model)).model.eval()

    def losses(ids):
        set_position_ids(model, ids)
        return Likelihood(model, PROMPTS).token_nll(ANSWERS)

    torch.testing.assert_close(
        losses([list(range(9, 9 + len(prompt))) for prompt in PROMPTS]), stock, rtol=1e-4, atol=1e-5
    )
    assert not torch.allclose(losses([random_ids(len(prompt), Random(0)) for prompt in PROMPTS]), stock, rtol=1e-4)
    torch.testing.assert_close(losses(None), stock, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("length", "bound"), [(30, 512), (900, 1200)])
def test_rps_ids_are_distinct_sorted_and_bounded(length, bound):
    ids = random_ids(length, Random(0))
    assert (ids == sorted(set(ids)), len(ids), 0.9 * bound < ids[-1] < bound) == (True, length, True)


def test_marcqaps_markers_wrap_the_earlier_answers_and_come_out_again(flan_small):
    tokenizer = read_tokenizer(flan_small)
    for example in LATER_TURNS:
        marked = with_history_marked(example)
        assert without_markers(marked.document, example) == example.document
        assert tokenizer.token_to_id("<unk>") not in tokenizer.encode(marked.document).ids
        assert without_markers(marked.document.split("[1]")[1], example) == example.history[-1].answer
        assert marked.evidence_unit == example.evidence_unit
    unanswered = replace(example, history=(PastTurn("Why?", "", None),))
    assert with_history_marked(unanswered).document == f"{example.document} [1] NO ANSWER [1]"


def test_minimaxs_weights_average_two_and_its_step_raises_the_loss():
    torch.manual_seed(0)
    auxiliary, features, losses = Auxiliary(6), torch.randn(8, 6), torch.rand(8)
    before = auxiliary.weights(features)
    auxiliary.raise_loss(features, losses)
    after = auxiliary.weights(features)
    assert [before.mean().item(), after.mean().item()] == pytest.approx([2, 2])
    assert (after * losses).mean() > (before * losses).mean()


def test_genx_gives_distinct_sentences_with_the_likeliest_first(tiny_model):
    assert extract(["a", "ccc", "bb", "ccc", "dddd"], lambda texts: list(map(len, texts))) == ["dddd", "ccc", "bb"]
    context, example = set_up(queued_run(tiny_model, task="cqa")), LATER_TURNS[0]
    (summary,) = GenX(context).predict([example], stage="Answering the test set")
    plain, prompt = (
        AutoModelForSeq2SeqLM.from_pretrained(tiny_model),
        context.prompt_tokenizer.prompts([example])[0].ids,
    )

    def loss(text):
        return plain(
            input_ids=torch.tensor([prompt]), labels=torch.tensor([context.prompt_tokenizer.token_ids(text)])
        ).loss

    chosen = [text for text in example.unit_texts if text in summary]
    assert (len(chosen), len(" ".join(chosen))) == (3, len(summary))
    assert summary.startswith(min(example.unit_texts, key=loss))


@pytest.mark.parametrize(
    "answers",
    [
        [[5, 6, 7, 8], [5, 6, 9], [5, 6, 7, 10, 11, 12], [5, 6, 13]],
        [[5, 6], [5, 6, 7]],
        [[5, 6, 7]],
        [[5], [6, 7]],
    ],
)
@pytest.mark.parametrize("lora", [False, True])
def test_alternatives_that_share_a_start_score_as_they_do_alone(tiny_model, answers, lora):
    model = AutoModelForSeq2SeqLM.from_pretrained(tiny_model)
    if lora:
        model = with_lora(model, str(tiny_model), rank=2, seed=0).eval()
    alone = [model(input_ids=torch.tensor(PROMPTS[:1]), labels=torch.tensor([ids])).loss.item() for ids in answers]
    with torch.no_grad():
        assert Likelihood(model, PROMPTS[:1]).nll_of_alternatives(answers, 3) == pytest.approx(alone, rel=1e-5)


def test_genx_searches_with_the_weights_of_the_ft_run(tiny_model, tmp_path, inline_worker):
    path = tmp_path / "news.csv"
    path.write_text(
        "article,summary\n" + "".join(f'"{example.document}","{example.target}"\n' for example in LATER_TURNS)
    )
    sizes = {"train_size": None, "dev_size": None, "test_size": None}
    ft, genx = zoe.train(path, methods=["genx"], model=tiny_model, **QUICK | sizes)
    assert (ft.spec.method, genx.spec.needs, genx.rows("loss")) == ("ft", (ft.id,), [])
    assert all(row["prediction"].count(".") == 3 for row in genx.rows("predictions"))


def test_sg_cqgs_graph_is_connected_and_leads_to_an_unused_sentence(tagger):
    for example in prepared_for("sg-cqg", LATER_TURNS):
        graph = mention_graph(example)
        assert sorted(graph.walk(0)) == list(range(len(graph.units)))
        assert set(graph.units) == set(range(len(example.units))) and example.noun_phrases
        assert next_rationale(example) not in {example.unit_at(turn.evidence.start) for turn in example.history}


@pytest.mark.slow
def test_sg_cqg_never_reads_the_gold_answer(tiny_model, tagger):
    runs = [queued_run(tiny_model, "sg-cqg", task="cqg", test_size=3) for _ in range(2)]
    examples = runs[0].examples("test")
    forged = [
        replace(example, references=("?",), answer="The market", evidence=Span(*example.units[-1]))
        for example in examples
    ]
    asked = [
        SgCqg(set_up(run)).predict(given, stage="Answering the test set")
        for run, given in zip(runs, (examples, forged), strict=True)
    ]
    assert asked[0] == asked[1] and len(set(asked[0])) > 1


def test_sg_cqg_drops_repeats_leaks_and_questions_with_another_answer():
    sampled = ["Who came?", "Did Ada come?", "When was it?", "Who left?"]

    def ask(question):
        return "in May" if "When" in question else "Ada"

    assert choose_question(sampled, "Ada", ["who came"], ask) == "Who left?"
    assert choose_question(sampled[:3], "Ada", ["who came"], ask) == "Who came?"


def test_focusl_scales_logits_and_at_one_is_plain_cross_entropy(tiny_model, monkeypatch):
    assert focusl.focus_weight(torch.tensor(1.0)).item() == pytest.approx(5.605, abs=1e-3)
    context = set_up(queued_run(tiny_model, task="kgc"))
    model, (item,) = context.model.eval(), Method(context).items(LATER_TURNS[:1])
    labels, table = torch.tensor(item.target), model.get_input_embeddings().weight
    logits = model(input_ids=torch.tensor([item.prompt]), labels=labels[None]).logits[0]
    relevance = torch.cosine_similarity(
        table[labels], table[context.prompt_tokenizer.token_ids(item.example.document)].mean(0)
    )
    by_hand = torch.nn.functional.cross_entropy(logits * (1 - (1.01 - relevance).log())[:, None], labels)
    torch.testing.assert_close(focusl.FocusL(context).loss(model, [item]).per_example[0], by_hand, rtol=1e-4, atol=1e-5)
    monkeypatch.setattr(focusl, "focus_weight", torch.ones_like)
    assert focusl.FocusL(context).loss(model, [item]).per_example == Method(context).loss(model, [item]).per_example


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("rp", {}),
        ("marcqap", {}),
        ("zoe+shuffle+reweight", {"train_on": "all"}),
        ("focusl", {"task": "kgc"}),
        ("sg-cqg", {"task": "cqg"}),
        ("zoe", {"task": "cqg", "alignment": False}),
        ("minimax", {"corpus": "demo-nli"}),
        ("zoe", {"corpus": "demo-nli"}),
    ],
)
def test_each_method_differs_from_ft_and_resumes_exactly(tiny_model, tagger, monkeypatch, method, settings):
    settings = settings | {"train_size": 12, "batch_size": 3, "dev_size": 1, "test_size": 2, "checkpoint_seconds": 0}
    run = queued_run(tiny_model, method, **settings)
    execute_until(run, "Training epoch 1", monkeypatch, done=3)
    execute(run)
    assert "Resuming after step 3" in run.log()
    assert outcome(run) == outcome(finished_run(tiny_model, method, **settings))
    assert outcome(run)[2] != outcome(finished_run(tiny_model, "ft", **settings | {"alignment": True}))[2]
