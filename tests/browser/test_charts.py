import random
from pathlib import Path

from playwright.sync_api import TimeoutError as TookTooLong

import zoe
from tests.browser.actions import settle
from tests.builders import dialogue, scripted_run, sentences, write, write_table
from tests.comparison.test_comparison import right, shortcut
from zoe.corpora.kept.imports import keep
from zoe.store.library import own_runs

FAULTS = Path(__file__).with_name("chart_faults.js").read_text(encoding="utf-8")
ALL_DRAWN = """least => {
  const places = [...document.querySelectorAll(".stPlotlyChart")].filter((place) => place.checkVisibility());
  const fills = (place) => Math.abs(place.querySelector(".main-svg")?.clientWidth - place.clientWidth) < 2;
  return places.length >= least && places.every((place) => fills(place) && place.querySelector(".cartesianlayer"));
}"""
SCREENS = {1280: "light", 390: "dark"}
LONG_NAMES = [
    "restaurant_reservation.time.reservation",
    "restaurant_reservation.name.restaurant",
    "NUMBER_OF_GUESTS_WANTED",
    "电影院的名称和地点以及放映时间",
    "Показать время сеанса",
    "a <b>b</b> for $5 or $9",
    *(f"label number {number}" for number in range(4)),
]


def check_charts(page, url, least):
    """Plotly redraws a few times as it makes room for texts, so a fault counts only if it stays."""
    page.goto(url)
    for width, theme in SCREENS.items():
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme)
        settle(page)
        page.wait_for_function(ALL_DRAWN, arg=least)
        try:
            page.wait_for_function(f"() => !({FAULTS})().length", polling=200, timeout=20_000)
        except TookTooLong:
            assert page.evaluate(FAULTS) == [], f"{url} at {width} pixels"


def test_the_audits_charts_can_be_read_on_a_phone_and_a_laptop(page, tmp_path):
    rng = random.Random(0)
    dialogues = [
        dialogue(f"d{number}", rng.choices(range(40), k=4), sentences(f"d{number}", 40)) for number in range(60)
    ]
    primes = ["internationalisation", "misunderstanding", *(f"prime{letter * 8}" for letter in "abcdef")]
    files = {
        "long": write(tmp_path / "long.json", {"data": dialogues}),
        "primes": write_table(
            tmp_path / "primes.csv",
            ("prime", "text"),
            *(
                (prime, f"I say {rng.choice([prime, *primes])} {count} times")
                for prime in primes
                for count in range(12)
            ),
        ),
    }
    for name, path in files.items():
        keep(name, zoe.load(path))
    for url, least in (
        ("/?corpus=demo-dialogues", 3),
        ("/lexical?corpus=demo-dialogues", 3),
        ("/collection", 4),
        ("/order?corpus=demo-dialogues", 3),
        ("/artifacts?corpus=demo-nli", 4),
        ("/position?corpus=long", 2),
        ("/guideline", 1),
        ("/priming?corpus=primes", 1),
    ):
        check_charts(page, url, least)
    page.evaluate("Plotly.relayout(document.querySelector('.js-plotly-plot'), {'xaxis.tickangle': 0})")
    assert "overprints" in page.evaluate(FAULTS)[0]


def test_the_runs_charts_can_be_read_on_a_phone_and_a_laptop(page, tiny_model, tmp_path, inline_worker):
    runs = [scripted_run(tiny_model, method, shortcut) for method in ("base", "ft", "reweight")]
    runs += [scripted_run(tiny_model, "zoe", right, alpha=alpha) for alpha in (0.1, 0.11, 0.9)]
    check_charts(page, "/compare?" + "&".join(f"run={run.id}" for run in runs), 8)

    rows = [(f"I like thing {kind} on day {day}", label) for kind, label in enumerate(LONG_NAMES) for day in range(30)]
    zoe.perturb_test(write_table(tmp_path / "labels.csv", ("text", "label"), *rows), word="like")
    test = next(run for run in own_runs() if run.about.kind.startswith("perturb"))
    check_charts(page, f"/perturbations?result={test.about.submission}", 2)
