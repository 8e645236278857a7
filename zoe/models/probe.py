"""Ask torch for the machine's devices. Run as a module, it prints them as JSON."""

import json
import platform
import time
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil
import torch

from zoe.models.device import Device

_GB = 2**30


def probe_devices() -> list[Device]:
    """Only the current GPU is timed, since touching another would take memory on it."""
    found, memory = [], psutil.virtual_memory().total
    for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
        card = torch.cuda.get_device_properties(index)
        found.append(("cuda", card.name, card.total_memory, "bf16" if card.major >= 8 else "fp32", index))
    if torch.backends.mps.is_available():
        found.append(("mps", "Apple GPU", memory, "fp32", 0))
    found.append(("cpu", _processor_name(), memory, cpu_precision(torch.cpu.get_capabilities()), 0))
    # A CPU generates in fp32 even where it trains in bf16.
    precisions = {kind: precision for kind, _, _, precision, _ in found} | {"cpu": "fp32"}
    speeds = {kind: _gflops(kind, precision) for kind, precision in precisions.items()}
    return [
        Device(kind, name, round(size / _GB, 1), precision, torch.get_num_threads(), speeds[kind], index)
        for kind, name, size, precision, index in found
    ]


def cpu_precision(features: Mapping[str, Any]) -> str:
    """Without AMX, an Intel processor multiplies bf16 at half the speed of fp32. It's a rule, so that runs repeat."""
    is_faster = features.get("amx_bf16") or (features.get("avx512_bf16") and "AMD" in features["cpu_name"])
    return "bf16" if is_faster else "fp32"


def _processor_name() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()


def _gflops(kind: str, precision: str) -> float:
    size = 768 if kind == "cpu" else 2048
    matrix = torch.ones(size, size, device=kind, dtype=torch.bfloat16 if precision == "bf16" else torch.float32)
    timings = []
    for _ in range(8):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()  # reading a value waits for a GPU
        timings.append(time.perf_counter() - started)
    return round(2 * size**3 / min(timings) / 1e9, 1)


if __name__ == "__main__":
    print(json.dumps([asdict(device) for device in probe_devices()]))
