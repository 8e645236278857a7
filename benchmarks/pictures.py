"""Take the README's pictures, from the synthetic corpora and the example runs: `python -m benchmarks.pictures`."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.walk.scene import serving
from benchmarks.walk.tab import chromium

_DOCS = Path(__file__).parents[1] / "docs"
_PICTURES = {"overview": ("/?corpus=demo-dialogues", 900), "compare": ("/compare?corpus=demo-facts", 830)}


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, ZOE_HOME=home, STREAMLIT_SERVER_HEADLESS="true"),
        serving(Path(home), Path(home, "server.log")) as url,
        chromium() as browser,
    ):
        for name, (address, height) in _PICTURES.items():
            page = browser.new_page(viewport={"width": 1280, "height": height}, color_scheme="light")
            page.set_default_timeout(180_000)
            page.goto(url + address)
            page.wait_for_selector(".js-plotly-plot .main-svg")
            page.wait_for_selector("[data-test-script-state=notRunning]")
            page.wait_for_timeout(2000)  # for the charts to take their size
            page.screenshot(path=_DOCS / f"{name}.png")


if __name__ == "__main__":
    main()
