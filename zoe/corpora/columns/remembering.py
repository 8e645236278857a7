"""Work on a corpus's columns is done once for as long as the corpus is open."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

from zoe.corpora.corpus import Corpus

F = TypeVar("F", bound=Callable[..., Any])


def remembered(function: F) -> F:
    @wraps(function)
    def once(corpus: Corpus, *arguments: Hashable) -> Any:
        key = (function, *arguments)
        if key not in corpus.remembered:
            corpus.remembered[key] = function(corpus, *arguments)
        return corpus.remembered[key]

    return cast(F, once)
