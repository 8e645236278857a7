"""Audits: a corpus in, a Finding out. Each is one file, and a line in this table."""

from zoe.registry import Entry

AUDITS = {
    "position": Entry(
        "Position",
        "Do answers sit in the same place more often than chance would put them there?",
        "zoe.audits.position:audit_position",
    ),
}
