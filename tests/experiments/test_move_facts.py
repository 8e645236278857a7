"""A pass or a win must hold on what the answers take from the evidence, and not on their wording alone."""

import re
from random import Random

import pytest

import zoe
from tests.experiments.retrieval import write_lines
from zoe.stats.seeds import derive_seed

SHORT = "{year}"
SENTENCE = "The {name} mine closed in {year}."
LETTER = (
    "Thank you for contacting the registry help desk. I have checked our records for you, and the {name} mine closed "
    "in {year}. If this does not look right, please reply to this message and our team will be happy to help."
)
TALK = "Sure, I looked through all the notes that you gave me, flood and all, and I can tell you that it was {year}."


def mines(path, form):
    random, rows = Random(0), []
    unused = random.sample(range(1500, 2000), 320)
    for _ in range(80):
        years = [unused.pop() for _ in range(4)]
        names = ["".join(random.choices("bdgklmnaeiou", k=8)).title() for _ in years]
        passages = [f"In a flood, the {name} mine closed in {year}." for name, year in zip(names, years, strict=True)]
        messages = [
            {"role": "user", "content": f"When did the {names[0]} mine close?"},
            {"role": "assistant", "content": form.format(name=names[0], year=years[0])},
        ]
        rows.append({"messages": messages, "documents": [{"text": text} for text in passages]})
    return write_lines(path / "mines.jsonl", rows)


def model(form, choose):
    """`choose` gives the year from the passages' years and the right one's place."""

    def answer(messages):
        text = messages[-1]["content"]
        name = re.search(r"When did the (\w+)", text)[1]
        names, years = zip(*re.findall(r"the (\w+) mine closed in (\d+)", text), strict=True)
        return form.format(name=name, year=choose(years, names.index(name)))

    return answer


def right(years, gold):
    return years[gold]


def first(years, gold):
    return years[0]


UNSKILLED = {
    "invents": lambda years, gold: "2024",
    "refuses": lambda years, gold: "a year that I can't tell",
    "always wrong": lambda years, gold: max(set(years) - {years[gold]}),
    "guesses": lambda years, gold: min(years, key=derive_seed),
    "lists": lambda years, gold: " or ".join(years),
}


@pytest.mark.parametrize("form", [SHORT, SENTENCE, LETTER], ids=["short", "sentence", "letter"])
@pytest.mark.parametrize("choose", UNSKILLED.values(), ids=UNSKILLED)
def test_a_model_that_does_not_find_the_fact_neither_passes_nor_wins(tmp_path, form, choose):
    finding = zoe.perturb_move(mines(tmp_path, form), [model(SHORT, first), model(form, choose)])
    (row,) = finding.tables["differences"]
    assert (finding.verdict, "can't do the task" in finding.withheld) == (None, True)
    assert row["verdict"] == "worse" or "not shown to do the task" in row["withheld"]


@pytest.mark.parametrize(
    ("target", "form"),
    [(SHORT, TALK), (SHORT, SENTENCE), (SENTENCE, "It shut its gates in {year}, the {name} mine."), (LETTER, LETTER)],
    ids=["talkative", "in a sentence", "paraphrased", "a letter"],
)
def test_a_model_that_finds_the_fact_passes_in_its_own_words(tmp_path, target, form):
    finding = zoe.perturb_move(mines(tmp_path, target), model(form, right))
    assert (finding.verdict, finding.withheld) == ("none", None)


def test_boilerplate_does_not_hide_a_model_that_is_lost_in_the_middle(tmp_path):
    def lost(years, gold):
        return years[gold if gold in (0, 3) or derive_seed(years) % 2 else 0]

    finding = zoe.perturb_move(mines(tmp_path, LETTER), model(LETTER, lost))
    assert finding.figures["position_drop"].value < 0.03
    assert (finding.verdict, finding.figures["fact_drop"].value) == ("strong", pytest.approx(0.5, abs=0.12))
    assert "of what it takes from the evidence" in finding.summary


@pytest.mark.slow
@pytest.mark.parametrize(("before", "reason"), [(first, "wording alone"), (right, "takes less of the answer")])
def test_a_gain_in_wording_is_no_win(tmp_path, before, reason):
    finding = zoe.perturb_move(mines(tmp_path, SENTENCE), [model(SHORT, before), model(SENTENCE, first)])
    (row,) = finding.tables["differences"]
    assert (row["verdict"], reason in row["withheld"]) == ("better", True)


def test_targets_that_take_no_word_from_the_evidence_have_a_fact_score(tmp_path):
    rows = [
        {
            "question": f"Is shop {shop} open?",
            "passages": [f"Shop {shop} is {'busy' if shop % 2 else 'shut'}.", f"Bo{shop} left.", f"Al{shop} came."],
            "gold_index": 0,
            "answer": "Yes" if shop % 2 else "No",
        }
        for shop in range(80)
    ]
    corpus = write_lines(tmp_path / "shops.jsonl", rows)
    finding = zoe.perturb_move(corpus, lambda messages: "Yes" if "busy" in messages[-1]["content"] else "No")
    assert (finding.verdict, finding.withheld, "fact_drop" in finding.figures) == ("none", None, True)
