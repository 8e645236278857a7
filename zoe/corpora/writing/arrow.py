"""Parquet files, `datasets` and data frames. Only the changed cells pass through Python."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zoe.core.errors import InputError
from zoe.corpora.files.table import SourceTable
from zoe.corpora.writing.patches import Patches, Removal, Replacement, RowPatches, patched
from zoe.store.files import write_json


def patched_parquet(content: bytes, rows: RowPatches) -> bytes:
    """With the same schema, metadata, row groups and compression."""
    import pyarrow.parquet as pq

    file = pq.ParquetFile(io.BytesIO(content))
    first_group = file.metadata.row_group(0)
    columns = [first_group.column(index) for index in range(first_group.num_columns)]
    compression = columns[0].compression.replace("UNCOMPRESSED", "NONE").replace("LZ4_RAW", "LZ4")
    has_arrow_schema = b"ARROW:schema" in (file.metadata.metadata or {})
    options = {
        "compression": compression,
        "version": file.metadata.format_version,
        "use_deprecated_int96_timestamps": any(column.physical_type == "INT96" for column in columns),
        "use_compliant_nested_type": not any(".list.item" in column.path_in_schema for column in columns),
        "store_schema": has_arrow_schema,
    }
    written, done, schema = io.BytesIO(), 0, _wide_enough(file.schema_arrow, rows)
    with pq.ParquetWriter(written, schema, **options) as writer:
        for index in range(file.num_row_groups):
            group = file.read_row_group(index)
            numbers = range(done + 1, done + len(group) + 1)
            patches = {number - done: rows[number] for number in numbers if number in rows}
            changed = _patched_table(group, patches, schema)
            if len(changed):
                writer.write_table(changed, row_group_size=len(changed))
            done += len(group)
        if not has_arrow_schema:
            writer.add_key_value_metadata(file.metadata.metadata or {})
    return written.getvalue()


def as_arrow(table: SourceTable, rows: RowPatches) -> Any:
    """The patched table with its own types, or None if it has none that Arrow holds."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    layout = table.layout
    if layout.format == "parquet" and layout.member:
        with layout.member.open() as stream:
            return _patched_table(pq.ParquetFile(stream).read(), rows)
    if layout.format == "dataset":
        whole = layout.data.with_format("arrow")[:]
        return _patched_table(whole.replace_schema_metadata(layout.data.features.arrow_schema.metadata), rows)
    if layout.format == "frame":
        try:
            return _patched_table(pa.Table.from_pandas(layout.data.rename(columns=str)), rows)
        except pa.ArrowException:  # a column mixes types
            return None
    return None


def joined_parquet(tables: Sequence[Any], splits: Sequence[str | None]) -> bytes | None:
    """One file, with a column for the splits that are given. None if Parquet can't hold the tables' types together."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    marked = [
        table.append_column("split", pa.array([split] * len(table), pa.string())) if split else table
        for table, split in zip(tables, splits, strict=True)
    ]
    if any(table.schema != marked[0].schema for table in marked):
        return None
    content = io.BytesIO()
    try:
        pq.write_table(pa.concat_tables(marked), content)
    except pa.ArrowNotImplementedError:  # as for an object without fields
        return None
    return content.getvalue()


def save_dataset(tables: Sequence[tuple[SourceTable, RowPatches]], folder: Path) -> None:
    """As `save_to_disk` would. That call also opens every image's or sound's path, and copies the file in."""
    layout = tables[0][0].layout
    if isinstance(layout.dataset, Path):
        is_one_split = not (layout.dataset / "dataset_dict.json").exists()
    else:
        is_one_split = len(tables) == 1 and layout.dataset is None and layout.sheet == str(layout.data.split or "all")
    if is_one_split:
        _save_split(*tables[0], folder)
        return
    names = [str(table.layout.sheet) for table, _ in tables]
    if unsafe := [name for name in names if Path(name).name != name or name == ".."]:
        raise InputError(f"The split '{unsafe[0]}' can't be the name of a folder. Rename it.")
    for name, (table, rows) in zip(names, tables, strict=True):
        _save_split(table, rows, folder / name)
    write_json(folder / "dataset_dict.json", {"splits": names})


def _save_split(table: SourceTable, rows: RowPatches, folder: Path) -> None:
    import pyarrow as pa

    folder.mkdir(parents=True, exist_ok=True)
    original, changed, name = table.layout.data, as_arrow(table, rows), "data-00000-of-00001.arrow"
    with (folder / name).open("w+b") as file:
        with pa.ipc.new_stream(file, changed.schema) as writer:
            writer.write_table(changed, max_chunksize=1000)
        file.seek(0)
        fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]  # `datasets` keys its caches by it
    info = original.info.copy()
    if changed.schema.types != original.features.arrow_schema.types:
        info.features = original.features.from_arrow_schema(changed.schema)
    info.write_to_directory(str(folder), pretty_print=True)
    state: dict[str, object] = {
        "_data_files": [{"filename": name}],
        "_fingerprint": fingerprint,
        "_format_columns": None,
        "_format_kwargs": {},
        "_format_type": None,
        "_output_all_columns": False,
        "_split": original.split and str(original.split),
    }
    write_json(folder / "state.json", state)


def _patched_table(table: Any, rows: RowPatches, schema: Any = None) -> Any:
    import pyarrow as pa

    for index, wide in enumerate(schema or _wide_enough(table.schema, rows)):
        if wide.type != table.field(index).type:
            table = table.set_column(index, wide, pa.array(table.column(index).to_pylist(), wide.type))
    by_column: dict[str, Patches] = {}
    for number, patch in sorted(rows.items()):
        for name, cell_patch in patch.items() if isinstance(patch, dict) else ():
            by_column.setdefault(name, {})[number - 1] = cell_patch
    for name, cells in by_column.items():
        index = table.schema.get_all_field_indices(name)[-1]
        table = table.set_column(index, table.field(index), _patched_column(table.column(index), cells))
    table = table.combine_chunks()
    kept = [not isinstance(rows.get(number), Removal) for number in range(1, len(table) + 1)]
    return table if all(kept) else table.filter(kept)


def _wide_enough(schema: Any, rows: RowPatches) -> Any:
    """A column of whole numbers may take the fractions of another, and an empty one its texts."""
    import pyarrow as pa

    cells = (cell for patch in rows.values() if isinstance(patch, dict) for cell in patch.items())
    moves = {(name, patch.source) for name, patch in cells if isinstance(patch, Replacement) and patch.source}
    for name, source in sorted(moves):
        types = [schema.field(column).type for column in (name, source)]
        if types[0] == types[1] or any(map(pa.types.is_dictionary, types)):
            continue
        try:
            both = pa.unify_schemas([pa.schema([(name, kind)]) for kind in types], promote_options="permissive")
        except pa.ArrowException:
            raise InputError(
                f"The columns '{name}' and '{source}' have different types, so their values can't change places. "
                "Write .jsonl."
            ) from None
        schema = schema.set(schema.get_field_index(name), both.field(0))
    return schema


def _patched_column(column: Any, cells: Patches) -> Any:
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):  # its categories stay, in their order
        plain = _patched_column(column.cast(column.type.value_type), cells)
        categories = (
            pa.chunked_array([*(chunk.dictionary for chunk in column.chunks), *plain.chunks]).drop_null().unique()
        )
        places = {category: index for index, category in enumerate(categories.to_pylist())}
        indices = pa.array([places.get(value) for value in plain.to_pylist()], column.type.index_type)
        return pa.DictionaryArray.from_arrays(indices, categories, ordered=column.type.ordered)
    changed = pa.array([patched(column[index].as_py(), patch) for index, patch in cells.items()], column.type)
    pieces, done = [], 0
    for place, index in enumerate(cells):
        pieces += [*column[done:index].chunks, changed[place : place + 1]]
        done = index + 1
    return pa.chunked_array([*pieces, *column[done:].chunks], column.type)
