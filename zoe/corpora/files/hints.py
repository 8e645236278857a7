"""What a person says about how a file is written, where a guess would be wrong."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FileHints:
    encoding: str | None = None
    no_header: bool = False
    header_row: int | None = None  # a text file's line or a sheet's row, from 1


NO_FILE_HINTS = FileHints()
