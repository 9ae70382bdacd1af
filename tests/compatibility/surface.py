"""The public surface, as lines of text. A line that begins with "required" is a demand on the caller."""

import inspect
import re
from dataclasses import fields, is_dataclass
from enum import Enum
from importlib import import_module
from types import SimpleNamespace
from typing import Literal, get_args, get_origin, get_type_hints

import sqlalchemy
import typer.main
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel

from bingo.cli import app
from bingo.errors import BingoError, BusyError, InputError
from bingo.settings import Settings
from bingo.web.app import create
from bingo.web.parameters import Parameters
from spiders.focused import FocusedSpider
from spiders.worker import WorkerSpider

REQUIRED = "required "
MODULES = {"bingo.api": "api.md", "bingo.wrappers": "wrappers.md"}  # each with its reference

_BUILT_BY_CALLERS = {"Directory", "Query", "Sample"}
_SPIDER_ARGUMENTS = {"project", "max_pages", "max_time"}
_PRIVATE = {
    "BingoError": {"exit_code", "with_tip"},
    "Query": {"has_words", "text", "texts"},
    "Wrapper": {"mark", "profile", "shape", "transducer"},
}
_PRIVATE["InputError"] = _PRIVATE["BingoError"]


def surface(project):
    return sorted(
        {
            *commands(),
            *settings(),
            *routes(project),
            *views(project),
            *python_names(),
            *spiders(),
            *exit_codes(),
        }
    )


def commands(command=None, name="bingo"):
    command = command or typer.main.get_command(app)
    yield f"command {name}"
    hints = get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        words = [f"<{arguments.index(each) + 1}>"] if each in arguments else each.opts + each.secondary_opts
        for word in words:
            yield from _entry(f"command {name} {word}", each.required, hints.get(each.name))
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def settings(table=Settings, prefix=""):
    for key, field in table.model_fields.items():
        yield from _entry(f"setting {prefix}{key}", field.is_required(), field.annotation)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from settings(kind, f"{prefix}{key}.")


def routes(project):
    """Below /admin, only the pages themselves call the routes."""
    served = create(project, SimpleNamespace(reconfigure=None))
    for route in iter_route_contexts(served.routes):
        if not route.path.startswith("/admin/"):
            yield from (_route(method, route.path) for method in route.methods or ())
    yield from (
        f"route GET {path} ?{name}" for path in ("/search", "/feed") for name in Parameters.model_fields
    )
    described = served.openapi()
    schemas = described["components"]["schemas"]
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            yield from _operation(_route(method, path), operation, schemas)


def views(project):
    with project.store.transaction() as db:
        inspector = sqlalchemy.inspect(db)
        for view in inspector.get_view_names():
            yield from (f"view {view} {column['name']}" for column in inspector.get_columns(view))


def python_names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"python {module.__name__}.{name}"
            yield path
            if inspect.isfunction(value) or name in _BUILT_BY_CALLERS:
                yield from _arguments(path, value)
            if inspect.isclass(value) and value.__module__ != "builtins":
                yield from _members(path, value)


def spiders():
    """Scrapy hands a spider its arguments through `from_crawler`, or else sets them on it."""
    for spider in (FocusedSpider, WorkerSpider):
        taken = {*inspect.signature(spider.from_crawler).parameters, *dir(spider)}
        yield from (f"spider {spider.name} {name}" for name in taken & _SPIDER_ARGUMENTS)


def exit_codes():
    return [f"exit code {kind.exit_code} of {kind.__name__}" for kind in (BingoError, InputError, BusyError)]


def _members(path, kind):
    names = {*dir(kind), *(field.name for field in (fields(kind) if is_dataclass(kind) else ()))}
    for name in names - set(dir(Exception)) - _PRIVATE.get(kind.__name__, set()):
        if not name.startswith("_"):
            yield f"{path}.{name}"
            if inspect.isfunction(member := getattr(kind, name, None)):
                yield from _arguments(f"{path}.{name}", member)


def _arguments(path, function):
    taken = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(taken, 1):
        name = f"<{place}>" if each.kind is each.POSITIONAL_ONLY else f"{each.name}="
        yield from _entry(f"{path} {name}", each.default is each.empty, each.annotation)
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{path} {name} at {place}"


def _route(method, path):
    return f"route {method.upper()} {re.sub('{.*?}', '{}', path)}"


def _operation(route, operation, schemas):
    for each in operation.get("parameters", []):
        if each["in"] == "query":
            yield from _entry(f"{route} ?{each['name']}", each["required"])
    answers = [answer for status, answer in operation["responses"].items() if status.startswith("2")]
    for verb, bodies in (("takes", [operation.get("requestBody", {})]), ("gives", answers)):
        for body in bodies:
            schema = body.get("content", {}).get("application/json", {}).get("schema", {})
            for name, is_required in _json_fields(schema, schemas):
                yield from _entry(f"{route} {verb}:{name}", is_required and verb == "takes")


def _json_fields(schema, schemas):
    schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    for inner in filter(None, [*schema.get("anyOf", []), schema.get("items")]):
        yield from _json_fields(inner, schemas)
    for name, inner in schema.get("properties", {}).items():
        yield name, name in schema.get("required", [])
        yield from ((f"{name}.{below}", needed) for below, needed in _json_fields(inner, schemas))


def _entry(line, is_required, annotation=None):
    yield line
    if is_required:
        yield REQUIRED + line
    yield from (f"{line} may be {choice}" for choice in _choices(annotation))


def _choices(annotation):
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [member.value for member in annotation]
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def breaches(promised, present):
    """What a program that was written against `promised` would miss, or would now have to give."""
    promised, present = set(promised), set(present)
    lost = {line for line in promised - present if not line.startswith(REQUIRED)}
    demanded = {line for line in present - promised if line.startswith(REQUIRED) and _owner(line) in promised}
    return sorted(lost | demanded)


def _owner(demand):
    """The command, table, route or function. A key at the top belongs to the file, as `crawl` does."""
    line = demand.removeprefix(REQUIRED)
    if line.startswith("setting "):
        return line.rpartition(".")[0] or "setting crawl"
    return line.rpartition(" ")[0]
