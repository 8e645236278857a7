"""What was asked for when training runs were launched, read back from their specifications."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from zoe.corpora.corpus import Corpus
from zoe.corpora.loading import NO_HINTS, load_corpus
from zoe.corpora.reading import Hints, typed_separator
from zoe.experiments.servers import SERVER_SETTINGS
from zoe.experiments.train.plan import Plan, plan_training
from zoe.methods import DEFAULT_METHODS, method_entry, require_installed, training_settings
from zoe.store.setting import Setting
from zoe.store.spec import RunSpec, Settings


@dataclass(frozen=True)
class CorpusChoice:
    """A corpus, and how it was read."""

    reference: str
    split: str | None = None
    hints: Hints = NO_HINTS

    @property
    def has_options(self) -> bool:
        return self != CorpusChoice(self.reference)

    @property
    def options_in_words(self) -> str:
        hints = self.hints
        named = {
            **{role: column or "no column" for role, column in hints.columns.items()},
            "assistant": ", ".join(hints.assistants),
            "separator": hints.separator and repr(hints.separator),
            "encoding": hints.encoding,
            "header row": "none" if hints.no_header else hints.header_row,
            "split": self.split,
        }
        return "; ".join(f"{name} = {value}" for name, value in named.items() if value)

    def open(self) -> Corpus:
        return load_corpus(self.reference, split=self.split, hints=self.hints)


@dataclass(frozen=True)
class Launch:
    corpus: CorpusChoice
    methods: list[str]
    settings: dict[str, Any]  # all of them: a list for each that can be swept, and None or [] for a default


def launch_of(specs: Sequence[RunSpec]) -> Launch:
    """`specs` are one submission's, in their order."""
    methods = list(dict.fromkeys(spec.method for spec in specs))
    for method in methods:
        require_installed(method)
    options, settings = _options_of(specs[0].command), {}
    for name, setting in training_settings().items():
        values = _asked(setting, specs, options)
        settings[name] = values if setting.swept else next(iter(values), None)
    return Launch(_corpus_choice(specs[0].corpus, options), methods, settings)


def _asked(setting: Setting, specs: Sequence[RunSpec], options: dict[str, list[str]]) -> list[Any]:
    """A specification holds what a default came to, and a size that has lost its overlong examples would draw others.

    So the command, where there is one, says whether a number was given, and which count.
    """
    name = setting.name
    if options and setting.default_in_words and setting.kind in (int, float):
        if name not in options:
            return []
        if setting.kind is int:
            return [int(float(count)) for count in options[name]]
    using = [spec for spec in specs if method_entry(spec.method).depends_on(name)] or specs
    if name in SERVER_SETTINGS:
        using = [spec for spec in specs if spec.settings.base_url] or specs
    values = dict.fromkeys(getattr(spec.settings, name, setting.default) for spec in using)
    return [setting.none_as if value is None else value for value in values if value is not None or setting.none_as]


def _options_of(command: Sequence[str]) -> dict[str, list[str]]:
    """Of a stored `train` command. Runs that another command queued have none."""
    bare = {"no_header", *(name for setting in training_settings().values() for name in setting.switches)}
    options: dict[str, list[str]] = defaultdict(list)
    arguments = iter(command[2:] if command[:1] == ("train",) else ())
    for flag in arguments:
        name = flag.removeprefix("--").replace("-", "_")
        options[name].append("" if name in bare else next(arguments, ""))
    return dict(options)


def _corpus_choice(reference: str, options: dict[str, list[str]]) -> CorpusChoice:
    last = {name: values[-1] for name, values in options.items()}
    hints = Hints(
        dict(pair.split("=", 1) for pair in options.get("column", ())),
        tuple(options.get("assistant", ())),
        typed_separator(last.get("separator")),
        encoding=last.get("encoding"),
        no_header="no_header" in options,
        header_row=int(last["header_row"]) if "header_row" in last else None,
    )
    return CorpusChoice(reference, last.get("split"), hints)


# The quick demo, whose results also ship as the example runs.
DEMO_CORPUS = "demo-facts"
DEMO_SETTINGS = Settings(model="google/flan-t5-small", train_size=96, dev_size=24, epochs=1, lr=3e-4, max_new_tokens=16)


def plan_demo() -> Plan:
    return plan_training(load_corpus(DEMO_CORPUS), DEFAULT_METHODS, DEMO_SETTINGS)
