"""Answers that say that the documents hold none."""

import re

from zoe.text.forms import FUNCTION_WORDS
from zoe.text.locate import Locator
from zoe.text.words import words

_NOT = r"(?:\b(?:not|no|never|cannot|unable|neither|nor|none|nothing)\b|n't\b|\b(?:cant|dont|doesnt|couldnt)\b)"
_SOURCE = (
    r"(?:contexts?|documents?|docs|documentation|passages?|sources?|texts?|articles?|excerpts?|snippets?|materials?"
    r"|information|knowledge base|search results|notes|records)"
)
_TELLS = (
    r"(?:say|said|sa(?:ys|ying)|tell|(?:mention|contain|cover|answer|address|discuss|list|explain|document)(?:s|ed)?"
    r"|(?:stat|provid|includ|indicat|describ)e[sd]?|specif(?:y|ies|ied)|gives?|given|offers?|found|available)"
)
_NEAR = r"[^.!?]{0,40}?"
_IN_ENGLISH = (
    rf"\b(?:i|we)\b[^.!?]{{0,20}}?{_NOT}[^.!?]{{0,20}}?"
    r"\b(?:find|know|answer|tell|say|determine|locate|see|help|assist|confirm|provide|sure|certain|aware|idea"
    rf"|have\b{_NEAR}\b(?:information|info|details?|data|answer|context|access|enough|that))\b",
    rf"\b{_SOURCE}\b{_NEAR}{_NOT}{_NEAR}\b{_TELLS}\b",
    rf"\b(?:none of|nothing in|nowhere in|neither|no)\b[^.!?]{{0,25}}?\b{_SOURCE}\b{_NEAR}\b{_TELLS}\b",
    rf"\b{_SOURCE}\b{_NEAR}\b(?:silent|lacks?|insufficient|says? nothing|(?:ha(?:s|ve)|contains?) no(?:thing)?)\b",
    rf"(?:{_NOT}|\b(?:outside|beyond|missing|absent|unclear)\b){_NEAR}"
    rf"\b(?:in|from|by|of|on) (?:the|these|this|those|your|my|our|any)\b[^.!?]{{0,25}}?\b{_SOURCE}\b",
    r"\b(?:no|not enough|n't enough|not sufficient|insufficient) (?:\w+ )?"
    r"(?:information|info|answer|mention|context|details?|data|evidence|results?)\b",
    rf"{_NOT} (?:be |possible to )?(?:answer(?:ed|able)?|determined?)\b",
    r"\b(?:impossible to (?:say|tell|answer|know|determine)|unanswerable|out of scope|no idea)\b",
    r"^\W*(?:(?:it|that|this)(?: is|'s) )?(?:unknown|n/a|idk|cannotanswer|no_?answer|(?:don't|do not) know"
    r"|not (?:found|known|sure|stated|mentioned|specified|given|provided|available|applicable))\W*$",
)
# German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian, Chinese, Japanese and Korean.
_IN_OTHER_LANGUAGES = (
    r"weiß (?:ich |es )?(?:leider )?nicht|keine (?:\w+ )?(?:information|angabe|antwort)"
    r"|nicht (?:\w+ ){0,3}(?:finden|gefunden|beantworten)",
    r"je ne (?:sais|peux|trouve) pas|n'ai pas (?:pu )?trouv|(?:aucune |pas d')information|ne mentionnen?t? pas",
    r"\bno (?:lo )?(?:sé|encuentro|encontré|he encontrado|pu(?:e)?d[eo] (?:encontrar|responder)|se menciona)\b"
    r"|no (?:hay|tengo|contienen?) (?:\w+ )?información",
    r"não (?:sei|encontrei|consegui|posso responder|(?:há|tenho) informaç)",
    r"non (?:lo so|ho trovato|posso rispondere|(?:ci sono|ho) informazioni)",
    r"weet (?:ik|het) niet|geen informatie|niet (?:\w+ ){0,3}(?:vinden|gevonden)",
    r"nie (?:wiem|znalazł|mogę (?:znaleźć|odpowiedzieć)|ma informacji)|brak informacji",
    r"не (?:знаю|наш[её]л|нашла|найден|могу (?:найти|ответить)|удалось найти)|нет (?:информации|данных|ответа)",
    r"不知道|[无無]法(?:回答|找到|确定|確定)|[没沒]有(?:找到|提到|提及|相关|相關)|找不到|未(?:找到|提及)",
    r"[わ分]かりません|見つかりません|記載(?:されて|があり)い?ません|情報[はが]ありません|お答えできません",
    r"모르겠|찾을 수 없|알 수 없|정보가 없",
)
_REFUSAL = re.compile("|".join((*_IN_ENGLISH, *_IN_OTHER_LANGUAGES)))
# Every refusal has one of these words, or is not in ASCII. Most answers are spared the search.
_CUES = frozenset(
    """
    not no never cannot unable neither nor none nothing t cant dont doesnt couldnt nowhere silent lack lacks
    insufficient outside beyond missing absent unclear impossible unanswerable scope unknown n idk cannotanswer
    noanswer nicht keine pas aucune non niet geen nie brak
    """.split()  # noqa: SIM905
)
_DOUBT = re.compile(rf"{_NOT}|\b(?:sorry|unfortunately|apolog\w+|afraid)\b")
_CLAUSE_END = re.compile(r"[.!?;]\s|[。；]|\b(?:but|however|although|though)\b")
_MOST_CHARACTERS = 400  # a refusal comes first


def is_refusal(answer: str, document: Locator) -> bool:
    """The document's own words are no refusal, and nor is an answer that declines only a part of the question."""
    if answer.isascii() and _CUES.isdisjoint(words(answer)):
        return False
    text = _plain(answer)
    if not _REFUSAL.search(text[:_MOST_CHARACTERS]) or document.containing(answer):
        return False
    return not any(map(document.holds_most_of, _CLAUSE_END.split(text)))


def only_echoes(answer: str, question: str, document: Locator, unit: int) -> bool:
    """A refusal in words that we don't know matches a unit only by repeating the question's."""
    if not _DOUBT.search(_plain(answer)) or document.holds_most_of(answer):
        return False
    return not set(words(answer)).intersection(document.units[unit]).difference(FUNCTION_WORDS, words(question))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
