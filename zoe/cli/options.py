"""Arguments that several commands take."""

from typing import Annotated

import typer

CorpusArgument = Annotated[str, typer.Argument(metavar="CORPUS", help="A catalogue name, a file or a folder.")]
RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's id, a unique start or end of it, or its folder.")
]
SplitOption = Annotated[str | None, typer.Option(help="Read only this split: train, dev or test.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
