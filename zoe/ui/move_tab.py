"""Moving the evidence: the form, and a finished test's curves and examples."""

from collections.abc import Sequence
from typing import cast

import streamlit as st

from zoe.charts.moves import model_colours, scores_by_position
from zoe.corpora.corpus import Corpus
from zoe.experiments.move_plan import DEFAULT_TEST_SIZE, MovePlan, plan_move
from zoe.finding import Finding
from zoe.models.device import SUGGESTED_MODELS
from zoe.perturb.move import at_positions
from zoe.report.documents import Answer
from zoe.runs import describe
from zoe.runs.arms import labels
from zoe.runs.moves import position_table
from zoe.runs.queue import submit
from zoe.store.library import by_submission, statuses
from zoe.store.perturb_spec import MoveSpec, slot_label
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.tasks.position import RULES
from zoe.ui import link, results
from zoe.ui.corpus_picker import typed_reference
from zoe.ui.evidence import Evidence, scope_of
from zoe.ui.examples import example_card
from zoe.ui.inputs import linked
from zoe.ui.refusals import explained
from zoe.ui.share import share
from zoe.ui.submissions import link_to
from zoe.ui.tables import table
from zoe.ui.text import notes
from zoe.wording import corpus_label, counts, duration

_MOST_PRESELECTED = 5


def move_form(corpus: Corpus | Run) -> None:
    """A run stands for its own test set, since its corpus may be a file that is gone."""
    source = corpus.source if isinstance(corpus, Corpus) else corpus.spec.source
    has_dialogues = corpus.profile.has_dialogues if isinstance(corpus, Corpus) else corpus.spec.position == "relative"
    trained = [run for run, status in statuses() if status.state == "done" and run.about.kind == "train"]
    runs = {run.id: run for run in trained if not run.spec.labels}
    names = {run.id: name for together in by_submission(runs.values()) for run, name in labels(together).items()}
    in_link = link.get_all("run")
    own = [run for run in runs.values() if run.spec.source.digest == source.digest]
    latest = [run.id for run in by_submission(own)[-1][:_MOST_PRESELECTED]] if own else []
    form, preview = st.columns([2, 3], gap="large")
    with form:
        models = st.multiselect(
            "Models or finished runs",
            list(dict.fromkeys([*in_link, *reversed(runs), *SUGGESTED_MODELS])),
            default=in_link or latest or SUGGESTED_MODELS[:1],
            format_func=lambda name: (
                f"{names[name]} · {describe.title(runs[name])} · {runs[name].about.submission}"
                if name in runs
                else name
            ),
            accept_new_options=True,
            help="Pick some, or type the name or folder of a model or an adapter. The verdict is on the last one.",
            key=f"answerers-{hash((source.digest, *in_link)):x}",
        )
        position = "lead"
        if has_dialogues:
            about = "**lead**: from the document's start. **relative**: from the previous answer."
            position = st.radio("Position", sorted(RULES), horizontal=True, help=about, **linked("moved"))
        size = st.number_input("Examples", value=DEFAULT_TEST_SIZE, step=10, key="move-size", persist_state="session")
        about = "An example that is longer than this is left out. Default: a run's own, else 1,024."
        limit = st.number_input(
            "Input limit (tokens)",
            value=None,
            step=256,
            placeholder="auto",
            help=about,
            key="move-limit",
            persist_state="session",
        )
    given = {"test_size": size} if limit is None else {"test_size": size, "max_input_tokens": limit}
    plan = None
    with preview, explained(stop=False):
        plan = _plan(corpus, (repr(corpus), source.digest), list(map(typed_reference, models)), given, position)
        share(plan.command)
        sizes = f"{len(plan.examples):,} examples at {len(plan.positions)} positions each"
        notes(
            [
                f"{corpus_label(source)}, {sizes}: about {duration(plan.seconds)}.",
                f"Left out: {counts(plan.left_out)}.",
                *plan.notes,
            ]
        )
        shown = at_positions(plan.examples[0], position, plan.positions)[-1]
        example_card(
            shown, f"{shown.id}, with its evidence moved to position {slot_label(plan.positions[-1], position)}"
        )
    if form.button("Move the evidence", type="primary", disabled=plan is None, width="stretch") and plan:
        link_to(submit(plan))
        st.rerun()


@st.cache_resource(max_entries=4, ttl=120, show_spinner="Choosing the examples")
def _plan(
    _corpus: Corpus | Run, key: tuple[str, ...], models: list[str], given: dict[str, int], position: str
) -> MovePlan:
    return plan_move(_corpus, models, given, position)


def browse_moves(runs: Sequence[Run], finding: Finding) -> None:
    cells = {str(row["position"]): row for row in finding.tables["by_position"]}
    names = {name: f"Evidence at position {row['label']}" for name, row in cells.items()}
    evidence = Evidence(scope_of(finding), names, str(finding.tables["drops"][-1]["worst"]))
    evidence.chart(scores_by_position(finding), "curves")
    with st.expander("The scores, with 95% intervals"):
        table(position_table(finding), "scores-by-position")

    def show(chosen: str) -> None:
        position = cells[chosen]["position"]
        metric, about = main_metric(cast(MoveSpec, runs[0].about).settings)
        answers = dict(zip(model_colours(finding).items(), map(results.moved_answers, runs), strict=True))
        examples, last = {example.id: example for example in runs[0].examples("test")}, list(answers.values())[-1]
        for example_id in evidence.page(sorted(examples, key=lambda one: last[one, position]["scores"][metric])):
            given = [
                Answer(model, colour, row["prediction"], f"{about.short} {row['scores'][metric]:.2f}", row["unit"])
                for (model, colour), rows in answers.items()
                for row in [rows[example_id, position]]
            ]
            example_card(
                at_positions(examples[example_id], finding.settings["position"], [position])[0], example_id, given
            )

    evidence.browse(show, "Examples, the last model's worst first")
