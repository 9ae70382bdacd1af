"""Where each strategy takes a crawl."""

import random
from urllib.parse import parse_qsl, urlsplit

from bingo.demo.pdf import write_pdf
from tests import webs
from tests.commands import bingo, rows
from tests.projects import configure
from tests.servers import Answer
from tests.webs import html, prose


def recall(serve, folder, web, subject, strategy, multiple):
    """The share of a topic's N further pages among the first `multiple` times N requests."""
    site, targets = serve(web.pages), web.about(subject)
    examples = random.Random(0).sample(targets, 10)
    wanted = set(targets) - set(examples)
    folder.mkdir()
    configure(folder, [site], {"Topic": [site.url(path) for path in examples]}, strategy=strategy)
    bingo(folder, "crawl", "--max-pages", multiple * len(wanted) + len(examples))
    return len(wanted.intersection(site.requested)) / len(wanted)


def recalls(serve, folder, web, subject, multiple):
    strategies = ("focused", "paper", "breadth-first")
    return [recall(serve, folder / strategy, web, subject, strategy, multiple) for strategy in strategies]


def test_where_a_topic_links_to_itself_focused_beats_the_paper_which_beats_breadth_first(serve, tmp_path):
    web = webs.encyclopedia({"birds": 90, "stars": 200, "town": 200, "football": 200})
    focused, paper, breadth_first = recalls(serve, tmp_path, web, "birds", 1)
    assert focused > 0.8
    assert focused > paper > breadth_first


def test_focused_finds_targets_that_lie_behind_off_topic_list_pages(serve, tmp_path):
    focused, *others = recalls(serve, tmp_path, webs.campus(), "courses", 2)
    assert focused > 0.8
    assert focused > 2 * max(others)


def chain(dice, subjects):
    return {
        f"/{n}": html("Page", prose(dice, subject), [(f"/{n + 1}", "on")])
        for n, subject in enumerate(subjects)
    }


def test_a_tunnel_ends_at_the_limit_and_goes_on_when_that_is_raised(serve, tmp_path):
    site = serve(chain(random.Random(0), ["birds"] * 3 + ["town"] * 3 + ["birds"]))
    topics = {"Birds": [site.url(f"/{n}") for n in range(3)]}
    configure(tmp_path, [site], topics, max_tunnel=1)
    assert "raise crawl.max_tunnel" in bingo(tmp_path, "crawl").stderr
    assert max(site.requested) == "/4"
    configure(tmp_path, [site], topics)
    bingo(tmp_path, "crawl")
    (found,) = rows(tmp_path, "why", site.url("/6"), "--json")
    assert [step["url"] for step in found["path"]] == [site.url(f"/{n}") for n in range(2, 7)]
    assert [step["reached"] for step in found["path"]] == ["an example", *['by the link "on"'] * 4]
    assert found["filing"]["filings"][0]["topic"] == "Birds"


def test_the_paper_learns_on_the_examples_hosts_to_depth_three_and_then_goes_anywhere(serve, tmp_path):
    dice = random.Random(0)
    elsewhere = serve({"/": html("Birds", prose(dice, "birds"))})
    pages = chain(dice, ["birds"] * 6)
    pages["/0"] += f'<a href="{elsewhere.url("/")}">birds</a> <a href=/town>town</a>'
    site = serve(pages | {"/town": "<p>council"})
    configure(tmp_path, [site, elsewhere], {"Birds": [site.url("/0")]}, strategy="paper")
    lines = bingo(tmp_path, "crawl").stderr
    assert lines.index(" learning: ") < lines.index(" harvesting: ")
    when = {hit.target: hit.at for hit in site.hits}
    assert max(when["/3"], when["/town"]) < min(when["/4"], elsewhere.hits[0].at)


def test_a_small_topic_gets_its_share_beside_a_large_one(serve, tmp_path):
    web = webs.encyclopedia({"birds": 300, "stars+town+football": 40, "bread": 100})
    site = serve(web.pages)
    topics = {name: [site.url(path) for path in web.about(name)[:6]] for name in ("birds", "stars")}
    configure(tmp_path, [site], topics, max_pages=82)
    bingo(tmp_path, "crawl")
    reached = [len(set(web.about(name)[6:]).intersection(site.requested)) for name in topics]
    assert min(reached) >= 16, reached


def test_pdf_examples_start_the_crawl_from_the_folders_above_them(serve, tmp_path):
    dice = random.Random(0)
    papers = {
        f"/lab/papers/{n}.pdf": Answer(write_pdf([prose(dice, "stars", length=15)] * 3)) for n in range(4)
    }
    site = serve(
        papers
        | {
            "/lab/": html("Lab", "Our work", [("/lab/comets", "comets")]),
            "/": html("Home", "Hello", [("/moon", "moon")]),
        }
        | {path: html("Stars", prose(dice, "stars")) for path in ("/lab/comets", "/moon")}
    )
    configure(tmp_path, [site], {"Stars": [site.url(path) for path in papers]})
    assert "The frontier is empty. To go further, add examples" in bingo(tmp_path, "crawl").stderr
    assert sorted(site.requested[4:]) == ["/", "/lab/", "/lab/comets", "/lab/papers/", "/moon"]
    bingo(tmp_path, "crawl")
    assert len(site.requested) == 9


def test_a_registered_search_engine_starts_a_crawl_whose_examples_are_files(serve, tmp_path):
    dice = random.Random(0)
    texts = {f"/{n}": prose(dice, "stars", length=30) for n in range(12)}
    pages = {path: html("Stars", prose(dice, "stars"), [(f"{path}/more", "more")]) for path in texts}
    site = serve(pages | {f"{path}/more": html("Stars", prose(dice, "stars")) for path in texts})

    def results(hit):
        words = dict(parse_qsl(urlsplit(hit.target).query)).get("q", "").split()
        found = [path for path, text in texts.items() if words and set(words) <= set(text.split())]
        items = (
            f'<li><a href="{site.url(p)}">Result {p[1:]} of the sky</a><p>{texts[p]}</p></li>' for p in found
        )
        form = "<form action=/search><input type=search name=q><button>Search</button></form>"
        return f"{form}<ol>{''.join(items)}</ol>"

    engine = serve({"/robots.txt": "", "*": results})
    for number in range(5):
        (tmp_path / f"{number}.txt").write_text(prose(dice, "stars"))
    configure(
        tmp_path, [site, engine], {"Stars": [f"{n}.txt" for n in range(5)]}, approve="get", max_pages=100
    )
    bingo(tmp_path, "portal", "add", engine.url("/"))
    bingo(tmp_path, "crawl")
    assert {row["url"] for row in rows(tmp_path, "export", "documents")} >= set(map(site.url, site.pages))
