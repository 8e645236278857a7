"""The Train page's inputs: the choices that matter, and the folded rest."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from zoe.corpora.corpus import Corpus
from zoe.corpora.labelled_view import why_unlabelled
from zoe.experiments.servers import SERVER_SETTINGS, is_served
from zoe.experiments.task_data import with_task
from zoe.methods import DEFAULT_METHODS, METHODS, method_entry, methods_for, training_settings
from zoe.models.device import Device, default_model
from zoe.models.kinds import suggested_models
from zoe.store.setting import Setting, declared
from zoe.store.spec import Settings
from zoe.tasks import TASKS, get_task, tasks_for
from zoe.ui.corpora.picker import demo_buttons
from zoe.ui.state import link, memory
from zoe.ui.state.inputs import kept, list_field, number_field, setting_field
from zoe.ui.train.fields import Draft, sweep_field, takes_a_list
from zoe.ui.widgets.servers import HOW_TO_NAME, ask_server
from zoe.ui.widgets.text import end_page, explained, small

Fields = dict[str, Any]

_SHARED = declared(Settings)


def require_task(corpus: Corpus) -> None:
    """Where the corpus serves none, say why and what else there is to do."""
    with explained(stop=False):
        with_task(corpus, Settings())
        return
    with st.container(horizontal=True):
        if not why_unlabelled(corpus):
            link.go_button("Test a classifier instead", "perturbations", type="primary")
        demo_buttons("demo-facts", "demo-qa", "demo-retrieval")
    end_page()


def ask_main(corpus: Corpus, draft: Draft, devices: Sequence[Device]) -> Fields:
    left, right = st.columns(2)
    with left:
        task = _ask_task(corpus, draft)
    with right:
        model = _ask_model(draft, devices)
    server = st.container()
    methods = _ask_methods(corpus, draft, task, only_answers=is_served(model))
    with server:
        served = ask_server([model, *_responders(draft, methods)])
    left, right = st.columns([2, 1])
    with left:
        about = _SHARED["train_on"].help
        train_on = setting_field(_SHARED["train_on"], draft.key("train_on"), index=0 if corpus.entry else 1, help=about)
    with right:
        size = _ask(_SHARED["train_size"], draft)
    return {"task": task, "model": model, "methods": methods, "train_on": train_on, "train_size": size, **served}


def _responders(draft: Draft, methods: Sequence[str]) -> list[str]:
    """Their inputs come later, among the folded ones."""
    name = "responses_from"
    if not any(name in method_entry(method).own_settings for method in methods):
        return []
    return [memory.recall(draft.key(name)), *memory.recall(draft.key(sweep_field(name)), ())]


def ask_the_rest(corpus: Corpus, draft: Draft, devices: Sequence[Device], main: Fields) -> Fields:
    usual = with_task(corpus, Settings(task=main["task"]))
    is_kept_whole = usual.prompt is None or get_task(usual.task).unit == "option" or is_served(main["model"])
    groups = _groups(main["methods"], is_kept_whole=is_kept_whole)
    with st.expander("Prompt and metric"):
        fields = _ask_prompt(usual, draft)
    with st.expander("Sweeps and ablations"):
        fields |= _ask_seeds(draft)
        for setting in (setting for group in groups.values() for setting in group):
            if setting.swept and setting.name != "seed":
                fields[sweep_field(setting.name)] = _ask_sweep(setting, draft)
    with st.expander("Advanced"):
        fields["name"] = st.text_input("Name", placeholder=corpus.name, **kept(draft.key("name")))
        for title in filter(None, groups):
            st.caption(title)
            with st.container(key=f"two-columns-{title}"):  # the style sheet sets its inputs in two columns
                for setting in groups[title]:
                    is_device = setting.name == "device"
                    fields[setting.name] = _ask_device(draft, devices) if is_device else _ask(setting, draft)
    return fields


def _groups(methods: Sequence[str], *, is_kept_whole: bool) -> dict[str, list[Setting]]:
    """By their headings: the shared settings, and those of the chosen methods. The form's first ones have none."""
    headed = {name: (setting.group, setting) for name, setting in _SHARED.items() if name not in SERVER_SETTINGS}
    if is_kept_whole:
        limit = _SHARED["max_input_tokens"]
        headed[limit.name] = limit.group, replace(limit, default_in_words="1,024, or more if the prompts need it")
    for entry in (METHODS[part] for method in methods for part in method.split("+")):
        for name, setting in entry.own_settings.items():
            headed.setdefault(name, (setting.group or entry.label, setting))
    groups: dict[str, list[Setting]] = {}
    for title, setting in headed.values():
        groups.setdefault(title, []).append(setting)
    return groups


def _ask(setting: Setting, draft: Draft) -> Any:
    is_swept = memory.recall(draft.key(sweep_field(setting.name))) and (setting.kind is bool or takes_a_list(setting))
    is_idle = setting.needs and not memory.recall(draft.key(setting.needs), training_settings()[setting.needs].default)
    return setting_field(setting, draft.key(setting.name), disabled=bool(is_swept or is_idle))


def _ask_sweep(setting: Setting, draft: Draft) -> Any:
    assert setting.swept
    label, key = setting.swept.label, draft.key(sweep_field(setting.name))
    if setting.kind is bool:
        return st.toggle(label or f"{setting.label}: both ways", **kept(key))
    label = label or f"Values of {setting.in_a_sentence}"
    if takes_a_list(setting):
        return list_field(label, key, setting.swept.example)
    return st.multiselect(
        label,
        [choice for choice in setting.literals or setting.choices if choice != setting.none_as],
        accept_new_options=not setting.literals,
        help="Adds a run for each of these.",
        **kept(key),
    )


def _ask_task(corpus: Corpus, draft: Draft) -> str:
    served = tasks_for(corpus.profile)
    return st.selectbox(
        _SHARED["task"].label,
        served,
        format_func=lambda task: TASKS[task].label,
        help="  \n".join(f"**{TASKS[task].label}**: {TASKS[task].description}." for task in served),
        **kept(draft.key("task")),
    )


def _ask_model(draft: Draft, devices: Sequence[Device]) -> str:
    wanted = memory.recall(draft.key("device"))
    device = next((device for device in devices if wanted in (device.kind, device.choice)), devices[0])
    return st.selectbox(
        _SHARED["model"].label,
        suggested_models(),
        index=suggested_models().index(default_model(device)),
        accept_new_options=True,
        help=f"{_SHARED['model'].help} Pick one, or type it. {HOW_TO_NAME}",
        **kept(draft.key("model")),
    )


def _ask_methods(corpus: Corpus, draft: Draft, task: str, *, only_answers: bool) -> list[str]:
    if only_answers:
        small(
            "A served model only answers, so it runs as BASE. To train on its responses, choose a local model, "
            "and name this one under Advanced, in Responses from."
        )
        return ["base"]
    key, profile = draft.key("methods", task), corpus.profile
    shows_all, recalled = memory.recall(draft.key("all_methods")), memory.recall(key, ())
    fitting = [
        method
        for method in methods_for(task, has_dialogues=profile.has_dialogues)
        if shows_all or method in recalled or method_entry(method).is_first_choice
    ]
    # A cloned launch may have a sum of methods that the form doesn't offer by itself.
    offered = _with_recalled(fitting, *recalled)
    chosen = st.pills(
        "Methods",
        offered,
        selection_mode="multi",
        wrap=True,
        default=DEFAULT_METHODS,
        format_func=lambda method: method_entry(method).label,
        help="  \n".join(
            f"**{entry.label}**: {entry.description}." for name, entry in METHODS.items() if name in offered
        ),
        **kept(key),
    )
    about = "Adds the ZOE paper's baselines, and the remedies that have not won in our study."
    st.toggle("More methods", help=about, **kept(draft.key("all_methods")))
    return [method for method in offered if method in chosen]


def _ask_prompt(usual: Settings, draft: Draft) -> Fields:
    name, task = usual.task, get_task(usual.task)
    if not task.takes_a_prompt:
        small("The model gets the file's own messages, through its chat template.")
    return {
        "prompt": _ask_template(usual, draft) if task.takes_a_prompt else None,
        "metric": st.selectbox(
            _SHARED["metric"].label,
            list(dict.fromkeys([str(usual.metric), *task.metrics])),
            format_func=lambda metric: task.metrics[metric].label,
            **kept(draft.key("metric", name)),
        ),
    }


def _ask_template(usual: Settings, draft: Draft) -> str | None:
    task = get_task(usual.task)
    fields = ", ".join(f"`{{{field}}}`" for field in task.fields)
    about = f"Fields: {', '.join(filter(None, ['`{document}`', fields]))}. "
    about += "In the document's place, `{options}` lists its units with dashes."
    if task.unit == "option":
        about = f"Fields: {fields}, and `{{options}}`, which lists the options after their letters."
    if_empty = None if usual.prompt else "The model gets the chats' own messages. A prompt typed here replaces them."
    key = draft.key("prompt", usual.task)
    prompt = st.text_area(_SHARED["prompt"].label, usual.prompt or "", help=about, placeholder=if_empty, **kept(key))
    return prompt if prompt and prompt.strip() else None


def _ask_seeds(draft: Draft) -> Fields:
    left, right = st.columns(2)
    with right:
        exactly = _ask_sweep(_SHARED["seed"], draft)
    with left:
        about = "Each method trains so many times. The intervals then cover training's own drift too."
        count = number_field("Seeds", draft.key("seeds"), 1, help=about, disabled=bool(exactly))
    return {sweep_field("seed"): exactly, "seeds": count}


def _ask_device(draft: Draft, devices: Sequence[Device]) -> str:
    names = {device.choice: f"{device.choice}: {device.name}, {device.memory_gb:.0f} GB" for device in devices}
    key = draft.key("device")
    offered = _with_recalled(["auto", *names], memory.recall(key, "auto"))  # a clone's may be another machine's
    return st.selectbox(_SHARED["device"].label, offered, format_func=lambda name: names.get(name, name), **kept(key))


def _with_recalled(options: Sequence[str], *recalled: str) -> list[str]:
    return list(dict.fromkeys([*options, *recalled]))
