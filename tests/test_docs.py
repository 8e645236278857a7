"""Blocks marked `sh` or `python` are run. The other commands need the reader's own files, so they are only parsed."""

import re
import shlex

import pytest
from typer.main import get_command

from tests.builders import ROOT, write_table
from zoe.cli import cli
from zoe.store.library import own_runs

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = ["--train-size=8", "--dev-size=2", "--test-size=4", "--max-new-tokens=4"]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(block):
    return [shlex.split(line, comments=True)[1:] for line in re.findall(r"^(?:\w+=\S+ )?(zoe .*)", block, re.MULTILINE)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_work(page, call, tiny_model, tagger, inline_worker, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "answers.csv", ("id", "prediction"), ("test-0", "An answer."))
    for language, block in blocks(page):
        if language == "python":
            exec("import zoe\n" + block, {})
        for arguments in commands(block):
            if language != "sh":
                command, rest = get_command(cli), list(arguments)
                while hasattr(command, "commands"):
                    command = command.commands[rest.pop(0)]
                command.make_parser(command.context_class(command)).parse_args(rest)
                continue
            arguments = [own_runs()[-1].about.submission if one == "SUBMISSION" else one for one in arguments]
            extra = ["--model", tiny_model, *SMALL] * (arguments[0] == "train")
            call(*arguments, *extra, code=int("--fail-if" in arguments))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
