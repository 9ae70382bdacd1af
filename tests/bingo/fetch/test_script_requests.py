"""What becomes of a script's request, without a browser."""

import asyncio

import pytest

from bingo.fetch.browser.cache import ReplyCache
from bingo.fetch.browser.policy import only_reads
from bingo.fetch.redirects import redirected
from bingo.model.http import Reply, Request

URL = "http://maps.test/api"


@pytest.mark.parametrize(
    ("ending", "reads"), [("", True), ("/3?_method=DELETE", False), ("/3/remove", False)]
)
def test_a_graphql_body_does_not_excuse_an_address_that_writes(ending, reads):
    headers = {"Content-Type": "application/json"}
    request = Request(URL + ending, method="POST", body=b'{"query": "{ maps }"}', headers=headers)
    assert only_reads(request) is reads


@pytest.mark.parametrize(("location", "keeps"), [("/moved", True), ("http://other.test/", False)])
def test_a_key_does_not_follow_a_redirect_to_another_host(location, keeps):
    reply = Reply(URL, 302, {"Location": [location.encode()]}, b"")
    assert ("X-Api-Key" in redirected(Request(URL, headers={"X-Api-Key": "k"}), reply).headers) is keeps


@pytest.mark.parametrize(
    ("status", "header", "sent"), [(200, "Referer", 1), (200, "Range", 2), (401, "Referer", 2)]
)
def test_a_reply_is_used_again_only_for_the_same_request(status, header, sent):
    cache, asked = ReplyCache(), []

    async def send(request):
        asked.append(request)
        return Reply(URL, status, {}, b"")

    for value in "12":
        asyncio.run(cache.fetch(Request(URL, headers={header: value}), send, 600))
    assert len(asked) == sent
