"""Ratios, and work in a process of its own: ZOE tunes its process, and no baseline may gain from that."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import psutil

from zoe.core.finding import Row

_PEERS = Path(sys.prefix) / "peers"  # where `make bench` installs them
_CALL = "import json, pkgutil, sys; print(json.dumps(pkgutil.resolve_name(sys.argv[1])(*json.loads(sys.argv[2]))))"


@dataclass(frozen=True)
class Outcome:
    result: Any
    seconds: float
    peak_gb: float  # with its children's


def apart(target: str, *arguments: Any, package: str = "speed", peers: Path = _PEERS) -> Outcome:
    """`target` is `module:function` in a benchmark's package. Its arguments and its result go as JSON."""
    command = [sys.executable, "-c", _CALL, f"benchmarks.{package}.{target}", json.dumps(arguments, default=str)]
    environment = os.environ | ({"PYTHONPATH": str(peers)} if target.startswith("peers:") else {})
    with tempfile.TemporaryFile() as output:
        started, process, peak = time.perf_counter(), psutil.Popen(command, stdout=output, env=environment), 0
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            time.sleep(0.1)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, target)
        output.seek(0)
        return Outcome(json.loads(output.read().splitlines()[-1]), time.perf_counter() - started, peak / 2**30)


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def ratio(work: str, above: Sequence[float], below: Sequence[float], target: str, unit: str = "s") -> Row:
    """Of the totals. The spread is over the rounds, which are paired."""
    each = [one / other for one, other in zip(above, below, strict=True)]
    measured = {"above": fmean(above), "below": fmean(below), "unit": unit}
    return {
        "work": work,
        "ratio": sum(above) / sum(below),
        "least": min(each),
        "most": max(each),
        "target": target,
    } | measured
