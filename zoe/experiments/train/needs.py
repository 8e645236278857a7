"""What a run needs of a corpus, a model and a machine: memory, disk and tagged records."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.core.wording import counts
from zoe.corpora.reading import Profile
from zoe.experiments.servers import is_served, limit_for_whole_prompts
from zoe.experiments.splits import Examples, Split
from zoe.methods import method_entry, methods_for
from zoe.models.device import ANY_SCRIPT_MODEL, Device
from zoe.models.kinds import Model, find_model
from zoe.models.local.model import trainable
from zoe.models.prompts import PromptBuilder
from zoe.models.window import around_evidence
from zoe.store.spec import Settings
from zoe.text.tagging import HOW_TO_GET, has_tagger, noun_phrases

_LONGEST_CHAT = 4096
_LIMIT_STEP = 256
_SPARE_TOKENS = 16  # a chat may take a few more with its passages in another order
_LONGEST_ANSWER = 1024
_TARGETS_WHOLE = 0.98

# Below these, the unknown letters are strays: a foreign name here and there.
_MOST_TARGETS = 0.2
_MOST_INPUT_LETTERS = 0.1
_LETTERS_SHOWN = 5

_ILLEGIBLE = "target in a script that the model can't write"


def check_method(
    method: str, settings: Settings, profile: Profile, device: Device, *, example: GroundedExample
) -> None:
    entry, model = method_entry(method), find_model(str(settings.model))
    if settings.task not in entry.tasks:
        fitting = ", ".join(methods_for(settings.task, has_dialogues=profile.has_dialogues))
        unfit = [part for part in entry.parts if part.unfit_because and settings.task not in part.tasks]
        why = f": {unfit[0].unfit_because}" if unfit else ""
        raise InputError(f"{entry.label} doesn't fit the task {settings.task}{why}. Choose from: {fitting}.")
    if entry.needs_dialogues and not profile.has_dialogues:
        raise InputError(f"{entry.label} needs dialogues, and this corpus has none.")
    if entry.is_yardstick and settings.train_on != "biased":
        raise InputError(
            f"{entry.label} is for a simulation, which trains on biased examples. On all the data it is FT."
        )
    if entry.line_up and settings.best_epoch == "paper":
        raise InputError(f"{entry.label} chooses by the dev score with the evidence moved, and so must the best epoch.")
    if entry.has_weights:
        trainable(model, entry.label)
    if entry.needs_t5 and not trainable(model, entry.label).shape.is_t5:
        raise InputError(f"{entry.label} works on a T5's encoder, and {settings.model} is no T5.")
    if entry.needs_noun_phrases and not has_tagger():
        raise InputError(f"{entry.label}: {HOW_TO_GET}")
    if responses := entry.responses(settings):
        responder = find_model(responses.model) if responses.model else model
        if (example.choices or responses.are_checked) and not responder.gives_probabilities:
            raise InputError(
                f"On this task, {entry.label} needs the probabilities of answers, and {responder.name} gives none. "
                "Choose another model."
            )
        if responses.model:
            responder.prompt_builder(settings)  # which refuses a model without a tokenizer
            check_fit(responder, settings, device, 1, learnt=0)


def responding_model(method: str, settings: Settings) -> str | None:
    """The other model whose responses the method takes, if there is one."""
    responses = method_entry(method).responses(settings)
    return responses.model if responses else None


def models_asked(method: str, settings: Settings) -> list[str | None]:
    return [settings.model, responding_model(method, settings)]


def answers_learnt(method: str, settings: Settings) -> int:
    """For each prompt: its target, and the responses that are likely to be kept. auto may try ZOE."""
    entry = method_entry(method)
    if not entry.trains:
        return 0
    responses = (method_entry("zoe") if entry.line_up else entry).responses(settings)
    return 1 + ceil(responses.per_example * responses.kept_share) if responses else 1


def prepared_for(method: str, examples: Sequence[GroundedExample]) -> Sequence[GroundedExample]:
    """Examples that the method will answer. They are tagged here, so that a run's folder needs no tagger."""
    if not method_entry(method).needs_noun_phrases:
        return examples
    documents = list(dict.fromkeys(example.document for example in examples))
    found = dict(zip(documents, noun_phrases(documents), strict=True))
    return [replace(example, noun_phrases=found[example.document]) for example in examples]


def answer_limit(model: Model, settings: Settings, examples: Sequence[GroundedExample]) -> int:
    """The usual limit or, where it would cut more than a few targets, one that has room for them."""
    lengths = sorted(map(model.prompt_builder(settings).target_length, examples))
    needed, most = min(lengths[int(_TARGETS_WHOLE * len(lengths))], _LONGEST_ANSWER), model.longest_answer(settings)
    return max(settings.max_new_tokens, needed if most is None else min(needed, most))


def limit_for_all(builder: PromptBuilder, examples: Sequence[GroundedExample]) -> int:
    """A round input limit that has room for each chat and each multiple-choice question, or 0 without any."""
    longest = max((length + _SPARE_TOKENS for length in builder.whole_lengths(examples)), default=0)
    return _LIMIT_STEP * ceil(longest / _LIMIT_STEP)


def input_limit(
    model: Model, settings: Settings, device: Device, examples: Sequence[GroundedExample], *, learnt: int
) -> int:
    """The usual limit or, for longer chats or questions, as much as they need and the model and device can take."""
    if is_served(model.name):
        return limit_for_whole_prompts(model, settings, examples)
    needed = min(limit_for_all(model.prompt_builder(settings), examples), _LONGEST_CHAT)
    for limit in range(needed, settings.max_input_tokens, -_LIMIT_STEP):
        if not model.why_unfit(settings, device, limit, learnt=learnt):
            return limit
    return settings.max_input_tokens


def check_fit(model: Model, settings: Settings, device: Device, longest: int, *, learnt: int) -> None:
    if refusal := model.why_unfit(settings, device, longest, learnt=learnt):
        raise InputError(refusal)


def check_legible(model: str, builder: PromptBuilder, examples: Sequence[GroundedExample]) -> None:
    targets = [example.target for example in examples]
    inputs = [
        *{example.passage + example.document for example in examples},
        *(example.question for example in examples),
    ]
    if not (unknown := builder.unknown_letters([*targets, *inputs])):
        return
    unwritable = sum(not unknown.isdisjoint(target) for target in targets) / len(targets)
    questions = "".join(example.question for example in examples)
    unreadable = max(_share_unknown("".join(inputs), unknown), _share_unknown(questions, unknown))
    if unwritable > _MOST_TARGETS:
        problem = f"can't write {unwritable:.0%} of the targets"
    elif unreadable > _MOST_INPUT_LETTERS:
        problem = f"can't read {unreadable:.0%} of the letters in the questions or documents"
    else:
        return
    commonest = [letter for letter, _ in Counter("".join([*targets, *inputs])).most_common() if letter in unknown]
    raise InputError(
        f"{model} {problem}: it has no tokens for letters such as {', '.join(commonest[:_LETTERS_SHOWN])}. "
        f"Choose a model that reads any script, such as {ANY_SCRIPT_MODEL}."
    )


def with_illegible_targets(builder: PromptBuilder, examples: Sequence[GroundedExample]) -> set[str]:
    """The ids of those whose targets would be mostly unknown tokens."""
    unknown = builder.unknown_letters([example.target for example in examples])
    return {example.id for example in examples if unknown and _share_unknown(example.target, unknown) > 0.5}


def _share_unknown(text: str, unknown: set[str]) -> float:
    letters = {letter: count for letter, count in Counter(text).items() if letter.isalpha()}
    return sum(letters.get(letter, 0) for letter in unknown) / max(1, sum(letters.values()))


def fitted(split: Split, builder: PromptBuilder, limit: int, needed: str) -> Split:
    """Training and dev examples keep their evidence in the input, or are left out. The test set stays as it is.

    `needed` is the word for that evidence.
    """
    parts: dict[str, Examples] = {}
    left_out: Counter[str] = Counter()
    shortened = 0
    for part, examples in (("training", split.train), ("dev", split.dev)):
        parts[part], illegible = [], with_illegible_targets(builder, examples)
        for example, prompt in zip(examples, builder.prompts(examples), strict=True):
            kept = around_evidence(example, builder) if prompt.evidence_cut else example
            if kept is None or example.id in illegible:
                left_out[f"{needed} longer than the input limit" if kept is None else _ILLEGIBLE] += 1
            else:
                parts[part].append(kept)
                shortened += prompt.evidence_cut
        if not parts[part] and len(illegible) == len(examples):
            raise InputError(f"The model can't write the script of any {part} example's target. Choose another model.")
        if not parts[part]:
            raise InputError(
                f"An input limit of {limit} tokens cuts the {needed} of every {part} example. Raise the limit."
            )
    notes = list(split.notes)
    if shortened:
        notes.append(
            f"To keep their evidence within the limit of {limit:,} tokens, {shortened:,} training and dev examples "
            "lose some of the text before it."
        )
    if left_out:
        notes.append(f"{left_out.total():,} examples are left out of training and dev ({counts(left_out)}).")
    return replace(split, train=parts["training"], dev=parts["dev"], notes=tuple(notes))


def with_evidence_in_view(examples: Sequence[GroundedExample], builder: PromptBuilder) -> Examples:
    """Shortened where the input limit would cut their evidence. Those whose evidence is too long are left out."""
    pairs = zip(examples, builder.prompts(examples), strict=True)
    shortened = (around_evidence(example, builder) if prompt.evidence_cut else example for example, prompt in pairs)
    return list(filter(None, shortened))
