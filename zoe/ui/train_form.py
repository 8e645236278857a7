"""The Train page's inputs."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from zoe.corpora.corpus import Corpus
from zoe.experiments.papers import ALPHAS, TRAIN_SIZES
from zoe.experiments.sweep import OWN_RESPONSES
from zoe.experiments.task_data import with_task
from zoe.methods import METHODS, method_entry, methods_for
from zoe.methods.advice import first_methods, remedy_advice
from zoe.models.device import SUGGESTED_MODELS, Device, available_devices, choose_device, default_model
from zoe.store.spec import Settings
from zoe.tasks import TASKS, get_task, tasks_for
from zoe.ui.text import small

_DEFAULTS = Settings()
_TRAIN_ON = {"biased": "Biased examples (a simulation)", "all": "The data as it is"}


def form_scope(corpus: Corpus) -> str:
    """Part of the keys of the inputs that belong to one corpus: another may not have that many examples."""
    return corpus.digest[:8]


def ask_settings(corpus: Corpus) -> tuple[list[str], str, dict[str, Any]]:
    """The methods, the name and the settings. An empty field leaves a setting to its default."""
    with st.spinner("Looking at this machine's processors"):
        devices = available_devices()
    own = form_scope(corpus)
    task = _ask_task(corpus, own)
    values: dict[str, Any] = {"task": task}
    methods = _ask_methods(corpus, task, own)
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

    with st.expander("Prompt and metric"):
        values |= _ask_prompt(corpus, task, own)
    with st.expander("Sweeps and ablations"):
        swept = _ask_sweeps(own, has_zoe=any(method_entry(method).collects_responses for method in methods))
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
            values["max_new_tokens"] = _number(
                "Answer limit (tokens)",
                "max_new_tokens",
                value=None,
                help="Default: 128, or more if the targets need it.",
            )
            values["threshold"] = _number(
                "Alignment threshold",
                "threshold",
                step=0.05,
                help="ZOE drops responses with a lower ROUGE-L than this, and questions with a less likely token.",
            )
            values["split_seed"] = _number("Split seed", "split_seed")
            name = st.text_input("Name", placeholder="the corpus's", key=f"name-{own}", persist_state="session")
    if (seeds := swept.pop("seeds")) > 1:
        swept["seed"] = [(values["seed"] or 0) + step for step in range(seeds)]
    return methods, name, {setting: value for setting, value in (values | swept).items() if value is not None}


def _ask_task(corpus: Corpus, scope: str) -> str:
    with_task(corpus, _DEFAULTS)  # which says why a corpus has none
    served = tasks_for(corpus.profile)
    return st.selectbox(
        "Task",
        served,
        format_func=lambda task: TASKS[task].label,
        help="  \n".join(f"**{TASKS[task].label}**: {TASKS[task].description}." for task in served),
        key=f"task-{scope}",
        persist_state="session",
    )


def _ask_methods(corpus: Corpus, task: str, scope: str) -> list[str]:
    profile = corpus.profile
    offered = methods_for(task, has_dialogues=profile.has_dialogues)
    chosen = st.pills(
        "Methods",
        offered,
        selection_mode="multi",
        wrap=True,
        default=first_methods(task, profile.unit),
        format_func=lambda method: method_entry(method).label,
        help="  \n".join(f"**{one.label}**: {one.description}." for name, one in METHODS.items() if name in offered),
        key=f"methods-{task}-{scope}",
        persist_state="session",
    )
    small(remedy_advice(task, profile.unit, has_dialogues=profile.has_dialogues))
    return [method for method in offered if method in chosen]


def _ask_prompt(corpus: Corpus, task: str, scope: str) -> dict[str, Any]:
    usual, own = with_task(corpus, Settings(task=task)), get_task(task)
    fields = ", ".join(f"`{{{name}}}`" for name in ("document", *own.fields))
    about = f"Fields: {fields}. In the document's place, `{{options}}` lists its units with dashes."
    kept: dict[str, Any] = {"persist_state": "session"}
    metrics = list(dict.fromkeys([str(usual.metric), *own.metrics]))
    return {
        "prompt": st.text_area("Prompt", usual.prompt, help=about, key=f"prompt-{task}-{scope}", **kept),
        "metric": st.selectbox(
            "Metric", metrics, format_func=lambda name: own.metrics[name].label, key=f"metric-{task}-{scope}", **kept
        ),
    }


def _ask_sweeps(scope: str, *, has_zoe: bool) -> dict[str, Any]:
    """A list takes the place of the setting's single value."""

    def several(label: str, setting: str, options: Sequence[Any], **more: Any) -> list[Any]:
        key = f"sweep-{setting}-{scope}"
        return st.multiselect(label, options, accept_new_options=True, key=key, persist_state="session", **more)

    about = "Each method trains so many times. The intervals then cover training's own drift too."
    seeds = st.number_input("Seeds", 1, 20, help=about, key="seeds", persist_state="session")
    swept = {"train_size": several("Training sizes", "train_size", TRAIN_SIZES)}
    if has_zoe:
        swept["alpha"] = several("Values of α", "alpha", ALPHAS)
        about = "Adds a ZOE run that learns from each of these models' responses."
        others = several("Also with responses from", "responses_from", SUGGESTED_MODELS, help=about)
        swept["responses_from"] = others and [OWN_RESPONSES, *others]
        swept["alignment"] = [True, False] * st.toggle("Also without alignment", key="ablate", persist_state="session")
    return {"seeds": seeds} | {setting: values for setting, values in swept.items() if values}


def _ask_machine(devices: list[Device]) -> dict[str, Any]:
    kept: dict[str, Any] = {"persist_state": "session"}
    names = {"auto": "auto"} | {one.choice: f"{one.choice}: {one.name}, {one.memory_gb:.0f} GB" for one in devices}
    about = "**auto** is bf16 where it is faster."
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
        step=step,
        placeholder="auto",
        key=f"{setting}-{scope}",
        persist_state="session",
        **{"value": getattr(_DEFAULTS, setting), **options},
    )
