"""The contrast between batches that were made from different seeds, and the ways to say which made which."""

from random import Random

import pandas as pd
import pytest

import zoe
from tests.audits.instructions import OPENERS, SEEDS, batch, write_lines
from tests.corpora.tables import messages
from zoe.audits.entry import audit_command
from zoe.core.errors import InputError


def both(copied=0.4, count=300):
    return [*batch("a", count, copied=copied), *batch("b", count, copied=copied)]


def effect_of(rows):
    """For two batches of equal size."""

    def share(name, seeds):
        theirs = [row["instruction"].split()[0] for row in rows if row["batch"] == name]
        return sum(opener in {seed.split()[0] for seed in seeds} for opener in theirs) / len(theirs)

    return (share("a", SEEDS["a"]) - share("b", SEEDS["a"]) + share("b", SEEDS["b"]) - share("a", SEEDS["b"])) / 2


def text_file(path, lines):
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def renamed(rows, column, values):
    return [{"instruction": row["instruction"], "output": row["output"], column: values[row["batch"]]} for row in rows]


def named_files(folder, rows):
    return rows, [f"{name}={text_file(folder / f'{place}.txt', SEEDS[name])}" for place, name in enumerate(SEEDS)]


def files_named_after_batches(folder, rows):
    files = [text_file(folder / f"seeds_week{week}.txt", SEEDS[name]) for week, name in ((10, "b"), (1, "a"))]
    return renamed(rows, "round", {"a": "Week 1", "b": "Week 10"}), files


def a_column_in_both(folder, rows):
    seeds = pd.DataFrame([{"prompt": seed, "Guideline": name.upper()} for name in SEEDS for seed in SEEDS[name]])
    seeds.to_csv(folder / "seeds.csv", sep=";", index=False, encoding="utf-8-sig")
    return renamed(rows, "guideline", {"a": "a", "b": "b"}), [folder / "seeds.csv"]


def ids_in_each_row(folder, rows):
    ids = {name: [f"{name}{place}" for place in range(3)] for name in SEEDS}
    seeds = [
        {"id": key, "instruction": seed} for name in SEEDS for key, seed in zip(ids[name], SEEDS[name], strict=True)
    ]
    return renamed(rows, "seed_ids", ids), [write_lines(folder / "seeds.jsonl", seeds)]


def texts_in_each_row(folder, rows):
    return renamed(rows, "seed_tasks", SEEDS), []


@pytest.mark.parametrize(
    "way", [named_files, files_named_after_batches, a_column_in_both, ids_in_each_row, texts_in_each_row]
)
def test_every_way_to_name_the_seeds_gives_the_same_effect(call, tmp_path, way):
    rows, seeds = way(tmp_path, both())
    flags = [part for file in seeds for part in ("--seeds", file)]
    found = call("audit", "openers", write_lines(tmp_path / "tasks.jsonl", rows), *flags, "--json")
    assert (found["verdict"], found["advice"]) == ("strong", "collect")
    assert found["figures"]["seed_effect"]["value"] == pytest.approx(effect_of(both()))


def test_a_folder_of_batches_goes_by_the_files_names(tmp_path):
    for name in SEEDS:
        rows = [{"instruction": row["instruction"], "output": "Done."} for row in batch(name, 300, copied=0.4)]
        write_lines(tmp_path / "data" / f"{name}.jsonl", rows)
    finding = zoe.audit(tmp_path / "data", "openers", seeds=SEEDS)
    assert finding.figures["seed_effect"].value == pytest.approx(effect_of(both()))


def test_a_kept_corpus_goes_by_its_batches_guidelines(call, tmp_path):
    for name, command in (("a", "add"), ("b", "append")):
        file = write_lines(tmp_path / f"{name}.jsonl", batch(name, 300, copied=0.4))
        guideline = text_file(tmp_path / f"{name}.md", ["Examples:", "", *(f"- {seed}" for seed in SEEDS[name])])
        call("data", command, "tasks", file)
        call("data", "set", "tasks", "--guideline", guideline)
    first, *_ = zoe.audit("tasks", "all")
    assert first.figures["seed_effect"].value == pytest.approx(effect_of(both()))


def test_an_earlier_corpus_with_its_seeds_judges_the_later_one_alone(call, tmp_path):
    seeds = {name: text_file(tmp_path / f"{name}.txt", SEEDS[name]) for name in SEEDS}
    earlier = write_lines(tmp_path / "earlier.jsonl", batch("a", 1000, copied=0.6))
    for copied, advice in ((0.4, "collect"), (0.0, "keep")):
        later = zoe.load(write_lines(tmp_path / f"later-{copied}.jsonl", batch("b", 600, copied=copied)))
        finding = zoe.audit(later, "openers", seeds=seeds["b"], against=earlier, earlier_seeds=seeds["a"])
        assert finding.advice == advice
        assert call(*audit_command(later.opened_as, finding), "--json")["advice"] == advice


def test_clean_batches_pass_and_planted_ones_fail(call, tmp_path):
    for copied, code in ((0.0, 0), (0.2, 1)):
        rows, seeds = named_files(tmp_path, both(copied))
        file = write_lines(tmp_path / f"tasks-{code}.jsonl", rows)
        call("audit", "all", file, "--seeds", seeds[0], "--seeds", seeds[1], "--fail-on", "moderate", code=code)


def test_one_seed_for_each_prompt():
    draw, rows = Random(0), []
    for number in range(600):
        seed = OPENERS[number % len(OPENERS)]
        opener = seed if draw.random() < 0.3 else draw.choice(OPENERS)
        rows.append({"instruction": f"{opener} thing {number}.", "output": "Done.", "seed": f"{seed} a seed task."})
    effect = zoe.audit(rows, "openers").figures["seed_effect"]
    assert 0.2 < effect.low < 0.3 < effect.high < 0.4
    assert zoe.audit([{**row, "seed": place % 5} for place, row in enumerate(rows)], "openers").verdict is None


def test_a_capped_copy_is_judged_with_its_own_rows_seeds(tmp_path):
    rows, _ = texts_in_each_row(tmp_path, both(0.6))
    repaired = zoe.repair(write_lines(tmp_path / "tasks.jsonl", rows), cap=0.12)
    assert repaired.after.figures["seed_effect"] == zoe.audit(repaired.rows, "openers").figures["seed_effect"]


def test_repeats_make_the_effect_no_surer():
    rows = both(0.2, 60)
    once, often = (zoe.audit(data, "openers", seeds=SEEDS).figures["seed_effect"] for data in (rows, rows * 10))
    assert often.value == pytest.approx(once.value)
    assert often.high - often.low > 0.95 * (once.high - once.low)


def test_seeds_among_the_data_are_no_evidence():
    seeds = {name: [f"{seed} ({copy})" for seed in SEEDS[name] for copy in range(20)] for name in SEEDS}
    own = [{"instruction": seed, "output": "Done.", "batch": name} for name in seeds for seed in seeds[name]]
    finding = zoe.audit([*both(0.0), *own], "openers", seeds=seeds)
    assert (finding.verdict, finding.left_out) == ("none", {"is a seed itself": 120})


SHARED = ["Name one.", "List two.", "Tell three.", "Find four.", "Make five.", "Plan six.", "Rank seven."]


@pytest.mark.parametrize(
    ("rows", "seeds", "reason"),
    [
        (both(), {"a": SEEDS["b"], "b": SEEDS["a"]}, "the right way round"),
        (both(), {"a": SEEDS["a"], "b": SEEDS["a"]}, "too much alike"),
        (both(0.0), {name: [*SEEDS[name], *SHARED] for name in SEEDS}, "share many openers"),
        (both(0.0), {"a": SEEDS["a"]}, "The seeds of 'b' are not known"),
        (both(0.0, 30), SEEDS, "can't be ruled out"),
        (both(), {"a": ["Écris un poème."], "b": ["Donne une raison."]}, "Check that these are their seed tasks"),
        ([{**row, "instruction": f"Please {row['instruction']}"} for row in both()], SEEDS, "open with 'please'"),
        ([*both(0.0), *batch("c", 300)], SEEDS, "could not be checked"),
        ([*batch("a", 300), *batch("b", 5)], SEEDS, "too few prompts outside the batch 'a'"),
        (
            [*batch("a", 3000), *batch("b", 60, copied=0.6)],
            SEEDS | {"a": ["Hum a tune."]},
            "hides a strong effect in the batch 'b'",
        ),
    ],
)
def test_a_blind_contrast_is_no_all_clear(rows, seeds, reason):
    finding = zoe.audit(rows, "openers", seeds=seeds)
    assert finding.advice is None
    assert reason in finding.withheld


def test_seeds_that_match_no_batch_are_pooled_with_the_way_to_say_it(tmp_path):
    files = [text_file(tmp_path / f"{word}.txt", SEEDS[name]) for word, name in (("old", "a"), ("new", "b"))]
    finding = zoe.audit(both(), "openers", seeds=files)
    assert (finding.verdict, sum(row["seed_count"] for row in finding.tables["openers"])) == (None, 6)
    assert "--seeds BATCH=FILE" in finding.withheld


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ({"a": SEEDS["a"], "z": SEEDS["b"]}, "Its 'batch' has 'a', 'b'"),
        ("missing.jsonl", "missing.jsonl"),
        ("a=missing.jsonl", "'missing.jsonl'"),
        ("my seeds", "'my seeds' is neither"),
        (7, "Seeds are a file"),
    ],
)
def test_wrong_seeds_are_refused(seeds, message):
    with pytest.raises(InputError, match=message):
        zoe.audit(both(), "openers", seeds=seeds)


def test_changed_seeds_are_read_again(tmp_path):
    file, seeds = write_lines(tmp_path / "tasks.jsonl", both()), tmp_path / "seeds.txt"
    shares = [zoe.audit(file, "openers", seeds=text_file(seeds, [seed])) for seed in ("Write it.", "Hum it.")]
    assert [finding.figures["seed_opener_share"].value > 0 for finding in shares] == [True, False]


def test_the_demo_has_its_seeds_and_a_strong_effect():
    first, *_ = zoe.audit("demo-instructions", "all")
    assert (first.kind, first.verdict) == ("openers", "strong")
    assert [row["batch"] for row in first.tables["seeded_batches"]] == ["round 1", "round 2"]
    assert len(first.tables["stock_phrases"]) == 4


@pytest.mark.parametrize("later", [(), (("assistant", "Why?"), ("user", "For fun."))], ids=["greeting", "interview"])
@pytest.mark.parametrize(("copied", "verdict"), [(0.4, "strong"), (0, "none")])
def test_seeds_count_where_the_assistant_speaks_first(tmp_path, later, copied, verdict):
    def chat(row):
        turns = [("assistant", "How can I help?"), ("user", row["instruction"]), *later, ("assistant", row["output"])]
        return {"batch": row["batch"], "messages": messages(*turns)}

    corpus = zoe.load(write_lines(tmp_path / "a.jsonl", list(map(chat, both(copied)))))
    assert zoe.audit(corpus, "openers", seeds=SEEDS).verdict == verdict


def test_seeds_without_any_prompt_are_refused(tmp_path):
    corpus = zoe.load(write_lines(tmp_path / "a.jsonl", [{"messages": messages(("assistant", "Hello."))}]))
    with pytest.raises(InputError, match="has no prompt of a user"):
        zoe.audit(corpus, "openers", seeds=SEEDS)
