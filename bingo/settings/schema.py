"""The schema of `bingo.toml`."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import entry_points
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bingo.errors import InputError
from bingo.model.redaction import UrlSecrets
from bingo.model.urls import fits, host_of, host_patterns, is_web, normalize, route_of
from bingo.settings.hosts import HostSettings
from bingo.settings.rules import Rule, UrlRules
from bingo.settings.site import SiteSettings
from bingo.settings.table import AnyCase, Language, Table
from classifiers.tree import TopicTree, lineage

LONGEST_PATH = 500
_LONGEST_SECONDS = 100 * 365 * 86400.0
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def topic_path(text: str) -> str:
    names = [" ".join(name.split()) for name in unicodedata.normalize("NFC", text).strip(" /").split("/")]
    if not all(names) or not all(map(str.isprintable, names)) or len(text) > LONGEST_PATH:
        raise ValueError(
            f'write names with "/" between them, as in "Science/Birds" ({LONGEST_PATH} letters at most)'
        )
    return "/".join(names)


def seconds(duration: str) -> float:
    amount = r"(\d+(?:\.\d+)?) ?([dhms]) ?"
    if not re.fullmatch(f"(?:{amount})+", duration):
        raise ValueError('write a duration with its unit, such as "90s", "45m" or "2h"')
    total = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(amount, duration))
    return min(total, _LONGEST_SECONDS)


def typed_seconds(what: str, duration: str) -> float:
    """Parse a duration from an option or a form. The error message calls it `what`."""
    try:
        return seconds(duration)
    except ValueError as error:
        raise InputError(f'{what} is "{duration}": {error}.') from error


def _duration(text: str) -> str:
    seconds(text)
    return text


def _url(text: str) -> str:
    if url := normalize(text):
        return url
    raise ValueError("write a whole URL that starts with http:// or https://")


def _example(text: str) -> str:
    if not text:
        raise ValueError("write a URL, a file or a folder")
    if re.search(r"[\x00-\x1f]", text):
        raise ValueError("between quotes, a backslash begins an escape. Write paths with / in its place")
    return _url(text) if is_web(text) else text


def _host(text: str) -> str:
    url = normalize(text if is_web(text) else f"http://{text}")
    if not url or not re.fullmatch(r"https?://[\w.:\[\]-]+/", url):
        raise ValueError('write a host such as "example.org" (it covers its subdomains) or "127.0.0.1:8000"')
    return host_of(url) + (":80" if text.endswith(":80") else "")


def _pattern(text: str) -> str:
    """Normalize a pattern like the URLs that it is matched against."""
    if not text.lower().startswith(("http", "*")):
        raise ValueError('write a URL with * for any text, such as "https://example.org/shop/*" or "*.pdf"')
    if "*" not in text:
        return _url(text)
    return re.sub(r"^[\w*]+://[^/]*", lambda site: site[0].lower(), quote(text, safe=string.punctuation))


def _contact(text: str) -> str:
    """It may be empty until something is fetched, so that a new project can be given its topics."""
    if text and not (text.isascii() and text.isprintable() and ("@" in text or is_web(text))):
        raise ValueError('write an address in ASCII where site owners reach you, as "mailto:you@example.org"')
    return text


def _classifier(name: str) -> str:
    known = entry_points(group="bingo.classifiers").names
    if name not in known:
        raise ValueError(f"choose one of the installed classifiers: {', '.join(sorted(known))}")
    return name


_OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Path = Annotated[str, AfterValidator(topic_path)]
_Examples = Annotated[list[Annotated[str, AfterValidator(_example)]], _OneOrMany]
_Patterns = Annotated[list[Annotated[str, AfterValidator(_pattern)]], _OneOrMany]
_Threshold = Annotated[float, Field(gt=0, lt=1)]


class CrawlSettings(Table):
    contact: Annotated[str, AfterValidator(_contact)]
    start: Annotated[list[Annotated[str, AfterValidator(_url)]], _OneOrMany] = []
    allowed_hosts: Annotated[list[Annotated[str, AfterValidator(_host)]], _OneOrMany] = []
    include: _Patterns = []
    exclude: _Patterns = []
    allow_private_addresses: bool = False
    delay: float = Field(1.0, ge=0)
    max_pages: int = Field(10_000, gt=0)
    max_time: Annotated[str, AfterValidator(_duration)] | None = None
    max_tunnel: int | None = Field(None, ge=0)
    max_depth: int | None = Field(None, ge=0)
    max_host_pages: int | None = Field(None, gt=0)
    max_megabytes: float = Field(10.0, gt=0)
    timeout: float = Field(30.0, gt=0)
    strategy: Annotated[Literal["focused", "paper", "breadth-first"], AnyCase] = "focused"
    revisit_after: Annotated[str, AfterValidator(_duration)] = "20h"
    revisit_share: float = Field(0.2, ge=0, le=1)
    warc: str | None = None
    render: Annotated[Literal["auto", "never"], AnyCase] = "auto"

    @cached_property
    def _allowed(self) -> frozenset[str]:
        return frozenset(self.allowed_hosts)

    def host_refusal(self, url: str) -> str | None:
        """Why nothing may be requested from a URL's host, if that is so."""
        if self.allowed_hosts and self._allowed.isdisjoint(host_patterns(url)):
            return "its host is not in crawl.allowed_hosts"
        return None

    def exclusion(self, url: str) -> str | None:
        """The first pattern of `exclude` that a URL fits."""
        page = url.partition("#")[0]
        forms = {page, page + route_of(url)}
        return next((pattern for pattern in self.exclude for form in forms if fits(form, pattern)), None)

    def refusal(self, url: str) -> str | None:
        """Why a URL may not be requested, if that is so."""
        if excluded := self.exclusion(url):
            return f'crawl.exclude has "{excluded}"'
        if self.include and not any(fits(url, pattern) for pattern in self.include):
            return "it fits no pattern of crawl.include"
        return self.host_refusal(url)


class LearningSettings(Table):
    classifier: Annotated[str, AfterValidator(_classifier)] = "svm"
    threshold: _Threshold = 0.5
    links: bool = True
    archetypes: bool = True
    authorities: bool | None = None  # by default, with the paper's strategy or a lone example
    embeddings: str | None = None


class PortalSettings(Table):
    approve: Annotated[Literal["get", "search", "none"], AnyCase] = "get"
    ontologies: Annotated[list[Annotated[str, Field(min_length=1)]], _OneOrMany] = []
    refresh_after: Annotated[str, AfterValidator(_duration)] = "14d"


class TopicSettings(Table):
    path: _Path
    examples: _Examples = []
    counterexamples: _Examples = []
    query: str = ""
    urls: _Patterns = []
    threshold: _Threshold | None = None


class Settings(Table):
    database: str = "sqlite:///bingo.db"
    language: Language = "english"
    hierarchies: Annotated[list[_Path], _OneOrMany] = []
    wordnet: str | None = None
    crawl: CrawlSettings
    learning: LearningSettings = LearningSettings()
    portals: PortalSettings = PortalSettings()
    site: SiteSettings = SiteSettings()
    host: list[HostSettings] = []
    topic: list[TopicSettings] = []

    @property
    def tree(self) -> TopicTree:
        return TopicTree((topic.path for topic in self.topic), self.hierarchies)

    @cached_property
    def rules(self) -> UrlRules:
        return UrlRules(Rule(topic.path, pattern) for topic in self.topic for pattern in topic.urls)

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """A topic without one of its own has its parent's."""
        own = {topic.path: topic.threshold for topic in self.topic}
        return {
            topic: next(filter(None, map(own.get, reversed(lineage(topic)))), self.learning.threshold)
            for topic in self.tree.topics
        }

    @property
    def has_secrets(self) -> bool:
        addresses = [self.database, *(host.proxy for host in self.host)]
        has_login = any(re.search(r"://[^/]*:.*@", address) for address in addresses)
        has_host_secrets = any(host.password or host.headers for host in self.host)
        return has_login or has_host_secrets or bool(self.url_secrets.hosts)

    @property
    def example_entries(self) -> list[str]:
        """The examples and counterexamples of all topics."""
        return [entry for topic in self.topic for entry in (*topic.examples, *topic.counterexamples)]

    @cached_property
    def url_secrets(self) -> UrlSecrets:
        return UrlSecrets([*self.crawl.start, *filter(is_web, self.example_entries)])

    def without_secrets(self) -> dict[str, Any]:
        plain = self.model_dump(exclude={"database", "host"})
        plain["host"] = [host.name for host in self.host]
        lists = (topic[name] for topic in plain["topic"] for name in ("examples", "counterexamples"))
        for urls in (plain["crawl"]["start"], *lists):
            urls[:] = map(self.url_secrets.redact, urls)
        return plain

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """From a run's stored settings. Ontologies that are files in the project's folder are dropped."""
        if stored["host"]:
            raise InputError(
                "The project has [[host]] tables, which the database does not hold. "
                "Give each worker a copy of bingo.toml, and name its folder with `project`."
            )
        portals = stored["portals"] | {"ontologies": list(filter(is_web, stored["portals"]["ontologies"]))}
        return cls.model_validate({**stored, "portals": portals})

    @model_validator(mode="after")
    def _topics_agree(self) -> Self:
        for path, count in Counter(topic.path for topic in self.topic).items():
            if count > 1:
                raise ValueError(f'the topic "{path}" stands {count} times: merge its [[topic]] tables')
        for name, count in Counter(host.name for host in self.host).items():
            if count > 1:
                raise ValueError(f'the host "{name}" stands {count} times: merge its [[host]] tables')
        for name in self.hierarchies:
            if "/" in name or (self.topic and name not in self.tree.topics):
                raise ValueError(f'hierarchies names "{name}", which is not a top-level topic')
        return self
