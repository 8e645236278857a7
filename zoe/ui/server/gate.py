"""The password. It stands before the whole server, so that it covers links, downloads and the socket alike."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import parse_qs

import streamlit as st
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from zoe.core.errors import InputError
from zoe.core.processes import import_what_charts_look_for
from zoe.jobs import worker
from zoe.store import access
from zoe.store.access import confine_to
from zoe.ui.server.hosts import allowed_hosts

# Both last as long as the server. A browser shares cookies between a host's ports, so the name differs too.
_COOKIE, _TICKET = f"zoe-{secrets.token_hex(4)}", secrets.token_urlsafe(32)
_SECONDS_A_GUESS = 1
_LONGEST_FORM = 4096
_FORM = Path(__file__).with_name("sign_in.html").read_text(encoding="utf-8")


def may_enter(cookies: Mapping[str, str]) -> bool:
    return not access.password() or secrets.compare_digest(cookies.get(_COOKIE, "").encode(), _TICKET.encode())


def apply_rules() -> None:
    access.serve_pages()
    hosts = [st.get_option("server.address"), *allowed_hosts()]  # a proxy's name takes the app beyond loopback too
    for host in hosts:
        access.check_address(host)
    if any(host not in access.LOOPBACK for host in hosts) or access.named_folders():
        confine_to(access.named_folders())


def refusal() -> str | None:
    """For a page that was started on its own, past the gate."""
    try:
        apply_rules()
    except InputError as error:
        return str(error)
    return None if may_enter(st.context.cookies) else "This app has a password. Start it with `zoe app`, and sign in."


@asynccontextmanager
async def start_up(_: object) -> AsyncIterator[None]:
    import_what_charts_look_for()
    worker.wake()  # after a reboot, runs may be waiting
    yield


class PasswordGate:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._guessing = app, asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or may_enter(HTTPConnection(scope).cookies):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await (await self._sign_in(Request(scope, receive)))(scope, receive, send)

    async def _sign_in(self, request: Request) -> Response:
        if request.method != "POST" or not 0 < int(request.headers.get("content-length", 0)) <= _LONGEST_FORM:
            return _form("")
        typed = parse_qs((await request.body()).decode(errors="replace")).get("password", [""])[0]
        async with self._guessing:  # one guess at a time, over all connections
            if not secrets.compare_digest(typed.encode(), access.password().encode(errors="replace")):
                await asyncio.sleep(_SECONDS_A_GUESS)
                return _form("That is not the password.")
        response = HTMLResponse("", headers={"Refresh": "0"})  # to the link that was asked for
        # Without a path, the browser keeps it to the app's own, which matters where a proxy serves others too.
        response.set_cookie(_COOKIE, _TICKET, path=None, httponly=True, secure=request.url.scheme == "https")
        return response


def _form(message: str) -> Response:
    return HTMLResponse(_FORM.replace("MESSAGE", message), 401, {"Cache-Control": "no-store"})
