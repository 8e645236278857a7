"""Which remedy to try first, by the kind of data."""

from zoe.methods import DEFAULT_METHODS


def first_methods(task: str, unit: str) -> list[str]:
    """Passages and candidates have no order of their own, so shuffling them takes no context away."""
    return [*DEFAULT_METHODS, *["shuffle"] * (task != "nli" and unit != "sentence")]


def remedy_advice(task: str, unit: str, *, has_dialogues: bool) -> str:
    if task == "nli":
        return "Try ZOE, Minimax and reweight beside FT."
    if unit != "sentence":
        return f"Try shuffle first: the {unit}s have no order of their own, so reordering them takes no context away."
    if has_dialogues or task == "summarization":
        return "Here position is a real cue too, so a remedy may cost more than it gains. Read the overall score."
    return "Try shuffle beside ZOE: where questions stand alone, as in XQuAD, we measured a far larger gain from it."
