"""Starts the play server."""

import errno
import gc
import socket
import threading
import webbrowser
from contextlib import closing
from typing import cast

import uvicorn
from fastapi import FastAPI

from mineenv.game.rules import Rules
from mineenv.support.errors import InputError, MineenvError
from mineenv.support.notices import printable
from mineenv.web.play.answers import next_answer
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.live_game import LiveGame
from mineenv.web.server.routes import build_app
from mineenv.web.stored.archive import Archive


def serve(
    catalogue: Catalogue,
    archive: Archive | None,
    host: str,
    port: int,
    browse: bool,
    game: str | None = None,
) -> None:
    """`game` names a stored game, at which the page opens."""
    if game is not None and archive is None:
        raise InputError("--game names a stored game. Give its run with --run.")
    stored = {f"game {game}": archive.link(game)} if archive and game is not None else {}
    with closing(catalogue), _listen(host, port) as listener:
        app = build_app(catalogue, archive, host)
        _warm_up()
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        address = f"http://{name}:{listener.getsockname()[1]}/"
        links = {label: address + query for label, query in (stored | catalogue.links()).items()}
        offered = "".join(f"\n  {label}: {link}" for label, link in links.items())
        print(printable(f"Playing at {address} (Ctrl-C stops it){offered}"), flush=True)
        if browse:
            first = next(iter(links.values()), address)
            threading.Thread(target=webbrowser.open, args=(first,), daemon=True).start()
        config = uvicorn.Config(
            app, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=1
        )
        with closing(app.state.lobby):
            _Server(config).run([listener])


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Requests that wait for an agent are answered first. Cut off, they print tracebacks."""
        cast(FastAPI, self.config.app).state.lobby.close()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (
        OSError,
        TypeError,
        UnicodeError,
    ) as error:  # the last two: a name that cannot be encoded
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise MineenvError(f"Port {port} is taken. Choose another, as in --port 0.") from None
        raise InputError(
            f"Cannot listen on {host}:{port}: {error}. Check --host and --port."
        ) from None
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up() -> None:
    """Loads the compiled code now, so that the first click is as quick as the rest."""
    game = LiveGame(Rules("expert", "vanilla:turbo=true"), seed=0)
    game.click(0)
    next_answer(game.seen())
    gc.freeze()  # a full collection over Numba's objects would take longer than a click may
