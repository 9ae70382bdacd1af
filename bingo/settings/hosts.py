"""The `[[host]]` tables: the credentials and the proxy for each host."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from bingo.model.urls import host_of, is_web, normalize
from bingo.settings.table import Table

ANY_HOST = "*"

_RESERVED_HEADERS = ("host", "user-agent", "content-length", "transfer-encoding")


def _name(text: str) -> str:
    url = normalize(text if is_web(text) else f"https://{text}")
    if text != ANY_HOST and not (url and re.fullmatch(r"https?://[\w.:\[\]-]+/", url)):
        raise ValueError('write a host such as "intranet.example.org", or "*" for a proxy to all hosts')
    return url or text


def _proxy(text: str) -> str:
    if not normalize(text):
        raise ValueError('write a URL such as "http://user:password@proxy.example.org:3128"')
    return text


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or name.lower() in _RESERVED_HEADERS:
            raise ValueError(f"a header may not be called {name[:20]!r}")
        if not value.isprintable():
            raise ValueError(f"write the value of {name} on one line")
    return headers


class HostSettings(Table):
    name: Annotated[str, AfterValidator(_name)]  # normalized to the URL of its home page
    proxy: Annotated[str, AfterValidator(_proxy), Field(repr=False)] = ""
    headers: Annotated[dict[str, str], AfterValidator(_headers), Field(repr=False)] = {}
    user: str = Field("", repr=False)
    password: str = Field("", repr=False)
    cookies: str = ""
    publish: bool = False

    @property
    def has_credentials(self) -> bool:
        return bool(self.headers or self.user or self.cookies)

    def covers(self, url: str) -> bool:
        return self.name == ANY_HOST or host_of(url) == host_of(self.name)

    def trusts(self, url: str) -> bool:
        """Whether secrets may be sent to a URL. Over plain HTTP, only if the name begins with http://."""
        return url.startswith((self.name, self.name.replace("http://", "https://")))

    @model_validator(mode="after")
    def _secrets_stay_with_one_host(self) -> Self:
        if self.name == ANY_HOST and (self.has_credentials or self.password or self.publish):
            raise ValueError('"*" may only have a proxy; name the one host that the rest is for')
        return self
