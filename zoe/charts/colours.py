"""The colours of runs that are shown together, for charts, tags and cards alike."""

from collections.abc import Mapping, Sequence
from itertools import chain, cycle

from zoe.methods import METHODS, OUTSIDE, method_entry
from zoe.runs.arms import Arm

_SPARE = ("#56B4E9", "#BB7755", "#99AA66", "#DD88AA")


def colours_of(methods: Mapping[str, str]) -> dict[str, str]:
    """From each name's method to its colour, which is the method's unless another name has that already.

    The names' order doesn't matter, so choosing another baseline changes no colour.
    """
    colours: dict[str, str] = {}
    waiting = []
    for name in sorted(methods, key=lambda name: (methods[name].count("+"), name)):
        usual = _usual_colour(methods[name])
        if usual is None or usual in colours.values():
            waiting.append(name)
        else:
            colours[name] = usual
    palette = [*_SPARE, *(entry.colour for entry in reversed(METHODS.values()))]
    free = [colour for colour in palette if colour not in colours.values()]
    colours.update(zip(waiting, chain(free, cycle(palette)), strict=False))
    return {name: colours[name] for name in methods}


def arm_colours(arms: Sequence[Arm]) -> dict[str, str]:
    """By each arm's name. Give it all the arms that are compared, even where only some are drawn."""
    return colours_of({arm.name: arm.run.spec.method for arm in arms})


def _usual_colour(method: str) -> str | None:
    """A perturbation test's classifier is no method, and has none."""
    return method_entry(method).colour if method.partition("+")[0] in (*METHODS, OUTSIDE) else None
