import json
import random
from datetime import date

import pytest

from bingo.extract import UnreadableError, read
from bingo.extract.html import tree
from bingo.files import decode
from bingo.model.dates import find_day
from bingo.model.document import Metadata

URL = "http://example.org/birds/owl"
PROSE = "The barn owl hunts voles over rough grass at dusk, and hears them under the snow. " * 4
BODY = f"<p>{PROSE}</p>" * 3
TEXT = "\n".join([PROSE.strip()] * 3)
ARTICLE = "<meta property=og:type content=article>"
RUSSIAN = "Совы охотятся по ночам в старых лесах и гнездятся в дуплах деревьев."
CARDS = "".join(
    f"<div><h3><a href=/{n}>A nest box of the size {n}</a></h3><p>{PROSE[:90]}</p></div>" for n in range(4)
)


def page(markup, url=URL):
    return read(url, markup.encode(), "text/html")


@pytest.mark.parametrize(
    ("data", "content_type", "text"),
    [
        (f"<p>{RUSSIAN}".encode("cp1251"), "text/html", RUSSIAN),
        (f"<!--{' ' * 5000}--><meta charset=koi8-r><p>{RUSSIAN}".encode("koi8-r"), "text/html", RUSSIAN),
        ("<meta charset=utf-16><p>Bär".encode(), "text/html", "Bär"),
        ("<meta charset=latin1><p>Bär".encode(), None, "Bär"),
        ("<meta charset=utf-8><p>Bär €".encode("cp1252"), "text/html; charset=ISO-8859-1", "Bär €"),
        ("<p>Bär".encode(), "text/html; charset=punycode", "Bär"),
        ("<p>Bär".encode("utf-16"), "text/html; charset=utf-8", "Bär"),
        (b"<!-- \0 --><p>O\0wl" + b"\0" * 200, "text/html", "Owl"),
    ],
)
def test_a_charset_may_be_late_wrong_or_missing(data, content_type, text):
    assert read("file:owl.html", data, content_type).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["£5", "naïve;Ærø", "café", ""])
def test_a_short_file_is_not_guessed_at(text, encoding):
    assert decode(text.encode(encoding))[1] == text


def test_random_bytes_are_refused():
    dice = random.Random(1)
    for _ in range(50):
        with pytest.raises(UnreadableError, match="binary data"):
            read(URL, b"\0" + dice.randbytes(2000), "text/html")


def test_a_page_that_takes_too_long_to_parse_is_refused(monkeypatch):
    monkeypatch.setattr(tree, "_SECONDS_A_MILLION", -1)
    with pytest.raises(UnreadableError, match="nested too deeply"):
        page("<div>" * 50_000 + "<li>" * 50_000)


def test_links_come_from_buttons_refreshes_and_search_descriptions():
    document = page(
        "<base target=_top><base href=/x/><noscript><meta http-equiv=refresh content='0; plain'></noscript>"
        "<link rel=search type=application/opensearchdescription+xml href=os.xml><button><a href=go>Go</a>"
    )
    assert [link.url for link in document.links] == ["http://example.org/x/plain", "http://example.org/x/go"]
    assert document.search_descriptions == ("http://example.org/x/os.xml",)


def test_a_form_is_known_by_its_target_and_fields():
    one, again, other = (
        page(f"<form action=/s><input name={field}></form>").forms for field in ("q", "q value=owl", "title")
    )
    assert one == again != other


@pytest.mark.parametrize(
    "extra",
    [
        f"<div id=comments><h2>Two replies</h2>{BODY}{BODY}</div>",
        f"<h2>More from us</h2><div>{CARDS}</div>",
        f"<div class=cookieNotice><p>{PROSE}</p></div>",
        "<figure><img><figcaption>An owl on a post.</figcaption></figure>",
        "<p>Read more: <a href=/x>Why voles fear the dusk</a></p>",
        "<p>Subscribe to our newsletter.</p>",
        "<p style='display: none'>Thank you for voting.</p>",
    ],
)
def test_an_article_is_read_without_what_surrounds_it(extra):
    assert page(f"{ARTICLE}<article><h1>Owls</h1>{BODY}{extra}</article>").text == f"Owls\n{TEXT}"


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("<pre>def <b>fly</b>():\n    # up\n\n    <a href=/f>flap</a>()</pre>", "def fly():\n# up\nflap()"),
        ("<table><tr><td><a href=#w>span</a><td>How wide</table>", "span\nHow wide"),
        ("<dl><dt><a href=/v>Voles</a><dd>Small rodents</dl>", "Voles\nSmall rodents"),
        ("<ul><li><a href=/v>Voles</a><p>Small rodents of fields</ul>", "Voles\nSmall rodents of fields"),
        (
            "<p>They eat:</p><ul><li><a href=/v>Voles</a><li><a href=/m>Mice</a></ul>",
            "They eat:\nVoles\nMice",
        ),
        ("<section id=comments><h2>Comments<a href=#c>¶</a></h2><p>Use #.</section>", "Comments\nUse #."),
    ],
)
def test_a_manual_keeps_its_code_tables_and_described_links(part, text):
    assert page(f"<section><h1>Owls</h1>{BODY}{part}</section>").text == f"Owls\n{TEXT}\n{text}"


def test_a_catalogue_keeps_its_entries():
    assert page(f"<h1>Nest boxes</h1><p>{PROSE}</p><div>{CARDS}</div>").text.count("A nest box") == 4


@pytest.mark.parametrize("name", ["post", "comment"])
def test_a_forum_keeps_its_posts(name):
    posts = [PROSE * 5, "Mine eats mice.", "So does mine, when it has snowed."]
    markup = "".join(
        f"<div class={name}><a href=/u>Ada</a><div class=postbody>{one}</div></div>" for one in posts
    )
    text = page(f"<h1>What do they eat?</h1><div>{markup}</div>").text
    assert all(post.strip() in text for post in posts)


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Barn owls in winter | The club</title>",
        "<title>Club: Barn owls in winter</title><h1><a href=/>Club</a></h1><h2>Barn owls in winter</h2>",
        "<title>Club - Barn owls in winter</title><meta property=og:site_name content=Club>",
        "<title>Winter and barn owls</title><h1>Barn owls in winter</h1>",
        "<h1>Barn owls in win&shy;ter</h1>",
    ],
)
def test_the_title_is_the_headline(markup):
    assert page(markup + BODY).title == "Barn owls in winter"


def test_a_barrier_is_seen_in_the_part_of_the_title_that_is_cut():
    assert page("<title>The owl club of Kent | Not found</title><p>Hoot").barrier


def test_scholarly_metadata_is_read():
    said = {"author": "Lo, Ada", "date": "1984/11/16", "doi": "doi:10.1000/owl.1", "keywords": "owls; voles"}
    metas = "".join(f"<meta name=citation_{name} content='{value}'>" for name, value in said.items())
    assert page(f"{metas}<meta name=description content=' On\nowls'>").metadata == Metadata(
        date(1984, 11, 16), ("Lo, Ada",), "On owls", "10.1000/owl.1", ("owls", "voles")
    )


def test_json_ld_is_read_through_its_references():
    story = {"@type": "NewsArticle", "author": [{"@id": "a"}], "datePublished": "2019-05-04T23:30:00-08:00"}
    graph = json.dumps({"@graph": [{"@type": "Person", "@id": "a", "name": "Ada Lo"}, story]})
    found = page(f"<script type=application/ld+json>{graph}</script>").metadata
    assert found == Metadata(date(2019, 5, 4), ("Ada Lo",))


def test_a_byline_gives_authors_and_the_day():
    found = page(f"<h1>Owls</h1><p>By Ada Lo and Bo van Dam, May 4th, 2019</p>{BODY}").metadata
    assert found == Metadata(date(2019, 5, 4), ("Ada Lo", "Bo van Dam"))


def test_the_address_gives_the_day():
    assert page(BODY, "http://example.org/2019/05/04/owls").metadata.published == date(2019, 5, 4)


@pytest.mark.parametrize(
    "markup",
    [
        f"<div>{date.today()}</div><h1>Owls</h1>{BODY}",
        f"<header>4 May 2019</header><h1>Owls</h1>{BODY}",
        f"<h1>Owls</h1><p>The first owl was ringed on 4 May 2019 in Kent.</p>{BODY}",
        f"<h1>Owls</h1>{BODY}<div>Last updated 4 May 2019</div>",
        "<meta name=date content=2099-01-01>",
    ],
)
def test_other_dates_are_not_the_day_of_publication(markup):
    assert page(markup).metadata.published is None


@pytest.mark.parametrize(
    "text",
    ["24. März 2019", "24.03.19", "3/24/2019", "24 de marzo de 2019", "2019年3月24日", "Mar. 24, 2019"],
)
def test_a_day_is_found_however_it_is_written(text):
    assert find_day(text) == date(2019, 3, 24)


@pytest.mark.parametrize("text", ["3/4/2019", "31.02.2019", "12 owls 2019", "10.12.10.1", "May 2019"])
def test_what_is_not_surely_a_day_is_none(text):
    assert find_day(text) is None


def test_any_tangle_of_tags_gives_clean_lines_and_all_links():
    tags = "div p ul li dl dt dd table tr td pre h1 h2 nav aside main article form button b x-y time".split()
    names = ["", "", " class=comments", " class=entry-content", " class=sidebar", " class=caption", " hidden"]
    dice = random.Random(1)
    for _ in range(300):
        parts = [ARTICLE * dice.randrange(2)]
        for n in range(dice.randrange(60)):
            tag, link = dice.choice(tags), f"<a href=/{n}>{PROSE[: dice.randrange(40)]}</a>"
            parts += dice.choices(
                [f"<{tag}{dice.choice(names)}>", f"</{tag}>", link, PROSE, "\n4.5.2019 "], k=2
            )
        document = page("".join(parts))
        assert all(line == " ".join(line.split()) != "" for line in document.text.splitlines())
        assert len(document.links) == len({part.partition(">")[0] for part in parts if part[:3] == "<a "})


def test_any_json_ld_gives_bounded_metadata():
    dice = random.Random(1)
    keys = "@graph @type @id name author keywords description datePublished mainEntity headline".split()

    def value(depth):
        if depth and dice.random() < 0.7:
            return dice.choice([list, dict])((key, value(depth - 1)) for key in dice.sample(keys, 4))
        return dice.choice([None, 1, "", " ", "Article", "a\0,\ud800b" * 500, ["x"]])

    for _ in range(200):
        document = page(f"<script type=application/ld+json>{json.dumps(value(3))}</script>")
        found = document.metadata
        texts = [document.title, found.description or "", *found.author, *found.keywords]
        assert all(text.isprintable() and len(text) <= 1000 for text in texts)
