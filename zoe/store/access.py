"""What the app's operator has set: who may use it, and, on a shared address, the folders that it may read."""

import os
from collections.abc import Iterable
from pathlib import Path

from zoe.core.errors import InputError
from zoe.store.paths import bundled, corpus_folders, home

PASSWORD, FOLDERS = "ZOE_PASSWORD", "ZOE_ALLOWED_FOLDERS"
LOOPBACK = ("127.0.0.1", "localhost", "::1")

_named: list[Path] | None = None
_uploads: list[Path] = []
_serves_pages = False


def password() -> str:
    return os.environ.get(PASSWORD, "")


def named_folders() -> list[str]:
    return [folder for folder in os.environ.get(FOLDERS, "").split(os.pathsep) if folder]


def check_address(host: str | None) -> None:
    if host not in LOOPBACK and not password():
        raise InputError(
            f"Without a password the app serves on loopback only, not on {host or 'every address'}. Set {PASSWORD}, "
            "or use `zoe app` and a tunnel: ssh -L 8501:127.0.0.1:8501 HOST."
        )


def serve_pages() -> None:
    """From now on, what this process is given comes from a page, and not from the operator."""
    global _serves_pages
    _serves_pages = True


def is_serving_pages() -> bool:
    return _serves_pages


def confine_to(folders: Iterable[str | Path]) -> None:
    global _named
    _named = [Path(folder).expanduser().resolve() for folder in folders]


def allow_upload(folder: Path) -> None:
    _uploads.append(folder.resolve())


def is_confined() -> bool:
    return _named is not None


def is_allowed(path: str | Path) -> bool:
    """Links are followed first, so none leads out."""
    if _named is None:
        return True
    stores = [bundled("data"), *corpus_folders(), home() / "runs", home() / "imports"]
    allowed = [*_named, *_uploads, *stores]
    return "\0" not in str(path) and any(map(Path(os.path.realpath(path)).is_relative_to, allowed))


def require_allowed(path: str | Path) -> None:
    if not is_allowed(path):
        listed = f"in {', '.join(map(str, _named))}" if _named else "in no folder"
        raise InputError(f"This server reads paths {listed}, so not '{path}'. Upload the file, or ask its operator.")


def require_allowed_throughout(path: str | Path) -> None:
    """For a folder that another library reads, which would follow any link in it."""
    require_allowed(path)
    if not is_confined():
        return
    seen: set[str] = set()
    for folder, subfolders, names in os.walk(path, followlinks=True):
        if os.path.realpath(folder) in seen:  # links can go round in a circle
            subfolders.clear()
            continue
        seen.add(os.path.realpath(folder))
        for name in (*subfolders, *names):
            require_allowed(Path(folder, name))


def require_allowed_if_local(name: str) -> None:
    """For what may be a Hugging Face name too."""
    if os.path.isabs(name) or name.startswith(".") or os.path.exists(name):
        require_allowed_throughout(name)
