"""A corpus as another kind of records than its own. Each keeps the id of the record that it is made from."""

from zoe.corpora.reading import Profile

# Of `Profile.also_holds`.
QUESTIONS = "questions"
RATINGS = "ratings"
INSTRUCTIONS = "instructions"
PROMPTS = "prompts"  # the questions of chats with passages, which are audited for those first


def has_questions(profile: Profile) -> bool:
    return profile.kind == "choices" or profile.unit == "candidate" or QUESTIONS in profile.also_holds


def has_preferences(profile: Profile) -> bool:
    return profile.kind == "preferences" or RATINGS in profile.also_holds


def has_prompts(profile: Profile) -> bool:
    """Only `instructions_in` knows whether it is the user who opens these dialogues."""
    return profile.kind in ("dialogue", "preferences") or not {INSTRUCTIONS, PROMPTS}.isdisjoint(profile.also_holds)
