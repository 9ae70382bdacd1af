from bingo.cli.options import CWD, ProjectOption, open_project
from bingo.cli.output import console, say
from bingo.errors import InputError


def embed(project: ProjectOption = CWD) -> None:
    """Compute the vectors that the directory lacks. It can be stopped, and goes on from there."""
    from rich import progress as bars

    from bingo.project.embeddings import embedder
    from bingo.project.vectors import VectorWriter

    current = open_project(project)
    if not (model := embedder(current)):
        raise InputError("There is no model to compute vectors with. Set learning.embeddings in bingo.toml.")
    writer, terminal = VectorWriter(current, model), console(stderr=True)
    columns = (bars.BarColumn(20), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
        task = bar.add_task("", total=writer.count_missing())
        while writer.step():
            bar.update(task, completed=writer.done)
    say(f"Every document of the directory has its vector. New: {writer.done}.")
