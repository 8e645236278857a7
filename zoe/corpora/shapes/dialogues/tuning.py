"""The columns of a table of instructions: a prompt and its response, and those that trainers join to them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from zoe.corpora.files.table import SourceTable, text_of
from zoe.corpora.mapping.clues import Clues, most
from zoe.corpora.mapping.column_names import likeliest, plain_name
from zoe.corpora.mapping.rows import MappedTable, as_list
from zoe.corpora.mapping.shape import Header
from zoe.corpora.shapes.dialogues.ratings import holds_judgements

# Plain names, the likeliest first.
_INSTRUCTIONS = ("instruction", "instructions")
_TASKS = ("task", "seedtask", "seed")  # or the name of a task, or a random seed
_PROMPTS = (*_INSTRUCTIONS, "prompt", "question", "query", "problem", "input", "inputs", "inputtext", *_TASKS)
_RESPONSES = (
    *("output", "response", "completion", "solution", "answer", "outputs", "targets", "outputtext", "targettext"),
    *("target", "generation"),
)
_INPUTS = ("input", "context", "question", "query")
_SYSTEMS = ("system", "systemprompt", "systemmessage")
_REASONING = ("reasoning", "thinking", "explanation", "rationale", "cot")
_CLASSES = ("label", "labels", "goldlabel", "class", "sentiment", "polarity", "isduplicate")

_OF_A_MESSAGE = re.compile(r"\.(?:content|text|value)$")
_NEARLY_ALWAYS = 0.8


class Joined(NamedTuple):
    """The columns without a role that a row's chat is read from."""

    system: str | None = None
    input: str | None = None  # it follows the instruction
    history: str | None = None
    instances: str | None = None  # a seed task's inputs and outputs
    is_instruction: bool = False  # the prompt's column is called so, and holds no transcript


def joined_in(source: MappedTable) -> Joined:
    return _joined(source.columns.get("prompt"), source.table.columns, (*source.columns.values(), *source.ignored))


@lru_cache(maxsize=64)  # it is asked for each row
def _joined(prompt: str | None, columns: tuple[str, ...], taken: tuple[str, ...]) -> Joined:
    free = [name for name in columns if name not in taken]
    system = _called(_SYSTEMS, free)
    if prompt is None:
        return Joined(system)
    is_instruction = _field(prompt) in _INSTRUCTIONS
    return Joined(
        system,
        _called(_INPUTS if is_instruction else ("input",), free),
        _called(("history",), free),
        _called(("instances",), free),
        is_instruction,
    )


def instruction_columns(header: Header) -> dict[str, str]:
    """By role, where the table plainly holds instructions. Seed tasks have no response."""
    clues, free = header.clues, header.clues.without_controls(header.free)
    # A trainer may ask for a column that a file has no use for, so it is empty.
    filled = [name for name in free if clues.cells(name)]
    prompt = _called(_PROMPTS, [name for name in filled if _field(name) not in _TASKS or clues.is_prose(name)])
    if prompt is None or header.found & {"passages", "messages", "text_pair"}:
        return {}
    response = header.said.get("response", response_among(free))
    if response and _field(response) == "target" and clues.holds_classes(response):
        return {}
    joined = _joined(prompt, tuple(free), (prompt,))
    read = {prompt, response, joined.system, joined.history, joined.instances, *copies_of(clues.table, prompt, free)}
    if not is_a_document(clues.table, joined.input):
        read.add(joined.input)
    rest = [name for name in filled if name not in (*read, *remarks_in(clues))]
    if likeliest("document", rest) or likeliest("text", rest):
        return {}
    is_rated = bool(response) and _is_rated(header, response or "")
    if _called(_CLASSES, rest) and not is_rated and not (joined.is_instruction and response):
        return {}
    if not joined.is_instruction and _may_have_a_role(clues, rest, prompt, has_response=bool(response)):
        return {}
    return {"prompt": prompt, "response": response or ""}


def _is_rated(header: Header, response: str) -> bool:
    """An `answer` that is labelled 1 or 0 is one of a pair of texts, as in WikiQA."""
    marks = header.candidates("rating")
    if _field(response) != "answer" or "rating" in header.named:
        return bool(marks)
    return any(holds_judgements(header.clues, column) for column in marks)


def prompt_among(columns: Sequence[str]) -> str | None:
    return _called([name for name in _PROMPTS if name not in _TASKS], columns)


def response_among(columns: Sequence[str]) -> str | None:
    return _called(_RESPONSES, columns)


def _may_have_a_role(clues: Clues, rest: Sequence[str], prompt: str, *, has_response: bool) -> bool:
    """A document or a response under a name of the person's own. They are then asked for it."""
    if not has_response:
        return bool(likeliest("target", rest)) or any(map(clues.is_prose, rest)) or not clues.is_prose(prompt)
    length = median(map(len, clues.texts(prompt)))
    others = (name for name in rest if not _field(name).endswith((*_REASONING, *_RESPONSES, "question", "prompt")))
    return any(median(map(len, clues.texts(name))) > length and clues.is_prose(name) for name in others)


def remarks_in(clues: Clues) -> list[str]:
    """Magpie's `knowledge` says in a sentence what an instruction calls for. It is no document."""
    knowledge, response = _called(("knowledge",), clues.table.columns), response_among(clues.table.columns)
    if not (knowledge and response and _called(_INSTRUCTIONS, clues.table.columns)):
        return []
    return [knowledge] if sum(map(len, clues.texts(knowledge))) < sum(map(len, clues.texts(response))) else []


def is_a_document(table: SourceTable, column: str | None) -> bool:
    """Not so a context that many instructions go without, as in Dolly."""
    if column is None or _field(column) != "context":
        return False
    return is_filled(table, column, _NEARLY_ALWAYS)


def is_filled(table: SourceTable, column: str, share: float = 0.5) -> bool:
    return most([text_of(row.cells.get(column)).strip() for row in table.spread_sample], share)


def has_optional_context(source: MappedTable) -> bool:
    column = joined_in(source).input
    return column is not None and _field(column) == "context" and not is_a_document(source.table, column)


def copies_of(table: SourceTable, prompt: str, free: Iterable[str]) -> list[str]:
    """Such as Alpaca's `text`, which has the whole row in its template."""

    def repeats_it(column: str) -> bool:
        rows = (row.cells for row in table.sample)
        return most([text_of(cells.get(prompt)).strip() in text_of(cells.get(column)) for cells in rows], 0.95)

    return [name for name in free if name != prompt and _field(name) in ("text", "prompt") and repeats_it(name)]


def also_read_in(source: MappedTable) -> list[str]:
    joined = joined_in(source)
    names = [joined.system, joined.instances]
    # Where most rows have a context, the place of the answers in it matters too.
    if joined.input and not (_field(joined.input) == "context" and is_filled(source.table, joined.input)):
        names.append(joined.input)
    if joined.history and all(as_list(cell) is not None for cell in Clues(source.table).cells(joined.history)):
        names.append(joined.history)
    copies = copies_of(source.table, source.columns["prompt"], source.free) if "prompt" in source.columns else []
    return [*filter(None, names), *copies, *remarks_in(Clues(source.table)), "tools"]


def _called(names: Sequence[str], columns: Sequence[str]) -> str | None:
    """Of two with one name, the one that lies less deep."""
    fields = {_field(column): column for column in sorted(columns, key=lambda column: -column.count("."))}
    return next((fields[name] for name in names if name in fields), None)


def _field(column: str) -> str:
    """`prompt` for `Prompt`, `example.prompt` and `prompt.content`, but not for `metadata.prompt`."""
    name = plain_name(column)
    if name.startswith(("meta.", "metadata.")):
        return name
    outer = _OF_A_MESSAGE.sub("", name).rpartition(".")[2]
    return outer if outer in (*_PROMPTS, *_RESPONSES, *_SYSTEMS) else name.rpartition(".")[2]
