"""A position audit's tables, as pages and commands show them."""

from collections.abc import Sequence

from zoe.finding import Finding, Row

_FAR = 7


def share_table(finding: Finding) -> list[Row]:
    figures = finding.figures
    rows = [
        {
            "Turns": label,
            "Examples": f"{figures[prefix + 'biased_share'].n:,}",
            "Biased share": figures[prefix + "biased_share"].percent(),
            "By chance": figures[prefix + "chance_share"].percent(),
        }
        for label, prefix in (("All", ""), ("First", "first_turn_"), ("Later", "later_turn_"))
        if prefix + "biased_share" in figures
    ]
    if "shuffled_order_share" in figures:
        for row in rows:
            row["In shuffled order"] = figures["shuffled_order_share"].percent() if row["Turns"] == "Later" else ""
    return rows


def pooled_histogram(histogram: Sequence[Row]) -> list[Row]:
    """The histogram with each long tail in one labelled bar."""
    bars: dict[int, Row] = {}
    for row in histogram:
        position = max(-_FAR, min(row["position"], _FAR * (2 if histogram[0]["position"] == 0 else 1)))
        bar = bars.setdefault(position, {"position": position, "label": "", "count": 0, "chance": 0.0, "examples": []})
        if row["position"] != position:
            bar["label"] = "≤" if position < 0 else "≥"
        for column in ("count", "chance", "examples"):
            bar[column] += row[column]
    return [{**bar, "label": f"{bar['label']}{position}".replace("-", "−")} for position, bar in bars.items()]
