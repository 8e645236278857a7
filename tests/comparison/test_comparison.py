import json
import re

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

import zoe
from tests.builders import queued_run, scripted_run, write_table
from zoe.comparison.arms import arms_of, model_to_move
from zoe.comparison.cases import cases_of, select_cases
from zoe.comparison.charts import score_panels, scores_together
from zoe.comparison.scores import score_run
from zoe.comparison.tables import reading_of_gaps, reading_of_ranking, score_table
from zoe.experiments.train.launch import DEMO_SETTINGS
from zoe.store.library import example_runs
from zoe.tasks.position import RELATIVE

DIFFERENCES = ("overall_difference", "biased_difference", "non_biased_difference")


def shortcut(example):
    return example.unit_texts[RELATIVE.anchor(example)]


def right(example):
    return example.target


@pytest.fixture
def runs(tiny_model):
    answers = {"base": lambda example: "", "ft": shortcut, "zoe": right}
    return [scripted_run(tiny_model, method, answer) for method, answer in answers.items()]


def test_a_runs_figures_equal_a_plain_count(runs):
    examples, scorer = runs[1].examples("test"), RougeScorer(["rougeL"])
    scores = np.array([scorer.score(example.target, shortcut(example))["rougeL"].fmeasure for example in examples])
    biased = np.array([RELATIVE.is_biased(example) for example in examples])
    finding = score_run(runs[1])
    assert [finding.figures[name].value for name in ("overall", "biased", "non_biased", "gap")] == pytest.approx(
        [scores.mean(), scores[biased].mean(), scores[~biased].mean(), scores[biased].mean() - scores[~biased].mean()]
    )
    assert finding.figures["right_unit_non_biased"].value == 0
    assert sum(row["n"] for row in finding.tables["by_position"]) == len(examples)
    assert {row["label"]: row["answers"] for row in finding.tables["answer_positions"] if row["answers"]} == {"0": 220}
    assert score_run(runs[0]).tables["answer_positions"][-1]["answers"] == 220


def test_verdicts_and_their_summaries(runs, tiny_model):
    _, ft, remedy = runs
    better, same = zoe.compare(ft, remedy, scripted_run(tiny_model, "ft", shortcut, lr=0.1))
    (worse,) = zoe.compare(remedy.id, ft.folder)
    assert [finding.verdict for finding in (better, same, worse)] == ["better", "no_detectable_difference", "worse"]
    assert all(figure.difference() in better.summary for name, figure in better.figures.items() if name in DIFFERENCES)
    assert any("lr (0.1 against 0.003)" in warning for warning in same.warnings)
    assert json.loads(json.dumps(better.to_dict(), allow_nan=False))["format"] == 1


def test_each_gap_stands_beside_bases(runs):
    rows = score_table(arms_of(runs), [score_run(run) for run in runs])
    assert rows[1]["Gap minus BASE's"] == rows[1]["Gap"]  # this BASE has none
    assert rows[2]["Gap minus BASE's"].startswith("0.000")
    assert "wider than BASE's for FT (+0." in reading_of_gaps(arms_of(runs))
    assert "not detectably wider" in reading_of_gaps(arms_of(runs[::2]))


def test_an_upload_is_read_against_base_but_not_moved(runs, tmp_path):
    base, _, remedy = runs
    rows = [(example.id, shortcut(example)) for example in base.examples("test")]
    upload = zoe.score(base, write_table(tmp_path / "a.csv", ("id", "prediction"), *rows), name="Shortcut")
    untuned, tuned, uploaded = arms = arms_of([base, remedy, upload])
    reading = reading_of_gaps(arms)
    assert "not detectably wider than BASE's for ZOE" in reading and "is wider than BASE's for Shortcut (+0." in reading
    assert "train" not in reading
    assert [model_to_move(arms, judged) for judged in arms] == [untuned, tuned, tuned]
    assert model_to_move([untuned, uploaded], uploaded) is untuned
    assert model_to_move([uploaded], uploaded) is None


def test_the_ranking_names_only_what_beats_the_baseline_and_the_best_first(runs):
    base, ft, remedy = runs
    assert re.fullmatch(
        r"Better than BASE overall: ZOE \(\+1.000\) and FT \(\+0.\d+\)\.", reading_of_ranking(zoe.compare(*runs))
    )
    assert "Worse: BASE" in reading_of_ranking(zoe.compare(ft, base, remedy))
    assert reading_of_ranking(zoe.compare(remedy, base, ft)).startswith(
        "No run is detectably better than ZOE overall. Worse: FT"
    )


def test_a_gap_has_no_interval_where_one_side_has_none(tiny_model):
    figures = score_run(scripted_run(tiny_model, "ft", shortcut, test_size=10)).figures
    assert figures["overall"].low is not None and None in (figures["biased"].low, figures["non_biased"].low)
    assert figures["gap"].value > 0 and figures["gap"].low is None


def test_an_exported_table_keeps_its_caveats(call, tmp_path):
    path = tmp_path / "methods.md"
    call("compare", "example-ft", "example-base", "example-zoe", "-o", path)
    assert all(caveat in path.read_text() for caveat in ("(synthetic)", "simulation", "Holm"))


def test_few_groups_give_values_but_no_verdict(tiny_model):
    runs = [scripted_run(tiny_model, *run, test_size=30) for run in [("ft", shortcut), ("base", right)]]
    (finding,) = zoe.compare(*runs)
    assert "too few test documents" in reading_of_gaps(arms_of(runs))
    assert (finding.status, finding.verdict) == ("too_little_data", None)
    assert finding.figures["non_biased_difference"].value > 0.5


def test_runs_that_cannot_be_compared_are_refused(runs, tiny_model):
    refusals = {
        "different test sets": scripted_run(tiny_model, "zoe", right, test_size=219),
        "is queued": queued_run(tiny_model, test_size=None),
        "different runs": runs[0],
    }
    for message, other in refusals.items():
        with pytest.raises(zoe.InputError, match=message):
            zoe.compare(runs[0], other)


def test_cases_are_filtered_searched_and_sorted(runs):
    _, ft, remedy = runs
    cases = {run: cases_of(run) for run in runs}

    def select(positions=(), search="", order="gain"):
        return select_cases(cases, remedy, ft, positions=positions, search=search, order=order)

    assert select()[0][ft].score == min(case.score for case in cases[ft])
    assert select(order="loss")[0][ft].score == 1
    assert {2} <= {answers[ft].position for answers in select(["+2", "≤−3"])} <= {2, -3, -4}
    assert [answers[ft].example.id for answers in select(search=" TEST-17_q#1")] == ["test-17_q#1"]
    assert select(search=".*") == []


def test_the_panels_share_one_scale_and_show_names_as_text(runs):
    findings = {f"<b>{run.id}": score_run(run) for run in runs}
    colours = dict.fromkeys(findings, "red")
    together, panels = scores_together(findings, "ROUGE-L", colours), score_panels(findings, "ROUGE-L", colours)
    assert {panel.layout.yaxis.range for panel in panels.values()} == {together.layout.yaxis.range}
    assert [line.customdata for line in together.data] == [panel.data[0].customdata for panel in panels.values()]
    assert together.data[0].name.startswith("&lt;b&gt;")


def test_the_example_runs_are_the_quick_demos_and_ft_learnt_the_bias():
    base, ft, _, auto = runs = example_runs()
    for run in runs:
        assert run.spec.example
        assert run.spec.source == zoe.load("demo-facts").source
        assert DEMO_SETTINGS.model_dump(exclude_defaults=True).items() <= run.spec.settings.model_dump().items()
        assert not run.weights.exists()
    assert zoe.compare(base, ft)[0].figures["gap_difference"].low > 0.15
    assert zoe.compare(ft, auto)[0].settings["overall_verdict"] == "better"
