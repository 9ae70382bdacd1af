"""The `[site]` table: how `bingo serve` presents the project."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from bingo.model.urls import normalize
from bingo.settings.table import Language, Table

_IMAGES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp")


def _public_url(text: str) -> str:
    url = normalize(text)
    if url and re.fullmatch(r"https?://[^/]+(/[\w~-][\w.~-]*)*/?", url):
        return url.rstrip("/")
    raise ValueError('write the address that readers see, such as "https://example.org/directory"')


def _origin(text: str) -> str:
    url = normalize(text)
    if url and re.fullmatch(r"https?://[^/*@]+/", url):
        return url.rstrip("/")
    raise ValueError('write a scheme and a host, with no path, such as "https://example.org"')


def _image(text: str) -> str:
    if not text.lower().endswith(_IMAGES) or "://" in text or not text.isprintable():
        raise ValueError(f"write the path of a file that ends in {', '.join(_IMAGES)}, with / in place of \\")
    return text


class SiteSettings(Table):
    title: str = Field(default="bingo", min_length=1)
    description: str = ""
    logo: Annotated[str, AfterValidator(_image)] | None = None
    imprint: str = ""
    language: Language | None = None
    url: Annotated[str, AfterValidator(_public_url)] | None = None
    origins: list[Annotated[str, AfterValidator(_origin)]] = []
    publish_files: bool = False
    live_search: bool = False
    live_per_minute: int = Field(default=6, gt=0)
    feedback_per_minute: int = Field(default=10, gt=0)

    @property
    def prefix(self) -> str:
        """The path under which a proxy publishes the site."""
        return urlsplit(self.url or "").path
