"""The Train page's inputs, and its preview of what they come to."""

from typing import Any

import streamlit as st

from zoe.corpora.corpus import Corpus
from zoe.experiments.plan import Plan, plan_training
from zoe.methods import DEFAULT_METHODS, METHODS
from zoe.models.device import SUGGESTED_MODELS, Device, available_devices, choose_device, default_model
from zoe.store.spec import Settings
from zoe.ui.text import notes, small, table
from zoe.wording import duration

_DEFAULTS = Settings()
_TRAIN_ON = {"biased": "Biased examples (a simulation)", "all": "The data as it is"}


def ask_settings(corpus: Corpus) -> tuple[list[str], str, dict[str, Any]]:
    """The methods, the name and the settings. An empty field leaves a setting to its default."""
    with st.spinner("Looking at this machine's processors"):
        devices = available_devices()
    # Sizes and α belong to their corpus: another may not have that many examples.
    own = corpus.digest[:8]
    values: dict[str, Any] = {}
    methods = st.pills(
        "Methods",
        list(METHODS),
        selection_mode="multi",
        default=DEFAULT_METHODS,
        format_func=lambda method: METHODS[method].label,
        help="  \n".join(f"**{entry.label}**: {entry.description}." for entry in METHODS.values()),
        key="methods",
        persist_state="session",
    )
    values["model"] = st.selectbox(
        "Model",
        SUGGESTED_MODELS,
        index=SUGGESTED_MODELS.index(default_model(choose_device(st.session_state.get("device", "auto"), devices))),
        accept_new_options=True,
        help="Pick one, or type the Hugging Face name or folder of a model or a LoRA adapter, and press Enter.",
        key="model",
        persist_state="session",
    )
    about = "Trains a small adapter and leaves the model as it is, in far less memory."
    values["lora"] = st.toggle("LoRA", help=about, key="lora", persist_state="session")
    values["train_on"] = st.radio(
        "Train on",
        list(_TRAIN_ON),
        index=0 if corpus.entry else 1,
        format_func=_TRAIN_ON.__getitem__,
        help="A biased subset shows what the bias can do. For a model that you will use, train on the data as it is.",
        key=f"train_on-{own}",
        persist_state="session",
    )
    for column, part in zip(st.columns(3), ("train", "dev", "test"), strict=True):
        with column:
            values[f"{part}_size"] = _number(f"{part.capitalize()} size", f"{part}_size", scope=own)

    with st.expander("Advanced"):
        left, right = st.columns(2)
        with left:
            values["epochs"] = _number("Epochs", "epochs", help="The best is kept. Default: 1 on a CPU, 3 on a GPU.")
            values["batch_size"] = _number("Batch size", "batch_size")
            values["max_input_tokens"] = _number("Input limit (tokens)", "max_input_tokens")
            values["alpha"] = _number("α", "alpha", step=0.05, scope=own, help="The weight of ZOE's second term.")
            values["seed"] = _number("Seed", "seed")
            values["history_turns"] = _number("Earlier turns in the prompt", "history_turns")
            values["lora_rank"] = _number("LoRA rank", "lora_rank", disabled=not values["lora"])
        with right:
            values["lr"] = _number("Learning rate", "lr", step=0.00005, format="%.5f")
            values |= _ask_machine(devices)
            values["max_new_tokens"] = _number("Answer limit (tokens)", "max_new_tokens")
            values["threshold"] = _number(
                "Alignment threshold",
                "threshold",
                step=0.05,
                help="ZOE drops responses with a lower ROUGE-L than this.",
            )
            values["split_seed"] = _number("Split seed", "split_seed")
            name = st.text_input("Name", placeholder="the corpus's", key=f"name-{own}", persist_state="session")
    return list(methods), name, {setting: value for setting, value in values.items() if value is not None}


def _ask_machine(devices: list[Device]) -> dict[str, Any]:
    kept: dict[str, Any] = {"persist_state": "session"}
    names = {"auto": "auto"} | {one.choice: f"{one.choice}: {one.name}, {one.memory_gb:.0f} GB" for one in devices}
    about = "**auto** is bf16 where the device has it."
    values = {
        "device": st.selectbox("Device", list(names), format_func=names.__getitem__, key="device", **kept),
        "precision": st.selectbox("Precision", ["auto", "fp32", "bf16"], help=about, key="precision", **kept),
    }
    if (gpus := sum(device.kind == "cuda" for device in devices)) > 1 and values["device"] == "auto":
        return values | {"processes": _number("GPUs", "processes", min_value=1, max_value=gpus)}
    return values


def _number(label: str, setting: str, *, step: Any = 1, scope: str = "", **options: Any) -> Any:
    return st.number_input(
        label,
        value=getattr(_DEFAULTS, setting),
        step=step,
        placeholder="auto",
        key=f"{setting}-{scope}",
        persist_state="session",
        **options,
    )


def cached_plan(corpus: Corpus, methods: list[str], settings: Settings) -> Plan:
    return _plan(corpus, (corpus.name, corpus.digest, settings.model_dump_json()), methods, settings)


@st.cache_resource(max_entries=8, ttl=600, show_spinner="Preparing the split")
def _plan(_corpus: Corpus, key: tuple[str, ...], methods: list[str], _settings: Settings) -> Plan:
    return plan_training(_corpus, methods, _settings)


def show_plan(plan: Plan) -> None:
    parts = plan.split.parts()
    *size_columns, time_column, memory_column = st.columns([2, 2, 2, 4, 4])
    for column, (part, examples) in zip(size_columns, parts.items(), strict=True):
        column.metric(part.capitalize(), f"{len(examples):,}")
    time_column.metric("Estimated time", duration(sum(plan.seconds.values())))
    memory_column.metric("Estimated memory", f"{plan.memory.gb:.1f} GB")
    biased = sum(map(plan.rule.is_biased, plan.split.test))
    times = ", ".join(f"{METHODS[method].label} {duration(seconds)}" for method, seconds in plan.seconds.items())
    notes(
        [
            f"Runs on {plan.device}: roughly {times}, plus the model's first download.",
            f"The test set is {plan.split.rule}: {biased:,} biased and {len(plan.split.test) - biased:,} non-biased.",
            *["To fit the memory, it recomputes activations, which takes about a third longer."]
            * plan.memory.recomputes,
            *plan.notes,
        ]
    )
    st.markdown("**A training prompt, as the model will see it**")
    st.code(plan.sample_prompt, language=None, wrap_lines=True, height=170)
    small(f"Target: {plan.sample_target}")
    cut = sum(row["cut"] for row in plan.evidence_cut)
    st.markdown(f"**Evidence cut by the input limit: {cut:,} of {sum(map(len, parts.values())):,} examples**")
    if cut:
        table(
            [
                {"Position": label, **{row["position"]: row[column] for row in plan.evidence_cut}}
                for label, column in (("Examples", "examples"), ("Cut", "cut"))
            ]
        )
