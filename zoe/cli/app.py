"""`zoe app`."""

import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from zoe.core.errors import InputError
from zoe.models.served.access import KEY, SERVERS, checked_address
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
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help=f"Also answer to a proxy's name, or to *.DOMAIN; repeat it. It needs {PASSWORD}."
        ),
    ] = None,
    server: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help=f"A server for openai: models, which gets the key in {KEY}; repeat it."),
    ] = None,
) -> None:
    """Serve the app. On a shared machine, set a password in ZOE_PASSWORD."""
    if allow:
        os.environ[FOLDERS] = os.pathsep.join(str(folder.resolve()) for folder in allow)
    if server:
        os.environ[SERVERS] = " ".join(map(checked_address, server))
    command = streamlit_command(host, port, allow_host or ())
    if sys.platform == "win32":
        raise typer.Exit(subprocess.call(command))
    os.execv(command[0], command)  # so that a signal to this process reaches the server


def streamlit_command(host: str, port: int | None, proxies: Sequence[str] = ()) -> list[str]:
    names = list(map(_host_name, proxies))
    for name in (host, *names):
        check_address(name)
    config = tomllib.loads((bundled(".streamlit") / "config.toml").read_text(encoding="utf-8"))
    config["server"] |= {"address": host, **({"port": port} if port else {})}
    if host not in LOOPBACK:  # its names are not known, and the password keeps a stranger's page out
        config["server"]["allowedHosts"] = ["*"]
    else:
        config["server"]["allowedHosts"] += names
    # A proxy that replaces the Host header still passes its name on as the page's origin.
    config["server"]["corsAllowedOrigins"] = [f"https://{_in_url(name)}" for name in names if "*" not in name]
    if ":" in host and host != "::":  # for the link that Streamlit prints and opens
        config["browser"]["serverAddress"] = _in_url(host)
    return [sys.executable, "-m", "streamlit", "run", str(bundled("app.py")), *_flags(config)]


def _host_name(given: str) -> str:
    """People paste the whole address."""
    try:
        name = urlsplit(given if "://" in given else f"//{given}").hostname or ""
    except ValueError:
        name = ""
    if not re.fullmatch(r"(\*\.)?[\w-]+(\.[\w-]+)*\.?|[0-9a-f]*:[0-9a-f:.]+", name, re.ASCII):
        raise InputError(f"--allow-host takes a name such as hub.example.org or *.example.org, not '{given}'.")
    return name.rstrip(".")


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _flags(config: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in config.items():
        if isinstance(value, dict):
            yield from _flags(value, f"{prefix}{name}.")
        elif isinstance(value, bool):
            yield f"--{prefix}{name}={str(value).lower()}"
        else:
            yield from (f"--{prefix}{name}={item}" for item in (value if isinstance(value, list) else [value]))
