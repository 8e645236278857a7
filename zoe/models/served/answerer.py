"""A served model's answers, one call for each prompt."""

from collections.abc import Sequence

import openai

from zoe.core.errors import RunError
from zoe.models.answerer import Answerer, Chat, ChoicePrompt, NoAnswer, Reply, as_row
from zoe.store.spec import Settings


class ServedAnswerer(Answerer):
    def __init__(self, name: str, address: str, key: str | None, settings: Settings) -> None:
        self.side_by_side = settings.concurrency
        self._name, self._limit = name, settings.max_new_tokens
        self._client = openai.OpenAI(base_url=address, api_key=key or "none")

    def batches(self, lengths: Sequence[int], block: int | None, choices: int = 0) -> list[list[int]]:
        return [[index] for index in range(len(lengths))]

    def generate(self, chats: Sequence[Chat]) -> list[str]:
        return [self._text(chat) for chat in chats]

    def choose(self, prompts: Sequence[ChoicePrompt]) -> list[Reply]:
        try:
            return [Reply(self._text(prompt.messages)) for prompt in prompts]
        except NoAnswer as failure:
            return [Reply(failure=failure.reason) for _ in prompts]

    def _text(self, chat: Chat) -> str:
        try:
            completion = self._client.chat.completions.create(
                model=self._name, messages=as_row(chat)["messages"], max_tokens=self._limit, temperature=0
            )
        except openai.BadRequestError:
            raise NoAnswer("were refused by the server") from None
        except openai.APIError as error:
            raise RunError(f"The server gave no answer ({type(error).__name__}).") from None
        if text := completion.choices[0].message.content:
            return text.strip()
        raise NoAnswer("were empty")
