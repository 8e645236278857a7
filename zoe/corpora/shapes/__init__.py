"""The shapes that a table can have. Each folder brings its records, its matchers, its readers and its writer."""

from itertools import chain

from zoe.core.errors import InputError
from zoe.core.registry import Registry
from zoe.corpora.mapping.shape import RecordKind, TableShape
from zoe.corpora.shapes import choices, dialogues, grounded, labelled, preferences

_BUILT_IN = {**dialogues.SHAPES, **grounded.SHAPES, **labelled.SHAPES, **choices.SHAPES, **preferences.SHAPES}

SHAPES = Registry("zoe.shapes", TableShape, _BUILT_IN)


def record_kind(name: str) -> RecordKind:
    for shape in chain(_BUILT_IN.values(), SHAPES.values()):
        if shape.records.name == name:
            return shape.records
    raise InputError(f"No installed shape has records of the kind '{name}'. Install the plug-in that read them.")
