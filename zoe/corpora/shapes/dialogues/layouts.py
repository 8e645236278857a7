"""A row's chat where the table's roles don't lead to it: in a file that mixes layouts, or in a bare list of texts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from zoe.corpora.files.table import text_of
from zoe.corpora.mapping.column_names import likeliest, plain_name
from zoe.corpora.mapping.rows import MappedRow
from zoe.corpora.shapes.dialogues.templates import templated_parts
from zoe.corpora.shapes.dialogues.tuning import prompt_among, response_among

OF_A_CHAT = ("messages", "prompt", "response")


def other_layouts(row: MappedRow) -> Iterator[MappedRow]:
    """The row with the roles that its own filled cells would have in a file of their own, the likeliest first."""
    source, cells = row.source, row.row.cells
    kept = {role: column for role, column in source.columns.items() if role not in OF_A_CHAT}
    taken = {*kept.values(), *source.ignored}
    filled = [name for name, cell in cells.items() if name not in taken and text_of(cell).strip()]
    layouts = [{"messages": name} for name in likeliest("messages", filled)]
    if prompt := prompt_among(filled):
        response = source.columns["response"] if row.name("response") else response_among(filled)
        layouts.append({"prompt": prompt, "response": response} if response else {"prompt": prompt})
    layouts += [{"messages": name} for name in likeliest("text", filled) if templated_parts(text_of(cells[name]))]
    return (replace(row, source=replace(source, columns=kept | layout)) for layout in layouts)


def speakers_of_bare_texts(column: str, columns: Sequence[str]) -> tuple[str, ...]:
    """Who takes turns in a list that names nobody. That is known only for UltraChat's layout and MT-Bench's."""
    name = plain_name(column)
    if name == "data" and set(map(plain_name, columns)) <= {"id", "data"}:
        return ("user", "assistant")
    return ("user",) if name == "turns" and "questionid" in map(plain_name, columns) else ()
