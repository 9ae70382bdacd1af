"""Erasing the example files that were just removed from the settings."""

from bingo import settings
from bingo.learning.examples import address, covers
from bingo.model.urls import is_web
from bingo.project import Project
from bingo.store.content import erasure, privacy
from bingo.tuning.uploads import is_uploaded


def file_entries(given: settings.Settings) -> set[str]:
    return {entry for entry in given.example_entries if not is_web(entry)}


def erase_unlisted(project: Project) -> None:
    """`project` has the settings from before the edit. Only uploads are deleted from the disk too."""
    edited = settings.load(project.folder)
    entries = file_entries(edited)
    named = [address(edited, entry) for entry in entries]
    with project.store.transaction() as db:
        files = privacy.files(db)
        unnamed = [id_ for id_, url in files.items() if not any(covers(one, url) for one in named)]
        erasure.erase(db, unnamed)
    if unnamed:
        erasure.scrub(project.store)
    for entry in filter(is_uploaded, file_entries(project.settings) - entries):
        project.path(entry).unlink(missing_ok=True)
