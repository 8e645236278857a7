"""Multiple-choice questions and instructions as a task's examples, with the rule that calls some of them biased."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from zoe.audits.prompts import comparable
from zoe.core.errors import InputError
from zoe.core.records import GroundedExample, Skipped
from zoe.corpora.corpus import Corpus
from zoe.corpora.views.examples import lettered_example
from zoe.corpora.views.exchanges import Exchanges, exchanges_in
from zoe.corpora.views.questions import questions_in
from zoe.experiments.splits import Examples, TaskData, hold_out, joined_groups, own_split
from zoe.store.spec import Settings
from zoe.tasks.peak import commonest_option
from zoe.tasks.position import position_rule
from zoe.text.patterns import dominant_patterns, pattern_in, without_boilerplate

_FEWEST_TO_TRAIN_ON = 100
_STOCK_OPENING = 0.1  # one that more than this share of the chats have is a greeting, and gives nothing away


def question_data(corpus: Corpus, settings: Settings) -> TaskData:
    examples = [lettered_example(question) for question in questions_in(corpus) if not isinstance(question, Skipped)]
    if not examples:
        raise InputError(f"None of the questions in {corpus.name} has its right answer among its options.")
    wholes = (
        (comparable(example.passage), comparable(example.question), frozenset(map(comparable, example.unit_texts)))
        for example in examples
    )
    examples, notes = _grouped(examples, wholes, "questions")
    examples, on_passages = _grouped(examples, (comparable(example.passage) for example in examples), "passages")
    is_pooled, on_splits = _pooling(corpus, examples)
    rule, is_real = commonest_option(examples, position_rule("lead", "option"))
    why = "where this corpus peaks" if is_real else "the commonest place, though it doesn't stand out from chance"
    notes += [*on_passages, f"A question counts as biased if its right option is {rule.biased_in_words}, {why}."]
    return TaskData(examples, rule, tuple(notes), is_pooled, on_splits)


def instruction_data(corpus: Corpus, settings: Settings) -> TaskData:
    """Every response of a chat goes by the pattern that the chat opens with, as the audit of openers does."""
    every = list(exchanges_in(corpus))
    chats = [chat for chat in every if chat.examples]
    if not every:
        raise InputError(f"No chat in {corpus.name} has a message from the user, so it holds no instructions.")
    if not chats:
        raise InputError(
            f"{corpus.name} has prompts without responses, as a file of seed tasks does, so there is nothing to train "
            "on or to score against. It can be audited, or serve as the seeds in another corpus's audit."
        )
    prompts = without_boilerplate([chat.instruction.prompt for chat in chats])
    openings = [prompt for chat, prompt in zip(chats, prompts, strict=True) for _ in chat.examples]
    examples, notes = _with_repeats_grouped(chats)
    if len(chats) < len(every):
        notes.append(f"{len(every) - len(chats):,} of {len(every):,} prompts have no response, and are left out.")
    if history_only := sum(chat.history_only for chat in chats):
        notes.append(
            f"{history_only:,} of the assistant's messages are only history, and are neither learnt nor scored: calls "
            "of tools, those inside a prompt, and those that the file keeps out of the loss."
        )
    is_pooled, on_splits = _pooling(corpus, examples)
    held_out = {example.group for example in hold_out(examples, settings.split_seed, is_pooled)[0]}
    trained_on = {example.id for example in examples if example.group not in held_out}
    patterns = dominant_patterns(
        [prompt for chat, prompt in zip(chats, prompts, strict=True) if chat.dialogue.id in trained_on]
    )
    rule = position_rule("pattern", "prompt", patterns=patterns)
    if patterns:
        notes.append(
            f"An example counts as biased if its prompt opens with a dominant pattern: {rule.biased_in_words}. "
            "Those were found outside the test set."
        )
    else:
        notes.append("No pattern dominates the prompts outside the test set, so every example counts as non-biased.")
    pairs = zip(examples, openings, strict=True)
    examples = [replace(example, pattern=pattern_in(opening, patterns)) for example, opening in pairs]
    return TaskData(examples, rule, tuple(notes), is_pooled, on_splits)


def _with_repeats_grouped(chats: Sequence[Exchanges]) -> tuple[Examples, list[str]]:
    """The corpus's own groups, then chats that ask the same throughout, then those that only open alike."""
    of_examples = [chat for chat in chats for _ in chat.examples]
    examples = [example for chat in chats for example in chat.examples]
    openers = defaultdict(set)
    for chat in chats:
        openers[comparable(chat.instruction.prompt)].add(chat.dialogue.id)

    def asked(chat: Exchanges) -> Hashable:
        return tuple(comparable(turn.text) for turn in chat.dialogue.turns if turn.role == "user")

    def opening(chat: Exchanges) -> str:
        text = comparable(chat.instruction.prompt)
        return text if len(openers[text]) <= _STOCK_OPENING * len(chats) else ""

    notes = []
    for key, what in ((lambda chat: chat.dialogue.group, "groups"), (asked, "prompts"), (opening, "prompts")):
        examples, on_repeats = _grouped(examples, map(key, of_examples), what)
        notes += on_repeats
    return examples, list(dict.fromkeys(notes))


def _grouped(examples: Examples, keys: Iterable[Hashable], what: str) -> tuple[Examples, list[str]]:
    """Groups that share a key become one, unless that leaves nothing to split. An empty key joins nothing."""
    holding = defaultdict(set)
    for example, key in zip(examples, keys, strict=True):
        if key:
            holding[key].add(example.group)
    if joined := joined_groups(examples, [groups for groups in holding.values() if len(groups) > 1]):
        return joined, []
    return examples, [f"Most examples are linked by repeated {what}, so the test set shares some with training."]


def _pooling(corpus: Corpus, examples: Sequence[GroundedExample]) -> tuple[bool, tuple[str, ...]]:
    """Whether its own splits are set aside, and what to say of that. A benchmark has few examples to train on."""
    splits, tested = {example.split for example in examples}, own_split(examples, corpus.source.partial).name
    others = sum(example.split != tested for example in examples)
    has_too_few = "train" not in splits and others < min(_FEWEST_TO_TRAIN_ON, len(examples) / 2)
    if tested and not has_too_few:
        return False, ()
    if "train" in splits or "test" not in splits:
        return corpus.source.partial or has_too_few, ()
    note = (
        "The corpus has too little beside its test split, so part of that is trained on. "
        "These scores are not comparable with published ones, nor is the tuned model's on the whole split."
    )
    return corpus.source.partial or has_too_few or not tested, (note,)
