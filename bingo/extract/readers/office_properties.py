"""The properties of office files, which anydoc does not report. Only a bounded part of a file is read."""

import re
import struct
import zipfile
import zlib
from datetime import date, timedelta
from io import BytesIO
from uuid import UUID

from lxml import etree

from bingo.extract.readers.properties import Properties

ZIP, COMPOUND, RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf"

_MAX_BYTES = 2**18
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, etree.LxmlError, EOFError, RuntimeError)

_SUMMARY = UUID("f29f85e0-4ff9-1068-ab91-08002b27b3d9").bytes_le
_CODE_PAGE, _TITLE, _SUBJECT, _AUTHOR, _KEYWORDS, _COMMENTS, _CREATED = 1, 2, 3, 4, 5, 6, 12
_STRING, _WIDE_STRING, _TIME = 30, 31, 64
_TICKS_A_DAY = 864 * 10**9
_ENCODINGS = {1200: "utf-16-le", 10000: "mac-roman", 65001: "utf-8"}

_RTF_ESCAPE = re.compile(
    r"((?:\\'[0-9a-f]{2})+)|\\u(-?[0-9]{1,5}) ?(?:\\'..|[^\\])?|\\([\\{}])|\\[a-z]+[0-9]* ?"
)


def properties_of(data: bytes) -> Properties:
    """Damaged properties do not cost the file its text."""
    try:
        if data.startswith(ZIP):
            return _of_archive(data)
        return _of_compound_file(data) if data.startswith(COMPOUND) else _of_rtf(data)
    except (*_DAMAGE, ValueError, LookupError, OverflowError):
        return Properties()


def _of_archive(data: bytes) -> Properties:
    """Office Open XML, OpenDocument and EPUB all build on Dublin Core."""
    root = _metadata_part(data)

    def texts(*names: str) -> list[str]:
        """The values of the first of these properties that has any."""
        found = ([one.text for one in root.iter(f"{{*}}{name}") if one.text] for name in names)
        return next(filter(None, found), [])

    is_book = str(root.tag).endswith("package")  # whose subjects are keywords
    return Properties(
        title="".join(texts("title")[:1]),
        authors=texts("initial-creator", "creator"),
        description=" ".join(texts("description") if is_book else texts("description", "subject")),
        keywords=texts("subject") if is_book else texts("keywords", "keyword"),
        created="".join(texts("created", "creation-date", "date")[:1]),
        identifier=" ".join(texts("identifier")),
    )


def _metadata_part(data: bytes) -> etree._Element:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        for part in archive.infolist():
            is_wanted = part.filename in ("docProps/core.xml", "meta.xml") or part.filename.endswith(".opf")
            # Python unpacks the other methods without a limit.
            if is_wanted and part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                with archive.open(part) as file:
                    parser = etree.XMLParser(recover=True, resolve_entities=False)
                    if (root := etree.fromstring(file.read(_MAX_BYTES), parser)) is not None:
                        return root
    return etree.Element("none")


def _of_compound_file(data: bytes) -> Properties:
    """From the summary stream, found by its id. Where embedded objects have theirs, none is trusted."""
    if data.count(_SUMMARY) != 1:
        return Properties()
    at = data.index(_SUMMARY)
    start = at - 28 + struct.unpack_from("<I", data, at + 16)[0]
    section = data[start : start + _MAX_BYTES]
    count = min(struct.unpack_from("<I", section, 4)[0], 100)
    offsets = dict(struct.iter_unpack("<II", section[8 : 8 + 8 * count]))
    encoding = _encoding(struct.unpack_from("<H", section, offsets[_CODE_PAGE] + 4)[0])

    def value(number: int) -> str:
        return _summary_value(section[offsets[number] :], encoding) if number in offsets else ""

    description = value(_COMMENTS) or value(_SUBJECT)
    return Properties(value(_TITLE), [value(_AUTHOR)], description, [value(_KEYWORDS)], value(_CREATED))


def _summary_value(data: bytes, encoding: str) -> str:
    kind, length = struct.unpack_from("<II", data)
    if kind == _TIME:
        return str(date(1601, 1, 1) + timedelta(struct.unpack_from("<Q", data, 4)[0] // _TICKS_A_DAY))
    if kind == _WIDE_STRING:
        length, encoding = 2 * length, "utf-16-le"
    text = data[8 : 8 + length].decode(encoding, "replace") if kind in (_STRING, _WIDE_STRING) else ""
    return text.partition("\0")[0]


def _of_rtf(data: bytes) -> Properties:
    head = data[:_MAX_BYTES].decode("latin-1").replace("\r", "").replace("\n", "")
    code_page = re.search(r"\\ansicpg([0-9]{3,5})", head)
    encoding = _encoding(int(code_page[1]) if code_page else 1252)
    info = head.partition("{\\info")[2]

    def value(name: str) -> str:
        group = re.search(rf"\{{\\{name}\b ?((?:[^\\{{}}]|\\.){{0,5000}})", info)
        return _RTF_ESCAPE.sub(lambda escape: _unescaped(escape, encoding), group[1]) if group else ""

    day = re.search(r"\\creatim ?\\yr([0-9]{4}) ?\\mo([0-9]{1,2}) ?\\dy([0-9]{1,2})", info)
    created = "-".join(part.zfill(2) for part in day.groups()) if day else ""
    description = value("doccomm") or value("subject")
    return Properties(value("title"), [value("author")], description, [value("keywords")], created)


def _unescaped(escape: re.Match[str], encoding: str) -> str:
    if escape[1]:
        return bytes.fromhex(escape[1].replace("\\'", "")).decode(encoding, "replace")
    return chr(int(escape[2]) % 2**16) if escape[2] else escape[3] or ""


def _encoding(code_page: int) -> str:
    return _ENCODINGS.get(code_page, f"cp{code_page}")
