import pytest

from benchmarks.chat_server import ChatServer, Said
from tests.models.served.asking import chat, opened, reply_to
from zoe.models.answerer import Reply

DECIDING = {"B": 0.5, "A": 0.2, " A": 0.1, "C": 0.1}
ELSEWHERE = {"A": 0.9, "B": 0.05, "C": 0.01}


def spoken(marked, text=None, **fields):
    """Bars part the tokens, and the one after a caret is where the model decides."""
    tokens = []
    for piece in marked.split("|"):
        token = piece.removeprefix("^")
        deciding = {token if label == "B" else label: share for label, share in DECIDING.items()}
        tokens.append((token, deciding if piece.startswith("^") else {token: 0.02} | ELSEWHERE))
    return Said(text or "".join(token for token, _ in tokens), tokens, **fields)


@pytest.mark.parametrize(
    "said",
    [
        spoken("^B"),
        spoken("^ B|."),
        spoken("^(B|)"),
        spoken("**|^B|**"),
        spoken("^B|.| Paris"),
        spoken("^B|\n|The| answer| is| B"),
        spoken("The| answer| is|^ B|."),
        spoken("A| cell| divides|,| so| the| answer| is|^ B|."),
        spoken("B| cells| do| it|.| Answer|:|^ B"),
        spoken("^B|<eos>", "B"),
        spoken("<think>|A| or| B|</think>|\n|^B"),
        spoken("<think>|B|</think>|^B", "B", beside={"reasoning_content": "B"}),
        spoken("^B|.| It| is| the", finish_reason="length"),
    ],
    ids=lambda said: said.text,
)
def test_probabilities_come_from_the_token_that_names_the_answer(said):
    *listed, unlisted = reply_to(said).probabilities
    assert listed == pytest.approx([0.3, 0.5, 0.1]) and 0 < unlisted < 0.1


def test_a_judges_label_is_found():
    assert reply_to(spoken("Response|^ B"), "AB").probabilities == pytest.approx([0.3, 0.5])


def test_the_word_a_is_no_label_beside_a_capital():
    assert reply_to(Said.likeliest({"B": 0.4, " a": 0.35, "A": 0.2}), "AB").probabilities == pytest.approx([0.2, 0.4])
    assert reply_to(Said.likeliest({"b": 0.4, " a": 0.15, "A": 0.2}), "AB").probabilities == pytest.approx([0.35, 0.4])


@pytest.mark.parametrize(
    "said",
    [
        Said("B"),
        spoken("A| cell| divides|."),
        spoken("A| or| B"),
        spoken("Paris"),
        spoken("Maybe| B", "B", beside={"reasoning": "Maybe B"}),  # the tokens are the thinking's alone
        spoken("B| fits", "B", beside={"reasoning": "B fits"}),
        Said.likeliest({"B": 1.0}),  # as after sampling at temperature 0
        Said("B", [("B", {"B": 1.0, "A": 1.0})]),
    ],
    ids=lambda said: said.text,
)
def test_without_a_token_to_trust_there_is_only_the_text(said):
    assert reply_to(said) == Reply(said.text)


@pytest.mark.parametrize(
    "text", ["The answer is", "A cell has", "Let us weigh it. One answer is A. Another", "A. Rome is old.\nB. Paris is"]
)
def test_a_reply_that_is_cut_off_before_its_label_fails_but_is_a_generated_answer(text):
    with ChatServer(lambda call: Said(text, (), "length")) as server:
        assert opened(server).generate([chat()]) == [text]
    assert reply_to(Said(text, (), "length")) == Reply(failure="were cut off before they named an answer")


@pytest.mark.parametrize("text", ["B", "Answer:\n\nB. It is", "Sure! Plants grow. So the answer is B. That is"])
def test_a_reply_that_is_cut_off_after_its_label_is_an_answer(text):
    assert reply_to(Said(text, (), "length")) == Reply(text)
