"""A submission's grid: each method, at each value of the settings that it depends on."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from zoe.core.errors import InputError
from zoe.methods import METHODS, method_entry, method_name, training_settings
from zoe.store.setting import Setting, declared
from zoe.store.spec import Settings, parse_settings

_MOST_RUNS = 500

Sweep = Mapping[str, Sequence[Any]]


class SweepCell(NamedTuple):
    method: str
    settings: Settings


def swept_settings() -> dict[str, Setting]:
    """Those that can be swept, of any method."""
    return {name: setting for name, setting in training_settings().items() if setting.swept}


def sweep_axes() -> dict[str, str]:
    """The settings that a sweep's chart can run over, with their axis titles. Those of methods come first."""
    axes = {
        name: setting.swept.axis or setting.label
        for name, setting in training_settings().items()
        if setting.swept and setting.swept.is_charted and setting.kind in (int, float)
    }
    return {name: axes[name] for name in sorted(axes, key=lambda name: name in Settings.model_fields)}


def part_of_the_method(first: SweepCell, second: SweepCell) -> set[str]:
    """The settings of methods in which two runs may differ with no confound: all but those fixed in both."""
    ours, theirs = (method_entry(cell.method).own_settings for cell in (first, second))
    fixed_in_both = {name for name in ours.keys() & theirs.keys() if not ours[name].swept}
    return {*(first.settings.model_extra or ()), *(second.settings.model_extra or ())} - fixed_in_both


def parse_sweep(values: Mapping[str, Any]) -> tuple[Settings, Sweep]:
    """A swept setting may be a list. The settings take the first of each."""
    sweep = {name: values[name] for name in swept_settings() if isinstance(values.get(name), list | tuple | range)}
    fixed = {name: value for name, value in values.items() if name not in sweep}
    return parse_settings(fixed | {name: listed[0] for name, listed in sweep.items() if listed}), sweep


def settings_options(fixed: Mapping[str, Any], sweep: Sweep) -> dict[str, Any]:
    """The options of `zoe train` that ask for these."""
    values = {name: [value] for name, value in fixed.items() if value is not None}
    settings, options = training_settings(), {}
    for name, listed in {**values, **{name: listed for name, listed in sweep.items() if listed}}.items():
        options.update(settings[name].as_options(listed))
    return options


def grid(methods: Sequence[str], wanted: Settings, sweep: Sweep) -> list[SweepCell]:
    """Seed by seed, so that a first comparison is ready early. A run whose weights another takes comes before it."""
    names = list(dict.fromkeys(map(method_name, methods)))
    if not names:
        raise InputError("Choose at least one method.")
    for name in list(names):
        if needed := method_entry(name).starts_from:
            names = list(dict.fromkeys([*names[: names.index(name)], needed, *names]))
    swept = [name for name in swept_settings() if sweep.get(name)]
    cells: dict[SweepCell, None] = {}
    for values in product(*(sweep[name] for name in swept)):
        settings = parse_settings(wanted.model_dump(exclude_unset=True) | dict(zip(swept, values, strict=True)))
        _check_ablations(names, settings)
        cells |= dict.fromkeys(cell_of(name, settings, wanted) for name in names)
        if len(cells) > _MOST_RUNS:
            raise InputError(f"This grid has more than {_MOST_RUNS} runs. Sweep fewer values at once.")
    return list(cells)


def needs_of(cell: SweepCell, cells: Sequence[SweepCell]) -> list[SweepCell]:
    """The runs of its launch whose weights it takes, or chooses among."""
    entry = method_entry(cell.method)
    if entry.starts_from:
        return [cell_of(entry.starts_from, cell.settings, cell.settings)]
    if not entry.line_up:
        return []
    alike = (other for other in cells if cell_of(cell.method, other.settings, other.settings) == cell)
    return [other for other in alike if method_entry(other.method).can_be_chosen]


def in_running_order(cells: Sequence[SweepCell]) -> list[SweepCell]:
    """A run that chooses comes after all those that it chooses among."""
    places = {cell: float(place) for place, cell in enumerate(cells)}
    for cell in (cell for cell in cells if method_entry(cell.method).line_up):
        places[cell] = max([places[cell], *(places[needed] + 0.5 for needed in needs_of(cell, cells))])
    return sorted(cells, key=places.__getitem__)


def _check_ablations(methods: Sequence[str], settings: Settings) -> None:
    chosen = {name for method in methods for name in method_entry(method).own_settings}
    for method, entry in METHODS.items():
        if _ablations(SweepCell(method, settings)).keys() - chosen:
            raise InputError(f"The ablations are {entry.label}'s. Add the method {method}.")


def _ablations(cell: SweepCell) -> dict[str, Setting]:
    return {
        name: setting
        for name, setting in method_entry(cell.method).own_settings.items()
        if setting.swept and setting.swept.is_ablation and _value(cell, setting) != setting.default
    }


def _value(cell: SweepCell, setting: Setting) -> Any:
    return getattr(cell.settings, setting.name, setting.default)


def cell_of(method: str, settings: Settings, shared: Settings) -> SweepCell:
    """What a method doesn't depend on is put back, so that it runs once."""
    entry = method_entry(method)
    values = {
        name: getattr(shared if setting.swept and not entry.depends_on(name) else settings, name)
        for name, setting in declared(Settings).items()
    }
    for kind in entry.settings_classes:
        values.update(kind.of(settings))
    return SweepCell(method, Settings(**values))


def told_apart(cell: SweepCell, cells: Sequence[SweepCell], *, seeds: bool = True) -> list[str]:
    """In words: its ablations, and the swept settings in which it differs from other cells."""
    entry, named = method_entry(cell.method), _ablations(cell)
    entries = {method: method_entry(method) for method in {other.method for other in cells}}
    for name, setting in {**entry.own_settings, **declared(Settings)}.items():
        if setting.swept and not setting.swept.is_ablation and entry.depends_on(name) and (seeds or name != "seed"):
            alike = {method for method, other in entries.items() if other.depends_on(name)}
            if len({_value(other, setting) for other in cells if other.method in alike}) > 1:
                named[name] = setting
    return [setting.value_in_words(_value(cell, setting)) for setting in named.values()]


def cell_label(cell: SweepCell, cells: Sequence[SweepCell], *, seeds: bool = True) -> str:
    return ", ".join([method_entry(cell.method).label, *told_apart(cell, cells, seeds=seeds)])
