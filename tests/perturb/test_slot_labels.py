"""Labels stay in their slots and citations follow their passages, or else nothing is certified."""

import json
from dataclasses import replace
from itertools import cycle
from random import Random

import pytest

import zoe
from tests.builders import write
from zoe.experiments.train.plan import plan_training
from zoe.perturb.move import with_evidence_at, with_units_shuffled
from zoe.perturb.tell_tales import stray_citation, tell_tale
from zoe.store.spec import Settings
from zoe.training.context import RunContext

SYLLABLES = ["ka", "lo", "mi", "ne", "ru", "so", "ti", "va"]
WORDS = [first + second + third for first in SYLLABLES for second in SYLLABLES for third in SYLLABLES]
FORMS = [
    "[S{n}] {text}",
    "[S{n}]\n{text}",
    "Document {n} (Title: {title}): {text}",
    "Document {n} (relevance {score}): {text}",
    "Document {n} score {score}: {text}",
    '<doc source="{title}" id="{n}">{text}</doc>',
    '<doc source="{title}" id="{n}" sim="{score}">\n{text}\n</doc>',
    "<doc>\n<title>{title}</title>\n<rank>{n}</rank>\n{text}\n</doc>",
    "#{n} - {text}",
    "{n} | {text}",
    "{n}\t{text}",
    "{n}/4 {text}",
    "{roman}. {text}",
    "{english} passage: {text}",
    "{english}: {text}",
    "{german} Dokument:\n{text}",
    "文档{chinese}：{text}",
    "第{chinese}段：{text}",
    "{circled} {text}",
    "Источник №{n} — {text}",
    "Title: {title} | Rank: {n}\n{text}",
    "{title} [{n}]\n{text}",
    '{{"rank": {n}, "text": "{text}"}}',
    '{{"text": "{text}", "score": {score}, "title": "{title}"}}',
    "{text} [{n}]",
    "{text}\n(source {n})",
    "{text}\nRank: {n}",
    "BEGIN {n}\n{text}\nEND {n}",
    "[{down}] {text}",
    "[{gap}] {text}",
    "(score: {score}) {text}",
    "[{distance}] {text}",
]


def passages_of(number, size=4):
    random = Random(number)
    return [
        {"title": " ".join(random.sample(WORDS, random.randint(1, 3))), "text": " ".join(random.sample(WORDS, 9)) + "."}
        for _ in range(size)
    ]


def written(form, number, passages):
    random, size = Random(number), len(passages)
    scores = sorted(random.sample(range(1, 99), size), reverse=True)
    gaps = sorted(random.sample(range(1, 2 * size), size))
    return [
        form.format(
            **passage,
            letter="ABCDEFGHIJKL"[slot],
            n=slot + 1,
            down=size - slot,
            gap=gaps[slot],
            score=scores[slot] / 100,
            distance=f"{1 - scores[slot] / 100:.3f}",
            year=2020 - scores[slot],
            roman=["I", "II", "III", "IV"][slot],
            english=["First", "Second", "Third", "Fourth"][slot],
            german=["Erstes", "Zweites", "Drittes", "Viertes"][slot],
            chinese="一二三四"[slot],
            circled="①②③④"[slot],
            section=["Symptoms", "Causes", "Treatment", "Outlook"][slot],
            star="★ " if slot == 0 else "",
        )
        for slot, passage in enumerate(passages)
    ]


@pytest.fixture
def corpus(tmp_path):
    def load(form, answer=lambda text: text, size=30, sizes=(4,)):
        rows = []
        for number in range(size):
            passages = passages_of(number, sizes[number % len(sizes)])
            texts = written(form, number, passages)
            rows.append({"question": f"Q{number}?", "passages": texts, "answer": answer(passages[0]["text"])})
        return zoe.load(write(tmp_path / "passages.json", rows))

    return load


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_any_label_stays_in_its_slot_and_a_title_moves(corpus, form):
    examples = list(corpus(form, sizes=(4, 3, 4)).examples())
    assert (len(examples), tell_tale(examples, "passage")) == (30, None)
    for number, example in enumerate(examples):
        gold, second, third, *rest = passages_of(number, len(example.units))
        moved = with_evidence_at(example, 2)
        assert moved.document == "\n\n".join(written(form, number, [second, third, gold, *rest]))
        assert gold["text"] in moved.unit_texts[moved.evidence_unit]
        assert with_evidence_at(moved, 0) == example
        assert sorted(with_units_shuffled(example, Random(number)).moving_texts) == sorted(example.moving_texts)


@pytest.mark.parametrize(
    ("header", "form", "separator"),
    [
        ("Notizen:\n", "{roman}. {text}", "---"),
        ("Context: ", "{english} passage: {text}", "---"),
        ("", "[S{n}] {text}", None),
        ("", '<doc source="{title}" id="{n}">{text}</doc>', None),
    ],
)
def test_labels_stay_in_one_text_and_under_a_header(tmp_path, header, form, separator):
    between = f"\n{separator}\n" if separator else "\n"
    prompts = [header + between.join(written(form, n, passages_of(n))) for n in range(9)]
    rows = [
        {"question": "Wer?", "context": text, "answer": passages_of(n)[0]["text"]} for n, text in enumerate(prompts)
    ]
    example = next(zoe.load(write(tmp_path / "a.json", rows), separator=separator).examples())
    gold, second, *rest = passages_of(0)
    assert with_evidence_at(example, 1).document == header + "\n\n".join(written(form, 0, [second, gold, *rest]))


def test_a_passage_is_the_same_under_another_inner_label(tmp_path):
    lists = [passages_of(number)[::step] for number in range(9) for step in (1, -1)]
    rows = [
        {"question": "Who?", "passages": written("{title} | Rank: {n}\n{text}", 0, passages), "gold_index": 0}
        for passages in lists
    ]
    assert zoe.load(write(tmp_path / "a.json", rows)).source.groups == 9


@pytest.mark.parametrize(
    ("form", "quoted"),
    [
        ("{section}: {text}", "Symptoms"),
        ("{star}{text}", "★"),
        ("Room {n} has {text}", "1"),
        ("{text} {section}", "Symptoms"),
        ("Published {year}: {text}", "Published"),
    ],
)
def test_what_may_be_content_moves_and_is_named(corpus, form, quoted):
    examples = list(corpus(form).examples())
    assert examples[0].unit_texts == written(form, 0, passages_of(0))
    assert quoted in tell_tale(examples, "passage")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "cited", "after"),
    [
        ("[{n}] {text}", lambda text: json.dumps({"answer": text, "source": 1}), '"source": 3}'),
        ("{text}", lambda text: json.dumps({"doc_id": "1", "answer": text}), '"doc_id": "3"'),
        ("[{n}] {text}", "{} <source>1</source>".format, "<source>3<"),
        ("[{n}] {text}", "{} (1)".format, "(3)"),
        ("{text}", "According to the first document, {}".format, "the third document"),
        ("[{n}] {text}", "First passage: {} [1]".format, "Third passage"),
        ("[{n}] {text}", "The second passage is no help. The first passage: {}".format, "The first passage is no"),
        ("[S{n}] {text}", "It has 1: {} [S1]".format, "has 1:"),
        ("[S{n}] {text}", "{} [S1]".format, "[S3]"),
        ("#{n} - {text}", "{} (see #1)".format, "#3"),
        ("{roman}. {text}", "{} [I]".format, "[III]"),
        ("[{down}] {text}", "{} [4]".format, "[2]"),
        ("{text} [{n}]", "{} [1]".format, "[3]"),
        ('<doc source="{title}" id="{n}">{text}</doc>', "{} [1]".format, "[3]"),
        ("({letter}) {text}", "{} The answer is A".format, "The answer is C"),
        ("{letter}. {text}", "Answer: A because {}".format, "Answer: C because"),
        ("({letter}) {text}", "The answer is A good one: {}".format, "is A good"),
        ("[{n}] {text}", "(1) {} (2) That is all.".format, "(1) "),
    ],
)
def test_a_citation_follows_its_passage(corpus, form, cited, after):
    example = next(corpus(form, cited).examples())
    moved = with_evidence_at(example, 2)
    assert (example.evidence_units, after in moved.target, with_evidence_at(moved, 0)) == ((0,), True, example)


@pytest.mark.parametrize(
    ("cited", "is_stray"),
    [
        ("Laut dem ersten Dokument: {}", True),
        ("{} idx=0", True),
        ("The first one says {}", True),
        ("{} I pick A.", True),
        ("A good answer: {}", False),
        ("{} [1]", False),
        ("According to the first document, {}", False),
        ("Step 1: read. Step 2: {}", False),
        ("1. {}\n2. That is all.", False),
        ("First, {}", False),
    ],
)
def test_a_citation_that_cannot_follow_is_noticed(corpus, cited, is_stray):
    assert bool(stray_citation(list(corpus("[{n}] {text}", cited.format).examples()), "passage")) == is_stray


@pytest.mark.usefixtures("inline_worker")
@pytest.mark.parametrize(
    ("form", "cited", "reason"),
    [("[S{n}] {text}", "{}", None), ("{section}: {text}", "{}", "Symptoms"), ("{text}", "{} idx=0", "idx=0")],
)
def test_a_flat_curve_and_a_shuffle_plan_say_what_is_wrong(corpus, tiny_model, monkeypatch, form, cited, reason):
    monkeypatch.setattr(RunContext, "answers", lambda _, examples, **__: [example.target for example in examples])
    data = corpus(form, cited.format, size=240)
    finding = zoe.perturb_move(data, [tiny_model])
    notes = [note for note in plan_training(data, ["shuffle"], Settings(model=str(tiny_model))).notes if "“" in note]
    assert (finding.verdict, finding.withheld is None, len(notes)) == ("none", reason is None, 2 if reason else 0)
    assert reason is None or all(reason in text for text in (finding.withheld, *notes))  # on the copies, and on shuffle


@pytest.mark.parametrize(
    ("answers", "is_stray"), [(["1"], True), (["A"], True), (["甲"], True), (["Yes", "No"], False)]
)
def test_an_answer_that_only_tells_the_slot_is_noticed(corpus, answers, is_stray):
    examples = list(corpus("{text}").examples())
    answered = [replace(example, references=(answer,)) for example, answer in zip(examples, cycle(answers))]
    assert bool(stray_citation(answered, "passage")) == is_stray


def test_a_question_that_names_its_slot_is_noticed(corpus):
    examples = [replace(example, question="What does note 1 say?") for example in corpus("[{n}] {text}").examples()]
    assert "note 1" in stray_citation(examples, "passage")


def test_labelled_sentences_are_named_and_a_dateline_is_not(tmp_path):
    def told(form):
        texts = ["\n".join(written(form, number, passages_of(number))) for number in range(40)]
        rows = [
            {"question": "Q?", "context": text, "answer": passages_of(n)[1]["text"]} for n, text in enumerate(texts)
        ]
        return tell_tale(list(zoe.load(write(tmp_path / "a.json", rows)).examples()), "sentence")

    assert ("S1" in told("S{n}: {text}"), told("{star}(CNN) {text}"), told("{section} {text}")) == (True, None, None)
