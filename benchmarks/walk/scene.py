"""The app that is walked: `zoe app` on loopback, with a home of its own, a run at work, and no way to another host."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO
from unittest.mock import patch

import zoe
from benchmarks.walk.active_run import ActiveRun, active_run
from benchmarks.walk.stock import Stock

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 240


@dataclass(frozen=True)
class Scene:
    url: str
    home: Path
    stock: Stock
    log: TextIO  # the server's: each read gives what is new
    active: ActiveRun


@contextmanager
def scene(stock: Stock, folder: Path) -> Iterator[Scene]:
    home, log_file = folder / "home", folder / "server.log"
    stock.fill(home)
    with (
        _offline(),
        patch.dict(os.environ, _settings(stock, folder)),
        active_run(stock.model) as active,
        serving(folder, log_file) as url,
        log_file.open(encoding="utf-8", errors="replace") as log,
    ):
        yield Scene(url, home, stock, log, active)


def _settings(stock: Stock, folder: Path) -> dict[str, str]:
    return {
        "ZOE_HOME": str(folder / "home"),
        "ZOE_DATA_DIR": str(folder / "no-corpora"),
        "ZOE_PASSWORD": "",
        "HF_HOME": str(folder / "huggingface"),
        "HF_HUB_CACHE": str(stock.hub_cache),
        "STREAMLIT_SERVER_HEADLESS": "true",
    }


@contextmanager
def _offline() -> Iterator[None]:
    """Should the walker ask for a download after all, its proxy is a port of ours that refuses every connection."""
    with socket.socket() as refusing:
        refusing.bind((_LOOPBACK, 0))
        proxy = f"http://{_LOOPBACK}:{refusing.getsockname()[1]}"
        settings = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "", "NO_PROXY": "", "HF_HUB_OFFLINE": "1"}
        with patch.dict(os.environ, settings):
            yield


@contextmanager
def serving(folder: Path, log_file: Path) -> Iterator[str]:
    with socket.socket() as free:
        free.bind((_LOOPBACK, 0))
        port = free.getsockname()[1]
    with log_file.open("ab") as log:
        command = [sys.executable, "-m", "zoe", "app", "--port", str(port)]
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise zoe.RunError(f"The app did not start. {log_file.read_text(errors='replace')}")
            time.sleep(0.1)
        yield f"http://{_LOOPBACK}:{port}"
    finally:
        server.kill()
        server.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_LOOPBACK, port)) == 0
