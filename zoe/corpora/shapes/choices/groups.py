"""Which questions are one group: those with the same input, in any order, and those on the same passage."""

from collections.abc import Iterable
from hashlib import blake2b


def group_of(question: str, options: Iterable[str], passage: str = "") -> str:
    """No order of the options changes it, so a file and its repair are split alike.

    A stem such as "Which is true?" joins nothing, and neither does a list of options such as yes and no.
    """
    shared = passage or "\n".join((question, *sorted(options)))
    return blake2b(shared.encode(errors="surrogatepass"), digest_size=8).hexdigest()
