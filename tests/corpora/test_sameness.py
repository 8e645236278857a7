import random

import pytest

import zoe
from tests.corpora.batches import HEADER, rows_of, talks
from tests.corpora.tables import as_csv, save
from zoe.corpora.sameness import already_in

OLD = 60
OPINIONS = [
    "The soup came cold and nobody at the counter seemed to mind at all",
    "A lovely terrace above the harbour where we stayed until the lamps went out",
    "They lost our booking twice and then blamed the weather for it",
    "My daughter still talks about the lemon cake and the three legged cat",
]


def corpus_of(dialogues, ids=None):
    return zoe.load([dict(zip(HEADER, row, strict=True)) for row in rows_of(dialogues, ids)])


def labelled(*rows):
    return zoe.load([dict(zip(("text", "label", "annotator"), row, strict=False)) for row in rows])


def contents(corpus, ids):
    return sorted(tuple(turn.text for turn in record.turns) for record in corpus.usable() if record.id in ids)


@pytest.mark.parametrize("plans", [100, 10**6])
@pytest.mark.parametrize("is_renumbered", [False, True])
@pytest.mark.parametrize("order", ["as it was", "newest first", "new batch first", "shuffled", "by text"])
def test_an_export_of_all_so_far_holds_the_earlier_one(order, is_renumbered, plans):
    old = talks(OLD, 0, plans)
    both = list(enumerate([*old, *talks(40, 1, plans)], start=1))
    both = {
        "as it was": both,
        "newest first": both[::-1],
        "new batch first": both[OLD:] + both[:OLD],
        "shuffled": random.Random(0).sample(both, len(both)),
        "by text": sorted(both, key=lambda pair: pair[1]),
    }[order]
    ids, dialogues = zip(*both, strict=True)
    later = corpus_of(dialogues, None if is_renumbered else ids)
    found = already_in(corpus_of(old), later)
    assert contents(later, found) == sorted(old)
    if not is_renumbered:
        assert found == {f"d{number}" for number in range(1, OLD + 1)}


@pytest.mark.parametrize("plans", [3, 20, 100, 1000])
@pytest.mark.parametrize("first_id", [1, 1000])
@pytest.mark.parametrize("size", [20, 200])
def test_dialogues_that_are_equal_by_coincidence_are_new(plans, first_id, size):
    later = corpus_of(talks(size, 1, plans), range(first_id, first_id + size))
    assert already_in(corpus_of(talks(OLD, 0, plans)), later) == set()


@pytest.mark.parametrize("plans", [3, 20, 100])
def test_two_batches_that_are_sorted_by_their_text_share_nothing(plans):
    assert already_in(corpus_of(sorted(talks(150, 0, plans))), corpus_of(sorted(talks(150, 1, plans)))) == set()


@pytest.mark.parametrize("ids", [None, range(46, 101)])
def test_exports_that_overlap_by_a_few_days(ids):
    old = talks(OLD, 0, 100)
    later = corpus_of([*old[45:], *talks(40, 1, 100)], ids)
    assert already_in(corpus_of(old), later) == set(list(later.usable_ids())[:15])


def test_one_record_that_is_sent_again_is_known_by_its_id_or_its_wording():
    old = talks(OLD, 0, 100)
    assert already_in(corpus_of(old), corpus_of([*talks(5, 1), old[6]], [*range(100, 105), 7])) == {"d7"}
    earlier = labelled(("Fine", "pos"), *((text, "neg") for text in OPINIONS))
    later = labelled(("Too loud", "neg"), (OPINIONS[2], "neg"), ("Not again", "neg"), ("Fine", "pos"))
    assert already_in(earlier, later) == {"all-2"}


def test_format_encoding_and_white_space_make_no_difference(tmp_path):
    old = [(question, f"Café: {answer}") for question, answer in talks(5, 0)]
    spaced = [[text.replace(" ", "  ").replace("é", "e\u0301") + "\n" for text in texts] for texts in old]
    rows = [(number + "x", speaker.upper(), text) for number, speaker, text in rows_of(spaced)]
    path = save(tmp_path / "export.tsv", as_csv([HEADER, *rows], delimiter="\t").encode("utf-16"))
    assert len(already_in(corpus_of(old), zoe.load(path))) == 5


def test_another_label_or_annotator_makes_another_record():
    earlier = labelled(*((text, "neg", "Ann") for text in OPINIONS))
    assert already_in(earlier, labelled(*((text, "neg", "Bo") for text in OPINIONS))) == set()
    assert already_in(earlier, labelled(*((text, "pos", "Ann") for text in OPINIONS))) == set()
    assert len(already_in(earlier, labelled(*((text, "neg") for text in OPINIONS)))) == 4  # an export without names
