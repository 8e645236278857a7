"""A chat that a template has already turned into one text, as in a trainer's `text` column."""

import re

from zoe.core.records import Span

_NAME = r"(system|user|assistant|model|tool|ipython)"
_MARK = re.compile(
    r"(?i)### ?(instruction|input|context|response|output|answer|human|user|assistant|system) ?:"
    rf"|<\|im_start\|>{_NAME}|<\|{_NAME}\|>|<\|start_header_id\|>{_NAME}<\|end_header_id\|>|<start_of_turn>{_NAME}"
    r"|\[(/?inst)\]|<<(/?sys)>>"
)
_OPENING = re.compile(r"(?i)\s*(?:<s>|<bos>|<\|\w{1,20}\|>|<start_of_turn>|\[inst\])")
_TOKENS_AT_THE_END = re.compile(r"(?:</?s>|<eos>|<bos>|<end_of_turn>|<\|\w{1,20}\|>)\Z")
_SPEAKERS = {
    **dict.fromkeys(("instruction", "input", "context", "human", "inst", "/sys"), "user"),
    **dict.fromkeys(("response", "output", "answer", "model", "/inst"), "assistant"),
    "sys": "system",
}


def opens_as_a_template(text: str) -> bool:
    return _OPENING.match(text) is not None


def templated_parts(text: str, *, is_prompt: bool = False) -> list[tuple[str, list[Span]]] | None:
    """Each message's speaker, and where its words stand. What stands before the first mark is the system's."""
    marks = list(_MARK.finditer(text))
    names = [mark[mark.lastindex or 0].lower() for mark in marks]
    speakers = ["system", *(_SPEAKERS.get(name, name) for name in names)]
    if "user" not in speakers or not (is_prompt or "assistant" in speakers):
        return None
    starts, ends = [0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), len(text)]
    parts: list[tuple[str, list[Span]]] = []
    for speaker, start, end in zip(speakers, starts, ends, strict=True):
        said = text[start:end].rstrip()
        while token := _TOKENS_AT_THE_END.search(said, max(0, len(said) - 30)):
            said = said[: token.start()].rstrip()
        if said:
            if not parts or parts[-1][0] != speaker:
                parts.append((speaker, []))
            parts[-1][1].append(Span(start, start + len(said)))
    return parts
