"""Which response a judge's reply prefers."""

import pytest

from zoe.tasks.judgements import TIE, side_in

FOR_THE_SECOND = [
    *("B", "b", "(b)", "B.", "**B**", "[[B]]", "[[B>A]]", "[[A<<B]]", "2", "Response 2", "Assistant B", "Output (b)"),
    *("the second response", "Second", "The second one is better.", "Response B is better than Response A"),
    *('{"winner": "B"}', "{'winner': 'model_b'}", '{"better_response": 2}', "<winner>B</winner>", "B > A"),
    *("Response A is worse", "Response A is worse than Response B.", "I prefer Response B over Response A."),
    *("\\boxed{B}", "<think>A is better?</think>B", "B is slightly better.", "The better response is Response B."),
    '```json\n{\n "reason": "Response A is not wrong, but short.",\n "winner": "B"\n}\n```',
    "B\n\nThe other one misses the point.",
    *("The answer is B.", "Assistant B's answer is better.", "Both are good. Response B is better."),
    "Response B gives the answer: A. Response B is better.",
    "Response B. Response A ignores the instruction.",
    "Response A is short. Response B is thorough.\n\n**Verdict:** B",
    "Response A is short. Response B is thorough.\n\nB",
    "Response A is better organised. Response B is correct. Overall, Response B is better.",
    "Response A is better. On reflection it has an error. Therefore, Output (b) is better.",
    "While Response A is concise, Response B is the better answer because it is right.",
    "1. Response A is wrong.\n2. Response B is right.\nMy final verdict is [[B]]",
    'I answer "[[A]]" if assistant A is better, and "[[C]]" for a tie. Verdict: [[B]]',
    "Response A: too short.\nResponse B: complete.\nWinner: Response B",
]
TIES = ["tie", "Tie.", "[[C]]", "[[A=B]]", "equally good", "It's a tie.", "Both responses are equally good."]
TIES += ['{"winner": "tie"}', "Neither response is better.", "Response A and Response B are equally good."]
UNCLEAR = [
    *("", "C", "3", "8 7", "A or B", "A, B", "A and B", "I cannot decide.", "A good answer needs facts.", "Neither"),
    *("Response A is not better.", "Response A is wrong", "Is Response A better?", "It is not a tie.", "Rating: [[2]]"),
    *("<think>Response A is better.", "[[A]] or [[B]]", "I don't think Response A is better."),
    "Response A is better at rhyming, but Response B is more accurate.",
    "In terms of style, Response A is better.",
    "Response A is better. Response B is better.",
    "I can't say whether Response A or Response B is better.",
    "Response A: a short poem. Response B: a long poem.",
    "1. The poem rhymes. 2. The other doesn't.",
    "Response A is a poem about",
    "Response A is hardly better.",
    "The answer is 2, as Response A says. Response A is better.",
    "First, let me read both.",
    "Both are equally good at grammar, and",
]


@pytest.mark.parametrize(
    ("replies", "side"),
    [
        (FOR_THE_SECOND, 1),
        (TIES, TIE),
        (UNCLEAR, None),
        (["A", "(a)", "1", "[[A>>B]]", "Output (a)", "A is better"], 0),
    ],
    ids=["second", "tie", "unclear", "first"],
)
def test_a_reply_reads_alike_with_and_without_its_line_breaks(replies, side):
    read = {reply: (side_in(reply), side_in(" ".join(reply.split()))) for reply in replies}
    assert {reply: sides for reply, sides in read.items() if sides != (side, side)} == {}


def test_no_wording_favours_a_side():
    mirrored = [reply.translate(str.maketrans("AB", "BA")) for reply in FOR_THE_SECOND if "Response B" in reply]
    assert [reply for reply in mirrored if side_in(reply) != 0] == []
