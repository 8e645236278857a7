"""Files to and from the browser: a button that saves one, and an upload that outlasts a change of page or a reload."""

import re
import secrets
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from zoe.core.finding import Row
from zoe.store.access import allow_upload
from zoe.store.run import Run
from zoe.store.tables import table_bytes
from zoe.ui.state import link, memory
from zoe.ui.state.browser import run_in_browser
from zoe.ui.widgets.text import explained, small

_SECONDS_WANTED = 30
_SECONDS_HELD = 300
_LONGEST_NAME = 120
_SAVE = 'Object.assign(document.createElement("a"), {href: "./saved/%s", download: "%s"}).click();'

_waiting: dict[str, tuple[float, bytes]] = {}


def download(label: str, content: Callable[[], bytes], file_name: str, *, key: str = "", **look: Any) -> None:
    """The key, or else the label, must not change with what was typed. `look` is for `st.button`."""
    key = f"save-{key or label}"
    pressed = _pressed()
    # The press is noted apart from the button, which forgets it if another click interrupts the run.
    st.button(label, key=key, on_click=lambda: pressed.update({key: time.monotonic()}), **look)
    if key not in pressed or time.monotonic() - pressed[key] > _SECONDS_WANTED:
        return
    with explained(stop=False), st.spinner("Making the file"):
        run_in_browser(_SAVE % (_hold(content()), plain_name(file_name)))
    pressed.pop(key, None)


def drop_presses() -> bool:
    """For when the page no longer holds what the person saw. It tells whether a file was wanted."""
    was_wanted = bool(_pressed())
    _pressed().clear()
    return was_wanted


def download_table(label: str, rows: Callable[[], Sequence[Row]], name: str, **look: Any) -> None:
    """`name` is the table's own on this page, and ends the file's name."""

    def content() -> bytes:
        return table_bytes(list(map(dict, rows())), ".csv", for_spreadsheet=True)

    download(label, content, named(f"{name}.csv"), **{"key": name, **look})


def name_files_after(subject: str | None) -> None:
    """For a page that shows something other than the corpus. None goes back to the corpus."""
    st.session_state[f"subject {link.page().name}"] = subject


def name_files_after_launch(run: Run) -> None:
    subject = "-".join(dict.fromkeys([run.about.source.name, run.about.name]))
    name_files_after(re.sub(r"\W+", "-", subject).strip("-")[:80])


def named(ending: str) -> str:
    """A file's name that starts with what the page shows."""
    if subject := st.session_state.get(f"subject {link.page().name}"):
        return f"{subject}-{ending}"
    reference = link.corpus() if link.page().demo else None
    if not reference:
        return ending
    corpus_name = re.split(r"[\\/]", reference.strip("\"' \\/"))[-1].partition(".")[0]
    return f"{corpus_name}-{ending}"


def plain_name(file_name: str) -> str:
    return re.sub(r"[^\w.]+", "-", file_name)[-_LONGEST_NAME:].lstrip("-.")


def _pressed() -> dict[str, float]:
    pressed: dict[str, float] = st.session_state.setdefault(f"downloads {link.page().name}", {})
    return pressed


def _hold(content: bytes) -> str:
    now = time.monotonic()
    for token, (since, _) in list(_waiting.items()):
        if now - since > _SECONDS_HELD:
            _waiting.pop(token, None)
    token = secrets.token_urlsafe(24)
    _waiting[token] = (now, content)
    return token


async def _hand_over(request: Request) -> Response:
    held = _waiting.pop(request.path_params["token"], None)
    if held is None:
        return Response(status_code=404)
    headers = {"Content-Disposition": "attachment", "Cache-Control": "no-store"}
    return Response(held[1], headers=headers, media_type="application/octet-stream")


ROUTE = Route("/saved/{token}", _hand_over)


class _Upload:
    """Its folder goes once no tab remembers it."""

    def __init__(self, name: str, content: bytes) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="zoe-upload-")
        self.path = Path(self._folder.name, Path(name).name.lstrip(".") or "upload")
        allow_upload(self.path.parent)
        self.path.write_bytes(content)


def uploaded_path(label: str, *, key: str, help: str | None = None, types: Sequence[str] | None = None) -> str | None:
    # The uploader is emptied after each file: it can't be filled again after a reload, so it only ever takes files in.
    taken = st.session_state.setdefault(f"uploads {key}", 0)
    edition = f"upload-{key}-{taken}"

    def take() -> None:
        file = st.session_state[edition]
        if file and st.session_state[f"uploads {key}"] == taken:  # the browser may still send an earlier uploader
            memory.remember(f"upload {key}", _Upload(file.name, file.getvalue()))
            st.session_state[f"uploads {key}"] = taken + 1

    st.file_uploader(label, types, help=help, key=edition, on_change=take)
    upload: _Upload | None = memory.recall(f"upload {key}")
    if upload is None:
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        small(f"Uploaded: {upload.path.name}")
        st.button("Remove the file", key=f"discard-{key}", type="tertiary", on_click=discard_upload, args=(key,))
    return str(upload.path)


def has_upload(key: str) -> bool:
    return memory.has(f"upload {key}")


def discard_upload(key: str) -> None:
    memory.forget(f"upload {key}")
