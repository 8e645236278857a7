"""Tables of preference pairs."""

from collections.abc import Sequence

from zoe.core.prompted import PreferencePair
from zoe.corpora.mapping.clues import ColumnRole
from zoe.corpora.mapping.rows import MappedTable, rows_of
from zoe.corpora.mapping.shape import ANY_TABLE, Fit, RecordKind, ShapeClaim, TableShape
from zoe.corpora.mapping.traces import RowTrace
from zoe.corpora.reading import Hints, Profile, Reading

PAIRS = RecordKind(
    name="preferences",
    record=PreferencePair,
    description="preference pairs",
    preview=lambda pair: {"Prompt": pair.prompt, "First": pair.responses[0], "Second": pair.responses[1]},
)


def read(tables: Sequence[MappedTable], hints: Hints) -> Reading:
    records = [
        PreferencePair(
            id=row.id,
            split=row.split,
            group=row.text("prompt"),
            prompt=row.text("prompt"),
            responses=(row.text("response_a").strip(), row.text("response_b").strip()),
            winner={"1": 0, "2": 1}.get(row.text("winner")),
            has_order=True,
            annotator=row.name("annotator"),
        )
        for row in rows_of(tables)
    ]
    reading = Reading(records.__iter__, Profile("preferences"))
    return RowTrace.of_single_rows(tables, range(len(records))).behind(reading)


SHAPES = {
    "compared": TableShape(
        "One row two responses and a winner",
        "A prompt, two responses, and the better one or a tie",
        read,
        records=PAIRS,
        match=lambda header: ShapeClaim(Fit.CERTAIN) if header.found >= {"response_a", "response_b"} else None,
        required=("prompt", "response_a", "response_b", "winner"),
        optional=ANY_TABLE,
        column_roles={
            "prompt": ColumnRole("prompt input"),
            "response_a": ColumnRole("response_a output_1"),
            "response_b": ColumnRole("response_b output_2"),
            "winner": ColumnRole("winner | label"),
        },
    )
}
