"""Goal order: do dialogues take up their goals in the order in which the guideline lists them?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import factorial

import numpy as np

from zoe.audits.goals import GoalOptions
from zoe.audits.order_setup import UNNAMED, Setup, guideline_name, set_up
from zoe.audits.precedence import Contrast, Orders
from zoe.audits.results import HOLDS, Mark, affected_table, dialogues_needed, without_result
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource
from zoe.finding import Figure, Finding, Row, Source
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, audit_verdict, below_zero

NOT_EVERY_GOAL = "does not mention every goal"
OTHER_GUIDELINE = "under another guideline"
_MOST_GUIDELINES = 6
_LEAST_UNDER_A_GUIDELINE = 15


def audit_order(
    corpus: Corpus,
    *,
    goals: GoalOptions | None = None,
    orders: Mapping[str, Sequence[str]] | None = None,
    guideline: GuidelineSource | None = None,
) -> Finding:
    if corpus.profile.kind != "dialogue":
        summary = f"Goal order needs free dialogues, and this corpus holds {HOLDS[corpus.profile.kind]}."
        return without_result(corpus, "order", summary)
    if (setup := set_up(corpus, goals, orders, guideline)) is None:
        summary = (
            "Goal order needs goals, and neither labelled spans nor a guideline's steps give any. "
            "Name them on its page, or with --goal NAME=PATTERN."
        )
        return without_result(corpus, "order", summary)

    kept, ranks, matches, source = _read(corpus, setup)
    finding = Finding(
        kind="order",
        status="too_little_data",
        verdict=None,
        source=source,
        settings={
            "goals": {goal.name: goal.pattern for goal in setup.goals},
            "orders": setup.orders,
            "goals_from": setup.origin,
            "split": corpus.split,
        },
        summary="No dialogue mentions every goal. "
        + "; ".join(f"'{row['goal']}' is in {row['count']:,}" for row in matches)
        + ". Change the goals on this audit's page, or with --goal.",
        figures={"guideline_effect": Figure(None)},
        tables={"goals": matches, "precedence": []},
        warnings=corpus.warnings,
    )
    if not kept:
        return finding
    ids, groups, guidelines = (
        np.array(column, dtype=object) for column in zip(*(one[:3] for one in kept), strict=True)
    )
    return _judged(
        finding,
        Orders([goal.name for goal in setup.goals], ids, groups, guidelines, np.array(ranks)),
        setup,
        [one[3] for one in kept],
    )


def _read(
    corpus: Corpus, setup: Setup
) -> tuple[list[tuple[str, str, str, str | None]], list[list[int]], list[Row], Source]:
    """The id, group, guideline and annotator of each dialogue that counts, its goals' ranks, and what was found."""
    complete, looked_at = [], 0
    matches: Counter[str] = Counter()
    for dialogue in corpus.dialogues():
        if not setup.orders or guideline_name(dialogue) in setup.orders:
            looked_at += 1
            mentions = {goal.name: found for goal in setup.goals if (found := goal.first_mention(dialogue))}
            matches.update(mentions.keys())
            starts = [(mention.turn, mention.span.start) for mention in mentions.values()]
            if len(starts) == len(setup.goals):
                about = (dialogue.id, dialogue.group, guideline_name(dialogue), dialogue.annotator)
                complete.append((about, dialogue.split, [sum(other < start for other in starts) for start in starts]))
    commonest = dict(Counter(about[2] for about, *_ in complete).most_common(len(setup.orders) or _MOST_GUIDELINES))
    if len(commonest) > 1:
        commonest.pop(UNNAMED, None)
    kept = [one for one in complete if one[0][2] in commonest]
    usable = sum(corpus.source.splits.values())
    skipped = {
        NOT_EVERY_GOAL: looked_at - len(complete),
        OTHER_GUIDELINE: usable - looked_at + len(complete) - len(kept),
    }
    source = replace(
        corpus.source,
        skipped=corpus.source.skipped | {reason: count for reason, count in skipped.items() if count},
        splits=dict(Counter(split for _, split, _ in kept)),
        groups=len({about[1] for about, *_ in kept}),
    )
    rows = [
        {"goal": goal.name, "found_by": goal.found_by, "count": matches[goal.name], "n": looked_at}
        for goal in setup.goals
    ]
    return [about for about, *_ in kept], [ranks for *_, ranks in kept], rows, source


def _judged(finding: Finding, data: Orders, setup: Setup, annotators: Sequence[str | None]) -> Finding:
    is_asked = bool(setup.orders) or (setup.is_listed and len(data.names) == 1)
    if is_asked:
        contrasts, among = (
            data.asked_contrasts(setup.orders or {data.names[0]: data.goals}),
            np.ones(len(data.ids), bool),
        )
    else:
        contrasts, among = data.learnt_contrasts()
    figures, orders = data.effect(contrasts, among), data.order_table()
    figures["distinct_orders"] = Figure(len({tuple(row["order"]) for row in orders}), n=len(data.ids))
    marks = zip(data.ids, data.groups, annotators, data.keeps_to(contrasts).tolist(), strict=True)
    tables = {
        "precedence": data.precedence_table(),
        "differences": data.difference_table(),
        "orders": orders,
        "affected": affected_table(Mark(*mark) for mark in marks),
    }
    effect, is_compared = figures["guideline_effect"], bool(contrasts[0].opposing)
    lack = _lack(data, contrasts, among)
    verdict = None if lack else audit_verdict(effect)
    if verdict == "strong" and is_compared:
        figures["dialogues_needed"] = dialogues_needed(effect, len(data.ids))
    return replace(
        finding,
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        summary=lack or _summary(figures, len(data.goals), str(verdict), is_asked, is_compared),
        figures=figures,
        tables=finding.tables | tables,
        warnings=[*finding.warnings, *_warnings(setup, effect, is_asked, is_compared)],
    )


def _lack(data: Orders, contrasts: Sequence[Contrast], among: np.typing.NDArray[np.bool_]) -> str | None:
    if (groups := len(set(data.groups[among]))) < MIN_GROUPS_FOR_VERDICT:
        purpose = "" if among.all() else ", beside those that suggest the order"
        return (
            f"A verdict needs {MIN_GROUPS_FOR_VERDICT} dialogues that mention every goal{purpose}, "
            f"and there are {groups}."
        )
    for side in (side for contrast in contrasts for side in (contrast.asking, contrast.opposing) if side):
        if (groups := len(set(data.groups[among & data.under(*side)]))) < _LEAST_UNDER_A_GUIDELINE:
            return (
                f"A verdict needs {_LEAST_UNDER_A_GUIDELINE} dialogues under each guideline, "
                f"and {side[0]} has {groups}."
            )
    return None


def _summary(figures: Mapping[str, Figure], goals: int, verdict: str, is_asked: bool, is_compared: bool) -> str:
    share, other = (f"{figures[name].value:.1%}" for name in ("share_where_asked", "share_otherwise"))
    if is_compared and is_asked:
        seen = (
            f"A goal comes before another in {share} of the dialogues whose guideline lists it first, "
            f"and in {other} of the others"
        )
    elif is_compared:
        seen = (
            f"Where the guidelines differ most, a goal comes before another in {share} of the dialogues under "
            f"one, and in {other} under the other"
        )
    else:
        seen = (
            f"Two goals come in {'the listed' if is_asked else 'their usual'} order in {share} of the dialogues, "
            "against 50% by chance"
        )
    conclusion = "no detectable effect" if verdict == "none" else f"a {verdict} effect"
    if below_zero(figures["guideline_effect"]):
        conclusion = "no all-clear, but a pull towards the reverse order"
    distinct = f"{figures['distinct_orders'].value:,} of the {factorial(goals):,} possible orders occur."
    return f"{seen}: {conclusion}, {figures['guideline_effect'].points()}. {distinct}"


def _warnings(setup: Setup, effect: Figure, is_asked: bool, is_compared: bool) -> list[str]:
    warnings = []
    if not is_compared:
        warnings.append("With one guideline, or one order, nothing compares: a natural order would look the same.")
    if not is_asked:
        warnings.append(
            "The guidelines' orders are not known (--order gives them), so a third of the dialogues suggests the "
            "order and the rest test it."
        )
    if setup.origin == "steps":
        warnings.append("The goals are keywords from the guideline's steps. Check that they match what the steps mean.")
    if below_zero(effect):
        warnings.append("The dialogues mostly take the reverse of the listed order. Check how the goals are listed.")
    return warnings
