"""`zoe data`."""

from dataclasses import asdict
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TaskID, TextColumn

from zoe import api
from zoe.cli.options import (
    CorpusArgument,
    CorpusOptions,
    GuidelineOption,
    JsonOption,
    SplitOption,
    with_option_groups,
    words_in,
)
from zoe.core.registry import look_up
from zoe.corpora.catalogue import catalogue
from zoe.corpora.corpus import Corpus
from zoe.corpora.describe import batch_rows, facts, first_records, kept_with, preview, serves
from zoe.corpora.guidelines import read_guideline
from zoe.corpora.kept import appending, choices, imports
from zoe.corpora.kept.batch_reading import path_first, read_batch
from zoe.corpora.kept.batches import batches_of
from zoe.perturb.sample import marked_sample
from zoe.render.marked_record import marked_record_text
from zoe.render.terminal import print_facts, print_json, print_notes, print_table, say

cli = typer.Typer(no_args_is_help=True, help="List, download, inspect and keep corpora.")

_LISTED = {"name", "title", "description", "authors", "licence", "address", "audits", "tasks", "synthetic"}


@cli.command("list")
def list_corpora(as_json: JsonOption = False) -> None:
    """The corpora that open by name: the catalogue's, and those that you added."""
    entries, kept = catalogue().values(), imports.import_names()
    if as_json:
        listed = [
            {
                **entry.model_dump(include=_LISTED),
                "checksums": {download.file_name: download.checksum for download in entry.downloads},
                "available": entry.local_folder() is not None,
                "own": False,
            }
            for entry in entries
        ]
        print_json(listed + [{"name": name, "available": True, "own": True} for name in kept])
        return
    rows = [(entry.name, entry.title, "yes" if entry.local_folder() else "no", serves(entry)) for entry in entries]
    rows += [(name, "Your own", "yes", "") for name in kept]
    print_table([dict(zip(("Name", "Title", "Here", "Serves"), row, strict=True)) for row in rows])
    say("\nDownload a corpus with `zoe data get NAME`. Your own files open by their path.")


@cli.command()
def get(
    name: Annotated[str, typer.Argument(help="A catalogue name.")],
    complete: Annotated[bool, typer.Option("--complete", help="Read it in the place of a partial copy.")] = False,
) -> None:
    """Download a corpus from its publisher."""
    from zoe.corpora.download import get_corpus

    entry = look_up(catalogue(), name.lower(), "catalogue corpus")
    tasks: dict[str, TaskID] = {}
    with Progress(
        TextColumn("{task.description}"), BarColumn(), DownloadColumn(), console=Console(stderr=True)
    ) as bars:

        def on_progress(file: str, done: int, size: int | None) -> None:
            if file not in tasks:
                tasks[file] = bars.add_task(file, total=size)
            bars.update(tasks[file], completed=done)

        folder = get_corpus(entry, on_progress, complete=complete)
    say(f"{entry.title} is in {folder}. Credit: {entry.authors}. Licence: {entry.licence}.")
    if entry.local_folder() != folder:
        first = f"The copy in {entry.local_folder()} is read first, while ZOE_DATA_DIR names it."
        print_notes([f"{first} If that is partial, give --complete."])


@cli.command()
@with_option_groups
def show(
    corpus: CorpusArgument,
    split: SplitOption = None,
    skipped: Annotated[bool, typer.Option("--skipped", help="List the skipped records instead.")] = False,
    as_json: JsonOption = False,
    *,
    reading: CorpusOptions,
) -> None:
    """How a corpus was read: its counts, columns, credit and first record, with its passages marked."""
    opened = reading.open(corpus, split)
    if not skipped:
        _describe(opened, as_json)
    elif as_json:
        print_json([asdict(record) for record in opened.skipped()])
    else:
        for record in opened.skipped():
            say(f"{record.id}  {record.reason}  {record.place}".strip())


@cli.command()
@with_option_groups
def add(
    name: Annotated[str, typer.Argument(help="The name to keep it under.")],
    path: Annotated[str, typer.Argument(help="A file, an archive, a folder or hf:ID.")],
    guideline: GuidelineOption = None,
    as_json: JsonOption = False,
    *,
    reading: CorpusOptions,
) -> None:
    """Keep a copy of your corpus under a name, with its columns and its guideline."""
    imports.check_new_name(name)
    imports.keep(name, reading.open(path_first(path)), guideline)
    _describe(api.load(name), as_json)


@cli.command()
@with_option_groups
def append(
    name: Annotated[str, typer.Argument(help="A name given with `add`.")],
    path: Annotated[str, typer.Argument(help="The new records, or an export of all so far.")],
    batch: Annotated[str | None, typer.Option(metavar="LABEL", help="Default: the file's name.")] = None,
    guideline: Annotated[
        str | None, typer.Option(metavar="FILE", help="The guideline from this batch on. Default: the current one.")
    ] = None,
    as_json: JsonOption = False,
    *,
    reading: CorpusOptions,
) -> None:
    """Add a batch to a kept corpus. Records that are already there are recognised, and not added again."""
    opened = read_batch(name, path_first(path), reading.hints)
    appended = appending.append(name, opened, batch, guideline)
    if as_json:
        print_json(asdict(appended))
    else:
        say(appended.summary)
    print_notes([*appended.notes, *opened.notes])


@cli.command("set")
@with_option_groups
def set_choices(
    corpus: CorpusArgument,
    guideline: GuidelineOption = None,
    no_guideline: Annotated[bool, typer.Option("--no-guideline", help="Forget the kept guideline.")] = False,
    dismiss: Annotated[list[str] | None, typer.Option(metavar="WORD", help="Audits leave it out; repeat it.")] = None,
    restore: Annotated[list[str] | None, typer.Option(metavar="WORD", help="Take a dismissed word back.")] = None,
    *,
    reading: CorpusOptions,
) -> None:
    """Keep a guideline, or dismissed words, with a corpus. Pages and commands then use them."""
    opened = reading.open(corpus)
    if guideline or no_guideline:
        choices.choose(opened, **choices.with_guideline(read_guideline(guideline) if guideline else None))
    choices.dismiss(opened, words_in(dismiss), restore=words_in(restore))
    print_facts({"Corpus": opened.name, "Guideline": "none", "Dismissed": "none", **kept_with(opened)})


@cli.command()
def remove(
    name: Annotated[str, typer.Argument(help="A name given with `add`.")],
    batch: Annotated[str | None, typer.Option(metavar="LABEL", help="Take back only this batch, the last.")] = None,
) -> None:
    """Remove a kept corpus, or its last batch. Its runs and your original file stay."""
    if batch is None:
        imports.remove(name)
        say(f"Removed {name}.")
    else:
        appending.take_back(name, batch)
        say(f"Removed the batch {batch} from {name}.")


def _describe(corpus: Corpus, as_json: bool) -> None:
    sample = marked_sample(corpus)
    if as_json:
        batches = [
            {
                "batch": batch.name,
                "file": batch.file_name,
                "new": batch.new,
                "already_there": batch.already_there,
                "guideline": batch.guideline and batch.guideline.name,
            }
            for batch in batches_of(corpus)
        ]
        print_json({**asdict(corpus.source), "marked_record": asdict(sample) if sample else None, "batches": batches})
    else:
        print_facts(facts(corpus) | kept_with(corpus))
        if rows := batch_rows(corpus):
            say()
            print_table(rows)
        (first,) = first_records(corpus, 1)
        say()
        print_facts({"First record": first.id, **preview(corpus, first)})
        if sample:
            say()
            say(marked_record_text(sample))
    print_notes(corpus.warnings)
