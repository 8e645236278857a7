"""MuTual: one small file an example. Its four candidate replies are the units."""

import re
from collections.abc import Iterator, Sequence

from zoe.core.records import GroundedExample, Skipped
from zoe.corpora.documents.evidence import Given
from zoe.corpora.documents.grounding import Question, digest_of, ground_in_passages
from zoe.corpora.files.json_file import JsonModel, Text, open_json
from zoe.corpora.files.members import Member
from zoe.corpora.reading import Profile, Reading

FORMAT = "MuTual"
COLUMNS = {"question": "article", "options": "options", "answer": "answers"}  # of a file, as one row of a table
WITHHELD = "answer withheld"
PROFILE = Profile("grounded", "kgc", "candidate")


class MutualItem(JsonModel):
    id: Text
    article: Text
    options: list[Text]
    answers: Text


def is_mutual(members: Sequence[Member]) -> bool:
    named = [member for member in members if _is_item(member)]
    return bool(named) and b'"options"' in named[0].head(2**16)


def read(members: Sequence[Member]) -> tuple[Reading, list[Member]]:
    """The reading, and the files that it used. The official archive also holds MuTual-plus, a corpus of its own."""
    named = [member for member in members if _is_item(member)]
    used = [member for member in named if "mutual_plus/" not in member.name] or named
    items = [(member.split, open_json(member).parse(MutualItem, "MuTual")) for member in used]

    def records() -> Iterator[GroundedExample | Skipped]:
        for split, item in items:
            letter = item.answers.strip().upper()
            index = ord(letter) - ord("A") if len(letter) == 1 else -1
            known = 0 <= index < len(item.options)
            question = Question(
                id=item.id,
                text=item.article,
                references=(item.options[index],) if known else (),
                evidence=Given(indices=(index,)),
                unusable=None if known else WITHHELD,
                group=digest_of(item.article),  # dialogues repeat with other candidates
            )
            yield from ground_in_passages(item.options, [question], split=split, dialogue=None)

    notes = ["mutual_plus was left out."] if len(used) < len(named) else []
    return Reading(records, PROFILE, notes=notes), used


def _is_item(member: Member) -> bool:
    return bool(re.search(r"(^|/)(train|dev|test)_\d+\.txt$", member.name))
