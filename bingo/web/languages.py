"""The site's languages. Messages are written in English, and `locales/CODE.po` translates them.

Babel is imported on first use, so that the server starts quickly.
"""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from fastapi import Request

from bingo.web.request_project import project_of

COOKIE = "language"
LOCALES = Path(__file__).with_name("locales")

_ACCEPTED = re.compile(r"\s*([a-z]+)[-\w]*\s*(?:;\s*q=([01](?:\.[0-9]*)?))?\s*")


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    date_pattern: str  # in CLDR's syntax

    @cached_property
    def _catalog(self) -> NullTranslations:
        """Compiled in memory, so that there is no .mo file to build."""
        from babel.messages import mofile, pofile

        if self.code == "en":
            return NullTranslations()
        with (LOCALES / f"{self.code}.po").open("rb") as source:
            mofile.write_mo(compiled := BytesIO(), pofile.read_po(source), use_fuzzy=False)
        return GNUTranslations(BytesIO(compiled.getvalue()))

    def gettext(self, message: str, /, **values: object) -> str:
        translated = message and self._catalog.gettext(message)  # "" would give the catalog's header
        return translated.format(**values) if values else translated

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        return self._catalog.ngettext(singular, plural, count).format(count=self.number(count))

    def number(self, value: int) -> str:
        from babel.numbers import format_decimal

        return format_decimal(value, locale=self.code)

    def name_of(self, code: str) -> str:
        """What another language is called in this one."""
        from babel import Locale

        return str(Locale(self.code).languages.get(code, code))

    def day(self, when: date) -> str:
        from babel.dates import format_date

        return format_date(when, self.date_pattern, self.code)


LANGUAGES = {"en": Language("en", "English", "d MMM y"), "de": Language("de", "Deutsch", "dd.MM.y")}


def language_of(request: Request) -> Language:
    """The language that the reader has chosen, or else the browser's, or else the site's."""
    settings = project_of(request).settings
    default = "de" if (settings.site.language or settings.language) == "german" else "en"
    accepted = accepted_languages(request.headers.get("Accept-Language", ""))
    choices = (request.query_params.get("lang"), request.cookies.get(COOKIE), *accepted, default)
    return next(LANGUAGES[code] for code in choices if code in LANGUAGES)


def accepted_languages(header: str) -> list[str]:
    """The codes of an Accept-Language header, the most wanted first."""
    found = filter(None, map(_ACCEPTED.fullmatch, header[:500].lower().split(",")))
    weighted = sorted(((float(each[2] or 1), each[1]) for each in found), key=lambda pair: -pair[0])
    return [code for weight, code in weighted if weight]
