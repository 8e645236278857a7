"""`zoe app`."""

import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer

from zoe.errors import InputError
from zoe.store.paths import bundled

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free port from 8501.")] = None,
    host: Annotated[str, typer.Option(help="A loopback address.")] = LOOPBACK[0],
) -> None:
    """Serve the app on this machine."""
    command = streamlit_command(host, port)
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    os.execv(command[0], command)  # so that a signal to this process reaches the server


def streamlit_command(host: str, port: int | None) -> list[str]:
    if host not in LOOPBACK:
        raise InputError(
            f"The app has no password, so it serves on loopback only, not on {host}. "
            "From another machine, use a tunnel: ssh -L 8501:127.0.0.1:8501 HOST."
        )
    config = tomllib.loads((bundled(".streamlit") / "config.toml").read_text(encoding="utf-8"))
    config["server"] |= {"address": host, **({"port": port} if port else {})}
    return [sys.executable, "-m", "streamlit", "run", str(bundled("app.py")), *_flags(config)]


def _flags(config: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in config.items():
        if isinstance(value, dict):
            yield from _flags(value, f"{prefix}{name}.")
        elif isinstance(value, bool):
            yield f"--{prefix}{name}={str(value).lower()}"
        else:
            yield from (f"--{prefix}{name}={item}" for item in (value if isinstance(value, list) else [value]))
