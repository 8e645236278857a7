"""Writes that a crash cannot leave half done: write aside, then rename."""

import gzip
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with aside.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


@contextmanager
def folder_written_aside(path: Path, *, keep_others: bool = False) -> Iterator[Path]:
    """Yield an empty hidden folder, which takes the place of `path` once it is complete.

    With `keep_others`, a folder that is already there stays, and receives the new files.
    """
    aside = path.with_name(f".{path.name}.partial")
    shutil.rmtree(aside, ignore_errors=True)
    aside.mkdir(parents=True)
    try:
        yield aside
        for written in filter(Path.is_file, aside.rglob("*")):  # or a power cut could leave the name without the bytes
            with written.open("rb+") as stream:
                os.fsync(stream.fileno())
        if keep_others and path.exists():
            for file in list(aside.iterdir()):
                file.replace(path / file.name)
        else:
            shutil.rmtree(path, ignore_errors=True)
            aside.replace(path)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, (json.dumps(value, indent=2, allow_nan=False) + "\n").encode())


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_rows(path: Path, rows: Iterable[Any]) -> None:
    """JSON Lines, gzipped if the name says so."""
    content = "".join(json.dumps(row, allow_nan=False) + "\n" for row in rows).encode()
    write_bytes(path, gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def read_rows(path: Path) -> list[Any]:
    content = path.read_bytes()
    return [json.loads(line) for line in (gzip.decompress(content) if path.suffix == ".gz" else content).splitlines()]
