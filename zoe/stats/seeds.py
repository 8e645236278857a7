"""Random choices that depend on their names alone, not on what was drawn before."""

import hashlib


def derive_seed(*parts: object) -> int:
    """A 63-bit number that is the same on every machine. It also serves as a key to shuffle by."""
    digest = hashlib.sha256("\0".join(map(str, parts)).encode()).digest()
    return int.from_bytes(digest[:8]) >> 1
