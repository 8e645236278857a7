"""Orders that running prose sets: `Ask for the date, then the time, and finally the venue`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from zoe.text.forms import base_as

_MOST_SENTENCES_BETWEEN = 2
_LONGEST_SENTENCE = 2000  # characters

_TASK_VERBS = (
    "ask|check|collect|confirm|cover|discuss|elicit|enquire|establish|explain|find out|gather|get|give|greet|inquire|"
    "mention|note|obtain|offer|request|say|suggest|take|talk|tell|thank|verify"
)
_TASK = rf"(?:{_TASK_VERBS})\b"
_TASK_ING = rf"(?:{_TASK_VERBS.replace('e|', 'e?|').replace('find out', 'find')})t?ing\b"
_DETERMINER = r"(?:the|an?|their|his|her|your|its|any|which|what|when|where|who|how|whether)\b"
_PRONOUN = r"(?:i|we|you|they|he|she|them|it)\b"
_SUBJECT = r"(?:please|always|(?:you|the \w+|\w+s) (?:should|must|will|needs? to|ha(?:ve|s) to))"
_TIME = (
    r"(?:time|day|week|weekend|month|year|morning|evening|night|noon|end|start|beginning|deadline|call|chat|"
    r"conversation|dialogue|session|task|show|break)\b"
)

_OPENER = r"first(?:ly| of all)?|to (?:begin|start)(?: with)?(?=,)|(?:start|begin|open)(?: off)? (?:by|with)"
_CLOSER = r"finally|lastly|last(?: of all)?|(?:end|finish|close|conclude)(?: off)? (?:by|with)"
_LINK = (
    r"(?:only )?then|next|(?:second|third|fourth|fifth)(?:ly)?|after(?:wards?| (?:that|this|which)(?! "
    rf"{_TIME}))|following that|followed by|subsequently|once (?:that|this) is done"
)
_CUE = rf"(?:(?P<opener>{_OPENER})|(?P<closer>{_CLOSER})|{_LINK})(?![\w-])"
_LEADING = re.compile(rf"(?i)(?:and |{_SUBJECT} )?{_CUE}")
_INNER = re.compile(rf"(?i)(?P<pause>(?:[,;:]| [-–—]|—)(?: ?and)? ?| and | )\b{_CUE}")
_TRAILING = re.compile(r"(?i)(?<!\bat)(?<!\bthe)(?: comes?)? (?:(?P<opener>first)|(?P<closer>last)|second|next)\W*$")
# These words are adjectives too, as in `first name` and `next week`.
_AMBIGUOUS = re.compile(r"(?i)(?:first|second|third|fourth|fifth|next|last)$")
_CLAUSE = re.compile(rf"(?i)\s*[,:]| (?:{_TASK}|{_DETERMINER}|{_PRONOUN}|please\b|comes?\b)")
_VERB_AND_OBJECT = re.compile(rf"(?i) (?!{_TIME})(\w+) (?:{_DETERMINER}|them\b|it\b|about\b|out\b|on\b|if\b)")
# As in `You can then leave`, where `then` parts no steps.
_BEFORE_AN_ADVERB = re.compile(rf"(?i)the \w+|.*\b(?:{_SUBJECT}|you|they|we|can|may|will|is|are)")
_INDIRECT_QUESTION = re.compile(r"(?i)\b(?:who|what|which|whether|if|when|where|how)\b")
_NOT_A_LINK = re.compile(r"(?i)\b(?:by|until|till|since|back|just|even|now|there|if|before|from)$")
_CONDITION = re.compile(r"(?i)\b(?:if|when|whenever|unless|in case|as soon as)\b[^,;]*$|^(?:if|when|unless|should)\b")
_QUESTION_WORD = re.compile(rf"(?i)\b{_TASK}(?: \w+){{0,2}} (?:if|when)\b")
_NARRATIVE = re.compile(r"(?i)(?:i|we|they|he|she|it|(?:the|our|this) \w+) (?:\w+ly )?(\w+)")
_COMMAND = re.compile(rf"(?i)(?:{_SUBJECT} |you )(?!not\b|never\b)|(?:the \w+ )?(?:{_TASK_VERBS})s?\b")
_STEM = re.compile(rf"(?i)(?:.* )?(?:{_TASK_VERBS})s?\b(?: (?:\w+ ){{0,2}}?(?:for|about))?(?= {_DETERMINER})")

_DOING = rf"(?:{_TASK_ING}|you {_TASK})"
_ASKING = rf"(?:{_SUBJECT} )?{_TASK}"
_THING = rf"(?:the|their) (?!(?:end|start|beginning|deadline|show|break)\b)(?!(?!time){_TIME})\w+(?: \w+)?"
# Two steps in one sentence, whose groups are named in the order that it sets.
_PAIRS = [
    re.compile(rf"(?i){pattern}\W*$")
    for pattern in (
        rf"(?P<first>{_ASKING}.+?),? before (?P<second>{_DOING}.+?)",
        rf"(?P<first>{_ASKING} (?:for|about) .+?),? before (?P<second>{_THING})",
        rf"(?P<second>{_ASKING}.+?),? (?:only )?after (?P<first>{_DOING}.+?)",
        rf"(?P<second>{_ASKING} (?:for|about) .+?),? (?:only )?after (?P<first>{_THING})",
        rf"before (?P<second>{_DOING}[^,]+), (?P<first>{_ASKING}.+?)",
        rf"(?:after|once) (?P<first>(?:{_DOING}|you(?: have|['’]ve| know) )[^,]+), (?P<second>{_ASKING}.+?)",
    )
]
_IN_ORDER = re.compile(r"(?i),? ?\bin (?:this|that|the following) order\b(?P<colon>:)?")
_AND = re.compile(r"[,;] (?:and )?(?:then )?| and (?:then )?")
_NUMBER = re.compile(r"(?<!\S)\(?(\d{1,2})\) ")


@dataclass
class _Order:
    steps: list[str] = field(default_factory=list)
    cues: int = 0
    has_opener: bool = False
    has_closer: bool = False
    follows_on: bool = False  # it starts with `then` or the like

    def note(self, cue: re.Match[str]) -> None:
        self.cues += 1
        self.has_closer = self.has_closer or bool(cue["closer"])

    def extend(self, later: "_Order") -> None:
        self.steps += later.steps
        self.cues += later.cues
        self.has_closer = later.has_closer

    @property
    def is_asked_for(self) -> bool:
        """A story sets no order, and neither does one `then` outside an instruction."""
        if len(self.steps) < 2 or any(map(_is_narrative, self.steps)):
            return False
        return self.cues > 1 or (self.cues == 1 and _is_instruction(self.steps[0]))


def orders_in(sentences: Iterable[str]) -> list[list[str]]:
    """The steps of each order, without the words that join them, so that they can be given in any other."""
    orders: list[_Order] = []
    between: list[str] = []  # the sentences since the last step
    for sentence in sentences:
        found = _order_of(sentence) if len(sentence) <= _LONGEST_SENTENCE else _Order()
        if not found.cues:
            between.append(sentence)
            continue
        if orders and _continues(orders[-1], found, len(between)):
            orders[-1].extend(found)
        else:
            if found.follows_on and between and _is_instruction(between[-1]):
                found.steps.insert(0, between[-1])
            orders.append(found)
        between = []
    return [_standing_alone(order.steps) for order in orders if order.is_asked_for]


def _continues(order: _Order, later: _Order, sentences_between: int) -> bool:
    if order.has_closer or later.has_opener:
        return False
    is_near = sentences_between <= _MOST_SENTENCES_BETWEEN
    return (later.follows_on or is_near) if order.has_opener else (later.follows_on and is_near)


def _order_of(sentence: str) -> _Order:
    if listed := _listed_steps(sentence):
        return _Order(listed, cues=len(listed))
    order, start = _Order(), 0
    leading = _LEADING.match(sentence)
    if leading and _is_cue(leading):
        order.note(leading)
        order.has_opener, order.follows_on, start = bool(leading["opener"]), not leading["opener"], leading.end()
    for cue in _INNER.finditer(sentence, start):
        step = sentence[start : cue.start()]
        if cue["opener"] or not _parts_steps(step, cue):
            continue
        order.note(cue)
        order.steps.append(step)
        start = cue.end()
    order.steps.append(sentence[start:])
    if order.cues:
        return order
    trailing = _TRAILING.search(sentence)
    if trailing and (_COMMAND.match(sentence) or " come" in trailing[0]) and not _INDIRECT_QUESTION.search(sentence):
        order.note(trailing)
        order.has_opener, order.follows_on = bool(trailing["opener"]), not trailing["opener"]
        order.steps = [sentence[: trailing.start()]]
    elif pair := next(filter(None, (pattern.match(sentence) for pattern in _PAIRS)), None):
        order = _Order([pair["first"], pair["second"]], cues=2)
    return order


def _listed_steps(sentence: str) -> list[str]:
    """As in `A, B and C, in that order`, `A first and B last`, or `(1) A, (2) B`."""
    if said := _IN_ORDER.search(sentence):
        items = _AND.split(sentence[said.end() :] if said["colon"] else sentence[: said.start()])
        return items if len(items) > 1 else []
    items = _AND.split(sentence)
    if len(items) > 1 and items[0].endswith(" first") and all(map(_TRAILING.search, items)):
        return [_TRAILING.sub("", item) for item in items]
    parts = _NUMBER.split(sentence)
    numbers = list(map(int, parts[1::2]))
    return parts[2::2] if len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1)) else []


def _is_cue(cue: re.Match[str]) -> bool:
    rest = cue.string[cue.end() :]
    if not any(map(str.isalpha, rest)):
        return False
    if not _AMBIGUOUS.search(cue[0]) or _CLAUSE.match(rest):
        return True
    phrase = _VERB_AND_OBJECT.match(rest)
    return phrase is not None and _is_bare_verb(phrase[1])


def _parts_steps(step: str, cue: re.Match[str]) -> bool:
    is_then = cue[0].lower().endswith("then")
    if not any(map(str.isalpha, step)) or not _is_cue(cue):
        return False
    needs_no_pause = cue[0].lower().endswith("followed by") or (
        is_then and not _BEFORE_AN_ADVERB.fullmatch(cue.string, 0, cue.start())
    )
    if not cue["pause"].strip() and not needs_no_pause:
        return False
    if _NOT_A_LINK.search(step) and not cue["pause"].startswith((",", ";")):
        return False
    is_consequence = is_then and "and" not in cue["pause"] and _CONDITION.search(_QUESTION_WORD.sub("", step).strip())
    return not is_consequence


def _is_bare_verb(word: str) -> bool:
    return base_as(word.lower(), "verb") == word.lower()


def _is_instruction(step: str) -> bool:
    step = _trimmed(step)
    if _COMMAND.match(step):
        return True
    phrase = _VERB_AND_OBJECT.match(f" {step}")
    return phrase is not None and _is_bare_verb(phrase[1])


def _is_narrative(step: str) -> bool:
    subject_and_verb = _NARRATIVE.match(_trimmed(step))
    verb = subject_and_verb[1].lower() if subject_and_verb else ""
    if verb in ("was", "were"):
        return True
    return base_as(verb, "verb") not in (None, verb, "be") and not verb.endswith(("s", "ing"))


def _trimmed(step: str) -> str:
    return re.sub(r"(?i)(?:,? and| first)?[\s.,;:]*$", "", step.lstrip(" ,;:"))


def _standing_alone(steps: Iterable[str]) -> list[str]:
    """`Ask for the date` lends its verb to `the time`."""
    bare = [re.sub(rf"(?i)^(?:comes? |you (?={_TASK}))", "", _trimmed(step)) for step in steps]
    whole, stem = [], next((lender[0] for lender in map(_STEM.match, bare) if lender), "")
    for step in bare:
        if lender := _STEM.match(step):
            stem = lender[0]
        elif stem and re.match(_DETERMINER, step):
            step = f"{stem} {step}"
        whole.append(step[:1].upper() + step[1:])
    return whole
