"""The names that people give the columns of a question's options and of its answer."""

import re
from collections import defaultdict
from collections.abc import Iterable
from string import ascii_lowercase

from zoe.corpora.mapping.column_names import plain_name

_OPTION = r"(?:answer|mc|response)?(?:option|choice|alternative|ending)|opci[oó]n|alternativa|选项"
_WRONG = r"distractor|(?:incorrect|wrong|false)(?:answer|option|choice)?"
_WITHIN = r"(?:.*\.)?"

# A column with all the options, the likeliest first.
LISTS = (
    re.compile(
        rf"{_WITHIN}(?:(?:question|multiple|possible|all)?(?:{_OPTION})(?:s|es|s?list|s?texts|stext)"
        r"|multiplechoicetargets|targetscores|mc1targets|optionen|choix|possibleanswers)(?:\.(?:texts?|choices|options))?"
    ),
    re.compile(rf"{_WITHIN}mc\dtargets(?:\.choices)?"),
    re.compile(rf"{_WITHIN}(?:{_WRONG})s"),
    re.compile(rf"{_WITHIN}(?:answers|antworten|respuestas|réponses)"),
)
# What stands before the letter or number in the name of one option's column.
STEMS = (
    re.compile(rf"{_WITHIN}(?:(?:{_OPTION})s?|op|opt|sol|solution|hyp|mcanswer|)"),
    re.compile(rf"{_WITHIN}(?:{_WRONG})"),
    re.compile(rf"{_WITHIN}(?:answers?|ans|antwort)"),
)
ANSWERS = re.compile(
    rf"{_WITHIN}(?:(?:correct|right|gold|true|best)(?:answer|option|choice|ending)?|answers?|ans|labels?|targets?|key"
    r"|solution|cop|ra|groundtruth|gt|multiplechoicescores|答案|respuesta|réponse|antwort|lösung)"
    r"(?:key|index|idx|id|letter|label|num|number|no|text|position)?"
)
REPLIES = re.compile(rf"{_WITHIN}(?:output|response|completion)")

_REMARK = re.compile(r"\(s\)| +[-–] .*[^\W\d]{3}.*| *\(.*[^\W\d]{3}.*\)$")
_SAYS_RIGHT = re.compile(r"(?<!in)corr[eé][ct]|(?<![a-z])right|richtig|正确|正解|정답|правильн|верн")
_SAYS_ANOTHER_LETTER = re.compile(
    r"pred|model|guess|student|user|select|chosen|given|grade|level|diffic|version|form|group|section|set|part|type|class"
    r"|categ|cefr|nivel|niveau|grup"
)
_IS_WRONG = re.compile(rf"{_WITHIN}(?:{_WRONG})(?:s|[a-j]|\d+)?")
_MAY_BE_REFERENCES = re.compile(rf"{_WITHIN}(?:answers?|ans|solution)\.?(?:[a-j]|\d+)?")
_COUNTED = re.compile(r"(.*?)\(?([a-z]|\d\d?)\)?(?:\.?text)?")
_COUNTED_FIRST = re.compile(r"([A-Za-z]|\d\d?)[_ .](.+)")


def without_remark(column: str) -> str:
    """As in "Answer 1 - max 75 characters" and "Question (required)"."""
    return _REMARK.sub("", column)


def says_answer(column: str) -> bool:
    return any(pattern.fullmatch(plain_name(without_remark(column))) for pattern in (ANSWERS, REPLIES))


def says_right(column: str) -> bool:
    return bool(_SAYS_RIGHT.search(column.casefold()))


def says_another_letter(column: str) -> bool:
    """A prediction and a grade are letters too."""
    return bool(_SAYS_ANOTHER_LETTER.search(plain_name(column)))


def are_wrong_answers(column: str) -> bool:
    return bool(_IS_WRONG.fullmatch(plain_name(column)))


def may_be_references(column: str) -> bool:
    """Under `answers` stand options, or all the answers that count as right."""
    return bool(_MAY_BE_REFERENCES.fullmatch(plain_name(without_remark(column))))


def counted(column: str) -> tuple[str, str] | None:
    """The stem, and the letter or number, of a name such as `option_b` or `B_score`."""
    column = without_remark(column)
    if match := _COUNTED_FIRST.fullmatch(column):
        return plain_name(match[2]), match[1].lower()
    match = _COUNTED.fullmatch(plain_name(column))
    return (match[1], match[2]) if match else None


def counted_sets(columns: Iterable[str]) -> dict[str, list[str]]:
    """Two or more columns that count up from A, 0 or 1, by their stem."""
    by_stem: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        if parts := counted(column):
            by_stem[parts[0]].setdefault(parts[1], column)
    sets = {}
    for stem, named in by_stem.items():
        numbers = map(str, range(0 if "0" in named else 1, 100))
        found = []
        for mark in ascii_lowercase if "a" in named else numbers:
            if mark not in named:
                break
            found.append(named[mark])
        if len(found) > 1:
            sets[stem] = found
    return sets
