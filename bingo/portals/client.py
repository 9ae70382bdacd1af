"""Sending a portal's requests, each counted and logged, and none once it is rejected."""

import asyncio
from dataclasses import replace
from functools import partial

from bingo.fetch import Fetcher
from bingo.fetch.browser.policy import call_of
from bingo.fetch.errors import FetchError
from bingo.model.frontier_entry import UrlState
from bingo.model.http import Reply, Request, RequestKind
from bingo.model.urls import host_of
from bingo.portals.form_secrets import FormSecrets
from bingo.portals.source import RejectedError
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import rejections
from bingo.store.crawl import log
from bingo.store.crawl.log import LogLine, ReachedBy, Result
from bingo.store.portals import portals
from bingo.store.portals.portals import Portal
from portal_wrapping.endpoints.calls import Call
from portal_wrapping.submission import Submission


class PortalClient:
    def __init__(self, project: Project, fetcher: Fetcher, portal: Portal) -> None:
        self.portal = portal
        self.requests = 0  # that were answered
        self._store, self._fetcher = project.store, fetcher

    async def get(self, url: str) -> Reply:
        """A page that the portal links to, without the form's secrets. Raises `FetchError`."""
        submission = Submission("GET", url)
        return FormSecrets(self.portal.service, submission).remove_from(await self.send(submission))

    async def send(self, submission: Submission) -> Reply:
        service = self.portal.service
        is_own = host_of(submission.url) in (self.portal.host, host_of(service.page))
        headers = submission.headers(service.page) if is_own or submission.fields is not None else {}
        sent = (submission.url, RequestKind.PORTALS, submission.method, submission.body, headers)
        return await self._fetch(Request(*sent, may_render=submission.fields is None), submission)

    async def relay(self, request: Request) -> Reply:
        """A request as a script of the portal's page makes it."""
        return await self._fetch(request, call_of(request))

    async def _fetch(self, request: Request, submission: Submission | Call) -> Reply:
        secrets, name = FormSecrets(self.portal.service, submission), f"portal {self.portal.name}"
        url = secrets.redact(request.url)
        try:
            guarded = replace(request, secrets=secrets.replacements, before_send=self._check_not_rejected)
            reply = await self._fetcher.fetch(guarded)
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
        is_rejected = partial(rejections.has_portal, portal_id=self.portal.id)
        if await asyncio.to_thread(self._store.retry_transaction, is_rejected):
            raise RejectedError

    async def _log(self, line: LogLine, answers: int) -> None:
        def write(db: Db) -> None:
            portals.count_requests(db, self.portal.id, answers)
            log.add(db, [line])

        await asyncio.to_thread(self._store.retry_transaction, write)
