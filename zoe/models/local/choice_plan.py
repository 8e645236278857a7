"""Which prompts a local model chooses for together, found from their texts. No torch here."""

from collections.abc import Sequence
from itertools import groupby

from zoe.models.answerer import ChoicePrompt, by_length
from zoe.models.kinds import Workload
from zoe.models.lines import SHARE_A_PROMPT
from zoe.models.local.shape import ModelShape
from zoe.models.prefix_tree import TOKENS_IN_A_PASS, shared_start

_MOST_PROMPTS = 128  # each has logits for the whole vocabulary
_CPU_PARAMETERS_READ = 2 * 10**11  # by all of a batch's tokens, which takes a few seconds
_FEWEST_TOKENS = 256  # with fewer, a product waits for its weights
_TEMPLATE_TOKENS = 8  # about as many follow the last message


def choice_batches(shape: ModelShape, workload: Workload, prompts: Sequence[ChoicePrompt]) -> list[list[int]]:
    """Prompts that start alike are neighbours. A record's stay together, unless they alone are too many."""
    room = workload.memory.micro_batch_tokens
    if workload.device.kind == "cpu":
        room = min(room, max(_FEWEST_TOKENS, _CPU_PARAMETERS_READ // shape.encoder_parameters))
    if shape.model_type not in SHARE_A_PROMPT:
        return by_length([prompt.length for prompt in prompts], room, most=_MOST_PROMPTS)
    room = min(room, TOKENS_IN_A_PASS)
    records = [list(indices) for _, indices in groupby(range(len(prompts)), lambda index: prompts[index].record)]
    records.sort(key=lambda indices: _text(prompts[indices[0]]))
    order = [index for indices in records for index in indices]
    tokens = dict(zip(order, unshared_tokens(shape, [prompts[index] for index in order]), strict=True))
    batches: list[list[int]] = []
    filled = 0.0
    for indices in records:
        fits = sum(tokens[index] for index in indices) <= room and len(indices) <= _MOST_PROMPTS
        for together in [indices] if fits else [[index] for index in indices]:
            size = sum(tokens[index] for index in together)
            if not batches or filled + size > room or len(batches[-1]) + len(together) > _MOST_PROMPTS:
                batches.append([])
                filled = 0
            batches[-1] += together
            filled += size
    return batches


def unshared_tokens(shape: ModelShape, prompts: Sequence[ChoicePrompt]) -> list[float]:
    """About how many of each prompt's tokens are read, after the prompt before it."""
    if shape.model_type not in SHARE_A_PROMPT:
        return [prompt.length for prompt in prompts]
    counts, previous = [], ""
    for prompt in prompts:
        text = _text(prompt)
        unshared = 1 - shared_start(previous, text) / max(1, len(text))
        counts.append(min(prompt.length, unshared * prompt.length + _TEMPLATE_TOKENS))
        previous = text
    return counts


def _text(prompt: ChoicePrompt) -> str:
    return "\n".join(message.content for message in prompt.messages)
