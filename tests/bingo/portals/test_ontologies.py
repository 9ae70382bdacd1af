from tests.bingo.portals.catalogue import configure
from tests.bingo.portals.commands import bingo, rows
from tests.ontology.shared import real_wordnet


def related(folder, *words, **variables):
    return {row["other"] for row in rows(folder, "ontology", "explain", *words, "--json", **variables)}


def test_explain_joins_wordnet_and_the_projects_own_file(tmp_path):
    real_wordnet()
    configure(tmp_path, [], ontologies=["birds.txt"])
    (tmp_path / "birds.txt").write_text("crane = Kranich\r\n", encoding="utf-16")
    assert {"kranich", "whooping crane"} <= related(tmp_path, "crane", "heron")
    (tmp_path / "birds.txt").write_text("crane = Kranich\nheron Reiher")
    assert "birds.txt, line 2 is not" in bingo(tmp_path, "ontology", "explain", "crane", code=2).stderr


def test_a_german_project_takes_no_english_senses(tmp_path):
    configure(tmp_path, [], top={"language": "german"})
    (thesaurus := tmp_path / "bingo/openthesaurus/openthesaurus.txt").parent.mkdir(parents=True)
    thesaurus.write_text("Gift;Toxikum")
    found = related(tmp_path, "Gift", XDG_DATA_HOME=str(tmp_path))
    assert "toxikum" in found
    assert not {"present", "acquisition"} & found
