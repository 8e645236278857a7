"""Every kind of verdict opens with a sentence that has one figure and no term of ours."""

import random
import re

import pytest

import zoe
from tests.audits.test_advice import answers_file
from tests.audits.test_labels import reviews
from tests.audits.test_lexical import chats
from tests.audits.test_order import CITY, MOVIE, wizard_file
from tests.audits.test_position_peak import audit_of
from tests.builders import ROOT, chats_file, quac_file, write_table
from tests.comparison.test_wins import scored
from tests.experiments.test_perturbation_verdict import GUESSING, grid_row
from zoe.audits.advice import advice_callout
from zoe.audits.guideline.compute import audit_guideline
from zoe.comparison.scores import score_run
from zoe.core.finding import first_sentence
from zoe.core.wording import name_of, percent
from zoe.experiments.perturbation.verdict import judge, summary_of
from zoe.render.views import verdict_callout
from zoe.training.context import RunContext

CASES = ROOT / "tests" / "cases"
DISHES = ("soup", "fish", "bread", "salad", "cake", "rice", "stew", "pie")
OUR_TERMS = re.compile(
    r"\b(relative|lead|biased|primed?|primes|priming|echo|excess|cues?|artifacts?|peak|evidence|interval|effect|"
    r"significant|detectable|negligible|majority|overlap|ROUGE|F1|p =|z =)\b|[()]",
    re.IGNORECASE,
)
DOUBT = re.compile(r"can't be ruled out|may or may not|too (little data|few)|can(not|'t) tell|not (shown|tested)")


def check(headline, *, figures=1, in_doubt=False):
    ours = re.sub(r"(?<!\S)'.+?'(?!\w)", "", headline)
    assert len(re.findall(r"(?<![\w.,-])\d[\d.,]*", ours)) == figures, headline
    assert not OUR_TERMS.search(ours), headline
    assert len(ours.split()) <= 36 and headline.endswith("."), headline
    assert bool(DOUBT.search(ours)) == in_doubt, headline


def check_finding(finding, outcome, *, figures=1):
    assert finding.outcome == outcome, finding.summary
    check(finding.headline, figures=figures, in_doubt=bool(finding.withheld) or finding.status == "too_little_data")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sites", "outcome", "headline"),
    [
        ([(4, 0)] * 82 + [(4, 2)] * 18, "strong", "82% of the answers are in the first sentence, far more than"),
        ([(4, n % 4) for n in range(400)] + [(4, 0)] * 60, "moderate", "35% of the answers are in the first"),
        ([(4, n % 4) for n in range(400)], "none", "25% of the answers are in the first sentence, not clearly more"),
        ([(2, 0)] * 29 + [(2, 1)] * 21, "cannot_tell_yet", "58% of the answers"),
        ([(4, 0)] * 8, "too_little_data", "100% of the answers"),
        ([(4 + n % 5, 3 + n % 5) for n in range(80)], "strong", "100% of the answers are in the last sentence"),
        ([(40 + n % 9, 30) for n in range(60)], "strong", "100% of the answers are at the same distance from the"),
        ([(1, 0)] * 30 + [(5, 3)] * 60, "strong", "100% of the answers that could be elsewhere"),
    ],
)
def test_position(tmp_path, sites, outcome, headline):
    finding = audit_of(tmp_path, sites)
    check_finding(finding, outcome)
    assert finding.headline.startswith(headline)


def test_position_in_dialogues(tmp_path):
    draw = random.Random(0)
    openings = quac_file(tmp_path / "openings.json", [[7, *draw.choices(range(8), k=12)] for _ in range(60)])
    strides = quac_file(tmp_path / "strides.json", [[n % 2, n % 2 + 3, n % 2 + 6] for n in range(60)])
    for corpus in ("demo-qa", openings, strides):
        check_finding(zoe.audit(corpus, "position"), "strong")


def test_a_clean_part_of_a_file_is_no_all_clear(tmp_path):
    finding = zoe.audit(answers_file(tmp_path / "a.csv", [0, 1, 2, 3] * 100, lost=200), "position")
    check_finding(finding, "cannot_tell_yet")
    assert "200 of 600 records could not be checked" in verdict_callout(finding, "a").partition("zoe-small")[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("made", "options", "outcome", "figures"),
    [
        ({"primed": 0.6, "unprimed": 0.2}, {}, "strong", 1),
        ({"primed": 0.2, "unprimed": 0.2, "count": 1000}, {}, "none", 1),
        ({"primed": 0.2, "unprimed": 0.2, "count": 1000}, {"word": "enjoy"}, "none", 1),
        ({"primed": 0.5, "unprimed": 0.5, "count": 60}, {"word": "enjoy"}, "cannot_tell_yet", 1),
        ({"primed": 0.6, "unprimed": 0.2}, {"dismiss": ["enjoy"]}, "none", 0),
        ({"primed": 0.6, "unprimed": 0.2, "count": 12}, {}, "too_little_data", 1),
        ({"primed": 0.6, "unprimed": 0.2}, {"word": "St. Louis"}, "too_little_data", 0),
    ],
)
def test_lexical(tmp_path, made, options, outcome, figures):
    check_finding(zoe.audit(chats(tmp_path, **made), "lexical", **options), outcome, figures=figures)


@pytest.mark.parametrize(
    ("shares", "size", "orders", "outcome"),
    [
        ({"a": 0.9, "b": 0.2}, 100, {"a": [MOVIE, CITY], "b": [CITY, MOVIE]}, "strong"),
        ({"a": 0.2, "b": 0.9}, 100, {"a": [MOVIE, CITY], "b": [CITY, MOVIE]}, "strong"),
        ({"a": 0.5, "b": 0.5}, 400, {"a": [MOVIE, CITY], "b": [CITY, MOVIE]}, "none"),
        ({"a": 0.9, "b": 0.2}, 100, None, "strong"),
        ({"a": 0.9}, 100, None, "strong"),
        ({"a": 0.55}, 60, None, "cannot_tell_yet"),
        ({"a": 0.9}, 20, None, "too_little_data"),
    ],
)
def test_order(tmp_path, shares, size, orders, outcome):
    path = wizard_file(tmp_path / "a.json", shares, size)
    check_finding(zoe.audit(path, "order", goals=[MOVIE, CITY], orders=orders), outcome)


def test_the_order_of_three_goals_is_not_said_of_two(tmp_path):
    path = chats_file(tmp_path / "a.csv", [["Invoice?", f"{n}.", "Address?", "Here.", "Delivery?"] for n in range(60)])
    finding = zoe.audit(path, "order", goals=["invoice", "address", "delivery"])
    check_finding(finding, "strong")
    assert finding.headline.startswith("Taken pair by pair, the goals come in the listed order in 100%")
    assert finding.summary.endswith("Of the 6 possible orders, the dialogues use 1.")


def test_a_word_that_is_never_said(tmp_path):
    assert "in no turn that got a reply" in zoe.audit(chats(tmp_path, 0.6, 0.2), "lexical", word="adore").summary


def test_artifacts(tmp_path):
    check_finding(zoe.audit("demo-nli", "artifacts"), "strong")
    check_finding(zoe.audit(reviews(tmp_path, 0.5, 0.2)[0], "artifacts"), "strong")
    check_finding(zoe.audit(reviews(tmp_path, 0.2, 0.2)[0], "artifacts"), "none")
    rows = [(f"a{number % 7} b{number % 11} c{number % 13} d{number}", number % 2) for number in range(80)]
    for count, outcome in ((80, "cannot_tell_yet"), (10, "too_little_data")):
        path = write_table(tmp_path / f"{count}.csv", ("text", "label"), *rows[:count])
        check_finding(zoe.audit(path, "artifacts"), outcome)


@pytest.mark.slow
def test_the_person_is_not_asked_first_what_an_article_means():
    asked = zoe.audit("demo-dialogues", "artifacts").withheld
    assert "'plan'" in asked and "'a'" not in asked and "'the'" not in asked


@pytest.mark.parametrize(("repeats", "count", "outcome"), [(1, 100, "strong"), (0, 400, "none"), (1, 8, None)])
def test_priming(tmp_path, repeats, count, outcome):
    words = ("like", "love")
    rows = [(words[n % 2], f"I {words[n % 2 if repeats else n // 2 % 2]} film {n}.") for n in range(count)]
    finding = zoe.audit(write_table(tmp_path / "a.csv", ("prime", "text"), *rows), "priming")
    check_finding(finding, outcome or "too_little_data")


@pytest.mark.parametrize(
    ("sentences", "outcome"),
    [
        ([f"Ask whether they like the {dish}." for dish in DISHES], "strong"),
        (["Greet them.", "Be brief.", "Take the order.", "Offer a drink.", "Bring the bill.", "Say goodbye."], "none"),
        (["Greet them.", "Be brief."], "too_little_data"),
        ([f"Спросите, что гость любит, раз {number}." for number in range(8)], "cannot_tell_yet"),
    ],
)
def test_guideline(tmp_path, sentences, outcome):
    (draft := tmp_path / "draft.txt").write_text("\n".join(sentences), encoding="utf-8")
    check_finding(audit_guideline(draft), outcome)


@pytest.mark.parametrize(
    "rows",
    [
        [grid_row((200, 60), model="v2. final")],
        [grid_row((200, 14))],
        [grid_row((400, 8))],
        [grid_row((30, 0))],
        [grid_row((55, 4))],
        [grid_row((5, 5))],
        [GUESSING],
    ],
)
def test_replacing_a_word(rows):
    judgement = judge(rows)
    check(first_sentence(summary_of(judgement, None)), in_doubt=bool(judgement.withheld))
    assert " of every hundred changed texts right" in first_sentence(summary_of(judgement, None))


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (lambda example: example.target, "none"),
        (lambda example: "" if example.evidence_unit else example.target, "strong"),
        (lambda example: "Nothing", "cannot_tell_yet"),
    ],
)
def test_moving_the_evidence(monkeypatch, tiny_model, inline_worker, answer, outcome):
    monkeypatch.setattr(RunContext, "answers", lambda _, examples, **__: list(map(answer, examples)))
    check_finding(zoe.perturb_move(CASES / "verdicts" / "all-first.csv", [tiny_model]), outcome)


@pytest.mark.slow
def test_scores_and_comparisons():
    baseline = scored("ft")
    check_finding(score_run(baseline), "ok")
    verdicts = CASES / "verdicts"
    check_finding(score_run(zoe.score(verdicts / "all-first.csv", verdicts / "all-first-predictions.csv")), "ok")
    endings = {"costly": "it is worse overall.", "four-flips": "that may be luck.", "half-missing": "to judge."}
    for name, ending in endings.items():
        (finding,) = zoe.compare(baseline, scored(name))
        check(finding.headline, figures=0 if name == "half-missing" else 1, in_doubt=bool(finding.withheld))
        assert finding.headline.endswith(ending)
        assert f'class="zoe-headline">{finding.headline}<' in verdict_callout(finding)
    finding, *_ = zoe.compare("example-ft", "example-base", "example-zoe", "example-auto")
    check_finding(finding, "no_detectable_difference")
    assert "lower than FT overall" in finding.headline


@pytest.mark.slow
def test_the_advice(tmp_path):
    clean = answers_file(tmp_path / "clean.csv", [0, 1, 2, 3] * 100)
    few = answers_file(tmp_path / "few.csv", [0, 1, 2, 3])
    for corpus, action in (("demo-dialogues", "collect"), ("demo-qa", "repair"), (clean, "keep"), (few, None)):
        findings = zoe.audit(corpus, "all")
        advice = zoe.advise(findings)
        assert advice.action == action
        check(advice.summary, in_doubt=action is None)
        in_view = advice_callout(advice, "it").partition("<details")[0]
        assert ("No all-clear yet for label artifacts" in in_view) == (action == "collect")
        assert ("Checked for" in in_view) == (action in ("keep", None))


@pytest.mark.parametrize("word", ["St. Louis", ".", "?", "'", "it's. ok", "dogs'"])
def test_a_persons_word_does_not_end_the_sentence(word):
    sentence = f"4.5% say '{word}', and don't stop."
    assert first_sentence(f"{sentence} The rest say 'no'. Or so.") == sentence
    named = f"{name_of(word)} scores 0.5 in the answer's place."
    assert first_sentence(f"{named} More.") == named


def test_rounding_turns_neither_a_few_into_none_nor_most_into_all():
    assert list(map(percent, (0, 0.0001, 0.004, 0.826, 0.9999, 1))) == ["0%", "0.1%", "0.4%", "83%", "99.9%", "100%"]
