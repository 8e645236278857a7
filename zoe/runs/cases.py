"""Filter, search and sort the test examples of several runs."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from zoe.runs.scores import Case
from zoe.store.run import Run
from zoe.tasks.position import RULES

Order = Literal["gain", "loss", "position"]


def select_cases(
    cases: Mapping[Run, Sequence[Case]],
    run: Run,
    baseline: Run,
    *,
    positions: Collection[str],
    search: str,
    order: Order,
) -> list[dict[Run, Case]]:
    """Each matching example, with every run's answer. `positions` are chart labels; none means all."""
    rule, wanted = RULES[run.spec.position], search.strip().casefold()

    def matches(answers: Mapping[Run, Case]) -> bool:
        example = answers[run].example
        texts = [example.id, example.question, example.document, *example.references]
        texts += [case.prediction for case in answers.values()]
        at_position = not positions or rule.bin_label(rule.bin_of(answers[run].position)) in positions
        return at_position and any(wanted in text.casefold() for text in texts)

    def rank(answers: Mapping[Run, Case]) -> float:
        gain = answers[run].score - answers[baseline].score
        return {"gain": -gain, "loss": gain, "position": answers[run].position}[order]

    paired = (dict(zip(cases, answers, strict=True)) for answers in zip(*cases.values(), strict=True))
    return sorted((answers for answers in paired if matches(answers)), key=rank)
