"""Failures are told by their type, whatever words a URL or a message has."""

import gzip
import ssl
import subprocess
import time

import trustme

from tests.bingo.crawl.birds import crawl, logged, page
from tests.commands import BINGO, environment
from tests.servers import Answer

PACKED = {"Content-Encoding": "gzip"}


def test_a_timeout_is_one_whatever_the_url_says(serve, tmp_path):
    paths = ("/birth-certificate", "/DOWNLOAD_MAXSIZE")
    site = serve({"/": page(*paths)} | dict.fromkeys(paths, lambda _: time.sleep(1.5) or page()))
    crawl(tmp_path, [site], timeout=1)
    assert {logged(tmp_path, site)[path]["detail"] for path in paths} == {"it took longer than crawl.timeout"}


def test_a_certificate_for_another_name_is_named_as_the_cause(serve, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("other.test").configure_cert(context)
    site = serve({"/": page()}, tls=context)
    assert "its certificate could not be verified" in crawl(tmp_path, [site], code=1).stderr
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    trusting = environment(SSL_CERT_FILE=str(tmp_path / "authority.pem"))
    done = subprocess.run([BINGO, "crawl"], cwd=tmp_path, env=trusting, capture_output=True, timeout=120)
    assert b"its certificate could not be verified" in done.stderr
    assert site.hits == []


def test_a_server_without_tls_has_no_certificate_problem(serve, tmp_path):
    site = serve({"/": page()})
    site.scheme = "https"
    assert "the connection failed" in crawl(tmp_path, [site], code=1, timeout=5).stderr


def test_a_body_that_cannot_be_unpacked_fails_its_page_but_no_redirect(serve, tmp_path):
    pages = {
        "/moved": Answer("not gzip", 302, headers={"Location": "/packed", **PACKED}),
        "/packed": Answer(gzip.compress(page().encode()), headers=PACKED),
        "/broken": Answer("not gzip", headers=PACKED),
    }
    site = serve({"/": page("/moved", "/broken"), **pages})
    crawl(tmp_path, [site])
    lines = logged(tmp_path, site)
    assert lines["/packed"]["status"] == 200
    assert lines["/broken"]["detail"].startswith("it could not be unpacked")
    assert site.requested.count("/broken") == 1
