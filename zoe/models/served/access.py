"""Where a served model's calls go, and which key goes with them."""

import os

from zoe.core.errors import InputError
from zoe.store.spec import Settings


def address_of(settings: Settings) -> str:
    """There is no default, so nothing leaves this machine unasked."""
    address = (settings.base_url or os.environ.get("OPENAI_BASE_URL", "")).strip()
    if not address:
        raise InputError("An openai: model needs its server's address, such as http://127.0.0.1:8080/v1.")
    return address


def key_for(address: str) -> str | None:
    """The key goes only to the address that was set beside it."""
    if address.rstrip("/") != os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/"):
        return None
    return os.environ.get("OPENAI_API_KEY", "").strip() or None
