"""The Train form's fields, and how they stand for a launch's settings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from zoe.core.errors import InputError
from zoe.experiments.servers import SERVER_SETTINGS
from zoe.experiments.train.launch import Launch
from zoe.methods import training_settings
from zoe.methods.sweep import swept_settings
from zoe.store.setting import Setting
from zoe.store.spec import Settings
from zoe.ui.state import memory
from zoe.ui.state.inputs import listed

_MOST_SEEDS = 20


@dataclass(frozen=True)
class Draft:
    """Where `memory` holds the form of one corpus."""

    reference: str

    def key(self, field: str, task: str = "") -> str:
        setting = training_settings().get(field)
        belongs_to = setting.belongs_to if setting else "task" if field == "methods" else "corpus"
        if belongs_to == "machine":  # it goes along to another corpus
            return f"train-{field}"
        return f"train-{field}-{task if belongs_to == 'task' else ''}-{self.reference}"

    def fill(self, fields: Mapping[str, Any]) -> None:
        for field, value in fields.items():
            memory.remember(self.key(field, fields["task"]), value)

    def clear(self, fields: Mapping[str, Any]) -> None:
        memory.forget(*(self.key(field, fields["task"]) for field in fields))


def sweep_field(name: str) -> str:
    """The field that sweeps a setting: a typed list of numbers, a switch for both ways, or further choices."""
    return f"{name}-sweep"


def takes_a_list(setting: Setting) -> bool:
    """Its sweep is typed, and takes the place of its single value."""
    return setting.kind is not bool and not (setting.choices or setting.literals)


def settings_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    """What the fields ask for. A list takes the place of a single value, and an empty field leaves the default."""
    values = {field: value for field, value in fields.items() if field not in ("methods", "name")}
    seeds = values.pop("seeds")
    if seeds not in range(1, _MOST_SEEDS + 1):
        raise InputError(f"Seeds says how often each method trains, from 1 to {_MOST_SEEDS} times.")
    if seeds > 1:
        values["seed"] = [values["seed"] + step for step in range(seeds)]
    for name, setting in training_settings().items():
        swept = values.pop(sweep_field(name), None)
        if swept and setting.kind is bool:
            values[name] = [setting.default, not setting.default]
        elif swept and takes_a_list(setting):
            values[name] = listed(swept) or values.get(name)
        elif swept:
            values[name] = [values[name], *swept]
        elif setting.kind is tuple:
            values[name] = listed(values.get(name, "")) or None
        elif values.get(name) == setting.none_as:
            del values[name]
    if values["test_mix"] and len(values["test_mix"]) != 2:
        raise InputError("The test mix is two numbers: the most biased examples, and the most non-biased ones.")
    return {name: value for name, value in values.items() if value is not None}


def fields_of(launch: Launch) -> dict[str, Any]:
    """The fields that ask for this launch again."""
    fields = {"methods": launch.methods, **launch.settings}
    for name, setting in swept_settings().items():
        fields[name], *others = fields[name] or [None]
        if setting.kind is bool:
            fields[sweep_field(name)] = bool(others)
        elif takes_a_list(setting):
            fields[sweep_field(name)] = _typed(launch.settings[name]) if others else ""
        else:
            fields[sweep_field(name)] = others
    for name, setting in training_settings().items():
        if setting.kind is tuple:
            fields[name] = _typed(fields[name] or ())
    if not fields["base_url"]:  # the form keeps its own server
        fields = {field: value for field, value in fields.items() if field not in SERVER_SETTINGS}
    seeds = launch.settings["seed"]
    are_in_a_row = len(seeds) <= _MOST_SEEDS and seeds == list(range(seeds[0], seeds[0] + len(seeds)))
    return fields | ({"seeds": len(seeds), sweep_field("seed"): ""} if are_in_a_row else {"seeds": 1})


def folded_changes(fields: Mapping[str, Any]) -> list[str]:
    """In words, the settings that differ from their defaults, and whose inputs are folded away."""
    changes, settings = [], training_settings()
    for name, value in settings_of(fields).items():
        setting, is_list = settings[name], isinstance(value, list)
        is_folded = is_list or setting.group or name not in Settings.model_fields
        if is_folded and name not in SERVER_SETTINGS and value != setting.default:
            changes.append(f"{setting.in_a_sentence} {_typed(value if is_list else [value])}")
    return changes


def _typed(values: Iterable[object]) -> str:
    return ", ".join(map(_as_typed, values))


def _as_typed(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return format(Decimal(repr(value)).normalize(), "f") if isinstance(value, float) else str(value)
