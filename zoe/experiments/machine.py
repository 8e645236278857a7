"""Set up the device for a run that needs torch, and record what it ran on."""

import logging
import os
import platform
from dataclasses import asdict
from importlib.metadata import version

import transformers
from accelerate import Accelerator

from zoe.errors import RunError
from zoe.models.device import Device, choose_device
from zoe.models.files import read_revision
from zoe.models.probe import probe_devices
from zoe.store.run import Run
from zoe.version import VERSION

_PACKAGES = ("torch", "transformers", "accelerate", "tokenizers", "ctranslate2")

log = logging.getLogger(__name__)


def start_device(run: Run, wanted: str, model: str | None) -> tuple[Device, Accelerator]:
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise RunError("A run uses one process. Start it without a distributed launcher.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = choose_device(wanted, probe_devices())
    accelerator = Accelerator(cpu=device.kind == "cpu", mixed_precision="bf16" if device.precision == "bf16" else "no")
    log.info("Loading %s on %s", model or "the model", device)
    run.write_note(
        "environment",
        {
            "device": asdict(device),
            "system": f"{platform.system()} {platform.machine()}",
            "model_revision": model and read_revision(model),
            "versions": {
                "zoe": VERSION,
                "python": platform.python_version(),
                **{package: version(package) for package in _PACKAGES},
            },
        },
    )
    return device, accelerator
