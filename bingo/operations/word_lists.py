"""Downloading WordNet and OpenThesaurus, only on the user's command, and without root."""

import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from bingo.errors import BingoError
from ontology import data_folder

_SECONDS = 300


def fetch_wordnet() -> Path:
    """Try Debian's package first, which needs only apt and a package mirror, and then NLTK's archive."""
    failures = []
    for download in (_wordnet_from_debian, _wordnet_from_nltk):
        try:
            with tempfile.TemporaryDirectory() as scratch:
                return _install(download(Path(scratch)), "wordnet")
        except (BingoError, OSError) as error:
            failures.append(str(error))
    raise BingoError("Cannot fetch WordNet. " + " ".join(failures))


def fetch_thesaurus() -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            unpacked = _unpack_debian("openthesaurus-de-text", Path(scratch))
            return _install(unpacked / "usr/share/openthesaurus-de", "openthesaurus")
        except (BingoError, OSError) as error:
            raise BingoError(f"Cannot fetch OpenThesaurus. {error}") from error


def _wordnet_from_debian(scratch: Path) -> Path:
    return _unpack_debian("wordnet-base", scratch) / "usr/share/wordnet"


def _wordnet_from_nltk(scratch: Path) -> Path:
    import nltk

    nltk.data.path.append(str(scratch))
    if not nltk.download("wordnet", download_dir=str(scratch), quiet=True):
        raise BingoError("NLTK's download failed.")
    with zipfile.ZipFile(scratch / "corpora/wordnet.zip") as archive:
        archive.extractall(scratch / "unpacked")
    return scratch / "unpacked/wordnet"


def _unpack_debian(package: str, scratch: Path) -> Path:
    """With package lists of its own, apt works for any user and does not touch the system's lists."""
    (scratch / "lists/partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}/cache"]
    _run([*apt, "update"], scratch, check=False)  # one broken source among several does no harm
    _run([*apt, "download", package], scratch)
    _run(["dpkg", "-x", *map(str, scratch.glob("*.deb")), "unpacked"], scratch)
    return scratch / "unpacked"


def _run(command: list[str], folder: Path, *, check: bool = True) -> None:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=_SECONDS)
    except FileNotFoundError as error:
        raise BingoError(f"This system has no {command[0]}.") from error
    except subprocess.TimeoutExpired as error:
        raise BingoError(f"{command[0]} did not finish in {_SECONDS} seconds.") from error
    if check and done.returncode:
        raise BingoError(f"{command[0]} failed: {done.stderr.strip()}.")


def _install(source: Path, name: str) -> Path:
    """The copy is renamed into place last, so that a partial one is never used."""
    target, draft = data_folder() / name, data_folder() / f".{name}.draft"
    shutil.copytree(source, draft, dirs_exist_ok=True)
    shutil.rmtree(target, ignore_errors=True)
    return draft.rename(target)
