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
    """Only the current GPU is timed, since touching another would take memory on it."""
    found, memory = [], psutil.virtual_memory().total
    for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
        card = torch.cuda.get_device_properties(index)
        found.append(("cuda", card.name, card.total_memory, "bf16" if card.major >= 8 else "fp32", index))
    if torch.backends.mps.is_available():
        found.append(("mps", "Apple GPU", memory, "fp32", 0))
    has_bf16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    found.append(("cpu", _processor_name(), memory, "bf16" if has_bf16 else "fp32", 0))
    # A CPU generates in fp32 even where it trains in bf16.
    precisions = {kind: precision for kind, _, _, precision, _ in found} | {"cpu": "fp32"}
    speeds = {kind: _gflops(kind, precision) for kind, precision in precisions.items()}
    return [
        Device(kind, name, round(size / _GB, 1), precision, torch.get_num_threads(), speeds[kind], index)
        for kind, name, size, precision, index in found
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
