"""A reasoning model's reply without its thinking."""

import re

FINAL_CHANNEL = "<|channel|>final<|message|>"  # gpt-oss's, which is free to reason until that is written
THINKING_BLOCKS = {
    "<think>": "</think>",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
}
# A prompt may ask for these, and gpt-oss has channels.
_ALSO = {"<thinking>": "</thinking>", "<reasoning>": "</reasoning>", "<|channel|>analysis": FINAL_CHANNEL}
_THOUGHT = re.compile(f"^.*(?:{'|'.join(map(re.escape, (THINKING_BLOCKS | _ALSO).values()))})", re.DOTALL)
_OPENING = re.compile("|".join(map(re.escape, THINKING_BLOCKS | _ALSO)))
_END_TOKEN = re.compile(r"(?:<\|(?:im_end|eot_id|endoftext|end|return)\|>|<end_of_turn>|</s>)\s*$")


def after_thinking(reply: str) -> str | None:
    """None if the thinking never ends. A chat template may have opened it, so its end alone is enough."""
    answer = _THOUGHT.sub("", reply).strip()
    return None if _OPENING.match(answer) else _END_TOKEN.sub("", answer)
