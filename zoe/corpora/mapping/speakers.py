"""Who speaks in a set of dialogues, and which of them are assistants."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise

from zoe.core.errors import InputError
from zoe.core.records import Dialogue, Role, Skipped
from zoe.corpora.reading import Profile, Reading

EMPTY_DIALOGUE = "empty dialogue"

_TOOLS = ["tool", "function", "observation", "ipython"]
_TOOLS += [f"{tool}_{part}" for tool in ("tool", "function") for part in ("call", "result", "response", "output")]
# These tell the role even as one word of a longer name: "Agent North", "Maria (support)".
_ASSISTANT_WORDS = ["assistant", "agent", "gpt", "chatgpt", "bot", "chatbot", "operator", "support", "representative"]
_ASSISTANT_WORDS += ["advisor", "adviser", "interviewer"]
_USER_WORDS = ["user", "customer", "client", "caller", "visitor", "interviewee", "respondent"]
# Beside one of these, a help desk's "User" is a member of its staff.
_OUTSIDERS = {"contact", "lead", "guest", "requester", "customer", "client", "caller", "visitor"}
_DESK_WORDS = {"service", "care", "success", "rep"}  # "Customer Care" is no customer
_FIELD_WORDS = {"id", "name", "number", "email", "note", "notes"}  # "Agent name:" heads a transcript

KNOWN_SPEAKERS: dict[str, Role] = {
    **dict.fromkeys([*_ASSISTANT_WORDS, "ai", "model", "wizard", "rep"], "assistant"),
    **dict.fromkeys([*_USER_WORDS, "human", "usr", "prompter", "apprentice"], "user"),
    **dict.fromkeys(["system", "developer", *_TOOLS], "system"),
}

_FEWEST_GUESTS = 5


def name_key(name: str) -> str:
    """The same for `Agent`, `agent:` and `ＡＧＥＮＴ`, and for `1` and `1.0`."""
    key = " ".join(unicodedata.normalize("NFKC", name).split()).casefold()
    return without_zero_fraction(key.rstrip(".: ") or key)


def without_zero_fraction(name: str) -> str:
    """pandas writes 1 as 1.0 once a column has a blank."""
    return name.partition(".")[0] if re.fullmatch(r"-?\d+\.0+", name) else name


@lru_cache(maxsize=4096)
def known_role(name: str) -> Role | None:
    """What a speaker's name alone says. A tool counts as the system."""
    parts = _name_words(name)
    if role := KNOWN_SPEAKERS.get("_".join(parts)):
        return role
    if _FIELD_WORDS.intersection(parts):
        return None
    if any(part in _ASSISTANT_WORDS or part in _DESK_WORDS for part in parts):
        return "assistant"
    if any(part in _USER_WORDS for part in parts):
        return "user"
    return "system" if parts[:1] in (["system"], ["tool"]) else None


def is_tool(name: str) -> bool:
    return known_role(name) == "system" and _name_words(name)[0] not in ("system", "developer")


def _name_words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name_key(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)))


def one_spelling(names: Iterable[str], what: str) -> tuple[dict[str, str], list[str]]:
    """Each name's most common spelling among those that differ only in how they were typed, and notes on the merges."""
    spellings: dict[str, list[str]] = {}
    for name, _ in Counter(names).most_common():
        spellings.setdefault(name_key(name), []).append(name)
    chosen = {name: " ".join(same[0].split()) for same in spellings.values() for name in same}
    merged = [" and ".join(map(repr, same)) for same in spellings.values() if len(same) > 1]
    return chosen, [f"These were read as one {what} each: {'; '.join(merged[:5])}."] if merged else []


def dialogue_reading(records: Sequence[Dialogue | Skipped], assistants: Sequence[str]) -> Reading:
    dialogues = [record for record in records if isinstance(record, Dialogue)]
    spelling, notes = one_spelling((turn.speaker for dialogue in dialogues for turn in dialogue.turns), "speaker")
    speakers = [name for name in dict.fromkeys(spelling.values()) if name]
    given = {_speaker_called(name, speakers) for name in assistants}

    def voices(dialogue: Dialogue) -> list[str]:
        return [name for name, _ in groupby(spelling[turn.speaker] for turn in dialogue.turns) if name]

    by_name = _roles_by_name(speakers, given, map(voices, dialogues))
    # "User" may be either side, and the other speakers' roles follow from it.
    is_guessed = not given and all(name_key(name) == "user" or role == "system" for name, role in by_name.items())
    if staff := {} if given else _desk_roles(speakers, map(voices, dialogues)):
        by_name, is_guessed = by_name | staff, True
    hosts = _hosts([set(voices(dialogue)) for dialogue in dialogues], by_name)

    def finished(record: Dialogue | Skipped) -> Dialogue | Skipped:
        if isinstance(record, Skipped):
            return record
        if not any(turn.text.strip() for turn in record.turns):
            return Skipped(record.id, record.split, EMPTY_DIALOGUE)
        roles = _roles_in(voices(record), by_name, hosts, given)
        turns = [
            replace(turn, speaker=spelling[turn.speaker], role=roles.get(spelling[turn.speaker]))
            for turn in record.turns
        ]
        return replace(record, turns=tuple(turns))

    done = [finished(record) for record in records]
    profile = Profile("dialogue", roles_are_guessed=is_guessed)
    return Reading(done.__iter__, profile, notes=[*notes, *_notes_on(done, by_name, hosts)])


def _speaker_called(name: str, speakers: Sequence[str]) -> str:
    for speaker in speakers:
        if name_key(speaker) == name_key(name):
            return speaker
    raise InputError(f"No speaker is called '{name}'. The speakers are {_listed(speakers)}.")


def _roles_by_name(speakers: Sequence[str], given: Collection[str], dialogues: Iterable[list[str]]) -> dict[str, Role]:
    roles: dict[str, Role] = {name: role for name in speakers if (role := known_role(name))}
    if any(roles.get(name) == "user" for name in given):  # the names mislead
        roles = {name: role for name, role in roles.items() if role == "system"}
    systems = [name for name in speakers if name_key(name) == "system"]
    if given or not systems or "assistant" in roles.values():
        return roles | dict.fromkeys(given, "assistant")
    # Some corpora call the assistant "system". A system prompt answers nobody, and a notice only now and then.
    pairs = (pair for voices in dialogues for pair in pairwise(voices))
    answering = Counter(second for first, second in pairs if roles.get(first) == "user")
    if 2 * answering[systems[0]] > answering.total():
        roles[systems[0]] = "assistant"
    return roles


def _desk_roles(speakers: Sequence[str], dialogues: Iterable[list[str]]) -> dict[str, Role]:
    """Where "User" mostly talks with a "Contact" or the like, as in Chatwoot's exports."""
    user = next((name for name in speakers if name_key(name) == "user"), None)
    outsiders = [name for name in speakers if name_key(name) in _OUTSIDERS]
    if user is None or not outsiders:
        return {}
    partners = [set(pair) - {user} for voices in dialogues for pair in pairwise(voices) if user in pair]
    if 2 * sum(partner <= set(outsiders) for partner in partners) <= len(partners):
        return {}
    return {user: "assistant", **dict.fromkeys(outsiders, "user")}


def _hosts(dialogues: Sequence[set[str]], by_name: Mapping[str, Role]) -> set[str]:
    """Where no name tells the user: the few who return in many dialogues, each time with someone else."""
    unnamed = [names - by_name.keys() for names in dialogues if "user" not in map(by_name.get, names)]
    casts = [names for names in unnamed if len(names) > 1]
    appearances = Counter(name for names in casts for name in names)
    most_seen = {max(sorted(names), key=appearances.__getitem__) for names in casts}
    guests = appearances.keys() - most_seen
    meetings = sum(len(names & most_seen) > 1 for names in casts)
    is_clear = len(guests) >= max(_FEWEST_GUESTS, 2 * len(most_seen)) and meetings <= 0.2 * len(casts)
    return most_seen if is_clear else set()


def _roles_in(
    voices: Sequence[str], by_name: Mapping[str, Role], hosts: Collection[str], given: Collection[str]
) -> dict[str, Role]:
    """The roles in one dialogue, from its speakers in turn. A speaker whose role can't be told is left out."""
    roles = {name: by_name[name] for name in voices if name in by_name}
    unknown = [name for name in dict.fromkeys(voices) if name not in roles]
    is_settled = any(name in given for name in voices)
    if "user" in roles.values():
        exchanges = list(pairwise(name for name in voices if roles.get(name) != "system"))
        for name in () if is_settled else unknown:
            partners = Counter(
                by_name.get(other) for pair in exchanges if name in pair for other in pair if other != name
            )
            if partners["user"] > partners["assistant"]:
                roles[name] = "assistant"
        return roles
    if not is_settled and len(unknown) > 1:
        roles |= {name: "assistant" for name in unknown if name in hosts}
    if "assistant" in roles.values():
        return {name: roles.get(name, "user") for name in voices}
    return roles


def _notes_on(records: Sequence[Dialogue | Skipped], by_name: Collection[str], hosts: Collection[str]) -> list[str]:
    turns = Counter(
        (turn.speaker, turn.role) for record in records if isinstance(record, Dialogue) for turn in record.turns
    )
    speakers = list(dict.fromkeys(name for name, _ in turns if name))
    notes = []
    if speakers and not any(role == "assistant" for _, role in turns):
        notes.append(
            f"No speaker ({_listed(speakers)}) has a usual English name for an assistant. Name it with --assistant."
        )
    elif unknown := [name for name, role in turns if name and role is None]:
        notes.append(f"These speakers count as neither the assistant nor the user: {_listed(unknown)}.")
    if guessed := [name for name, role in turns if role == "assistant" and name not in by_name]:
        reason = "return in many dialogues" if guessed[0] in hosts else "answer the user"
        notes.append(f"These speakers {reason}, and so count as assistants: {_listed(guessed)}.")
    if nameless := turns["", None]:
        notes.append(f"{nameless:,} turns have no speaker.")
    return notes


def _listed(speakers: Sequence[str]) -> str:
    return ", ".join([*speakers[:8], "…"] if len(speakers) > 8 else speakers)
