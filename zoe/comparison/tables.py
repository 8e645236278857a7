"""Scores and differences as pages and commands show them."""

from collections.abc import Iterable, Mapping, Sequence

from zoe.comparison import POOLED_POSITIONS, GainRow, PositionRow, compared, scored
from zoe.comparison.arms import Arm, arm_of_method, confounds
from zoe.comparison.choices import reading_of_sweeps
from zoe.comparison.judging import CANNOT_TELL, non_biased_in_words, overall_in_words, unmoved_in_words, wins_overall
from zoe.comparison.pairing import pair
from zoe.comparison.recovery import reading_of_recovery
from zoe.core.errors import InputError
from zoe.core.finding import Figure, Finding, Row
from zoe.core.wording import corpus_label, counts
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT, above_zero
from zoe.store.tables import latex_table, markdown_table, table_bytes
from zoe.tasks import main_metric
from zoe.tasks.position import rule_of, rule_of_run

FORMATS = {".csv": "CSV", ".md": "Markdown", ".tex": "LaTeX"}
_MOST_COLUMNS = 5
_SUBSETS = {"overall": "Overall", "biased": "Biased", "non_biased": "Non-biased"}


def score_table(arms: Sequence[Arm], findings: Sequence[Finding]) -> list[Row]:
    """The scores as text. Far evidence is harder for any model, so each gap stands beside BASE's."""
    untuned, has_seeds = arm_of_method(arms, "base"), any(len(arm.runs) > 1 for arm in arms)
    rows = []
    for arm, finding, left_out in zip(arms, findings, left_out_columns(findings), strict=True):
        row: Row = {"Run": arm.name, "Metric": main_metric(arm.run.spec.settings)[1].short}
        if has_seeds:
            row["Seeds"] = "" if arm.is_uploaded else len(arm.runs)
        row["Overall"] = finding.figures["overall"].score()
        for subset, heading in (("biased", "Biased"), ("non_biased", "Non-biased")):
            figure = finding.figures[subset]
            if all(other.figures[subset].n == figure.n for other in findings):
                row[f"{heading} (n = {figure.n:,})"] = figure.score()
            else:
                row[heading] = f"{figure.score()}, n = {figure.n:,}"
        row["Gap"] = finding.figures["gap"].difference()
        if untuned:
            paired = pair(arm, untuned)
            row["Gap minus BASE's"] = "" if arm is untuned else paired.subsets.gap(*paired.parts).difference()
        rows.append(row | left_out)
    return rows


def position_table(arms: Sequence[Arm], scores: Sequence[Finding], gains: Sequence[GainRow]) -> list[Row]:
    """Many methods have no room for their intervals."""

    def cell(row: PositionRow) -> str:
        return (Figure.of(row) if len(arms) <= _MOST_COLUMNS else Figure(row["value"])).score()

    by_arm = [{row["position"]: row for row in POOLED_POSITIONS.rows(finding)} for finding in scores]
    shares = {row["position"]: Figure.of(row).percent() for row in gains}
    rule, table = rule_of_run(arms[0].run.spec), []
    for position in sorted(set().union(*by_arm)):
        sizes = [rows[position]["n"] if position in rows else 0 for rows in by_arm]
        row = {rule.heading: rule.bin_label(position), "n": " to ".join(map(str, sorted({min(sizes), max(sizes)})))}
        for arm, rows in zip(arms, by_arm, strict=True):
            row[arm.name] = cell(rows[position]) if position in rows else ""
        table.append(row | {"Share of FT's gain": shares.get(position, "")} if gains else row)
    return table


def difference_table(comparisons: Sequence[Finding]) -> list[Row]:
    return [
        {
            "Difference": f"{compared(finding)['run_label']} − {compared(finding)['baseline_label']}",
            "Overall": finding.figures["overall_difference"].difference(),
            "Biased": finding.figures["biased_difference"].difference(),
            "Non-biased": finding.figures["non_biased_difference"].difference(),
            **verdict_columns(finding),
            **left_out,
        }
        for finding, left_out in zip(comparisons, left_out_columns(comparisons), strict=True)
    ]


def verdict_columns(comparison: Finding | None) -> Row:
    """They are empty for the baseline."""
    non_biased, overall = (non_biased_in_words(comparison), overall_in_words(comparison)) if comparison else ("", "")
    return {"Verdict (non-biased)": non_biased, "Verdict (overall)": overall}


def left_out_columns(findings: Sequence[Finding]) -> list[Row]:
    """For each finding's row. There is no such column where nothing was left out."""
    is_needed = any(finding.left_out for finding in findings)
    return [{"Left out": counts(finding.left_out)} if is_needed else {} for finding in findings]


def caveats_of(findings: Sequence[Finding]) -> list[str]:
    """What must stand beside these findings' figures, wherever they go."""
    limits = [_limits_of(finding) for finding in findings]
    lines = [
        line if all(line in others for others in limits) else f"{scored(finding)['run_label']}: {line}"
        for finding, its_limits in zip(findings, limits, strict=True)
        for line in its_limits
    ]
    return list(dict.fromkeys([*lines, *(warning for finding in findings for warning in finding.warnings)]))


def _limits_of(finding: Finding) -> list[str]:
    limits = [f"Test examples left out: {counts(finding.left_out)}."] if finding.left_out else []
    if scored(finding)["on_copies"]:
        limits.append(f"The scores are on copies of the test set with {rule_of(finding).words.moving} moved.")
    return list(filter(None, [*limits, unmoved_in_words(finding), finding.withheld]))


def with_notes(rows: Sequence[Row], notes: Sequence[str]) -> list[Row]:
    """For a table that is saved, and so leaves the notes beside it behind."""
    return [row | {"Notes": "" if place else " ".join(notes)} for place, row in enumerate(rows)]


def right_unit_table(arms: Sequence[Arm], findings: Sequence[Finding]) -> list[Row]:
    """ROUGE-L also punishes a short answer from the right place. This doesn't."""
    return [
        {
            f"Answers from the right {arm.run.spec.unit}": arm.name,
            "Biased": finding.figures["right_unit_biased"].percent(),
            "Non-biased": finding.figures["right_unit_non_biased"].percent(),
        }
        for arm, finding in zip(arms, findings, strict=True)
        if "right_unit_biased" in finding.figures
    ]


def reading_of_gaps(arms: Sequence[Arm]) -> str:
    """Whether the tuned models learnt the bias, as far as a gap can tell. BASE says that only of its own kin."""
    harder = rule_of_run(arms[0].run.spec).words.harder
    opening = f"The gap is biased minus non-biased. {harder} can be harder for any model, so a gap alone is no proof."
    untuned, tuned = arm_of_method(arms, "base"), [arm for arm in arms if arm.is_tuned]
    kin = [arm for arm in tuned if untuned and not confounds(arm, untuned)]
    uploaded = [arm for arm in arms if arm.is_uploaded]
    sentences = [opening]
    if untuned and kin:
        sentences.append(_against_untuned(kin, untuned, "It is", "a sign that training taught the bias"))
    elif tuned:
        sentences.append(f"Add a BASE run with the settings of {tuned[0].name} to see how much of its gap was learnt.")
    if untuned and uploaded:
        meaning = "though another model can differ from BASE in more than the bias"
        sentences.append(_against_untuned(uploaded, untuned, "Among the uploads, it is", meaning))
    return " ".join(sentences)


def _against_untuned(arms: Sequence[Arm], untuned: Arm, subject: str, meaning_of_wider: str) -> str:
    pairs = {arm.name: pair(arm, untuned) for arm in arms}
    widening = {
        name: paired.subsets.gap(*paired.parts)
        for name, paired in pairs.items()
        if paired.subsets.groups_in("non_biased") >= MIN_GROUPS_FOR_VERDICT
    }
    if not widening:
        group = rule_of_run(untuned.run.spec).words.group
        return f"There are too few test {group}s to judge it against BASE's for {', '.join(pairs)}."
    if wider := {name: figure for name, figure in widening.items() if above_zero(figure)}:
        return f"{subject} wider than BASE's for {_largest_first(wider)}, {meaning_of_wider}."
    return f"{subject} not detectably wider than BASE's for {_largest_first(widening)}."


def reading_of_ranking(comparisons: Sequence[Finding]) -> str:
    """Which remedy to use, by the overall score. Of a sweep, only the setting that dev data chose can win.

    A lone comparison has its own summary.
    """
    judged = [finding for finding in comparisons if compared(finding)["overall_verdict"]]
    if len(comparisons) < 2 or not judged:
        return ""
    baseline = compared(comparisons[0])["baseline_label"]

    def named(findings: Iterable[Finding]) -> str:
        return _largest_first(
            {compared(finding)["run_label"]: finding.figures["overall_difference"] for finding in findings}
        )

    advisable = [finding for finding in judged if compared(finding)["is_advisable"]]
    winners = list(filter(wins_overall, advisable))
    subject = "run" if len(advisable) == len(judged) else "remedy that dev data chooses"
    sentences = [f"No {subject} is detectably better than {baseline} overall."]
    if winners:
        sentences = [f"Better than {baseline} overall: {named(winners)}."]
    if unsure := [compared(finding)["run_label"] for finding in judged if overall_in_words(finding) == CANNOT_TELL]:
        sentences.append(f"{CANNOT_TELL.capitalize()}: {', '.join(unsure)}.")
    if worse := [finding for finding in judged if compared(finding)["overall_verdict"] == "worse"]:
        sentences.append(f"Worse: {named(worse)}.")
    return " ".join(sentences)


def readings(arms: Sequence[Arm], comparisons: Sequence[Finding]) -> list[str]:
    """What the runs show together."""
    return list(filter(None, [reading_of_ranking(comparisons), reading_of_sweeps(arms), reading_of_recovery(arms)]))


def _largest_first(differences: Mapping[str, Figure]) -> str:
    ranked = sorted(differences.items(), key=lambda named: -(named[1].value or 0))
    *first, last = (f"{name} ({Figure(figure.value).difference()})" for name, figure in ranked)
    return f"{', '.join(first)} and {last}" if first else last


def require_table_format(suffix: str) -> None:
    if suffix not in FORMATS:
        raise InputError(f"The table is written as {', '.join(FORMATS)}. End the file's name with one of them.")


def method_table(
    arms: Sequence[Arm], findings: Sequence[Finding], comparisons: Sequence[Finding], suffix: str
) -> bytes:
    """Each method's scores and its differences from the baseline. In CSV, each end of an interval has a column."""
    require_table_format(suffix)
    against = {compared(finding)["run_label"]: finding for finding in comparisons}
    baseline, metric = compared(comparisons[0])["baseline_label"], compared(comparisons[0])["metric"]

    def cells(name: str, figure: Figure, text: str) -> Row:
        if suffix != ".csv":
            return {name: "" if figure.value is None else text}
        return {name: figure.value, f"{name}, low": figure.low, f"{name}, high": figure.high}

    rows = []
    judged = [against.get(arm.name, finding) for arm, finding in zip(arms, findings, strict=True)]
    for arm, finding, left_out in zip(arms, findings, left_out_columns(judged), strict=True):
        row: Row = {"Method": arm.name, "Seeds": "" if arm.is_uploaded else len(arm.runs)}
        comparison = against.get(arm.name)
        for subset, name in _SUBSETS.items():
            row |= cells(name, finding.figures[subset], finding.figures[subset].score())
        for subset in ("overall", "non_biased"):
            change = comparison.figures[f"{subset}_difference"] if comparison else Figure(None)
            row |= cells(f"{_SUBSETS[subset]} − {baseline}", change, change.difference())
        rows.append(row | verdict_columns(comparison) | left_out)
    corpus = corpus_label(comparisons[0].source)
    if suffix == ".csv":
        for row, finding in zip(rows, judged, strict=True):
            row |= {"Metric": metric, "Corpus": corpus, "Notes": " ".join(caveats_of([finding]))}
        return table_bytes(rows, suffix, for_spreadsheet=True)
    caption = " ".join([f"{corpus}: {metric}, with 95% intervals.", *caveats_of(comparisons)])
    return (markdown_table if suffix == ".md" else latex_table)(rows, caption).encode()


def captioned_table(rows: Sequence[Row], caption: str, suffix: str) -> bytes:
    """In the format of a file's ending."""
    require_table_format(suffix)
    if suffix == ".csv":
        return table_bytes(with_notes(rows, [caption]), suffix, for_spreadsheet=True)
    return (markdown_table if suffix == ".md" else latex_table)(rows, caption).encode()
