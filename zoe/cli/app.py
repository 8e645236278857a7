"""`zoe app`."""

import os
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from zoe.store.access import FOLDERS, LOOPBACK, PASSWORD, check_address
from zoe.store.paths import bundled


def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free port from 8501.")] = None,
    host: Annotated[str, typer.Option(help=f"Any but a loopback address needs {PASSWORD} to be set.")] = LOOPBACK[0],
    allow: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", exists=True, file_okay=False, help="Confine typed paths to this folder; repeat it."
        ),
    ] = None,
) -> None:
    """Serve the app. On a shared machine, set a password in ZOE_PASSWORD."""
    if allow:
        os.environ[FOLDERS] = os.pathsep.join(str(folder.resolve()) for folder in allow)
    command = streamlit_command(host, port)
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    os.execv(command[0], command)  # so that a signal to this process reaches the server


def streamlit_command(host: str, port: int | None) -> list[str]:
    check_address(host)
    config = tomllib.loads((bundled(".streamlit") / "config.toml").read_text(encoding="utf-8"))
    config["server"] |= {"address": host, **({"port": port} if port else {})}
    if host not in LOOPBACK:  # its names are not known, and the password keeps a stranger's page out
        config["server"]["allowedHosts"] = ["*"]
    return [sys.executable, "-m", "streamlit", "run", str(bundled("app.py")), *_flags(config)]


def _flags(config: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in config.items():
        if isinstance(value, dict):
            yield from _flags(value, f"{prefix}{name}.")
        elif isinstance(value, bool):
            yield f"--{prefix}{name}={str(value).lower()}"
        else:
            yield from (f"--{prefix}{name}={item}" for item in (value if isinstance(value, list) else [value]))
