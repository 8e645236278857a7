"""Which records of one corpus are in another already."""

from zoe.corpora.corpus import Corpus


def already_in(earlier: Corpus, later: Corpus) -> set[str]:
    """The ids that those records have in the later one."""
    known = set(earlier.usable())
    return {record.id for record in later.usable() if record in known}
