"""Everything about a test of rotated options or swapped responses that can be known, or refused, before it starts."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, cached_property
from typing import Any

from zoe.core.errors import InputError
from zoe.core.finding import Source
from zoe.core.wording import Command, counts, short_of
from zoe.corpora.corpus import Corpus
from zoe.experiments.outside import Prompts, answers_from
from zoe.experiments.reorder import ANSWER_LIMIT, ReorderSpec, Shots, reorder_settings
from zoe.experiments.reorder.execute import choosing_workload, reply_rows
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.pool import pool_of
from zoe.experiments.reorder.prompts import PromptWording, asking_with
from zoe.experiments.reorder.questions import OrderedQuestion
from zoe.experiments.servers import at_its_server, notes_on_key, with_checked_server
from zoe.experiments.subjects import Named, Subject, command_of, models_found, subjects_of
from zoe.experiments.train.estimates import traffic_of
from zoe.methods import method_entry
from zoe.models.answerer import Reply
from zoe.models.device import why_on_the_cpu
from zoe.models.kinds import find_model
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.store.kind import PreparedRun
from zoe.store.spec import Settings, parse_as, parse_settings
from zoe.training import stages

TOO_LONG = "too long for a model"
_LABEL_TOKENS = 8  # the answer limit of a model whose labels' probabilities are read
_MOST_UNKNOWN = 0.2  # of a model's input tokens
_FEW_UNKNOWN = 0.02


@dataclass(frozen=True, kw_only=True)
class ReorderPlan:
    source: Source
    asking: PromptWording
    subjects: list[Subject]
    questions: list[OrderedQuestion]
    shots: int
    left_out: dict[str, int]
    covered: float
    seconds: float
    traffic: tuple[str, ...]  # what goes to a server
    notes: tuple[str, ...]
    device_notes: tuple[str, ...]
    command: Command

    @property
    def sizes(self) -> str:
        calls = sum(len(question.orders) for question in self.questions)
        return f"{len(self.questions):,} {self.asking.test.noun}s, in {calls:,} prompts"

    @cached_property
    def prompts(self) -> Prompts:
        return self.asking.prompts(self.questions)

    def runs(self, *, name: str, submission: str) -> list[PreparedRun]:
        """A function is asked here, and a file is matched with the prompts."""
        return [self._run(number, subject, name, submission) for number, subject in enumerate(self.subjects, start=1)]

    def _run(self, number: int, subject: Subject, name: str, submission: str) -> PreparedRun:
        test, notes, predictions = self.asking.test, self.notes, []
        if subject.outside is not None:
            answers = answers_from(subject.outside, subject.name, self.prompts)
            predictions = reply_rows(self.questions, [Reply(text) for text in answers.texts])
            notes += answers.notes
        tested = [(question.id, question.options, question.answer, question.orders) for question in self.questions]
        spec = ReorderSpec(
            kind=f"perturb-{test.name}",
            test=test.name,
            method=subject.method,
            name=name,
            submission=submission,
            created=datetime.now().astimezone(),
            needs=subject.needs,
            source=self.source,
            command=self.command,
            notes=notes,
            model_name=subject.name,
            run=subject.reference,
            shots=self.shots,
            opening=self.asking.opening,
            left_out=self.left_out,
            covered=self.covered,
            test_digest=hashlib.sha256(json.dumps([test.name, tested]).encode()).hexdigest(),
            settings=subject.settings.model_copy(update={"test_size": len(self.questions)}),
        )
        return PreparedRun(subject.suffix(number, test.name), spec, {"test": self.questions}, predictions)


def plan_reorder(test: ReorderTest, corpus: Corpus, models: Sequence[object], given: Mapping[str, Any]) -> ReorderPlan:
    """A model is a name, a finished run, a function or `Predictions`. `given` has the settings that were chosen."""
    return _plan(test, corpus, models_found(models), given)


def plan_reordered_prompts(test: ReorderTest, corpus: Corpus, given: Mapping[str, Any]) -> ReorderPlan:
    """The test that a file of predictions is scored on, without a model."""
    return _plan(test, corpus, [], given)


def _plan(test: ReorderTest, corpus: Corpus, named: Sequence[Named], given: Mapping[str, Any]) -> ReorderPlan:
    if unknown := given.keys() - reorder_settings("").keys():
        raise InputError(f"This test has no setting '{min(unknown)}'.")
    chosen = {name: value for name, value in given.items() if name not in Shots.model_fields}
    shots = parse_as(Shots, {name: given[name] for name in given.keys() - chosen.keys()}).shots
    asking = asking_with(test, parse_settings(chosen).prompt)
    wanted = parse_settings(chosen | {"task": "mcq", "prompt": asking.template})
    subjects = [at_its_server(_asked_plainly(found, wanted, given), given) for found in subjects_of(named, wanted, {})]
    given = with_checked_server(given, subjects)
    pool = pool_of(test, corpus, subjects, shots=shots, seed=wanted.split_seed)
    asking = asking.after(pool.shots, wanted.split_seed)
    loaded = [subject for subject in subjects if subject.outside is None]
    questions, too_long = _readable(pool.questions, asking, loaded, wanted.test_size, given.get("max_input_tokens"))

    seconds, device_notes, calls = 0.0, list[str](), []
    notes = [*test.notes_on(corpus, questions), *pool.notes]
    for subject in loaded:
        model, settings = find_model(subject.model), subject.settings
        prompts, device = asking.choice_prompts(questions, model.prompt_builder(settings)), model.device(settings)
        estimate = model.choosing_seconds(choosing_workload(model, settings, device, prompts), prompts)
        seconds += stages.expected_seconds({stages.CHOOSING: estimate}, device, (model.speed_key(), stages.CHOOSING))
        seconds += model.start_up_seconds()
        calls.append((model, settings, [prompt.length for prompt in prompts]))
        device_notes += [*why_on_the_cpu(settings.device, device), *notes_on_key(settings.base_url)]
        notes += _on_unknown_tokens(subject, asking, questions)
    if (groups := len({question.group for question in questions})) < MIN_GROUPS_FOR_VERDICT:
        notes.append(f"The test has {short_of(groups, MIN_GROUPS_FOR_VERDICT, noun=f'independent {test.noun}')}.")
    return ReorderPlan(
        source=test.source(corpus),
        asking=asking,
        subjects=subjects,
        questions=questions,
        shots=shots,
        left_out=dict(pool.lost + Counter({TOO_LONG: too_long})),
        covered=pool.covered * len(questions) / (len(questions) + too_long),
        seconds=seconds,
        traffic=traffic_of(calls),
        notes=tuple(notes),
        device_notes=tuple(dict.fromkeys(device_notes)),
        command=command_of(("perturb", test.name, *corpus.opened_as), named, _unusual(given, loaded)),
    )


def _asked_plainly(subject: Subject, wanted: Settings, given: Mapping[str, Any]) -> Subject:
    """Every model gets the same prompt, so a run gives only its weights."""
    if subject.outside is not None:
        return subject
    entry = method_entry(subject.method)
    if not entry.takes_any_prompt:
        raise InputError(f"{entry.label} needs a prompt or a decoding of its own, so this test can't ask it.")
    usual = _LABEL_TOKENS if find_model(subject.model).gives_probabilities else ANSWER_LIMIT
    its_own = {
        "model": subject.settings.model,
        "base_url": wanted.base_url or subject.settings.base_url,
        "max_new_tokens": given.get("max_new_tokens", usual),
    }
    return replace(subject, settings=wanted.model_copy(update=its_own))


def _readable(
    pool: Sequence[OrderedQuestion],
    asking: PromptWording,
    subjects: Sequence[Subject],
    size: int | None,
    limit: int | None,
) -> tuple[list[OrderedQuestion], int]:
    """The first so many that every model can read whole, in the corpus's order, and how many were passed over.

    A prompt is never cut, since it would lose its last options.
    """
    models = [(find_model(subject.model), subject.settings) for subject in subjects]
    readers = [(model.prompt_builder(settings), model.device(settings)) for model, settings in models]

    @cache
    def why_unfit(number: int, length: int) -> str | None:
        model, settings = models[number]
        if limit and length > limit:
            return f"A prompt has {length:,} tokens, and the input limit is {limit:,}."
        return model.why_unfit(settings, readers[number][1], length, learnt=0)

    questions, refusals = list[OrderedQuestion](), list[str]()
    for question in pool:
        if len(questions) == size:
            break
        longest = (
            max(prompt.length for prompt in asking.choice_prompts([question], builder)) for builder, _ in readers
        )
        if refusal := next(filter(None, map(why_unfit, range(len(models)), longest)), None):
            refusals.append(refusal)
        else:
            questions.append(question)
    if not questions:
        raise InputError(f"No {asking.test.noun} can be asked ({counts({TOO_LONG: len(refusals)})}). {refusals[0]}")
    return sorted(questions, key=lambda question: question.row), len(refusals)


def _on_unknown_tokens(subject: Subject, asking: PromptWording, questions: Sequence[OrderedQuestion]) -> list[str]:
    """The template's own words are known, so only the records' are counted."""
    builder = find_model(subject.model).prompt_builder(subject.settings)
    texts = [" ".join([question.passage, question.question, *question.options]) for question in questions]
    share = builder.unknown_share(builder.uncut(texts))
    unread = f"{subject.name} has no token for {share:.0%} of what the {asking.test.noun}s hold"
    if share > _MOST_UNKNOWN:
        raise InputError(f"{unread}. Choose a model that reads their script.")
    return [f"{unread}, so it may not tell some options apart."] if share > _FEW_UNKNOWN else []


def _unusual(given: Mapping[str, Any], loaded: Sequence[Subject]) -> dict[str, Any]:
    """What a command must repeat."""
    settings = reorder_settings("")
    return {
        name: value
        for name, value in given.items()
        if (value != settings[name].default or name.startswith("max_"))
        and (loaded or settings[name].belongs_to != "machine")
    }
