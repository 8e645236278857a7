"""What was chosen on dev data: auto's remedy, and the best setting of a sweep."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from statistics import fmean

from zoe.comparison.arms import Arm, confounds
from zoe.comparison.colours import colours_of
from zoe.core.finding import Figure, Row
from zoe.methods.auto.choice import CandidateRow
from zoe.methods.sweep import swept_settings
from zoe.perturb.copies import DEV_COPIES
from zoe.render.blocks import Block, Chart, Table
from zoe.render.charts.parts import legend_name
from zoe.render.charts.style import SYMBOLS, Plot, blank_plot, finish
from zoe.render.charts.text import as_hover
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.training.dev_score import dev_score_in_words, dev_score_of


def dev_score(arm: Arm) -> float | None:
    scores = [score for score in map(dev_score_of, arm.runs) if score is not None]
    return fmean(scores) if len(scores) == len(arm.runs) else None


def dev_rule(arm: Arm) -> str | None:
    if dev_score(arm) is None:
        return None
    settings = arm.run.spec.settings
    return f"{dev_score_in_words(arm.run)}, on {settings.dev_size} of {settings.train_on} examples"


def sweeps_by_dev(arms: Sequence[Arm]) -> list[list[Arm]]:
    """Each method's arms that differ only in swept settings, with the highest dev score first."""
    scores = {arm: score for arm in arms if (score := dev_score(arm)) is not None}
    sweeps: list[list[Arm]] = []
    for arm in sorted(scores, key=lambda arm: -scores[arm]):
        for sweep in sweeps:
            if _is_swept_with(arm, sweep[0]):
                sweep.append(arm)
                break
        else:
            sweeps.append([arm])
    return [sweep for sweep in sweeps if len(sweep) > 1]


def _is_swept_with(arm: Arm, other: Arm) -> bool:
    ours, theirs = arm.run.spec, other.run.spec
    if (ours.method, ours.settings.best_epoch) != (theirs.method, theirs.settings.best_epoch):
        return False
    swept = swept_settings().keys() - {"seed"}
    differs = ours.settings.model_dump(include=swept) != theirs.settings.model_dump(include=swept)
    return differs and not confounds(arm, other, swept)


def reading_of_sweeps(arms: Sequence[Arm]) -> str:
    sentences = [
        f"Of {len(sweep)} settings, dev data chooses {sweep[0].name}, with {dev_score(sweep[0]):.3f} in "
        f"{dev_score_in_words(sweep[0].run)}."
        for sweep in sweeps_by_dev(arms)
    ]
    return " ".join([*sentences, "Picking by the test set would flatter the pick."]) if sentences else ""


def choices_in_words(arm: Arm) -> list[str]:
    runs = [run for run in arm.runs if run.note("choice")]
    return [runs[0].note("choice")["reason"]] if len(runs) == 1 else list(map(_with_seed, runs))


def _with_seed(run: Run) -> str:
    return f"With seed {run.spec.settings.seed}, {run.note('choice')['reason']}"


def candidates_of(run: Run) -> list[CandidateRow]:
    rows: list[CandidateRow] = run.note("choice").get("candidates", [])
    return rows


def choice_rows(arm: Arm) -> list[Row]:
    return [{"seed": run.spec.settings.seed, **row} for run in arm.runs for row in candidates_of(run)]


def choice_blocks(run: Run, *, names_seed: bool = False) -> list[Block]:
    """None unless the run has chosen."""
    if not (rows := candidates_of(run)):
        return []
    table = Table(_with_seed(run) if names_seed else run.note("choice")["reason"], candidate_table(run))
    if any(row["biased"] is None or row["moved"] is None for row in rows):
        return [table]
    hollow = " A hollow mark was dropped early." if any(row["fate"] == "dropped early" for row in rows) else ""
    return [Chart(f"auto's candidates on dev data. The star was chosen.{hollow}", partial(trade_offs, run)), table]


def candidate_table(run: Run) -> list[Row]:
    return [
        {
            "Candidate": row["label"],
            "Dev score": Figure(row["dev_score"]).score(),
            "Biased": _score(row["biased"]),
            _others(run): _score(row["moved"]),
            "Minus FT": "" if row["gain"] is None else Figure(row["gain"], row["low"], row["high"]).difference(),
            "Outcome": f"{row['fate']}, from the run beside it" if row["run"] else row["fate"],
        }
        for row in candidates_of(run)
    ]


def trade_offs(run: Run) -> Plot:
    """Up and to the right is better. A hollow mark was dropped early, and had trained less."""
    figure, rows, metric = blank_plot(), candidates_of(run), main_metric(run.spec.settings)[1].short
    colours = colours_of({row["label"]: row["method"] for row in rows})
    for row, symbol in zip(rows, cycle(symbol for symbol in SYMBOLS if symbol != "star")):
        shapes = {"chosen": "star", "finished": symbol, "dropped early": f"{symbol}-open"}
        figure.add_scatter(
            name=legend_name(row["label"]),
            x=[row["biased"]],
            y=[row["moved"]],
            mode="markers",
            marker={"size": 20 if row["fate"] == "chosen" else 12, "color": colours[row["label"]], "opacity": 0.8},
            zorder=2 if row["fate"] == "chosen" else 1 if row is rows[0] else 0,  # equal scores are common
            marker_symbol=shapes[row["fate"]],
            hovertext=as_hover(f"{row['label']}, {row['fate']}: dev score {row['dev_score']:.3f}"),
            hoverinfo="text",
            showlegend=True,
            cliponaxis=False,
        )
    figure.update_xaxes(title=f"Biased {metric}", range=_span([row["biased"] or 0 for row in rows]))
    figure.update_yaxes(title=f"{_others(run)} {metric}", range=_span([row["moved"] or 0 for row in rows]))
    return finish(figure, height=340)


def _span(scores: Sequence[float]) -> list[float]:
    """Left to itself, an axis of equal scores would reach to 2, and one of nearly equal ones would magnify noise."""
    return [max(-0.005, min(scores) - 0.05), min(1.005, max(scores) + 0.05)]


def _others(run: Run) -> str:
    return "Moved" if run.has_records(DEV_COPIES) else "Non-biased"


def _score(value: float | None) -> str:
    return "" if value is None else Figure(value).score()
