"""What a model's chat template makes of messages, found without torch."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache, partial
from itertools import combinations
from typing import Any, NoReturn

from jinja2 import Template, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from zoe.core.errors import InputError
from zoe.models.local.reasoning import SWITCHES_OFF, closing_for
from zoe.models.plain_text import CALLS, RESULTS, SYSTEM, ChatRow, Fallback, for_one_text, for_passages, rewritten

_SYSTEM, _USER, _ANSWER = "\ue000system\ue000", "\ue000user\ue000", "\ue000answer\ue000"
_DATE_FORMAT = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1""")
_TODAY = date(2025, 1, 1)  # for templates that print it: a run's prompts must not change overnight


@dataclass(frozen=True)
class ChatFormat:
    model: str
    template: str | None
    tokens: dict[str, str] = field(default_factory=dict)  # bos_token and the like
    stop_tokens: tuple[int, ...] = ()  # the model's own, which its template may not use
    tool_template: str | None = None  # where the model has another for chats with `tools`

    def prompt(self, chat: ChatRow) -> str:
        """What `apply_chat_template` gives, with reasoning turned off. The chat has been through its `fallbacks`."""
        if self.template is None:
            return str(chat["messages"][0]["content"]).join(self.around(None))
        if not (text := self._applied(chat)):
            raise InputError(f"The chat template of {self.model} refuses one of these chats. Choose another model.")
        return text + self._closing

    def fallbacks(self, chat: ChatRow) -> Sequence[Fallback]:
        """The fewest with which the template neither refuses the chat nor leaves out a message, call or passage."""
        if self.template is None:
            return for_one_text(chat)
        marked, marks = _marked(chat)
        roles = {message["role"] for message in chat["messages"]}
        useful = for_passages(chat)
        if any(message.get("tool_calls") for message in chat["messages"]):
            useful.append(CALLS)
        useful += [fallback for fallback in (RESULTS, SYSTEM) if fallback.arguments[0] in roles]
        for count in range(len(useful) + 1):
            for fallbacks in combinations(useful, count):
                text = self._applied(rewritten(marked, fallbacks))
                if text and all(mark in text for mark in marks):
                    return fallbacks
        self.around(None)  # which refuses a template that can't show even one message
        return for_one_text(chat)

    def around(self, system: str | None) -> tuple[str, str]:
        """The text before and after the user's message. A template without a system role gets that text first."""
        if self.template is None:
            return self.tokens.get("bos_token", "") + (f"{system}\n" if system else ""), "\nAnswer:"
        if system and _SYSTEM in self._render(("system", _SYSTEM), ("user", _USER)):
            head, found, tail = self._render(("system", system), ("user", _USER)).rpartition(_USER)
            if found:
                return head, tail + self._closing
        head, found, tail = self._render(("user", _USER)).partition(_USER)
        if not found:
            raise InputError(f"The chat template of {self.model} can't show a user's message.")
        return head + (f"{system}\n\n" if system else ""), tail + self._closing

    @cached_property
    def trims(self) -> bool:
        """Whether the template strips the spaces around a message."""
        return self.template is not None and f"\t{_USER}\t" not in self._render(("user", f"\t{_USER}\t"))

    @property
    def before_answer(self) -> str:
        return " " if self.template is None else ""

    @cached_property
    def before_label(self) -> str:
        """The space that a finished turn has between the prompt and the answer, as Llama 2's and Mistral's have."""
        if self.template is None:
            return self.before_answer
        finished = self._render(("user", _USER), ("assistant", _ANSWER)).partition(_USER)[2].partition(_ANSWER)[0]
        return " " if finished == f"{self.around(None)[1]} " else ""

    @property
    def after_answer(self) -> str:
        """It holds the token that ends a turn."""
        closing = self.template and self._render(("user", _USER), ("assistant", _ANSWER)).partition(_ANSWER)[2]
        return (closing or "") + self.tokens.get("eos_token", "")

    def answering_template(self) -> str | None:
        """A template that gives ZOE's prompts to anyone who applies it, with no option to remember."""
        if self.template is None:
            return None
        asked, template = ("user", _USER), self.template
        if self._closing:
            closing = "{% if add_generation_prompt %}{{ " + json.dumps(self._closing) + " }}{% endif %}"
            template = template.removesuffix("\n") + closing  # Jinja drops a template's last line break
        for name, value in SWITCHES_OFF.items():
            if self._render(asked, switches={name: value}) != self._render(asked, switches={}):
                template = f"{{% set {name} = {json.dumps(value)} %}}\n{template}"
        if dates := {form: _TODAY.strftime(form) for _, form in _DATE_FORMAT.findall(template)}:
            template = f"{{% set strftime_now = {json.dumps(dates)}.get %}}\n{template}"
        return template

    @cached_property
    def _closing(self) -> str:
        """The end of a reasoning block that the template opens whatever it is told."""
        finished = self._render(("user", _USER), ("assistant", _ANSWER)).partition(_USER)[2]
        return closing_for(self._render(("user", _USER)).partition(_USER)[2], finished.partition(_ANSWER)[0])

    def _render(self, *messages: tuple[str, str], switches: Mapping[str, object] = SWITCHES_OFF) -> str:
        chat = {"messages": [{"role": role, "content": content} for role, content in messages]}
        return self._applied(chat, switches, is_asking=messages[-1][0] == "user")

    def _applied(self, chat: ChatRow, switches: Mapping[str, object] = SWITCHES_OFF, *, is_asking: bool = True) -> str:
        """Empty where the template refuses the chat. As in Transformers, a message has no keys without a value."""
        messages = [{key: value for key, value in message.items() if value is not None} for message in chat["messages"]]
        tools, documents = chat.get("tools"), chat.get("documents")
        if not isinstance(documents, list) or not all(isinstance(document, dict) for document in documents):
            documents = None  # Transformers takes no others
        template = _compiled(str((tools is not None and self.tool_template) or self.template), self.model)
        try:
            return template.render(
                messages=messages,
                add_generation_prompt=is_asking,
                tools=tools,
                documents=documents,
                **switches,
                **self.tokens,
            )
        except (TemplateError, TypeError, ValueError, LookupError):  # as where it adds a dictionary to a text
            return ""


def _marked(chat: ChatRow) -> tuple[ChatRow, list[str]]:
    """With a mark in the place of each text that must reach the model, since a template may trim or escape it."""
    marks: list[str] = []

    def mark() -> str:
        marks.append(f"mark{len(marks)}mark")
        return marks[-1]

    def marked_passage(passage: Any) -> Any:
        if not isinstance(passage, dict) or not passage:
            return mark()
        text_key = max(passage, key=lambda key: len(str(passage[key])))
        return passage | {"text" if "text" in passage else text_key: mark()}

    marked = json.loads(json.dumps(chat))
    for message in marked["messages"]:
        message["content"] = mark() if message.get("content") else ""
        for call in message.get("tool_calls") or ():
            call.get("function", call)["name"] = mark()
    for key in chat.keys() - {"messages", "tools"}:
        marked[key] = list(map(marked_passage, chat[key])) if isinstance(chat[key], list) else mark()
    return marked, marks


@lru_cache(maxsize=16)
def _compiled(template: str, model: str) -> Template:
    def refuse(message: str) -> NoReturn:
        raise TemplateError(message)

    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    sandbox.filters["tojson"] = partial(json.dumps, ensure_ascii=False)
    sandbox.globals |= {"raise_exception": refuse, "strftime_now": _TODAY.strftime}
    # Transformers' own tag marks the answer, and prints nothing.
    source = re.sub(r"(?<=\{%)(-?\s*(?:end)?)generation(?=\s*-?%\})", r"\1with", template)
    try:
        return sandbox.from_string(source)
    except TemplateSyntaxError as error:
        raise InputError(f"The chat template of {model} has an error in line {error.lineno}: {error}") from None
