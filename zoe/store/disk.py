"""A disk that takes no more, in words."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zoe.errors import RunError

_CAUSES = {
    errno.ENOSPC: "The disk is full. Free some space",
    errno.EDQUOT: "The disk is full, as far as your quota goes. Free some space",
    errno.EFBIG: "The disk takes no file this large. Raise the limit on a file's size, or use another disk",
    errno.EROFS: "The disk is read-only. Use another place",
    errno.EACCES: "You have no permission there. Get it, or use another place",
    errno.EPERM: "You have no permission there. Get it, or use another place",
}


class DiskError(RunError, OSError):
    """An OSError too, so that a cache can go on without its file."""


def disk_trouble(error: BaseException | str) -> str | None:
    """The cause and the remedy, without a full stop. Libraries written in Rust or C++ give only the system's words."""
    for number, cause in _CAUSES.items():
        if getattr(error, "errno", None) == number or os.strerror(number) in str(error):
            return cause
    if "No usable temporary directory" in str(error):
        return "The disk for temporary files is full or read-only. Free some space, or set TMPDIR"
    return None


def explain_os_error(error: OSError) -> str:
    if isinstance(error, DiskError):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{disk_trouble(error) or error.strerror or error}."


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except RunError:
        raise
    except Exception as error:
        if cause := disk_trouble(error):
            raise DiskError(f"{path} can't be written. {cause}.") from error
        raise
