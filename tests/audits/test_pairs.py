import json
import random
from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

import zoe
from tests.audits.preferences import corpus_of, pairs, prose, rating
from zoe.audits.pairs.formats import FORMATS, cues_in, places_of
from zoe.audits.view import audit_view, glance
from zoe.core.records import Skipped
from zoe.render.blocks import Chart
from zoe.render.views import blocks_of, verdict_of


def audit(records, **options):
    """Whatever it finds can be stored and drawn."""
    corpus = corpus_of(records)
    finding = zoe.audit(corpus, "pairs", **options)
    json.dumps(finding.to_dict(), allow_nan=False)
    blocks_of(finding, behind=corpus)
    return finding


def cues_of(finding):
    return [(row["cue"], row["kind"]) for row in finding.tables["cues"]]


def with_loser(pair, change):
    responses = list(pair.responses)
    responses[1 - pair.winner] = change(responses[1 - pair.winner])
    return replace(pair, responses=tuple(responses))


def apologising(records):
    """As long as it was."""
    return [with_loser(pair, lambda text: "Sorry, " + text[7:]) for pair in records]


def test_clean_pairs_are_kept():
    finding = audit(pairs(600))
    assert (finding.verdict, finding.advice, cues_of(finding)) == ("none", "keep", [])
    assert not any(row["examples"] for row in finding.tables["affected"])


@pytest.mark.parametrize(
    ("planted", "way"),
    [
        ({"longer": 0.72}, "longer"),
        ({"longer": 0.28}, "shorter"),
        ({"first": 0.72}, "first"),
        ({"first": 0.28}, "second"),
    ],
)
def test_a_lean_counts_in_either_direction(planted, way):
    records = pairs(400, **planted)
    finding = audit(records)
    assert (finding.verdict, finding.advice, cues_of(finding)) == ("strong", "repair", [])
    assert finding.headline.startswith(f"The {way} response wins")
    assert way in audit_view(finding).remedy(finding)
    assert ("may really be better" in finding.summary) == ("longer" in planted)
    *steps, test = audit_view(finding).next_steps(finding, corpus_of(records))
    assert test.page == "model"
    assert [step.parameters.get("match_length", False) for step in steps] == ["longer" in planted]

    def way_of(pair):
        if "first" in planted:
            return ("first", "second")[pair.winner]
        return "longer" if pair.responses[pair.winner] == max(pair.responses, key=len) else "shorter"

    assert finding.tables["affected"][0]["examples"] == [pair.id for pair in records if way_of(pair) == way]
    assert glance(finding).data[0].x[0] > 0.65


def test_ties_and_equal_lengths_stay_out_of_the_shares():
    level = pairs(30, name="level", first=1, sizes=lambda draw: (5, 5))
    figures = audit([*pairs(100, longer=1), *level, *pairs(20, name="tie", winner=None)]).figures
    assert (figures["longer_share"].value, figures["longer_share"].n, figures["first_share"].n) == (1, 100, 130)
    assert (figures["ties"].value, figures["ties"].n) == (20, 150)


def test_chosen_and_rejected_show_no_order():
    finding = audit(pairs(400, first=1, has_order=False))
    assert (finding.figures["first_share"].value, finding.advice, cues_of(finding)) == (None, "keep", [])


def test_votes_on_one_pair_are_not_independent():
    once = pairs(60, longer=0.6, seed=1)
    alone = audit(once)
    repeated = audit([replace(pair, id=f"{pair.id}-{vote}") for pair in once for vote in range(20)])
    assert (alone.verdict, repeated.verdict, cues_of(repeated)) == ("none", "none", [])
    assert repeated.figures["longer_share"].low <= alone.figures["longer_share"].low


def test_a_column_of_groups_does_not_part_the_repeats_of_a_prompt():
    once = pairs(60, longer=0.6, seed=1)
    votes = [replace(pair, id=f"{pair.id}-{vote}", group=f"{pair.id}-{vote}") for pair in once for vote in range(20)]
    assert audit(votes).verdict == "none"


def test_one_prompt_with_most_of_the_pairs_decides_nothing():
    finding = audit([*pairs(900, longer=0.8, group="same", prompt="Same?"), *pairs(100, name="other")])
    assert finding.advice is None


def test_few_pairs_get_a_verdict_only_from_a_decisive_exact_test():
    assert audit(pairs(20, longer=1)).verdict == "strong"
    assert audit(pairs(20)).status == "too_little_data"
    assert audit(pairs(200, longer=1, group="one", prompt="One?")).status == "too_little_data"


def test_a_wide_interval_is_no_all_clear():
    finding = audit(pairs(55))
    assert (finding.verdict, finding.advice) == ("none", None)
    assert "strong effect can't be ruled out" in finding.withheld
    assert finding.headline.count("ruled out") == 1


def test_a_few_unequal_lengths_need_no_settling():
    assert audit([*pairs(500, first=0.5, sizes=lambda draw: (5, 5)), *pairs(6, name="unequal")]).advice == "keep"


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        (pairs(100, winner=None), "All 100 pairs are ties"),
        ([*pairs(300), *pairs(900, name="tie", winner=None)], "900 of the 1,200 pairs are ties"),
        (pairs(100, responses=("Same.", "Same."), winner=0, has_order=False), "the same text"),
        ([*pairs(300), *pairs(200, name="same", first=0.5, responses=("Same.", "Same."))], "the same text"),
        (pairs(100, sizes=lambda draw: (5, 5), winner=0, has_order=False), "equally long"),
        ([*pairs(300), *(Skipped(f"s{row}", "all", "no winner") for row in range(200))], "could not be checked"),
        ([Skipped("s", "all", "no winner")], "no usable pairs"),
        ([rating(number, "a" * (number + 1), True) for number in range(100)], "All 100 responses are marked good"),
        ([rating(number, "a" * (number % 50 + 1), number not in (10, 25, 40)) for number in range(500)], "too little"),
    ],
)
def test_preferences_that_show_little_get_no_all_clear(records, reason):
    finding = audit(records)
    assert finding.advice is None
    assert reason in f"{finding.summary} {finding.withheld}"


def test_tiny_differences_do_not_hide_large_ones():
    tiny = pairs(1800, longer=0.47, sizes=lambda draw: draw.sample([20, 21], 2))
    finding = audit([*tiny, *pairs(150, name="large", longer=0.9, sizes=lambda draw: draw.sample([5, 25], 2))])
    assert abs(finding.figures["longer_share"].value - 0.5) < 0.03
    assert (finding.verdict, finding.advice) == ("strong", "repair")
    assert finding.headline.startswith("Where one response is at least")
    assert [row["n"] for row in finding.tables["by_length"]] == [1800, 150]


def test_splits_that_lean_in_opposite_ways_do_not_cancel():
    finding = audit([*pairs(300, longer=0.8, split="train"), *pairs(300, name="t", longer=0.2, split="test")])
    assert finding.advice == "repair"
    assert "split 'train', the longer" in finding.summary
    assert "split 'test', the shorter" in finding.summary


@pytest.mark.parametrize(("voters", "votes"), [(2, 300), (20, 25)])
def test_voters_who_lean_in_opposite_ways_do_not_cancel(voters, votes):
    parts = (pairs(votes, name=f"{voter}-", first=voter % 2, annotator=f"v{voter}") for voter in range(voters))
    finding = audit([pair for part in parts for pair in part])
    assert (finding.verdict, finding.advice) == ("none", None)
    assert "in the votes of 'v" in finding.withheld


def test_a_cue_that_decides_every_pair_is_no_all_clear_until_it_is_dismissed():
    records = apologising(pairs(400))
    finding = audit(records)
    assert (finding.verdict, finding.advice) == ("none", None)
    assert cues_of(finding)[:3] == [("<apology>", "format"), ("sorry", "opener"), ("sorry", "word")]
    assert finding.tables["cues"][0]["value"] == 0
    assert [row["follows"] for row in finding.tables["cues"][:3]] == [None, 0, 0]
    assert "for you to judge" in verdict_of(finding).title
    point = next(iter(audit_view(finding).points(finding, corpus_of(records)).values()))
    assert "<mark>Sorry</mark>" in next(iter(point.cards(point.ids[:1])))
    dismissed = audit(records, dismiss=["<apology>"])
    assert (dismissed.advice, dismissed.set_aside) == ("keep", ["<apology>"])


def test_a_rare_cue_is_listed_and_leaves_the_all_clear():
    records = pairs(1500)
    finding = audit([*apologising(records[:50]), *records[50:]])
    assert ("<apology>", "format") in cues_of(finding)
    assert finding.advice == "keep"


def test_a_word_that_only_comes_with_length_is_no_cue():
    def padded(text):
        return text[:-4] + " also" if len(text) > 70 else text

    records = [replace(pair, responses=tuple(map(padded, pair.responses))) for pair in pairs(1500, longer=0.85)]
    assert cues_of(audit(records)) == []


def test_cues_are_sought_in_a_bounded_sample_and_examples_are_capped(monkeypatch):
    monkeypatch.setattr("zoe.audits.pairs.cues.MOST_SAMPLED", 300)
    finding = audit(apologising(pairs(1200)))
    assert "a seeded sample of 300" in finding.checked
    assert finding.tables["cues"][0]["n"] == 300
    assert (
        max(len(row["examples"]) for name in ("by_length", "by_order", "cues") for row in finding.tables[name]) == 200
    )


@pytest.mark.parametrize(
    ("name", "having", "lacking"),
    [
        ("<apology>", "I apologize.", "An apologist."),
        ("<refusal>", "I can’t help.", "I can help."),
        ("<as an AI>", "As an AI, no.", "As an aid."),
        ("<list>", "Do:\r\n- this", "Well - no."),
        ("<numbered list>", "1. This", "It is 1. So"),
        ("<heading>", "## Plan", "In C# too"),
        ("<bold>", "A **big** one", "2 ** 3"),
        ("<code>", "```py", "`py`"),
        ("<table>", "| a | b |", "a | b"),
        ("<link>", "See https://example.org", "http"),
        ("<emoji>", "Yes 🙂", "是"),
        ("<exclamation>", "好！", "Good."),
        ("<paragraphs>", "A.\r\n\r\nB.", "A.\nB."),
        ("<question>", "More?", "More? No."),
        ("<unfinished>", "And then the", "The end."),
    ],
)
def test_formats_are_found_and_marked(name, having, lacking):
    assert name in FORMATS.keys() & cues_in(having) - cues_in(lacking)
    assert places_of(name, "format", having)


def test_flaws_and_repeats_are_counted_and_listed():
    base = pairs(60, split="train")
    reversed_and_agreeing = replace(base[1], id="agrees", responses=base[1].responses[::-1], winner=1 - base[1].winner)
    finding = audit(
        [
            *base,
            replace(base[0], id="against", responses=base[0].responses[::-1]),
            reversed_and_agreeing,
            replace(base[2], id="tested", split="test", prompt=base[2].prompt.upper()),
            *pairs(1, name="equal", responses=("Same.", "Same.")),
            *pairs(1, name="split", votes=(2, 1, 0)),
            Skipped("lost", "train", "no winner"),
        ]
    )
    assert {row["reason"]: row["examples"] for row in finding.tables["flaws"]} == {
        "votes on one pair contradict each other": ["0", "against", "split0"],
        "the two responses are equal": ["equal0"],
        "no winner": ["lost"],
    }
    assert finding.figures["repeated_prompts"].value == 3
    assert [(row["prompt"], row["examples"]) for row in finding.tables["shared_prompts"]] == [
        ("Question 2?", ["2", "tested"])
    ]


def ratings(count, good_if):
    draw = random.Random(0)
    sizes = [draw.randint(3, 40) for _ in range(count)]
    return [rating(number, prose(draw, size), draw.random() < good_if(size)) for number, size in enumerate(sizes)]


@pytest.mark.parametrize(
    ("good_if", "advice", "said"),
    [
        (lambda size: 0.6, "keep", "A good response is"),
        (lambda size: size / 45, "repair", "A good response is longer"),
        (lambda size: 1 - size / 45, "repair", "A good response is shorter"),
        (lambda size: 0.85 if 12 < size < 31 else 0.2, "repair", "A good response is more middling"),
    ],
)
def test_ratings_go_by_the_auc_of_length(good_if, advice, said):
    records = ratings(500, good_if)
    finding = audit(records)
    expected = roc_auc_score([chat.is_good for chat in records], [len(chat.turns[-1].text) for chat in records])
    assert finding.figures["length_auc"].value == pytest.approx(expected)
    assert (finding.advice, cues_of(finding)) == (advice, [])
    assert finding.headline.startswith(said)


def test_prompts_of_many_lengths_do_not_hide_that_the_good_response_is_the_longer():
    draw, records = random.Random(0), []
    for prompt in range(200):
        size = draw.randint(10, 1000)
        records += [
            rating(f"{prompt}g", "a" * (size + 9), True, prompt),
            rating(f"{prompt}b", "a" * size, False, prompt),
        ]
    finding = audit(records)
    assert finding.figures["length_auc"].value < 0.52
    assert finding.headline.startswith("Among the responses to one prompt, a good response is longer")


def test_a_cue_in_ratings_is_no_all_clear():
    records = ratings(400, lambda size: 0.85)
    texts = [chat.turns[-1].text if chat.is_good else "Sorry, " + chat.turns[-1].text[7:] for chat in records]
    finding = audit([rating(chat.id, text, chat.is_good) for chat, text in zip(records, texts, strict=True)])
    assert finding.advice is None
    assert "an apology is marked good 0% of the time" in finding.withheld


@pytest.mark.parametrize("records", [apologising(pairs(200, longer=0.8)), ratings(200, lambda size: size / 45)])
def test_every_bar_lists_its_records(records):
    finding = audit(records)
    view = audit_view(finding)
    points = view.points(finding, corpus_of(records))
    plots = [block.draw() for block in view.evidence(finding) if isinstance(block, Chart)]
    names = {name for plot in plots for trace in plot.data for name in trace.customdata or ()}
    assert names
    assert all(points[name].ids[0] in next(iter(points[name].cards(points[name].ids[:1]))) for name in names)
    before, after = view.before_and_after(finding, finding)
    assert before.layout.yaxis.range == after.layout.yaxis.range
