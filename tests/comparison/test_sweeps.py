import csv

import numpy as np
import pytest
from scipy import stats

import zoe
from tests.builders import QUICK, scripted_run
from tests.comparison.test_comparison import right, shortcut
from zoe.comparison.arms import arms_of
from zoe.comparison.cases import cases_of
from zoe.comparison.charts import gain_bars, sweep_lines
from zoe.comparison.scores import score_arm
from zoe.comparison.sweeps import gain_shares, sweep_rows
from zoe.core.finding import Figure
from zoe.experiments.train.plan import plan_training
from zoe.methods.sweep import cell_label, parse_sweep
from zoe.stats.over_seeds import holm, over_seeds
from zoe.store.tables import latex_table, markdown_table


def planned(model, methods=("base", "ft", "zoe"), **values):
    return plan_training(zoe.load("demo-qa"), methods, *parse_sweep({**QUICK, "model": model, **values}))


def right_for(share):
    return lambda example: right(example) if len(example.document) % 10 < 10 * share else shortcut(example)


def test_a_grid_runs_each_method_only_over_what_it_depends_on(tiny_model):
    plan = planned(tiny_model, alpha=[0.1, 0.3], train_size=[8, 16], seed=[0, 1], alignment=[True, False])
    methods = [cell.method for cell in plan.cells]
    assert [methods.count(name) for name in ("base", "ft", "zoe")] == [1, 4, 16]
    assert cell_label(plan.cells[-1], plan.cells) == "ZOE, no alignment, α 0.3, 16 examples, seed 1"
    runs = plan.runs(name="grid", submission="one")
    assert (len({run.id for run in runs}), len({run.spec.test_digest for run in runs})) == (21, 1)
    assert runs[-1].records["train"][:8] == runs[1].records["train"]
    assert runs[-1].records["dev"] == runs[1].records["dev"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"alpha": [0.1, 2]}, "alpha can't be 2"), ({"seed": range(999)}, "more than 500"), ({"lr": [1]}, "lr can't")],
)
def test_a_bad_grid_is_refused(tiny_model, values, cause):
    with pytest.raises(zoe.InputError, match=cause):
        planned(tiny_model, **values)


def test_one_command_queues_a_sweep_whose_runs_share_their_responses(tiny_model, call, inline_worker):
    small = ["--train-size=8", "--dev-size=2", "--test-size=4", "--max-new-tokens=4", "--threshold=0"]
    small += ["--method=base", "--method=ft", "--method=zoe"]
    runs = call("train", "demo-qa", "--model", tiny_model, *small, "--alpha=0.1", "--alpha=0.5", "--json")
    assert [run["state"] for run in runs] == ["done"] * 4
    assert "8 taken from an earlier run" in zoe.api.find_run(runs[-1]["id"]).log()
    assert "ZOE, α 0.5 − FT" in call("compare", runs[0]["id"].removesuffix("-base")).out
    assert len(call("runs", "responses", runs[-1]["id"], "--json")["responses"]) == 8


def test_without_noise_in_the_examples_the_interval_is_students_over_the_seeds():
    values = np.array([[0.1], [0.25], [0.2]])
    estimate = over_seeds(lambda row: Figure(row[0], row[0], row[0]), values)
    expected = stats.ttest_1samp(values[:, 0], 0)
    assert (estimate.figure.low, estimate.figure.high) == pytest.approx(expected.confidence_interval())
    assert estimate.p_value == pytest.approx(expected.pvalue)


def test_intervals_cover_the_truth_where_seeds_and_examples_both_vary():
    random = np.random.default_rng(0)

    def mean(row):
        margin = 1.96 * row.std(ddof=1) / len(row) ** 0.5
        return Figure(row.mean(), row.mean() - margin, row.mean() + margin)

    drawn = (random.normal(0, 0.05, (3, 1)) + random.normal(0, 0.5, 100) for _ in range(500))
    figures = [over_seeds(mean, values).figure for values in drawn]
    assert 0.92 < np.mean([figure.low < 0 < figure.high for figure in figures]) < 0.98


def test_holms_rule_worked_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.slow
def test_seeds_are_pooled_and_their_drift_can_undo_a_verdict(tiny_model):
    ft = [scripted_run(tiny_model, "ft", right_for(0.3), seed=seed) for seed in range(3)]
    remedy = [scripted_run(tiny_model, "zoe", right_for(share), seed=seed) for seed, share in enumerate((1, 0.1, 0.5))]
    (alone,), (pooled,) = zoe.compare(ft[0], remedy[0]), zoe.compare(*ft, *remedy)
    assert (alone.verdict, pooled.verdict) == ("better", "no_detectable_difference")
    assert pooled.settings["runs"] == [run.id for run in remedy]


@pytest.mark.slow
def test_a_verdict_that_barely_holds_alone_falls_among_many(tiny_model):
    ft = scripted_run(tiny_model, "ft", shortcut)
    failed = {case.example.group: case.example.id for case in cases_of(ft) if case.score < 0.3 and case.position > 1}
    helped = list(failed.values())[:7]
    slight = scripted_run(tiny_model, "zoe", lambda example: (right if example.id in helped else shortcut)(example))
    idle = [scripted_run(tiny_model, method, shortcut) for method in ("rp", "shuffle", "reweight", "marcqap")]
    (alone,), (among, *_) = zoe.compare(ft, slight), zoe.compare(ft, slight, *idle)
    assert (alone.verdict, among.verdict) == ("better", "no_detectable_difference")
    assert "once corrected for 5 comparisons" in among.summary


@pytest.mark.slow
def test_the_sweep_and_the_shares_of_fts_gain(tiny_model):
    runs = [scripted_run(tiny_model, "base", lambda _: ""), scripted_run(tiny_model, "ft", shortcut)]
    arms = arms_of(runs + [scripted_run(tiny_model, "zoe", right_for(alpha), alpha=alpha) for alpha in (0.5, 0.1)])
    findings = list(map(score_arm, arms))
    rows = sweep_rows(arms, findings, "alpha")
    assert [(row["series"], row["at"]) for row in rows] == [("BASE", None), ("FT", None), ("ZOE", 0.1), ("ZOE", 0.5)]
    assert sweep_lines(rows, "α", "", logarithmic=False).data[1].y == (findings[1].figures["non_biased"].value,) * 2
    assert sweep_rows(arms, findings, "train_size") == []
    shares, cases = gain_shares(arms), arms[1].cases[0]
    at_zero = sum(case.score for case in cases if case.position == 0) / sum(case.score for case in cases)
    assert next(row["value"] for row in shares if row["position"] == 0) == pytest.approx(at_zero)
    assert sum(sum(bars.y) for bars in gain_bars(shares, "").data[:2]) == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize(("method", "setting"), [("shuffle", "shuffled_share"), ("averaged", "tuned_share")])
def test_a_share_is_swept_and_one_alone_is_no_sweep(tiny_model, call, method, setting):
    ft = scripted_run(tiny_model, "ft", shortcut, test_size=20)
    runs = [scripted_run(tiny_model, method, right, test_size=20, **{setting: share}) for share in (0.25, 1)]
    arms = arms_of([ft, *runs])
    rows = sweep_rows(arms, list(map(score_arm, arms)), setting)
    assert [(row["series"], row["at"]) for row in rows] == [("FT", None), (method, 0.25), (method, 1)]
    assert all("Sweep" not in call("compare", ft.id, run.id).out for run in runs)


def test_the_table_of_methods_is_written_in_three_formats(call, tmp_path):
    for suffix in ("csv", "md", "tex"):
        (finding,) = call("compare", "example-ft", "example-zoe", "-o", tmp_path / f"methods.{suffix}", "--json")
    _, row = csv.DictReader((tmp_path / "methods.csv").read_text("utf-8-sig").splitlines())
    assert float(row["Non-biased − FT, low"]) == pytest.approx(finding["figures"]["non_biased_difference"]["low"])
    assert "\n| ZOE | 1 | 0." in (tmp_path / "methods.md").read_text()
    assert (tmp_path / "methods.tex").read_text().isascii()
    assert r"a\|b\_\&" in markdown_table([{"Name": "a|b_&"}], "")
    assert r"\textbackslash{}input\{x\}\%" in latex_table([{"Name": r"\input{x}%"}], "")
    assert ".csv, .md, .tex" in call("compare", "example-ft", "example-zoe", "-o", tmp_path / "a.pdf", code=2).err


@pytest.mark.slow
def test_runs_that_differ_in_more_than_the_swept_setting_are_no_sweep(tiny_model):
    def run(alpha, **settings):
        return scripted_run(tiny_model, "zoe", right, alpha=alpha, test_size=20, **settings)

    def swept(*runs):
        arms = arms_of(runs)
        return [row["at"] for row in sweep_rows(arms, list(map(score_arm, arms)), "alpha")]

    first, faster = run(0.1), run(0.3, lr=0.1)
    assert swept(first, faster) == swept(first, run(0.3, threshold=0.2)) == swept(first, run(0.3, seed=1)) == []
    assert swept(faster, first, run(0.5)) == [0.1, 0.5]
    assert [len(arm.runs) for arm in arms_of([first, run(0.1, seed=1), run(0.1, seed=2, lr=0.1)])] == [2, 1]
