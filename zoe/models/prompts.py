"""From examples to token ids. The form's preview and the run share this code, so they can't disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tokenizers import Encoding, Tokenizer

from zoe.errors import InputError
from zoe.records import GroundedExample
from zoe.store.spec import Settings
from zoe.tasks import get_task


@dataclass(frozen=True)
class Prompt:
    ids: list[int]
    evidence_cut: bool  # the limit took some or all of the evidence
    is_cut: bool  # it took anything of the document


class Encoder:
    """Fits prompts to the length limit: it drops old history, then the document's end, never the question."""

    def __init__(self, tokenizer: Tokenizer, settings: Settings) -> None:
        self._tokenizer = tokenizer
        self._settings = settings
        self._preamble = get_task(settings.task).preamble
        self._room = settings.max_input_tokens - tokenizer.num_special_tokens_to_add(False)
        self._unknown: int | None = tokenizer.token_to_id("<unk>")
        self._reserved = {index for index, token in tokenizer.get_added_tokens_decoder().items() if token.special}

    def prompts(self, examples: Sequence[GroundedExample]) -> list[Prompt]:
        preambles = [self._fitting_preamble(example) for example in examples]
        texts = [preamble + example.document for preamble, example in zip(preambles, examples, strict=True)]
        encodings = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        return [self._cut(*parts) for parts in zip(examples, preambles, encodings, strict=True)]

    def target(self, text: str) -> list[int]:
        """A target that the limit cuts loses its end token too, so the model isn't taught to stop there."""
        return self._ids(self._tokenizer.encode(text, add_special_tokens=False))[: self._settings.max_new_tokens]

    def cuts_target(self, text: str) -> bool:
        return len(self._tokenizer.encode(text)) > self._settings.max_new_tokens

    def decode(self, ids: Sequence[int], *, special_tokens: bool = False) -> str:
        text: str = self._tokenizer.decode(list(ids), skip_special_tokens=not special_tokens)
        return text.strip()

    def unknown_share(self, prompts: Sequence[Prompt]) -> float:
        return fmean(token == self._unknown for prompt in prompts for token in prompt.ids)

    def _fitting_preamble(self, example: GroundedExample) -> str:
        for turns in range(min(self._settings.history_turns, len(example.history)), 0, -1):
            preamble = self._preamble(example, turns)
            if self._length(preamble) <= self._room // 2:
                return preamble
        preamble = self._preamble(example, 0)
        if (length := self._length(preamble)) >= self._room:
            raise InputError(
                f"The instruction and question of {example.id} take {length} tokens, so an input limit of "
                f"{self._settings.max_input_tokens} leaves no room for its document. Raise the limit."
            )
        return preamble

    def _length(self, text: str) -> int:
        return len(self._tokenizer.encode(text.rstrip(), add_special_tokens=False))

    def _cut(self, example: GroundedExample, preamble: str, encoding: Encoding) -> Prompt:
        evidence_cut, is_cut = False, len(encoding) > self._room
        if is_cut:
            evidence_cut = encoding.offsets[self._room - 1][1] < len(preamble) + example.evidence.end
            encoding.truncate(self._room)
        return Prompt(self._ids(encoding), evidence_cut, is_cut)

    def _ids(self, encoding: Encoding) -> list[int]:
        """With the model's end token added. T5's vocabulary would also make one of a corpus's own "</s>"."""
        whole = self._tokenizer.post_process(encoding)
        return [
            self._unknown if self._unknown is not None and token in self._reserved and not added else token
            for token, added in zip(whole.ids, whole.special_tokens_mask, strict=True)
        ]
