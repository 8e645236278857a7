"""The samples that lm-eval writes under `--log_samples`."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from zoe.core.errors import InputError
from zoe.core.prompted import letter_of
from zoe.corpora.files.json_file import texts_in
from zoe.corpora.files.table import text_of
from zoe.corpora.predictions.outputs import EMPTY, FAILED, FileOutputs, ModelOutput

Sample = dict[str, Any]

_INVALID = "[invalid]"  # where a filter's pattern found nothing
_TASK = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT")


def is_sample(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"doc_id", "doc", "filtered_resps"}


def is_summary(content: Any) -> bool:
    """The file of results that stands beside the samples."""
    return isinstance(content, dict) and content.keys() >= {"results", "configs"}


def read_samples(files: dict[str, list[Sample]]) -> FileOutputs:
    """By file, of which each task has one."""
    tasks = Counter(found[1] for name in files if (found := _TASK.search(name)))
    if repeated := [task for task, times in tasks.items() if times > 1]:
        raise InputError(f"There are several runs of lm-eval's task {repeated[0]} here. Give the samples of one.")
    outputs, kept, notes = [], [], []
    for name, samples in files.items():
        samples, on_filter = _of_one_filter(samples)
        try:
            outputs += [replace(_output(sample), file=name) for sample in samples]
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"{name} has lm-eval's samples, but neither a written answer nor a log-likelihood for each option."
            ) from None
        kept += samples
        notes += on_filter
    if any(output.choice is not None for output in outputs):
        notes.append("Each prediction is the option with the highest log-likelihood, as in lm-eval's acc.")
        if normed := [float(sample["acc_norm"]) for sample in kept if isinstance(sample.get("acc_norm"), int | float)]:
            notes[-1] += f" Its acc_norm, which divides by an option's length, is {fmean(normed):.3f} in this file."
    return FileOutputs(outputs, all(output.id for output in outputs), notes=list(dict.fromkeys(notes)))


def _of_one_filter(samples: Sequence[Sample]) -> tuple[list[Sample], list[str]]:
    """Each filter has a line for each question. The one that found most answers is taken, whatever they score."""
    by_filter: dict[str, dict[str, Sample]] = {}
    for sample in samples:
        by_filter.setdefault(text_of(sample.get("filter")), {}).setdefault(text_of(sample["doc_id"]), sample)

    def unfound(name: str) -> int:
        return sum(_first(sample["filtered_resps"]) in (_INVALID, "") for sample in by_filter[name].values())

    chosen, notes = min(by_filter, key=unfound), []
    if len(by_filter) > 1:
        notes.append(f"Of lm-eval's filters ({', '.join(by_filter)}), {chosen} was read: none found more answers.")
    if unfound(chosen):
        notes.append("Where lm-eval's filter found no answer, the whole reply was read.")
    return list(by_filter[chosen].values()), notes


def _output(sample: Sample) -> ModelOutput:
    doc, requests = sample["doc"], _requests(sample.get("arguments"))
    output = ModelOutput(
        id=text_of(doc.get("id")) if isinstance(doc, dict) else "",
        beside=tuple(texts_in(doc)),
        has_question=True,
        options=_options_in(doc),
    )
    responses = sample["filtered_resps"]
    if not all(map(_is_likelihood, responses)):
        text = _first(responses)
        text = _first(sample.get("resps")) if text in (_INVALID, "") else text
        return replace(output, text=text, failure=None if text.strip() else EMPTY)
    if any(context for context, _ in requests):  # for mutual information, each option is also asked without one
        requests = [request for request in requests if request[0]]
    likelihoods = [float(response[0]) for response in responses][: len(requests) or None]
    if len(likelihoods) < 2:
        raise ValueError
    if any(map(math.isnan, likelihoods)) or max(likelihoods) == -math.inf:
        return replace(output, failure=FAILED)
    choice, endings = likelihoods.index(max(likelihoods)), tuple(ending.strip() for _, ending in requests)
    was_right = bool(sample["acc"]) if sample.get("acc") in (0, 1) else None
    output = replace(output, text=letter_of(choice), choice=choice, was_right=was_right)
    are_letters = all(ending.strip("().").upper() == letter_of(place) for place, ending in enumerate(endings))
    if are_letters or len(set(endings)) == 1:  # in WinoGrande, the options are in the contexts
        return output
    return replace(output, text=endings[choice], options=endings)


def _is_likelihood(response: Any) -> bool:
    """With whether it is the greedy continuation. Both are saved as text."""
    return isinstance(response, list) and len(response) == 2 and str(response[1]) in ("True", "False")


def _requests(arguments: Any) -> list[tuple[str, str]]:
    """Contexts and continuations. Earlier releases list them, and later ones name them."""
    listed = [list(request.values()) for request in arguments.values()] if isinstance(arguments, dict) else arguments
    return [(text_of(request[0]), text_of(request[1])) for request in listed or () if len(request) > 1]


def _options_in(doc: Any) -> tuple[str, ...]:
    options = (doc.get("choices") or doc.get("options")) if isinstance(doc, dict) else None
    options = options.get("text") if isinstance(options, dict) else options
    return tuple(map(text_of, options)) if isinstance(options, list) else ()


def _first(responses: Any) -> str:
    while isinstance(responses, list):
        responses = responses[0] if responses else None
    return text_of(responses)
