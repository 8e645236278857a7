"""A served model's answers, one call for each prompt."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from zoe.core.errors import RunError
from zoe.models.answerer import Answerer, Chat, ChoicePrompt, NoAnswer, Reply, as_row
from zoe.models.served.caller import THOUGHT_TOO_LONG, TOO_LONG, ChatCaller
from zoe.models.served.completions import Completion
from zoe.models.served.concessions import Concession, notes_on
from zoe.models.served.connection import ServerConnection
from zoe.models.served.labels import has_decided, label_probabilities
from zoe.store.spec import Settings

HOPELESS_AFTER = 40  # failures, before any answer
_CUT_OFF = "were cut off before they named an answer"
_SHORTENED = "were shortened by the server"
_SMALLEST_CONTEXT = 1000  # a lower count of tokens may only leave out those that the server had cached
_REMEDIES = {
    TOO_LONG: "Give the server a longer context, or lower the input limit.",
    _SHORTENED: "Give the server a longer context, or lower the input limit.",
    _CUT_OFF: "Raise the answer limit, or ask for the label alone.",
    THOUGHT_TOO_LONG: "Raise the answer limit and the server's context, or turn thinking off on the server.",
}


class ServedAnswerer(Answerer):
    def __init__(self, name: str, address: str, key: str | None, settings: Settings) -> None:
        self.side_by_side = settings.concurrency
        connection = ServerConnection(address, key, settings.concurrency)
        self._name, self._host = name, connection.host
        self._caller = ChatCaller(name, connection, settings.max_new_tokens)
        self._lock = threading.Lock()
        self._failures: Counter[str] = Counter()
        self._models: set[str] = set()  # as the server names those that answered
        self._has_answered = self._has_chosen = self._got_logprobs = False

    def batches(self, lengths: Sequence[int], block: int | None, choices: int = 0) -> list[list[int]]:
        return [[index] for index in range(len(lengths))]

    def generate(self, chats: Sequence[Chat]) -> list[str]:
        texts = []
        for chat in chats:
            with self._counted():
                texts.append(self._complete(chat, logprobs=False).text)
        return texts

    def choose(self, prompts: Sequence[ChoicePrompt]) -> list[Reply]:
        replies = []
        for prompt in prompts:
            try:
                with self._counted():
                    replies.append(self._reply(prompt))
            except NoAnswer as failure:
                replies.append(Reply(failure=failure.reason))
        return replies

    def notes(self) -> list[str]:
        made, notes = self._caller.concessions, []
        with self._lock:
            models = sorted(self._models)
        if models and models != [self._name]:
            notes.append(f"Asked for {self._name}, the server answered as {' and '.join(models)}.")
        notes += notes_on(made)
        if self._has_chosen and not self._got_logprobs and Concession.NO_LOGPROBS not in made:
            notes.append("The server gave no log-probabilities, so answers were read from its text.")
        return notes + [f"Some prompts {reason} ({said})." for reason, said in self._caller.refusals.copy().items()]

    def _reply(self, prompt: ChoicePrompt) -> Reply:
        completion = self._complete(prompt.messages, logprobs=True)
        if completion.is_cut and not has_decided(completion.text, prompt.labels):
            raise NoAnswer(_CUT_OFF)
        if completion.tokens:
            self._got_logprobs = True
        self._has_chosen = True
        return Reply(completion.text, label_probabilities(completion, prompt.labels))

    def _complete(self, chat: Chat, *, logprobs: bool) -> Completion:
        completion = self._caller.complete(as_row(chat), logprobs=logprobs)
        if completion.model:
            with self._lock:
                self._models.add(completion.model)
        if completion.withheld:
            raise NoAnswer(completion.withheld)
        if _was_shortened(chat, completion.prompt_tokens):
            raise NoAnswer(_SHORTENED)
        if not completion.text:
            raise NoAnswer("held only thinking" if completion.has_thought else "came back empty")
        return completion

    @contextmanager
    def _counted(self) -> Iterator[None]:
        """Ends a run in which every call fails, before it has paid for them all."""
        try:
            yield
        except NoAnswer as failure:
            with self._lock:
                self._failures[failure.reason] += 1
                if not self._has_answered and self._failures.total() >= HOPELESS_AFTER:
                    raise RunError(self._why_hopeless()) from None
            raise
        self._has_answered = True

    def _why_hopeless(self) -> str:
        ((reason, count),) = self._failures.most_common(1)
        said = f" ({self._caller.refusals[reason]})" if reason in self._caller.refusals else ""
        share = "all" if count == self._failures.total() else str(count)
        opening = f"None of the first {self._failures.total()} calls to {self._host} gave an answer"
        return f"{opening}: {share} {reason}{said}. {_REMEDIES.get(reason, '')}".rstrip()


def _was_shortened(chat: Chat, tokens_read: int) -> bool:
    """Ollama drops a part of a long prompt without a word, which would pass for a bias. A word is a token or more."""
    return _SMALLEST_CONTEXT <= tokens_read < 0.9 * sum(len(message.content.split()) for message in chat)
