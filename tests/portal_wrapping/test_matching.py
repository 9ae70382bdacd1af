import pytest

from ontology import ConceptGraph, DomainGraph, Ontology, read_simple
from portal_wrapping.matching import Mapping, index, matches
from portal_wrapping.service import Edit
from tests.ontology.shared import real_wordnet
from tests.portal_wrapping.pages import service


def mapping(*sources, edits=None):
    described = service().edited(edits or {})
    return Mapping(described, matches(described, ConceptGraph(index(described, Ontology(sources)))))


@pytest.mark.parametrize(
    ("term", "parameter", "value", "how"),
    [
        ("sport", "genre", "8", "direct"),
        ("Science-Fiction", "genre", "9", "direct"),
        ("1987", "year", "1987", "direct"),
        ("athletics", "genre", "8", 'synonym of "sports"'),
        ("Aachen", "city", "aachen", 'instance of "city"'),
        ("Dickens", "author", "dickens", 'instance of "author"'),
    ],
)
def test_terms_become_values(term, parameter, value, how):
    match = mapping(real_wordnet()).value(term)
    assert (match.parameter, match.value, match.how) == (parameter, value, how)


def test_fields_of_a_query_find_their_parameters():
    assert mapping(real_wordnet()).parameter("writers").parameter == "author"
    assert mapping(real_wordnet()).parameter("colour") is None
    assert mapping().parameter("writers") is None
    assert mapping().parameter("Authors").parameter == "author"


def test_a_domain_ontology_and_an_administrators_concept_count():
    domain = DomainGraph(read_simple("sci-fi = science fiction\nslasher < horror\nport: Emden"))
    found = mapping(domain, edits={"f2": Edit(concept="port")})
    assert found.value("Sci-Fi").value == "9"
    assert found.value("Sci-Fi").is_equivalent
    assert found.value("slashers").value == "7"
    assert not found.value("slashers").is_equivalent
    assert found.value("emden").parameter == "city"
