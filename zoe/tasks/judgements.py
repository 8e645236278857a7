"""Which of two responses a judge's reply prefers. One that names neither, or both, is never guessed at."""

from zoe.tasks.letters import ShownOptions, option_in

TIE = 2
_SIDES = ShownOptions(("Response A", "Response B", "tie"), ("A", "B"))


def side_in(reply: str) -> int | None:
    """0 for the response that was shown first, 1 for the second, or `TIE`."""
    return option_in(reply, _SIDES)
