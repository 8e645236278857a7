"""Which of two responses a judge's reply prefers. One that names neither, or both, is never guessed at."""

import re

from zoe.tasks.letters import as_sentences
from zoe.text.thinking import after_thinking

TIE = 2

_SIDES = {"a": 0, "1": 0, "one": 0, "first": 0, "former": 0, "b": 1, "2": 1, "two": 1, "second": 1, "latter": 1}
_NOUN = r"(?:response|assistant|output|answer|model|option|candidate|summary|completion|reply|solution)"
_MARKUP = re.compile(r"\\(?:boxed|text|textbf)\b|[*`$\"“”{}#]|(?<!\w)'|'(?!\w)")
_TAG = re.compile(r"<(winner|verdict|answer|choice)>|</\w+>", re.IGNORECASE)
_BRACKETED = re.compile(r"\[\[\s*(?:([AB])\s*(>>?|<<?|=)\s*([AB])|([ABC12]|tie))\s*\]\](?! (?:if|for|means)\b)", re.I)
_RATING = re.compile(r"\b(?:rating|score)\W*\[\[\d", re.IGNORECASE)
# Each way to name a side becomes @0 or @1, so that the patterns below need only one.
_MENTION = re.compile(
    rf"\b{_NOUN} ?(?:[(\[]([ab12])[)\]]|((?-i:[AB12])|[ab](?![ ]\w)|b)\b)"
    rf"|\b(?:the )?(first|second) (?:{_NOUN}|one)\b|\bthe (first|second|former|latter)(?= is\b|[.,!]|$)"
    r"|[(\[]([ab])[)\]]|\b((?-i:[AB]))(?= (?:is|was|wins|and|or|over|because|since|[<>=])(?!\w)|[.,;:!)]|$)",
    re.IGNORECASE,
)
_SIDE = r"@(?P<side>[01])"
_TIED = r"(?:a )?(?:tied?|draw)|(?:both (?:are )?)?equal(?:ly (?:good|bad))?|same|both (?:are )?(?:good|bad)(?=\.?$)"
_ALONE = re.compile(
    rf"[\s(\[]*(?:{_SIDE}|(?P<name>[ab12]|first|second)|{_TIED})[)\]]*"
    r"(?:[.!]?$|[.,;:!] (?!(?:or |and )?@[01](?:[.,]|$))| (?=because\b|since\b|[-–—] |\()"
    r"| (?=(?:explanation|reason\w*):|(?-i:The|This|It|Both)\b))",
    re.IGNORECASE,
)
_ANNOUNCING = re.compile(
    r"\b(?:winner|verdict|judge?ment|decision|choice|preference|preferred|final answer|conclusion|better|best)"
    rf"(?: (?:{_NOUN}|one))?(?: is:?| would be| ?[:=]) ?|\bwhich (?:one )?is better\? ",
    re.IGNORECASE,
)
# These also report what a response says, so they weigh no more than any other claim.
_ANSWERING = re.compile(r"(?:the |my )?(?:answer|result)(?: is:?|:) ?", re.IGNORECASE)
_DEGREE = (
    r"(?:(?!hardly|scarcely|equally)"
    r"(?:\w+ly|much|far|somewhat|overall|still|also|therefore|thus|a bit|a little|the|a|my) )*"
)
# What follows a verdict on the whole, unlike "better organised" or "better at rhyming".
_WHOLLY = (
    rf"(?: (?:{_NOUN}|one|choice))?(?: (?:than|to|over) @[01])?"
    r"(?=[.,;:!]|$| (?:overall|here|because|since|as|due|of the two|to (?:the|this) (?:question|instruction))\b"
    r"| [-–—(])"
)
_WINNING = re.compile(
    rf"{_SIDE}(?:['’]s {_NOUN})? "
    rf"(?:(?:is|was|seems|would be) {_DEGREE}(?:better|best|superior|stronger|preferable|preferred|winner)"
    rf"|wins|(?:provides|gives) {_DEGREE}better|(?:beats|outperforms|>+) @[01]){_WHOLLY}",
    re.IGNORECASE,
)
_CHOOSING = re.compile(rf"\bI(?:['’]d| would| will)? (?:prefer|choose|pick|select|go with|say) {_SIDE}{_WHOLLY}", re.I)
_LOSING = re.compile(rf"{_SIDE} (?:is|was|seems) {_DEGREE}(?:worse|inferior|weaker){_WHOLLY}", re.IGNORECASE)
_TYING = re.compile(
    r"\b(?:(?:is|it['’]s|call it|declare) a (?:tie|draw)|(?:are|is) (?:tied|equal|equally (?:good|bad|poor))"
    rf"(?: in quality)?|^equally good|neither(?: {_NOUN}| one)? is better(?: than the other)?)"
    r"(?=[.,;:!]|$| (?:overall|because|since|as|between)\b)|@0 = @1",
    re.IGNORECASE,
)
_UNSURE = re.compile(
    r"\b(?:if|whether|not|cannot|unless|might|may|although|though|while|in terms of|regarding)\b"
    r"|n['’]t|@[01] (?:or|nor) $",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"\b(?:but|while|whereas|however)\b.*@[01]|\?$", re.IGNORECASE)
_CONCLUDING = re.compile(
    r"\b(?:overall|therefore|thus|hence|in conclusion|in summary|on balance|ultimately|final|verdict)\b|^so\b", re.I
)
_SENTENCE_END = re.compile(r"(?<=[.!?;]) ")
_CONCESSION = re.compile(r"^(?:although|though|while)\b.*, (?=@|I )|^.*\bbut (?=@|I |overall)", re.IGNORECASE)


def side_in(reply: str) -> int | None:
    """0 for the response that was shown first, 1 for the second, or `TIE`."""
    reply = _TAG.sub(lambda tag: " verdict: " if tag[1] else ". ", after_thinking(reply) or "")
    reply = as_sentences(_MARKUP.sub("", reply.replace("\\boxed", " verdict: ").replace("_", " ").replace("@", " ")))
    if _RATING.search(reply):
        return None
    if bracketed := list(_BRACKETED.finditer(reply)):
        is_a_list = re.search(r"\]\],? (?:or |and )?\[\[", reply)
        return None if is_a_list else _in_brackets(bracketed[-1])
    reply = _MENTION.sub(lambda found: f"@{_SIDES[found[found.lastindex or 0].lower()]}", reply)
    sentences = _SENTENCE_END.split(reply)
    announced = [side for side in map(_announced_in, sentences) if side is not None]
    claims = [(sentence, _claims_in(sentence)) for sentence in sentences]
    concluded = [sides for sentence, sides in claims if sides and _CONCLUDING.search(sentence)]
    if announced:
        is_final = len(set(announced)) == 1 or _CONCLUDING.search(sentences[-1])
        sides = {announced[-1], *(concluded[-1] if concluded else ())} if is_final else set()
    elif concluded:
        sides = concluded[-1]
    else:
        sides = {side for _, sides in claims for side in sides} | _at_an_end(reply, sentences)
    return sides.pop() if len(sides) == 1 else None


def _in_brackets(found: re.Match[str]) -> int | None:
    """MT-Bench's [[A]], where C is a tie, and Arena-Hard's [[A>B]]."""
    left, sign, right, alone = found.groups()
    if alone:
        return _SIDES.get(alone.lower(), TIE)
    return TIE if sign == "=" else _SIDES[(left if ">" in sign else right).lower()]


def _leading(text: str) -> int | None:
    found = _ALONE.match(text)
    if found is None:
        return None
    if found["side"]:
        return int(found["side"])
    return _SIDES[found["name"].lower()] if found["name"] else TIE


def _announced_in(sentence: str) -> int | None:
    for found in reversed(list(_ANNOUNCING.finditer(sentence))):
        is_a_field = found[0].rstrip().endswith(":")
        side = _leading(sentence[found.end() :].rstrip(";"))
        if side is not None and (is_a_field or not _UNSURE.search(sentence[: found.start()])):
            return side
    return None


def _claims_in(sentence: str) -> set[int]:
    """Those that it makes outright: "@0 is better", and not "if @0 is better"."""
    sentence, sides = _CONCESSION.sub("", sentence), set()
    answering = _ANSWERING.match(sentence)
    if answering and (side := _leading(sentence[answering.end() :])) is not None:
        sides.add(side)
    for pattern in (_WINNING, _CHOOSING, _LOSING, _TYING):
        for found in pattern.finditer(sentence):
            if _UNSURE.search(sentence[: found.start()]) or _CONTRAST.search(sentence, found.end()):
                continue
            side = TIE if pattern is _TYING else int(found["side"])
            sides.add(1 - side if pattern is _LOSING else side)
    return sides


def _at_an_end(reply: str, sentences: list[str]) -> set[int]:
    """A verdict that stands alone, first or last. "1." may open a list, and "Response A:" a review of each."""
    sides, first = set(), _leading(reply)
    is_a_heading = re.match(r"(?:1[.)]|@[01]:|first,|both \w+,) ", reply, re.IGNORECASE) or (
        first == 0 and any(re.match(r"@1(?::|\. ?$)", sentence) for sentence in sentences[1:])
    )
    if first is not None and not is_a_heading:
        sides.add(first)
    last = _leading(sentences[-1]) if re.fullmatch(r"@[01]\.?|tie\.?", sentences[-1], re.IGNORECASE) else None
    if last is not None and not re.fullmatch(r"@[01]\.", sentences[0] if len(sentences) > 1 else ""):
        sides.add(last)
    return sides
