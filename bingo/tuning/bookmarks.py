"""The bookmark file that every browser exports."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

MAX_LEVELS = 20

# Browsers' own folders, which say where a bookmark is shown and nothing of what it is about.
_MARKED_AS_BUILT_IN = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_BUILT_IN = re.compile(
    r"(other |mobile )?(bookmarks|favou?rites)( bar| menu| toolbar)?|reading list"
    r"|(weitere |mobile )?(lesezeichen|favoriten)-?(menü|leiste|symbolleiste)?|leseliste"
)


def bookmarks(markup: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each bookmark's folders and address. The format leaves tags open, so it is read as a stream."""
    reader = _Reader()
    reader.feed(markup)
    return iter(reader.found)


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[tuple[str, ...], str]] = []
        self._open: list[tuple[str, ...]] = [()]  # the folders at each open list
        self._heading: list[str] = []
        self._in_heading = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes, folders = dict(attrs), self._open[-1]
        if tag == "h3":
            self._heading, self._in_heading = [], _MARKED_AS_BUILT_IN.isdisjoint(attributes)
        elif tag == "dl":
            name, self._heading = " ".join("".join(self._heading).split()), []
            built_in = not folders and _BUILT_IN.fullmatch(name.casefold())
            self._open.append(
                (*folders, name) if name and not built_in and len(folders) < MAX_LEVELS else folders
            )
        elif tag == "a" and (address := attributes.get("href")):
            self.found.append((folders, address.strip()))

    def handle_endtag(self, tag: str) -> None:
        if tag == "h3":
            self._in_heading = False
        elif tag == "dl" and len(self._open) > 1:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        if self._in_heading:
            self._heading.append(data)
