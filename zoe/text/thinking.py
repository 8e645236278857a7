"""A reasoning model's reply without its thinking."""

import re

_THOUGHT = re.compile(
    r"^.*(?:</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>)", re.DOTALL
)
_OPENING = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|>analysis")
_END_TOKEN = re.compile(r"(?:<\|(?:im_end|eot_id|endoftext|end|return)\|>|<end_of_turn>|</s>)\s*$")


def after_thinking(reply: str) -> str | None:
    """None if the thinking never ends. A chat template may have opened it, so its end alone is enough."""
    answer = _THOUGHT.sub("", reply).strip()
    return None if _OPENING.match(answer) else _END_TOKEN.sub("", answer)
