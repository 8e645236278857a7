import random
import shutil

import pytest

import zoe
from tests.builders import chats_file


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


def test_without_the_tagger_the_search_works_and_says_how_to_get_it(no_tagger):
    finding = zoe.audit("demo-dialogues", "lexical")
    assert finding.settings["word"] == "like"
    assert "zoe tagger" in " ".join(finding.warnings)
    with pytest.raises(zoe.InputError, match="zoe tagger"):
        zoe.audit("demo-dialogues", "lexical", word="like", verbs=True)
