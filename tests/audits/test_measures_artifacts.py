import random
from dataclasses import replace

import pytest

from benchmarks.calibration.groups import ARTIFACTS, LABELS
from tests.audits.test_measures import keeping, named, row_of, team
from zoe.audits.collection import BY, OTHER_CHANGES, SIDES, TOO_LITTLE
from zoe.audits.followed import followed_audit
from zoe.core.records import Dialogue, LabelledSpan, Span, Turn
from zoe.corpora.reading import Profile


def as_pairs(texts):
    return [replace(text, text="some premise", text_pair=text.text) for text in texts]


def copying(draw, texts, share):
    """Pairs whose second text repeats the first, in that share of those with the first label."""
    others = [text.text for text in draw.sample(texts, len(texts))]
    return [
        replace(text, text_pair=text.text if text.label == LABELS[0] and draw.random() < share else other)
        for text, other in zip(texts, others, strict=True)
    ]


@pytest.mark.parametrize("strength", [0, 0.3])
def test_an_annotators_own_word_is_found(strength):
    draw = random.Random(0)
    records = [*team(ARTIFACTS, draw, strength), *ARTIFACTS.records(draw, "tic", 90, 1, cues=("frankly",))]
    row = row_of(ARTIFACTS.by_annotator(as_pairs(records)), "tic")
    assert (row["is_worse"], row["subject"], row["advice"]) == (True, "'frankly' for 'yes'", "repair")


def test_the_words_of_single_texts_only_ask_and_can_be_dismissed():
    draw = random.Random(1)
    records = [*team(ARTIFACTS, draw, 0), *ARTIFACTS.records(draw, "tic", 90, 1, cues=("frankly",))]
    row = row_of(ARTIFACTS.by_annotator(records), "tic")
    assert (row["verdict"], row["advice"]) == ("strong", None)
    finding = replace(ARTIFACTS, options={"dismiss": ["frankly"]}).by_annotator(records)
    assert "frankly" not in row_of(finding, "tic")["subject"]


def test_an_annotator_who_copies_the_premise_is_found_and_those_who_all_do_are_not():
    draw = random.Random(2)
    theirs = copying(draw, ARTIFACTS.records(draw, "copier", 90, 0), 1)
    assert named(ARTIFACTS.by_annotator([*copying(draw, team(ARTIFACTS, draw, 0), 0), *theirs])) == ["copier"]
    finding = ARTIFACTS.by_annotator(copying(draw, team(ARTIFACTS, draw, 0, (55, 60, 60, 600)), 0.7))
    assert named(finding) == []
    assert row_of(finding, "a3")["subject"] == "from word overlap alone"


def test_a_part_with_one_label_gets_no_figure():
    draw = random.Random(3)
    records = [*team(ARTIFACTS, draw, 0.5), *ARTIFACTS.records(draw, "b", 60, 0.5, shares=(1, 0, 0))]
    row = row_of(ARTIFACTS.by_annotator(records), "b")
    assert (row["value"], row["verdict"], row["note"]) == (None, TOO_LITTLE, "It has fewer than two labels.")


def test_the_affected_sentences_are_given_as_their_dialogues():
    def dialogue(text):
        turn = Turn("U", f"Item {text.text}.", "user", (LabelledSpan(Span(0, 4), text.label),))
        return Dialogue(id=f"talk/{text.id}", split="all", group=text.group, turns=(turn,), annotator=text.annotator)

    dialogues = list(map(dialogue, team(ARTIFACTS, random.Random(4), 0.8)))
    for row in BY.rows(replace(ARTIFACTS, profile=Profile("dialogue")).by_annotator(dialogues)):
        assert row["verdict"] == "strong"
        assert set() < set(row["examples"]) < {talk.id for talk in dialogues if talk.annotator == row["group"]}


def test_a_cue_that_took_the_old_ones_place_is_listed_once():
    draw = random.Random(5)
    earlier, later = (ARTIFACTS.records(draw, None, 400, 0.6, cues=(cue,)) for cue in ("never", "not at all"))
    finding = ARTIFACTS.against(earlier, later)
    assert finding.verdict == "no_detectable_difference"
    assert [side["subject"] for side in SIDES.rows(finding)] == ["'never' for 'yes'"] * 2
    assert [row["is_successor"] for row in OTHER_CHANGES.rows(finding)] == [True]
    assert "took its place" in finding.summary


def cued(draw, count, words, share=0.6):
    """Pairs where that share of the first label's second texts have one of the words."""
    texts = ARTIFACTS.records(draw, None, count, 0, cues=())
    added = [draw.choice(words) if text.label == LABELS[0] and draw.random() < share else None for text in texts]
    return as_pairs(
        replace(text, text=f"{text.text} {word or f'word{draw.randrange(40)}'}")
        for text, word in zip(texts, added, strict=True)
    )


ADVERBS = [f"{start}{end}ly" for start in "bcdfgh" for end in ("ar", "er", "ir", "or", "ur")]


@pytest.mark.parametrize(("words", "last"), [(4, "ly' for 'yes'"), (6, "3 more cues")])
def test_every_word_that_a_cue_is_split_over_counts(words, last):
    draw = random.Random(10)
    finding = ARTIFACTS.against(cued(draw, 1200, ["never"]), cued(draw, 1200, ADVERBS[:words]))
    assert finding.verdict == "no_detectable_difference"
    assert finding.figures["net_change"].value == pytest.approx(0, abs=0.07)
    assert OTHER_CHANGES.rows(finding)[-1]["subject"].endswith(last)


def test_a_cue_that_is_split_over_rare_words_is_no_pass_but_one_that_fell_is():
    draw = random.Random(11)
    earlier = cued(draw, 900, ["never"])
    assert "rarer words may have" in ARTIFACTS.against(earlier, cued(draw, 900, ADVERBS)).withheld
    for share in (0, 0.3):
        finding = ARTIFACTS.against(earlier, cued(draw, 900, ["never"], share))
        assert (finding.verdict, finding.withheld) == ("better", None)


@pytest.mark.parametrize("shape", [list, as_pairs])
def test_a_changed_mix_of_labels_is_no_change(shape):
    """The cue is common under a second label too, so its plain rate under the others follows the mix."""
    draw = random.Random(6)
    sides = (
        ARTIFACTS.records(draw, None, 600, 0.7, cues=("never", "never"), shares=shares)
        for shares in ((3, 1, 4), (3, 4, 1))
    )
    assert ARTIFACTS.against(*map(shape, sides)).verdict == "no_detectable_difference"


def test_a_shortcut_that_is_gone_is_better():
    draw = random.Random(7)
    earlier, later = (copying(draw, ARTIFACTS.records(draw, None, 400, 0), share) for share in (0.9, 0))
    finding = ARTIFACTS.against(earlier, later)
    assert finding.verdict == "better"
    assert "the artifact effect from word overlap alone has fallen" in finding.summary


def test_corpora_with_other_labels_are_not_compared():
    draw = random.Random(8)
    later = [replace(text, label=text.label.upper()) for text in ARTIFACTS.records(draw, None, 200, 0.6)]
    assert ARTIFACTS.against(ARTIFACTS.records(draw, None, 200, 0.6), later).verdict is None


def test_a_word_that_is_dismissed_for_either_side_is_dismissed_for_both(tmp_path):
    draw = random.Random(9)
    earlier, later = (
        ARTIFACTS.corpus(ARTIFACTS.records(draw, None, 300, share, cues=("never",))) for share in (0, 0.6)
    )
    assert followed_audit(later, "artifacts", against=earlier).verdict == "worse"
    earlier = keeping(earlier, tmp_path, dismissed=["never"])
    assert all(
        "never" not in side["subject"] for side in SIDES.rows(followed_audit(later, "artifacts", against=earlier))
    )
