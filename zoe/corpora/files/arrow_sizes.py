"""How large Arrow's cells are once each is written out, found without writing any out."""

from collections.abc import Iterable
from typing import Any

from zoe.corpora.files import limits
from zoe.corpora.files.members import check_size


def check_batches(name: str, batches: Iterable[Any], packed_size: int) -> int:
    """Hold record batches to the limits on a cell and on expansion. Returns the size of the largest row."""
    total = largest_row = rows_before = 0
    for batch in batches:
        if not (batch.num_rows and batch.num_columns):
            continue
        columns = [_sizes(column) for column in batch.columns]
        for sizes in columns:
            if sizes.max() > limits.MAX_RECORD_BYTES:
                raise limits.cell_too_large(f"{name}, row {rows_before + sizes.argmax() + 1}")
        rows: Any = sum(columns)
        total += int(rows.sum())
        check_size(name, total, packed_size)
        largest_row = max(largest_row, int(rows.max()))
        rows_before += batch.num_rows
    return largest_row


def rows_in_a_batch(largest_row: int) -> int:
    return max(1, min(512, limits.MAX_RECORD_BYTES // max(largest_row, 1)))


def _sizes(array: Any) -> Any:
    """Of each value, in bytes."""
    import numpy
    import pyarrow
    from pyarrow import compute, types

    def numbers(values: Any, missing: int = 0) -> Any:
        return values.cast(pyarrow.int64()).fill_null(missing).to_numpy()

    kind = array.type
    if isinstance(array, pyarrow.ExtensionArray):
        return _sizes(array.storage)
    if types.is_dictionary(kind):
        return numpy.append(_sizes(array.dictionary), 0)[numbers(array.indices, missing=-1)]
    if types.is_struct(kind):
        return sum(map(_sizes, array.flatten()), numpy.zeros(len(array), int))
    if types.is_map(kind):
        return _sizes(array.cast(pyarrow.list_(kind.field(0))))
    if hasattr(kind, "value_field"):  # any kind of list
        ends = numpy.cumsum(numpy.append(0, numbers(compute.list_value_length(array))))
        values = numpy.maximum(_sizes(array.flatten()), limits.BYTES_OF_A_VALUE)
        return numpy.diff(numpy.cumsum(numpy.append(0, values))[ends])
    if types.is_string_view(kind) or types.is_binary_view(kind):
        return _sizes(array.cast(pyarrow.large_binary()))
    if kind in (pyarrow.string(), pyarrow.large_string(), pyarrow.binary(), pyarrow.large_binary()):
        return numbers(compute.binary_length(array))
    return numpy.full(len(array), kind.byte_width if types.is_fixed_size_binary(kind) else limits.BYTES_OF_A_VALUE)
