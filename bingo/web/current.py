"""The project as `bingo.toml` describes it now, since the file may be edited while the server runs."""

import asyncio
import logging
from typing import Annotated

from fastapi import Depends, Request

from bingo.crawl.web import Web
from bingo.errors import BingoError
from bingo.project import Project
from bingo.settings.file import NAME

log = logging.getLogger(__name__)


class Watcher:
    """Keeps `web.project` current. A file with a mistake leaves the last good settings in force."""

    def __init__(self, web: Web) -> None:
        self._web = web
        self._seen: tuple[int, ...] | None = None
        self._turn = asyncio.Lock()

    async def project(self) -> Project:
        async with self._turn:
            if (stamp := self._stamp()) != self._seen:
                await asyncio.to_thread(self._reload)
                self._seen = stamp
        return self._web.project

    def _reload(self) -> None:
        old = self._web.project
        try:
            new = Project(old.folder)
            if new.settings.database == old.settings.database:
                new.store = old.store
            self._web.adopt(new)
        except BingoError as error:
            log.warning("%s\nThe earlier settings stay in force.", error)

    def _stamp(self) -> tuple[int, ...]:
        try:
            stat = (self._web.project.folder / NAME).stat()
        except OSError:
            return ()
        return stat.st_ino, stat.st_mtime_ns, stat.st_size


def project_of(request: Request) -> Project:
    """The same throughout a request."""
    project: Project = request.state.project
    return project


async def _project(request: Request) -> Project:
    return project_of(request)


CurrentProject = Annotated[Project, Depends(_project)]
