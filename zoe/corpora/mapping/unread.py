"""What a file is plainly for, though no record holds it. No audit has seen that, so it rules out an all-clear."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from statistics import median

from zoe.core.errors import InputError
from zoe.corpora.documents.passage_lists import passage_text
from zoe.corpora.files.table import SourceTable, text_of
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.column_names import likeliest, plain_name, says_when
from zoe.corpora.mapping.rows import MappedTable, as_list, as_text
from zoe.corpora.reading import Hints, Reading
from zoe.text.words import words

OPTIONS = "its options"
PREFERENCES = "its chosen and rejected responses"


_OPTION_LIST = re.compile(
    r"(?:question\.|answer|mc|multiple)?(?:options|choices|endings|alternatives|distractors)(?:\.\w+)?"
    r"|(?:incorrect|wrong)answers|mc\dtargets\.\w+"
)
_OTHER_ANSWERS = re.compile(r"answer|alias|reference|label")
_ENUMERATED = re.compile(r"(.*?)\.?([a-h]|\d\d?)")
_OPTION_STEM = re.compile(r"|op|opt|sol|ans|.*(?:option|choice|ending|distractor|alternative|answer)")
_RESPONSE_STEM = re.compile(r".*(?:response|output|completion|conversation|summary|generation|humanref)")
_PREFERRED = re.compile(r"(?:^|[^a-z])(?:chosen|rejected|(?:non.?|dis)?preferred.(?:output|response)|winner|loser)")
_LETTER = re.compile(r"\W*[A-Ha-h]\W*")
_AFTER_A_LABEL = r"""[ '"]?[.):\]）．、]"""
_LETTERED = re.compile("(?s)" + ".{1,600}?".join(rf"(?<!\w){label}{_AFTER_A_LABEL}" for label in "ABC"))
_TWO_OR_MORE = re.compile(r"(?is)(?<!\w)(?:a[.):\]].{1,600}?(?<!\w)b|1[.):\]].{1,600}?(?<!\w)2)[.):\]]")
_ROMAN = r"[ivx]{1,4}|[IVX]{1,4}"
_KEY = re.compile(rf"\W*(?:[A-Ha-h\d]|(?![\x00-\x7f])\w|[Ⓐ-ⓩ]|{_ROMAN})\W*")
# Three lines in a row, each with another label. Where the answer is a label too, any alphabet and any mark will do.
_THREE_LINES = r"(?m)^\W?({0}){1}.*\n\s*+\W?(?!\1{1})({0}){1}.*\n\s*+\W?(?!(?:\1|\2){1})(?:{0}){1}"
_LETTERED_LINES = re.compile(_THREE_LINES.format(r"[^\W\d_a-z①-⑳一二三]", r"(?:[.)）、．]| [-–—] )"))
_LABELLED_LINES = re.compile(_THREE_LINES.format(rf"\w|[Ⓐ-ⓩ]|{_ROMAN}", r"(?:[^\w'’\n]|(?<=[①-⑳]))"))
_OPTIONS_HEADING = re.compile(r"(?i)\b(?:options|choices) ?:")
_LARGE_SHARE = 0.2
_MOST_TRIED = 30


def unread_in(tables: Sequence[MappedTable], reading: Reading, hints: Hints) -> list[str]:
    return [phrase for source in tables for phrase in unread_columns(source)]


def large_parts(left_out: Sequence[SourceTable], read: Iterable[int]) -> tuple[str, ...]:
    """The tables that were left out, if they hold much of the text. `read` is the size of the rest, piece by piece."""
    sizes = {table.name: sum(prose_sizes([table])) for table in left_out}
    total = lost = sum(sizes.values())
    for size in read if lost else ():
        total += size
        if lost <= _LARGE_SHARE * total:
            return ()
    return tuple(name for name, size in sizes.items() if size and size >= lost / len(sizes) / 2)


def prose_sizes(tables: Iterable[SourceTable]) -> Iterator[int]:
    """The characters of running text in each row. A list of users or of ids has none."""
    for table in tables:
        with suppress(InputError):  # a broken table counts as far as it goes
            for row in table.read():
                texts = map(text_of, row.cells.values())
                yield sum(len(text) for text in texts if sum(map(str.isalpha, words(text[:80]))) > 2)


def unread_columns(source: MappedTable) -> Iterator[str]:
    clues, columns = Clues(source.table), source.columns
    free = [column for column in source.free if clues.cells(column) and not says_when(column)]
    answer = columns.get("label") or columns.get("target") or ""
    stems = _enumerated(source.table.columns)
    compared = any(_RESPONSE_STEM.fullmatch(stem) and clues.is_prose(names[0]) for stem, names in stems.items())
    preferred = [name for name in source.table.columns if _PREFERRED.search(name.casefold())]
    if compared:
        yield "the responses that it compares"
    elif len(preferred) > 1 or any(is_long(clues, name) for name in preferred):
        yield PREFERENCES
    elif "speaker" not in columns and (  # a chat log's options are a bot's buttons
        _has_options(clues, free, answer) or _has_options_in_its_text(clues, source, answer)
    ):
        yield OPTIONS
    passages = plain_name(columns.get("passages", ""))
    if _OPTION_LIST.fullmatch(passages) and passages not in ("options", "choices"):  # those are read as candidates
        yield "the length and wording of its options"
    if ("document" in columns and "rank" in map(plain_name, free)) or _has_a_row_a_passage(clues, columns):
        yield "the ranks of its passages"
    elif beside := _passage_columns(clues, columns, free):
        yield f"the passages in {', '.join(map(repr, beside))}"


def _enumerated(columns: Iterable[str]) -> dict[str, list[str]]:
    """Sets of columns such as `option_a` and `option_b`, by their stem."""
    sets: dict[str, list[str]] = {}
    for column in columns:
        if match := _ENUMERATED.fullmatch(re.sub(r"(?<=response)[jk]$", "a", plain_name(column))):
            sets.setdefault(match[1], []).append(column)
    return {stem: names for stem, names in sets.items() if len(names) > 1}


def _has_options(clues: Clues, free: Sequence[str], answer: str) -> bool:
    for column in free:
        is_listed = are_many(len(as_list(cell) or ()) > 1 for cell in clues.cells(column))
        if _OPTION_LIST.fullmatch(plain_name(column)) or (is_listed and _picks_from(clues, answer, column)):
            return True
    plain = set(map(plain_name, clues.table.columns))
    if plain & {"option", "choice"} and plain & {"iscorrect", "correct"}:  # a row for each option
        return True
    answers = set(clues.texts(answer))
    for stem, names in _enumerated(free).items():
        is_varied = all(len(set(clues.texts(name))) > 2 * len(answers) for name in names)
        if (_OPTION_STEM.fullmatch(stem) and (stem or not names[0].isdigit())) or (
            is_varied and _count_off(answers, len(names))
        ):
            return True
    # Under any names: the answer is a letter, or now one column's text and now another's.
    if len(answers) > 1 and all(map(_LETTER.fullmatch, answers)):
        return sum(len(set(clues.texts(name))) > len(answers) for name in free) >= max(3, len(answers))
    rows = [{name: text_of(row.cells.get(name)) for name in (*free, answer)} for row in clues.table.sample]
    matches = [[name for name in free if cells[name] == cells[answer]] for cells in rows if cells[answer]]
    picked = Counter(names[0] for names in matches if len(names) == 1)
    return len(picked) > 1 and picked.total() > 0.8 * len(rows)


def _picks_from(clues: Clues, answer: str, column: str) -> bool:
    """Whether the answers are texts in a list, or letters or numbers that count off its texts."""
    lists = [list(map(text_of, as_list(row.cells.get(column)) or ())) for row in clues.table.sample]
    given = [text_of(row.cells.get(answer)).strip() for row in clues.table.sample]
    is_varied = 2 * len(set(map(tuple, lists))) > len(lists)
    if not is_varied or len(set(map(len, lists))) > 3:
        return False
    among = sum(text in items for text, items in zip(given, lists, strict=True))
    if among > 0.8 * len(lists):
        return not _OTHER_ANSWERS.search(plain_name(column))
    return _count_off(set(given) - {""}, max(map(len, lists)))


def _count_off(answers: set[str], options: int) -> bool:
    """Ratings and classes are numbers too, so numbers must be as many as the options."""
    return are_keys(answers) and (len(answers) == options or all(map(_LETTER.fullmatch, answers)))


def _has_options_in_its_text(clues: Clues, source: MappedTable, answer: str) -> bool:
    is_key = are_keys(set(clues.texts(answer)))
    roles = ("text", "text_pair", "question", "document") if is_key else ("text", "text_pair", "question")
    columns = [source.columns[role] for role in roles if role in source.columns]
    return any(are_many(lists_options(text, is_key) for text in clues.texts(column)) for column in columns)


def lists_options(text: str, is_answered_by_key: bool) -> bool:
    patterns = (
        _LETTERED,
        _OPTIONS_HEADING,
        _LETTERED_LINES,
        *((_TWO_OR_MORE, _LABELLED_LINES) if is_answered_by_key else ()),
    )
    return any(pattern.search(text) for pattern in patterns)


def may_hold_options(clues: Clues) -> bool:
    """Of a table that is refused, so that nothing says which column is the answer."""
    columns = [column for column in clues.table.columns[:_MOST_TRIED] if clues.cells(column)]
    keys = [column for column in columns if are_keys(set(clues.texts(column)))]
    return any(_has_options(clues, [name for name in columns if name != key], key) for key in ("", *keys))


def is_long(clues: Clues, column: str) -> bool:
    return are_many(sum(map(str.isalpha, words(text[:200]))) > 2 for text in clues.texts(column))


def are_keys(answers: set[str]) -> bool:
    return bool(answers) and all(map(_KEY.fullmatch, answers))


def are_many(findings: Iterable[bool]) -> bool:
    return most(list(findings), _LARGE_SHARE)


def _has_a_row_a_passage(clues: Clues, columns: Mapping[str, str]) -> bool:
    """Questions return with other texts, and without other answers. One that is put to many documents has many."""
    if "document" in columns:
        question, text, fewest = columns.get("question"), columns["document"], 2
    else:  # QNLI has two sentences for a question, in no order
        question, text, fewest = columns.get("text"), columns.get("text_pair", ""), 3
        if not (question and (likeliest("question", [question]) or clues.holds_questions(question))):
            question, text = next(iter(likeliest("question", clues.table.columns)), None), columns.get("text", "")
    if not question or not text or "speaker" in columns:
        return False
    asked: dict[str, dict[str, str]] = defaultdict(dict)
    for row in clues.table.sample:
        answer = as_text(row.cells.get(columns.get("target", ""))).strip()
        asked[as_text(row.cells.get(question))][as_text(row.cells.get(text))] = answer
    lists = [list(answers.values()) for answers in asked.values() if len(answers) >= fewest]
    lists = [answers for answers in lists if len(set(answers) - {""}) < 2 or 2 * answers.count("") >= len(answers)]
    return len(lists) > 1 and sum(map(len, lists)) > _LARGE_SHARE * len(clues.table.sample)


def _passage_columns(clues: Clues, columns: Mapping[str, str], free: Sequence[str]) -> list[str]:
    """Those beside a question's document with more texts like it, or with a list of texts that it was taken from."""
    if not columns.keys() >= {"document", "question"} or not clues.cells(columns["document"]):
        return []
    if listed := [name for name in free if _lists_passages(clues, columns, name)]:
        return listed
    length = median(map(len, clues.texts(columns["document"])))
    prose = [name for name in free if clues.is_prose(name)]
    alike = [name for name in prose if 2 / 3 < median(map(len, clues.texts(name))) / length < 3 / 2]
    numbered = [name for name in prose if _stem(name) == _stem(columns["document"])]
    return numbered or (alike if len(alike) > 1 else [])


def _stem(column: str) -> str:
    return re.sub(r"[\W\d]+", "", plain_name(column))


def _lists_passages(clues: Clues, columns: Mapping[str, str], column: str) -> bool:
    """Not so a list of the document's own sentences, of other answers or of earlier turns."""
    found = 0
    for row in clues.table.sample:
        texts = [passage_text(item).strip() for item in as_list(row.cells.get(column)) or ()]
        document, answer = (as_text(row.cells.get(columns.get(role, ""))).strip() for role in ("document", "target"))
        holds_gold = any(
            (document and document in text) or (answer and answer in text and 2 * len(text) > len(document))
            for text in texts
        )
        found += holds_gold and any(2 * len(text) > len(document) and text not in document for text in texts)
    return found > _LARGE_SHARE * len(clues.table.sample) and any(
        len(as_list(cell) or ()) > 1 for cell in clues.cells(column)
    )
