"""Private until published: example files, pages behind credentials, secrets, and what pages ask of robots."""

import gzip
import random
import time
from datetime import UTC, datetime
from functools import partial
from urllib.parse import parse_qsl, urlsplit

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from bingo.api import Directory
from bingo.model.directives import Directives, directives
from bingo.model.redaction import UrlSecrets, is_secret
from bingo.project import Project
from bingo.search.snippets import snippet
from bingo.store.content import privacy
from tests.bingo.crawl.birds import EXAMPLES, article, articles, crawl, exported, fate
from tests.bingo.portals import catalogue
from tests.bingo.web.admin.administrator import Administrator, set_password
from tests.browser import client, serving
from tests.commands import bingo, rows
from tests.projects import configure
from tests.servers import Answer, redirect
from tests.stored import connected, everything, in_directory, stored_texts, views
from tests.waiting import wait_for
from tests.webs import prose

AT_ONCE = {"revisit_after": "0.001s", "revisit_share": 1.0}
SECRET = "k7Qp2xW9zzLm41Ab"


def edit(folder, change):
    document = tomlkit.parse((folder / "bingo.toml").read_text())
    change(document)
    (folder / "bingo.toml").write_text(tomlkit.dumps(document))


def with_word(name, word, *targets, **options):
    return article(name, *targets, **options).replace("</p>", f" {word}.</p>", 1)


def archived(folder):
    return b"".join(gzip.decompress(path.read_bytes()) for path in folder.glob("warc/*")).decode("latin-1")


def test_files_and_pages_behind_credentials_are_private_until_published(serve, tmp_path, database):
    cdn = serve({"/signed": with_word("signed", "payroll")})
    inner = serve({f"/{n}": with_word(f"inner {n}", "payroll", "/file", f"/{(n + 1) % 3}") for n in range(3)})
    inner.pages["/file"] = redirect(cdn.url("/signed"))
    site = serve(articles(6, inner.url("/0")))
    (tmp_path / "notes.txt").write_text(f"{prose(random.Random(0), 'birds')} payroll {site.url('/payroll')}")
    top = {"database": database, "host": [{"name": inner.url(""), "headers": {"X-Key": "1"}}]}
    configure(tmp_path, [site, inner, cdn], {"Birds": ["notes.txt", *map(site.url, EXAMPLES)]}, top=top)
    assert "4 filed but not shown to readers" in bingo(tmp_path, "crawl").stdout

    public = set(map(site.url, articles(6)))
    private = {"file:notes.txt", cdn.url("/signed"), *(inner.url(f"/{n}") for n in range(3))}
    all_rows = {row["url"]: row for row in rows(tmp_path, "export", "documents", "--all")}
    assert {all_rows[url]["topic"] for url in private} == {"Birds"}
    assert {row["url"] for row in rows(tmp_path, "export", "documents")} == public
    assert "Readers do not see it" in bingo(tmp_path, "why", inner.url("/1")).stdout
    bingo(tmp_path, "page", "move", inner.url("/1"), "Birds")
    shown = str(views(tmp_path))
    assert "payroll" not in shown and all_rows[inner.url("/2")]["id"] not in shown
    bingo(tmp_path, "doctor")

    with serving(tmp_path) as url, client(url) as reader, Directory(tmp_path) as directory:

        def found():
            hits = {hit["url"] for hit in reader.get("/api/search?q=payroll").json()["hits"]}
            assert hits == {hit.document.url for hit in directory.search("payroll").hits}
            return hits

        assert found() == set() and "inner" not in reader.get("/feed").text + reader.get("/").text
        assert {reader.get(f"/api/documents/{all_rows[one]['id']}").status_code for one in private} == {404}
        edit(tmp_path, lambda file: file.update(site={"publish_files": True}))
        assert found() == {"file:notes.txt"}
        edit(tmp_path, lambda file: file["host"][0].update(publish=True))
        assert found() == private
        edit(tmp_path, lambda file: (file.pop("host"), file.pop("site")))
        assert found() == set(), "what was fetched with credentials stays private without them"

    edit(tmp_path, lambda file: file["crawl"].update(AT_ONCE))
    bingo(tmp_path, "crawl")
    assert in_directory(tmp_path).keys() == public | private - {"file:notes.txt"}, "a stranger gets them too"


def test_a_signed_link_on_a_private_page_is_private(serve, tmp_path):
    signed = f"/file?v=1;signature={SECRET}"
    cdn = serve({signed: article("signed"), "/open": article("open")})
    site = serve(articles(5, cdn.url(signed), cdn.url("/open")))
    crawl(tmp_path, [site, cdn], EXAMPLES, top={"host": [{"name": site.url(""), "user": "me"}]})
    assert signed in cdn.requested and list(in_directory(tmp_path)) == [cdn.url("/open")]


def test_a_hidden_field_that_is_a_plain_word_is_no_secret(serve, tmp_path):
    books = catalogue.Catalogue({"owls": 25})
    books._form = partial(books._form, '<input type="hidden" name="sortkey" value="nocturnal">')
    site = serve(books.pages)
    catalogue.configure(tmp_path, [site])
    catalogue.add(tmp_path, site)
    assert {record["fields"]["snippet"] for record in catalogue.harvest(tmp_path)} == {
        book.text for book in books.books
    }


def test_a_portal_behind_a_secret_url_gets_its_secret_and_is_private(serve, tmp_path):
    books = KeyedCatalogue({"owls": 25}, method="post")
    site = serve(books.pages)
    catalogue.configure(
        tmp_path, [site], {"Owls": "owls"}, [site.url(f"/?api_key={SECRET}")], approve="search"
    )
    bingo(tmp_path, "crawl")
    assert len(rows(tmp_path, "export", "records", "--all")) == 25 and in_directory(tmp_path) == {}
    assert SECRET.lower() not in everything(tmp_path)


def test_a_private_portal_is_neither_listed_nor_asked_for_strangers(serve, tmp_path):
    books = catalogue.Catalogue({"owls": 12}, fielded=True)
    site = serve(books.pages)
    top = {"host": [{"name": site.url(""), "user": "me"}], "site": {"live_search": True}}
    catalogue.configure(tmp_path, [site], top=top)
    name = catalogue.add(tmp_path, site)
    assert catalogue.harvest(tmp_path) == [] and len(rows(tmp_path, "export", "records", "--all")) == 12
    assert not any(views(tmp_path).values())
    books.asked.clear()
    with serving(tmp_path) as url, client(url) as reader:
        assert reader.get("/api/search?q=owl&live=true").json()["live_hits"] == books.asked == []
        assert (reader.get("/services").json(), reader.get("/api/fields").json()) == ([], {})
        assert reader.get(f"/services/{name}").status_code == 404
        edit(tmp_path, lambda file: file["host"][0].update(publish=True))
        assert reader.get("/api/search?type=record").json()["total"] == 12
        assert reader.get(f"/services/{name}").status_code == 200


def test_a_secret_in_an_example_is_sent_to_its_host_and_kept_nowhere(serve, tmp_path):
    def guarded(hit):
        path, _, query = hit.target.partition("?")
        if f"access_token={SECRET}" not in query and hit.headers.get("Cookie") != "in=1":
            return Answer(status=401)
        if path == "/old":
            return redirect(f"/moved?{query}")
        links = (f"/next?{query}", "/bare", other.url(f"/?{query}"), "#top")
        body = gzip.compress(with_word(path, SECRET, *links).encode())
        return Answer(body, headers={"Content-Encoding": "gzip", "Set-Cookie": "in=1"})

    other, site = (
        serve({}),
        serve({"*": guarded, "/robots.txt": "", f"/lost?access_token={SECRET}": Answer(status=404)}),
    )
    examples = [site.url(f"/{path}?access_token={SECRET}") for path in ("a", "b", "c", "d", "old", "lost")]
    configure(tmp_path, [site, other], {"Birds": examples}, warc="warc", start=examples[:1], **AT_ONCE)
    said = [bingo(tmp_path, *command) for command in (["crawl"], ["crawl"], ["log"], ["status"], ["doctor"])]
    said += [bingo(tmp_path, "why", examples[0]), bingo(tmp_path, "export", "documents", "--all")]
    paths = {urlsplit(url).path for url in stored_texts(tmp_path)}
    assert paths >= {"/a", "/moved", "/next", "/bare"} and "token" not in str(other.requested)
    assert in_directory(tmp_path) == {}, "the cookie that it earned is a login too"
    assert "fetched on" in said[-2].stdout and "REDACTED" in archived(tmp_path)

    project = Project(tmp_path)
    set_password(project)
    project.store.close()
    with serving(tmp_path) as url:
        admin = Administrator(url, tmp_path)
        pages = [
            admin.get(f"/admin{path}", topic="Birds").text for path in ("", "/topic", "/topics", "/settings")
        ]
        entry = admin.get("/admin/topic", topic="Birds").page.xpath("//input[@name='entry']/@value")[-1]
        admin.post("/admin/topic/examples/drop", {"entry": entry}, topic="Birds")
        admin.http.close()
    assert (tmp_path / "bingo.toml").read_text().count(SECRET) == len(examples)
    texts = [*pages, *(one.stdout + one.stderr for one in said), archived(tmp_path), everything(tmp_path)]
    assert [SECRET.lower() in text.lower() for text in texts] == [False] * len(texts)


class KeyedCatalogue(catalogue.Catalogue):
    """Its form has a key, which it demands, and echoes in every link."""

    def _form(self, extra=""):
        return super()._form(f'{extra}<input type="hidden" name="api_key" value="{SECRET}">')

    def _results(self, query):
        assert query["api_key"] == SECRET
        return super()._results(query).replace("?for=", f"?api_key={SECRET}&amp;for=")


@pytest.mark.parametrize("template", [catalogue.listed, catalogue.jumbled])
def test_a_secret_in_a_hidden_field_goes_only_to_the_portal(serve, tmp_path, template):
    books = KeyedCatalogue({"owls": 25}, template=template)
    site = serve(books.pages)
    catalogue.configure(tmp_path, [site], {"Owls": "owls"}, [site.url("/")])
    edit(tmp_path, lambda file: file["crawl"].update(warc="warc", max_pages=50))
    bingo(tmp_path, "crawl")
    assert any("page" in query for query in books.asked) and len(in_directory(tmp_path)) > 5
    (name,) = (row["name"] for row in rows(tmp_path, "portal", "list", "--json"))
    bingo(tmp_path, "portal", "samples", name, "pages")
    texts = [bingo(tmp_path, *command).stdout for command in (["log"], ["portal", "wsdl", name])]
    texts += [
        str(views(tmp_path)),
        archived(tmp_path),
        *(path.read_text() for path in tmp_path.glob("pages/*")),
    ]
    assert [SECRET in text for text in texts] == [False] * len(texts)
    assert "REDACTED" not in str(in_directory(tmp_path))


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        *(
            (pair, True)
            for pair in (
                "access_token=a",
                "X-Amz-Signature=0f3a9c0f3a9c0f3a9c",
                "apiKey=1",
                "sig=Zx81%2BkkLq09aa7Yt55%3D",
                "password=owl",
            )
        ),
        *(
            (pair, False)
            for pair in (
                "key=owl",
                "key=the+best+films+of+1985",
                "signature=MS-12",
                "auth=Kipling",
                "pageToken=abc",
                "token=",
            )
        ),
    ],
)
def test_what_counts_as_a_secret(pair, expected):
    assert is_secret(*pair.split("=")) == expected


@given(st.lists(st.text("abc123%-", min_size=1, max_size=24), min_size=1, max_size=4, unique=True))
def test_a_secret_is_restored_only_for_its_own_host(values):
    urls = [f"https://a.test/{n}?x=1&token={value}" for n, value in enumerate(values)]
    secrets = UrlSecrets(urls)
    for url in urls:
        shown = secrets.redact(url)
        assert dict(parse_qsl(urlsplit(shown).query))["token"].startswith("REDACTED")
        assert (secrets.redact(shown), secrets.restore(shown)) == (shown, url)
        assert secrets.restore(shown.replace("a.test", "b.test")) is None


JUNE = datetime(2010, 6, 25, 15)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("max-snippet:-1 noindex", Directives(noindex=True)),
        ("max-image-preview: none; NOINDEX", Directives(noindex=True)),
        ("max-image-preview:none", Directives()),
        ("revisit: 7 days, noindex", Directives(noindex=True)),
        ("max-snippet: 40, max-snippet:90, noarchive", Directives(noarchive=True, max_snippet=40)),
        ("otherbot: nosnippet, noindex, bingo: noarchive", Directives(noarchive=True)),
        ("otherbot: max-snippet:5, noindex", Directives()),
        (
            "unavailable_after: Friday, 25-Jun-10 15:00:00 GMT, noindex",
            Directives(True, unavailable_after=JUNE),
        ),
        (
            "unavailable_after: 25 Jun 2010 07:00:00 PST nosnippet",
            Directives(max_snippet=0, unavailable_after=JUNE),
        ),
        ("bingo: unavailable_after: 2010-06-25T15:00:00Z", Directives(unavailable_after=JUNE)),
        ("unavailable_after: 2 November 2010", Directives(unavailable_after=datetime(2010, 11, 2))),
        ("unavailable_after: soon, none", Directives(noindex=True, nofollow=True)),
    ],
)
def test_directives_as_sites_write_them(line, expected):
    assert directives([line]) == expected


@given(st.text("ab \n", max_size=600), st.integers(0, 300))
def test_a_snippet_keeps_to_its_limit(text, limit):
    assert len(snippet(text, max(text.rfind("ab"), 0), limit)) <= limit


def test_pages_are_shown_only_as_far_and_as_long_as_they_allow(serve, tmp_path):
    def asking(name, content):
        return with_word(name, "condor", head=f'<meta name="robots" content="{content}">')

    limits = {
        "/none": "nosnippet",
        "/short": "max-snippet:40",
        "/copy": "noarchive",
        "/past": "unavailable_after: 2020-01-01",
    }
    site = serve(
        articles(5, *limits, "/soon") | {path: asking(path, content) for path, content in limits.items()}
    )
    site.pages["/soon"] = lambda _: asking(
        "soon", f"unavailable_after: {datetime.fromtimestamp(time.time() + 3600, UTC):%Y-%m-%dT%H:%MZ}"
    )
    crawl(tmp_path, [site], EXAMPLES)
    with serving(tmp_path) as url, client(url) as reader:

        def hits():
            return {
                urlsplit(hit["url"]).path: hit for hit in reader.get("/api/search?q=condor").json()["hits"]
            }

        found = hits()
        assert found.keys() == {"/none", "/short", "/copy", "/soon"}
        assert found["/none"]["snippet"] == "" and "condor" in found["/copy"]["snippet"]
        assert "condor" in found["/short"]["snippet"] and len(found["/short"]["snippet"]) <= 40
        for path, length in {"/none": 0, "/short": 40, "/copy": 0}.items():
            text = stored_texts(tmp_path)[site.url(path)]
            assert reader.get(f"/api/documents/{found[path]['id']}").json()["text"] == text[:length]
            assert in_directory(tmp_path)[site.url(path)] == text[:length]
            assert text[:60] not in reader.get(f"/documents/{found[path]['id']}").text
        with connected(tmp_path) as db:
            db.exec_driver_sql(
                "UPDATE documents SET unavailable_after = '2020-01-01 00:00:00' WHERE title = 'soon'"
            )
        wait_for(lambda: "/soon" not in hits())


def test_a_304_may_bring_directives(serve, tmp_path):
    said = {}

    def page(path):
        def answer(hit):
            headers = {"ETag": '"1"'} | ({"X-Robots-Tag": said[path]} if path in said else {})
            return (
                Answer(status=304, headers=headers)
                if "If-None-Match" in hit.headers
                else Answer(article(path), headers=headers)
            )

        return answer

    site = serve(articles(7) | {path: page(path) for path in ("/5", "/6")})
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    listed = in_directory(tmp_path)
    said |= {"/5": "max-snippet:-1, noindex", "/6": "nosnippet"}
    bingo(tmp_path, "crawl")
    assert (site.url("/5") in in_directory(tmp_path), in_directory(tmp_path)[site.url("/6")]) == (False, "")
    said.clear()
    bingo(tmp_path, "crawl")
    assert in_directory(tmp_path) == listed


def test_a_record_is_out_while_its_own_page_says_noindex(serve, tmp_path):
    books = catalogue.Catalogue({"owls": 12})
    site = serve(books.pages)
    site.pages["/book/3"] = article("Own page", subject="owls", head='<meta name="robots" content="noindex">')
    catalogue.configure(tmp_path, [site], {"Owls": "owls"}, [site.url("/")], refresh_after="0s")
    edit(tmp_path, lambda file: file["crawl"].update(AT_ONCE))
    for _ in range(2):
        bingo(tmp_path, "crawl")
        assert site.url("/book/3") not in str(
            [views(tmp_path)[name] for name in ("bingo_documents", "bingo_records")]
        )
        assert len(rows(tmp_path, "export", "records")) == 11
    del site.pages["/book/3"]
    bingo(tmp_path, "crawl")
    assert len(rows(tmp_path, "export", "records")) == 12


def test_what_is_excluded_later_leaves_and_returns_without_a_request(serve, tmp_path):
    site = serve(articles(8))
    crawl(tmp_path, [site], EXAMPLES)
    site.hits.clear()
    crawl(tmp_path, [site], EXAMPLES, exclude=["*/6", site.url("/7")])
    assert set(exported(tmp_path, site)) == set(articles(6))
    assert "crawl.exclude" in bingo(tmp_path, "why", site.url("/6")).stdout
    assert "crawl.exclude took 6 of" in crawl(tmp_path, [site], EXAMPLES, exclude=["*"]).stderr
    crawl(tmp_path, [site], EXAMPLES, exclude=["*/6"])
    assert set(exported(tmp_path, site)) == {*articles(6), "/7"} and site.requested == []


def test_robots_txt_is_checked_on_the_url_that_is_sent(serve, tmp_path):
    sent = "/6;jsessionid=0123456789abcdef"
    site = serve(
        articles(5, "/go") | {"/go": redirect(sent), "/robots.txt": "User-agent: *\nDisallow: /*jsessionid"}
    )
    crawl(tmp_path, [site], EXAMPLES)
    assert sent not in site.requested and "robots.txt forbids" in fate(tmp_path, site.url("/go"))


def test_the_first_secret_closes_the_settings_to_other_users(tmp_path):
    settings = configure(tmp_path, [], {}) / "bingo.toml"
    settings.chmod(0o644)
    bingo(tmp_path, "topic", "add", "Birds", "https://a.test/owls")
    assert settings.stat().st_mode & 0o777 == 0o644
    bingo(tmp_path, "topic", "add", "Birds", f"https://a.test/gulls?access_token={SECRET}")
    assert settings.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("database", ["mariadb"], indirect=True)
def test_a_worker_with_outdated_settings_undoes_nothing(serve, tmp_path, database):
    site, copy = serve(articles(7)), tmp_path / "copy"
    host = {"name": site.url(""), "user": "me", "publish": True}
    crawl(tmp_path, [site], EXAMPLES, top={"database": database, "host": [host]})
    copy.mkdir()
    (copy / "bingo.toml").write_text((tmp_path / "bingo.toml").read_text())
    crawl(tmp_path, [site], EXAMPLES, top={"database": database})
    bingo(tmp_path, "page", "remove", site.url("/6"))
    bingo(copy, "crawl", "--join")
    worker = Project.of_database(database)
    assert worker.settings.crawl.exclude == [site.url("/6")]
    assert worker.store.retry_transaction(privacy.published) == {}
    worker.store.close()
