"""What the Corpora page and `zoe data` say about a corpus."""

from zoe.corpora.corpus import Corpus
from zoe.corpora.formats import FORMATS
from zoe.wording import corpus_label, counts


def facts(corpus: Corpus) -> dict[str, str]:
    source, entry = corpus.source, corpus.entry
    listed = {
        "Corpus": corpus_label(source),
        "Format": FORMATS[corpus.format].label,
        "Records": f"{source.records:,}",
        "Documents": f"{source.groups:,}",
        "Usable": counts(source.splits),
        "Skipped": counts(source.skipped),
    }
    if entry:
        listed |= {"Credit": entry.authors, "Licence": entry.licence, "Address": entry.address or ""}
    return {name: value for name, value in {**listed, "Digest": source.digest}.items() if value}
