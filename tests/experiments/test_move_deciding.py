"""Stock wording must not hide a wrong yes, negation, class or sum."""

import re
from random import Random

import pytest

import zoe
from tests.experiments.retrieval import write_lines

STOCK = "Opening hours can change at short notice, so please call ahead before you plan your visit to the shop of"
ASIDES = ["I checked every passage for you.", "Here is what our records say.", "Thanks for asking us about this."]
FORMS = {
    "yes or no": lambda name, staff: f"{'Yes' if staff % 2 else 'No'}. {STOCK} {name}.",
    "negation": lambda name, staff: f"It is {'' if staff % 2 else 'not '}open. {STOCK} {name}.",
    "class": lambda name, staff: f"It is a {['bakery', 'florist', 'garage'][staff % 3]}. {STOCK} {name}.",
    "sum": lambda name, staff: f"They work {staff * 40} hours. {STOCK} {name}.",
    "label and quote": lambda name, staff: f"{'Supported' if staff % 2 else 'Refuted'}, in {name[::-1]}. {STOCK} it.",
}


def shops(path, form):
    """The targets' wording varies by chance, and every question names both yes and no."""
    random, rows = Random(0), []
    for _ in range(60):
        names = ["".join(random.choices("bdgklmnaeiou", k=8)) for _ in range(3)]
        staff = random.sample(range(100, 900), 3)
        passages = [f"{name} of {name[::-1]} has {count} staff." for name, count in zip(names, staff, strict=True)]
        question, answer = f"What about {names[0]}, yes or no?", f"{form(names[0], staff[0])} {random.choice(ASIDES)}"
        rows.append({"question": question, "passages": passages, "gold_index": 0, "answer": answer})
    return write_lines(path / "shops.jsonl", rows)


def reader(form, wrong_at=None):
    def answer(messages):
        text = messages[-1]["content"]
        name = re.search(r"What about (\w+)", text)[1]
        names, staff = zip(*re.findall(r"(\w+) of \w+ has (\d+)", text), strict=True)
        place = names.index(name)
        return f"{form(name, int(staff[place]) + (1 if place == wrong_at else 0))} {Random(text).choice(ASIDES)}"

    return answer


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_model_that_is_wrong_in_the_middle_fails(tmp_path, form):
    finding = zoe.perturb_move(shops(tmp_path, form), reader(form, wrong_at=1))
    assert finding.figures["position_drop"].value < 0.1
    assert (finding.verdict, finding.figures["fact_drop"].value > 0.9) == ("strong", True)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_model_that_is_right_everywhere_passes_in_its_own_words(tmp_path, form):
    def reworded(name, staff):
        return form(name, staff).replace("Opening hours can change at short notice", "Times may vary")

    finding = zoe.perturb_move(shops(tmp_path, form), reader(reworded))
    assert (finding.verdict in ("none", "negligible"), finding.withheld) == (True, None)


@pytest.mark.parametrize("answer", [lambda name: 1, lambda name: Random(name).randrange(2)], ids=["yes", "guess"])
def test_a_model_that_has_only_the_wording_does_not_pass(tmp_path, answer):
    def form(name, staff):
        return f"{'Yes' if staff % 2 else 'No'}, that is so for {name}, and only for {name}."

    finding = zoe.perturb_move(shops(tmp_path, form), reader(lambda name, staff: form(name, answer(name))))
    assert "There is no fact score" in finding.withheld
