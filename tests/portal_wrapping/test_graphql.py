import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal_wrapping.endpoints.graphql import is_query, mutates

READING = [
    "{ films { title } }",
    'query Find($query: Filter = {words: "}"}) { films(by: $query) { mutation } }',
    "fragment Film on Film { title }",
    '# mutation { drop }\nquery @cached { films(words: """ \\""" } mutation {""") { title } }',
]
WRITING = ["mutation { drop }", "mutation Drop($id: ID) { drop(id: $id) }", "subscription{films}"]


@given(st.lists(st.sampled_from(READING + WRITING), min_size=1), st.sampled_from([" ", ",", "\n", " #}\r"]))
def test_a_document_is_a_query_only_if_all_its_definitions_are(definitions, gap):
    body = json.dumps({"query": gap.join(definitions)}).encode()
    writes = not set(WRITING).isdisjoint(definitions)
    assert is_query("/graphql", body) is not writes and mutates("/graphql", body) >= writes


@pytest.mark.parametrize(
    "body",
    [
        b'{"query": "mutation { drop }", "query": "{ films }"}',
        b'{"query": "{ films }", "action": "drop"}',
        b'[{"query": "{ films }"}, {"query": "mutation { drop }"}]',
        b'{"extensions": {"persistedQuery": {"sha256Hash": "ab"}}}',
        b'{"query": "owls"}',
        b"[" * 100_000,
        b"[]",
    ],
    ids=lambda body: body[:30].decode(),
)
def test_what_is_in_doubt_is_no_query(body):
    assert not is_query("/graphql", body)
