"""`--fail-if`: a pipeline's gate on a figure. A rule that can't be judged is an error, never a pass."""

import math
import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import typer

from zoe.cli.output import warn
from zoe.errors import InputError
from zoe.finding import Finding

FailIfOption = Annotated[
    list[str] | None,
    typer.Option(metavar="RULE", help="Exit with 1 if a figure passes a bound, as in 'biased_share>0.4'; repeat it."),
]

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_RULE = re.compile(rf"\s*(\w+)\s*({'|'.join(_SIGNS)})(.+)")


@dataclass(frozen=True)
class Rule:
    figure: str
    sign: str
    bound: float


def parse_rules(typed: Sequence[str] | None, *, detach: bool = False) -> list[Rule]:
    if typed and detach:
        raise InputError("--fail-if needs the result, so it can't go with --detach.")
    return list(map(_parsed, typed or ()))


def _parsed(text: str) -> Rule:
    if match := _RULE.fullmatch(text):
        with suppress(ValueError):
            if math.isfinite(bound := float(match[3].replace("−", "-"))):
                return Rule(match[1], match[2], bound)
    raise InputError(
        f"--fail-if takes a figure, one of > >= < <= and a number, as in 'biased_share>0.4', not '{text}'."
    )


def enforce(rules: Sequence[Rule], findings: Sequence[Finding]) -> None:
    """Each rule holds for every finding that has its figure."""
    tripped = []
    for rule in rules:
        values = [finding.figures[rule.figure].value for finding in findings if rule.figure in finding.figures]
        if not values:
            known = ", ".join(dict.fromkeys(name for finding in findings for name in finding.figures)) or "none"
            raise InputError(f"--fail-if: there is no figure '{rule.figure}' in this result. Its figures are: {known}.")
        for value in values:
            if value is None:
                raise InputError(f"--fail-if: {rule.figure} is undefined here, so the rule can't be judged.")
            if _SIGNS[rule.sign](value, rule.bound):
                tripped.append(f"Failed: {rule.figure} is {value:.6g}, which is {rule.sign} {rule.bound:g}.")
    for line in tripped:
        warn(line)
    if tripped:
        raise typer.Exit(1)
