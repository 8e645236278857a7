"""Who speaks in a set of dialogues, and which of them is the assistant."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from zoe.corpora.reading import Profile, Reading
from zoe.errors import InputError
from zoe.records import Dialogue, Role, Skipped, Turn

EMPTY_DIALOGUE = "empty dialogue"

KNOWN_SPEAKERS: dict[str, Role] = {
    **dict.fromkeys(["assistant", "agent", "gpt", "chatgpt", "bot", "chatbot", "ai", "model"], "assistant"),
    **dict.fromkeys(["wizard", "operator", "support"], "assistant"),
    **dict.fromkeys(["user", "customer", "human", "client", "caller", "visitor"], "user"),
    **dict.fromkeys(["system", "developer", "tool", "function"], "system"),
}


def one_spelling(names: Iterable[str], what: str) -> tuple[dict[str, str], list[str]]:
    """Each name's most common spelling among those that differ only in how they were typed, and notes on the merges."""
    spellings: dict[str, list[str]] = {}
    for name, _ in Counter(names).most_common():
        spellings.setdefault(name_key(name), []).append(name)
    chosen = {name: " ".join(same[0].split()) for same in spellings.values() for name in same}
    merged = [" and ".join(map(repr, same)) for same in spellings.values() if len(same) > 1]
    return chosen, [f"These were read as one {what} each: {'; '.join(merged[:5])}."] * bool(merged)


def dialogue_reading(records: Sequence[Dialogue | Skipped], assistants: Sequence[str]) -> Reading:
    turns = [turn for record in records if isinstance(record, Dialogue) for turn in record.turns]
    spelling, notes = one_spelling((turn.speaker for turn in turns), "speaker")
    speakers = [name for name in dict.fromkeys(spelling.values()) if name]
    roles = _roles(speakers, assistants)
    if speakers and "assistant" not in roles.values():
        notes.append(
            f"No speaker ({_listed(speakers)}) has a usual English name for an assistant. Name it with --assistant."
        )
    elif unknown := [name for name in speakers if name not in roles]:
        notes.append(f"These speakers count as neither the assistant nor the user: {_listed(unknown)}.")
    if nameless := sum(not spelling[turn.speaker] for turn in turns):
        notes.append(f"{nameless:,} turns have no speaker.")

    def named(turn: Turn) -> Turn:
        return replace(turn, speaker=spelling[turn.speaker], role=roles.get(spelling[turn.speaker]))

    def finished(record: Dialogue | Skipped) -> Dialogue | Skipped:
        if isinstance(record, Skipped):
            return record
        if not any(turn.text.strip() for turn in record.turns):
            return Skipped(record.id, record.split, EMPTY_DIALOGUE)
        return replace(record, turns=tuple(map(named, record.turns)))

    return Reading([finished(record) for record in records].__iter__, Profile("dialogue"), notes=notes)


def _roles(speakers: Sequence[str], assistants: Sequence[str]) -> dict[str, Role]:
    """A speaker whose role can't be told is left out."""
    plain = {name: re.sub(r"[\s_#-]*\d+$", "", name_key(name)) for name in speakers}  # "Agent 2" is an agent
    roles = {name: KNOWN_SPEAKERS[plain[name]] for name in speakers if plain[name] in KNOWN_SPEAKERS}
    others = [name for name in speakers if roles.get(name) != "user"]
    for assistant in assistants:
        named = next((name for name in speakers if name_key(name) == name_key(assistant)), None)
        if named is None:
            raise InputError(f"No speaker is called '{assistant}'. The speakers are {_listed(speakers)}.")
        if roles.get(named) == "user":  # the names mislead
            roles = {name: role for name, role in roles.items() if role == "system"}
        roles[named] = "assistant"
    if not assistants and len(others) == 1 < len(speakers):  # the one beside a known user, even if it is called "system"
        roles[others[0]] = "assistant"
    if "assistant" in roles.values() and "user" not in roles.values():
        return {name: roles.get(name, "user") for name in speakers}
    return roles


def name_key(name: str) -> str:
    """The same for `Agent`, `agent:` and `ＡＧＥＮＴ`."""
    key = " ".join(unicodedata.normalize("NFKC", name).split()).casefold()
    return key.rstrip(".: ") or key


def _listed(speakers: Sequence[str]) -> str:
    return ", ".join(speakers[:8]) + ", …" * (len(speakers) > 8)
