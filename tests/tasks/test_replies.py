"""Asides and run-ons in a reply, and that no letter is easier to read than another."""

import re
from random import Random

import pytest

from tests.tasks.test_judgements import FOR_THE_SECOND, TIES, UNCLEAR
from tests.tasks.test_letters import CITIES, NAMING_B, NAMING_NONE
from zoe.models.served.completions import Completion
from zoe.models.served.labels import has_decided, label_probabilities
from zoe.tasks.judgements import TIE, side_in
from zoe.tasks.letters import ShownOptions, option_in

OPTIONS = {
    "B. Paris\n\nIf the question were about last year, the answer would be C.": 1,
    "B\n\nThe second best answer is C.": 1,
    "B\n\nFor last year, the answer is C.": None,
    "Option C is tempting, but B fits best.": None,
    "(C) seems right at first.": None,
    "C. Tempting, but B fits best.": None,
    "Answer: B\n\nQuestion: Where is Rome?\nAnswer: A": 1,
    "B\n\nQ: Where is Rome?\nA. Italy\nB. Spain\nThe final answer is A.": 1,
    "Rome\n\nQuestion: Where is Rome?\nAnswer: A": None,
    "B.\n\nWhere is Rome?\nA. Italy\nB. Spain\nAnswer: A": None,
    "Let me see.\nQuestion: Where? London, Paris, New York, NY or A small town?\nAnswer: B": 1,
    "C\n\nWait, that is in America. The answer is B.": 1,
    "C. Actually, no, it's B.": 1,
    "C. Wait, B fits too.": None,
    "A. London: no.\nB. Paris: yes.\nC. New York: no.\nThe answer is B.": 1,
    "A. London: no.\nB. Paris: yes.\nC. New York: no.\nTherefore, B.": 1,
    "Option A lies on the Thames. Option B lies on the Seine. The answer is B.": 1,
    "**A. London**\n\nOption B is wrong.": 0,
    "A\n\nOption B is wrong.": 0,
    "The answer is not A; it's B.": 1,
    "**Option A** London is in England\n**Option B** Paris is in France\nThe answer is B": 1,
    "Option B fits best.": 1,
    "La respuesta es B.": 1,
}
SIDES = {
    "Response B is not as good as Response A.": 0,
    "Response B is not as good as Response A at rhyming.": None,
    "Winner: A\nLoser: B": 0,
    "response a is better": 0,
    "B\n\nThe second best answer is A.": 1,
    "B\n\nThe best for children is unclear. For them the winner is A.": None,
    "B\n\nWait, it has an error. The winner is A.": 0,
    "Winner: B\n\nQuestion: Who wrote it?\nFinal verdict: A": 1,
    "Let me see.\nQuestion: Who wrote it?\nWinner: A": 0,
    "Response A\nShort.\nResponse B\nComplete.\nWinner: B": 1,
    "Response A = Response B": TIE,
}
# A letter that is an article, or part of a name, stays as it is.
LETTER = re.compile(r"\b(?!A (?:city|small|wrong|good))(?<!\w[.'])[A-Da-d](?!\.\w| (?:city|short|long|tie|poem))\b")


def relettered(reply, letters):
    table = str.maketrans("ABCD"[: len(letters)] + "abcd"[: len(letters)], letters + letters.lower())
    return LETTER.sub(lambda found: found[0].translate(table), reply)


def orders():
    return ["BACD", "BCDA", "CDAB", "DABC", *("".join(Random(seed).sample("ABCD", 4)) for seed in range(4))]


def completion(reply, letters):
    """Whichever letter is written has the most, and the others less in turn."""
    tokens = []
    for piece in re.findall(r"\s*\w+|\s*\S", reply):
        listed = [{"token": piece, "logprob": -0.5}]
        listed += [{"token": other, "logprob": -3 - n} for n, other in enumerate(letters) if other != piece.strip()]
        tokens.append({"token": piece, "logprob": -0.5, "top_logprobs": listed})
    return Completion(text=reply.strip(), tokens=tokens)


@pytest.mark.parametrize(("reply", "option"), OPTIONS.items())
def test_only_a_correction_outweighs_the_opening_answer(reply, option):
    shown = ShownOptions(CITIES, list("ABCD"))
    assert option_in(reply, shown) == option_in(" ".join(reply.split()), shown) == option


@pytest.mark.parametrize(("reply", "side"), SIDES.items())
def test_a_judge_s_asides_are_no_verdicts(reply, side):
    assert side_in(reply) == side_in(" ".join(reply.split())) == side


def test_an_aside_does_not_draw_the_probabilities_to_its_letter():
    for reply in ("B. pepper\n\nIf it were May, the answer would be C.", "Answer: B\n\nQuestion: Why?\nAnswer: A"):
        shares = label_probabilities(completion(reply, "ABCD"), list("ABCD"))
        assert shares.index(max(shares)) == 1


def test_permuting_the_letters_permutes_the_option():
    labels, uneven = list("ABCD"), set()
    for form in (*NAMING_B, *NAMING_NONE, *OPTIONS):
        for reply in (form, " ".join(form.split())):
            option = option_in(reply, ShownOptions(CITIES, labels))
            for letters in orders():
                texts = [CITIES[letters.index(label)] for label in labels]
                moved = None if option is None else labels.index(letters[option])
                if option_in(relettered(reply, letters), ShownOptions(texts, labels)) != moved:
                    uneven.add(reply)
    assert uneven == set()


def test_permuting_the_letters_permutes_the_probabilities():
    labels, uneven = list("ABCD"), set()
    for reply in (*NAMING_B, *NAMING_NONE, *OPTIONS):
        shares = label_probabilities(completion(reply, "ABCD"), labels)
        for letters in orders():
            moved = relettered(reply, letters)
            found = label_probabilities(completion(moved, letters), labels)
            found = found and pytest.approx([found[labels.index(letter)] for letter in letters])
            if found != shares or has_decided(moved, labels) != has_decided(reply, labels):
                uneven.add(reply)
    assert uneven == set()


def test_swapping_the_names_swaps_the_side():
    swaps = {"1": "2", "2": "1", "first": "second", "second": "first", "First": "Second", "Second": "First"}
    mirror, uneven = {0: 1, 1: 0, TIE: TIE, None: None}, set()
    for form in (*FOR_THE_SECOND, *TIES, *UNCLEAR, *SIDES):
        for reply in (form, " ".join(form.split())):
            swapped = relettered(reply, "BA").replace("model_b", "model_a")
            swapped = re.sub(r"\w+\b(?! best)", lambda word: swaps.get(word[0], word[0]), swapped)
            if side_in(swapped) != mirror[side_in(reply)]:
                uneven.add(reply)
    assert uneven == set()
