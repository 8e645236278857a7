"""SG-CQG (Do and others, 2023): what to ask, from a graph of the passage's mentions, and which question to keep."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from zoe.core.records import GroundedExample
from zoe.text.metrics import contains_answer, token_f1
from zoe.text.words import words

OPEN = "open"
YES_OR_NO = ("yes", "no")
_LEAST_AGREEMENT = 0.5  # in token F1

_PRONOUNS = {"he", "him", "his", "she", "her", "it", "its", "they", "them", "their"}
_DETERMINERS = {"a", "an", "the", "this", "that", "these", "those"}


def kind_of(answer: str) -> str:
    """`yes`, `no` or `open`."""
    return next((word for word in words(answer)[:1] if word in YES_OR_NO), OPEN)


def worth_asking(sampled: Sequence[str], answer: str, earlier: Sequence[str]) -> list[str]:
    """Those that are no repeat, and don't leak the answer."""
    asked = [words(question) for question in earlier]
    fresh = [question for question in dict.fromkeys(sampled) if words(question) and words(question) not in asked]
    return [question for question in fresh if answer in YES_OR_NO or not contains_answer(question, answer)]


def choose_question(sampled: Sequence[str], answer: str, earlier: Sequence[str], ask: Callable[[str], str]) -> str:
    """The first that is worth asking, and gets that answer from `ask`. Failing all, the first."""
    for question in worth_asking(sampled, answer, earlier):
        given = ask(question)
        if kind_of(given) == answer or token_f1(given, answer) >= _LEAST_AGREEMENT:
            return question
    return sampled[0]


@dataclass(frozen=True)
class Graph:
    """Its nodes are mentions, numbered in the passage's order."""

    units: list[int]  # of each mention
    edges: dict[int, list[int]]  # the strongest tie first

    def walk(self, start: int) -> list[int]:
        """The mentions, breadth first."""
        seen, waiting = {start: None}, deque([start])
        while waiting:
            fresh = [node for node in self.edges[waiting.popleft()] if node not in seen]
            seen |= dict.fromkeys(fresh)
            waiting += fresh
        return list(seen)


def mention_graph(example: GroundedExample) -> Graph:
    """Shared noun phrases, and pronouns tied to the phrase before, stand in for coreference."""
    mentions = [(example.unit_at(span.start), words(example.document[slice(*span)])) for span in example.noun_phrases]
    bare = set(range(len(example.units))) - {unit for unit, _ in mentions}
    mentions = sorted([*mentions, *((unit, []) for unit in bare)], key=lambda mention: mention[0])
    units = [unit for unit, _ in mentions]
    entities: dict[str, list[int]] = defaultdict(list)
    before = ""
    for node, (_, said) in enumerate(mentions):
        phrase = " ".join(word for word in said if word not in _DETERMINERS)
        if name := before if phrase in _PRONOUNS else phrase:
            entities[name].append(node)
            before = name
    graph = Graph(units, {node: [] for node in range(len(units))})

    def join(left: int, right: int) -> None:
        graph.edges[left].append(right)
        graph.edges[right].append(left)

    for nodes in entities.values():
        for pair in pairwise(nodes):
            join(*pair)
    neighbours = list(pairwise(range(len(units))))
    for left, right in neighbours:
        if units[left] == units[right]:
            join(left, right)
    for left, right in neighbours:  # what is still apart is joined to the text before it
        if units[left] != units[right] and right not in graph.walk(left):
            join(left, right)
    return graph


def next_rationale(example: GroundedExample) -> int:
    """The nearest unit, from the last answer's, that no earlier turn rests on."""
    graph, start = mention_graph(example), example.previous_unit or 0
    used = {example.unit_at(turn.evidence.start) for turn in example.history if turn.evidence}
    units = (graph.units[node] for node in graph.walk(graph.units.index(start)))
    return next((unit for unit in units if unit not in used), start)
