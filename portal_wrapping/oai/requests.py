"""A repository as a service, and its requests."""

from collections.abc import Sequence
from urllib.parse import parse_qsl, urlencode, urlsplit

from portal_wrapping.describing import identifier
from portal_wrapping.forms import Option
from portal_wrapping.service import Kind, Parameter, Role, Service, Type, Values
from portal_wrapping.submission import Submission, submit

SET = "set"

_ARGUMENTS = ("verb", "identifier", "metadataPrefix", "from", "until", SET, "resumptionToken")


def base_url(url: str) -> str:
    """Of any request to a repository. Some have arguments of their own, as in "?page=oai"."""
    parts = urlsplit(url)
    own = [pair for pair in parse_qsl(parts.query, True) if pair[0] not in _ARGUMENTS]
    return parts._replace(query=urlencode(own), fragment="").geturl()


def describe_repository(base: str, sets: Sequence[Option] = ()) -> Service:
    target = urlsplit(base)
    menu = Parameter(SET, "Set", Type.ENUMERATION, Role.FILTER, (SET,), options=(Option("", "All"), *sets))
    days = (
        Parameter(f"changed_{end}", "", Type.DATE, Role.SETTING, (end,), quantity="date")
        for end in ("from", "until")
    )
    own = (
        Parameter(f"fixed_{identifier(name)}", "", Type.CONSTANT, Role.SETTING, (name,), ((name, value),))
        for name, value in parse_qsl(target.query, True)
    )
    parameters = (*([menu] if sets else []), *days, *own)
    identity, action = f"OAI-PMH {target.netloc}{target.path}?{target.query}", base.partition("?")[0]
    return Service(identity, base, action, "GET", parameters, kind=Kind.REPOSITORY)


def verb(service: Service, name: str, token: str = "") -> Submission:
    """A resumption token takes the place of all other arguments."""
    own = (pair for each in service.parameters if each.type is Type.CONSTANT for pair in each.default)
    resuming = [("resumptionToken", token)] if token else []
    return Submission("GET", service.action, (*own, ("verb", name), *resuming))


def list_records(service: Service, values: Values, since: str = "", until: str = "") -> Submission:
    """In Dublin Core, which every repository must offer."""
    given = dict(submit(service, values).fields or ())
    chosen = {"from": since or given.get("from"), "until": until or given.get("until"), SET: given.get(SET)}
    arguments = (("metadataPrefix", "oai_dc"), *((name, value) for name, value in chosen.items() if value))
    return Submission("GET", service.action, (*(verb(service, "ListRecords").fields or ()), *arguments))
