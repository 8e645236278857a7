import random
import shutil
from dataclasses import replace

import pytest

import zoe
from benchmarks.calibration.trial import corpus_of
from tests.builders import ROOT, chats_file, write_table
from zoe.audits.lexical.compute import audit_lexical
from zoe.core.records import Dialogue, Turn
from zoe.corpora.reading import Profile

CASES = ROOT / "tests" / "cases"


def chats(tmp_path, primed, unprimed, *, count=300, asked=0.5, word="enjoy", other="see"):
    """A scripted greeting, then a question that may have the word, and a reply that may."""
    draw, made = random.Random(0), []
    for _ in range(count):
        has_word = draw.random() < asked
        verb = word if draw.random() < (primed if has_word else unprimed) else "have"
        made.append(["Hello there.", "Hello.", f"What do you {word if has_word else other}?", f"I {verb} it."])
    return chats_file(tmp_path / "chats.csv", made)


def counts(finding, *names):
    return [(round(finding.figures[name].value * finding.figures[name].n), finding.figures[name].n) for name in names]


def test_ccpe_gives_the_reference_figures_from_its_official_file_alone(corpora, tmp_path):
    alone = zoe.audit(shutil.copy(corpora / "ccpe" / "data.json", tmp_path), "lexical", word="like")
    names = ["opening_share", "reply_share_primed", "reply_share_unprimed", "opening_and_reply_share"]
    assert counts(alone, *names) == [(369, 502), (306, 369), (63, 133), (306, 502)]
    assert all(row["value"] > 0.5 for row in alone.tables["stages"])
    with_text = zoe.audit("ccpe", "lexical", word="liked")
    assert (alone.settings["guideline"], with_text.settings["guideline"]) == ("the ccpe preset", "guideline.txt")
    assert with_text.figures == alone.figures


def test_the_search_finds_like_in_ccpe_and_advises_collecting(corpora, tagger):
    finding = zoe.audit("ccpe", "lexical")
    rows = {row["word"]: row for row in finding.tables["primed_words"]}
    assert (next(iter(rows)), rows["like"]["part_of_speech"], rows["movie"]["topic"]) == ("like", "verb", True)
    assert (finding.verdict, finding.advice) == ("strong", "collect")


def test_a_planted_word_is_found_behind_a_scripted_greeting(tmp_path):
    finding = zoe.audit(chats(tmp_path, 0.5, 0.2), "lexical")
    effect = finding.figures["priming_effect"]
    assert (finding.settings["word"], finding.verdict, finding.figures["opening_share"].value) == ("enjoy", "strong", 0)
    assert effect.low < 0.3 < effect.high
    assert sum(finding.figures[f"all_replies_{side}"].n for side in ("primed", "unprimed")) == 300  # no greetings
    assert "echo" in finding.summary
    assert finding.advice == "repair"  # without a guideline, nothing ties it to one


def test_a_clean_control_is_quiet_although_questions_and_greetings_differ(tmp_path):
    path = chats(tmp_path, 0.5, 0.5)
    assert [zoe.audit(path, "lexical", word=word).verdict for word in ("enjoy", None)] == ["none", "none"]


@pytest.mark.parametrize("word", ["enjoy", None])
def test_a_word_in_every_question_is_no_all_clear(tmp_path, word):
    finding = zoe.audit(chats(tmp_path, 0.6, 0, asked=1), "lexical", word=word)
    assert finding.status == "too_little_data" or "enjoy" in " ".join(finding.warnings)


def test_phrases_and_other_scripts_can_be_traced(tmp_path):
    for word, typed in (("care about", "Cared  about"), ("喜欢", "喜欢"), ("люблю", "ЛЮБЛЮ")):
        assert zoe.audit(chats(tmp_path, 0.6, 0.1, word=word), "lexical", word=typed).verdict == "strong"


def test_verbs_only_leaves_out_the_preposition(tmp_path, tagger):
    path = chats_file(tmp_path / "a.csv", [["Do you like it?", "I saw movies like that."], ["Well?", "I liked it."]])
    shares = [zoe.audit(path, "lexical", word="like", verbs=verbs).figures["reply_share"] for verbs in (False, True)]
    assert [share.value for share in shares] == [1, 0.5]


def test_suggestions_are_the_questions_unless_they_are_given(tmp_path):
    guideline, given, path = tmp_path / "rules.txt", tmp_path / "questions.txt", chats(tmp_path, 0.5, 0.2)
    guideline.write_text("Be kind. Ask what they enjoy. Do they enjoy it? Is it new?")
    given.write_text("Is it old?\nDo you enjoy it?")
    names = ("guideline_share", "suggestion_share")
    assert counts(zoe.audit(path, "lexical", word="enjoy", guideline=guideline), *names) == [(2, 4), (2, 3)]
    finding = zoe.audit(path, "lexical", word="enjoy", guideline=guideline, suggestions=given)
    assert counts(finding, *names) == [(2, 4), (1, 2)]


@pytest.mark.slow
def test_without_the_tagger_the_search_works_and_says_how_to_get_it(no_tagger):
    finding = zoe.audit("demo-dialogues", "lexical")
    assert finding.settings["word"] == "like"
    assert "zoe tagger" in " ".join(finding.warnings)
    with pytest.raises(zoe.InputError, match="zoe tagger"):
        zoe.audit("demo-dialogues", "lexical", word="like", verbs=True)


def dishes(tmp_path, question, answer, names, count=150):
    draw = random.Random(0)
    made = [[question.format(name), answer.format(name)] for name in draw.choices(names, k=count)]
    return chats_file(tmp_path / "dishes.csv", made)


@pytest.fixture(params=["tagger", "no_tagger"])
def any_tagger(request):
    request.getfixturevalue(request.param)


@pytest.mark.slow
def test_topic_words_are_set_aside_unless_one_is_named(any_tagger, tmp_path):
    (guideline := tmp_path / "rules.txt").write_text("Offer pizza, pasta or salad. Ask which pizza or pasta they want.")
    for options in ({}, {"guideline": guideline}):
        finding = zoe.audit(CASES / "verdicts" / "topic-echo.csv", "lexical", **options)
        assert (finding.advice, sorted(finding.set_aside)) == ("keep", ["pasta", "pizza", "salad"])
        assert "set aside" in finding.summary
    named = zoe.audit(CASES / "verdicts" / "topic-echo.csv", "lexical", word="pizza")
    assert (named.verdict, named.advice) == ("strong", "repair")
    assert named.figures["priming_effect"].low < named.figures["priming_effect"].high == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "answer", "names", "advice"),
    [
        ("Which {} do you want?", "The cheap {}.", ["book", "phone", "gnocchi"], "keep"),
        ("Would you fly to {}?", "Yes, {} it is.", ["Nice", "Reading", "Rome"], "keep"),
        ("{}, how can I help?", "{}, my order is late.", ["Good morning", "Hello", "Thank you"], "keep"),
        ("Is the {} one fine?", "The {} one.", ["small", "large", "red"], None),
        ("How about the {} pizza?", "The {} pizza is fine.", ["chicken", "vegetarian", "salmon"], None),
        ("Was für {} willst du?", "Die kleine {}.", ["Suppe", "Pizza", "Torte"], None),
        ("你要哪个{}？", "小{}。", ["披萨", "面条", "沙拉"], None),
    ],
)
def test_what_people_cannot_help_saying_advises_no_repair(any_tagger, tmp_path, question, answer, names, advice):
    finding = zoe.audit(dishes(tmp_path, question, answer, names), "lexical")
    assert (finding.advice, bool(finding.withheld)) == (advice, advice is None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word", "question", "answer"),
    [
        ("love", "Which {} do you love?", "I love the {}."),
        ("favorite", "What is your favorite {}?", "My favorite is the {}."),
        ("really", "Is it really {}?", "It really is {}."),
    ],
)
def test_wording_leads_beside_many_stronger_topic_words(any_tagger, tmp_path, word, question, answer):
    draw, made = random.Random(0), []
    for number in range(600):
        dish, is_primed = f"dish{'abcdefghijklmnopqrstuvwxy'[number % 25]}", draw.random() < 0.5
        reply = answer if draw.random() < (0.35 if is_primed else 0.1) else "The {}."
        made.append([(question if is_primed else "Which {}?").format(dish), reply.format(dish)])
    finding = zoe.audit(chats_file(tmp_path / "a.csv", made), "lexical")
    assert (finding.settings["word"], finding.verdict, finding.advice) == (word, "strong", "repair")
    assert finding.tables["primed_words"][0]["word"] == word


def test_taskmasters_topic_words_are_set_aside_and_its_echo_never_advises_collecting(corpora, tagger):
    guideline = corpora / "taskmaster1" / "instructions" / "agent_instructions_2-person_movie-tickets-1.txt"
    finding = zoe.audit(zoe.load("taskmaster1", split="woz"), "lexical", guideline=guideline)
    assert {"movie", "restaurant"} <= set(finding.set_aside)
    (row,) = (row for row in finding.tables["primed_words"] if row["word"] == "correct")
    assert (row["verdict"], row["guideline_uses"]) == ("strong", 0)
    assert (finding.advice, "dialogues_needed" in finding.figures) == ("keep", False)  # 1% of the replies owe it


@pytest.mark.slow
@pytest.mark.parametrize("word", ["enjoy", None])
def test_finding_nothing_is_an_all_clear_only_with_enough_data(tmp_path, word):
    few = zoe.audit(chats(tmp_path, 0.5, 0.5, count=60), "lexical", word=word)
    assert (few.verdict, few.advice, "more would probably tell" in few.withheld) == ("none", None, True)
    many = zoe.audit(chats(tmp_path, 0.5, 0.5, count=900), "lexical", word=word)
    assert (many.advice, "1,800 exchanges of 900 dialogues" in many.checked) == ("keep", True)


def test_a_habit_is_found_although_the_guideline_lacks_it_and_the_turns_are_long(tmp_path):
    (guideline := tmp_path / "rules.txt").write_text("Ask about the weather. Be polite about the weather.")
    draw, made = random.Random(0), []
    for number in range(120):
        question = "It is as it was, and so on. " * 30 + ("Do you like it?" if number % 2 else "Is it?")
        made.append([question, "I like it." if draw.random() < (0.7 if number % 2 else 0.1) else "It is."])
    finding = zoe.audit(chats_file(tmp_path / "a.csv", made), "lexical", guideline=guideline)
    assert (finding.settings["word"], finding.advice) == ("like", "repair")


def test_another_language_gets_no_all_clear_from_the_search(tmp_path):
    path = chats_file(tmp_path / "a.csv", [["Что вы любите?", "Я люблю чай."], ["Что вам дать?", "Мне чай."]] * 100)
    assert "English words only" in zoe.audit(path, "lexical").withheld


def test_a_dismissed_word_is_said_to_be_set_aside(tmp_path):
    finding = zoe.audit(chats(tmp_path, 0.5, 0.2), "lexical", dismiss=["enjoyed"])
    assert (finding.advice, finding.set_aside) == ("keep", ["enjoy"])
    assert finding.headline.startswith("Apart from the words set aside, ")
    assert "Dismissed: 'enjoy'." in finding.summary and finding.summary.lower().count("set aside") == 1


def test_an_assistant_that_repeats_the_user_has_not_primed_them(tmp_path):
    draw, rows = random.Random(0), []
    for number in range(300):
        habit, heard = draw.choice([0.8, 0.05]), False
        for turn in range(3):
            if turn:
                repeats = draw.random() < (0.8 if heard else 0.1)
                rows.append((number, "assistant", "So you prefer that?" if repeats else "That one?"))
            heard = draw.random() < habit
            rows.append((number, "user", "I prefer that." if heard else "That one."))
    finding = zoe.audit(write_table(tmp_path / "a.csv", ("dialogue", "speaker", "text"), *rows), "lexical")
    assert (finding.verdict, finding.advice, "saying it first" in finding.withheld) == ("strong", None, True)


def test_two_very_long_dialogues_decide_nothing(tmp_path):
    long = [["Do you prefer it?", "I prefer it."] * 200, ["Is it so?", "Yes."] * 200]
    path = chats_file(tmp_path / "a.csv", [["Which one?", "That."]] * 60 + long)
    assert [zoe.audit(path, "lexical", word=word).verdict for word in ("prefer", None)] == [None, None]


def test_other_turns_part_no_exchange_and_unanswered_dialogues_are_counted():
    def dialogue(number, *turns):
        return Dialogue(id=str(number), split="all", group=str(number), turns=turns)

    ask, reply = Turn("A", "Do you enjoy it?", "assistant"), Turn("U", "Yes.", "user")
    others = [
        Turn("tool", "enjoy", "system"),
        Turn("U", " ", "user"),
        Turn("guest", "enjoy"),
        replace(ask, speaker="B"),
    ]
    records = [dialogue(0, others[0], ask, *others, others[0], reply), dialogue(1, reply, ask)]
    finding = audit_lexical(corpus_of(records, Profile("dialogue")), word="enjoy")
    assert counts(finding, "reply_share_primed") == [(0, 1)]
    assert finding.left_out == {"no reply to the assistant": 1}


def test_a_topic_that_is_named_by_a_gerund_advises_no_repair(tmp_path, tagger):
    topics = ["machine learning", "the stock market"]
    chats = [[f"Here is note {n} on {topics[n % 2]}.", f"Tell me more about {topics[n % 2]}."] for n in range(200)]
    assert zoe.audit(chats_file(tmp_path / "a.csv", chats), "lexical").advice not in ("repair", "collect")
