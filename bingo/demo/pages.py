"""The demo's two sites: a newspaper of linked articles, and a library with a search form."""

import re
import tomllib
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from bingo.demo.pdf import write_pdf

Page = tuple[str, bytes]  # content type and body

_LINK = re.compile(r"\[([^]]+)\]\(([^)]+)\)")
_PAGE_SIZE = 5


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files("bingo.demo").joinpath(name).read_text("utf-8"))


def _html(title: str, body: str, navigation: str) -> Page:
    page = (
        f'<!DOCTYPE html>\n<html lang="en"><head><title>{escape(title)}</title></head>\n'
        f"<body><nav>{navigation}</nav>\n<main><h1>{escape(title)}</h1>\n{body}</main>\n"
        "<footer>Part of the bingo demo.</footer></body></html>"
    )
    return "text/html; charset=utf-8", page.encode()


def newspaper(library_url: str) -> Mapping[str, Page]:
    navigation = f'<a href="/">Front page</a> <a href="{library_url}">Library</a>'
    news = '<p>This week in the <a href="/council">council</a>, and at the <a href="/football">club</a>.</p>'
    pages = {"/": _html("The Valley Post", news, navigation)}
    for section in _load("articles.toml").values():
        for name, article in section.items():
            title, *lines = article.split("\n")
            linked = (_LINK.sub(r'<a href="/\2">\1</a>', escape(line)) for line in lines)
            as_html = _html(title, "".join(f"<p>{line}</p>\n" for line in linked), navigation)
            pages[f"/{name}"] = ("application/pdf", write_pdf([title, *lines])) if ".pdf" in name else as_html
    return pages


class Library:
    _NAVIGATION = '<a href="/">Library</a>'

    def __init__(self) -> None:
        books = enumerate(_load("catalogue.toml").items(), 1)
        self._books = {f"/book/{number}": (title, summary) for number, (title, summary) in books}

    def get(self, target: str) -> Page | None:
        address = urlsplit(target)
        if address.path in self._books:
            title, summary = self._books[address.path]
            return _html(title, f"<p>{escape(summary)}</p>", self._NAVIGATION)
        query = dict(parse_qsl(address.query))
        words, page = query.get("q", ""), query.get("page", "1")
        if address.path not in ("/", "/search") or not page.isdecimal():
            return None
        form = (
            '<form action="/search"><label for="q">Keywords</label> '
            f'<input id="q" name="q" value="{escape(words)}"> <button>Search</button></form>\n'
        )
        results = self._results(words, int(page)) if words else ""
        return _html("Valley Library", form + results, self._NAVIGATION)

    def _results(self, words: str, page: int) -> str:
        wanted = words.lower().split()
        hits = [
            path for path, book in self._books.items() if all(w in " ".join(book).lower() for w in wanted)
        ]
        items = "".join(map(self._item, hits[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]))
        next_link = f'<a href="/search?{escape(urlencode({"q": words, "page": page + 1}))}">Next</a>'
        return f"<p>{len(hits)} books found.</p><ol>{items}</ol>{next_link * (page * _PAGE_SIZE < len(hits))}"

    def _item(self, path: str) -> str:
        title, summary = map(escape, self._books[path])
        return f'<li><a href="{path}">{title}</a><p>{summary}</p></li>\n'
