"""A searchable catalogue whose books no link reaches, and projects that may visit it."""

import random
from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

from bingo.extract import read
from bingo.portals import registry, reports
from bingo.portals.offers import offers
from bingo.project import Project
from tests import projects
from tests.bingo.portals.commands import bingo, rows
from tests.servers import Answer, Hit
from tests.webs import html, prose

PAGE_SIZE = 10
_AUTHORS = ["Dickens", "Austen", "Kipling", "Müller", "Achebe"]
_WRITE_FORMS = """
<form action="/subscribe"><input name="q"><button>Subscribe</button></form>
<form action="/note" method="post"><input name="search"><textarea name="t"></textarea>
<button>Send</button></form>
"""


@dataclass
class Book:
    path: str
    title: str
    subject: str
    author: str
    year: int
    text: str


def listed(books):
    items = (
        f'<li class="hit"><h3><a href="{link}">{escape(book.title)}</a></h3><p>{book.text}</p>'
        f'<span class="by">{book.author}</span></li>'
        for book, link in books
    )
    return f"<ol>{''.join(items)}</ol>"


def tabled(books):
    cells = (
        f'<tr><td><i>{book.author}</i></td><td><a href="/shop">Buy</a></td><td><div>{book.text}</div></td>'
        f'<td><b><a href="{link}">{escape(book.title)}</a></b></td></tr>'
        for book, link in books
    )
    return f"<table>{''.join(cells)}</table>"


def jumbled(books):
    """Nothing repeats in the markup, so no wrapper can be induced."""
    tags = "p div pre blockquote section article address center main fieldset figure details".split()
    chosen = zip(random.Random(str(books)).sample(tags, len(books)), books, strict=True)
    return "".join(
        f'<{tag}>{book.text} <a href="{link}">{book.title}</a></{tag}>' for tag, (book, link) in chosen
    )


@dataclass
class Catalogue:
    """With POST, each token works once, and only with the form's cookie."""

    subjects: dict = field(default_factory=lambda: {"owls": 25, "bread": 25})
    method: str = "get"
    fielded: bool = False
    charset: str = "utf-8"
    template: object = listed
    tokens: set = field(default_factory=set)
    asked: list = field(default_factory=list)

    def __post_init__(self):
        self.books = []
        for subject, count in self.subjects.items():
            for _ in range(count):
                self.add(subject)

    def add(self, subject):
        number = len(self.books)
        dice = random.Random(f"{subject}{number}")
        title = f"{prose(dice, subject, length=3).split()[2].title()} {number}"
        text = prose(dice, subject, length=45)
        self.books.append(
            Book(f"/book/{number}", title, subject, _AUTHORS[number % 5], 1980 + number % 20, text)
        )

    @property
    def pages(self):
        return {"/robots.txt": Answer(status=404), "*": self.answer}

    def answer(self, hit):
        target = urlsplit(hit.target)
        if book := next((book for book in self.books if book.path == target.path), None):
            return html(book.title, book.text)
        if target.path != "/search":
            return self._page(self._form() + _WRITE_FORMS, {"Set-Cookie": "visitor=1"})
        query = dict(parse_qsl(hit.body.decode() or target.query, encoding=self.charset))
        if self.method == "post":
            if query.get("csrf") not in self.tokens or hit.headers.get("Cookie") != "visitor=1":
                return Answer("Forbidden", 403)
            self.tokens.remove(query.pop("csrf"))
        self.asked.append(query)
        return self._page(self._results(query))

    def _page(self, body, headers=None):
        page = f'<title>Catalogue</title><nav><a href="/">Home</a></nav>{body}'
        return Answer(page.encode(self.charset), 200, f"text/html; charset={self.charset}", headers or {})

    def _form(self, extra=""):
        fields = '<label>Keywords <input name="q"></label>'
        if self.fielded:
            options = "".join(f'<option value="{name}">{name.title()}' for name in self.subjects)
            fields += f"""<b>Author</b> <input name="a"> <b>Subject</b>
                <select name="s"><option value="">All{options}</select>
                <b>Year</b> <input name="y_min"> <input name="y_max">"""
        if self.method == "post":
            self.tokens.add(token := random.randbytes(8).hex())
            fields += f'<input type="hidden" name="csrf" value="{token}">'
        return f'<form action="/search" method="{self.method}">{fields}<button>Search</button>{extra}</form>'

    def _results(self, query):
        number = int(query.get("page", 1))
        hits = [book for book in self.books if query.keys() - {"page"} and _matches(book, query)]
        # The links carry the query, which is no part of a book's identity.
        echo = urlencode({"for": query["q"]}) if "q" in query else ""
        shown = [(book, f"{book.path}?{echo}") for book in hits[(number - 1) * PAGE_SIZE :][:PAGE_SIZE]]
        body = f"<p>{len(hits)} books found.</p>{self.template(shown)}"
        if number * PAGE_SIZE >= len(hits):
            return body
        if self.method == "post":
            return body + self._form(f'<button name="page" value="{number + 1}">Next</button>')
        return body + f'<a href="?{escape(urlencode(query | {"page": number + 1}))}">Next</a>'


def _matches(book, query):
    return (
        query.get("q", "the").lower() in f"the {book.title} {book.text}".lower().split()
        and query.get("a", book.author).lower() == book.author.lower()
        and query.get("s", book.subject) == book.subject
        and int(query.get("y_min", 0)) <= book.year <= int(query.get("y_max", 9999))
    )


def configure(folder, sites, topics=(), start=(), top=None, **portals):
    """`topics` maps a path to the subject of its examples."""
    examples = {}
    for path, subject in dict(topics).items():
        examples[path] = [f"{subject}{number}.txt" for number in range(8)]
        for name in examples[path]:
            (folder / name).write_text(prose(random.Random(name), subject))
    projects.configure(folder, sites, examples, top=top, approve="get", portals=portals, start=list(start))


def add(folder, site):
    """Registers the site's search form as `portal add` does, and returns the portal's name."""
    answer, project = site.answer(Hit("GET", "/", {}, b"", 0.0)), Project(folder)
    body = answer.body.encode() if isinstance(answer.body, str) else answer.body
    [portal] = registry.register(
        project, offers(read(site.url("/"), body, answer.content_type)), invited=True
    )
    project.store.close()
    return portal.name


def harvest(folder, *options):
    bingo(folder, "portal", "harvest", *options)
    return rows(folder, "export", "records")


def harvested(jobs, requests=200):
    """As `harvest`, but in this process."""
    jobs.harvest(requests)
    return list(map(vars, reports.all_records(jobs.project)))


def titles_by_path(records):
    found = {urlsplit(record["url"]).path: record["fields"]["title"] for record in records}
    assert len(found) == len(records), "a record is stored twice"
    return found


def truth(catalogue, subject=None):
    return {book.path: book.title for book in catalogue.books if subject in (None, book.subject)}
