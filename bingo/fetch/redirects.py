"""The request that a redirect asks for."""

import string
from dataclasses import replace
from urllib.parse import quote

from bingo.model.http import REDIRECTS, Reply, Request
from bingo.model.urls import host_of, join

_FOR_ONE_URL = ("Referer", "Origin", "If-None-Match", "If-Modified-Since")
_FOR_ANY_HOST = ("Accept", "Content-Type")  # any other header of a script may hold a key


def redirected(request: Request, reply: Reply) -> Request | None:
    """None if the reply is no redirect to a web address."""
    if reply.status not in REDIRECTS or not reply.headers.get("Location"):
        return None
    location = quote(reply.headers["Location"][-1], safe=string.punctuation + " ")
    if not (url := join(request.url, location)):
        return None
    headers = {name: value for name, value in request.headers.items() if name not in _FOR_ONE_URL}
    if host_of(url) != host_of(request.url):
        headers = {name: value for name, value in headers.items() if name in _FOR_ANY_HOST}
    if reply.status < 307:
        headers.pop("Content-Type", None)
        request = replace(request, method="GET", body=b"")
    return replace(request, url=url, headers=headers)
