"""Which processors this machine has, and which model suits them."""

import hashlib
import json
import os
import platform
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version

import psutil

from zoe.errors import InputError, RunError
from zoe.store import files
from zoe.store.paths import PACKAGE, home


@dataclass(frozen=True)
class Device:
    kind: str  # cuda, mps or cpu
    name: str
    memory_gb: float
    precision: str  # bf16 or fp32; T5 overflows in fp16
    threads: int
    gflops: float  # measured on a matrix product, for time estimates

    def __str__(self) -> str:
        size = f"{self.threads} thread{'s' * (self.threads > 1)}" if self.kind == "cpu" else f"{self.memory_gb:.0f} GB"
        return f"{self.kind.upper()} ({self.name}, {size}, {self.precision})"


def available_devices() -> list[Device]:
    """Best first. Another process asks torch, once for each boot and set-up."""
    limits = [os.environ.get(name) for name in ("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS")]
    set_up = repr([platform.node(), round(psutil.boot_time(), -2), sys.executable, version("torch"), limits])
    cached = home() / "cache" / f"devices-{hashlib.sha256(set_up.encode()).hexdigest()[:16]}.json"
    try:
        return [Device(**fields) for fields in files.read_json(cached)]
    except (OSError, ValueError, TypeError):
        devices = _probe()
    files.write_json(cached, [asdict(device) for device in devices])
    return devices


def _probe() -> list[Device]:
    command = [sys.executable, "-m", "zoe.models.probe"]
    probe = subprocess.run(command, cwd=PACKAGE.parent, capture_output=True, text=True, check=False)
    if probe.returncode:
        cause = probe.stderr.strip().rpartition("\n")[2]
        raise RunError(f"PyTorch could not start on this machine: {cause}")
    return [Device(**fields) for fields in json.loads(probe.stdout.splitlines()[-1])]


def choose_device(wanted: str, devices: Sequence[Device]) -> Device:
    for device in devices:
        if wanted in ("auto", device.kind):
            return device
    kinds = " or ".join(device.kind for device in devices)
    raise InputError(f"PyTorch finds no {wanted.upper()} device on this machine. Choose auto or {kinds}.")


def default_model(device: Device) -> str:
    """The largest FlanT5, up to the paper's, that trains in the device's memory and in reasonable time."""
    if device.kind == "cuda":
        size = "large" if device.memory_gb >= 22 else "base" if device.memory_gb >= 9 else "small"
    elif device.kind == "mps":  # its memory is shared with everything else
        size = "large" if device.memory_gb >= 48 else "base" if device.memory_gb >= 16 else "small"
    else:
        size = "base" if device.threads >= 16 and device.memory_gb >= 15 else "small"
    return f"google/flan-t5-{size}"
