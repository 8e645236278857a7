"""A corpus's preferences: its pairs, or its chats that are marked good or bad."""

from zoe.core.prompted import PreferencePair, RatedResponse
from zoe.corpora.corpus import Corpus


def pairs_in(corpus: Corpus) -> list[PreferencePair]:
    return [record for record in corpus.records() if isinstance(record, PreferencePair)]


def ratings_in(corpus: Corpus) -> list[RatedResponse]:
    ratings = []
    for chat in corpus.dialogues():
        if chat.is_good is not None and chat.turns:
            prompt = "\n\n".join(turn.text for turn in chat.turns[:-1])
            ratings.append(
                RatedResponse(
                    id=chat.id,
                    split=chat.split,
                    group=prompt,
                    prompt=prompt,
                    response=chat.turns[-1].text.strip(),
                    is_good=chat.is_good,
                    annotator=chat.annotator,
                )
            )
    return ratings
