"""A remedy's predictions, for the questions as the corpus has them."""

from pathlib import Path

from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.experiments.reorder import ReorderSpec
from zoe.experiments.reorder.choices import PickedQuestion
from zoe.experiments.reorder.remedies import AVERAGED, LABELS
from zoe.experiments.reorder.result import OrderResult, order_results
from zoe.store.run import Run
from zoe.store.tables import format_of, table_bytes, write_output


def require_remedy(remedy: str | None) -> None:
    if remedy not in (None, *LABELS):
        raise InputError(f"There is no remedy '{remedy}'. Choose from: {', '.join(LABELS)}.")


def result_of(run: Run) -> OrderResult:
    if not isinstance(run.about, ReorderSpec):
        raise InputError(f"Run {run.id} rotated no options and swapped no responses, so it has no remedies.")
    return order_results([run])[0]


def debiased_rows(result: OrderResult, remedy: str | None = None) -> list[Row]:
    """By the advised remedy or else by averaging, unless one is named."""
    require_remedy(remedy)
    remedy = remedy or result.advised or AVERAGED
    if remedy not in result.remedies:
        raise InputError(f"PriDe needs the letters' probabilities, and {result.name} gave none. Choose {AVERAGED}.")
    return [_row(row) | {"remedy": remedy} for row in result.remedies[remedy].remedy.choices.rows]


def write_debiased(run: Run, remedy: str | None, path: Path) -> list[Row]:
    rows = debiased_rows(result_of(run), remedy)
    write_output(path, table_bytes(rows, format_of(path), for_spreadsheet=True))
    return rows


def _row(row: PickedQuestion) -> Row:
    """With the option's letter in the corpus. A tie is no blank, or a score would leave the hard ones out."""
    question, pick = row.question, row.picks[0]
    options = pick.options if pick else ()
    is_decided = len({question.options[option] for option in options}) == 1
    return {
        "id": question.id,
        "record": question.row,
        "prediction": question.letters[options[0]] if is_decided else "tie" if options else "",
        "text": question.options[options[0]] if is_decided else "",
        "tied": "" if is_decided else " ".join(question.letters[option] for option in options),
    }
