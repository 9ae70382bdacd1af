import gzip

import pytest

from bingo.extract import read
from tests.bingo.crawl.birds import crawl, logged, page
from tests.servers import Answer


def urlset(*urls, padding=0):
    return (
        f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}{' ' * padding}</urlset>".encode()
    )


def test_sitemaps_are_read_in_any_packing_and_size_and_from_a_host_that_robots_txt_names(serve, tmp_path):
    site, store, stranger = serve({"/": page()}), serve({}), serve({})
    xml, large = "application/xml", 13 * 2**20
    packed = gzip.compress(urlset(site.url("/packed"), padding=2**20).replace(b" ", b"<x/>         "))
    site.pages |= {
        "/list.txt.gz": Answer(
            gzip.compress(f"{site.url('/listed')}\r\n".encode()), content_type="application/gzip"
        ),
        "/packed.xml": Answer(packed, content_type=xml, headers={"Content-Encoding": "gzip"}),
        "/other.xml": Answer(b"<a>%b</a>" % (b"<x/>    " * (large // 8)), content_type=xml),
    }
    index = f"<sitemapindex><sitemap><loc>{store.url('/part.xml')}</loc></sitemap></sitemapindex>"
    store.pages["/index.xml"] = Answer(index, content_type=xml)
    store.pages["/part.xml"] = Answer(urlset(site.url("/stored"), stranger.url("/")), content_type=xml)
    named = [*(site.url(path) for path in list(site.pages)[1:]), store.url("/index.xml")]
    site.pages["/robots.txt"] = "\n".join(f"Sitemap: {url}" for url in named)
    crawl(tmp_path, [site, store, stranger], revisit_share=1)
    assert {"/listed", "/packed", "/stored"} <= set(site.requested)
    assert stranger.hits == []
    assert logged(tmp_path, site)["/other.xml"]["detail"] == "it is larger than crawl.max_megabytes"


def test_a_feed_may_be_written_like_html_and_have_a_base():
    feed = """

    <?xml version="1.0"?><feed xml:base="/news/"><entry xml:base="2020/">
    <title>Caf&eacute;&nbsp;&amp; owls & <![CDATA[&eacute;]]></title>
    <link href="a?b=1&c=2&amp;d=3"/></entry></feed>"""
    [link] = read("http://h/feed", feed.encode(), "application/atom+xml").links
    assert (link.url, link.anchor) == ("http://h/news/2020/a?b=1&c=2&d=3", "Café & owls & &eacute;")


@pytest.mark.parametrize("mistake", ["&foo;", "&#11;", "\x0b", "<br>"])
def test_a_mistake_in_one_entry_spoils_no_later_url(mistake):
    items = f"<item><title>a {mistake} b</title></item><item><link>http://h/?a=1&amp;b=2</link></item>"
    links = read("http://h/feed", f"<rss><channel>{items}</channel></rss>".encode(), "text/xml").links
    assert [link.url for link in links] == ["http://h/?a=1&b=2"]
