"""Data sets of the Hugging Face Hub, and folders from `save_to_disk`. `datasets` runs no code from either."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from zoe.corpora.files.layout import Layout
from zoe.corpora.files.members import SPLIT_NAMES
from zoe.corpora.files.objects import object_table
from zoe.corpora.files.table import Table
from zoe.errors import InputError
from zoe.imports import LATE_IMPORT
from zoe.store.confinement import require_allowed_if_local

PREFIX = "hf:"


def is_saved_dataset(path: Path) -> bool:
    return (path / "dataset_dict.json").is_file() or ((path / "state.json").is_file() and any(path.glob("*.arrow")))


def load_splits(source: str | Path) -> dict[str, Any]:
    """A data set's splits, from `ID[:CONFIG]` or a saved folder."""
    with LATE_IMPORT:
        import datasets
        from datasets.packaged_modules import _PACKAGED_DATASETS_MODULES

    if isinstance(source, str) and source.partition(":")[0] in _PACKAGED_DATASETS_MODULES:
        # These would read the working folder, and one of them unpickles what it finds.
        raise InputError(f"{PREFIX}{source} names a file format, not a data set. Give the file's path.")
    require_allowed_if_local(str(source) if isinstance(source, Path) else source.partition(":")[0])
    try:
        if isinstance(source, Path):
            loaded = datasets.load_from_disk(str(source))
        else:
            name, _, configuration = source.partition(":")
            loaded = datasets.load_dataset(name, configuration or None)
    except Exception as error:  # `datasets` passes on whatever the network, the Hub or a parser raises
        raise InputError(f"The data set {source} can't be opened. {_cause(error, source)}") from None
    return splits_of(loaded)


def splits_of(loaded: Any) -> dict[str, Any]:
    return dict(loaded) if isinstance(loaded, dict) else {str(loaded.split or "all"): loaded}


def _cause(error: Exception, source: str | Path) -> str:
    cause = " ".join(str(error.__cause__ or error).split("Example of usage")[0].split())
    if "scripts are no longer supported" in cause:
        return "It needs a loading script, and ZOE runs no such code. Open the publisher's files or a Parquet copy."
    return f"{cause} Name it as {PREFIX}{source}:CONFIG." if "Config name is missing" in cause else cause


def read_dataset(source: str | Path) -> list[Table]:
    return split_tables(str(source), load_splits(source), _digest, dataset=source)


def split_tables(
    source: str, splits: Mapping[str, Any], digest_of: Callable[[Any], str], dataset: str | Path | None = None
) -> list[Table]:
    with LATE_IMPORT:
        from datasets import ClassLabel

    return [
        object_table(
            partial(objects_of, split),
            name=f"{source}, {name}",
            layout=Layout(format="dataset", dataset=dataset, sheet=name, data=split),
            split=SPLIT_NAMES.get(name, name),
            digest=digest_of(split),
            kind_of_file="a Hugging Face data set",
            label_names={column: kind.names for column, kind in split.features.items() if isinstance(kind, ClassLabel)},
        )
        for name, split in splits.items()
    ]


def objects_of(split: Any) -> Iterator[tuple[int, Any]]:
    # As Arrow, so that no image or sound is fetched or decoded.
    items = (item for batch in split.with_format("arrow").iter(512) for item in batch.to_pylist())
    return enumerate(items, start=1)


def _digest(split: Any) -> str:
    digest = hashlib.sha256()
    for file in split.cache_files:
        with open(file["filename"], "rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
