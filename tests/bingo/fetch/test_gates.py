"""What a crawl may ask of the web, judged by what the servers saw."""

import _socket
import contextlib
import socket
import ssl
import subprocess
import time
from ipaddress import ip_address
from itertools import pairwise

import pytest
import trustme

from bingo.fetch import cookies
from bingo.fetch.addresses import is_public
from tests.bingo.crawl.birds import BIRDS, crawl, fate, page
from tests.commands import BINGO, bingo, environment, rows
from tests.servers import Answer, redirect
from tests.webs import WORDS, html


def test_robots_txt_is_known_before_any_request_and_binds_redirects_too(serve, tmp_path):
    def slow_rules(_):
        time.sleep(0.3)
        return Answer(
            "User-agent: *\nDisallow: /\n\nUser-agent: bingo\nDisallow: /private", content_type="text/plain"
        )

    other = serve({"/robots.txt": slow_rules, "*": page()})
    pages = {
        "/": page("/private/1", "/away", "/open"),
        "/away": redirect(other.url("/private/2")),
        "*": page(),
    }
    site = serve({"/robots.txt": slow_rules, **pages})
    done = crawl(tmp_path, [site, other], examples=["/private/example", "/"])
    assert site.hits[0].target == "/robots.txt"
    assert sorted(site.requested) == ["/", "/away", "/open"]
    assert [hit.target for hit in other.hits] == ["/robots.txt"]
    assert "/private/example was not fetched: robots.txt forbids it" in done.stderr
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in site.hits} == {"bingo"}
    assert all("(+mailto:tests@example.org)" in hit.headers["User-Agent"] for hit in site.hits)


def test_a_site_whose_robots_txt_fails_waits_for_a_later_run(serve, tmp_path):
    failing = serve({"/robots.txt": Answer(status=503), "/": page()})
    site = serve({"/": page(failing.url("/"))})
    crawl(tmp_path, [site, failing])
    assert failing.requested == []
    del failing.pages["/robots.txt"]
    bingo(tmp_path, "crawl")
    assert failing.requested == ["/"]


def test_each_host_gets_its_delay_or_the_longer_one_that_it_asks_for(serve, tmp_path):
    asking = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.4", "*": page("/a", "/b")})
    site = serve({"/": page("/1", "/2", "/hop", asking.url("/")), "/hop": redirect("/3"), "*": page()})
    crawl(tmp_path, [site, asking], examples=["/", "/second"], delay=0.15)
    for hits, delay, count in ((site.hits, 0.15, 7), (asking.hits, 0.4, 4)):
        assert len(hits) == count
        assert min(later.at - earlier.at for earlier, later in pairwise(hits)) >= delay


def test_only_allowed_hosts_and_only_http_are_asked_until_the_settings_change(serve, tmp_path):
    outside, secret = serve({"/linked": page(), "/sent": page()}), tmp_path / "secret.txt"
    secret.write_text(f"confidential {BIRDS}")
    site = serve(
        {
            "/": page(outside.url("/linked"), secret.as_uri(), "/out", "/file"),
            "/out": redirect(outside.url("/sent")),
            "/file": redirect(secret.as_uri()),
        }
    )
    proxy = {"http_proxy": outside.url(""), "no_proxy": ""}
    assert "not in crawl.allowed_hosts" in crawl(tmp_path, [site], variables=proxy).stderr
    assert outside.hits == []
    assert rows(tmp_path, "search", "confidential", "--json") == []
    crawl(tmp_path, [site, outside])
    assert sorted(outside.requested) == ["/linked", "/sent"]


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "127.1"])
def test_a_private_address_is_refused_unless_allowed(serve, tmp_path, name):
    site = serve({"/": page()})
    site.host = site.host.replace("127.0.0.1", name)
    done = crawl(tmp_path, [site], code=1, allow_private_addresses=False)
    assert site.hits == []
    assert "allow_private_addresses = true" in done.stderr


NAMES = {"public.test": "127.0.0.2", "inner.test": "127.0.0.1", "localhost": "127.0.0.1"}
NAMES["xn--strae-oqa.test"] = "127.0.0.1"


def stub_resolver(name, *rest, look_up=_socket.getaddrinfo):
    """Knows no name but ours, and asks no server."""
    return look_up(NAMES.get(name.rstrip("."), name), *rest[:4], socket.AI_NUMERICHOST)


def only_the_second_is_public(address):
    return str(address) == "127.0.0.2" or is_public(address)


def test_the_guard_holds_through_redirects_names_ipv6_and_odd_spellings(serve, tmp_path):
    inner, public = serve({"*": page()}), serve({}, address="127.0.0.2")
    port = inner.host.partition(":")[2]
    spellings = "inner.test LOCALHOST. 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 [::ffff:7f00:1]"
    hosts = [f"{name}:{port}" for name in spellings.split()]
    with contextlib.suppress(OSError):  # some machines have no IPv6
        sixth = serve({"*": page()}, address="::1")
        sixth.hits = inner.hits
        hosts.append(sixth.host)
    public.host = public.host.replace("127.0.0.2", "public.test")
    public.pages |= {f"/{n}": redirect(f"http://{host}/sent{n}") for n, host in enumerate(hosts)}
    public.pages["/"] = page(*public.pages, *(f"http://{host}/linked{n}" for n, host in enumerate(hosts)))
    stubs = {
        "_socket.getaddrinfo": stub_resolver,
        "bingo.fetch.addresses.is_public": only_the_second_is_public,
    }
    allowed = [public.host, *hosts]
    crawl(
        tmp_path, [public], allowed_hosts=allowed, allow_private_addresses=False, variables={"patched": stubs}
    )
    assert inner.hits == []
    assert len(public.requested) == 1 + len(hosts)
    refusals = [line["detail"] for line in rows(tmp_path, "log", "--json") if line["result"] == "refused"]
    assert len(refusals) == 2 * len(hosts)
    assert all("is a private address" in reason for reason in refusals)


def test_which_addresses_are_public():
    private = "127.0.0.1 10.1.2.3 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fc00::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"
    assert not any(is_public(ip_address(address)) for address in f"{private} {wrapped}".split())
    assert all(is_public(ip_address(address)) for address in ("11.0.0.1", "2600::1", "::ffff:11.0.0.1"))


def test_certificates_are_verified(serve, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    site = serve({"/": page()}, tls=context)
    assert "certificate" in crawl(tmp_path, [site], code=1).stderr
    assert site.hits == []
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    trusting = environment(SSL_CERT_FILE=str(tmp_path / "authority.pem"))  # read when Scrapy is imported
    subprocess.run([BINGO, "crawl"], cwd=tmp_path, env=trusting, check=True, capture_output=True, timeout=120)
    assert site.requested == ["/"]


def test_the_budget_counts_examples_and_redirects_and_is_never_exceeded(serve, tmp_path):
    pages = {f"/{n}": redirect(f"/{n}/") for n in range(40)} | {"*": page(*(f"/{n}" for n in range(40)))}
    sites = [serve(pages) for _ in range(3)]
    start = [site.url("/") for site in sites]
    crawl(tmp_path, sites, examples=["/1", "/2"], start=start, max_pages=24)
    assert sum(len(site.requested) for site in sites) == 24


def test_a_redirect_to_a_new_host_as_the_last_request_is_not_asked_again(serve, tmp_path):
    other = serve({"/landing": page()})
    site = serve({"/": page("/away"), "/away": redirect(other.url("/landing"))})
    crawl(tmp_path, [site, other], max_pages=2)
    assert other.hits == []
    bingo(tmp_path, "crawl")
    assert (site.requested, other.requested) == (["/", "/away"], ["/landing"])


def test_a_redirect_to_a_fetched_page_is_not_followed(serve, tmp_path):
    site = serve(
        {"/": page("/old", "/older"), "/old": redirect("/"), "/older": redirect("/new"), "/new": page()}
    )
    crawl(tmp_path, [site])
    assert sorted(site.requested) == ["/", "/new", "/old", "/older"]
    assert (
        fate(tmp_path, site.url("/old"))
        == f"redirected: It was requested, and it redirects to {site.url('/')}."
    )


def test_scrapy_opens_no_console_and_fetches_no_suffix_list():
    from bingo.crawl import scrapy_settings

    assert not scrapy_settings.TELNETCONSOLE_ENABLED
    assert not scrapy_settings.REMOTE_CONTROL_ENABLED
    assert cookies.split_domain.suffix_list_urls == ()


@pytest.mark.parametrize("robots", [Answer(status=503), Answer(status=404)], ids=["all down", "pages down"])
def test_an_outage_of_any_length_fails_the_run_spares_the_host_and_loses_nothing(serve, tmp_path, robots):
    targets = [f"/{n}" for n in range(40)]
    site = serve({"/": page(*targets), "/robots.txt": Answer(status=404), "*": page()})
    crawl(tmp_path, [site], max_pages=1)
    site.pages |= {"/robots.txt": robots, "*": Answer(status=429)}
    for _ in range(3):
        site.hits.clear()
        done = bingo(
            tmp_path, "crawl", "--max-pages", 100, code=1, patched={"bingo.fetch.health._FIRST_BACKOFF": 0}
        )
        assert "No page could be fetched" in done.stderr
        assert len(site.requested) <= 5
    site.pages |= {"/robots.txt": Answer(status=404), "*": page()}
    bingo(tmp_path, "crawl", "--max-pages", 100)
    assert len(rows(tmp_path, "export", "documents", "--all")) == 41


def test_retry_after_is_kept_and_a_long_one_puts_the_host_off(serve, tmp_path):
    asks = iter(["1", "Fri, 01 Jan 2100 00:00:00 GMT"])
    pages = {"/": page("/a", "/b", "/c"), "/robots.txt": ""}
    site = serve(pages | {"*": lambda _: Answer(status=429, headers={"Retry-After": next(asks)})})
    crawl(tmp_path, [site])
    _, _, first, second = site.hits
    assert second.at - first.at >= 1
    bingo(tmp_path, "crawl")
    assert len(site.hits) == 4


def test_the_end_of_a_run_does_not_wait_for_a_resting_host(serve, tmp_path):
    site = serve({"*": page()})
    done = crawl(tmp_path, [site], code=1, delay=3600, max_time="1s")
    assert "the run ended before its turn" in done.stderr
    assert site.requested == []


def test_dead_examples_that_redirect_to_a_stand_in_are_not_used(serve, tmp_path):
    gone = {"/a": redirect("/"), "/b": redirect("/lost"), "/c": redirect("/lost")}
    site = serve(gone | {"/d": redirect("/owls"), "/owls": page(), "*": html("Town", WORDS["town"])})
    warnings = crawl(tmp_path, [site], examples=[*gone, "/d"]).stderr
    assert all(f"{site.url(path)} is not used: it seems gone" in warnings for path in gone)
    assert [row["url"] for row in rows(tmp_path, "export", "documents")] == [site.url("/owls")]


def test_ipv6_and_international_names_are_reached(serve, tmp_path):
    site, named = serve({}), serve({"/": page()})
    named.host = named.host.replace("127.0.0.1", "xn--strae-oqa.test")
    links, others = [named.url("/").replace("xn--strae-oqa", "Straße")], [named]
    with contextlib.suppress(OSError):  # some machines have no IPv6
        others.append(serve({"/": page()}, address="::1"))
        links.append(others[-1].url("/"))
    site.pages["/"] = page(*links)
    crawl(tmp_path, [site, *others], variables={"patched": {"_socket.getaddrinfo": stub_resolver}})
    for other in others:
        assert other.requested == ["/"]
        assert other.hits[-1].headers["Host"] == other.host


def test_robots_txt_may_redirect_only_to_an_allowed_host(serve, tmp_path):
    allowed, foreign = (serve({"/rules": "User-agent: *\nDisallow: /no"}) for _ in range(2))
    shut = serve({"/robots.txt": redirect(foreign.url("/rules")), "*": page()})
    site = serve({"/robots.txt": redirect(allowed.url("/rules")), "*": page("/yes", "/no", shut.url("/"))})
    done = crawl(tmp_path, [site, shut, allowed])
    assert (site.requested, shut.requested, foreign.hits) == (["/", "/yes"], [], [])
    assert f"{shut.host} is not crawled: its robots.txt redirects to {foreign.host}" in done.stderr
