import json
import threading

from bingo.portals.reports import form_fields
from bingo.project import Project
from tests.bingo.portals.catalogue import Catalogue, add, configure, tabled
from tests.bingo.portals.commands import bingo, rows
from tests.ontology.shared import real_wordnet
from tests.servers import Answer


def test_fields_reach_the_matching_portals_and_their_records_stay(tmp_path, serve):
    real_wordnet()
    fielded, plain = Catalogue(fielded=True), Catalogue()
    sites = [serve(fielded.pages), serve(plain.pages)]
    configure(tmp_path, sites)
    for site in sites:
        add(tmp_path, site)
    wanted = {book.title for book in fielded.books if (book.author, book.subject) == ("Kipling", "owls")}

    hits = rows(tmp_path, "search", "--live", "writer=Kipling", "topic=hooter", "--json")
    assert {hit["title"] for hit in hits} == wanted
    assert plain.asked == []
    asked = len(fielded.asked)
    assert rows(tmp_path, "search", hits[0]["title"], "--json")[0]["url"] == hits[0]["url"]
    assert len(fielded.asked) == asked
    for fields in (["colour=red"], ["-author=Kipling"], ["author=Kipling", "OR", "author=Austen"]):
        assert "No approved portal" in bingo(tmp_path, "search", "--live", *fields).stderr


def test_parameters_that_the_ontology_calls_synonyms_are_one_field(tmp_path, serve):
    form = "<form action='/s'><b>{}</b> <select name='m'><option>{}</select><button>Search</button></form>"
    menus = [("Genre", "Horror"), ("Shelf", "Chillers"), ("Colour", "Red")]
    sites = [serve({"/": form.format(*menu)}) for menu in menus]
    configure(tmp_path, sites, ontologies="films.txt")
    (tmp_path / "films.txt").write_text("genre = shelf")
    for site in sites:
        add(tmp_path, site)
    bingo(tmp_path, "portal", "list", "--concept", "genre")
    assert form_fields(Project(tmp_path)) == {"genre": ["Horror", "Chillers"], "colour": ["Red"]}


def test_slow_and_failing_portals_are_named_beside_the_results(tmp_path, serve):
    catalogue, over = Catalogue(), threading.Event()
    sites = [serve(catalogue.pages) for _ in range(3)]
    configure(tmp_path, sites)
    _, slow, broken = (add(tmp_path, site) for site in sites)
    sites[1].pages["*"] = lambda hit: str(over.wait(600))  # answers only after the command has ended
    sites[2].pages["*"] = Answer("Down", 500)
    (tmp_path / "bingo.toml").write_text(
        (tmp_path / "bingo.toml").read_text().replace("delay", "timeout = 900\ndelay")
    )
    try:
        done = bingo(tmp_path, "search", "--live", "yeast", "--wait", 20, "--json")
    finally:
        over.set()
    wanted = [sites[0].url(book.path) for book in catalogue.books if "yeast" in book.text][:10]
    assert [json.loads(line)["url"] for line in done.stdout.splitlines()] == wanted
    assert f"{slow} did not answer within 20 seconds" in done.stderr
    assert f"{broken} failed: the server answered 500" in done.stderr


def test_a_first_answer_with_one_hit_is_not_read_as_the_page_around_it(tmp_path, serve):
    def framed(books):
        links = "".join(f'<li><a href="/export/{name}">{name}</a></li>' for name in ("json", "csv", "sql"))
        return f'<h3><a href="/all">Your {len(books)} rows</a></h3>{tabled(books)}<ul>{links}</ul>'

    catalogue = Catalogue({"owls": 12}, template=framed)
    site = serve(catalogue.pages)
    configure(tmp_path, [site])
    add(tmp_path, site)
    assert [hit["title"] for hit in rows(tmp_path, "search", "--live", "7", "--json")] == [
        catalogue.books[7].title
    ]
