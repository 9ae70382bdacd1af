"""The readers' languages. Templates are written in English, and `german.toml` translates their sentences."""

import tomllib
from dataclasses import dataclass
from datetime import date
from importlib.resources import files

from fastapi import Request

from bingo.web.request_project import project_of

COOKIE = "language"


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    sentences: dict[str, str]
    thousands: str
    date_format: str

    def say(self, sentence: str, /, **values: object) -> str:
        translated = self.sentences.get(sentence, sentence)
        return translated.format(**values) if values else translated

    def number(self, value: int) -> str:
        return f"{value:,}".replace(",", self.thousands)

    def day(self, when: date) -> str:
        return self.date_format.format(when)


_GERMAN = tomllib.loads(files("bingo.web").joinpath("german.toml").read_text("utf-8"))
LANGUAGES = {
    "en": Language("en", "English", {}, ",", "{0.day} {0:%b %Y}"),
    "de": Language("de", "Deutsch", _GERMAN, ".", "{0:%d.%m.%Y}"),
}


def language_of(request: Request) -> Language:
    """What the reader has chosen, or else the site's."""
    settings = project_of(request).settings
    usual = "de" if (settings.site.language or settings.language) == "german" else "en"
    choices = (request.query_params.get("lang"), request.cookies.get(COOKIE), usual)
    return next(LANGUAGES[code] for code in choices if code in LANGUAGES)
