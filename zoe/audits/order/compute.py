"""Goal order: do dialogues take up their goals in the order in which the guideline lists them?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import factorial
from typing import Any

import numpy as np

from zoe.audits.order import GoalMatchRow
from zoe.audits.order.goals import GoalOptions
from zoe.audits.order.precedence import Orders
from zoe.audits.order.setup import UNNAMED, OrderOptions, Setup, guideline_name, set_up
from zoe.audits.order.verdict import OrderTest, choose_test, order_doubt
from zoe.audits.results import BIASED, Sighting, affected_table, dialogues_needed, without_result
from zoe.core.finding import Figure, Finding, Source
from zoe.corpora.corpus import Corpus
from zoe.corpora.guidelines import GuidelineSource

NOT_EVERY_GOAL = "does not mention every goal"
OTHER_GUIDELINE = "under another guideline"
_MOST_GUIDELINES = 6


def audit_order(
    corpus: Corpus,
    *,
    goals: GoalOptions | None = None,
    orders: OrderOptions | None = None,
    guideline: GuidelineSource | None = None,
) -> Finding:
    if (setup := set_up(corpus, goals, orders, guideline)) is None:
        summary = (
            "Goal order needs goals, and neither labelled spans nor a guideline's steps give any. "
            "Name them on its page, or with --goal NAME=PATTERN."
        )
        return without_result(corpus, "order", summary)

    data, annotators, matches, source = read_orders(corpus, setup)
    finding = Finding(
        kind="order",
        status="too_little_data",
        verdict=None,
        source=source,
        settings={
            "goals": {goal.name: goal.pattern for goal in setup.goals},
            "orders": setup.orders,
            "goals_from": setup.origin,
            "reversed": False,
            "split": corpus.split,
        },
        summary="No dialogue mentions every goal, so there is no order to judge. "
        + "; ".join(f"'{row['goal']}' is in {row['count']:,}" for row in matches)
        + ". Change the goals on this audit's page, or with --goal.",
        figures={"guideline_effect": Figure(None)},
        tables={"goals": list[Any](matches), "precedence": []},
        warnings=corpus.warnings,
        left_out={reason: count for reason, count in source.skipped.items() if reason not in corpus.source.skipped},
    )
    return _judged(finding, data, setup, annotators) if annotators else finding


def read_orders(corpus: Corpus, setup: Setup) -> tuple[Orders, list[str | None], list[GoalMatchRow], Source]:
    """The dialogues that count, the annotator of each, and what was found."""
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
    kept = [(about, split, ranks) for about, split, ranks in complete if about[2] in commonest]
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
    rows: list[GoalMatchRow] = [
        {"goal": goal.name, "found_by": goal.found_by, "count": matches[goal.name], "n": looked_at}
        for goal in setup.goals
    ]
    ids, groups, guidelines, annotators = np.array([about for about, *_ in kept], dtype=object).reshape(-1, 4).T
    ranked = np.array([ranks for *_, ranks in kept], dtype=np.intp).reshape(-1, len(setup.goals))
    data = Orders([goal.name for goal in setup.goals], ids, groups, guidelines, ranked)
    return data, annotators.tolist(), rows, source


def _judged(finding: Finding, data: Orders, setup: Setup, annotators: Sequence[str | None]) -> Finding:
    test = choose_test(data, setup)
    orders = data.order_table()
    distinct = Figure(len({tuple(row["order"]) for row in orders}), n=len(data.ids))
    figures = {**test.figures, "distinct_orders": distinct}
    followed = [contrast.reversed() for contrast in test.contrasts] if test.is_reversed else test.contrasts
    sightings = map(Sighting, data.ids, data.groups, annotators, data.keeps_to(followed).tolist())
    tables: dict[str, list[Any]] = {
        "precedence": data.precedence_table(),
        "differences": data.difference_table(),
        "orders": orders,
        "affected": affected_table(sightings),
    }
    if test.verdict == "strong" and test.is_compared:
        figures["dialogues_needed"] = dialogues_needed(test.size, len(data.ids))
    occur = f"Of the {factorial(len(data.goals)):,} possible orders, the dialogues use {distinct.value:,.0f}."
    return replace(
        finding,
        status="ok" if test.verdict else "too_little_data",
        verdict=test.verdict,
        settings={**finding.settings, "reversed": test.is_reversed},
        summary=test.lack or f"{test.summary()} {occur}",
        figures=figures,
        tables=finding.tables | tables,
        warnings=[*finding.warnings, *_warnings(setup, test)],
        checked=f"the order of {len(data.goals)} goals in {len(data.ids):,} dialogues",
        withheld=order_doubt(test, setup, tables),
    )


def _warnings(setup: Setup, test: OrderTest) -> list[str]:
    warnings = []
    if not test.is_compared:
        warnings.append("With one guideline, or one order, nothing compares: a natural order would look the same.")
    if not test.is_asked:
        warnings.append("A third of the dialogues suggests the order, and the rest test it.")
    if setup.origin == "steps" and test.verdict in BIASED:
        warnings.append("The goals are keywords from the guideline's steps. Check that they match what the steps mean.")
    return warnings
