"""Serves films.csv as four sites, until Ctrl-C: a magazine, and three portals that have little in common."""

import contextlib
import csv
import json
import re
import threading
from collections.abc import Callable, Iterable
from html import escape, unescape
from pathlib import Path
from urllib.parse import parse_qsl
from wsgiref.simple_server import make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

MAGAZINE, ARCHIVE, SHOP, STREAM = 8111, 8112, 8113, 8114

Film = dict[str, str]
Sent = dict[str, str]

with Path(__file__).with_name("films.csv").open(encoding="utf-8") as file:
    FILMS = [{name: escape(value) for name, value in row.items()} for row in csv.DictReader(file)]

SHELVES = {"Chillers": "Horror", "Wild West": "Western", "Sci-Fi": "Science Fiction", "Laughs": "Comedy"}
ORIGINS = {"Canada": "Canada", "Italy": "Italy", "UK": "United Kingdom", "USA": "United States"}


def magazine(films: list[Film], _: Sent) -> str:
    """Its reviews are reached by links."""
    reviews = "".join(f"<li>{link(film)}</li>" for film in films)
    return (
        f'<ul>{reviews}</ul><p>Find more films in the <a href="http://127.0.0.1:{ARCHIVE}/">archive</a> '
        f'and in the <a href="http://127.0.0.1:{SHOP}/">shop</a>.</p>'
    )


def archive(films: list[Film], sent: Sent) -> str:
    """A form that uses GET, and answers with a list."""
    form = f"""<form action="/"><label>Keywords <input name="q"></label>
        <label>Genre {menu("g", SHELVES.values())}</label>
        <label>Country {menu("c", ORIGINS.values())}</label>
        <label>Year <input name="y_min"></label> <label>to <input name="y_max"></label>
        <button>Search</button></form>"""
    found = matching(films, *map(sent.get, ("q", "g", "c", "y_min", "y_max")))
    items = "".join(
        f'<li><h3>{link(film)}</h3><p>{film["plot"]}</p><span class="genre">{film["genre"]}</span> '
        f'<span class="country">{film["country"]}</span> <span class="year">{film["year"]}</span></li>'
        for film in found
    )
    return f"{form}<p>{len(found)} films found.</p><ol>{items}</ol>" if sent else form


def shop(films: list[Film], sent: Sent) -> str:
    """A form that uses POST, has words of its own, and answers with a table."""
    form = f"""<form action="/" method="post"><b>Search for</b> <input name="text">
        <b>Category</b> {menu("shelf", SHELVES)} <b>Made in</b> {menu("land", ORIGINS)}
        <b>Released</b> <input name="year_from"> <input name="year_to"> <button>Find discs</button></form>"""
    genre, country = SHELVES.get(sent.get("shelf", "")), ORIGINS.get(sent.get("land", ""))
    found = matching(films, sent.get("text"), genre, country, sent.get("year_from"), sent.get("year_to"))
    rows = "".join(
        f"<tr><td>{link(film)}</td><td>{film['year']}</td><td>{film['country']}</td><td>{film['plot']}</td></tr>"
        for film in found
    )
    heads = "<tr><th>Disc</th><th>Released</th><th>Made in</th><th>Story</th></tr>"
    return f"{form}<p>{len(found)} matches</p><table>{heads}{rows}</table>" if sent else form


def stream(films: list[Film], sent: Sent) -> str:
    """A search box without a form. Its script asks for JSON, five films at a time."""
    if not sent:
        return Path(__file__).with_name("stream.html").read_text("utf-8")
    found, skip = matching(films, sent.get("term"), None, None, None, None), int(sent.get("skip", 0))
    shown = [
        {name: unescape(film[name]) for name in ("title", "plot", "genre", "country")}
        | {"year": int(film["year"]), "slug": path(film)[1:]}
        for film in found[skip : skip + 5]
    ]
    return json.dumps({"total": len(found), "films": shown})


def matching(films: list[Film], *asked: str | None) -> list[Film]:
    words, genre, country, first, last = asked
    return [
        film
        for film in films
        if all(word in f"{film['title']} {film['plot']}".lower() for word in (words or "").lower().split())
        and genre in (None, film["genre"])
        and country in (None, film["country"])
        and (first or "0") <= film["year"] <= (last or "9")
    ]


def menu(name: str, options: Iterable[str]) -> str:
    return f'<select name="{name}"><option value="">Any{"".join(f"<option>{o}" for o in options)}</select>'


def path(film: Film) -> str:
    return "/" + re.sub(r"\W+", "-", film["title"].lower())


def link(film: Film) -> str:
    return f'<a href="{path(film)}">{film["title"]}</a>'


def site(name: str, front: Callable[[list[Film], Sent], str]) -> WSGIApplication:
    """A front page, and a page for each of the site's films."""
    films = {path(film): film for film in FILMS if film["site"] == front.__name__}

    def answer(request: WSGIEnvironment, respond: StartResponse) -> list[bytes]:
        posted = request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0)).decode()
        status, title, body = "200 OK", name, ""
        if film := films.get(request["PATH_INFO"]):
            title, body = film["title"], "<p>{plot}</p><p>{genre}, {country}, {year}.</p>".format(**film)
        elif request["PATH_INFO"] == "/api/films":
            respond(status, [("Content-Type", "application/json")])
            return [front(list(films.values()), dict(parse_qsl(request["QUERY_STRING"]))).encode()]
        elif request["PATH_INFO"] == "/":
            body = front(list(films.values()), dict(parse_qsl(posted or request["QUERY_STRING"])))
        else:
            status = "404 Not Found"
        respond(status, [("Content-Type", "text/html; charset=utf-8")])
        page = f'<title>{title}</title><nav><a href="/">{name}</a></nav><main><h1>{title}</h1>{body}</main>'
        return [f"<!DOCTYPE html>{page}".encode()]

    return answer


if __name__ == "__main__":
    sites = {
        MAGAZINE: site("Reel Notes", magazine),
        ARCHIVE: site("Film Archive", archive),
        SHOP: site("Disc Shop", shop),
        STREAM: site("Stream Box", stream),
    }
    for port, application in sites.items():
        threading.Thread(
            target=make_server("127.0.0.1", port, application).serve_forever, daemon=True
        ).start()
    print("Serving", *(f"http://127.0.0.1:{port}/" for port in sites), flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        threading.Event().wait()
