"""Talking to one portal as a browser would: with its cookies, and with fresh tokens."""

import asyncio
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import parse_qs, urlsplit

from lxml import etree

from bingo.extract import reader_for
from bingo.extract.markup import parse
from bingo.extract.readers.html import HtmlReader
from bingo.extract.readers.text import decode_text
from bingo.fetch import Fetcher
from bingo.fetch.errors import FetchError, as_fetch_error, raise_for_status
from bingo.fetch.reading import document_of, read_reply
from bingo.files import decode
from bingo.model.document import ParsedDocument
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply
from bingo.model.redaction import secrets_in
from bingo.model.urls import host_of
from bingo.portals.client import PortalClient
from bingo.portals.form_secrets import FormSecrets
from bingo.portals.offers import forms_of
from bingo.project import Project
from bingo.store.portals.portals import Portal
from portal_wrapping.forms import Form, Purpose, judge, read_forms
from portal_wrapping.paging import Pager, pagers, relies_on_session
from portal_wrapping.service import Type, Values
from portal_wrapping.submission import Submission, submit, tokens

_STALE_TOKEN = (400, 403, 419, 422, 440)
_NO_RESULTS = (400, 404, 422)  # how some portals answer a query that finds nothing, or that they refuse


@dataclass(frozen=True)
class ResultPage:
    """Only `markup`, `tree` and `forms` still have the form's secrets, which the next request needs."""

    values: Values
    submission: Submission
    reply: Reply  # with the status 200, even where the portal says "nothing found" with another
    status: int
    address: str  # as it was requested
    encoding: str
    markup: str
    tree: etree._Element
    html: str

    @property
    def url(self) -> str:
        return self.reply.normalized_url

    @cached_property
    def document(self) -> ParsedDocument:
        return document_of(self.reply)

    @cached_property
    def forms(self) -> list[Form]:
        return read_forms(self.markup, self.address, self.encoding)


class FormSession:
    def __init__(self, project: Project, fetcher: Fetcher, portal: Portal) -> None:
        self._client, self._portal = PortalClient(project, fetcher, portal), portal
        self._last_query: Values | None = None
        self._tokens: dict[str, str] | None = None
        self._tokens_wear_out = False
        self._previewed: ResultPage | None = None
        self._turn = asyncio.Lock()

    @property
    def requests(self) -> int:
        return self._client.requests

    async def preview(self, values: Values) -> ResultPage:
        """A first page, which is kept for the next time that it is asked for."""
        self._previewed = await self.ask(values)
        return self._previewed

    async def ask(self, values: Values, submission: Submission | None = None) -> ResultPage:
        """A query's first page, or the later one that `submission` asks for. Raises `FetchError`."""
        if (kept_page := self._previewed) and (kept_page.values, submission) == (values, None):
            self._previewed = None
            return kept_page
        service = self._portal.service
        first = submit(service, values)
        async with self._turn:
            if submission and values != self._last_query and relies_on_session(submission, first):
                await self._submit(first)
            submission, self._last_query = submission or first, values
            reply = await self._submit(submission)
            page = await self._read(values, submission, reply)
            if service.needs_session:
                kept = None if self._tokens_wear_out else self._tokens
                self._tokens = tokens(service, page.forms) or kept
        return self._without_secrets(page)

    def pagers(self, page: ResultPage, number: int) -> list[Pager]:
        """What may lead on from a query's page `number`, the likeliest first."""
        service = self._portal.service
        typed = next((value for name, value in page.values if service.parameter(name).type is Type.TEXT), "")
        asked = submit(service, page.values)
        return pagers(page.tree, page.address, lambda: page.forms, asked, typed, number)

    def is_query(self, url: str) -> bool:
        """Whether a link only asks the portal something else, as those do that sort or turn the page."""
        service, link = self._portal.service, urlsplit(url)
        names = {field for parameter in service.inputs for field in parameter.fields}
        return link.path == urlsplit(service.action).path and not names.isdisjoint(parse_qs(link.query, True))

    async def _read(self, values: Values, submission: Submission, reply: Reply) -> ResultPage:
        if secrets_in(page := self._portal.service.page):  # it is open only to those who have the secret
            reply = replace(reply, private_scope=reply.private_scope or host_of(page))
        return await asyncio.to_thread(_result_page, values, submission, reply)

    def _without_secrets(self, page: ResultPage) -> ResultPage:
        service = self._portal.service
        secrets = FormSecrets(service, page.submission, page.forms if service.needs_session else ())
        clean = secrets.remove_from(page.reply) if secrets.replacements else page.reply
        html = page.html if clean.body == page.reply.body else decode(clean.body, clean.content_type)[1]
        return replace(page, reply=clean, html=html)

    async def _submit(self, submission: Submission) -> Reply:
        if not self._portal.service.needs_session:
            return await self._client.send(submission)
        used = self._tokens
        if used is None:
            self._tokens = await self._load_form()
        reply = await self._client.send(submission.with_tokens(self._tokens or {}))
        if used and reply.status in _STALE_TOKEN:
            self._tokens = await self._load_form()
            reply = await self._client.send(submission.with_tokens(self._tokens))
            self._tokens_wear_out = reply.status not in _STALE_TOKEN
        return reply

    async def _load_form(self) -> dict[str, str]:
        service = self._portal.service
        page = await read_reply(await self._client.send(Submission("GET", service.page)))
        forms = forms_of(page)
        fresh = tokens(service, [form for form in forms if judge(form).purpose is not Purpose.WRITE])
        if fresh is None:
            raise FetchError(f"its search form is no longer at {service.page}", UrlState.REFUSED)
        return fresh


def _result_page(values: Values, submission: Submission, reply: Reply) -> ResultPage:
    readable = replace(reply, status=200) if reply.status in _NO_RESULTS else reply
    raise_for_status(readable)
    is_html = isinstance(reader_for(reply.url, reply.body, reply.content_type), HtmlReader)
    if not is_html and (media_type := document_of(readable).media_type) and reply.status not in _NO_RESULTS:
        raise FetchError(f"it answers with {media_type}, not with HTML")
    with as_fetch_error("it could not be read"):
        encoding, markup = decode_text(reply.body, reply.content_type) if is_html else ("utf-8", "")
        tree = parse(markup)
    return ResultPage(
        values, submission, readable, reply.status, reply.normalized_url, encoding, markup, tree, markup
    )
