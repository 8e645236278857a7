"""Questions, preferences and instructions as cards. A long text keeps its lines, and scrolls."""

from collections.abc import Iterable, Sequence

from zoe.core.prompted import ChoiceQuestion, Instruction, PreferencePair, RatedResponse
from zoe.core.records import Span
from zoe.render.cards import marked
from zoe.render.charts.style import NEUTRAL, TRUE
from zoe.render.html import small, tag


def question_card(question: ChoiceQuestion) -> str:
    """The right option is marked."""
    parts = [labelled_text(text) for text in (question.passage, question.question) if text]
    for place, (label, option) in enumerate(zip(question.labels or question.letters, question.options, strict=True)):
        is_right = place == question.answer
        parts.append(labelled_text(option, label, [Span(0, len(option))] if is_right else (), is_right=is_right))
    return _card(question.id, question.annotator, parts)


def pair_card(pair: PreferencePair, places: Sequence[Iterable[Span]] = ((), ())) -> str:
    """`places` has those to mark in each response."""
    sides = []
    for side, (response, in_response) in enumerate(zip(pair.responses, places, strict=True)):
        if pair.has_order:
            name = ("First", "Second")[side] + {side: ", wins", None: ", tied"}.get(pair.winner, "")
        else:
            name = {side: "Chosen", None: "Tied"}.get(pair.winner, "Rejected")
        sides.append(labelled_text(response, _with_length(name, response), in_response, is_right=side == pair.winner))
    prompt = labelled_text(pair.prompt, "Prompt") if pair.prompt else ""
    return _card(pair.id, pair.annotator, [prompt, f'<div class="zoe-beside">{"".join(sides)}</div>'])


def rating_card(rated: RatedResponse, places: Iterable[Span] = ()) -> str:
    name = _with_length("Good" if rated.is_good else "Bad", rated.response)
    parts = [labelled_text(rated.prompt, "Prompt"), labelled_text(rated.response, name, places, is_right=rated.is_good)]
    return _card(rated.id, rated.annotator, parts)


def instruction_card(instruction: Instruction, in_prompt: Iterable[Span] = (), in_response: Iterable[Span] = ()) -> str:
    responses = [labelled_text(response, "Response", in_response) for response in instruction.responses[:1]]
    return _card(
        instruction.id, instruction.annotator, [labelled_text(instruction.prompt, "Prompt", in_prompt), *responses]
    )


def _with_length(name: str, text: str) -> str:
    return f"{name} · {len(text):,} characters"


def labelled_text(text: str, name: str = "", places: Iterable[Span] = (), *, is_right: bool = False) -> str:
    label = tag(name, TRUE if is_right else NEUTRAL) if name else ""
    return f'<p class="zoe-lines" dir="auto">{label}{marked(text, places)}</p>'


def _card(record_id: str, annotator: str | None, parts: Iterable[str]) -> str:
    caption = " · ".join(filter(None, (record_id, annotator)))
    return f'<div class="zoe-card">{small(caption)}{"".join(parts)}</div>'
