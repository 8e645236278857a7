from collections.abc import Sequence

import streamlit as st

from zoe import ui
from zoe.comparison import POOLED_POSITIONS, compared
from zoe.comparison.arms import Arm, model_to_move
from zoe.comparison.charts import gain_bars
from zoe.comparison.colours import arm_colours
from zoe.comparison.sweeps import reading_of_gain
from zoe.core.finding import Finding
from zoe.core.registry import resolve
from zoe.methods import method_entry
from zoe.render.views import verdict_callout
from zoe.store.run import Run
from zoe.tasks.position import rule_of_run
from zoe.ui.corpora.picker import name_corpus_of_runs, warn_if_changed
from zoe.ui.perturbations.move import CANNOT_MOVE
from zoe.ui.runs import results
from zoe.ui.runs.cards import explained_by_name
from zoe.ui.runs.cases import browse_cases, browse_responses, filtered_positions
from zoe.ui.runs.picker import RunPicker, baseline_arm, judged_arm, score_form
from zoe.ui.runs.scores import answer_sources, choice, combined_chart, panels, score_tables, sweeps
from zoe.ui.state import link
from zoe.ui.state.inputs import kept
from zoe.ui.widgets.chart import chart
from zoe.ui.widgets.share import share
from zoe.ui.widgets.text import callout, small
from zoe.ui.widgets.transfers import name_files_after_launch

MOST_PANELS = 6


def too_few(runs: Sequence[Run]) -> None:
    if runs:
        callout("One run can't be compared. Add another above, or train one on the same test set.")
    else:
        callout("Choose a launch above, or train one.")
    trained = [run.about.submission for run in runs if run.kind.clone_page == "train"]
    with st.container(horizontal=True):
        link.go_button("Set up a run", "train", {"clone": trained}, type="primary")
        link.go_button("See your runs", "runs")
    for run in (run for run in runs if run.kind.is_compared):
        arm = Arm(run.view.label(run), (run,))
        combined_chart([arm], arm, arm_colours([arm]))


def move_button(arms: Sequence[Arm], shown: Sequence[Arm], judged: Arm, position: str) -> None:
    """The test's verdict is on the link's last model. The page that it opens says which uploads stay behind."""
    tested = model_to_move(arms, judged)
    ordered = [*(arm for arm in shown if arm is not tested), tested] if tested else []
    words = rule_of_run(judged.run.spec).words
    about = f"{words.harder} can be harder too. With the same examples at every position, only position is left."
    parameters: dict[str, link.Value] = {"run": [arm.run.id for arm in ordered], "moved": position}
    link.go_button(f"Test by moving {words.moving}", "perturbations", parameters, help=about, disabled=not tested)
    if not tested:
        small(CANNOT_MOVE)


def how_it_chose(arm: Arm) -> None:
    st.subheader(f"How {arm.name} chose", anchor=False)
    runs = dict(zip(arm.seeds, arm.runs, strict=True))
    seed = (
        st.radio("Seed", list(runs), horizontal=True, **kept(f"seed-{arm.run.id}")) if len(runs) > 1 else arm.seeds[0]
    )
    small(runs[seed].note("choice").get("reason", ""))
    choice(runs[seed])


def evidence(arms: list[Arm], judged: Arm, baseline: Arm, comparisons: Sequence[Finding], positions: list[str]) -> None:
    rule, colours = rule_of_run(judged.run.spec), arm_colours(arms)
    shown = arms
    if len(arms) > MOST_PANELS:
        shown = [arm for arm in arms if arm in (baseline, judged) or arm.run.spec.method == "base"]

    combined_chart(arms, baseline, colours)
    with st.container(horizontal=True, vertical_alignment="center"):
        if chosen := filtered_positions(baseline, positions):
            small(f"The cases below are those at: {', '.join(chosen)}.")
        else:
            small("Shaded: where the bias helps. Whiskers are 95% intervals. Click a point or a bar for its cases.")
        if rule.has_places:
            move_button(arms, shown, judged, rule.name)
    panels(shown, baseline, colours)
    if shown != arms:
        small("To see another method's bars and answers, make it the run to judge.")

    if choosing := [arm for arm in (judged, *arms) if arm.run.spec.candidates]:
        how_it_chose(choosing[0])

    st.subheader("Cases", anchor=False)
    browse_cases(shown, judged, baseline, positions, colours)
    score_tables(arms, comparisons)
    sweeps(arms)
    if gains := results.gains(arms):
        st.subheader("Where FT's gain comes from", anchor=False)
        chart(gain_bars(gains, rule.axis_title), key="gains")
        small(reading_of_gain(gains))
    if rule.has_places:
        answer_sources(arms, shown, comparisons, colours)
    if collecting := [arm for arm in (judged, *arms) if method_entry(arm.run.spec.method).collects_responses]:
        st.subheader("Inside ZOE", anchor=False)
        if st.toggle("Show the untuned model's responses", **kept("compare-responses")):
            small(collecting[0].name)
            browse_responses(collecting[0].run)


ui.page("Compare", "Did the model learn the bias, and did the remedy work?")
picker = RunPicker()
runs = picker.runs
if runs:
    name_files_after_launch(runs[0])

with st.container(gap="xsmall"):
    launch, roles = st.columns([5, 3])
    roles = roles.container(horizontal=True, wrap=False)
    with launch:
        picker.launch_input()
    folded_runs, folded_upload = st.columns(2)
    with folded_runs.expander("Add or drop runs", type="compact", key="compare-runs"):
        picker.runs_input()
    if runs and runs[0].kind.is_compared:
        with folded_upload:
            score_form(runs[0])
    picker.notices()
    if runs:
        name_corpus_of_runs(runs[0].about.source)

with explained_by_name():
    if len(runs) < 2:
        too_few(runs)
        ui.end_page()
    if comparer := runs[0].kind.comparer:
        resolve(comparer)(runs, roles)
        ui.end_page()
    arms = results.arms(runs)
    with roles:
        baseline = baseline_arm(arms)
    others = [arm for arm in arms if arm is not baseline]
    with st.spinner("Scoring"):
        comparisons = results.comparisons([baseline, *others])
    with roles:
        judged = judged_arm(others, comparisons)
    comparison = comparisons[others.index(judged)]
    in_order = [run for arm in (baseline, *others) for run in arm.runs]
    share(("compare", *(run.id for run in in_order)), runs=in_order)
    with st.container(gap="xsmall"):
        warn_if_changed(baseline.run.about.source)
        st.html(verdict_callout(comparison))
        if lines := [*compared(comparison)["choices"][:1], *results.joint_readings([baseline, *others])]:
            small(" ".join(lines))
    evidence(arms, judged, baseline, comparisons, [row["label"] for row in POOLED_POSITIONS.rows(comparison)])
