"""Pairs whose winner, order or reasoning stands in a less usual place."""

import csv

import openpyxl
import pytest

import zoe
from tests.corpora.pair_layouts import cases, chat, model, numbered, saved, two
from tests.corpora.tables import messages
from zoe.corpora.views.preferences import pairs_by_id, pairs_in
from zoe.render.page_wording import for_a_page

CASES = cases(40)


def as_cases(corpus):
    return [(pair.prompt, *pair.responses, pair.winner) for pair in pairs_in(corpus)]


def preferences(corpus):
    return [(pair.prompt, pair.responses[pair.winner], pair.responses[1 - pair.winner]) for pair in pairs_in(corpus)]


def rows_of(layout):
    return [layout(*case) for case in CASES]


def repaired(path, **hints):
    output = path.with_name(f"repaired-{path.name}")
    zoe.repair(zoe.load(path, **hints)).write(output)
    return zoe.load(output, **hints)


def rewarded(p, a, b, **rest):
    return two(p, a, b, reward_a=len(a), reward_b=len(b), **rest)


def chance(prompt):
    return sum(map(ord, prompt)) % 2


def listed(p, a, b, first, second, **rest):
    return {"prompt": p, "responses": [{"text": a} | first, {"text": b} | second], **rest}


ORDERED = {
    "a pick beside scores": lambda p, a, b, w: rewarded(p, a, b, **{"Your pick": "AB"[w]}),
    "an answer beside scores": lambda p, a, b, w: rewarded(p, a, b, answer=f"Response {'AB'[w]}"),
    "any name that agrees": lambda p, a, b, w: two(p, a, b, score_a=3 - w, score_b=2 + w, Alice="AB"[w]),
    "less preferred": lambda p, a, b, w: two(p, a, b, less_preferred="BA"[w]),
    "not chosen": lambda p, a, b, w: numbered(p, a, b, not_chosen=f"Response {2 - w}"),
    "worse": lambda p, a, b, w: two(p, a, b, **{"Which is worse?": "BA"[w]}),
    "winner and loser": lambda p, a, b, w: two(p, a, b, loser="BA"[w], winner="AB"[w]),
    "ranks": lambda p, a, b, w: two(p, a, b, rank_a=1 + w, rank_b=2 - w),
    "fractions": lambda p, a, b, w: two(p, a, b, score_a=f"{10 - w}/10", score_b=f"{9 + w}/10"),
    "ticks": lambda p, a, b, w: two(p, a, b, **{"A better": ("x", "")[w], "B better": ("", "x")[w]}),
    "leftvote": lambda p, a, b, w: {"question": p, "left": a, "right": b, "vote": ("leftvote", "rightvote")[w]},
    "a judge's reasons": lambda p, a, b, w: {
        "question": p,
        "answer_a": a,
        "answer_b": b,
        "judgment": f"Assistant {'AB'[w]} gives a clearer one. [[{'AB'[w]}]]",
    },
    "the order beside chosen": lambda p, a, b, w: {
        "prompt": p,
        "answer_left": a,
        "answer_right": b,
        "chosen": (a, b)[w],
        "rejected": (b, a)[w],
    },
    "scored objects": lambda p, a, b, w: listed(p, a, b, {"score": 5 - w}, {"score": 4 + w}),
    "flagged objects": lambda p, a, b, w: listed(p, a, b, {"preferred": not w}, {"preferred": bool(w)}),
    "a winner's id": lambda p, a, b, w: listed(p, a, b, {"id": model(a)}, {"id": model(b)}, winner_id=model((a, b)[w])),
}


@pytest.mark.parametrize("name", ORDERED)
@pytest.mark.parametrize("form", [".jsonl", ".csv"])
def test_the_winner_is_found_and_a_repair_keeps_it(tmp_path, name, form):
    layout = ORDERED[name]
    corpus = zoe.load(path := saved(tmp_path, rows_of(layout), form))
    assert as_cases(corpus) == CASES and corpus.profile.unread == ()
    after = repaired(path)
    assert preferences(after) == preferences(corpus) and as_cases(after) != CASES


def of_systems(p, a, b, w):
    terse, wordy = sorted((a, b))
    return {"prompt": p, "terse_7b_answer": terse, "wordy_13b_answer": wordy, "winner": model((a, b)[w])}


UNORDERED = {
    "a column for each system": of_systems,
    "positive": lambda p, a, b, w: {"prompt": p, "positive": (a, b)[w], "negative": (b, a)[w]},
    "swift": lambda p, a, b, w: {"query": p, "response": (a, b)[w], "rejected_response": (b, a)[w]},
    "swift's messages": lambda p, a, b, w: {"messages": chat(p, (a, b)[w]), "rejected_response": (b, a)[w]},
    "gemini": lambda p, a, b, w: {
        "contents": [{"role": "user", "parts": [{"text": p}]}],
        "completions": [
            {"score": int(w == side), "completion": {"role": "model", "parts": [{"text": text}]}}
            for side, text in enumerate((a, b))
        ],
    },
}


@pytest.mark.parametrize("name", UNORDERED)
def test_without_an_order_the_winner_comes_first_and_a_repair_moves_nothing(tmp_path, name):
    corpus = zoe.load(path := saved(tmp_path, rows_of(UNORDERED[name]), ".jsonl"))
    assert as_cases(corpus) == [(p, (a, b)[w], (b, a)[w], 0) for p, a, b, w in CASES]
    assert not pairs_in(corpus)[0].has_order and as_cases(repaired(path)) == as_cases(corpus)


def test_a_rejected_response_stands_in_for_the_last_message(load):
    turns = messages(("user", "Hi"), ("assistant", "Hello."), ("user", "Why?"), ("assistant", "It is so."))
    (pair,) = pairs_in(load([{"messages": turns, "rejected_response": "I do not know that."}]))
    assert (pair.prompt.split(), pair.responses) == (["Hi", "Hello.", "Why?"], ("It is so.", "I do not know that."))


def test_equal_ranks_are_a_tie(load):
    corpus = load([two("Q", "Yes", "No", rank_a=a, rank_b=b) for a, b in ((1, 2), (1, 1), (2, 1))])
    assert [pair.winner for pair in pairs_in(corpus)] == [0, None, 1]


@pytest.mark.parametrize(
    "layout",
    [
        lambda p, a, b, w: rewarded(p, a, b, Alice="AB"[w]),
        lambda p, a, b, w: two(p, a, b, alice_preference="AB"[w], bob_preference="AB"[chance(p)]),
    ],
)
def test_verdicts_that_disagree_are_a_question(load, layout):
    with pytest.raises(zoe.InputError, match="--column winner=NAME"):
        load(rows_of(layout))


def preferred(p, a, b, w, **rest):
    return {"prompt": p, "chosen": (a, b)[w], "rejected": (b, a)[w], **rest}


UNREAD = {
    "shown_first": lambda p, a, b, w: two(p, a, b, winner="AB"[w], shown_first="AB"[w]),
    "swapped": lambda p, a, b, w: two(p, a, b, winner="AB"[w], swapped=bool(chance(p))),
    "displayed_first": lambda p, a, b, w: two(p, a, b, winner="AB"[w], displayed_first=model(a)),
    "Bob": lambda p, a, b, w: two(p, a, b, winner="AB"[w], Bob="AB"[chance(p)]),
    "human": lambda p, a, b, w: rewarded(p, a, b, human=w + 1),
    "chosen_position": lambda p, a, b, w: preferred(p, a, b, w, chosen_position=w),
    "clicked": lambda p, a, b, w: preferred(p, a, b, w, clicked="left"),
    "upper": lambda p, a, b, w: preferred(p, a, b, w, upper=a),
    "chosen_reasoning": lambda p, a, b, w: preferred(p, a, b, w, chosen_reasoning="Let me think it over."),
}


@pytest.mark.parametrize("column", UNREAD)
def test_an_unread_column_about_the_sides_rules_out_an_all_clear_until_it_is_left_out(load, column):
    rows = rows_of(UNREAD[column])
    corpus = load(rows)
    (unread,) = corpus.profile.unread
    assert f"'{column}'" in unread and any(f"ignore={column}" in note for note in corpus.notes)
    assert load(rows, columns={"ignore": column}).profile.unread == ()


def test_a_second_voter_who_starts_far_down_is_seen(load):
    rows = [two(p, a, b, winner="AB"[w], Bob="") for p, a, b, w in cases(1500)]
    rows[1200:] = [row | {"Bob": "A"} for row in rows[1200:]]
    assert load(rows).profile.unread == ("the verdicts in 'Bob'",)


def test_a_rows_number_and_each_responses_grade_are_no_order(load):
    rows = [two(p, a, b, winner="AB"[w], order=p[-3:], grade_a="AB"[chance(p)], grade_b="B") for p, a, b, w in CASES]
    assert load(rows).profile.unread == ()


THOUGHT = "Let me see. " * 20
CALL = {"name": "search", "arguments": THOUGHT}


@pytest.mark.parametrize(
    "said",
    [
        lambda text: {"content": text, "reasoning_content": THOUGHT},
        lambda text: {"content": text, "reasoning": THOUGHT},
        lambda text: {"content": [{"type": "thinking", "thinking": THOUGHT}, {"type": "text", "text": text}]},
        lambda text: {"content": text, "tool_calls": [CALL]},
        lambda text: {"content": text, "function_call": CALL},
        lambda text: {"parts": [{"text": text}, {"functionCall": CALL}]},
    ],
)
@pytest.mark.parametrize("wrapped", [lambda message: [message], lambda message: message])
def test_reasoning_and_calls_count_in_the_length(load, said, wrapped):
    rows = [
        {
            "prompt": p,
            "chosen": wrapped({"role": "assistant"} | said(a)),
            "rejected": wrapped({"role": "assistant", "content": b}),
        }
        for p, a, b, _ in CASES
    ]
    for pair, (_, a, b, _) in zip(pairs_in(load(rows)), CASES, strict=True):
        assert a in pair.responses[0] and pair.responses[0].count(THOUGHT.strip()) == 1 and pair.responses[1] == b


@pytest.mark.parametrize("names", ["AB", "12"])
def test_a_winner_that_may_be_a_place_or_a_system_is_a_question(tmp_path, names):
    def layout(p, a, b, w):
        systems = names[::-1] if chance(p) else names
        return numbered(p, a, b, model_1=systems[0], model_2=systems[1], winner=systems[w])

    def lettered(*case):
        return {key.replace("_1", "_a").replace("_2", "_b"): cell for key, cell in layout(*case).items()}

    path = saved(tmp_path, rows_of(lettered if names == "AB" else layout), ".csv")
    with pytest.raises(zoe.InputError, match=r"winner_by_place=winner.*winner_by_name=winner") as asked:
        zoe.load(path)
    assert "--column" not in for_a_page(str(asked.value))
    for role, wanted in (("name", [w for *_, w in CASES]), ("place", [w ^ chance(p) for p, *_, w in CASES])):
        columns = {f"winner_by_{role}": "winner"}
        corpus = zoe.load(path, columns=columns)
        assert [pair.winner for pair in pairs_in(corpus)] == wanted
        assert preferences(repaired(path, columns=columns)) == preferences(corpus)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_rows_under_a_pair_are_further_votes_on_it_and_turn_with_it(tmp_path, suffix):
    grid, path = [["prompt", "response_a", "response_b", "judge", "winner"]], tmp_path / f"votes{suffix}"
    for p, a, b, w in CASES:
        grid += [[p, a, b, "ann", "AB"[w]], [None, None, None, "bob", "A"]]
    grid += [["Another prompt?", None, None, "ann", "A"], [None, None, None, "bob", "A"]]
    if suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows(grid)
    else:
        book = openpyxl.Workbook()
        for row in grid:
            book.active.append(row)
        for top in range(2, len(grid), 2):
            for column in "ABC":
                book.active.merge_cells(f"{column}{top}:{column}{top + 1}")
        book.save(path)
    corpus = zoe.load(path)
    assert as_cases(corpus) == [(p, a, b, vote) for p, a, b, w in CASES for vote in (w, 0)]
    assert corpus.source.skipped == {"missing response": 2}
    second = pairs_in(corpus)[1]
    assert pairs_by_id(corpus, [second.id]) == [second] and second.annotator == "bob"
    after = repaired(path)
    assert preferences(after) == preferences(corpus) and as_cases(after) != as_cases(corpus)


def test_two_answers_without_a_winner_are_pairs_without_labels(load):
    corpus = load([{"data": {"prompt": p, "answer1": a, "answer2": b}} for p, a, b, _ in CASES])
    assert corpus.source.skipped == {"no winner": len(CASES)}
