"""Repairing preference pairs. The copies are checked without ZOE's reader wherever that can be done."""

import csv
import json
from collections import Counter
from random import Random

import openpyxl
import pandas as pd
import pytest
from datasets import load_from_disk
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import zoe
from tests.corpora.pair_layouts import COMPARED, FORMATS, PREFERRED, cases, cell_of, chat, numbered, saved, two
from tests.corpora.tables import as_json_lines, as_xlsx, save
from zoe.corpora.kept import imports
from zoe.corpora.shapes.preferences.mentions import relabelled
from zoe.corpora.views.preferences import pairs_in

FIRST_WINS = cases(first_wins=0.85, longer_wins=0.7)


def read_plainly(path, form):
    if form == "dataset":
        return load_from_disk(path).to_list()
    if form == ".parquet":
        return json.loads(pd.read_parquet(path).to_json(orient="records"))
    if form == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8", newline="") as file:
        if form in (".csv", ".jsonl"):
            return list(csv.DictReader(file) if form == ".csv" else map(json.loads, file))
        content = json.load(file)
    if form == "split.json":
        return [dict(zip(content["columns"], row, strict=True)) for row in content["data"]]
    return content["pairs"] if form == "keyed.json" else content


def as_stored(row, form):
    """With its types, since True equals 1."""
    if form in (".csv", ".xlsx"):
        row = {name: cell_of(value) for name, value in row.items()}
    if form == ".csv":
        row = {name: "" if value is None else str(value) for name, value in row.items()}
    if form == ".xlsx":
        row = {
            name: int(value) if isinstance(value, float) and value % 1 == 0 else value for name, value in row.items()
        }
    return json.dumps(row, sort_keys=True)


def repaired_rows(folder, rows, form=".jsonl", *, columns=None, **options):
    path = saved(folder, rows, form)
    repair, copy = zoe.repair(zoe.load(path, columns=columns), **options), folder / f"copy-{form}"
    repair.write(copy, tell=lambda notes: None)
    return repair, read_plainly(copy, form)


def check_turned(folder, name, form, found, seed=0):
    layout = COMPARED[name]
    repair, rows = repaired_rows(folder, [layout(*case) for case in found], form, seed=seed)
    assert repair.counts["held"] == 0
    first_wins = 0
    for row, (p, a, b, w) in zip(rows, found, strict=True):
        orders = [as_stored(layout(p, a, b, w), form), as_stored(layout(p, b, a, 1 - w), form)]
        assert json.dumps(row, sort_keys=True) in orders
        first_wins += orders.index(json.dumps(row, sort_keys=True)) == w
    assert abs(2 * first_wins - len(found)) <= 1


@pytest.mark.parametrize("name", COMPARED)
def test_every_layout_gets_a_balanced_order_and_all_its_fields_follow(tmp_path, name):
    for form in (".jsonl", ".csv", ".xlsx", ".parquet"):
        check_turned(tmp_path, name, form, cases(12, first_wins=0.7))


texts = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from('\n",\\'), max_size=30)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(texts, texts, st.sampled_from([0, 1])), min_size=2, max_size=9),
    st.sampled_from(["llmbar", "letters", "winning text", "mt-bench", "arena", "listed votes", "scores"]),
    st.sampled_from([".jsonl", ".json", ".csv"]),
    st.integers(0, 99),
)
def test_each_pair_keeps_its_responses_its_winner_and_all_else(tmp_path_factory, drawn, name, form, seed):
    found = [(f"Why {n}?", f"It {a}.", f"So {b}.", w) for n, (a, b, w) in enumerate(drawn)]
    check_turned(tmp_path_factory.mktemp("pairs"), name, form, found, seed)


@pytest.mark.parametrize("form", FORMATS)
def test_matching_lengths_drops_the_fewest_rows_in_every_format(tmp_path, form):
    check_turned(tmp_path, "pku", form, FIRST_WINS)
    rows = [PREFERRED["texts"](p, *((a, b), (b, a))[w]) for p, a, b, w in FIRST_WINS]
    (tmp_path / "matched").mkdir()
    repair, kept = repaired_rows(tmp_path / "matched", rows, form, match_length=True)
    shorter = sum(len(row["chosen"]) < len(row["rejected"]) for row in rows)
    assert kept == [row for row in rows if row in kept]
    assert len(kept) == 2 * shorter == 2 * sum(len(row["chosen"]) < len(row["rejected"]) for row in kept)
    assert repair.counts["dropped"] == len(rows) - len(kept) > 0 and f"{len(rows) - len(kept)} of 24" in repair.summary


def test_chosen_and_rejected_are_copied_unchanged_unless_lengths_are_to_match(tmp_path):
    path = saved(tmp_path, [PREFERRED["hh"](p, a, b) for p, a, b, _ in FIRST_WINS], ".json")
    repair = zoe.repair(zoe.load(path))
    assert repair.content(".json") == path.read_bytes()
    assert "Nothing changed" in repair.summary and "--match-length" in repair.summary


def test_lengths_match_in_each_split_and_at_each_difference(tmp_path):
    random, rows = Random(0), []
    for number in range(1200):
        more, split = random.randint(1, 200), ("train", "test")[number % 2]
        longer_wins = random.random() < (0.9 if more > 100 else 0.2)
        winner = "tie" if number < 10 else "BA"[longer_wins]
        rows.append(two(f"Q{number}", "x" * (9 + more), "y" * 9, winner=winner, split=split))
    _, kept = repaired_rows(tmp_path, rows, match_length=True)
    leads = Counter()
    for row in kept:
        if row["winner"] != "tie":
            difference = (len(row["response_a"]) - len(row["response_b"])) * (1 if row["winner"] == "A" else -1)
            for part in (row["split"], abs(difference) > 100):
                leads[part] += 1 if difference > 0 else -1
    assert leads["train"] == leads["test"] == 0 and abs(leads[True]) < 25
    assert sum(row["winner"] == "tie" for row in kept) == 10


def test_where_the_longer_always_wins_no_subset_is_made(tmp_path):
    with pytest.raises(zoe.InputError, match="no subset"):
        repaired_rows(tmp_path, [COMPARED["letters"](*case) for case in cases(longer_wins=1)], match_length=True)


def test_ratings_are_matched_so_that_length_predicts_nothing(tmp_path):
    random = Random(0)
    sizes = [random.randint(1, 100) for _ in range(600)]
    rows = [
        {"messages": chat(f"Q{n}", "so " * size), "label": random.random() < 0.2 + 0.006 * size}
        for n, size in enumerate(sizes)
    ]
    assert zoe.repair(zoe.load(saved(tmp_path, rows, ".json"))).rows == rows
    _, kept = repaired_rows(tmp_path, rows, match_length=True)
    good, bad = ([len(str(row["messages"][1])) for row in kept if row["label"] is label] for label in (True, False))
    auc = sum((g > b) + (g == b) / 2 for g in good for b in bad) / (len(good) * len(bad))
    assert abs(auc - 0.5) < 0.02 and len(kept) > 350


def test_the_votes_on_one_pair_and_its_duplicates_turn_together(tmp_path):
    rows = [two(p, a, b, winner="AB"[w], judge=judge) for p, a, b, w in FIRST_WINS for judge in "xyz"]
    _, copied = repaired_rows(tmp_path, rows)
    assert len({(row["prompt"], row["response_a"]) for row in copied}) == len(FIRST_WINS)
    assert Counter(row["winner"] for row in copied) == {"A": 36, "B": 36}
    rows = [two(p, a, b, id=p, winner="A") for p, a, b, _ in FIRST_WINS]
    _, copied = repaired_rows(tmp_path, [*rows, *rows[:2]])
    assert copied[-2:] == copied[:2]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Response A beats response B. A clear win. [[A]]", "Response B beats response A. A clear win. [[B]]"),
        ("Output (a) has 2 errors, and Assistant 2 none.", "Output (b) has 2 errors, and Assistant 1 none."),
        ("It gives the response a user wants.", "It gives the response a user wants."),
        ("Response A is good. B is not.", None),
        ("A explains more.", None),
        ("Response 1 is better than 2.", None),
        ("The first is clearer.", None),
        ("The Model A was a Ford.", None),
    ],
)
def test_a_judges_words_are_relabelled_only_where_that_is_sure(text, wanted):
    assert relabelled(text, ("1", "2"), "Who built the Model A?") == wanted


def test_rows_that_cannot_turn_are_counted_and_the_others_make_up_for_them(tmp_path):
    rows = [two(p, a, b, winner="A", rationale="Fine.", shown_first=1) for p, a, b, _ in FIRST_WINS]
    for row in rows[:6]:
        row["rationale"] = "The former is clearer."
    repair, copied = repaired_rows(tmp_path, rows)
    assert copied[:6] == rows[:6] and repair.counts["held"] == 6
    assert Counter(row["winner"] for row in copied) == {"A": 12, "B": 12}
    assert "'rationale' may name" in repair.notes()[-2] and repair.notes()[-1].endswith("as they are: shown_first.")


def test_a_row_stays_where_a_text_shows_both_responses(tmp_path):
    rows = [two(p, a, b, winner="A", shown=f"1. {a} 2. {b}") for p, a, b, _ in FIRST_WINS]
    repair, copied = repaired_rows(tmp_path, rows)
    assert copied == rows and "'shown' shows both responses" in repair.why_it_remains(repair.after)[1]


def test_fields_that_only_look_paired_stay(tmp_path):
    rest = {"turn_1": "Hi", "turn_2": "Bye", "longer_wins": 1, "confidence": 2, "batch": "A"}
    _, copied = repaired_rows(tmp_path, [numbered(p, a, b, winner=1, **rest) for p, a, b, _ in FIRST_WINS])
    assert all(row.items() >= rest.items() for row in copied) and {row["winner"] for row in copied} == {1, 2}


def test_a_winner_that_a_formula_computes_holds_its_row(tmp_path):
    grid = [
        ["prompt", "response_a", "response_b", "score_a", "score_b"],
        *([p, a, b, 5, 1] for p, a, b, _ in FIRST_WINS),
    ]
    path = save(tmp_path / "a.xlsx", as_xlsx(pairs=grid))
    book = openpyxl.load_workbook(path)
    book.active["F1"], book.active["G1"], book.active["F2"], book.active["G2"] = "len_a", "len_b", "=LEN(B2)", 3
    book.save(path)
    assert zoe.repair(zoe.load(path)).counts["held"] == 1


def test_a_kept_corpus_and_its_copy_remember_what_the_numbers_mean(tmp_path):
    path = save(tmp_path / "a.jsonl", as_json_lines([two(p, a, b, label=1 - w) for p, a, b, w in FIRST_WINS]))
    corpus = zoe.load(path, columns={"a_wins": "label"})
    imports.keep("votes", corpus)
    for source in (corpus, zoe.load("votes")):
        repair = zoe.repair(source)
        assert repair.after.figures["longer_share"].value == repair.before.figures["longer_share"].value != 0.5
        assert repair.after.figures["first_share"].value == 0.5
    won = [pair.responses[pair.winner] for pair in pairs_in(zoe.load(repair.keep()))]
    assert won == [(a, b)[w] for _, a, b, w in FIRST_WINS]


def test_columns_of_any_name_and_type_change_places(tmp_path):
    rows = [{"q": p, "old": a, "new": b, "x": 3, "y": 0.5} for p, a, b, _ in FIRST_WINS]
    columns = {"prompt": "q", "response_a": "old", "response_b": "new", "score_a": "x", "score_b": "y"}
    _, copied = repaired_rows(tmp_path, rows, ".parquet", columns=columns)
    assert [row["old"] if row["x"] == 3 else row["new"] for row in copied] == [row["old"] for row in rows]
    assert Counter(row["x"] for row in copied) == {3: 12, 0.5: 12}


def preferred_by_judge(rows):
    """Blank responses are those above."""
    found = {}
    for row in rows:
        if row["response_a"]:
            shown = row
        found[row["judge"]] = row["winner"] and shown[f"response_{row['winner'].lower()}"]
    return found


@pytest.mark.parametrize("form", [".csv", ".xlsx", ".jsonl"])
@pytest.mark.parametrize("match_length", [False, True])
def test_votes_under_a_pair_turn_and_go_with_it(tmp_path, form, match_length):
    rows = []
    for n, (p, a, b, w) in enumerate(FIRST_WINS):
        rows.append(two(p, a, b, judge=f"ann{n}", winner="AB"[w]))
        rows.append(two(p if n % 2 else "", "", "", judge=f"bob{n}", winner="AB"[w if n % 5 else 1 - w]))
    repair, copied = repaired_rows(tmp_path, rows, form, match_length=match_length)
    assert repair.counts["changed"] and not repair.counts["held"]
    assert preferred_by_judge(copied).items() <= preferred_by_judge(rows).items()
    assert [bool(row["response_a"]) for row in copied] == [True, False] * (len(copied) // 2)


def test_a_pair_stays_where_the_next_row_may_share_one_response(tmp_path):
    rows = [two(p, a, b, winner="AB"[w]) for p, a, b, w in FIRST_WINS]
    rows.insert(1, two("", "", "Another reply.", winner="A"))
    for seed in range(3):
        repair, copied = repaired_rows(tmp_path, rows, ".csv", seed=seed, match_length=True)
        assert copied[:2] == rows[:2] and repair.counts["held"]


def rated(kind, seed, size=1200):
    """Synthetic ratings in which longer responses are better, and prompts differ in length."""
    random, rows = Random(seed), []
    while len(rows) < size:
        labels = {
            "couples": [True, False],
            "one of four": [True, False, False, False],
            "any of six": [random.random() < 0.6 for _ in range(6)],
            "mixed": random.choice([[True, False], [True], [True], [False]]),
            "any of ten": [random.random() < 0.5 for _ in range(10)],
            "single": [random.random() < 0.7],
        }[kind]
        prompt, usual = f"Question {len(rows)}?", random.gauss(4.5, 0.5)
        for label in labels:
            length = int(random.lognormvariate(usual + 0.3 * label, 0.35))
            rows.append({"prompt": prompt, "completion": f"{len(rows):04} " + "o" * length, "label": label})
    return rows


@pytest.mark.parametrize("kind", ["couples", "one of four", "any of six", "mixed", "any of ten", "single"])
def test_ratings_are_matched_within_prompts_and_keep_their_balance(tmp_path, kind):
    rows = rated(kind, seed=0)
    repair, kept = repaired_rows(tmp_path, rows, match_length=True)
    before, after = (pd.DataFrame(found) for found in (rows, kept))
    assert abs(after.label.mean() - before.label.mean()) < 0.03 and len(kept) > 0.3 * len(rows)
    couples = after[after.label].merge(after[~after.label], on="prompt")
    if kind != "single":
        assert abs((couples.completion_x.str.len() > couples.completion_y.str.len()).mean() - 0.5) < 0.06
    assert repair.before.verdict != repair.after.verdict == "none"


@pytest.mark.parametrize(
    ("cells", "outcome"),
    [
        ((1, 2), "turned"),
        (("A", "B"), "turned"),
        (("Antwort A ist besser", "回答B更好"), "held"),
        (("#1 is clearer", "R2 is clearer"), "held"),
        (("A vor B", "B vor A"), "held"),
        (("die erste", "die zweite"), "named"),
        ((0, 1), "named"),
    ],
)
def test_a_field_of_any_name_that_agrees_with_the_winner_is_never_passed_over(tmp_path, cells, outcome):
    found = cases(60, first_wins=0.75)
    rows = [
        two(p, a, b, winner="AB"[w], zweit=cells[w], runde=1 + n % 2, thema=f"Teil {1 + n % 2}")
        for n, (p, a, b, w) in enumerate(found)
    ]
    repair, copied = repaired_rows(tmp_path, rows)
    assert repair.counts["held"] == (len(rows) if outcome == "held" else 0)
    assert [(row["runde"], row["thema"]) for row in copied] == [(row["runde"], row["thema"]) for row in rows]
    if outcome == "named":
        assert any(note.endswith("stay as they are: zweit.") for note in repair.notes())
    else:
        assert all(row["zweit"] == cells["AB".index(row["winner"])] for row in copied)


def test_a_pick_that_differs_from_the_winner_still_turns(tmp_path):
    rows = [two(p, a, b, winner="AB"[w], Wahl="AB"[n % 2]) for n, (p, a, b, w) in enumerate(FIRST_WINS)]
    _, copied = repaired_rows(tmp_path, rows)
    before, after = ([row[f"response_{row['Wahl'].lower()}"] for row in found] for found in (rows, copied))
    assert before == after and copied != rows


def test_a_column_that_names_the_side_shown_first_turns_with_its_pair():
    rows = [two(p, a, b, winner="A", shown_first="AB"[n % 2]) for n, (p, a, b, _) in enumerate(FIRST_WINS)]
    repaired = zoe.repair(rows).rows
    assert repaired != rows
    assert [row[f"response_{row['shown_first'].lower()}"] for row in repaired] == [
        row[f"response_{row['shown_first'].lower()}"] for row in rows
    ]
