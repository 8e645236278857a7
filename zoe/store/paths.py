"""The folders that ZOE reads and writes."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parents[1]


def home() -> Path:
    """Where runs, corpora and caches live."""
    return Path(os.environ.get("ZOE_HOME") or platformdirs.user_data_dir("zoe", appauthor=False)).expanduser().resolve()


def corpus_folders() -> list[Path]:
    """Where catalogue corpora are looked for, in order."""
    shared = os.environ.get("ZOE_DATA_DIR")
    return [*([Path(shared).expanduser().resolve()] if shared else []), home() / "corpora"]


def bundled(name: str) -> Path:
    """`app.py`, `pages`, `data` or `.streamlit`: inside the package in a wheel, beside it in a checkout."""
    in_wheel = PACKAGE / "bundle"
    return (in_wheel if in_wheel.is_dir() else PACKAGE.parent) / name
