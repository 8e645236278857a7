"""Print each ratio with its spread, and keep it in `benchmarks/results/speed.json`. It needs a quiet machine."""

import argparse
import os
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from benchmarks.speed import audits, chats, clicks, groups, models, prompted, served
from zoe.core.errors import InputError
from zoe.models.device import available_devices
from zoe.render.terminal import print_table
from zoe.store import files

PARTS = {
    "training": models.training,
    "lora": models.lora,
    "generation": models.generation,
    "move": models.move,
    "comparison": models.comparison,
    "audit": audits.lead_position,
    "scale": audits.scale,
    "chats": chats.chats,
    "prompted": prompted.prompted,
    "groups": groups.groups,
    "clicks": clicks.clicks,
    "served": served.served,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=3, help="repeats; the steps and examples grow with it")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    target = Path(__file__).parents[1] / "results" / "speed.json"
    results = files.read_json(target) if target.exists() else {}
    for name in arguments.parts or PARTS:
        print(f"Measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(ZOE_HOME=scratch, HF_HUB_DISABLE_PROGRESS_BARS="1", TRANSFORMERS_VERBOSITY="error")
            device = asdict(available_devices()[-1])
            rows = PARTS[name](Path(scratch), arguments.rounds)
        results[name] = {"device": device, "rounds": arguments.rounds, "rows": rows}
        files.write_json(target, results)
        print_table(
            [
                {
                    "Work": row["work"],
                    "Ratio": f"{row['ratio']:.2f}",
                    "Spread": f"{row['least']:.2f} to {row['most']:.2f}",
                    "Target": row["target"],
                    "Measured": f"{row['above']:.3g} / {row['below']:.3g} {row['unit']}",
                }
                for row in rows
            ]
        )


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"Error: {error}")
