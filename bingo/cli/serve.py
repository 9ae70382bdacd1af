import sys
from functools import partial
from typing import Annotated

import typer

from bingo.cli.options import CWD, ProjectOption, open_project
from bingo.cli.output import say


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    project: ProjectOption = CWD,
) -> None:
    """Serve the site, its administration, the API and the Web Services."""
    from bingo.web.server import address, listen, run
    from spiders.runner import run_job

    current = open_project(project)
    with listen(host, port) as socket:
        say(f"The site is at {address(socket)}{current.settings.site.prefix}/")
        job = partial(run, listener=socket)  # a new project gets its contact in the administration
        run_job(current, job, sys.maxsize, needs_contact=False)
