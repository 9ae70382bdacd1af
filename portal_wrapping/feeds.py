"""The answers of an OpenSearch service in Atom or RSS."""

from dataclasses import replace

from lxml import etree

from portal_wrapping.data import MAX_ITEMS, DataPage, DataRecord, count, plain_text
from portal_wrapping.forms.addresses import address
from portal_wrapping.markup import parse_sloppy_xml
from portal_wrapping.service import Role, Service, ServiceError
from portal_wrapping.submission import Submission

_ENTRIES = {"feed": "{*}entry", "rss": "{*}channel/{*}item", "RDF": "{*}item"}
_TEXTS = {
    "title": ("title",),
    "description": ("summary", "description", "content"),
    "date": ("published", "pubDate", "date", "updated"),
}
_LISTS = {"author": ("author", "creator"), "category": ("category", "subject")}


def read_feed(data: bytes, service: Service, asked: Submission, earlier: int) -> DataPage:
    """`earlier` pages had so many records. Raises `ServiceError` for any other document."""
    root = parse_sloppy_xml(data)
    if (path := _ENTRIES.get(etree.QName(root).localname)) is None:
        raise ServiceError("it is neither Atom nor RSS")
    records = [_record(entry, asked.url) for entry in root.iterfind(path)]
    total = count(root.findtext(".//{*}totalResults"))
    if not records or total == 0:  # an entry may then describe an error
        return DataPage(total=total)
    if following := _next_link(root, asked.url):
        return DataPage(records, total, Submission("GET", following))
    has_more = total is None or earlier + len(records) < total
    return DataPage(records, total, _next_page(service, asked, len(records)) if has_more else None)


def _record(entry: etree._Element, base: str) -> DataRecord:
    fields: dict[str, str | list[str]] = {}
    for name, tags in _TEXTS.items():
        fields[name] = next(iter(_values(entry, tags)), "")
    for name, tags in _LISTS.items():
        fields[name] = list(dict.fromkeys(_values(entry, tags)))[:MAX_ITEMS]
    pages = (link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    reference = next(filter(None, ((link.get("href") or link.text or "").strip() for link in pages)), "")
    fields["url"] = reference and address((entry.base and address(base, entry.base)) or base, reference)
    key = "" if reference else next(iter(_values(entry, ("id", "guid"))), "")
    return DataRecord({name: value for name, value in fields.items() if value}, key)


def _values(entry: etree._Element, tags: tuple[str, ...]) -> list[str]:
    elements = (element for tag in tags for element in entry.iterfind(f"{{*}}{tag}"))
    texts = (
        one.findtext("{*}name") or one.get("label") or one.get("term") or "".join(one.itertext())
        for one in elements
    )
    return list(filter(None, map(plain_text, texts)))


def _next_link(root: etree._Element, base: str) -> str | None:
    links = (*root.iterfind("{*}link[@rel='next']"), *root.iterfind("{*}channel/{*}link[@rel='next']"))
    return next((address(base, href) for link in links if (href := link.get("href"))), None)


def _next_page(service: Service, asked: Submission, size: int) -> Submission | None:
    """By the template's startIndex, or else its startPage."""
    sent = dict(asked.fields or ())
    for role, step in ((Role.OFFSET, size), (Role.PAGE, 1)):
        for field in (each.fields[0] for each in service.parameters if each.role is role):
            if (position := count(sent.get(field))) is not None:
                return replace(asked, fields=tuple((sent | {field: str(position + step)}).items()))
    return None
