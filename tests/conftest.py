import gc
import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from zoe.cli import main
from zoe.core.errors import InputError
from zoe.execute import execute
from zoe.jobs import queue
from zoe.models.device import available_devices
from zoe.store.library import own_runs
from zoe.store.run import ACTIVE
from zoe.text.tagging import has_tagger

# One thread here and in every child: tiny models gain nothing from more, and sums then round alike.
os.environ["OMP_NUM_THREADS"] = "1"
# The few tests that ask for more threads would otherwise spin while another test has the core.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
DATA_DIR = Path(os.environ["ZOE_DATA_DIR"]).resolve() if os.environ.get("ZOE_DATA_DIR") else None
SLOW_FIXTURES = {"browser", "corpora", "flan_small", "inline_worker"}
SLOW_PINS = {"test_pages.py", "test_resume.py", "test_run_findings.py"}  # named here, since a pin is never edited

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The libraries that load now stay to the end, so the garbage collector need never go through them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(config, items):
    if config.option.markexpr != "publishers":  # left out, not skipped, since CI allows no skips
        unwanted = [item for item in items if item.get_closest_marker("publishers")]
        config.hook.pytest_deselected(items=unwanted)
        items[:] = [item for item in items if not item.get_closest_marker("publishers")]
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()  # these may name a fixture
        if SLOW_FIXTURES.intersection([*item.fixturenames, *(name for name in parameters if isinstance(name, str))]):
            item.add_marker("slow")
        if item.path.parent.name == "released" and item.path.name in SLOW_PINS:
            item.add_marker("slow")
    # Idle processes take tests from the end of another's list, so they finish together if the long ones lead.
    items.sort(key=lambda item: (not item.get_closest_marker("longest"), "browser" not in item.fixturenames))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("ZOE_NO_SKIPS") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"ZOE_NO_SKIPS is set, and this test skipped: {report.longrepr}"
    return report


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time when they were made, and parallel workers must give each test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def probed_cache(tmp_path_factory):
    """The device probe takes seconds, so every test's home gets a copy of its answer."""
    folder = tmp_path_factory.mktemp("probed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZOE_HOME", str(folder))
        available_devices()
    return folder / "cache"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, probed_cache):
    folder = tmp_path / "home"
    shutil.copytree(probed_cache, folder / "cache")
    monkeypatch.setenv("ZOE_HOME", str(folder))
    for name in ("ZOE_DATA_DIR", "OPENAI_API_KEY", "OPENAI_BASE_URL", "ZOE_SERVERS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("zoe.store.access._serves_pages", False)  # which any page of an earlier test has set
    monkeypatch.setattr("zoe.models.served.access._typed", set())
    yield folder
    for run in reversed(own_runs()):
        if run.state in ACTIVE:
            with suppress(InputError):  # it may have finished just now
                queue.cancel(run)


@pytest.fixture
def corpora(monkeypatch):
    if DATA_DIR is None or not DATA_DIR.is_dir():
        pytest.skip("needs the real corpora: set ZOE_DATA_DIR to their folder")
    monkeypatch.setenv("ZOE_DATA_DIR", str(DATA_DIR))
    return DATA_DIR


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from benchmarks.tiny_model import build_tiny_model

    return str(build_tiny_model(tmp_path_factory.mktemp("tiny-t5")))


@pytest.fixture(scope="session")
def tiny_chat(tiny_model, tmp_path_factory):
    """A random Llama whose pad token is its end token."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    from zoe.models.local.loading import load_tokenizer

    folder, tokenizer = tmp_path_factory.mktemp("tiny-chat"), load_tokenizer(tiny_model)
    tokenizer.add_special_tokens(
        {"additional_special_tokens": ["<system>", "<user>", "<assistant>"], "pad_token": "</s>"}
    )
    tokenizer.chat_template = (
        "{% for message in messages %}<{{ message.role }}>{% generation %}{{ message.content }}{% endgeneration %}</s>"
        "{% endfor %}{% if add_generation_prompt %}<assistant>{% endif %}"
    )
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(tokenizer), eos_token_id=1, initializer_range=0.2, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def tiny_encoder(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    from tests.builders import NOUNS, OTHER_VERBS

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "i", "we", "like", "the", *NOUNS, *OTHER_VERBS]
    folder = tmp_path / "encoder"
    BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def flan_small():
    from huggingface_hub import snapshot_download

    try:
        snapshot_download("google/flan-t5-small", allow_patterns=["*.json", "*.safetensors", "spiece.model"])
    except OSError:
        pytest.skip("needs google/flan-t5-small, which could not be downloaded")
    return "google/flan-t5-small"


@pytest.fixture
def no_worker(monkeypatch):
    """Queued runs stay queued."""
    monkeypatch.setattr("zoe.jobs.worker.wake", lambda: None)


@pytest.fixture
def call(monkeypatch, capsys):
    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["zoe", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        printed = capsys.readouterr()
        assert exit_.value.code == code, printed.err
        return json.loads(printed.out) if "--json" in arguments and not code else printed

    return run


@pytest.fixture
def tagger():
    if not has_tagger():
        pytest.skip("needs spaCy's tagger: run `zoe tagger`")


@pytest.fixture
def no_tagger(monkeypatch):
    monkeypatch.setattr("zoe.text.tagging.TAGGER", "en_missing_web_sm")


@pytest.fixture
def inline_worker(monkeypatch):
    """Queued runs execute in this process, which has its libraries loaded already."""

    def work():
        for run in own_runs():
            execute(run, only_if_queued=True)

    monkeypatch.setattr("zoe.jobs.worker.wake", work)
