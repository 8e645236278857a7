"""Averaged weights (WiSE-FT; Wortsman and others, 2022): a point between the untuned weights and FT's."""

import shutil
from pathlib import Path
from typing import Annotated

from zoe.methods import MethodSettings
from zoe.store.setting import Setting, Swept
from zoe.store.spec import Settings, Share

_ADAPTER = "adapter_model.safetensors"


class AveragedSettings(MethodSettings):
    tuned_share: Annotated[
        Share,
        Setting(
            "Tuned share",
            "How far the averaged weights lie from the untuned ones (0) towards FT's (1).",
            swept=Swept(example=(0.25, 0.5, 0.75), in_words="{:.0%} tuned".format),
            step=0.25,
        ),
    ] = 0.5


def write_average(tuned: Path, settings: Settings, folder: Path) -> None:
    import torch
    from safetensors.torch import load_file, save_file

    from zoe.models.local.loading import load_model, load_tokenizer, save_model

    share = AveragedSettings.of(settings).tuned_share
    if settings.lora:  # an adapter adds B · A to the untuned weights
        shutil.copytree(tuned, folder, dirs_exist_ok=True)
        adapter = load_file(tuned / _ADAPTER)
        scaled = {name: share * weight if ".lora_B." in name else weight for name, weight in adapter.items()}
        save_file(scaled, folder / _ADAPTER, metadata={"format": "pt"})
        return
    model, untuned = (load_model(name, torch.device("cpu"), fast=False) for name in (tuned, str(settings.model)))
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.lerp_(untuned.get_parameter(name), 1 - share)
    save_model(model, load_tokenizer(str(tuned)), folder)
