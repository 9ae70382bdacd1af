"""The settings that may be changed from a browser.

Those that give access to the server's machine are left out: files, the database, private addresses and
the credentials of hosts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import tomlkit

from bingo.errors import InputError
from bingo.project import Project
from bingo.settings import CrawlSettings, Settings, edit, lists


@dataclass(frozen=True)
class EditableSetting:
    key: str
    label: str
    hint: str
    kind: Literal["text", "lines", "number"] = "text"
    choices: Sequence[str] = ()

    def text(self, settings: Settings) -> str:
        value: Any = settings
        for name in self.key.split("."):
            value = getattr(value, name)
        if isinstance(value, list):
            return "\n".join(map(settings.url_secrets.redact, value))
        return "" if value is None else str(value).removesuffix(".0" if self.kind == "number" else "")

    def value(self, text: str) -> object:
        if self.kind == "text":
            return text
        try:
            return int(text) if text.lstrip("-").isdecimal() else float(text)
        except ValueError as error:
            advice = "write a plain number, such as 5000 or 0.5"
            raise InputError(f'{self.key} is "{text[:200]}": {advice}.') from error


GROUPS = {
    "Who crawls": [
        EditableSetting("crawl.contact", "Contact", "Sent with every request, as in mailto:you@example.org."),
        EditableSetting("language", "Language", "Of the pages that you seek.", choices=("english", "german")),
    ],
    "Where": [
        EditableSetting("crawl.start", "Start pages", "One URL a line, beside the examples.", "lines"),
        EditableSetting(
            "crawl.allowed_hosts", "Allowed hosts", "With their subdomains. Empty: any.", "lines"
        ),
        EditableSetting("crawl.include", "Only these URLs", "Such as https://example.org/docs/*", "lines"),
        EditableSetting(
            "crawl.exclude", "Never these URLs", "Such as *.pdf, and all that was removed.", "lines"
        ),
    ],
    "How much": [
        EditableSetting(
            "crawl.max_pages", "Requests in a crawl", "The next crawl goes on from there.", "number"
        ),
        EditableSetting("crawl.max_time", "Time for a crawl", "Such as 45m or 2h. Empty: no limit."),
        EditableSetting("crawl.delay", "Delay", "Seconds between two requests to a host.", "number"),
        EditableSetting("crawl.timeout", "Timeout", "Seconds for one whole answer.", "number"),
        EditableSetting("crawl.max_megabytes", "Largest page", "In megabytes.", "number"),
        EditableSetting("crawl.max_tunnel", "Off-topic pages in a row", "Empty: no limit.", "number"),
        EditableSetting("crawl.max_depth", "Links from an example", "Empty: no limit.", "number"),
        EditableSetting("crawl.max_host_pages", "Pages of one host", "Empty: no limit.", "number"),
        EditableSetting("crawl.revisit_after", "First revisit after", "Such as 20h or 7d."),
    ],
    "How": [
        EditableSetting(
            "crawl.strategy",
            "Strategy",
            "How links are chosen.",
            choices=("focused", "paper", "breadth-first"),
        ),
        EditableSetting(
            "learning.threshold", "Threshold", "The confidence that a page needs, below 1.", "number"
        ),
        EditableSetting(
            "portals.approve",
            "Forms used without review",
            "get: those that use GET. search: POST as well.",
            choices=("get", "search", "none"),
        ),
    ],
}
PARAMETERS = {parameter.key: parameter for group in GROUPS.values() for parameter in group}


def save(project: Project, typed: Mapping[str, str], before: Mapping[str, str]) -> None:
    """Only what differs from `before` is written, so that changes made elsewhere meanwhile are kept."""
    with edit(project.folder) as document:
        for key, parameter in PARAMETERS.items():
            if key in typed and (text := _tidy(typed[key])) != _tidy(before.get(key, "\0")):
                name, _, field = key.rpartition(".")
                table: Any = document.setdefault(name, tomlkit.table()) if name else document
                if parameter.kind == "lines":
                    shown = _tidy(before.get(key, parameter.text(project.settings)))
                    _edit_list(project.settings, table, field, shown.splitlines(), text.splitlines())
                else:
                    _write(table, field, parameter.value(text) if text or key == "crawl.contact" else None)


def _edit_list(
    settings: Settings, table: Any, field: str, shown: Sequence[str], typed: Sequence[str]
) -> None:
    """Apply only the user's changes. A removal may have added lines since the page was opened."""
    deleted = set(shown) - set(typed)
    lists.drop(table, field, lambda entry: _as_shown(settings, field, entry) in deleted)
    lists.extend(table, field, [line for line in typed if line not in shown])
    if not table.get(field, True):
        del table[field]


def _as_shown(settings: Settings, field: str, entry: str) -> str:
    """An entry as the page shows it: normalized, and with secrets redacted."""
    checked = CrawlSettings.model_validate({"contact": "", field: [entry]})
    return settings.url_secrets.redact(getattr(checked, field)[0])


def _write(table: Any, field: str, value: object) -> None:
    """None deletes the key, which restores the default."""
    if value is None:
        table.pop(field, None)
    else:
        table[field] = value


def _tidy(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
