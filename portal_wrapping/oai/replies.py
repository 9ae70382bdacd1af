"""Reading a repository's replies. Each function raises `ServiceError` for one that it cannot use."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime

from lxml import etree

from portal_wrapping.data import MAX_ITEMS, DataPage, DataRecord, count, plain_text
from portal_wrapping.forms import Option
from portal_wrapping.markup import parse_sloppy_xml
from portal_wrapping.oai.requests import verb
from portal_wrapping.service import Service, ServiceError

ROOT = "OAI-PMH"

_MAX_SET_NAME = 200
_ALWAYS_LISTS = ("creator", "contributor", "subject", "identifier")
_NOTHING = ("noRecordsMatch", "noSetHierarchy")


class ExpiredTokenError(ServiceError):
    """The repository no longer knows a resumption token."""


class BadArgumentError(ServiceError):
    pass


_ERRORS = {"badResumptionToken": ExpiredTokenError, "badArgument": BadArgumentError}


@dataclass(frozen=True)
class RepositoryFacts:
    name: str
    earliest: datetime | None
    has_seconds: bool  # if not, it takes only days
    keeps_deletions: bool


@dataclass(frozen=True)
class ListedPage(DataPage):
    answered_at: datetime | None = None  # by the repository's clock


def read_identify(data: bytes) -> RepositoryFacts:
    _, found = _answer(data, "Identify")
    return RepositoryFacts(
        _text(found, "repositoryName"),
        read_time(_text(found, "earliestDatestamp")),
        "hh" in _text(found, "granularity"),
        _text(found, "deletedRecord") == "persistent",
    )


def read_sets(data: bytes) -> tuple[list[Option], str]:
    """With the token for further ones."""
    _, found = _answer(data, "ListSets")
    named = ((_text(one, "setSpec"), _text(one, "setName")) for one in found.iterfind("{*}set"))
    sets = [Option(spec, name[:_MAX_SET_NAME] or spec) for spec, name in named if spec]
    return [each for each in sets if len(each.value) <= _MAX_SET_NAME], _token(found)


def read_records(data: bytes, service: Service) -> ListedPage:
    root, found = _answer(data, "ListRecords")
    records, deleted = [], []
    for record in found.iterfind("{*}record"):
        key = _text(record, "header/{*}identifier")
        if record.find("{*}header[@status='deleted']") is not None:
            deleted.append(key)
        elif key:
            records.append(DataRecord(_dublin_core(record, key), key))
    sizes = (count(one.get("completeListSize")) for one in found.iterfind("{*}resumptionToken"))
    following = verb(service, "ListRecords", token) if (token := _token(found)) else None
    return ListedPage(records, next(sizes, None), following, deleted, read_time(_text(root, "responseDate")))


def read_time(text: str) -> datetime | None:
    """In UTC, as all of the protocol's times are."""
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _answer(data: bytes, name: str) -> tuple[etree._Element, etree._Element]:
    """The root, and the verb's own element, which is empty if there is nothing to list."""
    root = parse_sloppy_xml(data)
    if etree.QName(root).localname != ROOT:
        raise ServiceError("it is no OAI-PMH")
    for error in root.iterfind("{*}error"):
        code, said = error.get("code", "")[:50], plain_text(error.text or "")[:200]
        if code in _NOTHING:
            return root, etree.Element(name)
        kind = _ERRORS.get(code, ServiceError)
        raise kind(f"it is the error {code}" + (f' ("{said}")' if said else ""))
    if (found := root.find(f"{{*}}{name}")) is None:
        raise ServiceError(f"it has no {name}")
    return root, found


def _dublin_core(record: etree._Element, key: str) -> dict[str, str | list[str]]:
    texts: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for element in record.iterfind("{*}metadata/*/*"):
        if text := plain_text("".join(element.itertext())):
            texts[etree.QName(element).localname][text] = None
    fields: dict[str, str | list[str]] = {"title": key}
    fields |= {name: _value(name, list(each)[:MAX_ITEMS]) for name, each in texts.items() if name != "url"}
    pages = (one for one in texts["identifier"] if one.lower().startswith(("http://", "https://")))
    return fields | ({"url": url} if (url := next(pages, None)) else {})


def _value(name: str, texts: list[str]) -> str | list[str]:
    """Further titles are translations, and later dates say when the repository took the work in."""
    if name == "description":
        return "\n".join(texts)
    if name in ("title", "date"):
        return min(texts) if name == "date" else texts[0]
    return texts if name in _ALWAYS_LISTS or len(texts) > 1 else texts[0]


def _token(found: etree._Element) -> str:
    return _text(found, "resumptionToken")


def _text(parent: etree._Element, path: str) -> str:
    return (parent.findtext(f"{{*}}{path}") or "").strip()
