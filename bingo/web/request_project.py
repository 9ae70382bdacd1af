"""The project that a request is answered from."""

from typing import Annotated

from fastapi import Depends, Request

from bingo.project import Project


def project_of(request: Request) -> Project:
    """It stays the same throughout a request, even if bingo.toml changes."""
    project: Project = request.state.project
    return project


async def _project(request: Request) -> Project:
    return project_of(request)


CurrentProject = Annotated[Project, Depends(_project)]
