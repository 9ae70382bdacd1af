"""`bingo serve`"""

import sys
from functools import partial
from typing import Annotated

import typer

from bingo.cli.common import HERE, ProjectOption, say


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    project: ProjectOption = HERE,
) -> None:
    """Serve the portal, its administration, the API and the Web Services."""
    from bingo.project import Project
    from bingo.web.server import address, listen, run
    from spiders.runner import run_job

    current = Project(project)
    with listen(host, port) as socket:
        say(f"The portal is at {address(socket)}{current.settings.site.prefix}/")
        job = partial(run, listener=socket)  # a new project gets its contact in the administration
        run_job(current, job, sys.maxsize, needs_contact=False)
