"""Middleware for every request: host and origin checks, the proxy's prefix, and security headers."""

import asyncio
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bingo.project.reloading import Reloader
from bingo.settings.site import SiteSettings

# A route that sets one of these itself keeps its own.
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class SecurityMiddleware:
    """Against DNS rebinding, a server on loopback accepts only the hosts in `names` and in `site.url`."""

    def __init__(self, app: ASGIApp, reloader: Reloader, names: Collection[str]) -> None:
        self._app = app
        self._reloader = reloader
        self._names = names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        project = self._reloader.if_current() or await asyncio.to_thread(self._reloader.project)
        site, app = project.settings.site, self._app
        mounted = _with_prefix(scope["path"], site.prefix)
        if site.origins and mounted["path"].startswith(f"{site.prefix}/api/"):
            app = CORSMiddleware(app, site.origins, ["GET", "POST"], expose_headers=["Retry-After"])
        if not self._is_allowed_host(Headers(scope=scope).get("host", ""), site):
            app = PlainTextResponse("Unknown host. Behind a proxy, set site.url in bingo.toml.", 400)
        method = "GET" if scope["method"] == "HEAD" else scope["method"]  # Uvicorn leaves out the body
        scope = {**scope, **mounted, "method": method, "state": {"project": project}}
        await app(scope, receive, send_with_headers)

    def _is_allowed_host(self, host: str, site: SiteSettings) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname
        except ValueError:
            return False
        return not self._names or name in {*self._names, urlsplit(site.url or "").hostname} - {None}


def _with_prefix(path: str, prefix: str) -> dict[str, str]:
    """Some proxies pass the prefix on, and some strip it."""
    inner = path.removeprefix(prefix) if f"{path}/".startswith(f"{prefix}/") else path
    return {"root_path": prefix, "path": prefix + (inner or "/")}
