"""Parquet files, read in batches."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from zoe.corpora.files.layout import Layout
from zoe.corpora.files.members import Member, check_size
from zoe.corpora.files.objects import object_table
from zoe.corpora.files.table import Table
from zoe.errors import InputError


def read_parquet(member: Member) -> Table:
    with _opened(member) as file:
        groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
        check_size(member.name, sum(group.total_byte_size for group in groups), member.packed_size)
        label_names = _label_names(file.schema_arrow.metadata or {})

    def objects() -> Iterator[tuple[int, Any]]:
        with _opened(member) as file:
            items = (item for batch in file.iter_batches(batch_size=512) for item in batch.to_pylist())
            yield from enumerate(items, start=1)

    return object_table(
        objects,
        name=member.name,
        layout=Layout(format="parquet", member=member),
        split=member.split,
        digest=member.digest,
        kind_of_file="Parquet",
        label_names=label_names,
    )


@contextmanager
def _opened(member: Member) -> Iterator[Any]:
    import pyarrow.parquet

    with member.open() as stream:
        try:
            yield pyarrow.parquet.ParquetFile(stream)
        except (pyarrow.ArrowException, UnicodeError, OverflowError) as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise InputError(f"{member.name} is not Parquet that can be read: {cause}.") from None


def _label_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """`datasets` keeps its class names in the file's metadata."""
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {column: feature["names"] for column, feature in features.items() if "names" in feature}
    return {}
