"""Small generated sites. Each layout shows the same kind of records in another kind of markup."""

import random
from html import escape

from portal_wrapping.wrappers import Sample

WORDS = (
    "alder barley cedar delta ember fjord glacier heron inlet juniper kestrel lichen meadow nettle osprey "
    "plover quarry rowan sedge tundra upland valley willow yarrow basalt canyon dune estuary fern gorge"
).split()


def records(seed, count=6):
    rng = random.Random(seed)

    def words(least, most):
        return " ".join(rng.choices(WORDS, k=rng.randint(least, most)))

    return [
        {
            "title": words(3, 5).title(),
            "url": f"/item?id={seed}-{number}&view=full",
            "snippet": words(10, 20).capitalize() + ".",
        }
        for number in range(count)
    ]


def page(body, query="heron"):
    return f"""<html><head><title>Search: {query}</title><script>var shown = "<li>none</li>";</script></head>
    <body><div id="top"><ul class="menu">
    <li><a href="/">Home</a></li><li><a href="/help">Help and advice</a></li>
    <li><a href="/about">About this catalogue</a></li></ul></div>
    <form action="/search"><input name="q" value="{query}"><button>Search</button></form>
    <p>You searched for <b>{query}</b>.</p>
    <div id="content">{body}</div>
    <div id="bottom"><a href="/legal">Legal notice</a> | <a href="/contact">Contact</a></div></body></html>"""


EMPTY = page(
    "<p>Nothing was found.</p><ul><li>Check the spelling.</li><li>Use fewer words.</li></ul>", "zzqx"
)

LINK = '<a href="{url}">{title}</a>'
LAYOUTS = {
    "list": ("<ol>{}</ol>", f"<li><h3>{LINK}</h3><p>{{snippet}}</p></li>"),
    "cards": (
        "{}",
        f'<div class="hit"><div class="name">{LINK}</div><div class="text">{{snippet}}</div>'
        '<div class="tools"><a href="/save/{n}">Save</a> <a href="/share/{n}">Share</a></div></div>',
    ),
    "linked cards": ("{}", '<a class="card" href="{url}"><h2>{title}</h2><p>{snippet}</p></a>'),
    "definitions": ("<dl>{}</dl>", f"<dt>{{n}}. {LINK}</dt><dd>{{snippet}}</dd>"),
    "siblings": ("{}", f"<h3>{LINK}</h3><p>{{snippet}}</p><hr>"),
    "table": (
        "<table><tr><th>No.</th><th>Name</th><th>About</th></tr>{}</table>",
        '<tr><td><a href="{url}">{n}</a></td><td>{title}</td><td>{snippet}</td></tr>',
    ),
    "two rows": (
        "<table>{}</table>",
        f"<tr><td>{{n}}.</td><td>{LINK}</td></tr><tr><td></td><td>{{snippet}}</td></tr><tr><td>&nbsp;</td></tr>",
    ),
    "fonts": (
        "{}",
        f"<p>{LINK}<br><font size=-1>{{snippet}}<br><font color=green>www.example.org/{{n}} - 12k</font> - "
        '<a href="/cache/{n}">Cached</a></font>',
    ),
    "line breaks": ("{}", f"{LINK}<br>{{snippet}}<br><br>"),
    "bold line breaks": ("{}", f"<b>{{n}}. {LINK}</b><br>{{snippet}}<br><i>example.org/{{n}}</i><br><br>"),
    "bare items": ("<ul>{}</ul>", f"<li>{LINK} {{snippet}}</li>"),
}


def items(layout, shown, highlight=None):
    frame, item = LAYOUTS[layout]

    def markup(label, text):
        return (
            escape(text).replace(highlight, f"<b>{highlight}</b>")
            if highlight and label != "url"
            else escape(text)
        )

    filled = (
        item.format(n=n, **{label: markup(label, text) for label, text in record.items()})
        for n, record in enumerate(shown, 1)
    )
    return frame.format("\n".join(filled))


def sample(layout, seed, count=6):
    """A result page that highlights its query in the records."""
    shown, query = records(seed, count), WORDS[seed % len(WORDS)]
    return Sample(page(items(layout, shown, query), query), shown, f"page {seed}")


def book(title, authors, **facts):
    """A detail page, whose facts are rows of key and value in the given order."""
    rows = "".join(f"<tr><td>{key.title()}:</td><td>{value}</td></tr>" for key, value in facts.items())
    names = ", ".join(f'<a href="/by">{author}</a>' for author in authors)
    others = "".join(f'<li><a href="/book">{record["title"]}</a></li>' for record in records(len(title), 3))
    return page(
        f"<h1>{title}</h1><div>by {names}</div><table>{rows}</table><h2>See also</h2><ul>{others}</ul>"
    )
