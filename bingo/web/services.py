"""The Web Services: one for each approved portal, and one for the ontology."""

import asyncio
import json
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response

from bingo.errors import BingoError, InputError
from bingo.ingest.records import SavedRecord
from bingo.model.redaction import redact_url
from bingo.model.values import Value, as_day, as_text, scalars
from bingo.portals import ontology_service, registry, reports
from bingo.portals.ontologies import Ontologies
from bingo.project import Project
from bingo.store.portals.portals import Portal, PortalState
from bingo.web.errors import described, soap_faults
from bingo.web.guards import limit_body
from bingo.web.rendering import absolute_url
from bingo.web.request_project import CurrentProject
from bingo.web.searching import gateway_of
from portal_wrapping import soap
from portal_wrapping.service import ServiceError
from portal_wrapping.wsdl import Interface, element_name, write_wsdl

_LARGEST_REQUEST = 2**16

_ontologies = lru_cache(maxsize=1)(Ontologies)

router = APIRouter(tags=["services"])


@router.get("/services", responses=described(404, 422, 503))
def look_up(
    request: Request, project: CurrentProject, topic: str | None = None, concept: str | None = None
) -> list[dict[str, object]]:
    """The registry: approved portals by topic and concept, each with the address of its WSDL."""
    return [
        {"name": each.name, "topics": each.topics, "wsdl": absolute_url(request, _path(each.name))}
        for each in _approved(project, topic, concept)
    ]


@router.get("/services/{name}", responses=described(404, 422, 503))
def describe_portal(request: Request, project: CurrentProject, name: str) -> Response:
    """A portal's WSDL 1.1 document."""
    service = (portal := _portal(project, name)).service
    shown = replace(service, page=redact_url(service.page), action=redact_url(service.action))
    return _wsdl(request, _path(name), reports.web_service(portal, shown))


@router.post("/services/{name}", responses=described(422) | soap_faults(403, 404, 413, 415, 429, 500))
async def call_portal(request: Request, project: CurrentProject, name: str) -> Response:
    """A SOAP call, answered with the records of the portal's first result page. It is a live search."""

    async def answer() -> bytes:
        gateway_of(request).check(request)
        portal = await asyncio.to_thread(_portal, project, name)
        service, message = reports.web_service(portal), await _message(request)
        records = await gateway_of(request).call(request, portal, soap.read_request(service, message))
        asked = (each.rpartition(":") for each in request.query_params.get("values", "").split(","))
        kinds = {field: kind for field, _, kind in asked}
        return soap.write_response(service, (_record(record, kinds) for record in records))

    return await _soap(answer())


@router.get("/ontology")
def describe_ontology(request: Request) -> Response:
    """The ontology's WSDL 1.1 document, whose address another project can put in portals.ontologies."""
    return _wsdl(request, "/ontology", ontology_service.INTERFACE)


@router.post("/ontology", responses=soap_faults(413, 415, 500))
async def call_ontology(request: Request, project: CurrentProject) -> Response:
    """A SOAP call, answered with related words."""

    async def answer() -> bytes:
        message = await _message(request)
        return await asyncio.to_thread(lambda: ontology_service.answer(_ontologies(project).local, message))

    return await _soap(answer())


def _path(name: str) -> str:
    return f"/services/{quote(name)}"


def _approved(project: Project, topic: str | None, concept: str | None) -> list[Portal]:
    try:
        found = reports.look_up(project, topic, concept)
    except InputError as error:
        raise HTTPException(404, str(error)) from error
    approved = [each for each in found if registry.state(project, each) is PortalState.APPROVED]
    return registry.public(project, approved)


def _portal(project: Project, name: str) -> Portal:
    with suppress(InputError):
        for portal in registry.public(project, [registry.callable_named(project, name)]):
            return portal
    raise HTTPException(404, "There is no approved portal of this name.")


def _wsdl(request: Request, path: str, service: Interface) -> Response:
    return Response(write_wsdl(service, absolute_url(request, path)), media_type=soap.MEDIA_TYPE)


async def _message(request: Request) -> bytes:
    # A page on another site cannot send this type without a CORS preflight.
    if request.headers.get("Content-Type", "").partition(";")[0].strip().lower() != "text/xml":
        raise HTTPException(415, "A SOAP 1.1 call has the type text/xml.")
    return await limit_body(request, _LARGEST_REQUEST).body()


async def _soap(answer: Awaitable[bytes]) -> Response:
    """HTTP errors are sent as SOAP faults too, since SOAP clients can read nothing else."""
    try:
        return Response(await answer, media_type=soap.MEDIA_TYPE)
    except HTTPException as error:
        fault = soap.write_fault(error.detail, by_caller=True)
        return Response(fault, error.status_code, error.headers, soap.MEDIA_TYPE)
    except (BingoError, ServiceError) as error:
        fault = soap.write_fault(str(error), by_caller=isinstance(error, InputError | ServiceError))
        return Response(fault, 500, media_type=soap.MEDIA_TYPE)


def _record(record: SavedRecord, kinds: Mapping[str, str]) -> soap.Content:
    yield from (("title", record.stored.title), ("url", record.stored.url), ("topic", record.topic))
    for name, value in record.fields.items():
        for part in value if isinstance(value, list) else [value]:
            text = part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)
            yield "field", (("name", name), ("value", text))
    values = record.stored.values
    known = ((name, _texts(values[name], kind)) for name, kind in kinds.items() if name in values)
    if elements := [(element_name(name), text) for name, texts in known for text in texts]:
        yield "values", elements


def _texts(value: Value, kind: str) -> list[str]:
    """As the caller's WSDL has it. The field's type may have changed since."""
    if kind in ("number", "price"):
        return [f"{Decimal(str(value)):f}"] if isinstance(value, int | float) else []
    if kind == "day":
        return [str(value)] if as_day(value) else []
    return list(map(str, scalars(value))) if kind == "list" else [as_text(value)]
