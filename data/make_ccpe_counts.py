"""Count the words and sentences of CCPE-M's guideline, for the `ccpe` preset. The text itself is not kept.

Run it as `.venv/bin/python data/make_ccpe_counts.py GUIDELINE` after a change to how words or sentences are found.
"""

import json
import sys
from pathlib import Path

from zoe.corpora.guidelines import read_guideline

CREDIT = (
    "Counted on the assistants' instructions of CCPE-M (Radlinski and others, 2019), "
    "as Hansen and Søgaard (2021) print them."
)


def main() -> None:
    counts = vars(read_guideline(sys.argv[1]).counts)
    in_order = {
        name: dict(sorted(value.items())) if isinstance(value, dict) else value for name, value in counts.items()
    }
    target = Path(__file__).parent / "presets" / "ccpe-guideline.json"
    target.write_text(json.dumps({"credit": CREDIT, "counts": in_order}) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
