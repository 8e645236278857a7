"""From examples to messages. The form's preview and the run share this code, so they can't disagree."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, NoReturn

from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.core.records import GroundedExample, Span
from zoe.models.answerer import Chat, ChatMessage, WholeChat
from zoe.models.chats import chat_row, cut_short, document_parts, earlier_turns, without_turns
from zoe.models.plain_text import ChatRow, Fallback, for_passages, rewritten
from zoe.store.spec import Settings
from zoe.tasks import get_task
from zoe.tasks.template import around_document, as_answered, as_shown, uses_chat

# A short word, a few digits or letters of another alphabet, or any other character.
_ROUGH_TOKEN = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|[\u00c0-\u07ff]{1,3}|\S")


@dataclass(frozen=True)
class Prompt:
    messages: Chat
    length: int  # in tokens
    evidence_cut: bool  # the limit took some or all of the evidence
    is_cut: bool  # it took anything of the document
    # Of the person's own chat:
    turns_dropped: int = field(default=0, kw_only=True)
    fallbacks: tuple[Fallback, ...] = field(default=(), kw_only=True, repr=False)  # a repr is the cache's key


class PromptFrame(NamedTuple):
    """All of a prompt but its document."""

    system: str | None
    before: str
    after: str

    def around(self, document: str) -> Chat:
        place = Span(len(self.before), len(self.before) + len(document))
        user = ChatMessage("user", self.before + document + self.after, place)
        return (ChatMessage("system", self.system), user) if self.system else (user,)


def whole_prompt(example: GroundedExample, settings: Settings) -> Row:
    """As a row of a file, for any model: a chat's `messages`, or a `prompt` and any `system` message.

    A multiple-choice question also has its options' `letters`.
    """
    if uses_chat(example, settings.prompt):
        return chat_row(example)
    task = get_task(settings.task)
    template = settings.prompt or task.defaults()[0]
    head, tail = around_document(template, task, example, settings.history_turns)
    system = {"system": example.instruction} if example.instruction else {}
    letters = {"letters": list(example.choices)} if example.is_multiple_choice else {}
    return {**system, "prompt": head + as_shown(example, template).document.rstrip() + tail, **letters}


class PromptBuilder:
    """Fits prompts to the length limit: it drops old history, then the document's end, never the question.

    An example from a chat keeps the person's own messages, unless the settings have a prompt.
    It only estimates tokens. A kind of model that can count them overrides `token_starts`.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings, self._task = settings, get_task(settings.task)
        self.template = settings.prompt or self._task.defaults()[0]
        self._room = settings.max_input_tokens

    def prompts(self, examples: Sequence[GroundedExample], openings: Sequence[str] = ()) -> Sequence[Prompt]:
        """An opening, such as demonstrations, goes before a task's prompt where it has room."""
        pairs = zip(examples, openings or [""] * len(examples), strict=True)
        shown = [(as_shown(example, self.template), text) for example, text in pairs if not self.uses_chat(example)]
        filled = iter(self._filled([self._framed(example, opening) for example, opening in shown]))
        chats = list(filter(self.uses_chat, examples))
        fitted = map(self._fitted, chats, self.whole_chats(chats))
        return [next(fitted if self.uses_chat(example) else filled) for example in examples]

    def uses_chat(self, example: GroundedExample) -> bool:
        return uses_chat(example, self._settings.prompt)

    def whole_lengths(self, examples: Sequence[GroundedExample]) -> list[int]:
        """In tokens, of the prompts that a cut would spoil: the person's chats, and multiple-choice questions."""
        chats = self.whole_chats(list(filter(self.uses_chat, examples)))
        questions = [self._framed(example, "") for example in examples if example.is_multiple_choice]
        around = self._settings.max_input_tokens - self._room
        lengths = (around + self._length(frame) + len(self.token_starts(whole.document)) for whole, frame in questions)
        return [*(prompt.length for prompt in chats), *lengths]

    def whole_chats(self, examples: Sequence[GroundedExample]) -> Sequence[Prompt]:
        """The person's own messages, however long."""
        return self._chat_prompts([(example, example.document) for example in examples])

    def uncut(self, texts: Sequence[str]) -> Sequence[Prompt]:
        """Each text as the user's message, however long."""
        return [Prompt((ChatMessage("user", text),), len(self.token_starts(text)), False, False) for text in texts]

    def token_starts(self, text: str) -> list[int]:
        return [token.start() for token in _ROUGH_TOKEN.finditer(text)]

    def room_for_document(self, example: GroundedExample) -> int:
        """In tokens."""
        if self.uses_chat(example):
            latest = without_turns(example, earlier_turns(example))
            return self._settings.max_input_tokens - self._chat_prompts([(latest, cut_short(latest, 0)[0])])[0].length
        return self._room - self._length(self._fitting_frame(example, ""))

    def label_answers(self, example: GroundedExample) -> list[str]:
        return [as_answered(label, example, self.template) for label in example.choices]

    def target_length(self, example: GroundedExample) -> int:
        """In tokens, before the answer limit cuts it."""
        return len(self.token_starts(as_answered(example.target, example, self.template)))

    def sample(self, example: GroundedExample) -> tuple[str, str]:
        """The prompt and the target, as the model gets them."""
        shown = "\n\n".join(message.content for message in self.prompts([example])[0].messages if message.content)
        return shown, as_answered(example.target, example, self.template)

    def unknown_share(self, prompts: Sequence[Prompt]) -> float:
        return 0.0

    def unknown_letters(self, texts: Iterable[str]) -> set[str]:
        """Those that no token of the model has."""
        return set()

    def _fitted(self, example: GroundedExample, whole: Prompt) -> Prompt:
        limit = self._settings.max_input_tokens
        if whole.length <= limit:
            return whole
        turns = earlier_turns(example)

        def without(count: int) -> Prompt:
            return self.whole_chats([without_turns(example, turns[:count])])[0]

        dropped = bisect_left(range(len(turns)), True, key=lambda count: without(count).length <= limit)
        prompt = without(dropped) if dropped else whole
        if prompt.length > limit:
            prompt = self._cut(without_turns(example, turns), prompt)
        return replace(prompt, turns_dropped=dropped)

    def _cut(self, example: GroundedExample, prompt: Prompt) -> Prompt:
        """A template may quote or escape the document, so each cut is measured again."""
        limit, starts = self._settings.max_input_tokens, self.token_starts(example.document)
        end = len(example.document)
        while prompt.length > limit and end:
            kept = bisect_left(starts, end) - (prompt.length - limit)
            document, end = cut_short(example, starts[kept] if kept > 0 else 0)
            (prompt,) = self._chat_prompts([(example, document)])
        if not end and prompt.length >= limit:
            self._refuse(example, prompt.length)
        return replace(prompt, is_cut=True, evidence_cut=end < max(span.end for span in example.all_evidence))

    def _chat_prompts(self, documents: Sequence[tuple[GroundedExample, str]]) -> list[Prompt]:
        """Each example's chat around a document."""
        chats, used = [], []
        for example, document in documents:
            row = chat_row(example, document)
            used.append(tuple(self._fallbacks(row)))
            chats.append(WholeChat.of(rewritten(row, used[-1]), document_parts(document)))
        measured = zip(self._measured(chats), used, strict=True)
        return [replace(prompt, fallbacks=fallbacks) for prompt, fallbacks in measured]

    def _fallbacks(self, chat: ChatRow) -> Sequence[Fallback]:
        """An answerer may read nothing but the messages."""
        return for_passages(chat)

    def _measured(self, chats: Sequence[WholeChat]) -> Sequence[Prompt]:
        texts = (" ".join([*(message.content + message.fields for message in chat), chat.beside]) for chat in chats)
        return [
            Prompt(chat, len(self.token_starts(text)), False, False) for chat, text in zip(chats, texts, strict=True)
        ]

    def _filled(self, framed: Sequence[tuple[GroundedExample, PromptFrame]]) -> Sequence[Prompt]:
        """Each frame with as much of its example's document as it has room for."""
        prompts = []
        for example, frame in framed:
            document = example.document.rstrip()
            starts, room = self.token_starts(document), self._room - self._length(frame)
            if len(starts) <= room:
                prompts.append(Prompt(frame.around(document), self._room - room + len(starts), False, False))
            else:
                evidence_cut = starts[room] < max(span.end for span in example.all_evidence)
                prompts.append(Prompt(frame.around(document[: starts[room]].rstrip()), self._room, evidence_cut, True))
        return prompts

    def _framed(self, example: GroundedExample, opening: str) -> tuple[GroundedExample, PromptFrame]:
        """A multiple-choice question needs its passage and every option, so all of its prompt stands as evidence."""
        if not example.is_multiple_choice:
            return example, self._fitting_frame(example, opening)
        system, before, after = self._frame(example, 0, opening)
        text = before + example.document + after
        whole = Span(0, len(text.rstrip()))
        return replace(example, document=text, units=(whole,), evidence=whole), PromptFrame(system, "", "")

    def _fitting_frame(self, example: GroundedExample, opening: str) -> PromptFrame:
        fewest = 0 if opening else 1  # the last resort has neither an opening nor a turn
        for turns in reversed(range(fewest, min(self._settings.history_turns, len(example.history)) + 1)):
            frame = self._frame(example, turns, opening)
            if self._length(frame) <= self._room // 2:
                return frame
        frame = self._frame(example, 0)
        if (length := self._length(frame)) >= self._room:
            self._refuse(example, length)
        return frame

    def _refuse(self, example: GroundedExample, length: int) -> NoReturn:
        raise InputError(
            f"The instruction and question of {example.id} take {length} tokens, so an input limit of "
            f"{self._settings.max_input_tokens} leaves no room for its document. Raise the limit."
        )

    def _frame(self, example: GroundedExample, turns: int, opening: str = "") -> PromptFrame:
        before, after = around_document(self.template, self._task, example, turns)
        return PromptFrame(example.instruction, opening + before, after)

    def _length(self, frame: PromptFrame) -> int:
        return sum(len(self.token_starts(part)) for part in frame if part)
