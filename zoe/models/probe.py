"""Ask torch for the machine's devices. Run as a module, it prints them as JSON."""

import json
import os
import platform
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil
import torch

from zoe.models.device import Device

_GB = 2**30
_CPU_SECONDS, _GPU_SECONDS = 0.03, 0.3
_THREAD_SCALING = 0.8  # a model gains less from each further thread
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def probe_devices() -> list[Device]:
    """Only the current GPU is timed, since touching another would take memory on it."""
    found, memory = [], psutil.virtual_memory().total
    for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
        card = torch.cuda.get_device_properties(index)
        found.append(("cuda", card.name, card.total_memory, "bf16" if card.major >= 8 else "fp32", index))
    if torch.backends.mps.is_available():
        found.append(("mps", "Apple GPU", memory, "fp32", 0))
    precisions = {kind: precision for kind, _, _, precision, _ in found}
    speeds = {kind: _gpu_gflops(kind, precision) for kind, precision in precisions.items()}
    threads = torch.get_num_threads()
    gpus = [
        Device(kind, name, round(size / _GB, 1), precision, threads, speeds[kind], index)
        for kind, name, size, precision, index in found
    ]
    gflops, bf16_slowness = _cpu_speeds()
    precision = cpu_precision(torch.cpu.get_capabilities())
    cpu = Device("cpu", _processor_name(), round(memory / _GB, 1), precision, threads, gflops, 0, bf16_slowness)
    return [*gpus, cpu]


def cpu_precision(features: Mapping[str, Any]) -> str:
    """Without AMX, an Intel processor multiplies bf16 at half the speed of fp32. It's a rule, so that runs repeat."""
    is_faster = features.get("amx_bf16") or (features.get("avx512_bf16") and "AMD" in features["cpu_name"])
    return "bf16" if is_faster else "fp32"


def _processor_name() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()


def _gpu_gflops(kind: str, precision: str) -> float:
    matrix = torch.ones(2048, 2048, device=kind, dtype=torch.bfloat16 if precision == "bf16" else torch.float32)
    timings: list[float] = []
    until = time.perf_counter() + _GPU_SECONDS  # an idle GPU takes a moment to raise its clock
    while len(timings) < 8 or time.perf_counter() < until:
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()  # reading a value waits for the GPU
        timings.append(time.perf_counter() - started)
    return round(2 * len(matrix) ** 3 / min(timings) / 1e9, 1)


def _cpu_speeds() -> tuple[float, float]:
    """GFLOP/s in fp32, and how many times as long training's products take in bf16.

    One thread is timed, by the processor time that it uses. By the clock, other programs would count, and so would
    the first second, in which Linux may keep all the threads on one core at a fifth of their speed.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        gflops = _training_gflops(512, torch.float32)
        # Small, since a processor without bf16 can take fifty times as long.
        bf16_slowness = gflops / _training_gflops(192, torch.bfloat16)
    finally:
        torch.set_num_threads(threads)
    return round(gflops * min(threads, _usable_cores()) ** _THREAD_SCALING, 1), round(bf16_slowness, 2)


def _training_gflops(size: int, dtype: torch.dtype) -> float:
    """Of a linear layer's three products: one forwards and two backwards."""
    matrix = torch.ones(size, size, dtype=dtype)
    speeds = []
    for _ in range(5):  # the best counts: the first loads the kernels, and any may lose its cache to another program
        started, rounds = time.process_time(), 0
        while (seconds := time.process_time() - started) < _CPU_SECONDS:
            for left, right in ((matrix, matrix.T), (matrix, matrix), (matrix.T, matrix)):
                torch.mm(left, right)
            rounds += 1
        speeds.append(rounds * 3 * 2 * size**3 / seconds / 1e9)
    return max(speeds)


def _usable_cores() -> float:
    """A container's quota may be far below the number of cores that it sees."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or no quota
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        return min(cores, quota / period)
    return cores


if __name__ == "__main__":
    print(json.dumps([asdict(device) for device in probe_devices()]))
