from datetime import UTC, datetime
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal_wrapping.oai.checkpoint import Checkpoint
from portal_wrapping.oai.replies import RepositoryFacts, read_records
from portal_wrapping.oai.requests import base_url, describe_repository, list_records
from portal_wrapping.service import Service, ServiceError

SERVICE = describe_repository(base_url("http://x.test/index.php?page=oai&verb=Identify"))
TIMES = st.datetimes(datetime(1, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))


def listing(title, token=""):
    record = (
        f"<header><identifier>a</identifier></header><metadata><dc><title>{title}</title></dc></metadata>"
    )
    body = f"<record>{record}</record><resumptionToken>{token}</resumptionToken>"
    return f"<OAI-PMH><ListRecords>{body}</ListRecords></OAI-PMH>".encode(errors="surrogateescape")


def test_a_base_url_keeps_its_own_arguments():
    assert Service.from_json(SERVICE.to_json()) == SERVICE
    assert list_records(SERVICE, ()).url.endswith("index.php?page=oai&verb=ListRecords&metadataPrefix=oai_dc")


def test_stray_characters_do_not_cost_the_page():
    [record] = read_records(listing("A\x0bB&#x1f;C&#2;\udce4"), SERVICE).records
    assert record.fields["title"] == "A B C \N{REPLACEMENT CHARACTER}"


@given(st.text(st.characters(min_codepoint=33, max_codepoint=0x7E), min_size=1), st.data())
def test_a_token_returns_as_it_came_and_a_reply_that_breaks_off_is_refused(token, data):
    whole = listing("A", escape(token))
    assert dict(read_records(whole, SERVICE).following.fields)["resumptionToken"] == token
    with pytest.raises(ServiceError):
        read_records(whole[: data.draw(st.integers(0, len(whole) - 1))], SERVICE)


@given(TIMES, st.booleans(), st.lists(st.booleans(), max_size=30))
def test_spans_leave_no_gap_wherever_tokens_expire(earliest, has_seconds, expiries):
    facts, began = RepositoryFacts("", earliest, has_seconds, True), datetime(2101, 1, 1, tzinfo=UTC)
    checkpoint, reached = Checkpoint().begun(began), ""
    for expires in expiries:
        since, until = checkpoint.span(facts)
        assert since <= reached and since <= (until or "9")
        if expires:
            checkpoint = checkpoint.narrowed(facts)
        elif until:
            checkpoint, reached = checkpoint.advanced(0), until
