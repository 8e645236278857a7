"""How chat models mark their reasoning. ZOE scores and trains answers, so it turns reasoning off or leaves it out."""

from zoe.text.thinking import FINAL_CHANNEL, THINKING_BLOCKS

# What templates call their switch: Qwen3, SmolLM3 and GLM; DeepSeek-V3.1 and Granite; Seed-OSS.
SWITCHES_OFF: dict[str, bool | int] = {"enable_thinking": False, "thinking": False, "thinking_budget": 0}


def closing_for(opening: str, finished: str) -> str:
    """What must follow the `opening` of the model's turn, for its next token to be the answer's first.

    `finished` is what the template puts before an answer that was given without reasoning.
    """
    rest = finished.removeprefix(opening) if finished.startswith(opening) else ""
    for start, end in THINKING_BLOCKS.items():
        if opening.rfind(start) > opening.rfind(end):
            if end in rest:
                return rest
            return f"\n{end}\n\n" if opening.endswith("\n") else end
    return rest if rest.endswith(FINAL_CHANNEL) else ""


def empty_block(marks: str) -> tuple[str, str] | None:
    """The opening of the kind of block that `marks` mention, and such a block with nothing in it."""
    for start, end in THINKING_BLOCKS.items():
        if start in marks or end in marks:
            return start, f"{start}\n\n{end}\n\n" if end.startswith("</") else start + end
    return None


def without_reasoning(text: str) -> str:
    """Reasoning that the length limit cut short leaves no answer."""
    for start, end in THINKING_BLOCKS.items():
        text = text.rpartition(end)[2]
        if text.lstrip().startswith(start):
            return ""
    return text
