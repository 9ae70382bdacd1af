from tests.bingo.crawl.birds import article
from tests.commands import bingo, rows
from tests.projects import configure
from tests.texts import OWLS


def test_files_need_no_project_and_a_bad_one_costs_only_its_line(tmp_path):
    (tmp_path / "a.html").write_text(f'<html lang="en"><title>Eulen</title><p>{OWLS["de"]}', "utf-8")
    (tmp_path / "b.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(50))
    bad, missing, good = rows(tmp_path, "read", "b.png", "c.html", "a.html", "--json")
    assert (good["page"], good["title"], good["language"]) == ("a.html", "Eulen", "de")
    assert OWLS["de"] in good["text"] and "error" not in good
    assert [(row["text"], row["page"] in row["error"]) for row in (bad, missing)] == [("", True)] * 2
    shown = bingo(tmp_path, "read", "c.html", "a.html", code=1)
    assert OWLS["de"] in shown.stdout and "c.html" in shown.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.html", "b.png"]


def test_urls_are_read_through_the_gates(serve, tmp_path):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /no", "*": f"<p>{OWLS['fr']}"})
    configure(tmp_path, [site], {})
    refused, read = rows(tmp_path, "read", site.url("/no"), site.url("/yes"), "--json")
    assert "robots.txt" in refused["error"] and read["language"] == "fr"
    assert site.requested == ["/yes"]


def test_the_export_of_a_topic_has_the_text_that_may_be_shown(serve, tmp_path):
    limit = '<meta name="robots" content="max-snippet:20">'
    site = serve({"/0": article("0"), "/1": article("1", head=limit), "/2": article("2", subject="stars")})
    topics = {"Life/Birds": [site.url("/0"), site.url("/1")], "Stars": [site.url("/2")]}
    bingo(configure(tmp_path, [site], topics), "crawl")
    found = {row["url"]: row for row in rows(tmp_path, "export", "documents", "--text", "--topic", "Life")}
    assert sorted(found) == topics["Life/Birds"]
    assert len(found[site.url("/0")]["text"]) > len(found[site.url("/1")]["text"]) == 20
    assert "There is no topic" in bingo(tmp_path, "export", "documents", "--topic", "Owls", code=2).stderr
