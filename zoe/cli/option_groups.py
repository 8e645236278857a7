"""Options that several commands share are declared once, as the fields of a dataclass."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from inspect import Parameter, signature
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees each field of a dataclass parameter as an option. The command receives the dataclass."""
    declared = signature(command)
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in declared.parameters.items()
        if is_dataclass(parameter.annotation)
    }
    parameters = [parameter for name, parameter in declared.parameters.items() if name not in groups]
    for group in groups.values():
        parameters += [
            Parameter(option.name, Parameter.KEYWORD_ONLY, default=option.default, annotation=option.type)
            for option in fields(group)
        ]

    @wraps(command)
    def flattened(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{option.name: given.pop(option.name) for option in fields(group)})
        command(**given)

    flattened.__signature__ = declared.replace(parameters=parameters)  # type: ignore[attr-defined]
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flattened
