import pytest

import zoe

ROWS = [
    {"text": f"Please look at my order {number}", "label": "ab"[number % 2], "url": f"https://a.example/to/it/{number}"}
    for number in range(60)
]


@pytest.mark.parametrize("name", ["reply", "subject"])
def test_a_second_text_without_a_role_is_named(load, name):
    rows = [row | {name: f"It left us on day {number}"} for number, row in enumerate(ROWS)]
    assert load(rows).profile.unread == (f"the second text in '{name}'",)
    assert not load(rows, columns={"text_pair": name}).profile.unread
    assert not load(rows, columns={"text_pair": ""}).profile.unread


def test_copies_addresses_and_a_labels_names_are_nothing_unread(load):
    profile = load([row | {"raw": row["text"], "label_name": f"it is class {row['label']}"} for row in ROWS]).profile
    assert (profile.unread, profile.label_columns) == ((), ())


def test_the_audit_says_which_of_two_columns_was_the_label(load):
    rows = [{"text": row["text"], "category": row["label"], "escalated": n % 3 == 0} for n, row in enumerate(ROWS)]
    assert "labels in 'escalated'" in zoe.audit(load(rows), "artifacts").withheld
    chosen = load(rows, columns={"label": "category"})
    assert not chosen.profile.unread
    assert "the label in 'category' and not in 'escalated'" in zoe.audit(chosen, "artifacts").checked


@pytest.mark.parametrize(
    ("fields", "labels"),
    [
        ({"label": "CITY"}, ["CITY", "not CITY"]),
        ({"spans": [{"start": 0, "end": 5, "label": "CITY"}]}, ["CITY"]),
        ({"options": [{"id": "CITY", "text": "City"}], "accept": ["CITY"]}, ["CITY"]),
        ({}, ["accept", "reject", "ignore"]),
    ],
)
def test_prodigys_rejected_labels_are_not_taken_for_true(load, fields, labels):
    corpus = load(
        [{"text": f"Paris {answer}", **fields, "answer": answer} for answer in ("accept", "reject", "ignore")]
    )
    assert [text.label for text in corpus.usable()] == labels
