"""Reading preference pairs."""

import json

import pytest
from datasets import ClassLabel, Dataset

import zoe
from tests.corpora.pair_layouts import COMPARED, PREFERRED, cases, chat, numbered, saved, two
from tests.corpora.tables import as_json_lines, save
from zoe.corpora import corpus as corpus_module
from zoe.corpora.columns.cells import cells_of
from zoe.corpora.kept import imports
from zoe.corpora.shapes.preferences.outlines import outline_of
from zoe.corpora.views.preferences import pair_outlines, pairs_by_id, pairs_in
from zoe.render.page_wording import for_a_page

CASES = cases()
FORMS = (".jsonl", ".csv", ".parquet")


def as_cases(corpus):
    return [(pair.prompt, *pair.responses, pair.winner) for pair in pairs_in(corpus)]


def winners(corpus):
    return [pair.winner for pair in pairs_in(corpus)]


@pytest.mark.parametrize("name", PREFERRED)
def test_chosen_and_rejected_are_read_as_they_come(tmp_path, name):
    for form in FORMS:
        corpus = zoe.load(saved(tmp_path, [PREFERRED[name](p, a, b) for p, a, b, _ in CASES], form))
        assert as_cases(corpus) == [(p, a, b, 0) for p, a, b, _ in CASES], form
        assert not pairs_in(corpus)[0].has_order and corpus.profile.unread == ()


@pytest.mark.parametrize("name", COMPARED)
def test_two_responses_and_a_winner_are_read_as_they_come(tmp_path, name):
    for form in FORMS:
        corpus = zoe.load(saved(tmp_path, [COMPARED[name](*case) for case in CASES], form))
        assert as_cases(corpus) == CASES, form
        assert pairs_in(corpus)[0].has_order and corpus.profile.unread == ()
        assert pair_outlines(corpus) == list(map(outline_of, pairs_in(corpus)))


def test_all_fields_may_stand_in_one_object(load):
    corpus = load([{"pair": two(p, a, b, winner="AB"[w])} for p, a, b, w in CASES])
    assert as_cases(corpus) == CASES


def test_a_prompt_has_all_that_stands_before_the_responses(load):
    row = {"system": "Be brief.", "instruction": "Add.", "input": "1, 2", "history": [["Hi", "Hello"]]}
    (pair,) = pairs_in(load([row | {"chosen": "3", "rejected": "4"}]))
    assert pair.prompt.split() == ["Be", "brief.", "Hi", "Hello", "Add.", "1,", "2"]


def test_a_transcripts_response_starts_at_its_last_shared_turn(load):
    start = "\n\nHuman: Hi\n\nAssistant: Hello.\n\nHuman: Why?\n\nAssistant: Well. It is"
    (pair,) = pairs_in(load([{"chosen": f"{start} so.", "rejected": f"{start} not.\n\nAssistant: No."}]))
    assert pair.prompt.endswith("Why?")
    assert pair.responses == ("Well. It is so.", "Well. It is not.\n\nAssistant: No.")


def test_a_vote_on_the_first_turn_is_not_on_the_second(load):
    sides = {f"conversation_{side}": chat("Why?", side * 3) + chat("And?", side * 5) for side in "ab"}
    pairs = pairs_in(load([sides | {"winner": "model_a", "turn": turn} for turn in (1, 2)]))
    assert [pair.responses[0] for pair in pairs] == ["aaa", "aaa\n\naaaaa"]
    assert {pair.prompt for pair in pairs} == {"Why?"}


def test_a_response_that_is_json_stays_a_text(load):
    rows = [{"prompt": f"List {n}", "chosen": f'["a", "{n}"]', "rejected": '{"a": 1}'} for n in range(5)]
    assert pairs_in(load(rows))[0].responses == ('["a", "0"]', '{"a": 1}')


def test_a_response_may_be_a_text_in_one_row_and_a_message_in_the_next(load):
    message = {"role": "assistant", "content": "So it is."}
    rows = [{"prompt": "Q", "chosen": chosen, "rejected": "No."} for chosen in ("Yes.", message, [message])]
    assert [pair.responses[0] for pair in pairs_in(load(rows))] == ["Yes.", "So it is.", "So it is."]


@pytest.mark.parametrize(
    "tie", ["tie", "Tie (bothbad)", "both_bad", "A=B", "draw", "About the same", "neither", "[[C]]"]
)
def test_ties_have_many_spellings(load, tie):
    assert winners(load([two("Q", "Yes", "No", winner=winner) for winner in ("A", "b", tie)])) == [0, 1, None]


def test_flawed_rows_are_skipped_with_their_place_and_equal_responses_stay(load):
    rows = [two("Q", "Yes", "No", winner=winner) for winner in ("A", "", "not A", "A and B")]
    corpus = load([*rows, two("Q", "Yes", " ", winner="A"), two("Q", "Yes", "Yes ", winner="B")])
    assert [(record.reason, record.place[-6:]) for record in corpus.skipped()] == [
        ("no winner", "line 2"),
        ("unknown winner", "line 3"),
        ("unknown winner", "line 4"),
        ("missing response", "line 5"),
    ]
    assert [outline.are_equal for outline in pair_outlines(corpus)] == [False, True]


@pytest.mark.parametrize(
    ("layout", "values"),
    [(two, (0, 1)), (numbered, (0, 1)), (two, (1, 1)), (numbered, (0, 1, 2)), (two, (-1, 0, 1)), (two, (True, False))],
)
def test_numbers_that_could_mean_either_response_are_a_question(load, layout, values):
    with pytest.raises(zoe.InputError, match="--column a_wins=label") as asked:
        load([layout(p, a, b, label=values[n % len(values)]) for n, (p, a, b, _) in enumerate(CASES)])
    assert "--" not in for_a_page(str(asked.value))


@pytest.mark.parametrize(
    ("role", "values", "wanted"),
    [
        ("winner_from_0", (0, 1, 2), [0, 1, None]),
        ("winner_from_1", (0, 1, 2), [None, 0, 1]),
        ("a_wins", (0, 1, 0.5), [1, 0, None]),
        ("a_wins", (-1, 0, 2), [1, None, 0]),
        ("b_wins", (1, 4, 7), [0, None, 1]),
    ],
)
def test_a_role_says_what_the_numbers_mean(load, role, values, wanted):
    corpus = load([two("Q", "Yes", "No", label=value) for value in values], columns={role: "label"})
    assert winners(corpus) == wanted and "'label'" in corpus.notes[0]


def test_the_whole_file_decides_what_its_numbers_mean(load):
    assert winners(load([two(f"Q{n}", "Yes", "No", label=1 + n // 300) for n in range(301)]))[-2:] == [0, 1]
    with pytest.raises(zoe.InputError, match="could mean either"):
        load([numbered(f"Q{n}", "Yes", "No", label=1 - n // 300) for n in range(301)])


def test_one_slip_among_the_numbers_is_skipped(load):
    corpus = load([numbered("Q", "Yes", "No", label=label) for label in (1, 2, 2, 1, 22)])
    assert winners(corpus) == [0, 1, 1, 0] and corpus.source.skipped == {"unknown winner": 1}


def test_scores_show_what_the_numbers_mean(load):
    rows = [two(p, a, b, label=1 - w, score_a=1 - w, score_b=w) for p, a, b, w in CASES]
    assert as_cases(load(rows)) == CASES


def test_class_names_say_who_won():
    rows = Dataset.from_list([two(p, a, b, label=1 - w) for p, a, b, w in CASES])
    assert as_cases(zoe.load(rows.cast_column("label", ClassLabel(names=["B", "A"])))) == CASES


def test_equal_votes_in_rows_of_their_own_all_count(load):
    rows = [two("Q", "Yes", "No", question_id=7, winner=winner) for winner in "AAB"]
    corpus = load([*rows, two(" q", "No", "Yes", question_id=7, winner="A")])
    assert winners(corpus) == [0, 0, 1, 0] and corpus.source.groups == 1


def test_votes_in_one_row_give_the_majority(load):
    lists = (["A", "B", "B"], ["A", "B"], ["tie", "tie", "A"])
    pairs = pairs_in(load([two("Q", "Yes", "No", votes=votes) for votes in lists]))
    assert [(pair.winner, pair.votes) for pair in pairs] == [(1, (1, 2, 0)), (None, (1, 1, 0)), (None, (1, 0, 2))]


def test_without_a_prompt_each_pair_is_a_group_in_either_order(load):
    texts = [("I think so", "I think not"), ("I think not", "I think so"), ("I think so", "Never"), ("Yes", "No")]
    pairs = pairs_in(load([{"chosen": chosen, "rejected": rejected} for chosen, rejected in texts]))
    assert [pair.responses for pair in pairs] == texts
    assert pairs[0].group == pairs[1].group and len({pair.group for pair in pairs}) == 3


@pytest.mark.parametrize(
    "row",
    [
        lambda p, a, b, w: {"sentence1": a, "sentence2": b, "label": w},
        lambda p, a, b, w: {"text_a": a, "text_b": b, "label": w + 1},
        lambda p, a, b, w: {"question1": a, "question2": b, "is_duplicate": w},
        lambda p, a, b, w: {"text": a, "label": w, "chosen": bool(w), "rejected": not w},
        lambda p, a, b, w: {"text": p, "positive": a, "negative": b},
        lambda p, a, b, w: {"text": p, "response_1": a, "response_2": b, "label": ("neutral", "entailment")[w]},
    ],
)
def test_other_pairs_are_no_preferences(load, row):
    assert load([row(*case) for case in CASES]).profile.kind == "labelled"


@pytest.mark.parametrize(
    ("phrase", "row"),
    [
        ("third response", lambda p, a, b, w: two(p, a, b, response_c="Maybe.", winner="AB"[w])),
        ("ranking", lambda p, a, b, w: {"prompt": p, "chosen": a, "rejected": b, "ranking": [2, 0, 1]}),
        ("other responses", lambda p, a, b, w: {"prompt": p, "chosen": a, "rejected": b, "all_responses": [a, b, p]}),
        ("after the first", lambda p, a, b, w: {"prompt": p, "chosen": a, "rejected": [b, p]}),
    ],
)
def test_further_responses_rule_out_an_all_clear(tmp_path, phrase, row):
    for form in (".jsonl", ".csv"):
        (unread,) = zoe.load(saved(tmp_path, [row(*case) for case in CASES], form)).profile.unread
        assert phrase in unread


def test_a_third_response_that_wins_is_no_tie(load):
    corpus = load([two("Q", "Yes", "No", response_c="Maybe", winner=winner) for winner in "ABC"])
    assert corpus.source.skipped == {"unknown winner": 1}


def test_a_large_corpus_keeps_no_texts_and_finds_them_again(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus_module, "_MOST_BYTES_KEPT", 1000)
    rows = [two(p, a, b, id=f"p{n % 23}", winner="AB"[w], topic=f"t{n}") for n, (p, a, b, w) in enumerate(CASES)]
    path = save(tmp_path / "a.jsonl", as_json_lines([{}, *rows, rows[3]]))
    imports.keep("kept", zoe.load(path))
    for corpus in (zoe.load(path), zoe.load("kept")):
        assert as_cases(corpus) == CASES and corpus._survey.records is None
        assert corpus.source.skipped == {"duplicate": 1}
        assert [pair.prompt for pair in pairs_by_id(corpus, ["p0~2", "p2"])] == [CASES[23][0], CASES[2][0]]
        assert cells_of(corpus, "topic").values["p0~2"] == "t23"


def test_texts_are_not_fetched_from_a_file_that_has_changed(tmp_path):
    rows = [COMPARED["letters"](*case) for case in CASES]
    corpus = zoe.load(saved(tmp_path, rows, ".jsonl"))
    saved(tmp_path, rows[::-1], ".jsonl")
    for fetch in (lambda: pairs_by_id(corpus, ["all-2"]), lambda: pairs_in(corpus)):
        with pytest.raises(zoe.InputError, match="has changed since"):
            fetch()


def test_a_later_batch_brings_only_its_new_pairs(tmp_path, call):
    rows = [two(p, a, b, label=1 - w) for p, a, b, w in CASES]
    first, later = (save(tmp_path / f"{size}.jsonl", as_json_lines(rows[:size])) for size in (16, 24))
    call("data", "add", "votes", str(first), "--column", "a_wins=label")
    call("data", "append", "votes", str(later))
    shown = call("data", "show", "votes")
    assert as_cases(zoe.load("votes")) == CASES and "Winners" in shown.out


def test_the_conversations_of_a_dpo_file_can_still_be_rewritten(tmp_path, call):
    path = saved(tmp_path, [PREFERRED["sharegpt"](p, a, b) for p, a, b, _ in CASES], ".json")
    command = ["perturb", "rewrite", str(path), "--word", "mill", "--pos", "any", "--with", "farm", "--rate", "1"]
    call(*command, "--column", "messages=conversations", "-o", str(tmp_path / "out.json"))
    row = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))[0]
    assert "farm" in row["conversations"][0]["value"] and row["chosen"]["value"] == CASES[0][1]
