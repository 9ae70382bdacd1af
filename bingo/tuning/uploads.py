"""Example files that come from a browser, and are kept in the project's folder."""

import re
import unicodedata
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import PurePosixPath

from bingo.errors import InputError
from bingo.extract import UnreadableError, read
from bingo.project import Project

UPLOADS = "uploads"

_UPLOADED = re.compile(rf"{UPLOADS}/[0-9a-f]{{12}}/\w[\w.-]*")
_LONGEST_STEM = 60  # letters, of up to four bytes each


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes

    @property
    def entry(self) -> str:
        """Its path in the project. The digest separates files of the same name, which is only for people."""
        name = PurePosixPath(unicodedata.normalize("NFC", self.name).replace("\\", "/"))
        stem, suffix = (re.sub(r"\W+", "-", part).strip("-") for part in (name.stem, name.suffix))
        safe = f"{stem[:_LONGEST_STEM] or 'example'}.{suffix[:8]}".rstrip(".")
        return f"{UPLOADS}/{blake2b(self.data, digest_size=6).hexdigest()}/{safe}"


def is_uploaded(entry: str) -> bool:
    return bool(_UPLOADED.fullmatch(entry))


def readable_entry(upload: Upload) -> str:
    try:
        document = read(f"file:{upload.entry}", upload.data)
    except UnreadableError as error:
        raise InputError(f"{upload.name} is {error}.") from error
    if document.barrier:
        raise InputError(f"{upload.name} cannot be an example: it is {document.barrier}.")
    return upload.entry


def save(project: Project, upload: Upload) -> None:
    path = project.path(upload.entry)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(upload.data)
    except OSError as error:
        raise InputError(f"Cannot save {upload.name}: {error.strerror}.") from error
