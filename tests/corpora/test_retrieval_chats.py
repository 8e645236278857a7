import json
import random

import pytest

import zoe
from tests.builders import ROOT
from tests.corpora.chat_layouts import LAYOUTS, asked, chat, in_user, numbered, rows_in, sentence
from tests.corpora.tables import as_json_lines, save

CASES = ROOT / "tests" / "cases" / "retrieval"


@pytest.fixture
def load(tmp_path):
    return lambda rows, **hints: zoe.load(save(tmp_path / "a.jsonl", as_json_lines(rows)), **hints)


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir() if "dialogue" not in path.name))
def test_every_case_has_all_its_answers_first(name):
    finding = zoe.audit(CASES / name, "position")
    share = finding.figures["biased_share"]
    assert (finding.verdict, share.value, share.n, finding.figures["chance_share"].value) == ("strong", 1, 60, 0.25)
    assert finding.source.skipped == ({"unanswerable": 20} if name == "refusals.jsonl" else {})


def test_a_conversation_over_one_document_has_relative_position_and_history():
    corpus = zoe.load(CASES / "grounded-dialogue.jsonl")
    later = zoe.audit(corpus, "position").tables["later_turns"]
    assert {row["position"]: row["count"] for row in later if row["count"]} == {1: 180}
    third = list(corpus.examples())[2]
    original = json.loads((CASES / "grounded-dialogue.jsonl").read_text().splitlines()[0])["messages"]
    assert (len(third.units), len(third.history), third.chat_fields()) == (8, 2, {"messages": original[:6]})


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_found_without_a_flag(load, name):
    corpus = load(rows_in(LAYOUTS[name], range(16)))
    examples = list(corpus.examples())
    assert (len(examples), corpus.profile.unread) == (16, ())
    for example in examples:
        (_, passages, question, _), gold = asked(example.row)
        assert (example.question, example.evidence_units) == (question, (gold,))
        assert all(text in unit for text, unit in zip(passages, example.unit_texts, strict=True))
        assert question not in example.document


def test_passages_that_are_retrieved_afresh_are_one_group_with_lead_position(load):
    def turns(number):
        (_, passages, question, answer), _ = asked(number, gold=0)
        return ("user", f"{numbered(passages)}\n{question}"), ("assistant", answer)

    corpus = load([chat(*turns(number), *turns(number + 100)) for number in range(8)])
    assert (corpus.source.splits, corpus.source.groups, corpus.profile.has_dialogues) == ({"all": 16}, 8, False)


def test_only_the_completion_of_a_prompt_with_history_is_an_example(load):
    def row(number):
        (_, passages, question, _), _ = asked(number, size=3)
        history = chat(
            ("system", numbered(passages)), ("user", question), ("assistant", passages[0]), ("user", "Go on")
        )
        return {"prompt": history["messages"], "completion": [{"role": "assistant", "content": passages[1]}]}

    examples = list(load(list(map(row, range(8)))).examples())
    assert [(example.previous_unit, example.evidence_unit) for example in examples] == [(0, 1)] * 8


@pytest.mark.parametrize("later", ["tags", "blank lines", "in the system message", "a tool's objects"])
def test_a_bias_in_a_second_layout_late_in_the_file_is_found(load, later):
    rows = rows_in(LAYOUTS["brackets"], range(210), size=4) + rows_in(LAYOUTS[later], range(210, 360), gold=0, size=4)
    finding = zoe.audit(load(rows), "position")
    assert (finding.verdict, finding.source.skipped) == ("strong", {})


def test_retrieval_among_other_chats_is_audited_and_gets_no_all_clear(load):
    plain = [chat(("user", f"Greet guest {number}."), ("assistant", "Hello!")) for number in range(220)]
    biased, clean = (
        zoe.audit(load(plain + rows_in(LAYOUTS["brackets"], range(200), gold=gold)), "position") for gold in (0, None)
    )
    assert biased.verdict == "strong"
    assert clean.withheld.startswith("220 of 420 records could not be checked")


@pytest.mark.parametrize(("gold", "advice"), [(0, "repair"), (-1, "repair"), (None, "keep")])
def test_a_planted_bias_is_found_and_a_clean_control_is_kept(load, gold, advice):
    corpus = load(rows_in(LAYOUTS["blank lines"], range(300), gold=gold, size=4))
    assert zoe.advise(zoe.audit(corpus, "all")).action == advice


@pytest.mark.parametrize("name", ["brackets from 0", "a separator of its own", "a message each", "a label above"])
def test_a_question_without_its_mark_is_still_no_part_of_a_passage(load, name):
    parts = [asked(number, size=3)[0] for number in range(12)]
    parts[5] = (*parts[5][:2], "name the owner", parts[5][3])
    example = list(load([LAYOUTS[name](*part) for part in parts]).examples())[5]
    assert (example.question, example.unit_texts) == ("name the owner", parts[5][1])


@pytest.mark.parametrize("name", ["brackets", "blank lines"])
def test_a_labelled_question_may_have_several_paragraphs(load, name):
    parts = [asked(number, size=3)[0] for number in range(12)]
    parts[5] = (*parts[5][:2], "It broke.\n\nI tried it all.\n\nNothing helps.\n\nWhy?", parts[5][3])
    assert list(load([LAYOUTS[name](*part) for part in parts]).examples())[5].unit_texts == parts[5][1]


def test_a_list_of_one_passage_is_no_loss(load):
    rows = rows_in(LAYOUTS["brackets"], range(12)) + rows_in(LAYOUTS["brackets"], range(12, 16), size=1)
    assert load(rows).source.skipped == {}


def test_an_answer_from_outside_the_passages_is_skipped(load):
    rows = rows_in(in_user("Our shop {name} opens at dawn.\n{p}\n{q}", "[{n}] {text} It opens."), range(12))
    rows[3]["messages"][-1]["content"] = "opens at dawn"
    assert load(rows).source.skipped == {"evidence outside the passages": 1}


def test_a_gold_flag_is_read_and_never_shown_to_a_model(load):
    documents = [{"text": sentence(random.Random(number)), "is_gold": number == 2} for number in range(3)]
    (example,) = load([chat(("user", "Why?"), ("assistant", "Because so"), documents=documents)]).examples()
    assert (example.evidence_unit, "is_gold" in json.dumps(example.chat_fields())) == (2, False)


def test_chats_that_are_not_understood_say_how_to_mark_them_and_get_no_all_clear(load):
    def row(number, passages, question, answer):
        found = json.dumps({"ids": [f"id{len(text)}" for text in passages], "texts": passages})
        return chat(("user", question), ("tool", found), ("assistant", answer))

    corpus = load(rows_in(row, range(4)) + [chat(("user", f"Hi {n}"), ("assistant", "Hello")) for n in range(8)])
    advice = zoe.advise(zoe.audit(corpus, "all"))
    assert advice.action is None
    assert any("seem to hold passages" in note and "--separator" in note for note in corpus.warnings)


@pytest.mark.parametrize("form", ["{}. {}", "{}) {}"])
def test_numbered_options_get_no_all_clear(load, form):
    def row(number, passages, question, _):
        options = [" ".join(text.split()[:4]) for text in passages]
        return chat(("user", f"{question}\n{numbered(options, form)}"), ("assistant", options[number % 2]))

    assert load(rows_in(row, range(20))).profile.unread == ("its options",)


def test_a_text_that_the_answer_corrects_is_no_document(load):
    def row(_, passages, *__):
        return chat(("user", f"Correct this: {' '.join(passages).lower()}"), ("assistant", " ".join(passages)))

    assert load(rows_in(row, range(20))).profile.kind == "dialogue"


@pytest.mark.parametrize(
    ("form", "hints"),
    [
        ("Context: {text}\n\nQuestion: {question}", {}),
        ("Answer from this text. {text} {question}", {}),
        ("Lies das.\nDokument:\n{text}\nFrage: {question}", {}),
        ("Use this.\n---\n{text}\n---\n{question}", {}),
        ("Use this.\n---\n{text}\n---\n{question}", {"separator": "---"}),
        ("<document>{text}</document>\n{question}", {}),
    ],
)
def test_one_document_in_a_prompt_is_read_by_sentence(load, form, hints):
    def row(_, passages, question, answer):
        return chat(("user", form.format(text=" ".join(passages), question=question)), ("assistant", answer))

    corpus = load(rows_in(row, range(12), size=3), **hints)
    documents = [" ".join(asked(number, size=3)[0][1]) for number in range(12)]
    assert (corpus.profile.unit, [example.document for example in corpus.examples()]) == ("sentence", documents)


def as_chat(dialogue):
    return chat(*((turn.role or "user", turn.text) for turn in dialogue.turns))


@pytest.mark.slow
def test_no_real_instructions_or_dialogues_are_taken_for_retrieval(load, corpora):
    folder = corpora / "llama-factory"
    alpaca = json.loads((folder / "alpaca_en_demo.json").read_text())
    read = [zoe.load(folder / f"{name}_en_demo.json") for name in ("dpo", "kto", "glaive_toolcall")]
    kinds = [corpus.profile.kind for corpus in read]
    for name in ("ccpe", "taskmaster1"):
        kinds.append(load(list(map(as_chat, zoe.load(name).dialogues()))).profile.kind)
    rows = [chat(("user", f"{row['instruction']}\n{row['input']}"), ("assistant", row["output"])) for row in alpaca]
    assert [*kinds, load(rows).profile.kind] == ["preferences", *["dialogue"] * 5]


@pytest.mark.slow
def test_doc2dial_as_messages_has_the_verdict_of_its_own_format(load, corpora):
    documents = json.loads((corpora / "doc2dial/doc2dial_doc.json").read_text())["doc_data"]
    domains = json.loads((corpora / "doc2dial/doc2dial_dial_validation.json").read_text())["dial_data"]
    rows = [
        chat(
            ("system", f"Help the user.\n\n{documents[domain][name]['doc_text']}"),
            *((turn["role"], turn["utterance"]) for turn in dialogue["turns"]),
        )
        for domain, of_domain in domains.items()
        for name, dialogues in of_domain.items()
        for dialogue in dialogues
    ]
    finding = zoe.audit(load(rows), "position")
    assert (finding.settings["position"], finding.verdict) == ("relative", zoe.audit("doc2dial", "position").verdict)


def test_talk_around_an_answer_does_not_hide_unmarked_passages(load):
    def row(number, passages, question, answer):
        said = f"Certainly! According to the provided material, it appears to be {answer}. Hope that helps!"
        return LAYOUTS["blank lines"](number, passages, question, said)

    assert load(rows_in(row, range(20))).profile.unit == "passage"


def test_a_first_title_that_varies_only_in_a_number_stays_with_its_passage(load):
    examples = load(rows_in(LAYOUTS["plain titles"], range(40))).examples()
    assert all(text.startswith("Note ") for example in examples for text in example.unit_texts)


def test_several_indices_that_count_from_one_are_read_so(load):
    def row(number, passages, question, _):
        answer = f"{passages[0].split('. ')[0]}. {passages[1].split('. ')[0]}."
        return {**LAYOUTS["brackets"](number, passages, question, answer), "evidence_index": [1, 2]}

    assert {example.evidence_units for example in load(rows_in(row, range(20), size=4)).examples()} == {(0, 1)}


@pytest.mark.parametrize("paragraphs", [" ", "\n\n"])
@pytest.mark.parametrize("orders", [2, 1])
def test_a_question_that_is_an_order_is_no_part_of_the_last_passage(load, paragraphs, orders):
    def passages_in(number):
        return [text.replace(". ", f".{paragraphs}") for text in asked(number, size=3)[0][1]]

    def row(number, _, question, answer):
        question = f"Tell me {question.lower()[:-1]}." if number % orders == 0 else question
        return LAYOUTS["brackets from 0"](number, passages_in(number), question, answer)

    examples = load(rows_in(row, range(30), size=3)).examples()
    assert [example.unit_texts for example in examples] == list(map(passages_in, range(30)))


@pytest.mark.parametrize("paragraphs", [" ", "\n\n"])
def test_a_history_that_some_prompts_have_is_frame(load, paragraphs):
    def passages_in(number):
        return [text.replace(". ", f".{paragraphs}") for text in asked(number, size=3)[0][1]]

    def row(number, _, question, answer):
        history = f"\n\nChat history:\nHuman: {sentence(random.Random(-number))}" if number % 3 == 0 else ""
        return chat(
            ("user", f"{numbered(passages_in(number))}{history}\n\nQuestion: {question}"), ("assistant", answer)
        )

    examples = load(rows_in(row, range(30), size=3)).examples()
    assert [example.unit_texts for example in examples] == list(map(passages_in, range(30)))


@pytest.mark.parametrize("between", ["\n\n[{}] ", "\n---\n"])
def test_a_passages_last_line_may_end_in_a_colon(load, between):
    def row(number, passages, question, answer):
        text = "".join(between.format(place + 1) + text for place, text in enumerate(passages)).strip("\n-")
        return {"instruction": question, "input": text + ("\nShe said:" if number == 3 else ""), "output": answer}

    assert list(load(rows_in(row, range(20))).examples())[3].unit_texts[-1].endswith("\nShe said:")


def test_a_question_between_an_instruction_and_a_document_is_found(load):
    def row(_, passages, question, answer):
        text = f"You answer questions.\nQuestion: {question} \nContext: {' '.join(passages)} \nAnswer:"
        return chat(("user", text), ("assistant", answer))

    example = next(load(rows_in(row, range(12))).examples())
    assert (example.question, example.document) == (asked(0)[0][2], " ".join(asked(0)[0][1]))


def test_chats_that_chain_into_one_group_still_get_a_verdict(load):
    def turns(number):
        (_, passages, question, answer), _ = asked(number % 60, gold=-1, size=4)
        return ("user", f"{numbered(passages)}\n{question}"), ("assistant", answer)

    corpus = load([chat(*turns(number), *turns(number + 1)) for number in range(60)])
    assert (corpus.source.groups, zoe.audit(corpus, "position").verdict) == (1, "strong")


def test_unchecked_records_that_could_make_a_strong_bias_withhold_the_all_clear(load):
    def withheld(unchecked):
        rows = rows_in(LAYOUTS["brackets"], range(400), size=10)
        for row in rows[:unchecked]:
            row["messages"][-1]["content"] = "Yes"
        return zoe.audit(load(rows), "position").withheld

    assert (withheld(20), withheld(76)[:32]) == (None, "76 records could not be checked.")


def test_a_few_labelled_chats_among_others_are_found(load):
    plain = [chat(("user", f"Greet guest {number}."), ("assistant", "Hello!")) for number in range(170)]
    assert load(plain + rows_in(LAYOUTS["brackets"], range(25))).profile.kind == "grounded"


def test_results_inside_an_agents_own_turn_get_no_all_clear(load):
    def row(_, passages, question, answer):
        found = numbered(passages, "Doc {}(Title: It) {}")
        return chat(("user", question), ("assistant", f"<information>{found}</information>\n<answer>{answer}</answer>"))

    assert load(rows_in(row, range(20), size=4)).profile.unread == ("the passages inside its messages",)
