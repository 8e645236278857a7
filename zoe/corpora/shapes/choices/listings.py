"""Options that are written inside a text, as "(A) …", "A. …" or "1) …"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zoe.core.records import Span
from zoe.corpora.shapes.choices.alphabets import CIRCLED, OTHER_LABELS, PLACES, SECOND_LABELS

FINAL_MARKS = tuple(".?!。？！")

_LABEL = (
    rf"(?:[-*•] )?(?:\*\*)?(?P<noun>(?:Option|Choice) )?(?P<opening>[(\[（]?)(?P<label>[A-Za-z{OTHER_LABELS}]|\d\d?)"
    r"(?P<closing>[)\]）][.:]?| \)|[.:](?=[\s*]|[^\x00-\x7f])|(?<=[A-Z])\.(?![A-Z]\.)|[、．：]"
    rf"|(?<![a-zа-я]) [-–—](?= )|(?<=[{CIRCLED}]))(?:\*\*)?[ \t\u3000]*"
)
_MARK = re.compile(rf"(?:(?<![^\s?？。：:）])|(?=[{CIRCLED}])){_LABEL}")
_PREFIX = re.compile(_LABEL)
# Quick to look for, and no listing lacks it.
_SECOND_LABEL = re.compile(rf"[Bb2{SECOND_LABELS}](?:(?<=[{CIRCLED}])|(?<!\w\w)(?:[.):\]）、．：]| [-–—)]))")
_BULLETS = re.compile(r"(?im)\b(?:options|choices) ?:[ \t]*\r?\n((?:[-*•] .+(?:\n|$)){2,})")
_BULLET = re.compile(r"(?m)^[-*•] +(.*\S)")
_HEADING = re.compile(r"(?i)(?:^|(?<=[\s?.]))(?:(?:answer |possible )?(?:options|choices)|选项) ?[:：]$")
_CUE = re.compile(r"(?i)(?:the )?(?:correct )?(?:answer|答案|a)(?: is)? ?[:：]?")
_CUE_IN_THE_LINE = re.compile(
    r"\s+(?:(?:Correct |Final )?[Aa]nswer ?:|答案|The (?:correct )?answer is\W*$|(?:Answer|Respond|Reply) with )"
    r"|(?<=[.?!])\s+(?:Answer|Respond|Reply|Choose|Select|Pick|Please|Think|Let's|Which)\b"
)
_OR = r"(?:or|oder|ou|или|或者?|还是)"
_BETWEEN = re.compile(rf"\s*[,;|，；、](?: ?{_OR}| and| o)?$| {_OR}$")
_BEFORE_THE_LAST = re.compile(rf",? {_OR}$")
_AFTER_COMMAS = re.compile(r" (?:and|und|et|o|y)$")
_BLANK_LINE = re.compile(r"\n\s*\n|\Z")
_LINE_END = re.compile(r"\n|\Z")

Mark = re.Match[str]


class Listing(NamedTuple):
    start: int  # of the first label
    labels: tuple[str, ...]  # none for a list with bullets
    spans: tuple[Span, ...]  # of the options, without their labels

    @property
    def end(self) -> int:
        return self.spans[-1].end

    def options(self, text: str) -> tuple[str, ...]:
        return tuple([text[start:end] for start, end in self.spans])

    def question(self, text: str) -> str:
        """What stands around it, less a heading such as "Options:" and a cue such as "Answer:"."""
        before, after = text[: self.start].strip(), text[self.end :].lstrip("".join(FINAL_MARKS)).strip()
        if before.endswith((":", "：")):
            before = _HEADING.sub("", before).rstrip()
        return f"{before}\n{after}".strip() if after and not _CUE.fullmatch(after) else before


def listing_in(text: str) -> Listing | None:
    """The last one, since worked examples and numbered statements stand before the options."""
    if not _SECOND_LABEL.search(text):
        return _bulleted(text)
    styles: dict[tuple[str, str, str], list[Mark]] = defaultdict(list)
    for mark in _MARK.finditer(text):
        styles[mark["opening"], mark["closing"], _first_of(mark["label"])].append(mark)
    found = [listing for marks in styles.values() if len(marks) > 1 and (listing := _listing_of(text, marks))]
    # Numbered rules may follow the options, and an option may hold a list of its own.
    return max(found, key=_rank, default=None) or _bulleted(text)


def prefixes_of(options: Sequence[str]) -> list[Mark] | None:
    """Where each option starts with its own label, as in "A)21"."""
    marks = []
    for place, option in enumerate(options):
        mark = _PREFIX.match(option)
        if not mark or _place_of(mark) != place or mark.end() == len(option):
            return None
        marks.append(mark)
    return marks


def _rank(listing: Listing) -> tuple[bool, bool, int]:
    return listing.labels[0].isupper(), listing.labels[0].islower(), listing.start


def _first_of(label: str) -> str:
    """Of its alphabet."""
    return PLACES[label][0] if label in PLACES else "1" if label.isdigit() else "A" if label < "a" else "a"


def _place_of(mark: Mark) -> int:
    label = mark["label"]
    if label in PLACES:
        return PLACES[label][1]
    return int(label) - 1 if label.isdigit() else ord(label.upper()) - ord("A")


def _listing_of(text: str, marks: Sequence[Mark]) -> Listing | None:
    at_starts = [mark for mark in marks if not text[text.rfind("\n", 0, mark.start()) + 1 : mark.start()].strip()]
    in_lines, anywhere = _last_run(at_starts), _last_run(marks)
    is_in_lines = bool(in_lines) and len(in_lines) >= len(anywhere)
    run = in_lines if is_in_lines else anywhere
    if not run or _is_doubtful(text, run, at_starts if is_in_lines else marks, is_in_lines=is_in_lines):
        return None
    # In "(B) Free Choice (C) Fate", the word is the option's.
    starts = [mark.end("noun") if mark["noun"] and not run[0]["noun"] else mark.start() for mark in run[1:]]
    spans = [_trimmed(text, mark.end(), start) for mark, start in zip(run, starts, strict=False)]
    has_long_options = any("\n" in text[start:end] for start, end in spans)
    end = next((_BLANK_LINE if has_long_options else _LINE_END).finditer(text, run[-1].end())).start()
    if (has_long_options or not is_in_lines) and (cue := _CUE_IN_THE_LINE.search(text, run[-1].end(), end)):
        end = cue.start()
    spans.append(_trimmed(text, run[-1].end(), end))
    if not is_in_lines or not _BETWEEN.search(text, *spans[-1]):
        spans = list(_without_commas(text, spans))
    if any(start >= end for start, end in spans):
        return None
    return Listing(run[0].start(), tuple([mark["label"] for mark in run]), tuple(spans))


def _last_run(marks: Sequence[Mark]) -> list[Mark]:
    """Of labels that count up from the first."""
    run: list[Mark] = []
    last: list[Mark] = []
    for mark in marks:
        place = _place_of(mark)
        if place == 0:
            run = [mark]
        elif place == len(run):
            run.append(mark)
            last = run
    return last


def _is_doubtful(text: str, run: Sequence[Mark], marks: Sequence[Mark], *, is_in_lines: bool) -> bool:
    """ "A:" and "B:" may be speakers, and in "A. Vitamin B. B. Iron" nothing tells which B is the label."""
    first = marks.index(run[0])
    if run[0]["closing"] in (":", "：") and len(marks) > len(run) and len(run) < 4:
        return True
    if is_in_lines:
        return False
    if run[0]["closing"].endswith(("-", "–", "—")) and not _is_a_list_with_dashes(text, run):
        return True
    line_end = next(_LINE_END.finditer(text, run[-1].end())).start()
    inside = [mark for mark in marks[first:] if mark.start() < line_end and _place_of(mark) <= len(run)]
    follows_a_sentence = text[: run[0].start()].rstrip().endswith(("?", ":", ".", "？", "：", "。"))
    return len(inside) > len(run) or (first > 0 and _place_of(marks[first - 1]) == 0 and not follows_a_sentence)


def _is_a_list_with_dashes(text: str, run: Sequence[Mark]) -> bool:
    """Inside a line, "A - 3" is mostly a difference."""
    return len(run) > 2 and run[0]["label"].isupper() and text[: run[0].start()].rstrip().endswith(("?", ":"))


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return Span(end - len(piece.lstrip()), start + len(piece.rstrip()))


def _without_commas(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    """Those of a sentence such as "Is it (a) red, (b) green or (c) blue?" stay where they are."""
    commas = [_BETWEEN.search(text, *span) for span in spans[:-1]]
    if len(commas) > 1 and all(commas[:-1]):
        commas[-1] = commas[-1] or _AFTER_COMMAS.search(text, *spans[-2])
    if not all(commas):
        commas = [*(None for _ in spans[2:]), _BEFORE_THE_LAST.search(text, *spans[-2])]
    for span, comma in zip(spans, commas, strict=False):
        yield Span(span.start, comma.start()) if comma else span
    start, end = spans[-1]
    has_mark = any(commas) and text.endswith(FINAL_MARKS, start, end)
    yield Span(start, end - 1 if has_mark else end)


def _bulleted(text: str) -> Listing | None:
    found = list(_BULLETS.finditer(text)) if "\n- " in text or "\n* " in text or "\n• " in text else []
    spans = tuple(Span(*item.span(1)) for item in _BULLET.finditer(text, *found[-1].span(1))) if found else ()
    return Listing(found[-1].start(1), (), spans) if len(spans) > 1 else None
