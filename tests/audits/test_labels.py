import math
import random

import pytest

import zoe
from tests.builders import write_table


def test_snli_gives_its_known_artifacts(corpora):
    finding = zoe.audit(corpora / "snli" / "train_20000_hf.jsonl.gz", "artifacts")
    single = [row for row in finding.tables["tokens"] if row["significant"] and " " not in row["token"]]
    top = {}
    for row in single:
        top.setdefault(row["label"], []).append(row["token"])
    assert sorted(sorted(words[:3]) for words in top.values()) == [
        ["for", "his", "to"],
        ["no", "nobody", "sleeping"],
        ["outdoors", "outside", "there"],
    ]
    assert finding.figures["partial_input_accuracy"].low > 0.5 > finding.figures["majority_accuracy"].high


def test_qnli_has_no_telling_word_but_overlap_tells(corpora):
    finding = zoe.audit(zoe.load("qnli", split="dev"), "artifacts")
    assert [row["token"] for row in finding.tables["tokens"] if row["significant"] and " " not in row["token"]] == []
    assert finding.figures["overlap_accuracy"].value == pytest.approx(0.74, abs=0.03)
    assert (finding.source.records, finding.verdict) == (5463, "strong")


def reviews(tmp_path, rare, common):
    """A tenth have the rare label. The word `zebra` is in the given share of each label's texts."""
    draw, rows = random.Random(0), []
    for number in range(1000):
        is_rare = number % 10 == 0
        words = [f"w{draw.randrange(300)}" for _ in range(8)] + ["zebra"] * (draw.random() < (common, rare)[is_rare])
        rows.append((" ".join(words), "rare" if is_rare else "common"))
    return write_table(tmp_path / "reviews.csv", ("text", "label"), *rows), rows


def test_a_planted_word_comes_first_with_the_textbook_z_and_pmi(tmp_path):
    path, rows = reviews(tmp_path, 0.5, 0.2)
    finding, labels = zoe.audit(path, "artifacts"), [label for text, label in rows if "zebra" in text]
    top, share = finding.tables["tokens"][0], labels.count("rare") / len(labels)
    assert (top["token"], top["label"], top["significant"], finding.verdict) == ("zebra", "rare", True, "strong")
    assert (top["z"], top["pmi"]) == pytest.approx(
        ((share - 0.1) / (0.09 / len(labels)) ** 0.5, math.log2(share / 0.1))
    )
    assert zoe.audit(path, "artifacts", dismiss="zebras").verdict == "none"


def test_skewed_random_labels_are_clean(tmp_path):
    assert zoe.audit(reviews(tmp_path, 0.2, 0.2)[0], "artifacts").verdict == "none"


def test_texts_without_labels_are_not_audited(tmp_path):
    finding = zoe.audit(write_table(tmp_path / "a.csv", ["text"], ["One."], ["Two."]), "artifacts")
    assert (finding.status, "--column label" in finding.summary) == ("not_applicable", True)


def responses(tmp_path, own):
    """Each prime has 40 responses: `own` use the prime, and the others `like`."""
    rows = [
        (prime, f"I {prime if n < own else 'like'}d film {n}.")
        for prime in ("like", "love", "adore")
        for n in range(40)
    ]
    return write_table(tmp_path / "responses.csv", ("Prime", "Text"), *rows)


def test_the_priming_experiment_sets_the_diagonal_against_the_rest(tmp_path):
    finding = zoe.audit(responses(tmp_path, 20), "priming")
    cells = {(row["prime"], row["word"]): row["value"] for row in finding.tables["mentions"]}
    assert (cells["like", "like"], cells["love", "love"], cells["love", "like"], cells["like", "love"]) == (
        1,
        0.5,
        0.5,
        0,
    )
    assert (finding.figures["priming_effect"].value, finding.verdict) == (pytest.approx(2 / 3 - 1 / 6), "strong")


def test_a_popular_word_is_no_priming(tmp_path):
    assert zoe.audit(responses(tmp_path, 0), "priming").verdict == "none"


def test_a_control_group_is_shown_and_does_not_dilute_the_effect(tmp_path):
    path = responses(tmp_path, 20)
    path.write_text(path.read_text() + "".join(f"None,I liked film {number}.\n" for number in range(40)))
    finding = zoe.audit(path, "priming")
    assert finding.figures["priming_effect"].value == pytest.approx(0.5)
    assert finding.tables["mentions"][-1]["prime"] == "none"
