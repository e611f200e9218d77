"""Keeps other sites from using the server through the player's browser, and bounds requests."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_REQUEST = 64 << 10
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Gate:
    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._is_everywhere = host in ("0.0.0.0", "::")
        own = [socket.gethostname().lower()] if self._is_everywhere else []
        self._names = {"localhost", "127.0.0.1", "::1", host.lower(), *own}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Headers(scope=scope), scope["path"])
        app = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, path: str) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_ours(host):
            return 403, "This server does not answer to that name. Use the address that it printed."
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin not in (None, f"http://{host}") or (is_foreign and path.startswith("/api")):
            return 403, "Only the server's own page may use it."
        if "transfer-encoding" in headers:
            return 411, "A request must state its length."
        if int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return 413, f"A request may have up to {LARGEST_REQUEST:,} bytes."
        return None

    def _is_ours(self, host: str) -> bool:
        """A foreign *name* may have been pointed at this machine; a bare address cannot."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            is_address = self._is_everywhere and name not in self._names
            return "@" not in host and bool(
                ipaddress.ip_address(name) if is_address else name in self._names
            )
        return False
