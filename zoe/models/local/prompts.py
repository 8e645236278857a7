"""From messages to a local model's token ids."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean
from typing import cast

from tokenizers import Encoding, Tokenizer

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.models.answerer import Chat, ChatMessage, WholeChat, as_row
from zoe.models.local.chat import ChatFormat
from zoe.models.local.files import read_chat_format, read_shape, read_tokenizer
from zoe.models.local.reasoning import empty_block, without_reasoning
from zoe.models.plain_text import ChatRow, Fallback, for_one_text
from zoe.models.prompts import Prompt, PromptBuilder, PromptFrame
from zoe.store.spec import Settings
from zoe.tasks.template import as_answered


@dataclass(frozen=True)
class TokenizedPrompt(Prompt):
    ids: list[int]


class PromptTokenizer(PromptBuilder):
    """In a task's prompt it cuts the document between tokens, so the messages keep the whole, and say where that is.

    A `chat` format writes out the special tokens. Without one the tokenizer adds them, except to an answer that has
    an `end_token`. `vocabulary` is the model's, where a tokenizer may have more tokens than that.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        settings: Settings,
        chat: ChatFormat | None = None,
        *,
        end_token: str = "",
        vocabulary: int = 0,
    ) -> None:
        super().__init__(settings)
        self._tokenizer, self._chat, self._end_token, self._vocabulary = tokenizer, chat, end_token, vocabulary
        self._around = lru_cache(maxsize=64)(chat.around if chat else _without_roles)
        self._room -= 0 if chat else tokenizer.num_special_tokens_to_add(False)
        self._unknown: int | None = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "<unk>")
        special = {
            index: token.content for index, token in tokenizer.get_added_tokens_decoder().items() if token.special
        }
        spellings = (f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in special.values() if token[1:])
        self._special = re.compile("|".join(spellings) or "(?!)")
        ending = self._encode(chat.after_answer if chat else end_token)
        self.end_tokens = [index for index in ending.ids if index in special]
        if chat and not self.end_tokens:
            raise InputError(f"{chat.model} has no token that ends an answer.")
        self.end_tokens += [token for token in (chat.stop_tokens if chat else ()) if token not in self.end_tokens]

    @classmethod
    def of(cls, model: str, settings: Settings) -> "PromptTokenizer":
        tokenizer, shape = read_tokenizer(model), read_shape(model)
        if not shape.is_decoder_only and shape.model_type != "t5gemma":
            return cls(tokenizer, settings, vocabulary=shape.vocabulary)
        chat = read_chat_format(model)
        if shape.is_decoder_only or chat.template:
            return cls(tokenizer, settings, chat, vocabulary=shape.vocabulary)
        # T5Gemma has a decoder-only model's tokenizer, which marks a text's start and not its end.
        return cls(tokenizer, settings, end_token=chat.after_answer, vocabulary=shape.vocabulary)

    @property
    def chat_format(self) -> ChatFormat | None:
        return self._chat

    def with_template(self, template: str, **settings: int) -> "PromptTokenizer":
        changed = self._settings.model_copy(update={"prompt": template, **settings})
        return PromptTokenizer(
            self._tokenizer, changed, self._chat, end_token=self._end_token, vocabulary=self._vocabulary
        )

    def prompts(self, examples: Sequence[GroundedExample], openings: Sequence[str] = ()) -> list[TokenizedPrompt]:
        return cast(list[TokenizedPrompt], super().prompts(examples, openings))

    def input_ids(self, chats: Sequence[Chat]) -> list[list[int]]:
        whole = (prompt.ids for prompt in self._measured([chat for chat in chats if isinstance(chat, WholeChat)]))
        filled = (ids for ids, _ in self._tokenized([chat for chat in chats if not isinstance(chat, WholeChat)]))
        return [next(whole if isinstance(chat, WholeChat) else filled) for chat in chats]

    def uncut(self, texts: Sequence[str]) -> list[TokenizedPrompt]:
        chats = [(ChatMessage("user", text),) for text in texts]
        tokenized = zip(chats, self.input_ids(chats), strict=True)
        return [TokenizedPrompt(chat, len(ids), False, False, ids) for chat, ids in tokenized]

    def token_ids(self, text: str) -> list[int]:
        """Of the text alone, however long."""
        ids: list[int] = self._encode(self._as_text(text)).ids
        return ids

    def token_starts(self, text: str) -> list[int]:
        return [start for start, _ in self._encode(text).offsets]

    def target(self, text: str) -> list[int]:
        """A target that the limit cuts loses its end token too, so the model isn't taught to stop there."""
        return self._whole_target(text)[: self._settings.max_new_tokens]

    def label_ids(self, label: str) -> tuple[int, ...]:
        """As the start of an answer."""
        if not self._chat:
            return tuple(self.token_ids(label))
        return self._after_prompt(self._chat.before_label + self._as_text(label))

    @cached_property
    def reasoning_ids(self) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
        """Where the model may open a reasoning block by itself: the opening, and a whole block with nothing in it."""
        if not self._chat or not self._chat.template:
            return None
        added = (token.content for token in self._tokenizer.get_added_tokens_decoder().values())
        block = empty_block(" ".join([self._chat.template, *added]))
        return block and (self._after_prompt(block[0]), self._after_prompt(block[1]))

    def target_for(self, example: GroundedExample, response: str | None = None) -> list[int]:
        """The example's own target or a response to it, in the words that the prompt asks for."""
        return self.target(as_answered(example.target if response is None else response, example, self.template))

    def unused_opener(self, targets: Iterable[list[int]]) -> int:
        """A token that starts none of the targets and ends no answer. The last ones are the rarest, or spare."""
        taken = {*(ids[0] for ids in targets), *self.end_tokens}
        free = set(self._tokenizer.get_vocab().values()) - taken
        return max(token for token in free if not self._vocabulary or token < self._vocabulary)

    def target_length(self, example: GroundedExample) -> int:
        return len(self._whole_target(as_answered(example.target, example, self.template)))

    def sample(self, example: GroundedExample) -> tuple[str, str]:
        prompt, target = self.prompts([example])[0].ids, self.target_for(example)
        return self.decode(prompt, special_tokens=True), self.decode(target, special_tokens=True)

    def decode(self, ids: Sequence[int], *, special_tokens: bool = False) -> str:
        """All of it with `special_tokens`. Otherwise as an answer, and so without a chat model's reasoning."""
        text: str = self._tokenizer.decode(list(ids), skip_special_tokens=not special_tokens)
        if self._chat and not special_tokens:
            whole = self._tokenizer.decode(list(ids), skip_special_tokens=False)  # its marks may be special tokens
            answer = without_reasoning(whole)
            if answer != whole:
                text = self._tokenizer.decode(self._encode(answer).ids, skip_special_tokens=True)
        return text.strip()

    def unknown_share(self, prompts: Sequence[Prompt]) -> float:
        tokenized = cast(Sequence[TokenizedPrompt], prompts)  # they are this builder's
        return fmean(token == self._unknown for prompt in tokenized for token in prompt.ids)

    def unknown_letters(self, texts: Iterable[str]) -> set[str]:
        letters = {character for character in set().union(*texts) if character.isalpha()}
        unknown = {letter for letter in letters if self._unknown in self._encode(letter).ids}
        if not unknown:
            return unknown
        # A vocabulary of whole words has its letters only inside them.
        spelt = set("".join(self._tokenizer.get_vocab()).lower())
        return {letter for letter in unknown if not letter.isascii() and letter.lower() not in spelt}

    def _whole_target(self, text: str) -> list[int]:
        lead = self._chat.before_answer if self._chat else ""
        encoding = self._encode(lead + self._as_text(text.strip() if self._chat and self._chat.trims else text))
        return [*encoding.ids, self.end_tokens[0]] if self.end_tokens else self._ids(encoding)

    def _after_prompt(self, text: str) -> tuple[int, ...]:
        """Given the text alone, SentencePiece would put a space before it, even where a line break comes first."""
        ending = self._around(None)[1]
        before, whole = self._encode(ending).ids, self._encode(ending + text).ids
        return tuple(whole[len(before) :] if whole[: len(before)] == before else self._encode(text).ids)

    def _fallbacks(self, chat: ChatRow) -> Sequence[Fallback]:
        return self._chat.fallbacks(chat) if self._chat else for_one_text(chat)

    def _measured(self, chats: Sequence[WholeChat]) -> list[TokenizedPrompt]:
        """A special token in the person's text stays one, as it does in Transformers."""
        texts = [self._chat.prompt(as_row(chat)) if self._chat else chat[0].content for chat in chats]
        tokenized = map(self._ids, self._tokenizer.encode_batch(texts, add_special_tokens=False))
        return [TokenizedPrompt(chat, len(ids), False, False, ids) for chat, ids in zip(chats, tokenized, strict=True)]

    def _filled(self, framed: Sequence[tuple[GroundedExample, PromptFrame]]) -> list[TokenizedPrompt]:
        prompts, chats = [], [frame.around(example.document.rstrip()) for example, frame in framed]
        for (example, _), chat, (ids, kept) in zip(framed, chats, self._tokenized(chats), strict=True):
            evidence_cut = False
            if kept is not None:
                last = max(span.end for span in example.all_evidence)
                evidence_cut = kept < len(self._as_text(example.document[:last]))
            prompts.append(TokenizedPrompt(chat, len(ids), evidence_cut, kept is not None, ids))
        return prompts

    def _tokenized(self, chats: Sequence[Chat]) -> list[tuple[list[int], int | None]]:
        """With how many characters of its document each keeps, if the limit cuts that."""
        parts = []
        for *earlier, user in chats:
            text, system = user.content, earlier[0].content if earlier else None
            start, end = user.document or (len(text), len(text))
            if self._chat and self._chat.trims:
                indent = len(text) - len(text.lstrip())
                text, start, end = text.strip(), max(0, start - indent), max(0, end - indent)
            head, tail = self._written_out(PromptFrame(system, text[:start], text[end:]))
            parts.append((head, self._as_text(text[start:end]), tail))
        encodings = self._tokenizer.encode_batch(list(map("".join, parts)), add_special_tokens=False)
        results: list[tuple[list[int], int | None]] = []
        for (head, document, tail), encoding in zip(parts, encodings, strict=True):
            if len(encoding) <= self._room or not document:
                results.append((self._ids(encoding), None))
            else:
                ending = self._encode(tail)
                encoding.truncate(self._room - len(ending))
                results.append((self._ids(Encoding.merge([encoding, ending])), encoding.offsets[-1][1] - len(head)))
        return results

    def _written_out(self, frame: PromptFrame) -> tuple[str, str]:
        """The text before the document, and after it."""
        head, tail = self._around(frame.system and self._as_text(frame.system))
        return head + self._as_text(frame.before), self._as_text(frame.after) + tail

    def _length(self, frame: PromptFrame) -> int:
        head, tail = self._written_out(frame)
        return len(self._encode(head.rstrip() + tail))

    def _as_text(self, text: str) -> str:
        """A space breaks up a corpus's own "</s>", which would end the input."""
        return self._special.sub(r"\g<0> ", text)

    def _encode(self, text: str) -> Encoding:
        return self._tokenizer.encode(text, add_special_tokens=False)

    def _ids(self, encoding: Encoding) -> list[int]:
        ids: list[int] = (encoding if self._chat else self._tokenizer.post_process(encoding)).ids
        return ids


def _without_roles(system: str | None) -> tuple[str, str]:
    return f"{system} " if system else "", ""
