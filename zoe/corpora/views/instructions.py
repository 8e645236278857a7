"""A corpus's instructions: what the user first asks in each chat."""

from zoe.core.prompted import Instruction
from zoe.corpora.corpus import Corpus


def instructions_in(corpus: Corpus) -> list[Instruction]:
    """A dialogue that the assistant opens has none."""
    instructions = []
    for chat in corpus.dialogues():
        turns = [turn for turn in chat.turns if turn.role != "system"]
        if turns and turns[0].role == "user":
            instructions.append(
                Instruction(
                    id=chat.id,
                    split=chat.split,
                    group=turns[0].text,
                    prompt=turns[0].text,
                    responses=tuple(turn.text for turn in turns if turn.role == "assistant"),
                    guideline=chat.guideline,
                    annotator=chat.annotator,
                )
            )
    return instructions
