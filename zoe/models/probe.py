"""Ask torch for the machine's devices. Run as a module, it prints them as JSON."""

import json
import platform
import time
from dataclasses import asdict
from pathlib import Path

import psutil
import torch

from zoe.models.device import Device

_GB = 2**30


def probe_devices() -> list[Device]:
    found = []
    if torch.cuda.is_available():
        card = torch.cuda.get_device_properties(0)
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
        found.append(("cuda", card.name, card.total_memory, precision))
    if torch.backends.mps.is_available():
        found.append(("mps", "Apple GPU", psutil.virtual_memory().total, "fp32"))
    found.append(("cpu", _processor_name(), psutil.virtual_memory().total, "fp32"))
    return [
        Device(kind, name, round(memory / _GB, 1), precision, torch.get_num_threads(), _gflops(kind, precision))
        for kind, name, memory, precision in found
    ]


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
