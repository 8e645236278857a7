"""A position audit's tables, as pages and commands show them."""

from collections import defaultdict
from collections.abc import Sequence

from zoe.finding import Figure, Finding, Row
from zoe.tasks.places import Scale
from zoe.tasks.position import PositionRule, position_rule, rule_of

_FAR = 7
_PEAKS_SHOWN = 3


def share_table(finding: Finding) -> list[Row]:
    """Of the paper's place."""
    figures, settings = finding.figures, finding.settings
    share = position_rule(settings["position"], settings["unit"]).biased_in_words.capitalize()
    rows = [
        {
            "Turns": label,
            "Examples": f"{figures[prefix + 'biased_share'].n:,}",
            share: figures[prefix + "biased_share"].percent(),
            "By chance": figures[prefix + "chance_share"].percent(),
        }
        for label, prefix in (("All", ""), ("First", "first_turn_"), ("Later", "later_turn_"))
        if prefix + "biased_share" in figures
    ]
    if "shuffled_order_share" in figures:
        for row in rows:
            row["In shuffled order"] = figures["shuffled_order_share"].percent() if row["Turns"] == "Later" else ""
    return rows


def peak_table(finding: Finding) -> list[Row]:
    """The places that most exceed their chance."""
    return [
        {
            "Where the evidence is": row["label"].capitalize(),
            "Share": Figure.of(row).percent(),
            "By chance": f"{row['chance']:.1%}",
            "Stands out among all places": "yes" if row["significant"] else "no",
        }
        for row in finding.tables["peaks"][:_PEAKS_SHOWN]
    ]


def histograms_of(finding: Finding) -> dict[str, str]:
    """The tables to chart, with their titles. The first shows the place that the verdict is about."""
    tables = finding.tables
    if "peak_histogram" in tables:
        return {"peak_histogram": "All examples"}
    apart = {"first_turns": "First turns", "later_turns": "Later turns"}
    return {name: title for name, title in apart.items() if tables.get(name)} or {"histogram": "All examples"}


def rule_of_histogram(finding: Finding, table: str) -> PositionRule:
    """How a histogram counts positions. First turns have no previous answer, and count from the start."""
    if table == "peak_histogram":
        return rule_of(finding)
    return position_rule("lead" if table == "first_turns" else finding.settings["position"], finding.settings["unit"])


def bars_of(finding: Finding, table: str) -> list[Row]:
    """A histogram, with each long tail in one bar. A biased position is never in a tail."""
    histogram, scale = finding.tables[table], rule_of_histogram(finding, table).scale
    biased = [row["position"] for row in histogram if row["is_biased"]]
    is_one_sided = histogram[0]["position"] == 0 or histogram[-1]["position"] == 0
    far = 2 * _FAR if is_one_sided else _FAR
    low, high = min([-far, *(at - 2 for at in biased)]), max([far, *(at + 2 for at in biased)])
    low = max(low, min(biased, default=0) - 2 * _FAR)
    bars: dict[int, list[Row]] = defaultdict(list)
    for row in histogram:
        bars[max(low, min(row["position"], high))].append(row)
    return [_bar(position, rows, scale) for position, rows in bars.items()]


def _bar(position: int, rows: Sequence[Row], scale: Scale) -> Row:
    is_tail = any(row["position"] != position for row in rows)
    is_low = rows[0]["position"] < position
    return {
        "position": position,
        "label": scale.name_and_beyond(position, is_low=is_low) if is_tail else scale.name(position),
        "count": sum(row["count"] for row in rows),
        "chance": sum(row["chance"] for row in rows),
        "examples": list(dict.fromkeys(example for row in rows for example in row["examples"])),
        "is_biased": rows[0]["is_biased"],
    }
