"""GenX (Varab and Xu, 2023): a tuned summariser scores extracts, and greedy search picks the sentences."""

from collections.abc import Callable, Sequence

from zoe.core.records import GroundedExample
from zoe.models.local.likelihood import Likelihood
from zoe.training.method import Method

MOST_SENTENCES = 3
_SCORED_AT_ONCE = 8


def extract(sentences: Sequence[str], score: Callable[[Sequence[str]], list[float]]) -> list[str]:
    """Add the unused sentence that gives the whole summary the best score."""
    chosen: list[str] = []
    unused = list(dict.fromkeys(sentences))
    while unused and len(chosen) < MOST_SENTENCES:
        scores = score([" ".join([*chosen, sentence]) for sentence in unused])
        chosen.append(unused.pop(scores.index(max(scores))))
    return chosen


class GenX(Method):
    def predict(self, examples: Sequence[GroundedExample], *, stage: str) -> list[str]:
        return self.context.one_by_one(self._summary, examples, stage=stage)

    def _summary(self, example: GroundedExample) -> str:
        prompt_tokenizer = self.context.prompt_tokenizer
        likelihood = Likelihood(self.context.model, [prompt_tokenizer.prompts([example])[0].ids])

        def mean_log_probabilities(texts: Sequence[str]) -> list[float]:
            # Without an end token, which would favour the sentences that end a summary at every step.
            answers = [
                prompt_tokenizer.token_ids(text)[: self.context.settings.max_input_tokens] or [0] for text in texts
            ]
            return [-loss for loss in likelihood.nll_of_alternatives(answers, _SCORED_AT_ONCE)]

        by_length = sorted(example.unit_texts, key=len)  # for batches with little padding
        return " ".join(extract(by_length, mean_log_probabilities))
