"""Following instructions. A model gets the person's own messages, and the last of them stands as the document."""

from zoe.tasks.task import ROUGES, Task

INSTRUCTIONS = Task(
    prompt="{document}",
    takes_a_prompt=False,
    fields=(),
    metrics=ROUGES,
    alpha=0.1,
    source_of=lambda answer, example: None,
    unit="prompt",
)
