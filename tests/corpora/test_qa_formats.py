import gzip
import json
import runpy

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import zoe
from tests.builders import ROOT, dialogue, quac_file, squad, write
from zoe.corpora.loading import fingerprint
from zoe.tasks.position import RELATIVE

TEXT = "Alpha is first. Beta is “second”. Gamma is third."


def evidence_of(example):
    return example.document[slice(*example.evidence)]


def test_quac_measures_from_the_last_answered_turn(tmp_path):
    corpus = zoe.load(quac_file(tmp_path / "mine.json", [[None, 2, None, 3, 1]]))
    examples = list(corpus.examples())
    assert [RELATIVE.of(example) for example in examples] == [2, 1, -2]
    assert [turn.evidence is None for turn in examples[-1].history] == [True, False, True, False]
    assert "CANNOTANSWER" not in examples[0].document
    assert (corpus.source.records, corpus.source.skipped) == (5, {"unanswerable": 2})


def test_quac_trains_on_the_dialogues_own_answer(tmp_path):
    entry = dialogue("d", [1])
    entry["paragraphs"][0]["qas"][0]["answers"] = [{"text": "Item 5"}, {"text": "CANNOTANSWER"}]
    entry["paragraphs"][0]["context"] += " "
    (example,) = zoe.load(write(tmp_path / "val.json", {"data": [entry]})).examples()
    assert example.document.endswith("here.")
    assert (example.references, example.split) == (("Item 1 of d is here.", "Item 5"), "dev")


def test_canard_joins_by_text_where_its_numbers_slip(tmp_path):
    write(tmp_path / "quac" / "train_v0.2.json", {"data": [dialogue("d", [0, 4, 5])]})
    rows = [
        {"QuAC_dialog_id": name, "Question_no": number, "Question": f"What is number {turn}?", "Rewrite": f"R{turn}?"}
        for name, number, turn in [("d", 1, 0), ("d", 2, 2), ("d", 3, 9), ("gone", 1, 0)]
    ]
    corpus = zoe.load(write(tmp_path / "canard" / "dev.json", rows))
    assert [(example.question, RELATIVE.of(example)) for example in corpus.examples()] == [("R0?", 0), ("R2?", 1)]
    assert corpus.source.skipped == {"question not in its QuAC dialogue": 1, "passage not in the QuAC copy": 1}

    before = fingerprint(str(tmp_path / "canard" / "dev.json"))
    write(tmp_path / "quac" / "train_v0.2.json", {"data": [dialogue("d", [1, 4, 5])]})
    assert fingerprint(str(tmp_path / "canard" / "dev.json")) != before


def test_canard_without_quac_says_where_to_put_it(tmp_path):
    path = write(tmp_path / "dev.json", [{"QuAC_dialog_id": "d", "Question_no": 1, "Question": "?", "Rewrite": "?"}])
    with pytest.raises(zoe.InputError, match=r"needs QuAC's.*train_v0\.2\.json.*corpora"):
        zoe.load(path)


def test_coqar_takes_a_rewrite_and_a_rationale_that_starts_with_a_space(tmp_path):
    story = {
        "id": 7,
        "story": TEXT,
        "questions": [{"input_text": "It?", "paraphrase": ["", "Is Beta second?"]}, {"input_text": "Why?"}],
        "answers": [
            {"input_text": "yes", "span_start": 15, "span_end": 20, "span_text": " Beta"},
            {"input_text": "unknown", "span_start": -1, "span_end": -1, "span_text": "unknown"},
        ],
        "additional_answers": {"0": [{"input_text": "Yes, it is"}, {"input_text": "unknown"}]},
    }
    corpus = zoe.load(write(tmp_path / "mine.json", {"data": [story]}))
    (example,) = corpus.examples()
    assert (corpus.format, example.id, example.question) == ("CoQAR", "7_q#0", "Is Beta second?")
    assert (example.references, evidence_of(example), example.evidence_unit) == (("yes", "Yes, it is"), "Beta", 1)


def test_evidence_is_checked_and_never_defaults_to_the_start(tmp_path):
    answers = [
        {"text": "is", "answer_start": 38},  # off by two
        {"text": "Delta", "answer_start": 0},
        {"text": "Beta"},
        {"text": "is"},
        {"text": " ", "answer_start": 0},
    ]
    corpus = zoe.load(write(tmp_path / "mine.json", squad(TEXT, *answers)))
    assert [(example.evidence_unit, example.evidence_inferred) for example in corpus.examples()] == [
        (2, False),
        (1, True),
    ]
    assert corpus.source.skipped == {"evidence not in the document": 1, "unlocated evidence": 1, "unanswerable": 1}


def test_repeated_ids_lose_no_example(tmp_path):
    content = squad(TEXT, *({"text": word, "answer_start": TEXT.index(word)} for word in ["Alpha", "Beta", "Beta"]))
    for question in content["data"][0]["paragraphs"][0]["qas"]:
        question["id"] = "007"
    corpus = zoe.load(write(tmp_path / "mine.json", content))
    assert [example.target for example in corpus.look_up(["007", "007~2"])] == ["Alpha", "Beta"]
    assert corpus.source.skipped == {"duplicate": 1}


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("mine.json", lambda text: text.encode("utf-8-sig")),
        ("mine.json", lambda text: text.encode("utf-16")),
        ("mine.json", lambda text: text.encode("cp1252")),
        ("MINE.JSON", lambda text: text.replace("\n", "\r\n").encode()),
        ("mine.json.gz", lambda text: gzip.compress(text.encode())),
        ("mine.txt", lambda text: text.replace(": 16", ': "16"').encode()),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, name, save):
    content = squad(TEXT, {"text": "Beta", "answer_start": 16})
    (tmp_path / name).write_bytes(save(json.dumps(content, ensure_ascii=False, indent=1)))
    assert list(zoe.load(tmp_path / name).records()) == list(zoe.load(write(tmp_path / "a.json", content)).records())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b'{"data": [\n\n1,,]}', "line 3: not valid JSON"),
        (b"[" * 100_000, "nests deeper than the limit"),
        (b'{"a": 1}', "--column text=NAME"),
        (b'{"data": [{"paragraphs": [{"qas": []}]}]}', r"data\[0\]\.paragraphs\[0\]\.context is missing"),
        (b'{"data": [{"story": "A.", "questions": [{"input_text": "?"}], "answers": []}]}', "1 questions and 0"),
        (json.dumps(squad("A.", {"text": "B", "answer_start": 0})).encode(), "no usable records.*not in the document"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_get_one_message(tmp_path, content, message):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(zoe.InputError, match=message):
        zoe.load(tmp_path / "bad.json")


KEYS = ["data", "paragraphs", "context", "qas", "question", "answers", "text", "answer_start", "orig_answer", "id"]
ODD_VALUES = st.sampled_from([None, -5, 10**30, 1.5, True, "", " ", "\ud800", [], {}, [None], [[]], {"text": None}])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(KEYS), ODD_VALUES, st.booleans())
def test_any_damaged_field_gives_records_or_the_clear_error(tmp_path, key, value, as_quac):
    def damaged(node):
        if isinstance(node, dict):
            return {name: value if name == key else damaged(child) for name, child in node.items()}
        return [damaged(child) for child in node] if isinstance(node, list) else node

    content = {"data": [dialogue("d", [0, 1])]} if as_quac else squad(TEXT, {"text": "Beta", "answer_start": 16})
    try:
        examples = list(zoe.load(write(tmp_path / "odd.json", damaged(content))).examples())
    except zoe.InputError as error:
        assert "odd.json" in str(error)
    else:
        assert all(evidence_of(example).strip().encode() and example.question.encode() for example in examples)


def test_a_folder_takes_its_splits_from_file_names(tmp_path):
    quac_file(tmp_path / "mine" / "my-train.json", [[0], [1]])
    quac_file(tmp_path / "mine" / "validation.json", [[0]])
    write(tmp_path / "mine" / "meta.json", {"version": 1})
    corpus = zoe.load(tmp_path / "mine")
    assert corpus.source.splits == {"train": 2, "dev": 1}
    assert "meta.json" in corpus.warnings[0]
    assert zoe.load(tmp_path / "mine", split="val").source.splits == {"dev": 1}
    with pytest.raises(zoe.InputError, match="no split 'test'"):
        zoe.load(tmp_path / "mine", split="test")


def test_a_missing_corpus_says_which_files_to_put_where(home):
    with pytest.raises(zoe.InputError, match=r"coqa-train-v1\.0\.json") as refusal:
        zoe.load("coqa")
    assert str(home / "corpora" / "coqa") in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "records", "splits"),
    [
        ("canard", 6414, {"train": 2476, "dev": 187}),
        ("quac", 4219, {"train": 3451, "dev": 31}),
        ("coqa", 4905, {"dev": 4857}),
        ("coqar", 243, {"train": 234}),
    ],
)
def test_real_corpora_open_by_name_and_by_path(corpora, name, records, splits):
    corpus = zoe.load(name)
    assert (corpus.format.lower(), corpus.source.records, corpus.source.splits) == (name, records, splits)
    assert corpus.source.partial
    member = corpus.entry.members_in(corpora / name)[0][0]
    assert list(zoe.load(member.path).records()) == list(zoe.load(name, split=member.split).records())


def test_the_demo_corpus_is_what_its_script_writes(tmp_path):
    runpy.run_path(str(ROOT / "data" / "make_demo_qa.py"))["write_corpus"](tmp_path / "demo")
    rewritten = zoe.load(tmp_path / "demo")
    assert rewritten.digest == zoe.load("demo-qa").digest
    assert rewritten.source.synthetic
