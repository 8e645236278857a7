import streamlit as st

from zoe import ui
from zoe.charts.runs import answer_positions, scores_by_position
from zoe.charts.sweeps import gain_bars
from zoe.methods import method_entry
from zoe.report.remedies import comparison_callout
from zoe.runs.describe import title
from zoe.runs.scores import metric_label
from zoe.runs.sweeps import reading_of_gain
from zoe.runs.tables import caveats_of, difference_table, reading_of_ranking, right_unit_table, with_notes
from zoe.tasks.position import rule_of_run
from zoe.ui import link, results
from zoe.ui.across_runs import sweep_charts, table_downloads
from zoe.ui.case_browser import browse_cases, show_position
from zoe.ui.chart import chart
from zoe.ui.inputs import linked
from zoe.ui.inside_zoe import browse_responses
from zoe.ui.link import go_to
from zoe.ui.outside_form import score_form
from zoe.ui.run_picker import chosen_runs, judged_arm
from zoe.ui.share import share
from zoe.ui.tables import table
from zoe.ui.text import notes, small

MOST_PANELS = 6
OUTSIDE_TITLE = "Add another model's predictions"

ui.page("Compare", "Did the model learn the bias, and did the remedy work?")
runs = chosen_runs()
if len(runs) < 2:
    st.write("Choose two or more finished runs above, or train some.")
    if st.button("Set up a run", type="primary"):
        link.go_to("train")
    for run in runs:
        with st.expander(OUTSIDE_TITLE):
            score_form(run)
    st.stop()

with ui.explained():
    arms = results.arms(runs)
by_name = {arm.name: arm for arm in arms}
baseline = by_name[st.sidebar.selectbox("Baseline", list(by_name), **linked("baseline"))]
others = [arm for arm in arms if arm is not baseline]
in_order = [run for arm in (baseline, *others) for run in arm.runs]
with ui.explained(), st.spinner("Scoring"):
    comparisons, findings = results.comparisons([baseline, *others]), list(map(results.finding, arms))
judged = judged_arm(others, comparisons)
comparison, rule = comparisons[others.index(judged)], rule_of_run(judged.run.spec)
shown = [arm for arm in arms if len(arms) <= MOST_PANELS or arm in (baseline, judged) or arm.run.spec.method == "base"]
panels = {arm.name: results.finding(arm) for arm in shown}

share(("compare", *(run.id for run in in_order)), runs=in_order)
st.html(comparison_callout(comparison))
if ranking := reading_of_ranking(comparisons):
    small(ranking)
chart(scores_by_position(panels, metric_label(baseline.run)), key="by-position", on_click=show_position)
small(
    f"{title(judged.run)}. Shaded bars are the biased examples. Under each bar is its number of examples; "
    "lines are 95% intervals, where five documents or more allow one. Click a bar to filter the cases below."
    + " To see another method here, choose it in the sidebar."
    * (shown != arms)
)

scores, gaps = results.scores_and_gaps(arms)
differences, caveats = difference_table(comparisons), caveats_of(comparisons)
table(scores, "scores", whole=lambda: with_notes(scores, caveats))
small(gaps)
table(differences, "differences", whole=lambda: with_notes(differences, caveats))
notes(caveats)
with st.container(horizontal=True):
    movable = [arm.run.id for arm in sorted(shown, key=lambda arm: arm is judged) if not arm.is_uploaded]
    about = "Far evidence is often harder too. With the same examples at every position, only position is left."
    if movable and not rule.labels and st.button("Test by moving the evidence", help=about):
        go_to("perturbations", run=movable, moved=rule.name)
    table_downloads(arms, findings, comparisons)
with st.expander(OUTSIDE_TITLE):
    score_form(baseline.run)

sweep_charts(arms, findings)
if gains := results.gains(arms):
    st.subheader("Where FT's gain comes from", anchor=False)
    chart(gain_bars(gains, rule.axis_title), key="gains")
    small(reading_of_gain(gains))

if not rule.labels:
    st.subheader("Where the answers come from", anchor=False)
    chart(answer_positions(panels), key="answer-positions")
    right_units = right_unit_table(arms, findings)
    table(right_units, "answer-sources", whole=lambda: with_notes(right_units, caveats))
    small(f"An answer comes from the {rule.unit} that holds it, or else is most like it. A tie is unlocated.")

if collecting := [arm for arm in (judged, *arms) if method_entry(arm.run.spec.method).collects_responses]:
    st.subheader("Inside ZOE", anchor=False)
    if st.toggle("Show the untuned model's responses"):
        small(collecting[0].name)
        with ui.explained(stop=False):
            browse_responses(collecting[0].run)

st.subheader("Cases", anchor=False)
browse_cases(shown, judged, baseline, [row["label"] for row in comparison.tables["by_pooled_position"]])
