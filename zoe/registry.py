"""Tables of audits, readers, methods and experiments: listing one imports none of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, TypeVar

from zoe.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Entry:
    label: str
    description: str
    target: str  # module:name

    def load(self) -> Any:
        return resolve_name(self.target)


def look_up(table: Mapping[str, T], name: str, what: str) -> T:
    if name not in table:
        raise InputError(f"There is no {what} '{name}'. Choose from: {', '.join(table)}.")
    return table[name]
