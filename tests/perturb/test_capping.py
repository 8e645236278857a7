"""The cap on an opener's share, checked in the written file with `json` and `csv` alone."""

import csv
import json
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zoe
from tests.corpora.tables import as_csv, as_json_lines, as_xlsx, messages, save
from zoe.core.errors import InputError
from zoe.corpora.views.instructions import instructions_in
from zoe.corpora.writing import outputs
from zoe.corpora.writing.removals import without_records
from zoe.perturb.capping import cap_patterns

OPENERS = ("Write", "Name", "List", "Give")
WRITERS = {
    ".json": lambda rows: json.dumps(rows, indent=2),
    ".jsonl": as_json_lines,
    ".csv": lambda rows: as_csv([list(rows[0]), *(row.values() for row in rows)]),
}


def rows_of(sizes, **fields):
    return [
        {"instruction": f"{opener} thing {number}.", "input": "", "output": 'A "line",\nand one more.', **fields}
        for opener, size in zip(OPENERS, sizes, strict=False)
        for number in range(size)
    ]


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            return list(csv.DictReader(file))
        return json.load(file) if path.suffix == ".json" else list(map(json.loads, file))


def capped(folder, rows, cap, ending=".jsonl", seed=0, **how):
    balanced = cap_patterns(zoe.load(save(folder / f"a{ending}", WRITERS[ending](rows)), **how), seed, cap=cap)
    return read(save(folder / f"copy{ending}", outputs.content(balanced.patched, ending))), balanced


def openers(rows):
    return Counter(row["instruction"].split()[0].lower() for row in rows)


@settings(max_examples=60)
@given(
    prompts=st.lists(st.tuples(st.sampled_from(OPENERS), st.integers(0, 9), st.booleans()), min_size=1, max_size=24),
    cap=st.sampled_from([0.25, 0.3, 1 / 3, 0.4, 0.5, 0.7, 1]),
    ending=st.sampled_from(list(WRITERS)),
    seed=st.integers(0, 3),
)
def test_the_fewest_rows_go_and_the_others_are_unchanged(tmp_path_factory, prompts, cap, ending, seed):
    folder = tmp_path_factory.mktemp("cap")
    rows = [
        {"instruction": f"{opener} thing {thing}.", "output": f"Row {number}", "split": "test" if is_test else "train"}
        for number, (opener, thing, is_test) in enumerate(prompts)
    ]
    sizes = openers(rows)
    ways = product(*(range(size + 1) for size in sizes.values()))
    most = max((sum(kept) for kept in ways if any(kept) and max(kept) / sum(kept) <= cap), default=0)
    if not most:
        with pytest.raises(InputError, match="can't be met"):
            capped(folder, rows, cap, ending, seed)
        return
    copy, balanced = capped(folder, rows, cap, ending, seed)
    assert copy == [row for row in rows if row in copy]
    assert max(openers(copy).values()) / len(copy) <= cap
    assert (len(copy), balanced.counts["kept"], balanced.counts["dropped"]) == (most, most, len(rows) - most)
    for opener, size in openers(copy).items():  # no prompt is lost while another is there twice
        before, after = (
            {r["instruction"] for r in of if r["instruction"].lower().startswith(opener)} for of in (rows, copy)
        )
        assert len(after) == min(size, len(before))


def test_it_says_what_it_dropped_and_a_seed_decides_which(tmp_path):
    rows = rows_of([40, 20, 10, 10]) + rows_of([3])
    copy, balanced = capped(tmp_path, rows, 0.3)
    assert balanced.summary == (
        "Dropped 33 of 83 prompts, so that no opener has more than 30% of the 50 that stay: “write” 28, “name” 5. "
        "Repeats of another prompt went first: 3."
    )
    assert capped(tmp_path, rows, 0.3)[0] == copy != capped(tmp_path, rows, 0.3, seed=1)[0]
    assert capped(tmp_path, copy, 0.3)[1].summary.endswith("the commonest has 30.0%. Nothing was dropped.")


def test_each_split_gives_in_proportion_and_none_is_emptied(tmp_path):
    rows = rows_of([101, 10, 10])
    for number, row in enumerate(rows):
        row["split"] = "test" if number < 20 else "dev" if number == 100 else "train"
    for seed in range(5):
        copy, balanced = capped(tmp_path, rows, 0.5, seed=seed)
        splits = Counter(row["split"] for row in copy)
        assert splits["test"] in (4, 5) and splits["dev"] == 1
    assert "0 of 1 in dev" in balanced.notes[0]


def test_a_chosen_split_is_capped_by_itself(tmp_path):
    copy, _ = capped(tmp_path, rows_of([6, 2], split="train") + rows_of([1, 9], split="test"), 0.5, split="train")
    assert (openers(copy), {row["split"] for row in copy}) == ({"write": 2, "name": 2}, {"train"})


def test_boilerplate_is_no_opener(tmp_path):
    rows = [{**row, "instruction": f"You are our tutor.\n{row['instruction']}"} for row in rows_of([6, 2])]
    assert capped(tmp_path, rows, 0.5)[1].summary.endswith("“write” 4.")


def test_duplicate_rows_count_in_the_copy_too(tmp_path):
    rows = [{"id": number, **row} for number, row in enumerate(rows_of([3, 2]))]
    copy, balanced = capped(tmp_path, rows + rows[:3] * 2, 0.5)
    assert (openers(copy), balanced.counts["dropped"]) == ({"write": 2, "name": 2}, 7)


@pytest.mark.parametrize(("cap", "expected"), [(0.75, {"write": 6, "name": 4}), (0.56, {"write": 5, "name": 4})])
def test_only_as_many_duplicates_go_as_the_cap_needs(tmp_path, cap, expected):
    rows = [{"id": number % 2, **row} for number, row in enumerate(rows_of([3, 2]))]
    copy, balanced = capped(tmp_path, rows * 2, cap)
    assert openers(copy) == expected and all(row in copy for row in rows)
    assert balanced.counts["kept"] == len(copy) and "skipped" not in balanced.summary


def test_each_layout_of_a_mixed_file_is_capped(tmp_path):
    tasks = [row["instruction"] for row in rows_of([12, 2, 2])]
    rows = [
        {"id": 1} | ({"instruction": task, "output": "No."} if number % 2 else {"messages": messages(("user", task))})
        for number, task in enumerate(tasks)
    ]
    copy, _ = capped(tmp_path, rows * 2, 0.5)
    assert (len(copy), sum("Write" in str(row) for row in copy)) == (16, 8)


@pytest.mark.parametrize("cap", [0.5, 0.9])
def test_no_share_is_claimed_for_skipped_rows(tmp_path, cap):
    summary = capped(tmp_path, [*rows_of([6, 2]), {"Aufgabe": "Write more."}], cap)[1].summary
    assert "8 prompts that could be read" in summary and "shares may differ" in summary


def test_a_record_goes_with_its_duplicates_and_skipped_rows_stay(tmp_path):
    rows = [{"id": number, **row} for number, row in enumerate(rows_of([2]))]
    empty = {"id": 2, "instruction": "", "output": "To nothing."}
    corpus = zoe.load(save(tmp_path / "a.jsonl", as_json_lines([*rows, *rows, empty])))
    assert outputs.content(without_records(corpus, ["0"]), ".jsonl").decode() == as_json_lines([rows[1]] * 2 + [empty])


@pytest.mark.parametrize("cap", [0.3, 0, -1, 30, float("nan")])
def test_a_cap_that_cannot_be_met_names_the_lowest(tmp_path, cap):
    with pytest.raises(InputError, match=r"The lowest.* is 0\.3334\.$"):
        capped(tmp_path, rows_of([5, 2, 1]), cap)
    assert len(capped(tmp_path, rows_of([5, 2, 1]), 0.3334)[0]) == 3


def test_without_a_cap_nothing_is_dropped(tmp_path):
    copy, balanced = capped(tmp_path, rows_of([9, 1]), None)
    assert copy == rows_of([9, 1])
    assert "the copy is unchanged" in balanced.summary and "--cap" in balanced.summary


def test_a_dialogue_of_several_rows_goes_whole_and_only_on_request(tmp_path):
    turns = [
        {"dialogue_id": number, "speaker": speaker, "text": row[column]}
        for number, row in enumerate(rows_of([5, 2]))
        for speaker, column in (("customer", "instruction"), ("agent", "output"))
    ]
    assert list(Counter(row["dialogue_id"] for row in capped(tmp_path, turns, 0.5)[0]).values()) == [2] * 4
    with pytest.raises(InputError, match=r"zoe perturb rewrite.*--cap"):
        capped(tmp_path, turns, None)


def test_chats_are_capped_by_the_users_first_message_and_need_one(tmp_path):
    greeting = ("assistant", "How can I help?")
    chats = [{"messages": messages(greeting, ("user", row["instruction"]))} for row in rows_of([6, 2])]
    assert capped(tmp_path, chats, 0.5)[1].summary.endswith("“write” 4.")
    with pytest.raises(InputError, match="opens with a user's prompt"):
        capped(tmp_path, [{"messages": messages(greeting)}], 0.5)


def test_pairs_are_capped_by_their_first_user_message(tmp_path):
    pairs = [
        {
            "prompt": messages(("system", f"Be {row}."), ("user", task["instruction"])),
            "chosen": "Yes.",
            "rejected": "No.",
        }
        for row, task in enumerate(rows_of([6, 2, 2]))
    ]
    repaired = zoe.repair(save(tmp_path / "a.jsonl", as_json_lines(pairs)), cap=0.34)
    shares = [found.figures["top_opener_share"].value for found in (repaired.before, repaired.after)]
    assert (len(repaired.rows), shares) == (6, pytest.approx([0.6, 1 / 3]))


def test_a_workbook_stays_one(tmp_path):
    rows = rows_of([5, 2])
    corpus = zoe.load(save(tmp_path / "a.xlsx", as_xlsx(data=[list(rows[0]), *(list(row.values()) for row in rows)])))
    copy = save(tmp_path / "copy.xlsx", outputs.content(cap_patterns(corpus, 0, cap=0.5).patched, ".xlsx"))
    assert [found.prompt.split()[0] for found in instructions_in(zoe.load(copy))] == ["Write"] * 2 + ["Name"] * 2


def test_a_kept_corpus_is_capped_batch_by_batch(tmp_path, call):
    batches = [rows_of([6, 2], topic="rivers"), rows_of([1, 3, 1], topic="lakes", output="Another answer.")]
    first, second = (save(tmp_path / f"week{n}.json", json.dumps(rows)) for n, rows in enumerate(batches))
    call("data", "add", "tuning", first)
    first.unlink()
    assert openers(zoe.repair("tuning", cap=0.5).rows) == {"write": 2, "name": 2}
    call("data", "append", "tuning", second)
    assert len(instructions_in(zoe.load("tuning"))) == 13
    assert openers(zoe.repair("tuning", cap=0.5).rows) == {"write": 3, "name": 4, "list": 1}
