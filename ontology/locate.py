"""Finds WordNet and OpenThesaurus, which are installed separately from the program."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

DEBIAN_WORDNET = Path("/usr/share/wordnet")
DEBIAN_THESAURUS = Path("/usr/share/openthesaurus-de/openthesaurus.txt")


def data_folder() -> Path:
    """The folder that `bingo ontology fetch` downloads to."""
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "bingo"


def find_wordnet(folder: Path | None = None) -> Path | None:
    """WordNet's folder or NLTK's archive of it. `folder` is tried before the usual places."""
    places = [*([folder] if folder else []), *_nltk_places(), DEBIAN_WORDNET, data_folder() / "wordnet"]
    return next(filter(_holds_wordnet, places), None)


def find_thesaurus() -> Path | None:
    """The German OpenThesaurus."""
    places = (DEBIAN_THESAURUS, data_folder() / "openthesaurus" / DEBIAN_THESAURUS.name)
    return next((place for place in places if os.access(place, os.R_OK)), None)


def _holds_wordnet(place: Path) -> bool:
    return os.access(place if place.suffix == ".zip" else place / "data.noun", os.R_OK)


def _nltk_places() -> Iterator[Path]:
    """The folders of `nltk.data.path`, listed here because importing NLTK takes over a second."""
    named = [Path(entry).expanduser() for entry in os.environ.get("NLTK_DATA", "").split(os.pathsep) if entry]
    shared = [Path(base, part) for base in (sys.prefix, "/usr", "/usr/local") for part in ("share", "lib")]
    for root in [*named, *(base / "nltk_data" for base in (Path.home(), Path(sys.prefix), *shared))]:
        yield root / "corpora/wordnet"
        yield root / "corpora/wordnet.zip"
