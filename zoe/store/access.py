"""Who may use the app: what its operator has set."""

import os

from zoe.errors import InputError

PASSWORD, FOLDERS = "ZOE_PASSWORD", "ZOE_ALLOWED_FOLDERS"
LOOPBACK = ("127.0.0.1", "localhost", "::1")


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
