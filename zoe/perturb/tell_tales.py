"""What makes moving the units a sham: text that tells where a unit stood, or a citation that doesn't follow it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import regex

from zoe.core.records import ORDINALS, GroundedExample
from zoe.stats.proportions import binomial_tail
from zoe.text.metrics import contains_words
from zoe.text.words import WORD, words

_SAMPLE = 200
_SURE = 0.8
_LUCK = 1e-5
_HEAD, _TAIL = 300, 100  # characters of a passage that are searched
_SENTENCE_LABELS = re.compile(r"^<[^>]+>|^.{0,24}(?:[\])】：|]|:(?=\s))|[\[(【][^\[(【]{1,12}[\])】]\W?$")
_NUMBER = re.compile(r"(?:([^\W\d]+)\W{0,4}?)?(\d+\.\d+(?![.\d])|\d+(?:[-:./T]\d+| \d+(?=:))*)")
_TOKEN = regex.compile(rf"{WORD.pattern}|[*#+★☆]+|\S", regex.V1)
_RUN_OF_WORDS = regex.compile(r"\w+(?:[ '’-]\w+)*")
_SMALL_NUMBER = re.compile(r"(?<![\d.,])\d{1,2}(?![.,]?\d)")
_LETTER = re.compile(r"(?<![\w.-])[A-H](?![\w'’-]| (?!because\b|is\b)[a-z])")
_LIST_NUMBER = re.compile(r"(?m)^\W*\d+[.)] ")
_FIRST = re.compile(
    r"(?i)\b(?:first|top|erste[mnrs]?|premi(?:er|ère)|prim(?:er[oa]?|eir[oa]|[oa])|eerste|pierwsz\w+|перв\w+)\b(?!,)"
    r"|第一|最初の|첫 ?번째|الأول|पहल[ाेी]"
)
_LATER = re.compile(rf"\b(?:{'|'.join(ORDINALS[1:])})\b(?!,)")

_Wording = tuple[str, str]  # the tokens before and after a number


def tell_tale(examples: Sequence[GroundedExample], unit: str) -> str | None:
    """What moves with a unit and still tells its slot, so that a model can go by that wherever the unit stands."""
    sample = examples[:: len(examples) // _SAMPLE + 1]
    asked = {_texts_that_move(example): example.question for example in sample}
    lists = [[_edges(text, unit) for text in texts] for texts in asked if len(texts) > 1]
    told = _telling_words(asked, unit)
    # Many texts open in a way of their own, as news does with a dateline. Labels tell several slots.
    if len({slot for slot in told if slot >= 0}) > 1 or (told and unit != "sentence"):
        slot, text = next(iter(told.items()))
        where = f"the last {unit}" if slot < 0 else f"{unit} {slot + 1}"
        return f"The text “{text}” marks {where}, and moves with it"
    if number := _telling_number(lists):
        return f"A number, as in “{number}”, gives the {unit}s' order, and moves with them"
    return None


def _texts_that_move(example: GroundedExample) -> tuple[str, ...]:
    return tuple(text for unit, text in enumerate(example.moving_texts) if text and unit not in example.fixed_units)


def stray_citation(examples: Sequence[GroundedExample], unit: str) -> str | None:
    """Where answers or questions seem to name their evidence's slot in a way that doesn't change when it moves."""
    if unit == "sentence":
        return None
    sample = examples[:: len(examples) // _SAMPLE + 1]
    if answer := _answer_of_a_slot(sample):
        return f"The answer “{answer}” seems to name the evidence's slot, and can't follow it when it moves"
    # By the wording around the number: the examples that have it, and a quote from each in which it names the evidence.
    uses: Counter[_Wording] = Counter()
    fitting: dict[tuple[_Wording, int], list[str]] = defaultdict(list)
    for example in sample:
        for wording, mentions in _slots_named(example).items():
            uses[wording] += 1
            for first in (1, 0):
                if all(number - first in example.evidence_units for number, _ in mentions):
                    fitting[wording, first].append(mentions[0][1])
    for (wording, _), quotes in fitting.items():
        if len(quotes) >= max(3, len(sample) / 10, _SURE * uses[wording]):
            return f"Wording such as “{quotes[0]}” seems to name the evidence's slot, and can't follow it when it moves"
    return None


def _answer_of_a_slot(examples: Sequence[GroundedExample]) -> str | None:
    """In any wording or language: one answer for nearly all evidence in a slot, and for hardly any other."""
    fixed = [(example.target, example.evidence_unit) for example in examples if not example.citing]
    of_answer, of_slot = Counter(answer for answer, _ in fixed), Counter(slot for _, slot in fixed)
    for (answer, slot), count in Counter(fixed).most_common():
        if count >= max(3, len(examples) / 10, _SURE * of_answer[answer], _SURE * of_slot[slot]):
            return answer
    return None


def _edges(text: str, unit: str) -> str:
    """Its start and end, without the body of its longest run of words: that is what a model should read."""
    if unit == "sentence":  # in a text, the words themselves have an order
        return " … ".join(_SENTENCE_LABELS.findall(text))
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]} … {text[-_TAIL:]}"
    body = max(_RUN_OF_WORDS.finditer(text), key=lambda run: len(run[0]), default=None)
    tokens = list(WORD.finditer(text, *body.span())) if body else []
    if body and len(tokens) > 1:
        opening = tokens[min(2, len(tokens) // 6)].end()
        text = f"{text[:opening]} … {text[tokens[-1].start() if body.end() == len(text) else body.end() :]}"
    return text


def _telling_words(asked: Mapping[tuple[str, ...], str], unit: str) -> dict[int, str]:
    """By slot, or -1 for the last: words that most of its units have, and few others. Each list has its question."""
    slots_with: dict[str, Counter[int]] = defaultdict(Counter)
    units_with: Counter[str] = Counter()
    sizes: Counter[int] = Counter()
    # A unit that many lists share counts once in each slot.
    placed = {
        (text, slot, slot == len(texts) - 1): question
        for texts, question in asked.items()
        for slot, text in enumerate(texts)
    }
    for (text, slot, is_last), question in placed.items():
        slots = (slot, -1) if is_last else (slot,)
        sizes.update(slots)
        wanted = set(words(question))
        for phrase in _phrases(_edges(text, unit)):
            units_with[phrase] += 1
            if not (said := words(phrase)) or not wanted.issuperset(said):  # finding those is the task
                slots_with[phrase].update(slots)
    told: dict[int, str] = {}
    for phrase, counts in slots_with.items():
        if (count := units_with[phrase]) < sizes[0] / 4:
            continue
        slot, hits = counts.most_common(1)[0]
        is_telling = hits >= max(sizes[slot] / 2, _SURE * count)
        if is_telling and binomial_tail(hits, count, sizes[slot] / len(placed)) < _LUCK:
            told.setdefault(slot, phrase)
    return dict(sorted(told.items(), key=lambda item: (item[0] < 0, item[0])))


def _phrases(text: str) -> list[str]:
    """Runs of up to three tokens, since a number is a label only with what stands before it: "Rank: 1"."""
    tokens = list(_TOKEN.finditer(text))
    runs = [
        text[first.start() : last.end()]
        for size in (3, 2, 1)
        for first, last in zip(tokens, tokens[size - 1 :], strict=False)
    ]
    ends = [f"{tokens[0][0]} …", f"… {tokens[-1][0]}"] if tokens else []
    return list(dict.fromkeys([*(run for run in runs if "…" not in run), *ends]))


def _telling_number(lists: Sequence[Sequence[str]]) -> str | None:
    """A number that every unit has, and that is nearly always highest, or lowest, at one end of the list."""
    chances: dict[str, list[float]] = defaultdict(list)
    hits: dict[tuple[str, int, bool], list[str]] = defaultdict(list)
    for texts in lists:
        numbers = [_numbers(text) for text in texts]
        for key in [key for key in numbers[0] if all(key in of_unit for of_unit in numbers)]:
            values = [tuple(map(float, re.findall(r"^\d+\.\d+$|\d+", of_unit[key][2]))) for of_unit in numbers]
            chances[key].append(1 / len(texts))
            for end, extreme in ((0, max), (0, min), (-1, max), (-1, min)):
                if values[end] == extreme(values) and values.count(values[end]) == 1:
                    hits[key, end, extreme is max].append(numbers[end][key][0])
    for (key, _, _), quotes in hits.items():
        trials = len(chances[key])
        is_telling = len(quotes) >= max(len(lists) / 2, _SURE * trials)
        if is_telling and binomial_tail(len(quotes), trials, sum(chances[key]) / trials) < _LUCK:
            return quotes[0]
    return None


def _numbers(text: str) -> dict[str, re.Match[str]]:
    """By the word before each, and the first and the last that are no part of a name."""
    found = list(_NUMBER.finditer(text))
    by_word = {number[1]: number for number in reversed(found) if number[1]}
    apart = [number for number in found if number.end(1) != number.start(2)]
    return {**by_word, "the first": apart[0], "the last": apart[-1]} if apart else by_word


def _slots_named(example: GroundedExample) -> dict[_Wording, list[tuple[int, str]]]:
    """Small numbers, ordinals and letters of the question and the target that aren't from the evidence, with quotes."""
    pieces = next((pieces for pieces in example.citing if example.written(pieces) == example.target), (example.target,))
    answer = _LIST_NUMBER.sub("", "…".join(piece for piece in pieces if isinstance(piece, str)))
    said, texts = f"{example.question} … {answer}", example.moving_texts
    known = words(" ".join(texts[unit] for unit in example.evidence_units))
    named = [(int(match[0]), match) for match in _SMALL_NUMBER.finditer(said)]
    named += [(1, match) for match in _FIRST.finditer(said)]
    named += [(ORDINALS.index(match[0]) + 1, match) for match in _LATER.finditer(said)]
    named += [(ord(match[0]) - ord("A") + 1, match) for match in _LETTER.finditer(said)]
    mentions = defaultdict(list)
    for number, match in named:
        if number <= len(texts) and not contains_words(known, words(match[0])):
            before, after = said[max(0, match.start() - 15) : match.start()], said[match.end() : match.end() + 15]
            wording = "".join(_TOKEN.findall(before)[-1:]), "".join(_TOKEN.findall(after)[:1])
            mentions[wording].append(
                (number, f"{before.rpartition('…')[2]}{match[0]}{after.partition('…')[0]}".strip())
            )
    return mentions
