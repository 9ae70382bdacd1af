import pytest

from tests.bingo.portals.catalogue import Catalogue, add, configure, titles_by_path, truth
from tests.bingo.portals.commands import bingo, rows
from tests.servers import Answer


def test_inspecting_files_needs_no_project(tmp_path):
    page = (
        '<form><b>Größe</b><input name="s"><button>Suchen</button></form><form><input type="password"></form>'
    )
    (tmp_path / "a.html").write_bytes(page.encode("cp1252"))
    search, login = rows(tmp_path, "portal", "inspect", "a.html", "--json")
    assert (search["page"], search["searchable"], search["method"]) == ("a.html", True, "GET")
    assert [parameter["name"] for parameter in search["parameters"]] == ["groesse"]
    assert (login["searchable"], login["reason"]) == (False, "it asks for a password")
    assert "Cannot read b.html" in bingo(tmp_path, "portal", "inspect", "b.html", code=2).stderr


def test_a_post_form_waits_for_approval(tmp_path, serve):
    catalogue = Catalogue(method="post", fielded=True, charset="iso-8859-1")
    site = serve(catalogue.pages)
    configure(tmp_path, [site])
    name = add(tmp_path, site)
    assert "not approved" in bingo(tmp_path, "portal", "query", name, "author=Müller", code=2).stderr
    bingo(tmp_path, "portal", "harvest", code=2)
    assert site.requested == ["/"]

    bingo(tmp_path, "portal", "approve", name)
    found = rows(tmp_path, "portal", "query", name, "author=Müller", "year=..1990", "--json")
    assert titles_by_path(found) == {
        b.path: b.title for b in catalogue.books if b.author == "Müller" and b.year <= 1990
    }
    bingo(tmp_path, "portal", "reject", name)
    configure(tmp_path, [site], approve="search")
    assert [portal["state"] for portal in rows(tmp_path, "portal", "list", "--json")] == ["rejected"]


def test_no_rule_approves_a_doubtful_form_and_a_write_form_is_not_taken(tmp_path, serve):
    site = serve(
        {"/": '<form action="/x"><input name="code"></form>', "/in": '<form><input type="password"></form>'}
    )
    configure(tmp_path, [site], approve="search")
    assert "asks for a password" in bingo(tmp_path, "portal", "add", site.url("/in"), code=2).stderr
    add(tmp_path, site)
    [portal] = rows(tmp_path, "portal", "list", "--json")
    assert (portal["state"], portal["note"]) == (
        "candidate",
        "needs review: nothing says whether it searches or writes",
    )


def test_edits_outlive_a_new_reading_of_the_form(tmp_path, serve):
    catalogue = Catalogue(fielded=True)
    site = serve(catalogue.pages)
    configure(tmp_path, [site], ontologies="books.txt")
    (tmp_path / "books.txt").write_text("contributor = maker")
    name = add(tmp_path, site)
    bingo(tmp_path, "portal", "edit", name, "author", "--rename", "by", "--concept", "contributor")
    bingo(tmp_path, "portal", "edit", name, "subject", "--fix", "Bread")
    assert "same name" in bingo(tmp_path, "portal", "edit", name, "by", "--rename", "year", code=2).stderr
    assert add(tmp_path, site) == name

    found = rows(tmp_path, "portal", "query", name, "by=Austen", "--json")
    assert titles_by_path(found) == {b.path: b.title for b in catalogue.books[25:] if b.author == "Austen"}
    assert [
        portal["name"] for portal in rows(tmp_path, "portal", "list", "--concept", "makers", "--json")
    ] == [name]
    assert rows(tmp_path, "portal", "list", "--concept", "volcano", "--json") == []
    [match] = rows(tmp_path, "ontology", "match", name, "maker", "--json")
    assert (match["parameter"], match["how"]) == ("by", 'synonym of "contributor"')


@pytest.mark.parametrize("road", ["add", "crawl"])
def test_an_opensearch_description_is_a_portal(tmp_path, serve, road):
    catalogue = Catalogue({"owls": 25})
    home = '<link rel="search" type="application/opensearchdescription+xml" href="/os.xml"><p>Welcome'
    description = """<OpenSearchDescription>
        <Url type="text/html" template="/search?q={searchTerms}"/></OpenSearchDescription>"""
    site = serve(catalogue.pages | {"/": home, "/os.xml": Answer(description, content_type="text/xml")})
    configure(tmp_path, [site], {"Owls": "owls"}, [site.url("/")])
    if road == "add":
        [portal] = rows(tmp_path, "portal", "add", site.url("/"), "--json")
        found = rows(tmp_path, "portal", "query", portal["name"], "query=the", "--pages", 9, "--json")
    else:
        bingo(tmp_path, "crawl")
        found = rows(tmp_path, "export", "records")
    assert titles_by_path(found) == truth(catalogue)


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("films: movies: 2,819 rows", "films-movies"),
        ("Inbox (12)", "inbox"),
        ("Films of 1985", "films-of-1985"),
    ],
)
def test_a_first_name_holds_no_counts(tmp_path, serve, title, name):
    page = Answer(f'<title>{title}</title><form action="/s"><input name="q"><button>Search</button></form>')
    site = serve({"/": page})
    configure(tmp_path, [site])
    assert add(tmp_path, site) == name
