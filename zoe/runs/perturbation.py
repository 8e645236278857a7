"""The result of a perturbation test: the guideline paper's Table 1, with paired intervals and controls."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from zoe.experiments.label_splits import label_counts
from zoe.finding import Figure, Finding, Row
from zoe.runs.grid import Cell, Paired, cells_of
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero, audit_verdict, below_zero
from zoe.store.perturb_spec import ORIGINAL, OUT_OF_SAMPLE, THESAURUS, PerturbTestSpec
from zoe.store.run import Run

GridRow = Mapping[str, Cell]

# A control that costs this share of what the word does leaves little that is particular to the word.
_AS_HARMFUL = 2 / 3


def score_perturbation(runs: Sequence[Run]) -> Finding:
    rows, spec = [cells_of(run) for run in runs], runs[0].spec_of(PerturbTestSpec)
    plain = [row for row in rows if row[ORIGINAL].spec.trained_on != THESAURUS] or rows
    repaired = {row[ORIGINAL].spec.model_name: row for row in rows if not any(row is other for other in plain)}
    drops = [_drop(row, cell) for row in rows for cell in row.values() if cell.changed]

    row, cell, largest = _largest(plain, "replacement")
    figures = {"largest_drop": largest, "changed_drop": _changed_drop(row, cell)}
    controls = [(_changed_drop(row, one), one.tested_on) for one in row.values() if one.kind == "control"]
    if controls:
        figures["largest_control_drop"] = _largest([row], "control")[2]
    if (other := repaired.get(cell.spec.model_name)) is not None:
        paired = Paired([row[ORIGINAL], cell, other[ORIGINAL], other[cell.tested_on]])
        figures |= {"thesaurus_drop": paired.combined(0, 0, 1, -1), "drop_recovered": paired.combined(1, -1, -1, 1)}
        figures["thesaurus_gain"] = paired.combined(0, -1, 0, 1)
        figures["largest_thesaurus_drop"] = _largest([other], "replacement")[2]

    enough = len({text.group for text in cell.texts}) >= MIN_GROUPS_FOR_VERDICT
    verdict = audit_verdict(largest) if enough else None
    parts = {part: runs[0].texts(part) for part in ("train", "dev", "test")}
    return Finding(
        kind="perturbation",
        status="ok" if verdict else "too_little_data",
        verdict=verdict,
        source=spec.source,
        settings={
            "runs": [run.id for run in runs],
            "word": spec.word,
            "part_of_speech": spec.part_of_speech,
            "phrases": [variant.name for variant in spec.variants if variant.kind == "replacement"],
            "train_phrases": list(spec.train_with),
            "replaced_in_training": spec.replaced_in_training,
            "test_set": spec.split_rule,
            "largest": cell.names,
            **spec.settings.model_dump(include={"rate", "seed", "split_seed"}),
        },
        summary=_summary(cell, figures, controls, verdict),
        figures=figures,
        tables={
            "grid": [
                {**one.names, "kind": one.kind, **asdict(Paired([one]).combined(1))}
                for own in rows
                for one in own.values()
            ],
            "drops": drops,
            "thesaurus_gains": [
                {**one.names, **asdict(Paired([one, own[name]]).combined(1, -1))}
                for own in plain
                for name, one in repaired.get(own[ORIGINAL].spec.model_name, {}).items()
            ],
            "label_counts": label_counts(
                parts | ({OUT_OF_SAMPLE: row[OUT_OF_SAMPLE].texts} if OUT_OF_SAMPLE in row else {})
            ),
            "confusion": [entry for own in rows for one in own.values() for entry in one.confusion()],
        },
        warnings=[
            *spec.notes,
            *["The largest drop's interval holds for all the replacements at once, so it is wider than in the table."]
            * (sum(one.kind == "replacement" for own in plain for one in own.values()) > 1),
            *["The intervals cover the choice of test examples, not that of the training seed."]
            * any(own[ORIGINAL].spec.settings.epochs for own in rows),
        ],
    )


def _largest(rows: Sequence[GridRow], kind: str) -> tuple[GridRow, Cell, Figure]:
    found = [(row, cell) for row in rows for cell in row.values() if cell.kind == kind]
    index, figure = Paired([one for row, cell in found for one in (row[ORIGINAL], cell)]).largest_drop()
    return *found[index], figure


def _changed_drop(row: GridRow, cell: Cell) -> Figure:
    return Paired([row[ORIGINAL].only(cell.changed), cell.only(cell.changed)]).combined(1, -1)


def _drop(row: GridRow, cell: Cell) -> Row:
    return {
        **cell.names,
        "kind": cell.kind,
        **asdict(Paired([row[ORIGINAL], cell]).combined(1, -1)),
        "changed": asdict(_changed_drop(row, cell)),
        "examples": [cell.texts[index].id for index in cell.flipped(row[ORIGINAL])],
    }


def _summary(
    cell: Cell, figures: Mapping[str, Figure], controls: Sequence[tuple[Figure, str]], verdict: str | None
) -> str:
    spec, changed = cell.spec, figures["changed_drop"]
    change = f"with '{cell.tested_on}'" + f" for '{spec.word}'" * bool(spec.word)
    conclusion = {None: "too few groups for a verdict", "none": "no detectable drop"}.get(verdict, f"a {verdict} drop")
    said = [
        f"The largest drop in weighted F1 is {spec.model_name}'s {change}: {figures['largest_drop'].score()}, "
        f"{conclusion}.",
        f"On the {changed.n:,} changed texts alone, the drop is {changed.score()}.",
    ]
    if verdict in (None, "none"):
        return " ".join(said)
    if controls:
        worst, name = max(controls, key=lambda control: control[0].value or 0)
        is_general = above_zero(worst) and (worst.value or 0) >= _AS_HARMFUL * (changed.value or 0)
        reading = "far less than that, so the model leans on this wording"
        if is_general:
            reading = "about as much or more, so the model is brittle in general"
        elif (worst.value or 0) >= _AS_HARMFUL * (changed.value or 0):
            reading = "which leaves open whether the model is brittle in general"
        said.append(f"The worst control ({name}) costs {worst.score()} on the texts that it changes, {reading}.")
    if recovered := figures.get("drop_recovered"):
        outcome = (
            "shrinks" if above_zero(recovered) else "widens" if below_zero(recovered) else "does not detectably change"
        )
        # A drop also shrinks when the score on the original test set falls.
        said.append(
            f"Thesaurus training {outcome} the drop with that phrase, which is then "
            f"{figures['thesaurus_drop'].score()}, "
            f"and changes the score on that test set by {figures['thesaurus_gain'].difference()}."
        )
        if (left := figures["largest_thesaurus_drop"]).value != figures["thesaurus_drop"].value:
            said.append(f"The largest drop left, with another phrase, is {left.score()}.")
    return " ".join(said)
