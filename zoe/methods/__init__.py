"""Training methods. Each is a `Method` with the hooks that it needs, and a line in this table."""

from dataclasses import dataclass

from zoe.registry import Entry


@dataclass(frozen=True)
class MethodEntry(Entry):
    colour: str  # from Okabe and Ito's colour-blind-safe palette
    trains: bool = True
    collects_responses: bool = False


METHODS = {
    "base": MethodEntry("BASE", "The untuned model", "zoe.training.method:Untuned", "#8C8C8C", trains=False),
    "ft": MethodEntry("FT", "Plain fine-tuning", "zoe.training.method:Method", "#E69F00"),
    "zoe": MethodEntry(
        "ZOE",
        "Fine-tuning that also learns from the untuned model's own responses",
        "zoe.methods.zoe.method:Zoe",
        "#0072B2",
        collects_responses=True,
    ),
}
DEFAULT_METHODS = ("base", "ft", "zoe")
