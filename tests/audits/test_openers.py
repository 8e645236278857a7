"""How instructions open: the description, which has no verdict."""

from collections import Counter
from random import Random

import pytest

import zoe
from tests.audits.instructions import SEEDS, batch, write_lines
from tests.builders import chats_file
from zoe.audits.openers.view import OpenersView
from zoe.audits.view import glance


def counted(finding, column="count"):
    return {row["opener"]: row[column] for row in finding.tables["openers"]}


def said_by(responses):
    rows = [{"instruction": f"Answer question {number}.", "output": text} for number, text in enumerate(responses)]
    return {row["phrase"]: row["count"] for row in zoe.audit(rows, "openers").tables["stock_phrases"]}


def noise(draw, count=4):
    return " ".join(f"w{draw.randrange(5000)}" for _ in range(count))


def test_the_real_files_give_the_reference_counts(corpora):
    folder = corpora / "llama-factory"
    alpaca = zoe.audit(folder / "alpaca_en_demo.json", "openers", seeds=folder / "seed_tasks.jsonl")
    seeds = zoe.audit(folder / "seed_tasks.jsonl", "openers")
    assert list(counted(alpaca).items())[:4] == [("generate", 90), ("describe", 76), ("create", 72), ("write", 57)]
    assert list(counted(seeds).items())[:4] == [("write", 19), ("given", 14), ("give", 9), ("generate", 8)]
    assert +Counter(counted(alpaca, "seed_count")) == counted(seeds)
    assert alpaca.figures["top_opener_share"].value == pytest.approx(90 / 999)
    assert (alpaca.status, alpaca.verdict, alpaca.advice) == ("ok", None, None)


def test_real_chats_lead_with_their_openers_and_have_stock_phrases(corpora):
    first, *_ = zoe.audit(corpora / "llama-factory" / "glaive_toolcall_en_demo.json", "all")
    assert (first.kind, first.tables["openers"][0]["opener"]) == ("openers", "hi")
    assert "feel free to ask" in first.tables["stock_phrases"][0]["phrase"]


def test_the_figures_are_those_of_a_separate_count():
    rows = batch("a", 300, copied=0.4)
    openers = Counter(row["instruction"].split()[0].lower() for row in rows)
    finding = zoe.audit(rows, "openers", seeds=[*SEEDS["a"], "Hum a tune."])
    assert +Counter(counted(finding)) == openers
    assert [row["count"] for row in finding.tables["openers"]] == [*sorted(openers.values(), reverse=True), 0]
    assert +Counter(counted(finding, "seed_count")) == {"write": 2, "explain": 1, "hum": 1}
    assert finding.figures["top_opener_share"].value == pytest.approx(openers["write"] / 300)
    assert finding.figures["seed_opener_share"].value == pytest.approx((openers["write"] + openers["explain"]) / 300)


def test_concentration_is_no_verdict_and_no_pass(call, tmp_path):
    file = write_lines(tmp_path / "tasks.jsonl", batch("a", 300, copied=0.6))
    found = call("audit", "openers", file, "--json")
    assert (found["status"], found["verdict"], found["advice"]) == ("ok", None, None)
    assert "For a verdict" in call("audit", "openers", file, "--fail-on", "strong", code=2).err
    call("audit", "all", file, "--fail-on", "strong", code=2)
    call("audit", "openers", file, "--fail-if", "top_opener_share>0.3", code=1)
    call("audit", "openers", file, "--fail-if", "top_opener_share>0.9")
    assert "undefined" in call("audit", "openers", file, "--fail-if", "seed_opener_share>0.9", code=2).err
    printed = call("audit", "all", file).out
    assert "- Openers: The commonest opener, 'write'" in printed
    assert "Openers: described, with no verdict" in printed
    assert "too little data" not in printed


def test_a_few_prompts_are_too_little_data():
    finding = zoe.audit(batch("a", 20), "openers")
    assert (finding.status, sum(counted(finding).values())) == ("too_little_data", 20)


def chats_with_a_second_turn(*, echo):
    draw, rows = Random(0), []
    for row in batch("a", 1000):
        verb = draw.choice(["prefer", "want", "need"])
        reply = verb if echo else draw.choice(["prefer", "want", "need"])
        texts = [row["instruction"], f"You may {verb} this one.", f"I {reply} that one.", "Good."]
        turns = [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]
        rows.append({"messages": turns})
    return rows


@pytest.mark.slow
@pytest.mark.parametrize(("echo", "of_lexical", "action"), [(False, "keep", None), (True, "repair", "repair")])
def test_on_instruction_data_openers_lead_and_no_other_audit_clears_it(echo, of_lexical, action):
    findings = zoe.audit(chats_with_a_second_turn(echo=echo), "all")
    advice = zoe.advise(findings)
    assert [(found.kind, found.advice) for found in findings[:2]] == [("openers", None), ("lexical", of_lexical)]
    assert advice.action == action
    assert advice.why[0].startswith("Openers: The commonest opener")


def test_other_corpora_are_described_only_on_request(tmp_path):
    rows = [
        {"dialogue": number, "speaker": speaker, "text": text}
        for number, row in enumerate(batch("a", 80))
        for speaker, text in (("customer", row["instruction"]), ("agent", "Which one?"))
    ]
    (in_all,) = (finding for finding in zoe.audit(rows, "all") if finding.kind == "openers")
    assert in_all.status == "not_applicable"
    assert OpenersView().why_optional(zoe.audit(rows, "openers"))
    assert zoe.audit(rows, "all", seeds=SEEDS["a"])[0].figures["seed_opener_share"].value > 0
    interviews = chats_file(tmp_path / "chats.csv", [[f"Do you like {number}?", "Yes."] for number in range(60)])
    assert zoe.audit(interviews, "openers").status == "not_applicable"


def test_stock_phrases_are_whole_and_no_plain_english():
    draw = Random(0)
    responses = [f"{noise(draw)} one of the most {noise(draw)} a wide range of {noise(draw)}." for _ in range(200)]
    for place in range(30):
        responses[place] = f"As an AI language model, {responses[place]}"
    for place in range(20, 40):
        responses[place] += f" {noise(draw)}. I'm sorry, but I can't do that.\n```\nimport numpy as np and pandas\n```"
    assert said_by(responses) == {"as an ai language model": 30, "i'm sorry, but i can't do that": 20}


def test_a_stock_phrase_is_found_without_spaces():
    draw = Random(0)
    tails = ["".join(chr(0x4E00 + draw.randrange(5000)) for _ in range(12)) for _ in range(100)]
    responses = [f"作为一个人工智能助手，{tail}" if place < 25 else tail for place, tail in enumerate(tails)]
    assert said_by(responses) == {"作为一个人工智能助手": 25}


def test_repeats_shared_prompts_and_skipped_rows_are_listed(tmp_path):
    rows = batch("a", 100)
    again = [{"instruction": rows[0]["instruction"], "output": "The very same long answer, word for word."}] * 8
    write_lines(tmp_path / "data" / "train.jsonl", [*rows, *again, {"instruction": " ", "output": "Lost."}])
    write_lines(tmp_path / "data" / "test.jsonl", rows[1:2])
    finding = zoe.audit(tmp_path / "data", "openers")
    assert [row["count"] for row in finding.tables["repeated_prompts"]] == [9, 2]
    assert [row["splits"] for row in finding.tables["shared_prompts"]] == [["test", "train"]]
    assert [(row["count"], row["is_skipped"]) for row in finding.tables["flaws"]] == [(1, True)]
    assert finding.tables["stock_phrases"] == []


def test_a_guidelines_examples_stand_in_for_seeds(tmp_path):
    text = "# Task\n\nRules:\n\n- Keep it short.\n\nExamples:\n\n- Write a poem about rain.\n- Explain tides.\n"
    (guideline := tmp_path / "guideline.md").write_text(text)
    finding = zoe.audit(batch("a", 100), "openers", guideline=guideline)
    assert +Counter(counted(finding, "seed_count")) == {"write": 1, "explain": 1}


def test_parts_are_compared_by_concentration_but_have_no_verdict():
    rows = [*batch("a", 200, copied=0.7), *batch("b", 200), *batch("c", 200), *batch("d", 10)]
    table = zoe.audit(rows, "openers", by="batch").tables["by"]
    assert (table[0]["group"], table[0]["subject"]) == ("a", "'write'")
    assert [row["verdict"] for row in table] == [None, None, None, "too_little_data"]
    assert [row["is_worse"] for row in table] == [True, False, False, False]
    assert table[0]["value"] == pytest.approx(sum(row["instruction"].startswith("Write") for row in rows[:200]) / 200)


@pytest.mark.parametrize(
    ("before", "after", "verdict"), [(0, 0.6, "worse"), (0.6, 0, "better"), (0.3, 0.3, "no_detectable_difference")]
)
def test_the_change_is_in_the_top_openers_share(before, after, verdict):
    earlier, later = batch("a", 400, copied=before), batch("b", 400, copied=after)
    finding = zoe.audit(later, "openers", against=earlier)
    shares = [zoe.audit(rows, "openers").figures["top_opener_share"].value for rows in (earlier, later)]
    assert (finding.verdict, finding.advice) == (verdict, None)
    assert finding.figures["change"].value == pytest.approx(shares[1] - shares[0])


def test_a_collection_names_a_narrow_annotator_for_the_person_to_judge(call, tmp_path):
    habits = {"a": 0.7, "b": 0, "c": 0}
    rows = [{**row, "annotator": name} for name, copied in habits.items() for row in batch(name, 200, copied=copied)]
    rows = [{**row, "batch": f"week {place % 2 + 1}"} for place, row in enumerate(rows)]
    printed = call("collection", write_lines(tmp_path / "tasks.jsonl", rows)).out
    assert "the work of 'a' stands out" in printed
    assert "no all-clear" in printed


def test_the_suggested_cap_works_and_both_charts_share_a_scale(tmp_path):
    corpus, view = zoe.load(write_lines(tmp_path / "tasks.jsonl", batch("a", 400, copied=0.4))), OpenersView()
    finding = zoe.audit(corpus, "openers")
    cap = float(next(iter(view.next_steps(finding, corpus))).parameters["cap"])
    repaired = zoe.repair(corpus, cap=cap)
    assert repaired.after.figures["top_opener_share"].value <= cap < finding.figures["top_opener_share"].value
    assert 300 <= len(repaired.rows) < 400
    before, after = view.before_and_after(finding, repaired.after)
    assert before.layout.xaxis.range == after.layout.xaxis.range
    assert glance(finding).data[0].x[0] == finding.figures["top_opener_share"].value


def test_a_card_marks_the_request_and_not_the_template():
    template = "Below is an instruction. Write a response that completes the request.\n\n### Instruction:\n{}"
    corpus = zoe.load(
        [{"prompt": template.format(f"Write <b>{number}</b>"), "completion": "Done."} for number in range(60)]
    )
    point = OpenersView().points(zoe.audit(corpus, "openers"), corpus)["openers:0"]
    (card,) = point.cards(point.ids[:1])
    assert "Instruction:\n<mark>Write</mark> &lt;b&gt;0" in card


@pytest.mark.slow
def test_the_report_says_what_was_found_and_what_would_give_a_verdict(tmp_path):
    file = write_lines(tmp_path / "tasks.jsonl", [*batch("a", 100, copied=0.5), *batch("b", 100)])
    zoe.write_report(report := tmp_path / "report.html", file)
    text = report.read_text(encoding="utf-8")
    assert "Openers: described, with no verdict" in text
    assert "give the seed tasks of two batches" in text
    assert "<mark>Write</mark>" in text


def quiz_rows(count):
    draw = Random(0)
    listed = ("\n".join(f"{letter}. {noise(draw)}" for letter in "ABCD") for _ in range(count))
    return [{"instruction": f"Which is {noise(draw)}?\n{options}", "output": draw.choice("ABCD")} for options in listed]


@pytest.mark.parametrize(("others", "action"), [(0, "keep"), (600, None)])
def test_clean_questions_clear_a_quiz_but_not_the_instructions_around_them(others, action):
    findings = zoe.audit(quiz_rows(600) + batch("a", 600, copied=0.4)[:others], "all")
    by_kind = {finding.kind: finding for finding in findings}
    assert by_kind["choices"].advice == "keep"
    assert by_kind["openers"].only_describes
    assert zoe.advise(findings).action == action


def test_too_few_replies_for_echo_do_not_hold_back_rated_chats(corpora):
    findings = zoe.audit(corpora / "llama-factory" / "kto_en_demo.json", "all")
    assert {finding.kind: finding.advice for finding in findings if finding.figures} == {
        "pairs": "keep",
        "lexical": None,
    }
    assert zoe.advise(findings).action == "keep"


def test_seed_tasks_beside_the_data_count_neither_in_it_nor_in_its_copy():
    capped = zoe.repair("demo-instructions", cap=0.1)
    assert capped.after.source.records == len(capped.rows)
    assert capped.after.figures["top_opener_share"].value <= 0.1


def test_seeds_that_go_unused_end_in_no_all_clear():
    rows = [{"question": f"Is {n} odd?", "choices": ["no", "yes"], "answer": "AB"[n % 2]} for n in range(60)]
    unused = next(finding for finding in zoe.audit(rows, "all", seeds=SEEDS["a"]) if finding.kind == "openers")
    assert unused.status == "failed"
    assert "The seeds went unused" in unused.summary
