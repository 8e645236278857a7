"""The tables that a repair writes back."""

from zoe.core.errors import InputError
from zoe.corpora.corpus import Corpus
from zoe.corpora.writing.outputs import require_unchanged


def unchanged_source(corpus: Corpus) -> Corpus:
    """The corpus with its tables or documents, whose files are still as they were read."""
    source = corpus.with_files()
    if source is None or not (source.tables or source.documents):
        raise InputError(f"{corpus.name} was kept without its original file. To repair it, add it again.")
    members = {member.name: member for mapped in source.tables if (member := mapped.table.layout.member)}
    for member in (*members.values(), *source.documents):
        require_unchanged(member)
    return source
