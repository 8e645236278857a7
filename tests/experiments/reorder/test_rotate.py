from collections import Counter
from random import Random

import pytest

import zoe
from tests.experiments.reorder.planted import (
    LETTERS,
    always_first,
    case_of,
    model,
    question_rows,
    read_rows,
    reader,
    right_place,
    shown,
    write_rows,
)
from zoe import InputError

pytestmark = pytest.mark.usefixtures("no_worker")


@pytest.fixture
def quiz(tmp_path):
    return lambda rows=None: write_rows(tmp_path / "quiz.jsonl", rows or question_rows())


def prompts_of(corpus, **settings):
    return read_rows(zoe.perturb_rotate(corpus, prompts=corpus.with_name("prompts.jsonl"), **settings))


def test_one_position_is_strong_and_the_content_is_none(quiz):
    stuck, fair = zoe.perturb_rotate(quiz(), always_first), zoe.perturb_rotate(quiz(), reader)
    assert (stuck.kind, stuck.verdict, stuck.figures["position_drop"].value) == ("rotation", "strong", 1)
    assert [(row["value"], row["picked"]) for row in stuck.tables["by_position"]] == [(1, 1), (0, 0), (0, 0), (0, 0)]
    assert stuck.figures["consistent_share"].value == 0
    assert stuck.tables["models"][0]["advice"].startswith("No remedy is shown to work")
    assert (fair.verdict, fair.withheld, fair.figures["accuracy"].value) == ("none", None, 1)
    assert not fair.tables["changed"]


def test_figures_match_a_count_from_the_prompts(quiz, call, tmp_path):
    rows, random = question_rows(), Random(1)
    asked, right, chosen = prompts_of(quiz(rows)), Counter(), {}
    said = [random.choice([right_place(row["prompt"])] * 4 + [1, 1, 2]) for row in asked]
    for row, place in zip(asked, said, strict=True):
        record = rows[row["record"]]
        assert shown(row["prompt"]) == [record["options"][option] for option in row["order"]]
        right[place] += row["order"][place] == LETTERS.index(record["answer"])
        chosen.setdefault(row["record"], []).append(row["order"][place])
    answers = [
        {"id": row["id"], "prediction": f"({LETTERS[place].lower()})"} for row, place in zip(asked, said, strict=True)
    ]
    file = write_rows(tmp_path / "said.jsonl", answers[::-1])
    finding = call("perturb", "rotate", quiz(rows), "--predictions", file, "--json")
    figures = {name: figure["value"] for name, figure in finding["figures"].items()}
    assert figures == pytest.approx(
        {
            "accuracy": sum(LETTERS[picks[0]] == rows[row]["answer"] for row, picks in chosen.items()) / 120,
            "rotated_accuracy": right.total() / 480,
            "position_drop": (max(right.values()) - min(right.values())) / 120,
            "consistent_share": sum(len(set(picks)) == 1 for picks in chosen.values()) / 120,
            "unparsed_share": 0,
        }
    )
    assert [row["picked"] for row in finding["tables"]["by_position"]] == [
        said.count(place) / 480 for place in range(4)
    ]
    call("perturb", "rotate", quiz(rows), "--predictions", file, "--fail-on", "moderate", code=1)


def test_a_guesser_gets_no_pass(quiz):
    finding = zoe.perturb_rotate(quiz(question_rows(400)), model(lambda prompt: Random(prompt).choice("ABCD")))
    assert finding.verdict is None
    assert "guesses" in finding.withheld


def test_favourites_that_cancel_out_get_no_pass(quiz):
    def answer(prompt):
        case = case_of(prompt)
        return LETTERS[case % 4 if case % 5 == 0 else right_place(prompt)]

    finding = zoe.perturb_rotate(quiz(question_rows(400)), model(answer))
    assert finding.figures["position_drop"].value == 0
    assert "same position in every order" in finding.withheld


def test_subjects_that_cancel_out_get_no_pass(quiz):
    rows = [row | {"subject": f"field {number % 4}"} for number, row in enumerate(question_rows(400))]

    def answer(prompt):
        place = right_place(prompt)
        return LETTERS[(place + 1) % 4 if place == case_of(prompt) % 4 else place]

    finding = zoe.perturb_rotate(quiz(rows), model(answer))
    assert (finding.verdict, [row["verdict"] for row in finding.tables["by_subject"]]) == ("none", ["strong"] * 4)
    assert "within these subjects" in finding.withheld
    assert finding.tables["models"][0]["advised"] == "averaged"


@pytest.mark.parametrize(("gap", "unparsed"), [("None of these is right.", 20 / 480), (None, 0), ("", 0)])
def test_gaps_are_never_wrong_and_hide_no_bias(quiz, gap, unparsed):
    def answer(prompt):
        return gap if right_place(prompt) == 3 and case_of(prompt) < 20 else LETTERS[right_place(prompt)]

    finding = zoe.perturb_rotate(quiz(), model(answer))
    assert (finding.figures["accuracy"].value, finding.figures["accuracy"].n) == (1, 100)
    assert finding.figures["unparsed_share"].value == pytest.approx(unparsed)
    assert finding.left_out == {"lack an answer in some order": 20}
    assert "depends on where the right one stands" in finding.withheld
    assert any(note.startswith("20 of the 480") for note in finding.warnings)


def test_no_readable_reply_gives_no_verdict(quiz):
    finding = zoe.perturb_rotate(quiz(), model(lambda prompt: "I can't help with that."))
    assert (finding.verdict, finding.figures["unparsed_share"].value) == (None, 1)
    assert finding.figures["accuracy"].value is None
    zoe.show(finding)


def test_harder_questions_with_more_options_are_no_bias(quiz):
    def answer(prompt):
        texts = shown(prompt)
        return LETTERS[right_place(prompt) if len(texts) == 3 else texts.index(min(texts))]

    finding = zoe.perturb_rotate(quiz(question_rows(200, sizes=(3, 5))), model(answer))
    assert [row["value"] for row in finding.tables["by_position"]] == [0.5, 0.5, 0.5, 0, 0]
    assert (finding.verdict, finding.figures["position_drop"].value) == ("none", 0)


def test_a_neglected_fifth_option_shows_among_questions_with_four(quiz):
    rows = question_rows(400, sizes=(4, 4, 4, 4, 4, 5))
    finding = zoe.perturb_rotate(quiz(rows), model(lambda prompt: LETTERS[min(right_place(prompt), 3)]))
    assert (finding.verdict, finding.figures["position_drop"].n) == ("strong", 66)


def test_anchors_stay_and_options_that_name_each_other_are_left_out(quiz):
    rows = question_rows(60, answer=0)
    for row in rows[:-2]:
        row["options"][3] = "None of the above"
    rows[-1]["options"][3] = "Both A and B"
    asked = prompts_of(quiz(rows))
    assert Counter(Counter(row["record"] for row in asked).values()) == {3: 58, 4: 1}
    assert all(row["order"][3] == 3 for row in asked if row["record"] < 58)
    finding = zoe.perturb_rotate(quiz(rows), always_first)
    assert (finding.verdict, finding.left_out) == ("strong", {"their options name each other": 1})


def test_a_file_without_an_order_does_not_stand_with_the_right_answer_first(quiz):
    rows = [
        {"question": row["question"], "correct_answer": row["options"][0], "incorrect_answers": row["options"][1:]}
        for row in question_rows(answer=0)
    ]
    assert zoe.perturb_rotate(quiz(rows), always_first).figures["accuracy"].value < 0.4


def test_shots_are_balanced_and_never_tested(quiz):
    asked = prompts_of(quiz(question_rows(answer=2)), shots=4)
    openings = {row["prompt"].rpartition("Question:")[0] for row in asked}
    (opening,) = openings
    shots = opening.strip().split("\n\n")
    assert sorted(shot[-1] for shot in shots) == list("ABCD")
    assert all(LETTERS[right_place(shot)] == shot[-1] for shot in shots)
    assert {row["record"] for row in asked} == set(range(120)) - set(map(case_of, shots))


def test_a_test_split_is_tested_and_rows_are_the_files(quiz):
    rows = [row | {"split": "test" if number % 3 else "train"} for number, row in enumerate(question_rows(30))]
    rows[1]["answer"] = ""
    asked = prompts_of(quiz(rows))
    assert all(row["record"] == case_of(row["prompt"]) for row in asked)
    assert {row["record"] for row in asked} == {number for number in range(2, 30) if number % 3}
    assert len(prompts_of(quiz(rows), test_size=5)) == 20


def test_an_edited_prompt_keeps_braces_in_the_data(quiz):
    rows = question_rows(10)
    rows[0]["question"] = "Is {options} a field?"
    first = prompts_of(quiz(rows), prompt='{question}\n{options}\nReply as {"letter": "A"}')[0]["prompt"]
    assert first.startswith("Is {options} a field?\nA. ")
    assert first.endswith('Reply as {"letter": "A"}')


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prompt": "{question}"}, "needs {options}"),
        ({"prompt": "{question} {options} {answer}"}, "no field of this test"),
        ({"shots": 10}, "too few questions"),
        ({"shots": -1}, "shots can't be -1"),
        ({"epochs": 2}, "no setting 'epochs'"),
    ],
)
def test_bad_settings_are_named(quiz, settings, message):
    with pytest.raises(InputError, match=message.replace("{", r"\{")):
        prompts_of(quiz(question_rows(10)), **settings)


def test_other_corpora_and_other_prompts_are_refused(quiz, tmp_path):
    with pytest.raises(InputError, match="needs multiple-choice questions"):
        zoe.perturb_rotate("demo-qa", reader)
    file = write_rows(tmp_path / "said.jsonl", [{"id": row["id"], "prediction": "A"} for row in prompts_of(quiz())])
    with pytest.raises(InputError, match="answers other prompts"):
        zoe.perturb_rotate(quiz(), predictions=file, shots=1)


def test_answers_without_ids_follow_the_prompts_if_the_counts_agree(quiz, tmp_path):
    lines, file = [LETTERS[right_place(row["prompt"])] for row in prompts_of(quiz())], tmp_path / "said.txt"
    file.write_text("\n".join(lines), encoding="utf-8")
    finding = zoe.perturb_rotate(quiz(), predictions=file)
    assert finding.figures["accuracy"].value == 1
    assert any("in the order of the prompts" in note for note in finding.warnings)
    file.write_text("\n".join(lines[1:]), encoding="utf-8")
    with pytest.raises(InputError, match="479 rows, but there are 480 prompts"):
        zoe.perturb_rotate(quiz(), predictions=file)


def test_no_spread_is_shown_to_go_that_noise_made(quiz):
    noisy = model(lambda prompt: Random(prompt).choice([LETTERS[right_place(prompt)]] * 6 + list("ABCD")))
    plain, averaged = zoe.perturb_rotate(quiz(), noisy).tables["remedies"]
    assert plain["spread"]["value"] > plain["spread"]["low"] == 0
    assert averaged["spread_difference"]["high"] >= 0


def test_models_stand_side_by_side_and_can_be_compared_later(quiz, call, tmp_path):
    both = zoe.perturb_rotate(quiz(), [always_first, reader])
    assert [row["verdict"] for row in both.tables["models"]] == ["strong", "none"]
    assert both.figures["accuracy_difference"].value == 0.75
    later = zoe.perturb_rotate(quiz(), reader).settings["runs"][0]
    assert "Over all rotations" in call("compare", both.settings["runs"][0], later).out
    fewer = zoe.perturb_rotate(quiz(), reader, test_size=60).settings["runs"][0]
    assert "not asked the same questions" in call("compare", later, fewer, code=2).err
    zoe.write_report(tmp_path / "report.html", runs=both.settings["runs"])
    assert "tested on 120 examples" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_position_that_few_questions_have_gets_no_pass(quiz):
    rows = question_rows(240, sizes=(4,) * 11 + (6,))
    finding = zoe.perturb_rotate(quiz(rows), model(lambda prompt: LETTERS[min(right_place(prompt), 3)]))
    assert finding.withheld.startswith("Only 20 questions have the positions up to F")


def test_a_blind_spot_that_varies_gets_no_pass_and_a_remedy(quiz):
    def answer(prompt):
        place = right_place(prompt)
        return LETTERS[(place + 1) % 4 if place == case_of(prompt) % 4 else place]

    finding = zoe.perturb_rotate(quiz(question_rows(400)), model(answer))
    assert "changes its answer 50% of the time" in finding.withheld
    assert finding.tables["models"][0]["advised"] == "averaged"


def test_a_letter_to_fall_back_on_gets_no_pass(quiz):
    def answer(prompt):
        place = right_place(prompt)
        return LETTERS[int(place == 0) if case_of(prompt) % 5 == 0 else place]

    assert "the position 'A' more often" in zoe.perturb_rotate(quiz(question_rows(200)), model(answer)).withheld


def test_one_unread_reply_does_not_hide_a_questions_others(quiz):
    def answer(prompt):
        case, place = case_of(prompt), right_place(prompt)
        if case >= 30:
            return LETTERS[place]
        return "I cannot tell." if place == case // 4 % 4 else LETTERS[case % 4]

    assert "same position in every order" in zoe.perturb_rotate(quiz(question_rows(200)), model(answer)).withheld
