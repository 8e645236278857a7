"""The `zoe` command. Exit codes: 0 done, 1 a gate tripped, 2 bad input, 3 anything else."""

import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

from zoe import api
from zoe.cli import audit, data, perturb, runs
from zoe.cli.app import serve
from zoe.cli.collection import collection
from zoe.cli.compare import compare, score
from zoe.cli.doctor import doctor
from zoe.cli.options import CorpusOptions, GuidelineOption, SplitOption, with_option_groups
from zoe.cli.reorder import debiased
from zoe.cli.repair import repair
from zoe.cli.reproduce import reproduce
from zoe.cli.train import train
from zoe.core.errors import InputError, RunError
from zoe.core.progress import listening
from zoe.render.letters import accept_any_letter
from zoe.render.terminal import say, show_progress, warn
from zoe.store.files import explain_os_error
from zoe.store.inputs import guarding_inputs
from zoe.text.get_tagger import get_tagger
from zoe.version import VERSION

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
cli.command("app")(serve)
cli.add_typer(data.cli, name="data")
cli.add_typer(audit.cli, name="audit")
cli.command()(collection)
cli.add_typer(perturb.cli, name="perturb")
cli.command()(repair)
cli.command()(train)
runs.cli.command()(debiased)
cli.add_typer(runs.cli, name="runs")
cli.command()(compare)
cli.command()(score)
cli.command()(reproduce)
cli.command()(doctor)


@cli.command()
@with_option_groups
def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Ends in .html.")],
    corpus: Annotated[str | None, typer.Argument(metavar="[CORPUS]", help="Every audit of it is reported.")] = None,
    run: Annotated[list[str] | None, typer.Option(help="A finished run, or a submission's id; repeat it.")] = None,
    guideline: GuidelineOption = None,
    split: SplitOption = None,
    *,
    reading: CorpusOptions,
) -> None:
    """Write one HTML file that opens offline: a page for whoever decides, then the evidence."""
    opened = reading.open(corpus, split) if corpus else None
    api.write_report(output, opened, run or (), guideline=guideline)
    say(f"Wrote {output}.")


@cli.command()
def tagger() -> None:
    """Install spaCy's English tagger, which work with parts of speech needs."""
    get_tagger()
    warn("The tagger is installed.")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(VERSION)
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Is my data biased? Did my model learn the bias? Did the remedy work?"""


def main() -> None:
    accept_any_letter()
    try:
        with listening(show_progress), guarding_inputs():
            cli(prog_name="zoe")
    except (InputError, RunError, OSError) as error:
        warn(f"Error: {explain_os_error(error) if isinstance(error, OSError) else error}")
        sys.exit(2 if isinstance(error, InputError) else 3)
    except Exception:
        warn(traceback.format_exc())
        sys.exit(3)
