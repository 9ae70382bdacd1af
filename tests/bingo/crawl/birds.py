"""Sites about birds, and crawls of them."""

import random

from tests.commands import bingo, rows
from tests.projects import configure
from tests.webs import WORDS, html, prose

BIRDS = WORDS["birds"]


def page(*targets):
    return html("Birds", BIRDS, [(target, "bird") for target in targets])


def article(name, *targets, subject="birds", head="", foot=""):
    """A page with a text of its own."""
    dice = random.Random(name)
    links = "".join(f'<a href="{target}">{prose(dice, subject, length=3)}</a> ' for target in targets)
    text = "".join(f"<p>{prose(dice, subject, length=45)}</p>" for _ in range(3))
    return f"<html><head><title>{name}</title>{head}</head><body>{text}<div>{links}</div>{foot}</body></html>"


def articles(count, *more):
    """`/0` links to all, and to `more`."""
    paths = [f"/{number}" for number in range(count)]
    return {path: article(path) for path in paths} | {"/0": article("/0", *paths, *more)}


EXAMPLES = ("/0", "/1", "/2", "/3", "/4")


def crawl(folder, sites, examples=("/",), code=0, variables=None, **settings):
    configure(folder, sites, {"Birds": [sites[0].url(path) for path in examples]}, **settings)
    return bingo(folder, "crawl", code=code, **(variables or {}))


def fate(folder, url):
    (row,) = rows(folder, "why", url, "--json")
    return f"{row['state']}: {row['reason']}"


def exported(folder, site, *options):
    return {
        row["url"].removeprefix(site.url("")): row for row in rows(folder, "export", "documents", *options)
    }


def logged(folder, site):
    return {row["url"].removeprefix(site.url("")): row for row in rows(folder, "log", "--json")}
