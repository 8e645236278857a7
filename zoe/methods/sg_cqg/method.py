"""One model learns SG-CQG's four prompts: the answer's span, the question's kind, the question, and its answer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import torch

from zoe.core.records import GroundedExample, Span
from zoe.methods.sg_cqg import YES_OR_NO, choose_question, kind_of, next_rationale, worth_asking
from zoe.models.local.answerer import Generate, generate_with_transformers, generator
from zoe.models.local.prompts import PromptTokenizer
from zoe.stats.seeds import derive_seed
from zoe.training.method import Method, TrainingItem, items_of

SPAN = "Copy a span from the sentence that could answer a question. Sentence: {document}"
KIND = (
    "Should the next question be answered with yes, with no, or be open?{history} Span: {answer} Sentence: {document}"
)
QUESTION = "Write the next question. {question} Answer: {answer}{history} Passage: {document}"
ANSWER = "Answer the question with words from the passage.{history} Question: {question} Passage: {document}"

_TURNS = 3
_TOGETHER = 6  # examples, since a step of decoding costs little more for several than for one
_SAMPLING: dict[str, Any] = {"do_sample": True, "top_p": 0.92, "top_k": 0, "num_return_sequences": 3}
_LONGEST_SHOWN = 400  # characters of a rationale or an answer, which the length limit can't cut


class SgCqg(Method):
    @cached_property
    def _prompt_tokenizers(self) -> dict[str, PromptTokenizer]:
        prompt_tokenizer, templates = self.context.prompt_tokenizer, (SPAN, KIND, QUESTION, ANSWER)
        return {template: prompt_tokenizer.with_template(template, history_turns=_TURNS) for template in templates}

    def items(self, examples: Sequence[GroundedExample]) -> list[TrainingItem]:
        lessons: dict[str, list[GroundedExample]] = {template: [] for template in self._prompt_tokenizers}
        for example in examples:
            answer, unit = example.answer or "", example.evidence_unit
            kind, evidence = kind_of(answer), example.document[slice(*example.evidence)]
            span = answer if answer in example.unit_texts[unit] else evidence
            lessons[SPAN].append(replace(_about_unit(example, unit), references=(span,)))
            lessons[KIND].append(replace(_about_unit(example, unit, span), references=(kind,)))
            lessons[QUESTION].append(_asking(example, unit, kind, kind if kind in YES_OR_NO else answer))
            lessons[ANSWER].append(replace(example, question=example.target, references=(answer,)))
        return [
            item for template, lesson in lessons.items() for item in items_of(lesson, self._prompt_tokenizers[template])
        ]

    def predict(self, examples: Sequence[GroundedExample], *, stage: str) -> list[str]:
        blind = [replace(example, references=("",), answer=None, evidence=Span(0, 0)) for example in examples]
        model, end_tokens = self.context.model, self.context.prompt_tokenizer.end_tokens
        limit = self.context.settings.max_new_tokens
        sample = partial(generate_with_transformers, model, max_new_tokens=limit, end_tokens=end_tokens, **_SAMPLING)
        with generator(model, max_new_tokens=limit, end_tokens=end_tokens) as greedy:
            return self.context.in_groups(partial(self._questions, greedy, sample), blind, _TOGETHER, stage=stage)

    def _questions(self, greedy: Generate, sample: Generate, examples: Sequence[GroundedExample]) -> list[str]:
        units = list(map(next_rationale, examples))
        spans = self._say(greedy, SPAN, list(map(_about_unit, examples, units)))
        kinds = list(map(kind_of, self._say(greedy, KIND, list(map(_about_unit, examples, units, spans)))))
        drafts = []
        for example, unit, span, kind in zip(examples, units, spans, kinds, strict=True):
            answer = kind if kind in YES_OR_NO else span
            torch.manual_seed(derive_seed(self.context.settings.seed, "sg-cqg", example.id))
            sampled = self._say(sample, QUESTION, [_asking(example, unit, kind, answer)])
            drafts.append((sampled, answer, [turn.question for turn in example.history]))
        asked = [(at, question) for at, draft in enumerate(drafts) for question in worth_asking(*draft)]
        answers = self._say(greedy, ANSWER, [replace(examples[at], question=question) for at, question in asked])
        given: list[dict[str, str]] = [{} for _ in examples]
        for (at, question), answer in zip(asked, answers, strict=True):
            given[at][question] = answer
        return [choose_question(*draft, found.__getitem__) for draft, found in zip(drafts, given, strict=True)]

    def _say(self, generate: Generate, template: str, examples: Sequence[GroundedExample]) -> list[str]:
        if not examples:
            return []
        prompt_tokenizer = self._prompt_tokenizers[template]
        prompts = [prompt.ids for prompt in prompt_tokenizer.prompts(examples)]
        return list(map(prompt_tokenizer.decode, generate(prompts)))


def _about_unit(example: GroundedExample, unit: int, span: str = "") -> GroundedExample:
    text = example.unit_texts[unit]
    whole = Span(0, len(text))
    return replace(example, document=text, units=(whole,), evidence=whole, answer=span[:_LONGEST_SHOWN])


def _asking(example: GroundedExample, unit: int, kind: str, answer: str) -> GroundedExample:
    about = f"Kind: {'yes or no' if kind in YES_OR_NO else kind} Rationale: {example.unit_texts[unit][:_LONGEST_SHOWN]}"
    return replace(example, question=about, answer=answer[:_LONGEST_SHOWN])
