"""Texts and dialogues as cards, with some of their words marked."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from html import escape

from zoe.charts.style import NEUTRAL, TRUE
from zoe.records import LabelledText, Span, Turn
from zoe.report.parts import card, tag

_LONGEST_SHOWN = 3000


def marked(text: str, places: Iterable[Span | tuple[Span, str]]) -> str:
    """Escaped HTML. A place may come with a name, which is shown as a tag."""
    named = sorted((place, "") if isinstance(place, Span) else place for place in places)
    # Of a very long text, the part around the first mark is shown.
    first = done = max(0, named[0][0].start - _LONGEST_SHOWN // 2) if named and len(text) > _LONGEST_SHOWN else 0
    last, pieces = first + _LONGEST_SHOWN, ["…"] * (first > 0)
    for (start, end), name in (place for place in named if place[0].start < last):
        start = max(start, done)
        pieces += [escape(text[done:start]), tag(name, TRUE) if name else "", f"<mark>{escape(text[start:end])}</mark>"]
        done = max(done, end)
    return "".join([*pieces, escape(text[done:last]), "…" * (len(text) > max(last, done))])


def differences(old: str, new: str) -> str:
    """Escaped HTML, with what went struck through and what came marked."""
    before, after = (re.findall(r"\w+|\W", text[:_LONGEST_SHOWN]) for text in (old, new))
    # Spaces match anywhere, and would cut one replacement into pieces.
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    pieces = []
    for change, *edges in matcher.get_opcodes():
        gone, come = escape("".join(before[slice(*edges[:2])])), escape("".join(after[slice(*edges[2:])]))
        pieces.append(
            gone if change == "equal" else f"<del>{gone}</del>" * bool(gone) + f"<mark>{come}</mark>" * bool(come)
        )
    return "".join(pieces) + "…" * (max(len(old), len(new)) > _LONGEST_SHOWN)


def turn_line(turn: Turn, places: Iterable[Span | tuple[Span, str]]) -> str:
    return tag(turn.speaker or "?", NEUTRAL) + marked(turn.text, places)


def text_card(text: LabelledText, places: Sequence[Iterable[Span]] = ((), ())) -> str:
    """`places` has those of the text, and those of its pair."""
    parts = zip(filter(None, (text.text, text.text_pair)), places, strict=False)
    caption = " · ".join(filter(None, (text.id, text.label, text.annotator)))
    return card(caption, [marked(part, own) for part, own in parts])
