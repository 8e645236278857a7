"""A perturbation test's tables, as pages and commands show them."""

from zoe.finding import Figure, Finding, Row
from zoe.store.perturb_spec import AS_IT_IS


def row_name(row: Row) -> str:
    return f"{row['model']}, {row['trained_on']}" + " data" * (row["trained_on"] != AS_IT_IS)


def column_name(row: Row) -> str:
    return row["tested_on"] + " (control)" * (row.get("kind") == "control")


def grid_table(finding: Finding) -> list[Row]:
    rows: dict[str, Row] = {}
    for cell in finding.tables["grid"]:
        rows.setdefault(cell["tested_on"], {"Tested on": column_name(cell)})[row_name(cell)] = f"{cell['value']:.3f}"
    return list(rows.values())


def drop_table(finding: Finding, model: str) -> list[Row]:
    rows: dict[str, Row] = {}
    for drop in (drop for drop in finding.tables["drops"] if drop["model"] == model):
        row = rows.setdefault(
            drop["tested_on"], {"Tested on": column_name(drop), "Changed": f"{drop['changed']['n']:,}"}
        )
        trained_on = drop["trained_on"].capitalize()
        row[f"{trained_on}: accuracy lost on changed"] = Figure.of(drop["accuracy"]).score()
        row[f"{trained_on}: F1 lost on all"] = Figure.of(drop).score()
    return list(rows.values())


def models_of(finding: Finding) -> list[str]:
    return list(dict.fromkeys(cell["model"] for cell in finding.tables["grid"]))


def label_table(counts: list[Row]) -> list[Row]:
    return [
        {name.capitalize(): value if name == "label" else f"{value:,}" for name, value in row.items()} for row in counts
    ]
