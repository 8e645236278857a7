"""A dialogue's rows may give the assistant one value and the user another, as with a worker's id."""


def sides_note(column: str, dialogues: int) -> str:
    return f"Dialogues whose two sides differ in '{column}' count under the assistant's value: {dialogues:,}."
