"""Multiple-choice questions with the right answer balanced over the places, and nothing else changed."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from zoe.core.errors import InputError
from zoe.core.progress import counted
from zoe.core.prompted import QUESTIONS, ChoiceQuestion
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.json_file import open_json
from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.column_names import likeliest
from zoe.corpora.mapping.rows import MappedTable
from zoe.corpora.official import mutual
from zoe.corpora.reordering.stored import StoredRows
from zoe.corpora.shapes.choices.keys import AnswerStyle
from zoe.corpora.shapes.choices.layouts import letters
from zoe.corpora.shapes.choices.moving.chats import ChatQuestions
from zoe.corpora.shapes.choices.moving.followers import OptionFollowers
from zoe.corpora.shapes.choices.moving.questions import UNWRITABLE, StoredQuestion, Unwritable
from zoe.corpora.shapes.choices.moving.tables import TableQuestions
from zoe.corpora.shapes.choices.reader import STYLES
from zoe.corpora.views.subjects import SUBJECT
from zoe.corpora.writing.originals import unchanged_source
from zoe.corpora.writing.patched_corpus import Balanced, PatchedCorpus, document_table
from zoe.perturb.balance import balance
from zoe.stats.seeds import derive_seed
from zoe.text.anchors import Anchoring, anchoring

FROZEN = "their options name each other"
NO_ORDER_MENDS = (
    "No order changes an option's length or its words: the longest stays the longest. "
    "To mend that, rewrite the wrong options."
)

_IDS_SHOWN = 3
_COUNTS_SHOWN = ("balanced", "anchored", "anchored_answers", "frozen", "held", "relabelled", "unsorted", "changed")


class _Seat(NamedTuple):
    """All that dealing needs of a question."""

    decks: tuple[Hashable, ...]  # its subject, its file and its split, each for its number of options
    size: int
    answer: int
    fixed: frozenset[int]  # the options that stay


def balance_options(corpus: Corpus, seed: int) -> Balanced:
    if corpus.profile.unit == "candidate" and corpus.format != mutual.FORMAT:
        return balance(corpus, seed)
    stored, questions = _opened(corpus)
    counts, held = Counter[str](), defaultdict[str, list[str]](list)
    random = Random(derive_seed(seed, "options"))

    def in_split() -> Iterator[StoredQuestion]:
        return (question for question in counted(questions, "Repairing") if stored.split in (None, question.row.split))

    seats = _seats(in_split(), stored, counts, held)
    for question, seat, slot in zip(in_split(), seats, _dealt(seats, random), strict=True):
        order = _order(seat, slot, random)
        if order != sorted(order):
            try:
                stored.add(question.changes(order))
            except Unwritable:
                counts.update(held=1, anchored=-1 if seat.fixed else 0)
                counts["anchored_answers" if seat.answer in seat.fixed else "balanced"] -= 1
                held[UNWRITABLE].append(question.row.place)
            else:
                counts.update(changed=1, relabelled=int(question.relabels), unsorted=int(question.is_unsorted))
    patched = stored.patched()
    if isinstance(questions, TableQuestions) and corpus.holds(ChoiceQuestion):
        patched = _with_style(patched, questions.styles)
    return _reported(patched, corpus, counts, held, questions.followers)


def anchors_of(options: Sequence[str]) -> Anchoring:
    """Options that are only their own letters stand for the parts of a picture, and can't move either."""
    if tuple(option.strip("().") for option in options) == letters(len(options)):
        return Anchoring(is_frozen=True)
    return anchoring(options)


def _opened(corpus: Corpus) -> tuple[StoredRows, TableQuestions | ChatQuestions]:
    source = unchanged_source(corpus)
    if QUESTIONS in corpus.profile.also_holds:
        return StoredRows(source, source.tables), ChatQuestions(corpus, source.tables)
    if source.documents:
        tables = [document_table(open_json(member)) for member in source.documents]
        stored = StoredRows(source, [MappedTable(table, {}) for table in tables])
        return stored, TableQuestions([MappedTable(table, mutual.COLUMNS) for table in tables])
    questions = TableQuestions(source.tables)
    if not questions.has_order:
        raise InputError(
            f"{corpus.name} has the right answer and the wrong ones apart, so it has no order to balance. "
            "Shuffle the options when you make the prompts."
        )
    return StoredRows(source, source.tables), questions


def _seats(
    questions: Iterable[StoredQuestion], stored: StoredRows, counts: Counter[str], held: dict[str, list[str]]
) -> list[_Seat]:
    seats: list[_Seat] = []
    shared: dict[_Seat, _Seat] = {}
    subjects: dict[str, str] = {}
    for question in questions:
        row, options = question.row, question.lettering.options
        table, size, anchors = row.source.table, len(options), anchors_of(options)
        is_frozen = anchors.is_frozen
        reason = FROZEN if is_frozen else UNWRITABLE if stored.computed_among(question.cells) else question.held
        if reason:
            held[reason].append(row.place)
            counts["frozen" if is_frozen else "held"] += 1
        else:
            counts["anchored"] += bool(anchors.fixed)
            counts["anchored_answers" if question.answer in anchors.fixed else "balanced"] += 1
        if table.name not in subjects:
            subjects[table.name] = next(iter(likeliest(SUBJECT, table.columns)), "")
        subject = text_of(row.row.cells.get(subjects[table.name])).strip()
        decks = ((row.split, size, table.name, subject), (row.split, size, table.name), (row.split, size))
        seat = _Seat(decks, size, question.answer, frozenset(range(size)) if reason else anchors.fixed)
        seats.append(shared.setdefault(seat, seat))
    return seats


def _dealt(seats: Sequence[_Seat], random: Random) -> list[int]:
    """Each right answer's slot: that which has had fewest in its subject, then in its file, then in its split.

    Those with least choice go first, and the rest make up for them. Their turn is random, so a neighbour tells nothing.
    """
    turns = list(range(len(seats)))
    random.shuffle(turns)
    turns.sort(key=lambda turn: (seats[turn].answer not in seats[turn].fixed, -len(seats[turn].fixed)))
    dealt: dict[Hashable, list[int]] = {}
    slots = [0] * len(seats)
    for turn in turns:
        decks, size, answer, fixed = seats[turn]
        tallies = [dealt.setdefault(deck, [0] * size) for deck in decks]
        free = [answer] if answer in fixed else [slot for slot in range(size) if slot not in fixed]
        slot = slots[turn] = min(free, key=lambda slot: (*(tally[slot] for tally in tallies), random.random()))
        for tally in tallies:
            tally[slot] += 1
    return slots


def _order(seat: _Seat, slot: int, random: Random) -> list[int]:
    """Each slot's new option."""
    placed = {option: option for option in seat.fixed} | {slot: seat.answer}
    others = [option for option in range(seat.size) if option not in seat.fixed and option != seat.answer]
    random.shuffle(others)
    return [placed[place] if place in placed else others.pop() for place in range(seat.size)]


def _with_style(patched: PatchedCorpus, styles: Sequence[AnswerStyle]) -> PatchedCorpus:
    """The copy's answers are meant as the original's were, though they may no longer show it."""
    source = patched.corpus
    role = next((role for role, style in STYLES.items() if {style} == set(styles)), None)
    columns = {mapped.columns.get("answer") for mapped in source.tables}
    if role is None or len(columns) > 1 or not (column := columns.pop()):
        return patched
    tables = [replace(mapped, columns={**mapped.columns, role: column}) for mapped in source.tables]
    hints = replace(source.hints, columns={**source.hints.columns, role: column})
    return replace(patched, corpus=replace(source, tables=tables, hints=hints))


def _reported(
    patched: PatchedCorpus,
    corpus: Corpus,
    counts: Counter[str],
    held: dict[str, list[str]],
    followers: Sequence[OptionFollowers],
) -> Balanced:
    staying = counts["frozen"] + counts["held"]
    others = corpus.source.records - counts["balanced"] - counts["anchored_answers"] - staying
    parts = {
        "Questions whose right answer was spread evenly over the places": counts["balanced"],
        "Whose right answer is one such as “all of the above”, which keeps its place": counts["anchored_answers"],
        "Left as they are, since their options name each other": counts["frozen"],
        "Left as they are for another reason": counts["held"],
        "Other records, copied as they are": max(others, 0),
    }
    sentences = [f"{part}: {count:,}." for number, (part, count) in enumerate(parts.items()) if count or number == 0]
    if counts["relabelled"]:
        sentences.append(f"Letters in a text were relabelled in {counts['relabelled']:,} of all these.")
    undone = [
        f"Questions that stay as they are, since {reason}: {len(places):,}, such as {'; '.join(places[:_IDS_SHOWN])}."
        for reason, places in held.items()
    ]
    if counts["unsorted"]:
        undone.append(
            "Texts that go through the options in their old order, since the entries lean on each other: "
            f"{counts['unsorted']:,}. Their letters are true, but their first entry is still the one that was first."
        )
    if unclear := _names(column for found in followers for column in found.unclear):
        undone.append(
            f"These may depend on the options' order, but ZOE can't tell, so they stay as they are: {unclear}."
        )
    following = _names(column for found in followers for column in found.columns)
    notes = [f"These follow the options: {following}."] if following else []
    limits = {
        "Questions whose right answer is one such as “all of the above”, and stays": counts["anchored_answers"],
        "Questions that were left as they are": staying,
    }
    shown = {name: counts[name] for name in _COUNTS_SHOWN}
    reasons = [NO_ORDER_MENDS, *(f"{limit}: {count:,}." for limit, count in limits.items() if count)]
    return Balanced(patched, shown, " ".join(sentences), [*notes, *undone], reasons, undone)


def _names(columns: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(columns))
