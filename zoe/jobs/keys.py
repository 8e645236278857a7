"""How a served model's key reaches its run, and no other.

The usual worker has the environment of whoever started it, and no file may hold a key. So whoever queues a run with a
key starts a worker for it, which holds the key in its environment, and takes its turn in the queue.
"""

import os
import threading
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from zoe.core.errors import InputError
from zoe.jobs import detached
from zoe.models.served import access
from zoe.store.addresses import address_in
from zoe.store.run import Run

_HOLDER = "key_holder"  # in a run's launch note


@dataclass(frozen=True)
class KeyHolder:
    pid: int
    ticket: str  # on its command line, since a process id is used again

    @property
    def is_alive(self) -> bool:
        with suppress(psutil.Error, ValueError, TypeError):
            return self.ticket in psutil.Process(self.pid).cmdline()
        return False


def hand_over(address: str | None, log: Path) -> dict[str, object]:
    """Start a holder if this process has a key for the address, and return what its runs' launch notes get.

    Call it with the queue locked: the holder looks for its runs once the lock is free.
    """
    if address is None or access.key_for(address) is None:
        return {}
    ticket = uuid.uuid4().hex
    process = detached.start(["zoe.jobs.worker", ticket], log, {access.ADDRESS: address, access.SERVERS: None})
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
    return {_HOLDER: asdict(KeyHolder(process.pid, ticket))}


def holder_of(run: Run) -> KeyHolder | None:
    with suppress(InputError, KeyError, TypeError):
        return KeyHolder(**run.note("launch")[_HOLDER])
    return None


def take_from_environment() -> dict[str, str]:
    """So that no process inherits them but the holder's own runs."""
    return {name: os.environ.pop(name) for name in _client_variables()}


def withheld_from(run: Run) -> dict[str, None]:
    """The worker's own key, and whatever else OpenAI's client would send, are not this run's."""
    return dict.fromkeys(_client_variables()) if address_in(run.about) else {}


def _client_variables() -> list[str]:
    return [name for name in os.environ if name.startswith("OPENAI_")]
