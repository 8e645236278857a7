"""The models and controls of a perturbation test, and its launch."""

from dataclasses import replace
from typing import Any

import streamlit as st

from zoe.corpora.corpus import Corpus
from zoe.corpora.loading import fingerprint
from zoe.errors import InputError
from zoe.experiments.label_splits import label_counts
from zoe.experiments.perturb_plan import DEFAULT_MODELS, PerturbPlan, open_beside, plan_perturbation
from zoe.experiments.variants import Changes
from zoe.perturb.controls import CONTROLS, usable_controls
from zoe.runs.perturbation_tables import label_table
from zoe.runs.queue import submit
from zoe.store.perturb_spec import ClassifierSettings
from zoe.store.spec import parse_as
from zoe.ui.corpus_picker import typed_reference
from zoe.ui.refusals import explained
from zoe.ui.share import share
from zoe.ui.submissions import link_to
from zoe.ui.tables import table
from zoe.ui.text import callout, notes
from zoe.ui.uploads import uploaded_path
from zoe.wording import duration

_DEFAULTS = ClassifierSettings()
_KEPT: dict[str, Any] = {"persist_state": "session"}


def launch_form(corpus: Corpus, changes: Changes, rate: float) -> None:
    form, preview = st.columns([2, 3], gap="large")
    with form:
        models = st.multiselect(
            "Models",
            ["linear", "bilstm", "bert"],
            default=DEFAULT_MODELS,
            accept_new_options=True,
            help="**linear** takes seconds; **bilstm** and **bert** are the paper's. Or type a Hugging Face name or "
            "a folder: an encoder is fine-tuned, and a trained classifier is tested as it is.",
            key="classifiers",
            **_KEPT,
        )
        controls = st.pills(
            "Controls",
            list(CONTROLS),
            selection_mode="multi",
            default=usable_controls(),
            help="  \n".join(f"**{name}**: {control.description}." for name, control in CONTROLS.items()),
            key="controls",
            wrap=True,
            **_KEPT,
        )
        with st.expander("Advanced"):
            values, options = _advanced()
    plan = None
    with preview, explained(stop=False):
        settings = parse_as(ClassifierSettings, {**values, "rate": rate})
        changes = replace(changes, controls=list(controls))
        unseen = options["out_of_sample"]
        key = repr((corpus.name, corpus.digest, changes, settings, models, options, unseen and fingerprint(unseen)))
        plan = _plan(corpus, changes, settings, list(map(typed_reference, models)), options, key)
        share(plan.command)
        _show(plan)
    if form.button("Launch the test", type="primary", disabled=plan is None, width="stretch") and plan:
        link_to(submit(plan))
        st.rerun()


def _advanced() -> tuple[dict[str, Any], dict[str, Any]]:
    about = "Labelled texts from elsewhere, with the corpus's labels."
    upload = uploaded_path("Out-of-sample file", key="unseen", help=about)
    typed = st.text_input("Or its path", disabled=upload is not None, key="unseen-path", **_KEPT)
    labels = st.text_input(
        "A trained classifier's labels", placeholder="POSITIVE=good, NEGATIVE=bad", key="label-map", **_KEPT
    )
    fine_tune = st.checkbox("Fine-tune trained classifiers too", key="fine-tune", **_KEPT)
    names = {
        "epochs": "Epochs",
        "lr": "Learning rate",
        "batch_size": "Batch size",
        "max_input_tokens": "Input limit (tokens)",
    }
    names |= {"seed": "Seed", "split_seed": "Split seed"}
    columns, values = st.columns(2), {}
    for number, (name, label) in enumerate(names.items()):
        style: dict[str, Any] = {"step": 0.00005, "format": "%.5f"} if name == "lr" else {"step": 1}
        values[name] = columns[number % 2].number_input(
            label, value=getattr(_DEFAULTS, name), placeholder="auto", key=f"classifier-{name}", **style, **_KEPT
        )
    options = {"out_of_sample": upload or typed_reference(typed) or None, "labels": labels, "fine_tune": fine_tune}
    return {name: value for name, value in values.items() if value is not None}, options


@st.cache_resource(max_entries=4, ttl=600, show_spinner="Preparing the test sets")
def _plan(
    _corpus: Corpus,
    _changes: Changes,
    _settings: ClassifierSettings,
    _models: list[str],
    _options: dict[str, Any],
    key: str,
) -> PerturbPlan:
    pairs = [pair.split("=", 1) for pair in _options["labels"].split(",") if pair.strip()]
    if any(len(pair) < 2 for pair in pairs):
        raise InputError("Pair a classifier's labels with the corpus's like this: POSITIVE=good, NEGATIVE=bad.")
    return plan_perturbation(
        _corpus,
        _changes,
        _settings,
        models=_models,
        out_of_sample=_options["out_of_sample"] and open_beside(_options["out_of_sample"], _corpus),
        label_map=dict(pairs),
        fine_tune=_options["fine_tune"],
    )


def _show(plan: PerturbPlan) -> None:
    table(label_table(label_counts(plan.parts)[:12]), "labels", whole=lambda: label_table(label_counts(plan.parts)))
    warnings = [note for note in plan.sets.notes if "overlap" in note]
    for warning in warnings:
        callout(warning, tone="warning")
    changed = {text.id for variant, texts in plan.sets.variants if variant.kind == "replacement" for text in texts}
    sizes = f"The test set is {plan.split_rule}. Texts that change: {len(changed):,} of {len(plan.parts['test']):,}."
    if plan.sets.replaced_in_training:
        sizes += f" The thesaurus data replaces {plan.sets.replaced_in_training:,} uses in training."
    notes(
        [
            f"Runs: {len(plan.rows())}, in about {duration(plan.seconds)}"
            + (f" on {plan.device}." if plan.device else "."),
            sizes,
            *(note for note in plan.notes if note not in warnings),
        ]
    )
