"""Limits on what ZOE reads. They lie above the full CNN/DM and Newsroom; docs/own-data.md lists them."""

GB = 2**30
MB = 2**20

MAX_BYTES = 32 * GB  # of one file, or of one archive's files, once unpacked
MAX_BYTES_IN_MEMORY = 2 * GB  # a JSON document, a workbook or a tar archive: these can't be streamed
MAX_RECORD_BYTES = 64 * MB  # one line or cell
MAX_FILES = 100_000
MAX_NESTING = 64
# Text packs about four to one, and a table that repeats its documents some hundred to one.
MAX_EXPANSION = 500
EXPANSION_FREE_BYTES = 64 * MB
