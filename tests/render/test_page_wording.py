"""No message reaches a page with a flag or a command in it."""

import ast
import re

import pytest
from streamlit.testing.v1 import AppTest

import zoe
from tests.builders import ROOT, write_table
from zoe.models.classifiers import _matched
from zoe.render.html import callout
from zoe.render.page_wording import PHRASES, for_a_page
from zoe.render.views import verdict_callout
from zoe.store.spec import Settings, parse_as

FOR_A_TERMINAL = re.compile(r"(?<![\w-])(?<!{ )--[a-z]|(?<![\w.])zoe [a-z]|(?<!\S)-o\b|python -m|pip install")
NOT_ON_A_PAGE = {
    "zoe/execute.py": "a program of its own",
    "zoe/models/gpu_trouble.py": "no page can install PyTorch, so the page shows the command",
    "zoe/render/page_wording.py": "the table itself",
    "zoe/store/access.py": "the app is refused, and has to be started again",
    "zoe/ui/server/gate.py": "the same",
    "zoe/ui/server/hosts.py": "the same",
}
NEVER_SHOWN = (
    "There is no file 'X'. --prompt takes",  # pages take a prompt as text
    "--order takes",  # pages give orders as lists
    "The queue takes only runs in",  # pages offer no others
    "--label 'X=X'",  # the parts of one message, which is tested whole
    "The labels don't match",
)


def texts_in(path):
    """Every string with a space in it, other than docstrings. An X stands for each field."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    skipped = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    skipped |= {part for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in ast.walk(tree):
        if node in skipped or not isinstance(node, ast.JoinedStr | ast.Constant):
            continue
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(str(part.value) if isinstance(part, ast.Constant) else "X" for part in parts)
        if " " in text and not text.startswith("<"):
            yield text


def messages():
    for path in [*(ROOT / "zoe").rglob("*.py"), *(ROOT / "pages").glob("*.py")]:
        name = path.relative_to(ROOT).as_posix()
        if name not in NOT_ON_A_PAGE and not name.startswith("zoe/cli/"):
            yield from ((name, text) for text in texts_in(path) if not text.startswith(NEVER_SHOWN))


@pytest.mark.slow
def test_every_message_has_a_wording_for_pages():
    """If this fails, add the phrase to `zoe/render/page_wording.py`."""
    with_flags = [(name, text) for name, text in messages() if FOR_A_TERMINAL.search(text)]
    assert len(with_flags) > 20
    shown = [(name, for_a_page(text.replace("--column X=", "--column turn="))) for name, text in with_flags]
    assert [(name, text) for name, text in shown if FOR_A_TERMINAL.search(text)] == []


def test_every_control_that_is_named_is_on_a_page():
    files = [*(ROOT / "zoe" / "ui").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    files += (ROOT / "zoe" / "corpora" / "shapes").rglob("__init__.py")  # a shape declares its form's boxes
    files += (ROOT / "zoe" / "audits").glob("*/__init__.py")  # and an audit its options
    labels = "\n".join(path.read_text(encoding="utf-8") for path in files)
    named = {name for wording in PHRASES.values() for name in re.findall("“(.+?)”", wording)}
    assert [name for name in named - {"any"} if name not in labels] == []


@pytest.mark.parametrize("outputs", [["POSITIVE", "NEGATIVE"], ["good"]])
def test_labels_that_do_not_match_name_the_forms_controls(outputs):
    with pytest.raises(zoe.InputError, match="--fine-tune") as refusal:
        _matched("model", outputs, ["good", "bad"], {})
    assert "“Fine-tune trained classifiers too”" in callout(str(refusal.value))
    assert not FOR_A_TERMINAL.search(for_a_page(str(refusal.value)))


def test_the_terminal_keeps_the_flag_and_a_page_keeps_the_persons_text(tmp_path):
    path = write_table(tmp_path / "ls --all `x`.csv", ("text",), *[(f"Text {number}.",) for number in range(9)])
    finding = zoe.audit(path, "artifacts")
    assert "--column label=NAME" in finding.summary
    shown = verdict_callout(finding, "It")
    assert "--column" not in shown and "as the Label" in shown and "ls --all `x`" in shown
    assert for_a_page(r"Give the phrases that are to replace '--pos \1', with --with.").startswith(
        r"Give the phrases that are to replace '--pos \1', under Test phrases"
    )


def test_a_refused_setting_is_named_as_its_field_is():
    with pytest.raises(zoe.InputError) as refusal:
        parse_as(Settings, {"max_input_tokens": -1})
    assert for_a_page(str(refusal.value)).startswith("The input limit can't be -1")


def page_without_a_tagger():
    from zoe.text.tagging import HOW_TO_GET
    from zoe.ui.sidebar import offer_tagger
    from zoe.ui.widgets.text import notes

    notes([HOW_TO_GET])
    offer_tagger()


def test_a_page_offers_the_tagger_that_it_asks_for(no_tagger, monkeypatch):
    page = AppTest.from_function(page_without_a_tagger, default_timeout=120).run()
    assert "Press “Get the tagger”" in page.get("html")[0].proto.body

    monkeypatch.setattr("zoe.text.get_tagger._succeeds", lambda command: False)
    refusal = page.button[0].click().run().get("html")[1].proto.body
    assert "could not be fetched" in refusal and "python -m" not in refusal

    def install(command):
        monkeypatch.setattr("zoe.text.tagging.TAGGER", "json")  # any module that is there
        return True

    monkeypatch.setattr("zoe.text.get_tagger._succeeds", install)
    assert not page.button[0].click().run().button
