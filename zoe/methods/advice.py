"""Which remedy to try first, by the kind of data. `docs/results.md` has the study that it rests on."""

from zoe.methods import DEFAULT_METHODS


def first_methods(task: str, unit: str) -> list[str]:
    """Passages and candidates have no order of their own, so shuffling them takes no context away."""
    return [*DEFAULT_METHODS, *["shuffle"] * (task != "nli" and unit != "sentence")]


def remedy_advice(task: str, unit: str, *, has_dialogues: bool) -> str:
    if task == "nli":
        return (
            "Try ZOE and Minimax, or reweight on the data as it is. "
            "Keep BASE beside them: on SNLI, we measured it above FT, and no clear gain from ZOE."
        )
    if unit != "sentence":
        return f"Try shuffle first: the {unit}s have no order of their own, so reordering them takes no context away."
    if has_dialogues or task == "summarization":
        return (
            "Start with FT, and keep ZOE only if it wins overall. Position is a real cue here: "
            "with a small model, we measured no gain from a remedy on dialogues or summaries."
        )
    return "Try shuffle beside ZOE: where questions stand alone, as in XQuAD, we measured a far larger gain from it."
