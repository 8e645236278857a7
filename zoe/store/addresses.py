"""Who typed a run's address. It is kept outside the run's folder, since a folder may come from anyone."""

import getpass
import hashlib
import os
from contextlib import suppress
from pathlib import Path

from zoe.store import files
from zoe.store.paths import home
from zoe.store.run import Run


def address_in(spec: object) -> str | None:
    """Of the server that a run calls, whatever its kind."""
    return getattr(getattr(spec, "settings", None), "base_url", None)


def remember_typed(run: Run) -> None:
    files.write_bytes(_record(run), _proof(run))


def was_typed(run: Run) -> bool:
    """By this user, for this very folder, and as its specification has it now."""
    with suppress(OSError):
        return files.read_bytes(_record(run)) == _proof(run)
    return False


def forget_typed(run: Run) -> None:
    _record(run).unlink(missing_ok=True)


def _record(run: Run) -> Path:
    return home() / "addresses" / run.id


def _proof(run: Run) -> bytes:
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    return hashlib.sha256(repr((user, str(run.folder.resolve()), address_in(run.about))).encode()).hexdigest().encode()
