"""Where a served model's calls go, and which key goes with them.

The key goes only to an address that the operator named: in the environment, for the app, or in a command or a program.
One that a page or a run's folder gives is called without it.
"""

import os
from contextlib import suppress
from urllib.parse import urlsplit

from zoe.core.errors import InputError
from zoe.store import access
from zoe.store.spec import Settings

KEY, ADDRESS, SERVERS = "OPENAI_API_KEY", "OPENAI_BASE_URL", "ZOE_SERVERS"
EXAMPLE = "http://127.0.0.1:8080/v1"
_SHORTEST_KEY = 8  # a placeholder such as "x" may be part of any address

_typed: set[str] = set()  # by the operator, in this process


def checked_address(given: str) -> str:
    """In one spelling. A refusal never repeats it, since it may hold a secret."""
    address = given.strip()
    try:
        parts = urlsplit(address)
        is_url = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url or not address.isprintable() or " " in address or "\\" in address:
        raise InputError(f"A server's address starts with http:// or https://, and has a host, as in {EXAMPLE}.")
    holds_key = len(_key()) >= _SHORTEST_KEY and _key() in parts.path
    if "@" in parts.netloc or "?" in address or "#" in address or holds_key:
        raise InputError(
            "A server's address is stored with the run, so it can't hold a user, a password, a key or a query. "
            f"A key belongs in {KEY}."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")  # people paste the whole endpoint
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def host_of(address: str) -> str:
    return urlsplit(address).netloc


def named_servers() -> list[str]:
    """Those of the environment, which has the app's too. One that is no address is refused only when it is used."""
    servers = []
    for given in _from_environment():
        with suppress(InputError):
            servers.append(checked_address(given))
    return list(dict.fromkeys(servers))


def address_of(settings: Settings) -> str:
    """There is no default, so nothing leaves this machine unasked."""
    given = (settings.base_url or "").strip() or next(iter(_from_environment()), None)
    if given is None:
        require_allowed_server("")
        raise InputError(
            f"An openai: model needs its server's address, such as {EXAMPLE}. Give --base-url, or set OPENAI_BASE_URL."
        )
    return checked_address(given)


def require_allowed_server(address: str) -> None:
    """On a shared address, visitors could otherwise call anything that this machine reaches."""
    if access.is_confined() and address not in named_servers():
        listed = f"only {', '.join(named_servers())}" if named_servers() else "no server"
        raise InputError(f"This app calls {listed}. Its operator can name others.")


def note_typed(address: str) -> None:
    """In the app, whoever types is a visitor."""
    if not access.is_serving_pages():
        _typed.add(address)


def is_typed(address: str) -> bool:
    return address in _typed and not access.is_serving_pages()


def key_for(address: str) -> str | None:
    is_named = address in named_servers() or is_typed(address)
    return (_key() or None) if is_named else None


def has_key() -> bool:
    return bool(_key())


def _key() -> str:
    return os.environ.get(KEY, "").strip()


def _from_environment() -> list[str]:
    return list(filter(None, [os.environ.get(ADDRESS, "").strip(), *os.environ.get(SERVERS, "").split()]))
