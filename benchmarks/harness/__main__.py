"""Compare `perturb rotate` with lm-eval, into `benchmarks/results/harness.json`. It needs a quiet machine."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import zoe
from benchmarks.harness.parts import HarnessTrial
from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.models.device import available_devices
from zoe.render.terminal import print_table
from zoe.store import files

PARTS: dict[str, Callable[[HarnessTrial, argparse.Namespace], Row]] = {
    "agreement": lambda trial, chosen: trial.agreement(chosen.agreement_size, batch_size=8),
    "five-shot": lambda trial, chosen: trial.rotations(chosen.five_shot_size, 5, chosen.five_shot_batches),
    "no-shots": lambda trial, chosen: trial.rotations(chosen.no_shots_size, 0, chosen.no_shots_batches),
}
TARGETS = {"agreement": "≥ 99% the same", "five-shot": "≥ 2 times", "no-shots": "≥ 1.3 times"}


def main() -> None:
    chosen = _options()
    results = files.read_json(chosen.output) if chosen.output.exists() else {}
    for name in chosen.parts:
        print(f"Measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(ZOE_HOME=scratch, HF_HUB_DISABLE_PROGRESS_BARS="1", TRANSFORMERS_VERBOSITY="error")
            about = {"model": chosen.model, "corpus": chosen.corpus.name, "device": asdict(available_devices()[-1])}
            trial = HarnessTrial(zoe.load(chosen.corpus), chosen.model, chosen.peers, Path(scratch))
            results[name] = about | PARTS[name](trial, chosen)
        files.write_json(chosen.output, results)
    print_table([_shown(name, results[name]) for name in chosen.parts])


def _options() -> argparse.Namespace:
    arc = Path(os.environ.get("ZOE_DATA_DIR", ""), "arc", "ARC-Challenge-Dev.jsonl")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--corpus", type=Path, default=arc)
    parser.add_argument("--agreement-size", type=int, help="questions; by default all")
    parser.add_argument("--five-shot-size", type=int, default=10, help="questions")
    parser.add_argument("--no-shots-size", type=int, default=20, help="questions")
    parser.add_argument("--five-shot-batches", type=int, nargs="+", default=[1, 2, 4, 8], help="that lm-eval tries")
    parser.add_argument("--no-shots-batches", type=int, nargs="+", default=[1, 4, 8, 16], help="that lm-eval tries")
    parser.add_argument("--peers", type=Path, default=Path(sys.prefix, "harness"), help="the folder with lm-eval")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "results" / "harness.json")
    chosen = parser.parse_args()
    if unknown := set(chosen.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    if not (chosen.peers / "lm_eval").is_dir():
        parser.error(f"lm-eval is not in {chosen.peers}. `make bench-harness` installs it")
    return chosen


def _shown(name: str, result: Row) -> Row:
    return {
        "Part": name,
        "Same choice": f"{result['same_choices']} of {result['prompts']}",
        "Largest difference": f"{result['largest_difference']:.1e}",
        "ZOE": f"{result['zoe']['seconds']:.1f} s",
        "lm-eval": f"{result['lm_eval']['seconds']:.1f} s at batch {result['lm_eval']['batch_size']}",
        "Times as fast": f"{result['speed_up']:.2f}",
        "Target": TARGETS[name],
    }


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"Error: {error}")
