"""One row of a file of predictions, with what else the row says."""

import re
from dataclasses import dataclass, field, replace

from zoe.text.thinking import after_thinking

FAILED = "failed"
EMPTY = "came back empty"
STILL_THINKING = "were cut off while thinking"
# What scripts write in the place of an answer.
_ERROR = re.compile(r"Error code: \d{3}\b|ERROR: |\[ERROR\]|\$ERROR\$|(?:openai\.)?(?:API\w*|RateLimit)Error\b")


@dataclass(frozen=True, kw_only=True)
class ModelOutput:
    id: str = ""
    text: str = ""
    file: str = ""
    failure: str | None = None  # why it holds no answer
    is_cut_off: bool = False  # by the limit on tokens
    beside: tuple[str, ...] = ()  # the row's other texts, among which its question may be
    has_question: bool = False  # one of those is, by its column's name
    choice: int | None = None  # the likeliest of `options`, or of their letters
    options: tuple[str, ...] = ()  # as the model was shown them, where the file says
    was_right: bool | None = None  # by the harness that wrote the file

    def tidied(self) -> "ModelOutput":
        """On one line, and without thinking. One that failed has no text."""
        answer, failure = after_thinking(self.text), self.failure
        if answer is None or (not answer and self.text.strip()):
            failure = STILL_THINKING
        elif _ERROR.match(answer):
            failure = FAILED
        text = "" if failure else " ".join((answer or "").split())
        return replace(self, id=self.id.strip(), text=text, failure=failure)


@dataclass
class FileOutputs:
    outputs: list[ModelOutput]
    has_ids: bool = True
    guessed_column: str | None = None
    notes: list[str] = field(default_factory=list)
