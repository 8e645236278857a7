"""Which option a reply names."""

import pytest

from zoe.core.prompted import ChoiceQuestion
from zoe.corpora.views.examples import lettered_example
from zoe.tasks import get_task
from zoe.tasks.letters import option_named_by

CITIES = ("London", "Paris", "New York, NY", "A small town")


def asked(options=CITIES, answer=1, **fields):
    question = ChoiceQuestion(id="1", split="", group="1", question="Where?", options=options, answer=answer, **fields)
    return lettered_example(question)


@pytest.mark.parametrize(
    "reply",
    [
        *("B", "b", "(b)", "B.", "B)", "[B]", "**B**", " B\n", "B. Paris", "(B) Paris", "B - Paris", "B Paris"),
        *("The answer is B.", "Answer: (b)", "The correct answer is: **B. Paris**", "Option B", "B is correct"),
        *("paris.", "The answer is Paris.", "The answer is Paris, since it lies on the Seine.", "答案：B"),
        *("$\\boxed{B}$", "So we get \\boxed{\\text{B}}.", "<think>Maybe A.</think> B", "<answer>B</answer>"),
        *("B. It lies on the Seine.", "A city on the Seine is needed, so the answer is B", "I would choose B."),
        "B. A city on the Seine.",
        "One wrong answer is A. The right answer is B.",
        "Answer: B Explanation: it lies on the Seine",
        *('{"answer": "B", "why": "the Seine"}', "{'answer': 'B'}", "B<|im_end|>", "I'll go with (B)."),
        *("The capital of France is **Paris**.", "The answer to this question is most likely B."),
        "B\n\nThe Seine runs through it.",
        "B) Paris\n\nExplanation:\nA) London is in England.\nC) New York is in America.",
        "It lies on the Seine.\n\n**B. Paris**",
        "London is in England. Therefore, B.",
        *("I think it's B.", "Paris. It lies on the Seine."),
        "Let us check each option: A. London - no. B. Paris - yes. The answer is B.",
        "Option A is incorrect. Option B is correct. Option C is in America.",
        "A. London: no.\nB. Paris: yes.\nC. New York: no.\n\n### Final Answer\nB",
        "At first the answer is A. But that is in England. Final answer: B",
        "The correct answer is:\n\n**B) Paris**\n\nIt lies on the Seine.",
    ],
)
def test_a_letter_or_an_option_s_text_names_it(reply):
    assert option_named_by(reply, asked()) == option_named_by(" ".join(reply.split()), asked()) == 1


@pytest.mark.parametrize(
    "reply",
    [
        *("", "E", "I don't know", "A city in France", "B cells", "A or B", "A, B", "(A) or (B)", "B. London", "2"),
        *("The answer is not B.", "B is wrong", "Option B is incorrect", "The answer is A. No, the answer is B."),
        *("The answer is a city.", "London or Paris", "Not Paris", "D.C. is the capital", "The answer is B or C."),
        "A. London B. Paris C. New York, NY D. A small town",
        "A. Rome or B. Paris",
        *("<think>So the answer is B. Or", "The capital is not Paris.", "A wrong one is Paris."),
        "A. London\nB. Paris\nC. New York, NY\nD. A small town",
        "Option A: London lies on the Thames. Option B: Paris lies on",
        "B. London. It lies on the Thames.",
        *("Many think the answer is A, but no.", "London. Paris. Either may do."),
        "Let's look at each option:\nA. London is in England\nB. Paris is in",
        "If B is correct, the Seine runs through it.",
        "Option A is correct. Option B is correct.",
    ],
)
def test_anything_else_is_never_guessed_at(reply):
    assert option_named_by(reply, asked()) is option_named_by(" ".join(reply.split()), asked()) is None


def test_texts_that_look_like_labels():
    assert option_named_by("A small town", asked()) == 3
    assert option_named_by("The answer is New York, NY.", asked()) == 2
    assert option_named_by("The answer is A small town, since it is quiet.", asked()) == 3
    assert [option_named_by(reply, asked(("B", "A", "O", "AB"))) for reply in ("A", "O", "AB")] == [0, 2, 3]
    assert [option_named_by(reply, asked(("Tt", "TT", "tt"))) for reply in ("TT", "tt", "tT")] == [1, 2, None]
    assert [option_named_by(reply, asked(("4", "-4", "4.5"))) for reply in ("4", "-4", "4.5")] == [0, 1, 2]
    assert option_named_by("3", asked(labels=("1", "2", "3", "4"))) == 2


def test_a_model_that_loops_is_read_in_good_time():
    assert option_named_by("The answer is hard to say, it is so. " * 500 + "Final answer: B", asked()) == 1


def test_a_repeat_of_the_right_option_is_right():
    score = get_task("mcq").metrics["accuracy"].score
    assert [score(letter, asked(("cat", "wild cat", "cat"), answer=0)) for letter in "ABC"] == [1, 0, 1]
