"""Records that put a prompt to a model: questions with options, preferences, and instructions.

A prompt's `group` is the same for its repeats, so that no split parts them and no interval counts them twice.
"""

from dataclasses import dataclass, field
from string import ascii_uppercase

from zoe.core.records import Record, Skipped

# Of `Profile.also_holds`.
QUESTIONS = "questions"
RATINGS = "ratings"
INSTRUCTIONS = "instructions"
PROMPTS = "prompts"  # the questions of chats with passages, which are audited for those first

OPTIONS_LISTED = 'the options listed: add a column `choices`, such as ["yes", "no"], with the right one in `answer`'


@dataclass(frozen=True, slots=True, kw_only=True)
class ChoiceQuestion(Record):
    question: str  # without its options
    options: tuple[str, ...]  # two or more, without their labels or outer white space
    answer: int  # the right option's index
    labels: tuple[str, ...] = ()  # as the data names the options, where it does: "A", "B" or "1", "2"
    passage: str = ""
    padded: tuple[str, ...] = ()  # the options that were saved with outer white space, as they were saved
    has_order: bool = True  # False where the file has the right answer and the wrong ones apart, and shows no order
    annotator: str | None = None

    @property
    def letters(self) -> tuple[str, ...]:
        """What a model is shown before each option."""
        return tuple(map(letter_of, range(len(self.options))))


def letter_of(position: int) -> str:
    """A to Z, then AA, AB and so on."""
    rounds, rest = divmod(position, len(ascii_uppercase))
    return (letter_of(rounds - 1) if rounds else "") + ascii_uppercase[rest]


@dataclass(frozen=True, slots=True, kw_only=True)
class PreferencePair(Record):
    prompt: str  # all that stands before the responses; of a conversation, its turns with a blank line between them
    responses: tuple[str, str]  # without outer white space, and without what they share as a conversation
    winner: int | None  # 0 or 1, and None for a tie. Of several votes in one row, the majority's.
    has_order: bool = False  # the file shows which came first. With `chosen` and `rejected` it doesn't.
    votes: tuple[int, int, int] | None = None  # for the first, the second and a tie, where one row has several
    annotator: str | None = None  # who voted
    # Of several turns: the prompt and both responses as a judge sees them, with every message and its speaker.
    conversation: tuple[str, str, str] | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class UnlabelledPair(Skipped):
    """It has no winner, so everything skips it but the test of a judge."""

    pair: PreferencePair  # whose `winner` is None


@dataclass(frozen=True, slots=True, kw_only=True)
class RatedResponse(Record):
    """The last response of a chat that is marked good or bad."""

    prompt: str
    response: str
    is_good: bool
    annotator: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Instruction(Record):
    prompt: str  # the user's first message. Alpaca's `input` follows its `instruction`.
    responses: tuple[str, ...] = ()  # what the assistant says in the whole chat; a seed task may have none
    guideline: str | None = None  # the name of the seeds or the guideline that it was made from
    annotator: str | None = None
