"""Reading and editing `bingo.toml`."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import tomlkit
from filelock import FileLock
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError

from bingo.errors import InputError
from bingo.files import read_text, write_text
from bingo.settings.problems import describe_syntax, describe_values
from bingo.settings.schema import Settings, TopicSettings

NAME = "bingo.toml"
_MAX_BYTES = 2 * 2**20


def create(folder: Path, contact: str) -> Path:
    path = folder / NAME
    if path.exists():
        raise InputError(f"{path} exists already, and was left as it is.")
    template = files("bingo.settings").joinpath("template.toml").read_text("utf-8")
    text = template.replace('contact = ""', f"contact = {tomlkit.string(contact).as_string()}")
    if contact:
        _validate(path, tomlkit.parse(text))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    write_text(path, text)
    return path


def load(folder: Path) -> Settings:
    return _validate(folder / NAME, _parse(_existing(folder)))


@contextmanager
def edit(folder: Path) -> Iterator[tomlkit.TOMLDocument]:
    """Change the file in place, with its comments. A change that would make it invalid is not saved."""
    path = _existing(folder)
    with FileLock(folder / ".bingo.toml.lock"):
        document = _parse(path)
        had_secrets = _validate(path, document).has_secrets
        yield document
        if _validate(path, document).has_secrets and not had_secrets:
            with suppress(OSError):  # it may be another user's; `bingo doctor` then warns
                path.chmod(path.stat().st_mode & ~stat.S_IRWXO)
        write_text(path, document.as_string())


def new_topic(**values: object) -> TopicSettings:
    try:
        return TopicSettings.model_validate(values)
    except ValidationError as error:
        raise InputError("\n".join(describe_values(error))) from error


def _existing(folder: Path) -> Path:
    if not (folder / NAME).is_file():
        advice = "Run `bingo init`, or give --project DIR."
        raise InputError(f"There is no {NAME} in {folder.resolve()}. {advice}")
    return folder / NAME


def _parse(path: Path) -> tomlkit.TOMLDocument:
    text = "\n".join(read_text(path, _MAX_BYTES).splitlines()) + "\n"
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise InputError(f"{path}: {describe_syntax(error, text)}") from error


def _validate(path: Path, document: tomlkit.TOMLDocument) -> Settings:
    try:
        return Settings.model_validate(document.unwrap())
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {problem}" for problem in describe_values(error))) from error
