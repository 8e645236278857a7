"""Rules of the source as a whole."""

import ast
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions

import pytest

from tests.builders import ROOT


@pytest.fixture(scope="module")
def modules():
    paths = [*(ROOT / "zoe").rglob("*.py"), *(ROOT / "pages").glob("*.py"), ROOT / "app.py"]
    return [ast.parse(path.read_bytes()) for path in paths]


@pytest.fixture(scope="module")
def from_libraries(modules):
    names = set()
    for node in (node for module in modules for node in ast.walk(module)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {name for name in names if name.split(".")[0] not in {"zoe", *sys.stdlib_module_names}}


def canonical(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_imported_package_is_declared(from_libraries):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(canonical, project["dependencies"] + project["optional-dependencies"]["notebook"]))
    providers, imported = packages_distributions(), {name.split(".")[0] for name in from_libraries}
    assert "torch" in imported
    assert [name for name in imported if declared.isdisjoint(map(canonical, providers.get(name, [name])))] == []


def test_nothing_private_is_imported_from_a_library(from_libraries):
    without_a_public_way = ["openpyxl.worksheet._reader.WorkSheetParser"]  # `stored_cells` says why
    assert [name for name in from_libraries if re.search(r"\._(?!_)", name)] == without_a_public_way


def test_no_two_classes_share_a_name(modules):
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_the_architecture_names_only_what_exists():
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = set(re.findall(r"`([\w/]+(?:/|\.py))`", text))
    folders = [ROOT, ROOT / "tests", ROOT / "zoe", *(ROOT / "zoe").iterdir()]
    assert len(paths) > 30
    assert [path for path in paths if not any((folder / path).exists() for folder in folders)] == []


def test_no_source_names_a_toy():
    assert [path for path in (ROOT / "zoe").rglob("*.py") if re.search(rb"(?i)\btoy", path.read_bytes())] == []


def test_no_text_is_read_or_written_in_the_systems_encoding(modules):
    """On Windows that is not UTF-8."""

    def lacks_an_encoding(call):
        name = getattr(call.func, "attr", getattr(call.func, "id", ""))
        options = {option.arg for option in call.keywords}
        words = [argument.value for argument in call.args if isinstance(argument, ast.Constant)]
        opens_text = name == "open" and not {"r", "w", "a", "rt", "wt", "at"}.isdisjoint(words)
        decodes_output = name in ("run", "Popen", "check_output") and "text" in options
        is_text = opens_text or decodes_output or name in ("read_text", "write_text", "FileHandler")
        return is_text and "encoding" not in options

    calls = (node for module in modules for node in ast.walk(module) if isinstance(node, ast.Call))
    assert [ast.unparse(call) for call in calls if lacks_an_encoding(call)] == []
