"""Shortcuts beside the four plain ones: other lengths, an option's looks, numbers and subjects."""

import csv
import json
import random
from dataclasses import replace

import pytest

import zoe
from benchmarks.calibration.choices import as_corpus, longest, questions, subject_rows
from zoe.audits.choices import CUES, SHORTCUTS, SUBJECTS
from zoe.audits.choices.compute import audit_choices
from zoe.audits.view import audit_view


@pytest.fixture
def rng():
    return random.Random(0)


def audit(rng, make_options, count=300):
    """`make_options` gives the right one first."""
    records = []
    for asked in questions(rng, count):
        right, *options = make_options()
        rng.shuffle(options)
        options.insert(asked.answer, right)
        records.append(replace(asked, options=tuple(options)))
    return audit_choices(as_corpus(records))


def text(rng, length=6):
    return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=length))


def cues(finding):
    return [row["word"] for row in CUES.rows(finding)]


def remedy(finding):
    return audit_view(finding).remedy(finding)


def saved(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


@pytest.mark.parametrize(
    ("lengths", "label", "share", "gain"),
    [
        ((9, 9, 5, 4), "a guess among the tied longest options", 0.5, 0.25),
        ((4, 4, 8, 9), "a guess among the tied shortest options", 0.5, 0.25),
        ((8, 9, 5, 4), "the second-longest option", 1, 0.75),
        ((5, 9, 8, 4), "the second-shortest option", 1, 0.75),
    ],
)
def test_any_rank_in_length_is_a_shortcut(rng, lengths, label, share, gain):
    finding = audit(rng, lambda: [text(rng, length) for length in lengths])
    row = SHORTCUTS.rows(finding)[0]
    assert (finding.verdict, row["label"], row["value"], row["gain"]) == ("strong", label, share, gain)
    assert "in length:" in remedy(finding)
    assert len(row["examples"]) == 300


def test_ties_stay_out_of_the_longest_share_and_ruling_two_out_gains_what_a_guess_among_the_rest_does(rng):
    finding = audit(rng, lambda: [text(rng, length) for length in (9, 9, 4, 4)])
    assert finding.figures["longest_share"].value is None
    assert [row["gain"] for row in SHORTCUTS.rows(finding)[:2]] == [0.25, 0.25]


def test_never_the_shortest_is_a_length_bias(rng):
    finding = audit(rng, lambda: [text(rng, length) for length in (*rng.sample((6, 7, 8), 3), 4)])
    (row,) = [row for row in SHORTCUTS.rows(finding) if row["clue"] == "shortest" and row["verdict"] != "none"]
    assert (row["label"], row["is_avoided"], row["verdict"]) == ("the shortest option", True, "moderate")


@pytest.mark.parametrize(
    ("middle", "cue"),
    [
        (", ", "<',' inside>"),
        (" (", "<'(' inside>"),
        ("x、", "<'、' inside>"),
        ("  ", "<a double space>"),
        (" 7", "<a digit>"),
        (" X", "<a capital after the first letter>"),
        (" é", "<a letter other than A to Z>"),
        ("\xa0x", "<the character U+00A0>"),
    ],
)
def test_a_look_of_the_right_option_alone_is_a_cue(rng, middle, cue):
    finding = audit(rng, lambda: [text(rng) + between + text(rng) for between in (middle, " x", " x", " x")], 100)
    assert (finding.verdict, cue in cues(finding)) == ("strong", True)


def test_the_odd_one_out_is_a_cue_whichever_way_it_differs(rng):
    def options():
        odd, usual = rng.sample("-/,;x", 2)
        return [text(rng) + between + text(rng) for between in (odd, usual, usual, usual)]

    assert audit(rng, options).figures["options_only_accuracy"].value == 1


def test_looks_that_any_option_may_have_are_no_cue(rng):
    finding = audit(rng, lambda: [text(rng) + rng.choice([", ", " X", " 7", "  "]) + text(rng) for _ in range(4)], 400)
    assert finding.advice == "keep"


@pytest.mark.parametrize("form", ["{}", "${:,}.50", "-{} °C", "{}/7", "0,{:05}"])
def test_a_number_that_is_never_at_either_end_is_a_cue(rng, form):
    def options():
        lowest, *middle, highest = sorted(rng.sample(range(10_000, 99_999), 4))
        return [form.format(number) for number in (*rng.sample(middle, 2), lowest, highest)]

    finding = audit(rng, options, 200)
    assert (finding.verdict, "<the largest number>" in cues(finding)) == ("strong", True)


@pytest.mark.parametrize(("form", "side"), [("{} ", "end"), (" {}", "start"), ("{}\n", "end")])
def test_white_space_around_the_right_option_is_a_cue(rng, tmp_path, form, side):
    rows = subject_rows(rng, [0], 100)
    for row in rows:
        options = zip("ABCD", row["choices"], strict=True)
        row["choices"] = [form.format(option) if letter == row["answer"] else option for letter, option in options]
    finding = zoe.audit(saved(tmp_path / "quiz.jsonl", rows), "choices")
    assert (finding.verdict, cues(finding)[0]) == ("strong", f"<white space at the {side}>")


def test_a_space_after_every_separator_is_no_cue_though_the_first_option_lacks_it(rng, tmp_path):
    with (tmp_path / "quiz.csv").open("w", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow([*"ABCD", "question", "answer"])
        for row in subject_rows(rng, [0.5], 200):
            first, *others = row["choices"]
            writer.writerow([first, *(f" {option}" for option in others), row["question"], row["answer"]])
    rows = SHORTCUTS.rows(zoe.audit(tmp_path / "quiz.csv", "choices"))
    assert [row["clue"] for row in rows if row["verdict"] != "none"] == ["position"]


def in_a_column(folder, rows):
    return saved(folder / "quiz.jsonl", [{"Category": row.pop("subject"), **row} for row in rows])


def in_files(folder, rows):
    subjects = [row.pop("subject") for row in rows]
    for name in set(subjects):
        saved(folder / "quiz" / f"{name}.jsonl", [row for row, its in zip(rows, subjects, strict=True) if its == name])
    return folder / "quiz"


def in_chats(folder, rows):
    def chat(row):
        options = "".join(f"\n{letter}. {option}" for letter, option in zip("ABCD", row["choices"], strict=True))
        turns = {"user": row["question"] + options, "assistant": row["answer"]}
        return {"messages": [{"role": role, "content": said} for role, said in turns.items()], "topic": row["subject"]}

    return saved(folder / "quiz.jsonl", map(chat, rows))


@pytest.mark.parametrize("save", [in_a_column, in_files, in_chats])
def test_subjects_that_cancel_out_get_a_verdict_and_the_repair_cures_them(rng, tmp_path, save):
    repaired = zoe.repair(save(tmp_path, subject_rows(rng, [0.4] * 4, 100)))
    before = repaired.before
    assert SHORTCUTS.rows(before)[0]["label"] == "each subject's favourite position"
    assert (before.verdict, before.advice, len(SUBJECTS.rows(before))) == ("strong", "repair", 4)
    assert (repaired.after.advice, SUBJECTS.rows(repaired.after)) == ("keep", [])


def test_many_small_subjects_count_together(rng, tmp_path):
    finding = zoe.audit(in_a_column(tmp_path, subject_rows(rng, [0.3] * 40, 15)), "choices")
    assert (finding.advice, SHORTCUTS.rows(finding)[0]["label"]) == ("repair", "each subject's favourite position")


def test_one_small_subject_withholds_the_all_clear(rng, tmp_path):
    path = in_a_column(tmp_path, subject_rows(rng, [0.5, *[0] * 29], 40))
    repaired = zoe.repair(path)
    before = repaired.before
    assert (before.verdict, before.advice, repaired.after.advice) == ("none", None, "keep")
    assert "One subject has a position bias: in 's0', A is right in" in before.withheld
    assert "Repair it" in [step.label for step in audit_view(before).next_steps(before, zoe.load(path))]


def test_subjects_are_named_beside_a_verdict_on_length(rng, tmp_path):
    wordy = [
        {"question": asked.question, "choices": asked.options, "answer": "ABCD"[asked.answer], "subject": "wordy"}
        for asked in questions(rng, 800, longest, gain=0.4)
    ]
    finding = zoe.audit(in_a_column(tmp_path, [*wordy, *subject_rows(rng, [0.6, 0.6], 30)]), "choices")
    assert SHORTCUTS.rows(finding)[0]["clue"] == "longest"
    assert "Single subjects have a position bias" in finding.summary


def test_clean_subjects_are_kept_and_one_split_has_its_own_rows_subjects(rng, tmp_path):
    rows = [row | {"split": "train"} for row in subject_rows(rng, [0] * 4, 100)]
    rows += [row | {"split": "test"} for row in subject_rows(rng, [0.5] * 4, 50)]
    path = saved(tmp_path / "quiz.jsonl", rows)
    advice = [zoe.audit(zoe.load(path, split=split), "choices").advice for split in ("train", "test")]
    assert advice == ["keep", "repair"]
