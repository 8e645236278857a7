"""`--fail-if` and `--fail-on`: a pipeline's gate. What can't be judged is an error, never a pass."""

import math
import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import typer

from zoe.audits.scope import doubts
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.render.terminal import warn
from zoe.render.views import view_of

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_RULE = re.compile(rf"\s*(\w+)\s*({'|'.join(_SIGNS)})(.+)")
_FAILING = {"moderate": ("moderate", "strong", "worse"), "strong": ("strong", "worse")}


@dataclass(frozen=True)
class Rule:
    figure: str
    sign: str
    bound: float


@dataclass(frozen=True)
class Gate:
    fail_if: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RULE", help="Exit with 1 if a figure passes a bound, as in 'biased_share>0.4'; repeat it."
        ),
    ] = None
    fail_on: Annotated[
        str | None,
        typer.Option(
            metavar="moderate|strong", help="Exit with 1 on such a verdict or worse, and with 2 if the data can't tell."
        ),
    ] = None

    def __post_init__(self) -> None:
        """A typing error is refused before any work."""
        self._rules()
        if self.fail_on not in (None, *_FAILING):
            raise InputError(f"--fail-on takes moderate or strong, not '{self.fail_on}'.")

    def require_result(self, *, detach: bool, prompts: bool = False) -> None:
        if (detach or prompts) and (self.fail_if or self.fail_on):
            flag = "--fail-if" if self.fail_if else "--fail-on"
            raise InputError(f"{flag} needs the result, so it can't go with {'--detach' if detach else '--prompts'}.")

    def enforce(self, findings: Sequence[Finding]) -> None:
        tripped = [line for rule in self._rules() for line in _breaches(rule, findings)]
        if self.fail_on:
            tripped += [
                f"Failed: the verdict of {finding.kind} is {finding.verdict}."
                for finding in findings
                if finding.verdict in _FAILING[self.fail_on] and not finding.only_asks
                if finding.verdict == "worse" or finding.advice != "keep"
            ]
            tripped += [
                f"Failed: the verdict of {finding.kind} for {part} is {verdict}."
                for finding in findings
                for part, verdict in view_of(finding).part_verdicts(finding).items()
                if verdict in _FAILING[self.fail_on]
            ]
            tripped += [f"Failed: {harm}" for finding in findings for harm in view_of(finding).other_harms(finding)]
        for line in tripped:
            warn(line)
        if tripped:
            raise typer.Exit(1)
        tests = [finding for finding in findings if finding.traits.figures_need_verdict and finding.withheld]
        unjudged = doubts(findings if self.fail_on else tests) if self.fail_on or self.fail_if else []
        if unjudged:
            raise InputError(f"This is no pass, since it could not be judged. {' '.join(unjudged)}")

    def _rules(self) -> list[Rule]:
        return list(map(_parsed, self.fail_if or ()))


def _parsed(text: str) -> Rule:
    if match := _RULE.fullmatch(text):
        with suppress(ValueError):
            bound = float(match[3].replace("−", "-"))
            if math.isfinite(bound):
                return Rule(match[1], match[2], bound)
    raise InputError(
        f"--fail-if takes a figure, one of > >= < <= and a number, as in 'biased_share>0.4', not '{text}'."
    )


def _breaches(rule: Rule, findings: Sequence[Finding]) -> list[str]:
    """A rule holds for every finding that has its figure."""
    values = [finding.figures[rule.figure].value for finding in findings if rule.figure in finding.figures]
    if not values:
        known = ", ".join(dict.fromkeys(name for finding in findings for name in finding.figures)) or "none"
        raise InputError(f"--fail-if: there is no figure '{rule.figure}' in this result. Its figures are: {known}.")
    breaches = []
    for value in values:
        if value is None:
            raise InputError(f"--fail-if: {rule.figure} is undefined here, so the rule can't be judged.")
        if _SIGNS[rule.sign](value, rule.bound):
            breaches.append(f"Failed: {rule.figure} is {value:.6g}, which is {rule.sign} {rule.bound:g}.")
    return breaches


OPEN_GATE = Gate()
