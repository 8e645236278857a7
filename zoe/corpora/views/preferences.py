"""A corpus's preferences: its pairs, or its chats that are marked good or bad."""

from collections.abc import Iterable

from zoe.core.prompted import PreferencePair, RatedResponse
from zoe.corpora.corpus import Corpus
from zoe.corpora.shapes.preferences.outlines import PairOutline


def pairs_in(corpus: Corpus) -> list[PreferencePair]:
    """All of them, with their texts. A large corpus has room only for `pair_outlines`."""
    return [record for record in corpus.records() if isinstance(record, PreferencePair)]


def pair_outlines(corpus: Corpus) -> list[PairOutline]:
    return [record for record in corpus.records_or_outlines() if isinstance(record, PairOutline)]


def pairs_by_id(corpus: Corpus, ids: Iterable[str]) -> list[PreferencePair]:
    """In the order of the ids. Each call may go through a large file, so ask for many at once."""
    return corpus.records_with(ids)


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
