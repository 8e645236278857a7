"""Pairs without labels, conversations, and files that a test or a score can't take."""

import pytest

import zoe
from tests.experiments.reorder.planted import always_first, pair_rows, read_rows, reader, write_rows
from zoe import InputError
from zoe.corpora.describe import first_records, preview
from zoe.corpora.kept import appending, imports
from zoe.corpora.views.preferences import pairs_in
from zoe.render.page_wording import for_a_page

pytestmark = pytest.mark.usefixtures("no_worker")


def without_winners(**others):
    return [{name: cell for name, cell in row.items() if name != "winner"} | others for row in pair_rows()]


def prompts_of(tmp_path, corpus):
    zoe.perturb_swap(corpus, prompts=tmp_path / "prompts.jsonl")
    return read_rows(tmp_path / "prompts.jsonl")


def chat(*texts):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]


@pytest.mark.parametrize("others", [{}, {"winner": None}, {"winner": "", "model_a": "x", "model_b": "y", "turn": 1}])
def test_pairs_without_labels_test_a_judge_and_nothing_else(tmp_path, others):
    corpus = zoe.load(write_rows(tmp_path / "pairs.jsonl", without_winners(**others)))
    imports.keep("kept", corpus)
    finding = zoe.perturb_swap("kept", always_first)
    assert (finding.verdict, finding.figures["agreement"].value) == ("strong", None)
    audited = zoe.audit(corpus, "pairs")
    assert (audited.verdict, audited.source.skipped) == (None, {"no winner": 120})
    assert for_a_page(audited.warnings[0]).endswith("only to test a judge, on the page Test a model.")
    assert [list(preview(corpus, pair)) for pair in first_records(corpus, 1)] == [["Prompt", "First", "Second"]]
    with pytest.raises(InputError, match="No pair of kept has a winner"):
        appending.append("kept", zoe.load(write_rows(tmp_path / "labelled.jsonl", pair_rows())))


def test_unlabelled_pairs_among_others_are_asked_and_are_no_ties(tmp_path):
    rows = [row | {"winner": None} if number % 3 else row for number, row in enumerate(pair_rows())]
    path = write_rows(tmp_path / "pairs.jsonl", [row | {"id": max(number, 2)} for number, row in enumerate(rows)])
    figures = zoe.perturb_swap(path, reader).figures
    assert (figures["first_shown_share"].n, figures["agreement"].n) == (240, 40)
    audited = zoe.audit(path, "pairs")
    assert (audited.figures["ties"].value, audited.source.skipped) == (0, {"no winner": 80})


def test_a_winner_under_an_unusual_name_is_asked_about_or_noted(tmp_path):
    path = write_rows(tmp_path / "sides.jsonl", without_winners(sieger="A"))
    with pytest.raises(InputError, match=r"--column winner=NAME.*--column ignore=NAME"):
        zoe.load(path)
    assert zoe.load(path, columns={"ignore": "sieger"}).source.skipped == {"no winner": 120}
    words = zoe.load(write_rows(tmp_path / "words.jsonl", without_winners(sieger="links")))
    assert "give --column winner=NAME" in words.notes[-1]
    with pytest.raises(InputError, match="--column winner=NAME"):
        zoe.load(write_rows(tmp_path / "late.jsonl", without_winners(winner="") * 10 + pair_rows()[:1]))


GOING_ON = [
    "User: Hi",
    "Assistant: Oak\n\nUser: More\n\nAssistant: Elm",
    "Assistant: Rye\n\nUser: More\n\nAssistant: Fig",
]
HISTORY = ["User: Hi\n\nAssistant: Oak\n\nUser: More", "Elm", "Fig"]
SYSTEM = {"role": "system", "content": "Be brief"}
EARLIER = "\n\nHuman: Hi\n\nAssistant: Oak\n\nHuman: More\n\nAssistant: "
SIDES = {"conversation_a": chat("Hi", "Oak", "More", "Elm"), "conversation_b": chat("Hi", "Rye", "More", "Fig")}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (SIDES | {"winner": "model_a", "turn": 2}, GOING_ON),
        (SIDES | {"winner": None}, GOING_ON),
        (SIDES | {"winner": "model_a", "turn": 1}, ["Hi", "Oak", "Rye"]),
        (
            {"prompt": ["Hi", "More"], "response_a": ["Oak", "Elm"], "response_b": ["Rye", "Fig"], "winner": "A"},
            GOING_ON,
        ),
        ({"prompt": chat("Hi", "Oak", "More"), "chosen": "Elm", "rejected": "Fig"}, HISTORY),
        ({"history": [["Hi", "Oak"]], "prompt": "More", "chosen": "Elm", "rejected": "Fig"}, HISTORY),
        ({"prompt": "Hi", "chosen": SIDES["conversation_a"], "rejected": chat("Hi", "Oak", "More", "Fig")}, HISTORY),
        (
            {"prompt": [SYSTEM, *chat("Hi", "Oak", "More")], "chosen": "Elm", "rejected": "Fig"},
            [f"System: Be brief\n\n{HISTORY[0]}", "Elm", "Fig"],
        ),
        ({"chosen": f"{EARLIER}Elm", "rejected": f"{EARLIER}Fig"}, [HISTORY[0].replace("User", "Human"), "Elm", "Fig"]),
    ],
)
def test_a_judge_sees_whole_conversations(tmp_path, row, expected):
    corpus = zoe.load(write_rows(tmp_path / "pairs.jsonl", [row]))
    imports.keep("kept", corpus)
    (prompt,) = (found["prompt"] for found in prompts_of(tmp_path, "kept") if found["order"] == [0, 1])
    assert "Prompt:\n{}\n\nResponse A:\n{}\n\nResponse B:\n{}\n\n".format(*expected) in prompt
    assert not any("More" in text or ":" in text for pair in pairs_in(corpus) for text in pair.responses)


@pytest.mark.parametrize("others", [{}, {"passage": "It stands on a hill. People like it."}])
def test_yes_and_no_need_their_options_listed(tmp_path, others):
    rows = [{"question": f"is oak {number} big", "answer": number % 2 == 0, **others} for number in range(20)]
    with pytest.raises(InputError, match="needs the options listed"):
        zoe.perturb_rotate(write_rows(tmp_path / "bool.jsonl", rows), always_first)
    listed = [row | {"choices": ["yes", "no"], "answer": "yes" if row["answer"] else "no"} for row in rows]
    run = zoe.perturb_rotate(write_rows(tmp_path / "listed.jsonl", listed), always_first).settings["runs"][0]
    with pytest.raises(InputError, match="Score against its corpus"):
        zoe.score(run, write_rows(tmp_path / "answers.jsonl", [{"id": "all-1", "prediction": "A"}]))


@pytest.mark.parametrize("opening", [[], [SYSTEM]])
def test_a_note_says_that_system_messages_are_not_sent(tmp_path, opening):
    asked = "Which is tree {}?\nA. oak\nB. rye\nC. fig\nD. elm"
    rows = [{"messages": [*opening, *chat(asked.format(number), "ABCD"[number % 4])]} for number in range(20)]
    finding = zoe.perturb_rotate(write_rows(tmp_path / "chats.jsonl", rows), always_first)
    assert any("system messages are not sent" in note for note in finding.warnings) == bool(opening)


def test_scoring_pairs_points_to_the_test_of_a_judge(tmp_path):
    answers = write_rows(tmp_path / "answers.jsonl", [{"id": "all-1", "prediction": "A"}])
    with pytest.raises(InputError, match="zoe perturb swap CORPUS --prompts"):
        zoe.score(write_rows(tmp_path / "pairs.jsonl", pair_rows()), answers)
