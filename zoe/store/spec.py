"""A run's specification: everything that decides its result."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)
from pydantic_core import PydanticCustomError

from zoe.core.errors import InputError
from zoe.core.finding import Source
from zoe.core.registry import resolve
from zoe.store.setting import Setting, Swept

# Format 2 adds fields to records and specifications, so format 1 opens as it is. But in format 1, a passage's unit
# includes its slot's label. Format 3 adds `RunSpec.corpus`, and format 4 its candidates and the moved copies.
# In format 5 a record may hold the person's chat, which a model gets where the settings have no prompt.
# Format 6 adds `RunSpec.patterns`, and the fields of questions and instructions to records.
# Format 7 adds the settings of a served model.
RUN_FORMAT = 7

Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0)]
Precision = Literal["auto", "fp32", "bf16"]
Share = Annotated[float, Field(ge=0, le=1)]


def _device_name(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise PydanticCustomError("device", "Input should be auto, cpu, mps, cuda, or one GPU such as cuda:1")
    return name


DeviceName = Annotated[str, AfterValidator(_device_name)]
F = TypeVar("F", bound="Frozen")


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


_training = partial(Setting, group="Training")
_examples = partial(Setting, group="Examples")
_served = partial(Setting, group="Served model", belongs_to="machine")
_machine = partial(Setting, group="Machine", belongs_to="machine")


class Settings(Frozen):
    """What a person may choose. None means a default that depends on the corpus or the machine.

    A stored specification holds the values that those defaults came to. The settings that methods declare stand
    beside these as extra fields: those of ZOE's own methods always, and a plug-in's where they are given.
    """

    model_config = ConfigDict(extra="allow")

    task: Annotated[str, Setting("Task", default_in_words="the corpus's own")] = "cqa"
    prompt: Annotated[
        str | None,
        Setting(
            "Prompt",
            "A prompt of your own, with {document} and the task's fields. It replaces a chat's messages.",
            belongs_to="task",
        ),
    ] = None
    metric: Annotated[str | None, Setting("Metric", "Such as rouge_l_paper.", "the task's own", belongs_to="task")] = (
        None
    )
    model: Annotated[
        str | None,
        Setting(
            "Model",
            "The Hugging Face name or folder of a model or a LoRA adapter.",
            "a FlanT5 that suits",
            belongs_to="machine",
        ),
    ] = None
    train_on: Annotated[
        Literal["biased", "all"] | None,
        Setting(
            "Train on",
            "A biased subset shows what the bias can do. For a model that you will use, train on the data as it is.",
            "biased for catalogue corpora, all for your own",
            choices={"biased": "Biased examples (a simulation)", "all": "The data as it is"},
        ),
    ] = None
    train_size: Annotated[
        Count | None,
        Setting(
            "Train size",
            default_in_words="500 biased examples, or all the data",
            swept=Swept("Training sizes", (50, 100, 500), "Training examples", in_words="{} examples".format),
        ),
    ] = None

    epochs: Annotated[Count | None, _training("Epochs", "The best is kept.", "1 on a CPU, 3 on a GPU")] = None
    best_epoch: Annotated[
        Literal["moved", "paper"],
        _training(
            "Best epoch",
            "Which dev score chooses it. On biased dev data, the paper's rewards the shortcut.",
            choices={"moved": "With the evidence moved", "paper": "The paper's: BLEU-2 on dev as it is"},
        ),
    ] = "moved"
    lr: Annotated[
        Annotated[float, Field(gt=0, le=1)] | None,
        _training("Learning rate", "Adam's learning rate.", "0.0001; with LoRA 0.0005", step=0.00005),
    ] = None
    batch_size: Annotated[Count, _training("Batch size", "Examples in an optimiser step.")] = 8
    seed: Annotated[
        Seed,
        _training(
            "Seed", "Decides data order and dropout.", swept=Swept("Or exactly these seeds", (3, 7), is_charted=False)
        ),
    ] = 0
    lora: Annotated[bool, _training("LoRA", "Train a small adapter, in far less memory.", belongs_to="machine")] = False
    lora_rank: Annotated[int, Field(ge=1, le=1024), _training("LoRA rank", "The adapter's rank.", needs="lora")] = 16

    dev_size: Annotated[Count | None, _examples("Dev size", default_in_words="up to 250")] = None
    test_size: Annotated[Count | None, _examples("Test size", default_in_words="the whole test set")] = None
    test_mix: Annotated[
        tuple[Count, Count] | None,
        _examples(
            "Test mix",
            "At most so many biased, and so many non-biased, test examples.",
            example=(200, 100),
            has_flag=False,
        ),
    ] = None
    split_seed: Annotated[Seed, _examples("Split seed", "Decides the split.")] = 0
    max_input_tokens: Annotated[
        Count, _examples("Input limit (tokens)", "Longer documents are cut. For long chats, the default is raised.")
    ] = 1024
    max_new_tokens: Annotated[
        Count, _examples("Answer limit (tokens)", "The longest answer.", "128, or more if the targets need it")
    ] = 128
    history_turns: Annotated[
        int,
        Field(ge=0),
        _examples("Earlier turns in the prompt", "Earlier turns in a task's prompt. A chat keeps all of its own."),
    ] = 2

    base_url: Annotated[
        str | None, _served("Server", "The address of an openai: model's API.", "OPENAI_BASE_URL", metavar="URL")
    ] = None
    concurrency: Annotated[
        int, Field(ge=1, le=256), _served("Calls at once", "The most calls that wait for the server at one time.")
    ] = 4

    device: Annotated[DeviceName, _machine("Device", "auto, cuda, one GPU such as cuda:1, mps or cpu.")] = "auto"
    precision: Annotated[Precision, _machine("Precision", "auto (bf16 where it is faster), fp32 or bf16.")] = "auto"
    processes: Annotated[Count, _machine("Processes", "How many GPUs share each run, with DDP.")] = 1
    checkpoint_seconds: Annotated[
        float, Field(ge=0), _machine("Seconds between checkpoints", step=30, belongs_to="corpus")
    ] = 180

    if TYPE_CHECKING:  # the methods' settings

        def __init__(self, **values: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

    @model_validator(mode="after")
    def _with_method_settings(self) -> Self:
        """Checked and completed by the classes that declare them. Those of a plug-in that has gone stay as stored."""
        extra = self.model_extra
        assert extra is not None
        for kind in _method_settings(extra):
            given = {name: extra.pop(name) for name in kind.model_fields if name in extra}
            extra.update(kind(**given))
        return self

    @model_serializer(mode="wrap")
    def _dumped(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        """Pydantic knows no defaults of extra fields."""
        values = dump(self)
        if not info.exclude_defaults:
            return values
        usual = [pair for kind in _method_settings(values) for pair in kind()]
        return {name: value for name, value in values.items() if (name, value) not in usual}


def _method_settings(names: Iterable[str]) -> list[type[Frozen]]:
    """Methods build on the store, so their table is reached by its name, as a registry reaches its parts."""
    kinds: list[type[Frozen]] = resolve("zoe.methods:settings_classes")(set(names) - Settings.model_fields.keys())
    return kinds


def default_lr(settings: Settings) -> float:
    """The paper's. An adapter starts at zero, and needs more."""
    return 5e-4 if settings.lora else 1e-4


def parse_settings(values: dict[str, Any]) -> Settings:
    known = set(Settings.model_fields).union(*(kind.model_fields for kind in _method_settings(values)))
    if unknown := [name for name in values if name not in known]:
        raise InputError(f"There is no setting '{unknown[0]}'.")
    return parse_as(Settings, values)


def parse_as(kind: type[F], values: dict[str, Any]) -> F:
    try:
        return kind(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]).replace("_", " ")
        if problem["type"] == "extra_forbidden":
            raise InputError(f"There is no setting '{problem['loc'][0]}'.") from None
        raise InputError(f"The {name} can't be {problem['input']}: {problem['msg'].replace('Input', 'it')}.") from None


class Spec(Frozen):
    """What every kind of run has."""

    format: int = RUN_FORMAT
    kind: str
    method: str
    name: str
    submission: str  # shared by the runs that were launched together
    created: datetime
    needs: tuple[str, ...] = ()  # ids of runs whose results this one reads
    example: bool = False
    source: Source
    command: tuple[str, ...] = ()  # the arguments that queue its submission again
    notes: tuple[str, ...] = ()


class Candidate(Frozen):
    """A way to tune, which a run tries before it chooses one."""

    label: str
    method: str
    settings: Settings
    is_raced: bool = False  # it is dropped early, unless it then leads the others that are raced


class RunSpec(Spec):
    """Of a run of kind `train` or `score`."""

    corpus: str = ""  # the name or path that its corpus was opened by. Unless given, the source's name
    position: Literal["relative", "lead", "artifact", "pattern"]
    unit: str = "sentence"
    labels: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()  # the dominant ones, among the prompts outside the test set
    biased_place: str | None = None  # None is the paper's
    splitter_version: int
    split_rule: str
    test_digest: str
    settings: Settings
    candidates: tuple[Candidate, ...] = ()  # FT comes first. Those that `needs` has are not trained again

    @model_validator(mode="before")
    @classmethod
    def _with_best_epoch(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Before format 4 there was only the paper's rule."""
        match values:
            case {"format": 1 | 2 | 3, "settings": dict() as settings}:
                return values | {"settings": {"best_epoch": "paper"} | settings}
        return values

    @model_validator(mode="before")
    @classmethod
    def _with_corpus(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Before format 3, only a `train` command held it."""
        match values:
            case {"corpus": _}:
                return values
            case {"command": ["train", corpus, *_]} | {"source": {"name": corpus} | Source(name=corpus)}:
                return values | {"corpus": corpus}
        return values
