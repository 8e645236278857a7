"""Training methods. Each is a `Method` with the hooks that it needs, and a line in this table or an entry point."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from zoe.core.errors import InputError
from zoe.core.registry import Entry, Registry, Target, look_up, resolve
from zoe.store.run import Run
from zoe.store.setting import Setting, declared
from zoe.store.spec import Frozen, Settings

if TYPE_CHECKING:
    from zoe.corpora.corpus import Corpus

_GENERATIVE = ("cqa", "cqg", "kgc", "summarization")


@dataclass(frozen=True)
class Responses:
    """What a method asks of an untuned model before it trains. A plan checks that model, and estimates its time."""

    model: str | None  # None is the run's own
    per_example: int
    kept_share: float
    are_checked: bool  # by that model, in a stage of its own


@dataclass(frozen=True)
class Revision:
    """A change in what a method learns. Runs from before it can't be resumed, or pooled with later ones."""

    format: int  # the first that has it
    change: str


class MethodSettings(Frozen):
    """A method's own settings, each with a default. Their module must import no torch."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(**{name: value for name, value in settings if name in cls.model_fields})

    def filled(self, shared: Settings, corpus: "Corpus") -> Self:
        """With the defaults that depend on the corpus or on the shared settings."""
        return self

    def responses(self, shared: Settings) -> Responses | None:
        return None


@dataclass(frozen=True)
class MethodEntry(Entry):
    """Its target is a `Method` class, or a function that returns one and so puts off importing torch."""

    colour: str  # apart from the others of its tasks for colour-blind eyes too, and visible in both themes
    tasks: tuple[str, ...] = (*_GENERATIVE, "nli", "mcq", "instructions")
    trains: bool = True
    collects_responses: bool = False
    is_remedy: bool = False  # it changes the data, so it combines with others: `zoe+shuffle`
    starts_from: str | None = None  # the method whose run's weights it takes
    derives: Target = None  # writes its weights, given the folder of those, the settings and an empty folder
    line_up: Target = None  # gives the candidates that it chooses among
    can_be_chosen: bool = False  # as a candidate, since its weights need nothing but the usual prompt
    is_yardstick: bool = False  # it trains on what a simulation holds back, so it is no remedy
    is_first_choice: bool = True  # else the form offers it on request
    in_plain_words: str = ""  # for a report's reader
    revision: Revision | None = None
    needs_t5: bool = False
    needs_dialogues: bool = False
    needs_noun_phrases: bool = False
    training_cost: float = 1  # beside FT's, for estimates
    answering_cost: float = 1
    settings: Target = None  # a `MethodSettings` class
    caveats: Target = None  # a function of the training examples and their unit, which gives notes for the plan
    caveat_when_simulated: str = ""
    is_offered_with_remedies: bool = False
    export_note: str = ""  # what its exported weights need beyond `generate`
    has_own_prompts: bool = False  # so its model never sees the run's, and its card shows none
    unfit_because: str = ""  # for the other tasks
    remedies: tuple["MethodEntry", ...] = ()

    @property
    def has_weights(self) -> bool:
        return self.trains or self.starts_from is not None

    @property
    def takes_any_prompt(self) -> bool:
        return not (self.export_note or self.has_own_prompts)

    @property
    def takes_remedies(self) -> bool:
        return self.trains and self.line_up is None

    @property
    def parts(self) -> tuple["MethodEntry", ...]:
        return self, *self.remedies

    @property
    def settings_classes(self) -> list[type[MethodSettings]]:
        return [resolve(part.settings) for part in self.parts if part.settings]

    @property
    def own_settings(self) -> dict[str, Setting]:
        return {name: setting for kind in self.settings_classes for name, setting in declared(kind).items()}

    def depends_on(self, setting: str) -> bool:
        """Of a setting that can be swept."""
        return self.has_weights if setting in Settings.model_fields else setting in self.own_settings

    def responses(self, settings: Settings) -> Responses | None:
        asked = (kind.of(settings).responses(settings) for kind in self.settings_classes)
        return next(filter(None, asked), None)

    def load(self) -> Any:
        """A remedy's hooks call those of the class after it."""
        targets = [resolve(part.target) for part in reversed(self.parts)]
        hooks = tuple(target if isinstance(target, type) else target() for target in targets)
        return type(hooks[-1].__name__, hooks, {}) if self.remedies else hooks[0]


_PLAIN_HOOKS = "zoe.training.method:Method"
BUILT_IN = {
    "base": MethodEntry(
        "BASE",
        "The untuned model",
        "zoe.training.method:Untuned",
        "#8C8C8C",
        trains=False,
        in_plain_words="the model before any training on this data",
    ),
    "ft": MethodEntry(
        "FT",
        "Plain fine-tuning",
        _PLAIN_HOOKS,
        "#E69F00",
        can_be_chosen=True,
        in_plain_words="the model after plain training (fine-tuning) on this data",
    ),
    "zoe": MethodEntry(
        "ZOE",
        "Fine-tuning that also learns from the untuned model's own responses",
        "zoe.methods.zoe.method:Zoe",
        "#0072B2",
        collects_responses=True,
        training_cost=1.1,
        settings="zoe.methods.zoe:ZoeSettings",
        is_offered_with_remedies=True,
        can_be_chosen=True,
        in_plain_words="the model after training on this data and on the untrained model's own answers",
        revision=Revision(4, "ZOE now sums its loss over tokens, as the paper does, and not by each response's mean"),
    ),
    "auto": MethodEntry(
        "auto",
        "Tries remedies on dev data, and keeps the best, or FT if none beats it",
        "zoe.methods.auto.method:Auto",
        "#229944",
        line_up="zoe.methods.auto:line_up",
        in_plain_words="the way of training that did best on examples kept apart from the test",
    ),
    "zoe-tagged": MethodEntry(
        "ZOE-tagged (ours)",
        "Our variant of ZOE, not the paper's: the responses follow a tag, which keeps their style out of the answers",
        "zoe.methods.zoe.method:TaggedZoe",
        "#7799DD",
        (*_GENERATIVE, "instructions"),
        collects_responses=True,
        training_cost=1.1,
        settings="zoe.methods.zoe:TaggedSettings",
        can_be_chosen=True,
        in_plain_words="our variant of ZOE, which marks the untrained model's answers so that their style isn't copied",
    ),
    "shuffle": MethodEntry(
        "shuffle",
        "Reorders the passages, candidates or options, or moves the evidence's sentence, afresh in each epoch",
        "zoe.methods.shuffle:Shuffle",
        "#AA3388",
        (*_GENERATIVE, "mcq"),
        unfit_because="it moves sentences, passages or options, and this task has none",
        is_remedy=True,
        settings="zoe.methods.shuffle:ShuffleSettings",
        caveats="zoe.methods.shuffle:caveats",
        can_be_chosen=True,
        in_plain_words="the model after training on this data with the answers' places mixed up",
    ),
    "averaged": MethodEntry(
        "averaged",
        "Weights between FT's and the untuned ones, with no training of its own",
        _PLAIN_HOOKS,
        "#005555",
        trains=False,
        starts_from="ft",
        derives="zoe.methods.averaged:write_average",
        settings="zoe.methods.averaged:AveragedSettings",
        can_be_chosen=True,
        in_plain_words="a blend of the plainly trained model and the untrained one",
    ),
    "natural": MethodEntry(
        "natural",
        "In a simulation, FT on as many examples that were not picked for their bias: how much there is to win back",
        _PLAIN_HOOKS,
        "#990000",
        is_yardstick=True,
        in_plain_words="the model after plain training on examples that were not picked for their bias",
    ),
    "reweight": MethodEntry(
        "reweight",
        "Weighs each example by how rare its position is",
        "zoe.methods.reweight:Reweight",
        "#EE5522",
        is_remedy=True,
        can_be_chosen=True,
        is_first_choice=False,
        caveat_when_simulated=(
            "Among biased examples alone, reweight has little to even out. It is for the data as it is."
        ),
    ),
    "rp": MethodEntry(
        "RP",
        "Random position ids in training",
        "zoe.methods.random_position:RandomPosition",
        "#55CC99",
        (*_GENERATIVE, "mcq"),
        needs_t5=True,
        training_cost=1.2,
        can_be_chosen=True,
        is_first_choice=False,
    ),
    "marcqap": MethodEntry(
        "MarCQAp",
        "Marks the earlier answers in the passage",
        "zoe.methods.marcqap:MarCQAp",
        "#CCAADD",
        ("cqa", "cqg"),
        needs_dialogues=True,
        is_first_choice=False,
        export_note="It expects the earlier answers to be marked in the passage, as `[1] … [1]`.",
    ),
    "minimax": MethodEntry(
        "Minimax",
        "A second network gives hard examples more weight",
        "zoe.methods.minimax:Minimax",
        "#8855DD",
        ("nli",),
        needs_t5=True,
        training_cost=1.3,
        can_be_chosen=True,
        is_first_choice=False,
    ),
    "genx": MethodEntry(
        "GenX",
        "Extracts the sentences that FT's model finds likeliest",
        "zoe.methods.genx:GenX",
        "#5544BB",
        ("summarization",),
        trains=False,
        starts_from="ft",
        answering_cost=6,
        is_first_choice=False,
        export_note="These are FT's weights. GenX's summaries come from a search over sentences, not from `generate`.",
    ),
    "sg-cqg": MethodEntry(
        "SG-CQG",
        "Chooses what to ask about on a graph of the passage, then how to ask",
        "zoe.methods.sg_cqg.method:SgCqg",
        "#BB1111",
        ("cqg",),
        needs_noun_phrases=True,
        training_cost=2.5,
        answering_cost=8,
        is_first_choice=False,
        export_note="Its questions come from four prompts in turn, with a search between them, so it needs ZOE.",
        has_own_prompts=True,
    ),
    "focusl": MethodEntry(
        "FocusL",
        "Stresses the target's tokens that are like the document",
        "zoe.methods.focusl:FocusL",
        "#EE66BB",
        ("kgc",),
        can_be_chosen=True,
        is_first_choice=False,
    ),
}
METHODS = Registry("zoe.methods", MethodEntry, BUILT_IN)
_COMBINED_COLOURS = {"zoe+shuffle": "#8888FF", "zoe+reweight": "#226644", "shuffle+reweight": "#775500"}
_PLAIN = "ft"  # what a remedy alone is added to
DEFAULT_METHODS = ("base", "ft", "zoe", "auto")
OUTSIDE = "predictions"  # the method of a run of kind `score`
_OUTSIDE = MethodEntry("Predictions", "Another model's, from a file", "", "#56B4E9", (), trains=False)


def method_name(typed: str) -> str:
    """`Shuffle + ZOE` is `zoe+shuffle`, and `ft+shuffle` is `shuffle`."""
    parts = {part: look_up(METHODS, part, "method") for part in "".join(typed.lower().split()).split("+")}
    main = [part for part, entry in parts.items() if not entry.is_remedy]
    remedies = [name for name, entry in METHODS.items() if name in parts and entry.is_remedy]
    if len(main) > 1 or (main and remedies and not parts[main[0]].takes_remedies):
        addable = " or ".join(name for name, entry in METHODS.items() if entry.is_remedy)
        raise InputError(f"'{typed}' doesn't combine. Add {addable} to one method that trains, but not to auto.")
    return "+".join(remedies if main == [_PLAIN] and remedies else main + remedies)


def method_entry(name: str) -> MethodEntry:
    """Of a name that `method_name` gave, now or when a run was stored."""
    if name == OUTSIDE:
        return _OUTSIDE
    first, *remedies = parts = [METHODS.get(part) or _gone(part) for part in name.split("+")]
    return replace(
        first,
        label="+".join(part.label for part in parts),
        colour=_COMBINED_COLOURS.get(name, first.colour),
        tasks=tuple(task for task in first.tasks if all(task in part.tasks for part in remedies)),
        can_be_chosen=all(part.can_be_chosen for part in parts),
        is_first_choice=all(part.is_first_choice for part in parts),
        remedies=tuple(remedies),
    )


def outdated_by(run: Run) -> Revision | None:
    """The revision of its method that it was trained before."""
    revision = method_entry(run.about.method).revision
    return revision if revision and run.about.format < revision.format and not run.note("revised") else None


def _gone(name: str) -> MethodEntry:
    """The runs of a plug-in that has gone are still listed and compared."""
    return MethodEntry(name, "Not installed", lambda: require_installed(name), _OUTSIDE.colour, ())


def require_installed(name: str) -> None:
    if gone := [part for part in name.split("+") if part not in METHODS]:
        raise InputError(f"The method '{gone[0]}' came with a plug-in that is not installed. Install that again.")


def methods_for(task: str, *, has_dialogues: bool) -> list[str]:
    """Each method that fits, and after each remedy its usual sums."""
    names = []
    for name, entry in METHODS.items():
        if task in entry.tasks and (has_dialogues or not entry.needs_dialogues):
            names.append(name)
            if entry.is_remedy:
                names += [f"{main}+{name}" for main in METHODS if METHODS[main].is_offered_with_remedies]
    return names


def settings_classes(names: Collection[str]) -> list[type[MethodSettings]]:
    """Those of ZOE's own methods, and those of plug-ins that declare any other of these settings."""
    kinds = _classes_of(BUILT_IN.values())
    if others := set(names).difference(*(kind.model_fields for kind in kinds)):
        kinds += [kind for kind in _classes_of(METHODS.values()) if others & kind.model_fields.keys()]
    return kinds


def _classes_of(entries: Iterable[MethodEntry]) -> list[type[MethodSettings]]:
    return list(dict.fromkeys(kind for entry in entries for kind in entry.settings_classes))


def training_settings() -> dict[str, Setting]:
    """The shared settings, then each method's. They lie side by side, so methods share one only by inheriting it."""
    found = dict(declared(Settings))
    origins: dict[str, type] = dict.fromkeys(found, Settings)
    for kind in _classes_of(METHODS.values()):
        for name, setting in declared(kind).items():
            origin = [base for base in kind.__mro__ if name in getattr(base, "model_fields", ())][-1]
            if origins.setdefault(name, origin) is not origin:
                raise InputError(f"{kind.__module__} declares the setting '{name}', but that name is taken. Rename it.")
            found.setdefault(name, setting)
    return found
