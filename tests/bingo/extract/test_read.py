import pytest
from hypothesis import given
from hypothesis import strategies as st

from bingo.demo.pdf import write_pdf
from bingo.extract import UnreadableError, may_be_readable, read
from bingo.extract.markup import MAX_LINKS, parse
from bingo.model.document import Link

URL = "http://example.org/birds/owl"
NOT_FOUND = [
    "<title>404 Not Found | The club</title>",
    "<h1>Oops!</h1><p>The page you were looking for doesn't exist. Try the search.</p>",
    "<h1>Fehler</h1><p>Die gewünschte Seite konnte leider nicht gefunden werden.</p>",
    "<h1>The club</h1><p>Sorry, we couldn't find that page.</p>",
]
ARTICLE = "The barn owl hunts voles over rough grass at dusk. " * 30


def page(markup):
    return read(URL, markup.encode(), "text/html")


def test_one_parse_gives_title_text_links_and_forms():
    document = page(
        "<title> Barn\nowl </title><script>var hidden</script><h1>O<b>w</b>ls</h1>"
        "<p>1 2 3 4 5 6 7 8 9 <a href='../voles#diet'>field\nvoles</a> a b c d e f g h i</p>"
        "<form action=/search><input name=q><button>Go</button></form>"
    )
    assert document.title == "Barn owl"
    assert document.text == "Owls\n1 2 3 4 5 6 7 8 9 field voles a b c d e f g h i"
    assert document.links == (
        Link("http://example.org/voles", "field voles", "2 3 4 5 6 7 8 9 a b c d e f g h"),
    )
    assert parse(document.markup).find(".//form").get("action") == "/search"


@pytest.mark.parametrize(
    "boilerplate",
    [
        "<nav>Shop for <a href=/x>bread</a></nav>",
        "<footer><p>Imprint of the <a href=/x>bakery</a> and its owner</p></footer>",
        "<header><h2>The bakery</h2><a href=/x>Home</a></header>",
        "<div role=navigation>Go to the <a href=/x>shop</a></div>",
        "<div class='site-footer dark'>All about our <a href=/x>bread</a> and rolls</div>",
        "<table><tr><td><a href=/x>Bread</a> | <a href=/x>Cakes and pastries</a></td></tr></table>",
    ],
)
def test_navigation_and_footers_are_not_text_but_their_links_count(boilerplate):
    document = page(f"<body>{boilerplate}<p>{ARTICLE}</p>{boilerplate}</body>")
    assert document.text == ARTICLE.strip()
    assert [link.url for link in document.links] == ["http://example.org/x"]


@pytest.mark.parametrize(
    "layout",
    [
        "<div role=main class='main with-sidebar'>{}</div>",
        f"<div class='content has-sidebar'>{{}}</div><aside>{'Other news. ' * 500}</aside>",
        f"<div class=menu>{'<p><a href=/x>A chapter</a>' * 500}</div><div class=wy-nav-content>{{}}</div>",
        "<div id=app></div><noscript><div>{}</div></noscript>",
        "<body><noscript>Please switch on JavaScript.</noscript><svg><title>icon</title></svg>{}",
    ],
)
def test_content_is_kept_in_a_wrapper_that_is_named_like_boilerplate(layout):
    document = page(layout.format(f"<p>{ARTICLE}</p>"))
    assert document.text == ARTICLE.strip()
    assert document.title.startswith("The barn owl")


def test_frames_refreshes_images_and_the_base_give_links():
    document = page(
        "<head><base href=/other/><meta http-equiv=Refresh content='0; URL=new'></head>"
        "<iframe src=frame></iframe><a href=photo><img alt='A heron'></a><a href='javascript:go()'>no</a>"
    )
    found = {link.url.removeprefix("http://example.org/other/"): link.anchor for link in document.links}
    assert found == {"new": "", "frame": "", "photo": "A heron"}


def test_a_link_within_a_link_leaves_the_later_ones_their_words():
    document = page(
        "<a href=/a>Owls <table><td><a href=/b>Voles</a></table> more</a> <a href=/c>Mice</a> run"
    )
    assert [link.anchor for link in document.links] == ["Owls", "Voles", "Mice"]
    assert all(line.isprintable() for line in document.text.split("\n"))


def test_text_before_the_body_and_after_the_end_is_kept():
    assert page("<title>T</title><main>early</main></body></html><p>late").text == "early\nlate"


def test_deep_nesting_keeps_its_text_and_links_are_limited():
    assert page("<div>" * 1000 + "deep down").text == "deep down"
    assert len(page("".join(f"<a href=/{n}>{n}</a>" for n in range(MAX_LINKS + 9))).links) == MAX_LINKS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_reads_the_same_however_it_was_saved(encoding):
    document = read("file:notes.TXT", "Müller\u2019s Eulen\r\n\r\n  Größe: 35 cm \r\n".encode(encoding))
    assert (document.title, document.text) == ("Müller\u2019s Eulen", "Müller\u2019s Eulen\nGröße: 35 cm")


def test_a_byte_order_mark_overrides_the_declared_charset():
    assert read("file:a.html", "<meta charset=latin-1><p>Bär".encode("utf-8-sig")).text == "Bär"


def test_a_pdf_gives_text_and_written_out_links_whatever_its_declared_type():
    document = read(URL, write_pdf(["Owls", "See https://example.org/voles."]), "application/octet-stream")
    assert (document.media_type, document.title) == ("application/pdf", "Owls")
    assert [link.url for link in document.links] == ["https://example.org/voles"]


def test_xml_gives_text_and_links_and_expands_no_entity(tmp_path):
    (tmp_path / "secret").write_text("confidential")
    feed = (
        f'<!DOCTYPE book [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
        '<book xmlns="urn:a"><title>Owls</title><entry><link href="/voles"/><p>At dusk &x;</p></entry></book>'
    )
    document = read(URL, feed.encode(), "application/atom+xml")
    assert document.title == "Owls"
    assert "At dusk" in document.text
    assert "confidential" not in document.text
    assert [link.url for link in document.links] == ["http://example.org/voles"]


@pytest.mark.parametrize(
    ("data", "content_type", "cause"),
    [
        (b"%PDF-1.4 torn", "application/pdf", "PDF that cannot be opened"),
        (b"\x89PNG", "image/png", "image/png"),
        (b"PK\x03\x04\0\0", None, "binary data"),
        (b"", "text/xml", "XML that cannot be parsed"),
    ],
)
def test_what_cannot_be_read_is_named(data, content_type, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(URL, data, content_type)


def test_names_that_promise_no_text_are_known():
    names = ["a.pdf", "a.php?x=b.png", "Node.js", "a.JPG", "a.tar.gz", "a.css"]
    assert [may_be_readable(f"http://h/{name}") for name in names] == [True] * 3 + [False] * 3


LOGIN = "<form><label>User <input name=u></label><label>Password <input type=password></label></form>"
CONSENT = "<p>We use cookies and similar tracking. Accept all, or manage your privacy preferences.</p>"


@pytest.mark.parametrize(
    ("markup", "barrier"),
    [
        (f"<title>Sign in</title>{LOGIN}", "a login page"),
        (f"<title>Portal</title><p>Bitte melden Sie sich an. Anmeldung:</p>{LOGIN}", "a login page"),
        (f"<title>News</title>{CONSENT}", "a consent wall"),
        (f"<title>News</title><dialog>{CONSENT}</dialog>", "a consent wall"),
        ("<p>Wir verwenden Cookies für Werbung. Bitte zustimmen oder ablehnen.</p>", "a consent wall"),
        ("<title>Just a moment...</title><p>Verifying you are human.</p>", "a bot challenge"),
        ("<div id=app></div><script>render()</script>", "a page that is empty without JavaScript"),
        ("", "a page without text"),
        *((notice, "a notice that the page was not found") for notice in NOT_FOUND),
        ("<title>404 Main Street Bakery</title><p>Rye on Fridays.</p>", None),
        ("<title>Meier</title><p>Eine eigene Webseite existiert nicht.</p>", None),
        ("<title>Owls</title><p>This content is no longer available in print.</p>", None),
        (f"<title>Owls</title><p>{ARTICLE}</p>{CONSENT}<p>Log in</p>{LOGIN}", None),
        (
            f"<title>Owls</title><p>The barn owl hunts at dusk.</p><aside>Log in {LOGIN}{CONSENT}</aside>",
            None,
        ),
        ("<title>Cookies</title><p>Bake the cookies for ten minutes.</p>", None),
    ],
)
def test_a_page_that_stands_in_place_of_the_content_is_recognised(markup, barrier):
    assert page(markup).barrier == barrier


def test_a_pdf_without_text_is_a_barrier():
    assert read(URL, write_pdf([])).barrier == "a page without text"


FRAGMENTS = [
    "<a href=",
    "<a href=/x>",
    "</a>",
    "<p>",
    "<nav>",
    "<h1>",
    "<meta ",
    "<title>",
    "<!--",
    "&#0;",
    "&#27;",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(st.characters(min_codepoint=1, codec="utf-8"))))
def test_any_markup_gives_clean_text_and_web_links(parts):
    document = page("".join(parts))
    assert all(line and line == " ".join(line.split()) for line in document.text.split("\n") if document.text)
    assert not {"\0", "\x1b"} & set(document.title + document.text)
    assert all(link.url.startswith(("http://", "https://")) for link in document.links)


def test_styling_is_cut_whatever_its_attributes_hold():
    document = page(
        """<p>a<span title="1 > 0" id='>'>b</span><code\nlang=x>c</code><spanner>d</spanner></p>"""
    )
    assert document.text == "abcd"


def test_a_link_around_blocks_names_its_target_and_only_its_heading_is_text():
    document = page(f"<a href=/voles><h2>Voles</h2><p>Read on</p></a><a name=top>{ARTICLE}</a>")
    assert [(link.url, link.anchor) for link in document.links] == [
        ("http://example.org/voles", "Voles Read on")
    ]
    assert document.text == f"Voles\n{ARTICLE.strip()}"


def test_a_link_in_what_is_not_shown_does_not_shift_the_others():
    document = page(
        "<template><a href=/a>one</a></template><svg><a href=/b>two</a></svg><a href=/c>three</a>"
    )
    assert [(link.url, link.anchor) for link in document.links] == [("http://example.org/c", "three")]


@given(
    st.lists(
        st.sampled_from([*map(chr, range(0xFDD0, 0xFDD8)), "<a href=/x>", "</a>", "<nav>", "<p>", "owl"])
    )
)
def test_noncharacters_are_dropped(parts):
    document = page("".join(parts))
    assert "".join([document.text.replace("\n", ""), *(link.anchor for link in document.links)]).isprintable()


def test_a_short_main_element_is_kept_in_a_wrapper_that_is_named_like_boilerplate():
    assert (
        page("<div class=with-sidebar><main>Owls hunt.</main></div><div class=menu>Shop</div>").text
        == "Owls hunt."
    )


def test_an_articles_header_is_text_and_the_pages_is_not():
    assert page("<header>The club</header><article><header>Owls</header>hunt</article>").text == "Owls\nhunt"


@pytest.mark.parametrize(
    "before",
    [
        "<span class=logo><a href=/home>Home</span>",
        "<span><svg><path></span>",
        "<span><button></span>",
        "<nav><a href=/home>Home</a>",
        "<nav><div>Menu</nav>",
        '<!-- <span class="x" -->',
        "<noframes><p>No frames</p></noframes>",
    ],
)
def test_what_was_left_open_does_not_swallow_the_content(before):
    document = page(f"{before}<div><p>{ARTICLE}</p><a href=/voles>Voles</a></div>")
    assert document.text == ARTICLE.strip()
    assert document.links[-1].anchor == "Voles"


def test_an_article_that_is_named_like_boilerplate_keeps_its_headline():
    document = page(f"<article class='post no-sidebar'><header><h1>Owls</h1></header>{ARTICLE}</article>")
    assert document.text.startswith("Owls\n")


def test_an_element_with_endless_attributes_is_read_but_not_given_to_lxml():
    document = page(f"<form><p {' '.join(f'a{number}' for number in range(100_000))}>Owls")
    assert document.text == "Owls"
    with pytest.raises(UnreadableError, match="attributes on one element"):
        parse(document.markup)
