"""Talking to one portal as a browser would: with its cookies, and with fresh tokens."""

import asyncio
from dataclasses import dataclass, replace
from functools import cached_property, partial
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
from bingo.model.http import Reply, Request, RequestKind
from bingo.model.redaction import secrets_in
from bingo.model.urls import host_of
from bingo.portals.html.form_secrets import FormSecrets
from bingo.portals.offers import forms_of
from bingo.portals.source import RejectedError
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import rejections
from bingo.store.crawl import log
from bingo.store.crawl.log import LogLine, ReachedBy, Result
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal
from portal_wrapping.forms import Form, Purpose, judge, read_forms
from portal_wrapping.paging import next_page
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

    @property
    def url(self) -> str:
        return self.reply.normalized_url

    @cached_property
    def html(self) -> str:
        return decode(self.reply.body, self.reply.content_type)[1]

    @cached_property
    def document(self) -> ParsedDocument:
        return document_of(self.reply)

    @cached_property
    def forms(self) -> list[Form]:
        return read_forms(self.markup, self.address, self.encoding)


class FormSession:
    def __init__(self, project: Project, fetcher: Fetcher, portal: Portal) -> None:
        self.requests = 0
        self._store, self._fetcher, self._portal = project.store, fetcher, portal
        self._tokens: dict[str, str] | None = None
        self._tokens_wear_out = False
        self._turn = asyncio.Lock()

    async def ask(self, values: Values, submission: Submission | None = None) -> ResultPage:
        """A query's first page, or the later one that `submission` asks for. Raises `FetchError`."""
        service = self._portal.service
        submission = submission or submit(service, values)
        async with self._turn:
            reply = await self._submit(submission)
            if secrets_in(service.page):  # its form is open only to those who have the secret
                reply = replace(reply, private_scope=reply.private_scope or host_of(service.page))
            page = await asyncio.to_thread(_result_page, values, submission, reply)
            if service.needs_session:
                kept = None if self._tokens_wear_out else self._tokens
                self._tokens = tokens(service, page.forms) or kept
        secrets = FormSecrets(service, submission, page.forms if service.needs_session else ())
        return replace(page, reply=secrets.remove_from(page.reply)) if secrets.replacements else page

    def following(self, page: ResultPage, number: int) -> Submission | None:
        """The request for what comes after a query's page `number`."""
        service = self._portal.service
        typed = next((value for name, value in page.values if service.parameter(name).type is Type.TEXT), "")
        asked = submit(service, page.values)
        return next_page(page.tree, page.address, page.forms, asked, typed, number)

    def is_query(self, url: str) -> bool:
        """Whether a link only asks the portal something else, as those do that sort or turn the page."""
        service, link = self._portal.service, urlsplit(url)
        names = {field for parameter in service.inputs for field in parameter.fields}
        return link.path == urlsplit(service.action).path and not names.isdisjoint(parse_qs(link.query, True))

    async def _submit(self, submission: Submission) -> Reply:
        if not self._portal.service.needs_session:
            return await self._send(submission)
        used = self._tokens
        if used is None:
            self._tokens = await self._load_form()
        reply = await self._send(submission.with_tokens(self._tokens or {}))
        if used and reply.status in _STALE_TOKEN:
            self._tokens = await self._load_form()
            reply = await self._send(submission.with_tokens(self._tokens))
            self._tokens_wear_out = reply.status not in _STALE_TOKEN
        return reply

    async def _load_form(self) -> dict[str, str]:
        service = self._portal.service
        page = await read_reply(await self._send(Submission("GET", service.page)))
        forms = forms_of(page)
        fresh = tokens(service, [form for form in forms if judge(form).purpose is not Purpose.WRITE])
        if fresh is None:
            raise FetchError(f"its search form is no longer at {service.page}", UrlState.REFUSED)
        return fresh

    async def _send(self, submission: Submission) -> Reply:
        headers = submission.headers(self._portal.service.page)
        secrets, name = FormSecrets(self._portal.service, submission), f"portal {self._portal.name}"
        url = secrets.redact(submission.url)
        sent = (submission.url, RequestKind.PORTALS, submission.method, submission.body, headers)
        try:
            request = Request(*sent, secrets.replacements, before_send=self._check_not_rejected)
            reply = await self._fetcher.fetch(request)
        except FetchError as error:
            if error.state is not UrlState.QUEUED:
                line = LogLine(url, ReachedBy.QUERY, Result(error.state), f"{name}: {error}")
                await self._log(line, answers=0)
            raise
        self.requests += 1
        result = Result.ANSWERED if reply.status < 500 else Result.POSTPONED
        await self._log(LogLine(url, ReachedBy.QUERY, result, name, reply.status, len(reply.body)), answers=1)
        return reply

    async def _check_not_rejected(self) -> None:
        """Asked as each request is about to leave, since another process may reject the portal."""
        is_rejected = partial(rejections.has_portal, portal_id=self._portal.id)
        if await asyncio.to_thread(self._store.retry_transaction, is_rejected):
            raise RejectedError

    async def _log(self, line: LogLine, answers: int) -> None:
        def write(db: Db) -> None:
            portals.count_requests(db, self._portal.id, answers)
            log.add(db, [line])

        await asyncio.to_thread(self._store.retry_transaction, write)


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
        values, submission, readable, reply.status, reply.normalized_url, encoding, markup, tree
    )
