"""Which option of a multiple-choice question a reply names. One that names none, or several, is never guessed at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from zoe.core.records import GroundedExample
from zoe.tasks.replies import NEW_SENTENCE, RETRACTING, as_sentences, split_at_next_question, without_asides
from zoe.text.thinking import after_thinking

_MARKUP = re.compile(r"\\(?:boxed|text|textbf|mathrm)\b|\\[()\[\]]|</?answer>|[*_`$\"“”{}]|(?<!\S)#+ ")
_AROUND = " .,:;!'()[]。，：（）"
_NOUN = r"(?:option|choice|letter)\s+"
_ANNOUNCING = re.compile(
    r"(?:\b(?:answer is|it is|it['’]s)(?: not|n['’]t) \(?[a-z]\)?[;,.:]? (?:but|it['’]s|it is)\b"
    r"|\b(?:answer|option|choice|letter)(?: here| to (?:the|this|your) question)?"
    r"(?:\s+(?:is|(?:would|must|should|seems to|appears to) be)\b(?:,? (?:therefore|thus|clearly|most likely),?)?"
    r"\s*[:=]?|'?\s*[:=]'?(?:\s*')?)|\bfinal answer\b(?! is)"
    r"|\bI(?:['’]d|['’]ll| would| will)? (?:choose|pick|select|go with|say)\b"
    r"|\b(?:respuesta|resposta|risposta|réponse|antwort)(?: correct[ae]| correta| corretta)?"
    r"(?: (?:es|é|è|est|ist|lautet)\b:?| ?:)"
    r"|^(?:I (?:think|believe) )?it(?:['’]s| is)\b|^correct:|答案[是为]?[:：]?)\s*",
    re.IGNORECASE,
)
_DENYING = re.compile(
    r"\b(?:incorrect|wrong|false|not the|each|every"
    r"|(?:if|whether|(?:many|some|might|may) \w+) the(?: correct| right)?)\s+$",
    re.IGNORECASE,
)
_FINAL = re.compile(r"\bfinal ?answer\b", re.IGNORECASE)
_AFFIRMING = re.compile(
    r"(?:^|(?<=[.,;:!] )|(?<=\b[Ss]o )|(?<=[Tt]hus ))(?:only )?(?:(?:[Oo]ption|[Cc]hoice|[Aa]nswer) )?"
    r"\(?(?P<letter>[A-Z])\)? is (?:the )?(?:correct|right|best|answer)(?: (?:answer|option|choice|one))?"
    r"(?=[.,;!]|$| (?:because|since|as)\b)"
)
_CONCLUDING = re.compile(r"[.!?] (?P<thus>(?:So|Thus|Therefore|Hence),? (?:it is |it's )?)?")
_STATING = re.compile(r" (?:is|are|was|were):? ")
_HEDGING = re.compile(r"\b(?:not|never|no|neither|or|if|whether|wrong|incorrect|false|unlikely)\b|n['’]t|\?", re.I)
_NEARBY = 30  # characters before an announcement, in which a denial of it would start
_LEADING_LETTER = re.compile(
    rf"(?P<noun>{_NOUN})?(?P<opening>[(\[])?(?P<letter>[a-z]{{1,2}})(?![\w'’-]|\.\w\.)(?P<closing>[)\].:,])?\s*",
    re.IGNORECASE,
)
_CONFIRMING = re.compile(
    r"is (?:the )?(?:correct|right|best|answer)\b|fits best\b|(?:because|since|explanation|reason\w*)\b|[-–—] "
    rf"|{NEW_SENTENCE}",
    re.IGNORECASE,
)
# A denial, or a second letter.
_DOUBTING = re.compile(r"is (?:not|incorrect|wrong|false)\b|(?:[^.;]*\bor |and |[/&] ?)?\(?[A-Z](?:[).,]|$| or )")
_REMARK = re.compile(r"[A-Z][).] \w\w")  # on another option, after a sentence that ended in the answer
_WEIGHING = re.compile(r"(?:is|was|seems|looks|sounds|appears|might|may|could|would|can|has|does)\b")
_EXPLAINING = re.compile(r"\b(?:explanation|other options)\b|\?", re.IGNORECASE)
_END_OF_CLAUSE = re.compile(r"[.,;!](?: |$)| (?:because|since) ")


@dataclass(frozen=True)
class ShownOptions:
    texts: Sequence[str]
    letters: Sequence[str]
    labels: Sequence[str] = ()  # the data's own, where the options stand as they do there


def option_named_by(reply: str, example: GroundedExample) -> int | None:
    return option_in(reply, ShownOptions(example.unit_texts, example.slot_names, example.option_labels))


def option_in(reply: str, shown: ShownOptions) -> int | None:
    """By its letter or its text: alone, after words such as "the answer is", or at the reply's start or end."""
    reply = after_thinking(reply) or ""
    if _spaced(reply) in shown.letters:  # as the prompt asks, even where an option's text is a letter too
        return shown.letters.index(_spaced(reply))
    if (alone := _named_alone(_spaced(reply), shown)) is not None:
        return alone
    reply = as_sentences(_MARKUP.sub("", reply.replace("\\boxed", " final answer: ").replace("<answer>", " answer: ")))
    answer, further = split_at_next_question(reply)
    named = _named_in(without_asides(answer), shown)
    if not named and further and all(len(text) > 1 and _bare(text) in _bare(further) for text in shown.texts):
        named = _named_in(without_asides(reply), shown)  # it only repeats the question that it was asked
    return named.pop() if len(named) == 1 else None


def _named_in(reply: str, shown: ShownOptions) -> set[int | None]:
    """Only a final answer, or one after a retraction, outweighs the answer that a reply opens with."""
    if (alone := _named_alone(reply, shown)) is not None:
        return {alone}
    last_word = max((found.start() for found in _FINAL.finditer(reply)), default=len(reply))
    if final := _announced(reply[last_word:], shown):
        return final
    *retracted, afterwards = RETRACTING.split(reply)
    if retracted and (corrected := _announced(afterwards, shown) or _affirmed(afterwards, shown)):
        return corrected
    opening = {_at_the_start(reply, shown)} - {None}
    if stated := _announced(reply, shown) or _affirmed(reply, shown):
        return stated | opening
    if retracted and opening:  # any letter after a retraction may be the new answer
        opening |= {place for place, letter in enumerate(shown.letters) if re.search(rf"\b{letter}\b", afterwards)}
    return (opening | {_at_the_end(reply, shown)}) - {None} or {_stated(reply, shown)} - {None}


def _reach(shown: ShownOptions) -> int:
    """How many characters it may take to name an option. A model that loops has thousands of places to look at."""
    return max(map(len, shown.texts), default=0) + 2 * _NEARBY


def _announced(reply: str, shown: ShownOptions) -> set[int | None]:
    return {
        _named_first(reply[found.end() : found.end() + _reach(shown)], shown)
        for found in _ANNOUNCING.finditer(reply)
        if not _DENYING.search(reply, max(0, found.start() - _NEARBY), found.start())
    } - {None}


def _affirmed(reply: str, shown: ShownOptions) -> set[int | None]:
    """As in "Option B is correct", among remarks on the others."""
    letters = {found["letter"] for found in _AFFIRMING.finditer(reply)}
    return {shown.letters.index(letter) for letter in letters if letter in shown.letters}


def _at_the_start(reply: str, shown: ShownOptions) -> int | None:
    """A reply that goes through the options in turn starts with the first, and hasn't chosen it."""
    option = _named_by_letter(reply, shown)
    first, _, rest = reply.partition(". ")
    if option is None and len(first) > 1 and not any(_bare(text) in _bare(rest) for text in shown.texts):
        return option_with_text(first, shown.texts)
    if option is None or _only_weighs(reply, shown.texts[option]):
        return None
    if len(shown.texts[option]) > 1:
        reply = reply.replace(shown.texts[option], "…", 1)  # it may hold a letter, as "vitamin C" does
    if re.match(rf".{{0,3}}[^.]*\b(?:but|however)\b[^.]*\b{_others(option, shown)}\b(?! is (?:not|wrong))", reply):
        return None
    listed = _other_item(reply, option, shown)
    return None if listed and not _EXPLAINING.search(reply, 0, listed.start()) else option


def _only_weighs(reply: str, text: str) -> bool:
    """The letter is a sentence's subject, as in "Option C is tempting"."""
    found = _LEADING_LETTER.match(reply)
    rest = reply[found.end() :] if found else ""
    if found is None or _CONFIRMING.match(rest) or _bare(rest).startswith(_bare(text)):
        return False
    return bool(_WEIGHING.match(rest)) if found["closing"] else rest[:1].islower()


def _others(option: int, shown: ShownOptions) -> str:
    return f"(?:{'|'.join(letter for letter in shown.letters if letter != shown.letters[option])})"


def _other_item(reply: str, option: int, shown: ShownOptions) -> re.Match[str] | None:
    """Another option's letter, as the head of an item in a list."""
    within_a_sentence = "".join(rf"(?<!\b{word} )" for word in ("is", "be", "not", "than"))
    letter = _others(option, shown)
    head = rf"{within_a_sentence}\(?{letter}(?:[).:]| [-–—])"
    if reply.startswith("Option "):  # such a list needs no marks
        head = f"(?:{head}|Option {letter})"
    return re.search(rf"(?<!\S){head} (?!is |are )", reply)


def _at_the_end(reply: str, shown: ShownOptions) -> int | None:
    """A last sentence that is only a letter, with or without its option's text, unless it ends a list of them."""
    for found in _CONCLUDING.finditer(reply, max(0, len(reply) - _reach(shown))):
        last = _LEADING_LETTER.match(reply, found.end())
        if last is None or last["letter"] not in shown.letters:
            continue
        option, rest = shown.letters.index(last["letter"]), reply[last.end() :].strip(_AROUND)
        is_listed = not found["thus"] and _other_item(reply[: found.end()], option, shown)
        if not is_listed and (not rest or option_with_text(rest, shown.texts) == option):
            return option
    return None


def _stated(reply: str, shown: ShownOptions) -> int | None:
    """One plain sentence that ends in an option's own words, and has no other's: "The capital is Paris"."""
    for found in _STATING.finditer(reply, max(0, len(reply) - _reach(shown))):
        subject, option = reply[: found.start()], option_with_text(reply[found.end() :], shown.texts)
        if option is not None and not _HEDGING.search(subject) and ". " not in subject:
            return None if any(_bare(text) in _bare(subject) for text in shown.texts) else option
    return None


def option_with_text(text: str, options: Sequence[str]) -> int | None:
    """Case and a full stop count only where they tell options apart, as in genotypes. Of equal options, the first."""
    for plain in (_spaced, _bare):
        if matching := [option for option in options if plain(option) == plain(text) != ""]:
            return options.index(matching[0]) if len(set(matching)) == 1 else None
    return None


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _bare(text: str) -> str:
    return _spaced(_MARKUP.sub("", text)).rstrip(".!。").casefold()


def _named_alone(text: str, shown: ShownOptions) -> int | None:
    """A letter comes before an option's text, and that before the data's own label, which may be a number."""
    name = _MARKUP.sub("", text).strip(_AROUND).upper()
    if name in shown.letters:
        return shown.letters.index(name)
    if (by_text := option_with_text(text, shown.texts)) is not None:
        return by_text
    labels = [label.upper() for label in shown.labels]
    return labels.index(name) if name in labels else None


def _named_first(text: str, shown: ShownOptions) -> int | None:
    """Of what follows an announcement."""
    if (alone := _named_alone(text, shown)) is not None:
        return alone
    if (by_letter := _named_by_letter(text, shown)) is not None:
        return by_letter
    clauses = (text[: end.start()] for end in reversed(list(_END_OF_CLAUSE.finditer(text))))
    found = (option_with_text(clause, shown.texts) for clause in clauses)
    return next((option for option in found if option is not None), None)


def _named_by_letter(text: str, shown: ShownOptions) -> int | None:
    """Of a text that starts with it. "A cell" and "B cells" start with none."""
    found = _LEADING_LETTER.match(text)
    if found is None or found["letter"].upper() not in shown.letters:
        return None
    option, rest, options = shown.letters.index(found["letter"].upper()), text[found.end() :], shown.texts
    if (by_text := option_with_text(rest.lstrip("-–—: "), options)) is not None:
        return option if options[by_text] == options[option] else None
    if found["closing"] == "." and _REMARK.match(rest) and not rest.startswith(options[option]):
        return option
    if _DOUBTING.match(rest.removeprefix(options[option]).lstrip()):
        return None
    if (by_text := option_with_text(rest.partition(". ")[0], options)) is not None:
        return option if options[by_text] == options[option] else None
    is_marked = not rest or found["noun"] or found["opening"] or found["closing"]
    return option if is_marked or _CONFIRMING.match(rest) else None
