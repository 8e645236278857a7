"""The audit of preferences on real files and the demo, and through the command."""

import json

import pytest

import zoe


def counted(share):
    return None if share.value is None else (round(share.value * share.n), share.n)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "longer", "first"),
    [
        ("llmbar/mt-bench.json", (136, 195), (101, 200)),
        ("llmbar/natural.json", (56, 99), (42, 100)),
        ("llama-factory/dpo_en_demo.json", (131, 299), None),
    ],
)
def test_real_pairs_give_the_reference_counts(corpora, name, longer, first):
    finding = zoe.audit(corpora / name, "pairs")
    assert (counted(finding.figures["longer_share"]), counted(finding.figures["first_share"])) == (longer, first)
    assert (finding.advice == "repair") == ("mt-bench" in name)
    if "mt-bench" in name:
        assert (finding.verdict, finding.figures["prompts"].value) == ("strong", 75)


@pytest.mark.slow
def test_real_ratings_give_the_reference_auc(corpora):
    finding = zoe.audit(corpora / "llama-factory/kto_en_demo.json", "pairs")
    assert (round(finding.figures["length_auc"].value, 2), finding.advice) == (0.51, "keep")


def test_the_demo_shows_what_was_planted():
    finding = zoe.audit("demo-pairs", "pairs")
    assert [(row["trait"], row["verdict"]) for row in finding.tables["leans"]] == [
        ("longer_share", "strong"),
        ("first_share", "moderate"),
    ]
    assert [row["cue"] for row in finding.tables["cues"] if row["follows"] is None] == ["<list>", "<apology>"]
    assert [row["group"] for row in finding.tables["by"] if row["is_worse"]] == ["synthetic-4"]


def test_gates_and_json(call, tmp_path):
    call("audit", "pairs", "demo-pairs", "--fail-on", "strong", code=1)
    call("audit", "pairs", "demo-pairs", "--fail-if", "first_share>0.55", code=1)
    call("audit", "pairs", "demo-pairs", "--fail-if", "longer_share>0.7")
    path = tmp_path / "even.jsonl"
    texts = ("A short one.", "A rather longer one.")
    rows = ({"prompt": f"Why {row}?", "chosen": texts[row % 2], "rejected": texts[1 - row % 2]} for row in range(300))
    path.write_text("\n".join(map(json.dumps, rows)))
    call("audit", "pairs", path, "--fail-on", "moderate")
    call("audit", "pairs", path, "--fail-if", "first_share>0.55", code=2)
