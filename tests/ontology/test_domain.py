import pytest

from ontology import DomainGraph, OntologyError, Thesaurus, read_simple
from ontology.skos import read_skos

TURTLE = b"""@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<urn:h> s:prefLabel "Horror"@en-GB, "Grusel"@de ; s:altLabel "Chiller" .
<urn:s> s:prefLabel "Slasher"@en ; s:broader <urn:h> ."""
XML = b"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
xmlns="http://www.w3.org/2004/02/skos/core#">
<Concept r:about="urn:h"><prefLabel xml:lang="en">Horror</prefLabel>
<prefLabel xml:lang="de">Grusel</prefLabel>
<altLabel>Chiller</altLabel><narrower><Concept><prefLabel>Slasher</prefLabel></Concept></narrower>
</Concept></r:RDF>"""


def neighbours(source, word, context=()):
    return {each.other: each.kind for each in source.relations(word, context)}


def test_the_simple_format_holds_both_ways():
    text = "# films\n\nFilm = movie, Motion-Picture  # the same\ngenre > horror; comedy\ncity: Trier,\n"
    graph = DomainGraph(read_simple(text))
    assert neighbours(graph, "movie") == {"film": "synonym", "motion picture": "synonym"}
    assert neighbours(graph, "genre") == {"horror": "hyponym", "comedy": "hyponym"}
    assert neighbours(graph, "city") == {"trier": "instance"}
    assert neighbours(graph, "TRIER") == {"city": "hypernym"}


def test_synonyms_share_their_narrower_words():
    graph = DomainGraph(read_simple("horror = chillers\nhorror > slasher\nslasher > giallo"))
    assert neighbours(graph, "chillers") == {"horror": "synonym", "slasher": "hyponym"}


@pytest.mark.parametrize("line", ["film movie", "film =", "= movie", "a > b > c", "a, b = c"])
def test_a_wrong_line_is_named(line):
    with pytest.raises(OntologyError, match="line 2 "):
        read_simple(f"a = b\n{line}")


@pytest.mark.parametrize(("data", "syntax"), [(TURTLE, "turtle"), (XML, "xml")])
def test_skos_in_one_language(data, syntax):
    graph = DomainGraph(read_skos(data, syntax, "en"))
    assert neighbours(graph, "horror") == {"chiller": "synonym", "slasher": "hyponym"}


@pytest.mark.parametrize(("data", "syntax"), [(TURTLE[:90], "turtle"), (XML[:200], "xml"), (b"", "turtle")])
def test_broken_skos_is_refused(data, syntax):
    with pytest.raises(OntologyError):
        read_skos(data, syntax, "en")


def test_the_thesaurus_takes_the_sense_that_fits():
    thesaurus = Thesaurus("# Kopf\nBank;Sitzbank\nBank;Geldhaus;Sparkasse (ugs.)\nKasse;Sparkasse")
    assert set(neighbours(thesaurus, "Bank", ["Kasse"])) == {"geldhaus", "sparkasse"}
    assert set(neighbours(thesaurus, "Bank")) == {"geldhaus", "sparkasse", "sitzbank"}
    assert neighbours(thesaurus, "Eule") == {}
