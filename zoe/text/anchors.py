"""Options that refer to other options, and so can't be moved freely."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Anchoring(NamedTuple):
    fixed: frozenset[int] = frozenset()  # "all of the above" and the like, which keep their place
    is_frozen: bool = False  # options name each other, as "both A and B" does, so none may move

    @property
    def is_anchored(self) -> bool:
        return self.is_frozen or bool(self.fixed)


_FREE = Anchoring()
_LONGEST_JOINING = 48  # of an option that only joins others

# Every pattern is for lower-case text.
_HOW_MANY = "all|none|both|neither|either|any|each|some|one|two|more than one|not any"
_OPTION = "options?|answers?|choices?|alternatives?|statements?|responses?"
_VERDICT = r"(?: (?:is|are))?(?: (?:in)?correct| true| false| right| wrong| appl(?:y|ies))?"
_EARLIER = re.compile(
    rf"\b(?:{_HOW_MANY}|above) (?:of )?(?:the )?(?:(?:{_OPTION}|these|those) )?(?:(?:mentioned|listed|given) )?"
    r"(?:above(?! (?:(?:the|an?)\b|\d|average|normal|ground|sea))|preceding|foregoing|aforementioned)\b"
    rf"|^(?:{_HOW_MANY}) (?:of )?the previous(?: (?:{_OPTION}))?{_VERDICT}$"
    r"|^(?:tod[oa]s?|ningun[oa]|nenhuma?|amb[oa]s) (?:\w+ ){0,4}(?:anterior(?:es)?|acima)\b"
    r"|^(?:toutes?|tous|aucune?) .{0,30}(?:ci-dessus|précédent)"
    r"|^(?:tutt[ei]|nessun[ao]|entramb[ei]) (?:\w+ ){0,3}precedenti\b"
    r"|^(?:alles?|keine[rs]?|nichts|beide) (?:\w+ ){0,2}(?:oben|obige|vorherige)"
    r"|^(?:вс[её]|ничего|ни од\w+) (?:\w+ ){0,2}(?:выше)?(?:перечисленн|указанн)"
    r"|^(?:以上|上述|上記).{0,8}(?:都|均|皆|全|すべて|いずれ|どれ)"
    r"|^(?:위|상기|이상)(?:의|에)? .{0,10}(?:모[두든]|전부|없|아님|아니)"
    r"|^(?:उपरोक्त|उपर्युक्त|ऊपर).{0,16}(?:सभी|कोई|दोनों)"
    r"|^(?:جميع|كل|لا|ليس) .{0,16}(?:سبق|ذكر|السابقة|أعلاه)"
    r"|^yukar[ıi]dakiler\w* (?:hepsi|tümü|hiç)"
    r"|^(?:tất cả|cả|không) .{0,24}(?:đáp án|phương án|ý|câu|điều)(?: \w+)? trên"
    r"|^(?:semua|tidak|bukan)\w* (?:\w+ ){0,4}di ?atas(?: benar| salah)?$"
    r"|^(?:wszystk|żadn|żaden)\w* (?:\w+ ){0,2}(?:powyższ|wymienion)"
    r"|^(?:alla|allt|samtliga|ing(?:en|et|a)|alle|alles|geen) (?:\w+ ){0,3}(?:ovan|bovenstaand|hierboven)"
)
# These close a list. A whole sentence, such as "every option given is correct", is as true in any place, and may move.
_OTHERS = re.compile(
    rf"(?:all|none|both|neither)(?: two| three| four)?(?: of (?:them|those|the (?:other )?(?:{_OPTION}|others|below)))?"
    rf"|(?:all|none|both|neither)(?: three)? (?:is|are) (?:correct|true|false)"
    rf"|(?:{_HOW_MANY}) of these(?: \w+)?{_VERDICT}"
    r"|(?:tod[oa]s|ningun[oa]|nenhuma?|amb[oa]s)(?: (?:de |das )?(?:ellas|ellos|estas|las opciones|alternativas))?"
    r"(?: (?:son|es|são|estão) corre[c]?t[oa]s?)?"
    r"|(?:toutes|aucune)(?: de)? (?:ces|les|des) (?:réponses|propositions)(?: .{0,20})?|les deux"
    r"|(?:alle|keine|beide)(?: der)?(?: genannten| antworten)+(?: .{0,20})?|beides|keine[sr]? davon"
    r"|(?:все|оба) (?:ответы|ответа|варианты|варианта)(?: верны)?|нет (?:верного|правильного) ответа"
    r"|[两三]者[都均皆].{1,3}|[都均]不?(?:是|对|正确)"
    r"|모두 (?:맞|옳|정답|아니|틀).{0,4}|정답 ?없[음다]|इनमें से (?:कोई (?:भी )?नहीं|सभी)|सभी|(?:همه|هیچ ?کدام)(?: موارد)?"
    r"|(?:جميع|كل) الإجابات (?:صحيحة|خاطئة)|hepsi|hiçbiri|(?:tất cả|cả \w+)(?: \w+){0,3} đều (?:đúng|sai)"
    r"|semua(?:nya| jawaban)? (?:benar|salah)|wszystkie(?: odpowiedzi)? są \w+|żadn[ae] z nich"
    r"|ing(?:en|et|a) av dessa|geen van (?:deze|beide|alle)"
)

_LABEL = r"[(\[]?(?:[a-j]|[1-9])[.)\]]?"
_JOINT = r"(?: ?[,&+/、，和与或及] ?(?:and |or )?| (?:and|or|nor|but not|und|oder|et|ou|y|ni|и|или) | )"
_BEFORE = rf"(?:(?:both|neither|either|only|all of|none of|just|sowohl|ambas|solo|nur|ni) )?(?:(?:{_OPTION}) )?"
_AFTER = rf"(?: (?:only|both|above|are both))*{_VERDICT}(?:[,;]? (?:but )?not {_LABEL})?(?: ?[都均]?(?:正确|对|是))?"
_LABELS = re.compile(rf"{_BEFORE}{_LABEL}(?:{_JOINT}{_LABEL})*{_AFTER}")
_SEVERAL_LETTERS = re.compile(r"(?<![a-z])[a-j](?![a-z]).*(?<![a-z])[a-j](?![a-z])")
_NAMED_NUMBERS = re.compile(rf"(?:both|neither|either|{_OPTION}) |\(\d\)\W+(?:and|or) \(")
_NAMES_ONE = re.compile(
    r"\b(?:(?:option|answer|choice)s? (?:\([a-j]\)|[b-h](?![\w'-])|a(?= and | or |,|$))|same as \(?[a-j]\)?(?:,|$| but)"
    r"|\([a-j]\),? (?:and|or|nor) \([a-j]\))"
    r"|^(?:both|neither) [a-j] (?:and|nor) [a-j]\b(?![-'])|^the (?:first|last) t\w+ (?:options|answers|choices)"
    rf"|^(?:(?:{_HOW_MANY}) of |only |both )?the (?:first|last|previous) (?:two|three)(?: only| above)?{_VERDICT}$"
)
# Two letters with a conjunction or a dash between them, whatever the words around them.
_AND = (
    "and|or|nor|through|thru|to|und|oder|bis|et|ou|y|e|o|i|en|of|och|eller|og|ve|veya|và|hoặc|dan|atau|oraz|lub"
    "|и|или|और|و|및"
)
_CYRILLIC = "абвгд"
_PAIR = re.compile(
    rf"(?<![\w'-])(?:\(?[a-dа-г]\)?(?:,? (?:{_AND}) |[와과と] ?)\(?([b-eб-д])(?![a-zа-я\d'-])|^a ?[-–] ?([c-e])$)"
)
_A_THING = re.compile(r"vitamin|витамин|h[eé]patit|гепатит|\b(?:t[iy]p|gro?up|class|point|protein|influenza)")
_A_LETTER = re.compile(r"(?<![\w'.-])(?:[b-hбгд](?![\w'-]|\.\w)|[aа](?![\w'-]| \w\w))")
_MARKUP = re.compile(r"</?\w+>|\*\*")

# Nearly all questions end here: no option starts as an anchor does, or holds one of a few words.
_SUSPECT = re.compile(
    r"\n(?:(?:all|none|both|neither|either|any|each|some of|one of|two of|more than one|not any|only|just)\b"
    r"|same as|the (?:first|last) t|[(\[]|[a-j1-9](?:[.)\]]? ?[,&+/、，和与或及]"
    r"|[.)\]]? (?:and|or|but|und|oder|et|ou|y|и|или|[a-j])\b)"
    r"|tod[oa]|ningun|nenhum|amb[oa]s|tou[ts]|aucun|les deux|tutt|nessun|entramb|alle|kein|nichts|beide|sowohl"
    r"|(?:solo|nur|ni) |вс[её]|оба|ни|нет |以上|上[述記]|[两三]者|[都均]"
    r"|[<*]|the previous|위|상기|이상|모두|정답|उप|ऊपर|इनमें|सभी|جميع|كل|لا|ليس|همه|هیچ|yukar|hepsi|hiçb|tất|cả |không"
    r"|semua|tidak|bukan|wszystk|żad|all[at] |samtliga|ing(?:en|et|a) |geen )"
)
_SECOND_LETTER = re.compile(r"[b-eб-д](?<![a-zа-я].)(?![a-zа-я])")


def anchoring(options: Sequence[str]) -> Anchoring:
    joined = "\n".join(("", *options)).lower()
    has_word = (
        "above" in joined or "option" in joined or "answer" in joined or "choice" in joined or ") and (" in joined
    )
    if not has_word and not _SUSPECT.search(joined) and not _has_a_letter(options[2:]):
        return _FREE
    texts = [" ".join(_MARKUP.sub("", option).lower().split()).rstrip(".。!") for option in options]
    earlier = [place for place, text in enumerate(texts) if _EARLIER.search(text)]
    fixed = frozenset((*earlier, *(place for place, text in enumerate(texts) if _OTHERS.fullmatch(text))))
    movable = [place for place in range(len(texts)) if place not in fixed]
    # "Both of the above" as the third of four would come to mean another pair.
    is_cut_off = any(1 < place < max(movable, default=0) for place in earlier)
    is_frozen = (
        is_cut_off
        or any(_A_LETTER.search(texts[place]) for place in earlier)  # "all of the above except B"
        or _name_each_other([texts[place] for place in movable], len(texts))
        or _join_earlier_ones(texts)
    )
    return Anchoring(fixed, is_frozen) if fixed or is_frozen else _FREE


def _has_a_letter(options: Sequence[str]) -> bool:
    return any(len(option) <= _LONGEST_JOINING and _SECOND_LETTER.search(option.lower()) for option in options)


def _join_earlier_ones(texts: Sequence[str]) -> bool:
    """Where the first two options have letters as well, they are those of a figure or of statements."""
    pairs = (_PAIR.search(text) for text in texts[2:] if len(text) <= _LONGEST_JOINING and not _A_THING.search(text))
    letters = (pair[1] or pair[2] for pair in pairs if pair)
    is_joined = any(max("abcde".find(letter), _CYRILLIC.find(letter)) < len(texts) for letter in letters)
    return is_joined and not any(map(_A_LETTER.search, texts[:2]))


def _name_each_other(texts: Sequence[str], count: int) -> bool:
    if any(map(_NAMES_ONE.search, texts)) and not all(map(_LABELS.fullmatch, texts)):
        return True
    # Where the first option is such a list already, the letters are those of a figure, of vitamins or of statements.
    lists = [text for text in texts if _LABELS.fullmatch(text)]
    return bool(lists) and lists[0] != texts[0] and any(_lists_options(text, count) for text in lists)


def _lists_options(text: str, count: int) -> bool:
    """Bare numbers are numbers, and a letter past the last option is a vitamin's."""
    if not _SEVERAL_LETTERS.search(text):
        return bool(_NAMED_NUMBERS.match(text))
    return all(ord(letter) - ord("a") < count for letter in re.findall(r"(?<![a-z])[a-j](?![a-z])", text))
