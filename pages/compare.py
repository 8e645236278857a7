import streamlit as st

from zoe import ui
from zoe.charts.runs import answer_positions, scores_by_position
from zoe.runs.comparison import baseline_first, labels
from zoe.runs.describe import title
from zoe.runs.scores import metric_label
from zoe.runs.tables import difference_table, right_unit_table
from zoe.ui import results
from zoe.ui.case_browser import browse_cases, show_position
from zoe.ui.chart import chart
from zoe.ui.findings import comparison_verdicts
from zoe.ui.next_steps import go_to
from zoe.ui.run_picker import chosen_runs
from zoe.ui.text import notes, small, table

ui.page("Compare", "Did the model learn the bias, and did the remedy work?")
runs = chosen_runs()
if len(runs) < 2:
    st.write("Choose two or more finished runs above, or train some.")
    if st.button("Set up a run", type="primary"):
        st.switch_page("pages/train.py")
    st.stop()

names = labels(runs)
by_name = {name: run for run, name in names.items()}
baseline = by_name[
    st.sidebar.selectbox("Baseline", [names[run] for run in baseline_first(runs)], key="baseline", bind="query-params")
]
others = [run for run in runs if run != baseline]
judged = by_name[
    st.sidebar.selectbox("Run to judge", [names[run] for run in reversed(others)], key="judged", bind="query-params")
]
with ui.explained():
    comparisons = results.comparisons([baseline, *others])
    findings = {names[run]: results.finding(run) for run in runs}
comparison = comparisons[others.index(judged)]

comparison_verdicts(comparison)
chart(scores_by_position(findings, metric_label(baseline)), key="by-position", on_click=show_position)
small(
    f"{title(judged)}. Shaded positions are the biased ones. Under each position is its number of examples; "
    "lines are 95% intervals, where five documents or more allow one. "
    "Click a bar to filter the cases below."
)

scores, gaps = results.scores_and_gaps(runs)
table(scores)
small(gaps)
table(difference_table(comparisons))
notes(comparison.warnings)
about = "Far evidence is often harder too. With the same examples at every position, only position is left."
if st.button("Test by moving the evidence", help=about):
    go_to("perturbations", run=[run.id for run in runs if run != judged] + [judged.id], moved=judged.spec.position)

st.subheader("Where the answers come from", anchor=False)
chart(answer_positions(findings), key="answer-positions")
table(right_unit_table(runs, list(findings.values())))
small(f"An answer comes from the {judged.spec.unit} that holds it, or else is most like it. A tie is unlocated.")

st.subheader("Cases", anchor=False)
position_labels = [row["label"] for row in comparison.tables["by_pooled_position"]]
browse_cases({run: results.cases(run) for run in runs}, judged, baseline, position_labels)
