"""The one server of every page. It answers this machine alone, unless it is given a `Remote`."""

import asyncio
import re
import secrets
import ssl
import threading
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aiohttp import web

from hri_active_inference.errors import HriError

from .channel import Channel

PAGES = Path(__file__).parent / "page"
BUNDLE = Path(__file__).parent / "built" / "three.js"
_BUNDLED = "scene/three.js"
_KINDS = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "connect-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# A user's file may be opened in a tab of its own, where it must run no script.
_FILE_POLICY = (
    "sandbox allow-same-origin allow-downloads; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src 'self' data:"
)
# A web site can point a name of its own at 127.0.0.1. Any port will do, for SSH tunnels.
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


@dataclass(frozen=True, eq=False)
class Site:
    """One page, and all that its link can reach. The server's thread calls `state` and `files`."""

    page: str  # an HTML file, by its path in `PAGES`
    state: Callable[[], object] | None = None  # as JSON, at `state`
    files: Callable[[str], Path | None] | None = None  # at `files/<name>`
    channel: Channel | None = None  # at `socket`
    token: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    views: Mapping[str, Callable[[], object]] = field(default_factory=dict)  # more JSON, by path

    def __post_init__(self) -> None:
        if self.channel and not self.token:
            raise ValueError("only a page that sends nothing may go without a token")

    def link(self, address: str) -> str:
        return f"{address}{self.token}/" if self.token else address


@dataclass(frozen=True)
class Remote:
    """How other machines reach this one: by this name or address only, and over TLS."""

    host: str
    certificate: Path
    key: Path

    @property
    def name(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host.lower()

    def tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            raise HriError(
                f"{self.certificate} and {self.key} are not a PEM certificate and its key, with no "
                f"password: {error.strerror}"
            ) from None
        return context


class _Routes:
    def __init__(self, sites: Sequence[Site], hosts: Sequence[str]) -> None:
        self._sites, self._hosts = sorted(sites, key=lambda site: not site.token), hosts
        static = (path for path in PAGES.rglob("*") if path.suffix in (".js", ".css"))
        self._static = {path.relative_to(PAGES).as_posix(): path for path in static}
        self._static[_BUNDLED] = BUNDLE

    async def answer(self, request: web.Request) -> web.StreamResponse:
        host, own_origin = request.host.lower(), f"{request.scheme}://{request.host}".lower()
        if re.sub(r":\d+$", "", host) not in self._hosts:
            raise web.HTTPForbidden(text=f"Open this page as {self._hosts[0]}.")
        if request.headers.get("Origin", own_origin).lower() != own_origin:
            raise web.HTTPForbidden(text="Another site may not use this page.")
        site, name = self._find(request.path)
        if name == "socket" and site.channel:
            return await site.channel.serve(request)
        if name == "state" and site.state:
            return web.json_response(site.state())
        if name in site.views:
            return web.json_response(site.views[name]())
        if name.startswith("files/") and site.files:
            file = site.files(name.removeprefix("files/"))
            return _send(file, {"Content-Security-Policy": _FILE_POLICY})
        return _send(self._static.get(name) if name else PAGES / site.page, {})

    def _find(self, path: str) -> tuple[Site, str]:
        token, slash, rest = path[1:].partition("/")
        for site in self._sites:
            if not site.token:
                return site, path[1:]
            if secrets.compare_digest(token.encode(errors="replace"), site.token.encode()):
                if not slash:
                    raise web.HTTPFound(f"/{site.token}/")
                return site, rest
        raise web.HTTPForbidden(text="This link is incomplete or out of date. Ask for a new one.")


def _send(path: Path | None, headers: dict[str, str]) -> web.StreamResponse:
    if path is None or not path.is_file():
        raise web.HTTPNotFound()
    if kind := _KINDS.get(path.suffix):  # a machine's own table of types may be wrong
        headers["Content-Type"] = f"{kind}; charset=utf-8"
    return web.FileResponse(path, headers=headers)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


def _application(sites: Sequence[Site], hosts: Sequence[str]) -> web.Application:
    async def close_channels(application: web.Application) -> None:
        for site in sites:
            if site.channel:
                site.channel.close_all()

    application = web.Application()
    application.router.add_get("/{path:.*}", _Routes(sites, hosts).answer)
    application.on_response_prepare.append(_add_headers)
    application.on_shutdown.append(close_channels)
    return application


@contextmanager
def serving(
    sites: Sequence[Site], port: int, setting: str, remote: Remote | None = None
) -> Iterator[str]:
    """Serve from another thread, and give the address for `Site.link`. Port 0 takes a free one.

    `setting` is the port's, for the message if it cannot be used.
    """
    if remote and not all(site.token for site in sites):
        raise ValueError("other machines need a token")
    hosts, tls = ((remote.name,), remote.tls()) if remote else (_LOOPBACK, None)
    runner = web.AppRunner(_application(sites, hosts), access_log=None, shutdown_timeout=1)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="web", daemon=True)
    thread.start()

    def run(step: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(step, loop).result()

    try:
        run(runner.setup())
        try:
            run(web.TCPSite(runner, hosts[0].strip("[]"), port, ssl_context=tls).start())
        except OSError as error:
            cause = error.strerror or error
            raise HriError(f"{hosts[0]}, port {port}: {cause}; set another {setting}") from None
        yield f"{'https' if remote else 'http'}://{hosts[0]}:{runner.addresses[0][1]}/"
    finally:
        run(runner.cleanup())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
