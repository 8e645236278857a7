"""What a plan settles for served models: their address, and room for whole prompts; and what is said of it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import ceil
from typing import TYPE_CHECKING, Any

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.models.kinds import Model, find_model
from zoe.models.served import access
from zoe.models.served.model import ServedModel
from zoe.store import addresses
from zoe.store.access import is_serving_pages
from zoe.store.run import Run
from zoe.store.spec import Settings

if TYPE_CHECKING:
    from zoe.experiments.subjects import Subject

SERVER_SETTINGS = {name: Settings.model_fields[name].default for name in ("base_url", "concurrency")}

_NO_LIMIT = 10**9
_LIMIT_STEP = 256
_SPARE = 1.05  # a prompt may take a few more tokens with its passages in another order


def is_served(name: str | None) -> bool:
    """A name that is no model's is refused where the model is needed."""
    with suppress(InputError):
        return name is not None and ":" in name and isinstance(find_model(name), ServedModel)
    return False


def with_server(settings: Settings, models: Iterable[str | None], *, is_stored: bool = False) -> Settings:
    """With the checked address if one of the models is served, and otherwise without a server's settings.

    The settings are those that the person gave, unless their address `is_stored` in a run's folder.
    """
    if not any(map(is_served, models)):
        return settings.model_copy(update=SERVER_SETTINGS)
    address = access.address_of(settings)
    access.require_allowed_server(address)
    if (settings.base_url or "").strip() and not is_stored:
        access.note_typed(address)
    return settings.model_copy(update={"base_url": address})


def at_its_server(subject: "Subject", given: Mapping[str, Any]) -> "Subject":
    """For a test's models. A run is asked where it was, unless the person gave another address."""
    models = [subject.model] if subject.outside is None else []
    is_stored = not given.get("base_url")
    settings = subject.settings
    if subject.run and is_stored and is_served(subject.model):
        settings = settings.model_copy(update={"base_url": stored_address(subject.run)})
    return replace(subject, settings=with_server(settings, models, is_stored=is_stored))


def with_checked_server(given: Mapping[str, Any], subjects: Sequence["Subject"]) -> dict[str, Any]:
    """For the command. An address that no model needs was never checked, and may hold a secret."""
    served = next((subject.settings for subject in subjects if subject.settings.base_url), None)
    options = {name: value for name, value in given.items() if name not in SERVER_SETTINGS}
    if served is None:
        return options
    return options | {name: getattr(served, name) for name in SERVER_SETTINGS if name in given}


def stored_address(run: Run) -> str | None:
    """Checked, to be called again. It gets the key only if it is named now, or this user typed it for this run."""
    if (stored := addresses.address_in(run.about)) is None:
        return None
    address = access.checked_address(stored)
    access.require_allowed_server(address)
    if addresses.was_typed(run):
        access.note_typed(address)
    return address


def notes_on_key(address: str | None) -> list[str]:
    """For a run that calls an address from a folder. A page says it beside its input."""
    if address is None or is_serving_pages() or not access.has_key() or access.key_for(address):
        return []
    return [
        f"The key is not sent to {access.host_of(address)}, which only a run's folder names. "
        f"If you trust {address}, put it in OPENAI_BASE_URL."
    ]


def server_facts(settings: Settings) -> dict[str, str]:
    return {"Server": f"{settings.base_url}, calls at once: {settings.concurrency}"} if settings.base_url else {}


def without_idle_server(settings: dict[str, Any]) -> dict[str, Any]:
    if settings.get("base_url"):
        return settings
    return {name: value for name, value in settings.items() if name not in SERVER_SETTINGS}


def limit_for_whole_prompts(model: Model, settings: Settings, examples: Sequence[GroundedExample]) -> int:
    """A round input limit that cuts nothing. The server knows the model's own, and refuses what is longer."""

    def lengths(limit: int) -> list[int]:
        builder = model.prompt_builder(settings.model_copy(update={"max_input_tokens": limit}))
        return [prompt.length for prompt in builder.prompts(examples)]

    whole = lengths(_NO_LIMIT)
    limit = max(settings.max_input_tokens, _LIMIT_STEP * ceil(_SPARE * max(whole, default=0) / _LIMIT_STEP))
    has_history = any(example.history for example in examples)
    return 2 * limit if has_history and lengths(limit) != whole else limit  # earlier turns get only half of the room
