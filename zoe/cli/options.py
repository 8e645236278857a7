"""Arguments that several commands take."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass
from functools import update_wrapper
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from zoe.core.errors import InputError
from zoe.corpora.corpus import Corpus
from zoe.corpora.loading import load_corpus
from zoe.corpora.mapping.column_names import IGNORE, ROLES
from zoe.corpora.reading import Hints, typed_separator
from zoe.store.setting import Setting

try:
    _ROLES = ", ".join(ROLES)
except InputError:  # a broken plug-in, which `main` explains once the roles are needed
    _ROLES = "unknown"

CorpusArgument = Annotated[
    str, typer.Argument(metavar="CORPUS", help="A name that `zoe data list` shows, a path, or hf:ID.")
]
RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's id, a unique start or end of it, or its folder.")
]
SplitOption = Annotated[str | None, typer.Option(help="Read only this split, such as train, dev or test.")]
OutputOption = Annotated[
    Path,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        help="With the corpus's own ending, or a folder for a folder, the layout stays. Another ending converts it.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help=f"A table's column for a role; repeat it. Roles: {_ROLES}. "
        f"{IGNORE}=NAME leaves out a column that no model sees.",
    ),
]
NameOption = Annotated[str | None, typer.Option(help="A name for the runs.")]
DetachOption = Annotated[bool, typer.Option("--detach", help="Queue the runs and return.")]
GuidelineOption = Annotated[str | None, typer.Option(metavar="FILE", help="The guideline: text, Markdown or docx.")]
EncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The file's encoding, such as cp1250. Default: detected.")
]


@dataclass(frozen=True)
class CorpusOptions:
    """How to read a corpus."""

    encoding: EncodingOption = None
    no_header: Annotated[
        bool, typer.Option("--no-header", help="The first row is a record. Columns are named 1, 2, 3 and so on.")
    ] = False
    header_row: Annotated[
        int | None, typer.Option(metavar="N", help="The row with the column names, from 1. Default: detected.")
    ] = None
    columns: ColumnOption = None
    assistant: Annotated[
        list[str] | None, typer.Option(help="A speaker who is an assistant, where names don't say; repeat it.")
    ] = None
    separator: Annotated[
        str | None, typer.Option(help=r"What stands between passages in one text; \n is a line break.")
    ] = None

    @property
    def hints(self) -> Hints:
        named = pairs_of(self.columns, "--column", "ROLE=NAME, such as text=Review")
        ignored = [pair.partition("=")[2] for pair in self.columns or () if pair.startswith(f"{IGNORE}=")]
        if ignored:
            named[IGNORE] = ",".join(ignored)
        return Hints(
            columns={role.strip().lower(): name for role, name in named.items()},
            assistants=tuple(self.assistant or ()),
            separator=typed_separator(self.separator),
            encoding=self.encoding,
            no_header=self.no_header,
            header_row=self.header_row,
        )

    def open(self, corpus: str, split: str | None = None) -> Corpus:
        return load_corpus(corpus, split=split, hints=self.hints)


def pairs_of(typed: list[str] | None, option: str, form: str) -> dict[str, str]:
    if odd := [pair for pair in typed or () if "=" not in pair]:
        raise InputError(f"{option} takes {form}, and got '{odd[0]}'.")
    return dict(pair.split("=", 1) for pair in typed or ())


def words_in(typed: list[str] | None) -> list[str]:
    """An option that is repeated, or lists its words with commas."""
    return [word for listed in typed or () for word in listed.split(",") if word.strip()]


@dataclass(frozen=True)
class SettingFlags:
    """A flag for each setting, as `given: Annotated[dict[str, Any], SettingFlags(declared(Kind).values)]`.

    The command receives the values by name: a list for a swept setting, and nothing where a plan has the default.
    """

    settings: Callable[[], Iterable[Setting]]  # called when a command line is read, since plug-ins add to them

    def parameters(self) -> list[Parameter]:
        return [flag for setting in self.settings() if setting.has_flag for flag in _flags_of(setting)]

    def take(self, typed: dict[str, Any]) -> dict[str, Any]:
        given = {}
        for setting in self.settings():
            if setting.has_flag and setting.switches:
                asked = [value for name, value in setting.switches.items() if typed[name]]
                if asked:
                    given[setting.name] = asked if setting.swept else asked[0]
            elif setting.has_flag and typed[setting.name] is not None:
                given[setting.name] = typed[setting.name]
        return given


def _flags_of(setting: Setting) -> list[Parameter]:
    about = [setting.help or f"{setting.label}."]
    if setting.needs:
        about.append(f"It needs {_flag(setting.needs)}.")
    if setting.switches:
        change = next(name for name, value in setting.switches.items() if value != setting.default)
        both_ways = f"Beside {_flag(change)}: a run each way."
        return [
            _parameter(name, bool, False, _flag(name), help=" ".join(about) if name == change else both_ways)
            for name in setting.switches
        ]
    kind, default = setting.kind, setting.default
    if setting.literals and not all(literal in setting.help for literal in setting.literals):
        about.append(f"One of: {', '.join(setting.literals)}.")
    if setting.swept:
        about.append("Repeat it for a sweep.")
        kind = list[kind]  # type: ignore[valid-type]
    if setting.swept or setting.default_in_words or setting.none_as:
        usual, default = setting.default_in_words or setting.none_as or default, None
        if usual is not None:
            about.append(f"Default: {usual}.")
    return [_parameter(setting.name, kind | None, default, help=" ".join(about), metavar=setting.metavar)]


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parameter(name: str, kind: Any, default: Any, *spellings: str, **look: Any) -> Parameter:
    annotation = Annotated[kind, typer.Option(*spellings, **look)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


@dataclass(frozen=True)
class _FieldFlags:
    """A flag for each field of a dataclass."""

    kind: Any

    def parameters(self) -> list[Parameter]:
        return [
            Parameter(option.name, Parameter.KEYWORD_ONLY, default=option.default, annotation=option.type)
            for option in fields(self.kind)
        ]

    def take(self, typed: dict[str, Any]) -> Any:
        return self.kind(**{option.name: typed[option.name] for option in fields(self.kind)})


class _Flattened:
    """An object and not a function, so that its signature is made when Typer asks for it, and not at import."""

    def __init__(self, command: Callable[..., None]) -> None:
        update_wrapper(self, command, assigned=("__module__", "__name__", "__doc__"), updated=())
        self._command, self._declared = command, signature(command)
        self._groups: dict[str, SettingFlags | _FieldFlags] = {}
        self._plain = []
        for name, parameter in self._declared.parameters.items():
            marks = [mark for mark in get_args(parameter.annotation) if isinstance(mark, SettingFlags)]
            if marks or is_dataclass(parameter.annotation):
                self._groups[name] = marks[0] if marks else _FieldFlags(parameter.annotation)
            else:
                self._plain.append(parameter)

    @property
    def __signature__(self) -> Signature:
        parameters = {parameter.name: parameter for parameter in self._plain}
        for flag in (flag for group in self._groups.values() for flag in group.parameters()):
            if parameters.setdefault(flag.name, flag) is not flag:
                raise InputError(f"A setting is called '{flag.name}', but {_flag(flag.name)} is taken. Rename it.")
        return self._declared.replace(parameters=list(parameters.values()))

    @property
    def __annotations__(self) -> dict[str, Any]:  # type: ignore[override]
        return {name: parameter.annotation for name, parameter in self.__signature__.parameters.items()}

    def __call__(self, **typed: Any) -> None:
        plain = {parameter.name: typed[parameter.name] for parameter in self._plain}
        self._command(**plain, **{name: group.take(typed) for name, group in self._groups.items()})


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees each field of a dataclass parameter, and each setting of `SettingFlags`, as an option."""
    return _Flattened(command)
