"""The site's Atom feed and its OpenSearch description."""

from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from lxml import etree
from lxml.builder import ElementMaker

from bingo.model.urls import is_web
from bingo.search import Hit
from bingo.web.languages import language_of
from bingo.web.parameters import Parameters
from bingo.web.rendering import absolute_url
from bingo.web.request_project import CurrentProject
from bingo.web.searching import search_index
from portal_wrapping.markup import xml_safe

_ENTRIES = 50
_ATOM, _OPENSEARCH = (
    ElementMaker(namespace=namespace, nsmap={None: namespace})
    for namespace in ("http://www.w3.org/2005/Atom", "http://a9.com/-/spec/opensearch/1.1/")
)

router = APIRouter(include_in_schema=False)


@router.get("/feed")
def feed(request: Request, project: CurrentProject) -> Response:
    """The newest hits of any search."""
    params = Parameters.of_form(request.query_params).model_copy(
        update={"rank": "new", "sort": None, "live": False}
    )
    hits, site = search_index(project, params, _ENTRIES).hits, project.settings.site
    about = [language_of(request).gettext("What's new"), *params.topic, params.query.text]
    feed_url = absolute_url(request, "/feed", **params.url_args(rank=None))
    root = _ATOM.feed(
        _ATOM.id(feed_url),
        _ATOM.title(xml_safe(" · ".join(filter(None, [site.title, *about])))),
        _ATOM.updated(_time(hits[0].document.changed_at if hits else datetime.now(UTC))),
        _ATOM.author(_ATOM.name(xml_safe(site.title))),
        _ATOM.link(rel="self", href=feed_url),
        _ATOM.link(
            href=absolute_url(request, "/search", **params.url_args(match=params.match if params.q else None))
        ),
        *(_entry(request, hit) for hit in hits),
    )
    return _xml(root, "application/atom+xml")


def _entry(request: Request, hit: Hit) -> etree._Element:
    document = hit.document
    page_url = absolute_url(request, f"/documents/{document.id}")
    return _ATOM.entry(
        _ATOM.id(page_url),
        _ATOM.title(xml_safe(document.title or document.url or "")),
        _ATOM.link(href=xml_safe(document.url) if document.url and is_web(document.url) else page_url),
        _ATOM.updated(_time(document.changed_at)),
        _ATOM.summary(xml_safe(hit.snippet)),
        *(_ATOM.category(term=xml_safe(topic)) for topic in document.topics),
    )


@router.get("/opensearch.xml")
def opensearch(request: Request, project: CurrentProject) -> Response:
    site = project.settings.site
    templates = {
        "text/html": "/search?q={searchTerms}&page={startPage?}",
        "application/atom+xml": "/feed?q={searchTerms}",
        "application/json": "/api/search?q={searchTerms}",
    }
    root = _OPENSEARCH.OpenSearchDescription(
        _OPENSEARCH.ShortName(xml_safe(site.title)[:16]),  # the lengths that OpenSearch 1.1 allows
        _OPENSEARCH.Description(xml_safe(site.description or site.title)[:1024]),
        _OPENSEARCH.InputEncoding("UTF-8"),
        *(
            _OPENSEARCH.Url(type=kind, template=absolute_url(request, path))
            for kind, path in templates.items()
        ),
    )
    return _xml(root, "application/opensearchdescription+xml")


def _time(when: datetime) -> str:
    return when.isoformat(timespec="seconds")


def _xml(root: etree._Element, media_type: str) -> Response:
    return Response(etree.tostring(root, encoding="utf-8", xml_declaration=True), media_type=media_type)
