"""`zoe data`."""

from dataclasses import asdict

import typer

from zoe import api
from zoe.cli.options import CorpusArgument, JsonOption, SplitOption
from zoe.cli.output import print_facts, print_json, print_notes, print_table, say
from zoe.corpora.catalogue import catalogue
from zoe.corpora.describe import facts
from zoe.store.paths import corpus_folders

cli = typer.Typer(no_args_is_help=True, help="List and inspect corpora.")


@cli.command("list")
def list_corpora(as_json: JsonOption = False) -> None:
    """The corpora that open by name, and which of them are on this machine."""
    entries = catalogue().values()
    if as_json:
        shown = ("name", "title", "description", "authors", "licence", "address", "synthetic")
        print_json(
            [
                {**{key: getattr(entry, key) for key in shown}, "available": bool(entry.local_files())}
                for entry in entries
            ]
        )
        return
    print_table(
        [
            {
                "Name": entry.name,
                "Title": entry.title,
                "Splits here": ", ".join(entry.local_files()) or "none",
                "Description": entry.description,
            }
            for entry in entries
        ]
    )
    say(f"\nOfficial files go in {corpus_folders()[0] / 'NAME'}. Other files open by their path.")


@cli.command()
def show(corpus: CorpusArgument, split: SplitOption = None, as_json: JsonOption = False) -> None:
    """A corpus's counts, credit and first example."""
    opened = api.load(corpus, split=split)
    if as_json:
        print_json(asdict(opened.source))
    else:
        first = next(opened.examples())
        print_facts({**facts(opened), "First question": first.question, "Its answer": first.target})
    print_notes(opened.warnings)
