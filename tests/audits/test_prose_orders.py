import pytest

from zoe.text.guideline import Guideline

DATE, TIME, VENUE = (f"Ask for the {thing}" for thing in ("date", "time", "venue"))


def orders(text):
    return Guideline("draft", text).step_lists()


@pytest.mark.parametrize(
    "text",
    [
        "Ask for the date, then the time, and finally the venue.",
        "Be polite. Ask for the date, then the time, and finally the venue. Keep it short.",
        "Ask for the date then the time then the venue.",
        "Ask for the date first, the time next, and the venue last.",
        "Ask for the date first, then the time; after that, ask for the venue.",
        "First ask for the date. Next, ask for the time. Lastly, ask for the venue.",
        "First, ask for the date. It may be vague.\n\nSecond, ask for the time.\n\nThird, ask for the venue.",
        "Ask for the date. Then ask for the time. After that, ask for the venue.",
        "Ask for the date first. Ask for the time next. Ask for the venue last.",
        "Ask for the date, followed by the time, and then the venue.",
        "Ask for the date, the time and the venue, in that order.",
        "Work in this order: ask for the date, the time, and the venue.",
        "You should (1) ask for the date, (2) ask for the time and (3) ask for the venue.",
        "- Ask for the date, then the time, and lastly the venue.",
    ],
)
def test_an_order_is_found_in_running_prose(text):
    assert orders(text) == [[DATE, TIME, VENUE]]


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("Ask for the date before the time.", [DATE, TIME]),
        ("Ask for the date before you ask for the time.", [DATE, TIME]),
        ("Before you ask for the time, ask for the date.", [DATE, TIME]),
        ("Ask for the time only after you ask for the date.", [DATE, TIME]),
        ("Ask for the time after the date.", [DATE, TIME]),
        ("Ask for the date and then the time.", [DATE, TIME]),
        ("Ask if they drive, then offer parking.", ["Ask if they drive", "Offer parking"]),
        ("Once you know the date, ask for the time.", ["You know the date", TIME]),
        ("Start with the date, then the time. End with the price.", ["The date", "The time", "The price"]),
        ("The date, then the time, and finally the price.", ["The date", "The time", "The price"]),
        ("The agent asks for the date, then the time.", ["The agent asks for the date", "The agent asks for the time"]),
    ],
)
def test_steps_stand_alone_and_in_the_order_that_is_meant(text, steps):
    assert orders(text) == [steps]


def test_two_orders_stay_apart():
    text = "First greet them. Finally, thank them.\n\nFirst ask for the date. Then ask for the time."
    assert orders(text) == [["Greet them", "Thank them"], [DATE, TIME]]


@pytest.mark.parametrize(
    "text",
    [
        "If they decline, then thank them. When the line drops then call back.",
        "Thank them, but if they are rude, then hang up.",
        "First impressions matter. Second opinions are welcome. Third parties see nothing. Next week we meet.",
        "Ask for their first name, last name and next of kin.",
        "Ask which cinema they have liked before. Think before you speak. Read this before you start.",
        "Ask for help before the end of the call. Ask for a break after the session.",
        "We began in 2020, and then we stopped. Then we started again, and finally it worked.",
        "Take a break now and then, and stretch. Tell us by then what you need.",
        "Check the box. You can then leave early. The form is then sent.",
        "Ask what they watched last. Ask what they will see next.",
        "Ask who came first. Say whether the battery will last.",
        "Keep it short. Next time the caller may be in a hurry.",
        "Say thanks when the caller finally decides.",
        "Prices rise, then fall.",
        "Do not ask for the date before the time.",
    ],
)
def test_ordinary_sentences_set_no_order(text):
    assert orders(text) == []
