"""What the Corpora page and `zoe data` say about a corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from zoe.core.finding import Row
from zoe.core.prompted import UnlabelledPair
from zoe.core.records import GroundedExample, Record, Skipped
from zoe.core.wording import corpus_label, counts
from zoe.corpora.catalogue import CatalogueEntry
from zoe.corpora.corpus import Corpus
from zoe.corpora.kept.batches import batches_of
from zoe.corpora.kept.choices import choices_of, guideline_of


def facts(corpus: Corpus) -> dict[str, str]:
    source, entry = corpus.source, corpus.entry
    listed = {
        "Corpus": corpus_label(source),
        "Format": corpus.format,
        "Read as": " | ".join(dict.fromkeys(corpus.read_as.values())),
        "Records": f"{source.records:,}",
        "Usable": counts(source.splits),
        "Skipped": counts(source.skipped),
        "Not read": "; ".join(corpus.profile.unread),
        "Groups": f"{source.groups:,}",
        **corpus.profile.records.counts(_read_if_asked(corpus), corpus.profile),
    }
    if entry:
        listed |= {"Serves": serves(entry), "Credit": entry.authors, "Licence": entry.licence}
        listed["Address"] = entry.address or ""
    return {name: value for name, value in {**listed, "Digest": source.digest}.items() if value}


def _read_if_asked(corpus: Corpus) -> Iterator[Record]:
    """`usable` reads the whole corpus as soon as it is called, and some kinds count nothing."""
    yield from corpus.usable()


def first_records(corpus: Corpus, count: int) -> Sequence[Record]:
    """Examples are found by their outlines, so that a large file of chats is not read in full."""
    if not corpus.source.splits:
        return list(islice((record.pair for record in corpus.skipped() if isinstance(record, UnlabelledPair)), count))
    if not corpus.holds(GroundedExample):
        return list(islice(corpus.usable(), count))
    ids = (outline.id for outline in corpus.outlines() if not isinstance(outline, Skipped))
    return corpus.look_up(list(islice(ids, count)))


def kept_with(corpus: Corpus) -> dict[str, str]:
    listed = {"Dismissed": ", ".join(choices_of(corpus).dismissed)}
    if guideline := guideline_of(corpus):
        listed["Guideline"] = f"{guideline.name}, {len(guideline.sentences):,} sentences"
    return {name: value for name, value in listed.items() if value}


def batch_rows(corpus: Corpus) -> list[Row]:
    rows: list[Row] = []
    before = None
    for batch in batches_of(corpus):
        text = batch.guideline and batch.guideline.text
        guideline = batch.guideline.name if batch.guideline else "none"
        is_changed = rows and text != before and not batch.is_late
        rows.append(
            {
                "Batch": batch.name,
                "File": batch.file_name,
                "New": batch.new,
                "Already there": batch.already_there,
                "Guideline": f"{guideline} (changed)" if is_changed else guideline,
            }
        )
        before = before if batch.is_late else text
    return rows


def serves(entry: CatalogueEntry) -> str:
    return f"audits: {', '.join(entry.audits)}; tasks: {', '.join(entry.tasks) or 'none'}"


def speakers(corpus: Corpus) -> Counter[tuple[str, str | None]]:
    """The turns of each speaker, with its role."""
    return Counter((turn.speaker, turn.role) for dialogue in corpus.dialogues() for turn in dialogue.turns)


def preview(corpus: Corpus, record: Record) -> dict[str, str]:
    parts = dict(corpus.profile.records.preview(record))
    if not corpus.source.splits:  # pairs without labels, which are no ties
        parts["Winner"] = None
    return {name: value for name, value in parts.items() if value}
