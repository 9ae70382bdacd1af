from xml.etree import ElementTree

from bingo.demo import demo_project
from tests.commands import bingo, rows


def test_the_demo_fills_a_directory_from_links_and_a_portal_and_its_advice_works(tmp_path):
    shown = bingo(tmp_path, "demo").stdout
    folder = tmp_path / "bingo-demo"
    filed = {
        row["title"]: (row["topic"], row["source"]) for row in rows(folder, "export", "documents", "--all")
    }
    assert filed["Kestrel"] == ("Science/Birds", "link")
    assert filed["Observing the planets"] == ("Science/Astronomy", "link")
    assert filed["Flour, water, salt"] == ("Baking", "portal")
    assert filed["Bus timetable"] == (None, "link")
    records = {row["fields"]["title"]: row["topic"] for row in rows(folder, "export", "records")}
    assert records["Owls at dusk"] == "Science/Birds"
    assert "Owls at dusk" in shown
    assert "bingo serve --project bingo-demo" in shown.splitlines()[-2]

    advice = [line.split()[1:] for line in shown.splitlines() if line.startswith("  bingo --project")]
    *_, wsdl = (bingo(tmp_path, *arguments).stdout for arguments in advice)
    assert ElementTree.fromstring(wsdl).find("{*}service/{*}port") is not None


def test_the_demo_starts_afresh_where_it_has_run_before(tmp_path):
    with demo_project(tmp_path):
        bingo(tmp_path, "init", "--new-database")
    with demo_project(tmp_path):
        assert rows(tmp_path, "export", "documents", "--all") == []


def test_the_demo_leaves_a_real_project_alone(tmp_path):
    bingo(tmp_path, "init")
    before = (tmp_path / "bingo.toml").read_text()
    assert "something other than the demo" in bingo(tmp_path, "demo", ".", code=2).stderr
    assert (tmp_path / "bingo.toml").read_text() == before
