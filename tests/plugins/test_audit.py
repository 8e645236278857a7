"""An audit from another package appears wherever ZOE's own do."""

import csv
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

import zoe
from tests.builders import ROOT, write_table
from zoe.core import registry

DEFAULT_PAGE = """
from zoe.ui.audits.page import audit_page
from zoe.ui.state import link
from zoe.ui.state.pages import PAGES
link.follow(PAGES["{kind}"])
audit_page("{kind}")
"""
MINIMAL = """
from zoe import Finding
from zoe.audits.entry import AuditEntry
from zoe.audits.entry import AuditOption
from zoe.core.finding import Figure

def audit_bare(corpus, **options):
    {first_line}
    figures = {{"share": Figure(0.01, 0.0, 0.02, 9)}}
    about = dict(kind="bare", status="ok", source=corpus.source, settings={{}}, figures=figures)
    return Finding(**about, verdict="{verdict}", summary=f"It saw {{options}}.")

AUDIT = AuditEntry("Bare", "Is it bare?", audit_bare, "share", {fields})
"""


def reviews(path, rate_of_good):
    draw, rows = random.Random(0), []
    for number in range(1200):
        label = ("good", "bad")[number % 2]
        is_marked = draw.random() < (rate_of_good if label == "good" else 0.1)
        rows.append((f"Review {draw.randrange(10**9)}{'!' if is_marked else '.'}", label))
    return str(write_table(path, ("text", "label"), *rows))


@pytest.fixture
def planted(tmp_path):
    return reviews(tmp_path / "planted.csv", 0.7)


@pytest.fixture
def clean(tmp_path):
    return reviews(tmp_path / "clean.csv", 0.1)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """The least that an audit can be: a function and an entry."""
    site = tmp_path / "site"
    (site / "bare.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(first_line="", verdict="none", fields="", name="bare", version="1.0"):
        (site / "bare.dist-info" / "METADATA").write_text(f"Name: bare\nVersion: {version}\n")
        (site / "bare.dist-info" / "entry_points.txt").write_text(f"[zoe.audits]\n{name} = bare_audit:AUDIT\n")
        module, code = site / "bare_audit.py", MINIMAL.format(first_line=first_line, verdict=verdict, fields=fields)
        if not module.exists() or module.read_text() != code:
            module.write_text(code)
        sys.modules.pop("bare_audit", None)
        registry.look_again()

    yield write
    sys.modules.pop("bare_audit", None)
    registry.look_again()


def opened(app, corpus):
    app.query_params["corpus"] = corpus
    assert not app.run().exception
    return app


def default_page(kind, corpus):
    return opened(AppTest.from_string(DEFAULT_PAGE.format(kind=kind), default_timeout=120), corpus)


def overview(folder, corpus):
    (folder / "pages").symlink_to(ROOT / "pages")
    (folder / "main.py").write_text("from zoe.ui.frame import run_app\nrun_app()\n")
    return opened(AppTest.from_file(folder / "main.py", default_timeout=120), corpus)


def text_of(app):
    return "\n".join(element.proto.body for element in app.get("html"))


def test_it_goes_by_any_column_and_against_an_earlier_corpus(toys, tmp_path, planted, clean):
    with open(planted, encoding="utf-8") as first, open(clean, encoding="utf-8") as second:
        rows = [(*row, name) for name, file in (("A", first), ("B", second)) for row in list(csv.reader(file))[1:]]
    both = write_table(tmp_path / "both.csv", ("text", "label", "annotator"), *dict.fromkeys(rows))
    worst, other = zoe.audit(both, "toy", by="annotator").tables["by"]
    assert (worst["group"], worst["verdict"], worst["is_worse"], other["verdict"]) == ("A", "strong", True, "none")
    assert worst["value"] == pytest.approx(zoe.audit(planted, "toy").figures["mark_gap"].value)
    assert zoe.audit(clean, "toy", against=planted).verdict == "better"


@pytest.mark.slow
def test_it_is_a_command_that_a_planted_bias_trips(toys, call, planted, clean):
    assert "give its label away" in call("audit", "--help").out
    assert "--mark" in call("audit", "toy", "--help").out
    finding = call("audit", "toy", planted, "--json")
    assert (finding["verdict"], finding["advice"], finding["settings"]) == ("strong", "repair", {"mark": "!"})
    assert "the verdict of toy is strong" in call("audit", "toy", planted, "--fail-on", "moderate", code=1).err
    assert "mark_gap" in call("audit", "toy", clean, "--fail-on", "moderate").out
    assert call("audit", "toy", planted, "--mark", "?", "--json")["verdict"] == "none"
    assert "Final marks: strong" in call("audit", "all", planted).out


def test_it_is_in_the_library_and_the_advice(toys, planted, clean):
    assert zoe.audit(planted, "toy", mark=".").settings == {"mark": "."}
    with pytest.raises(zoe.InputError, match="no option 'marks'"):
        zoe.audit(planted, "toy", marks="!")
    advice = zoe.advise(zoe.audit(planted, "all"))
    assert advice.action == "repair" and "Final marks" in " ".join(advice.why)
    advice = zoe.advise(zoe.audit(clean, "all"))
    assert advice.action == "keep" and "final marks" in advice.why[0]
    elsewhere = zoe.audit("demo-qa", "toy")
    assert elsewhere.summary == "Final marks needs labelled texts, and this corpus holds documents with answers."


@pytest.mark.slow
def test_it_is_in_a_notebook_and_the_report(toys, planted, tmp_path, monkeypatch):
    zoe.write_report(tmp_path / "report.html", planted)
    chapter = (tmp_path / "report.html").read_text("utf-8").partition("<h2>Final marks</h2>")[2].partition("<h2>")[0]
    for part in ("strong bias", "Texts that end in the mark", "mark_gap", "zoe-card", "zoe audit toy", "--mark"):
        assert part in chapter

    shown = []
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=True)))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(HTML=str, display=shown.append))
    monkeypatch.setattr("plotly.graph_objects.Figure.show", lambda figure, **_: shown.append(figure.layout.title.text))
    zoe.show(zoe.audit(planted, "toy"))
    assert "strong bias" in shown[0] and shown[1] == "Texts that end in the mark" and "mark_gap" in shown[2]


def test_it_has_a_page_with_its_option_and_its_examples(toys, planted):
    page = default_page("toy", planted)
    assert "strong bias" in text_of(page) and len(page.get("plotly_chart")) == 1
    assert "· bad" in text_of(page)
    assert "· good" in text_of(page.selectbox[-1].set_value("labels:1").run())
    assert page.text_input[0].label == "Mark"
    assert "no bias found" in text_of(page.text_input[0].set_value("?").run())
    assert page.code[0].value.endswith("--mark '?'")


def test_it_has_a_card_and_a_link_in_the_sidebar(toys, planted, tmp_path):
    app = overview(tmp_path, planted)
    assert "Final marks: strong bias" in text_of(app)
    assert any("mark gap" in chart.proto.spec for chart in app.get("plotly_chart"))
    links = {link.proto.label: link.proto.page for link in app.get("page_link")}
    assert links["Final marks"] == "toy"
    assert list(links).index("Guideline check") < list(links).index("Final marks") < list(links).index("Perturbations")


@pytest.mark.slow
def test_a_function_and_an_entry_are_enough(install, call, tmp_path):
    install()
    assert call("audit", "bare", "demo-qa", "--json")["advice"] == "keep"
    assert "0.010 (0.000 to 0.020)" in text_of(default_page("bare", "demo-qa"))
    call("report", "demo-qa", "-o", tmp_path / "report.html")
    assert "<h2>Bare</h2>" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_options_are_checked_alike_everywhere(install, call):
    options = 'AuditOption("top", "N", int, default=5), AuditOption("side", "Side", choices=("left", "right"))'
    install(fields=f'options=({options}, AuditOption("loud", "Loud", bool), AuditOption("tags", "A tag", list))')
    assert zoe.audit("demo-qa", "bare").summary == "It saw {'top': 5}."
    given = call("audit", "bare", "demo-qa", "--top", "0", "--loud", "--tags", "a", "--json")
    assert given == zoe.audit("demo-qa", "bare", top=0, loud=True, tags="a").to_dict()
    assert given["settings"] == {"top": 0, "side": None, "loud": True, "tags": ["a"]}
    assert "Choose from: left, right" in call("audit", "bare", "demo-qa", "--side", "up", code=2).err
    page = default_page("bare", "demo-qa")
    assert "The top must be a whole number" in text_of(page.text_input[0].set_value("1.5").run())


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "cause"), [({"first_line": "1 / 0"}, "ZeroDivision"), ({"verdict": "bad"}, "Type")])
def test_a_crash_is_one_message_and_no_all_clear(install, call, clean, tmp_path, fault, cause):
    install(**fault)
    (line,) = call("audit", "bare", clean, "--fail-on", "strong", code=3).err.splitlines()
    assert line.startswith(f"Error: The bare audit failed with {cause}Error")
    assert "Bare: failed" in call("audit", "all", clean, "--fail-on", "strong", code=3).out
    assert zoe.advise(zoe.audit(clean, "all")).action is None
    assert f"The audit failed with {cause}Error" in text_of(default_page("bare", clean))
    assert "Bare: failed" in text_of(overview(tmp_path, clean))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"first_line": "no Python at all"}, "The plug-in 'bare' of zoe.audits can't be loaded: SyntaxError"),
        ({"fields": "needs=__import__('sys').exit()"}, "can't be loaded: SystemExit"),
        ({"fields": 'options=(AuditOption("min-size", "N"),)'}, "can't be 'min-size'"),
        ({"name": "position"}, "that name is ZOE's"),
        ({"name": "all"}, "that name is ZOE's"),
        ({"fields": 'options=(AuditOption("split", "A split"),)'}, "declares the option --split"),
    ],
)
def test_a_plug_in_that_cannot_be_used_is_one_message(install, call, fault, message):
    install(**fault)
    for arguments in (["--help"], ["audit", "all", "demo-qa"]):
        (line,) = call(*arguments, code=2).err.splitlines()
        assert message in line


@pytest.mark.parametrize("fault", [{"first_line": "no Python at all"}, {"name": "train"}, {"fields": 'view="gone:It"'}])
def test_the_app_says_so_too_and_gives_no_advice(install, clean, tmp_path, fault):
    install(**fault)
    said = text_of(overview(tmp_path, clean))
    assert said.count('role="alert"') == 1 and "keep the data" not in said


def test_a_plug_ins_finding_is_never_taken_from_an_earlier_call(install, capsys):
    for change in ({}, {}, {"verdict": "strong"}):
        install(first_line="print('ran')", **change)
        assert zoe.audit("demo-qa", "bare").verdict == change.get("verdict", "none")
        assert capsys.readouterr().out == "ran\n"


ODD = "return Finding(**dict(dict(kind='bare', source=corpus.source, settings={{}}, {}), {}))"
FINE = "status='ok', verdict='none', summary='Fine.', figures={'share': Figure(0.01, 0.0, 0.02, 900)}"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ("", 0),
        ("figures={}", 2),
        ("figures={'share': Figure(0.2, -0.1, 0.6, 12)}", 2),
        ("figures={'share': Figure(*[float('nan')] * 3)}", 2),
        ("figures={'share': 0.5}", 3),
        ("verdict=None, status='too_little_data', summary=''", 3),
        ("verdict=None, status='failed'", 2),
        ("verdict=None, status='error'", 3),
        ("tables={'affected': [{'examples': []}]}", 3),
        ("warnings=__import__('sys').exit()", 3),
    ],
)
def test_an_odd_finding_passes_no_gate(install, call, change, code):
    install(first_line=ODD.format(FINE, change))
    assert "Traceback" not in call("audit", "bare", "demo-qa", "--fail-on", "moderate", code=code).err


def test_two_plug_ins_may_not_share_a_name(toys, install, call):
    install(name="toy")
    assert "Two plug-ins add 'toy'" in call("audit", "all", "demo-qa", code=2).err


@pytest.mark.slow
def test_listing_loads_no_audit_and_advice_loads_no_plotly():
    code = """
import sys
from zoe.audits import AUDITS
assert list(AUDITS) and not {"numpy", "plotly", "zoe.corpora", "zoe.audits.view"} & sys.modules.keys()
import zoe
zoe.advise(zoe.audit("demo-qa", "all"))
assert not {"plotly", "torch", "pandas", "sklearn"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
