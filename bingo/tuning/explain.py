"""Why a page is filed where it is, and how the crawl came to it."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bingo.learning.classifier import TopicClassifier
from bingo.model.document import StoredDocument, Withheld
from bingo.model.frontier_entry import FrontierEntry, Source, UrlState
from bingo.model.urls import is_web, url_key
from bingo.project import Project
from bingo.store import Db
from bingo.store.content import directory, documents, privacy
from bingo.store.crawl import frontier, hosts, links, log
from bingo.store.crawl.frontier import UrlHistory
from classifiers.languages import NAMES
from classifiers.tree import Filing, within

_TERMS = 8
_RUNNERS_UP = 3
_LONGEST_TRAIL = 100
_LOG_LINES = 10
_UNKNOWN = "unknown"
_SEEDS = {Source.EXAMPLE: "an example", Source.LINK: "a start page", Source.PORTAL: "a portal"}
_WITHHELD: dict[Withheld | None, str] = {
    Withheld.GONE: "it is gone, or no longer open to us",
    Withheld.EXPIRED: "its unavailable_after has passed",
    Withheld.EXCLUDED: "it fits crawl.exclude",
}


@dataclass(frozen=True)
class Decision:
    filings: Sequence[Filing]
    confidences: Mapping[str, float]  # of the likeliest topics, best first
    words: Sequence[str]  # that count most for the likeliest topic
    reason: str


@dataclass(frozen=True)
class Step:
    url: str | None
    title: str | None  # None: not fetched
    topic: str | None
    reached: str


@dataclass(frozen=True)
class Trail:
    state: str
    reason: str
    steps: Sequence[Step] = ()  # from a seed to the address
    document: StoredDocument | None = None


def trail(project: Project, address: str) -> Trail:
    """How the crawl came to a URL or an example file, and what became of it."""
    with project.store.transaction() as db:
        return _of_url(db, address) if is_web(address) else _of_file(db, url_key(address))


def history(project: Project, url: str) -> list[tuple[log.LogLine, str | None]]:
    """The latest lines of the log about a URL, each with its referrer."""
    with project.store.transaction() as db:
        return list(deque(log.read(db, url=url), _LOG_LINES))


def _of_file(db: Db, id_: int) -> Trail:
    if document := documents.load(db, [id_]).get(id_):
        return Trail(UrlState.FETCHED, "It was read from the file.", [_step(db, id_, None)], document)
    return Trail(_UNKNOWN, "No run has read this file as an example.")


def _of_url(db: Db, url: str) -> Trail:
    known = frontier.history(db, url_key(url))
    if known is None:
        return Trail(_UNKNOWN, "No page that was fetched links to it, or only with nofollow.")
    entry = known.entry
    target = entry.redirect_id or entry.id
    _, suspension = hosts.availability(db, entry.host)
    reason = _describe_state(known) + (f" Its host is put off: {suspension.reason}." if suspension else "")
    return Trail(entry.state, reason, _steps(db, entry.id), documents.load(db, [target]).get(target))


def _describe_state(known: UrlHistory) -> str:
    entry = known.entry
    return {
        UrlState.QUEUED: f"It waits in the frontier with a priority of {known.priority:.3f},"
        f" at depth {entry.depth} and behind {entry.tunnel} off-topic pages in a row.",
        UrlState.FETCHED: f"It was fetched on {known.visited_at or known.found_at:%Y-%m-%d at %H:%M} UTC.",
        UrlState.WATCHED: "It is a sitemap or a feed, and waits among the revisits.",
        UrlState.REDIRECTED: f"It was requested, and {entry.outcome}.",
        UrlState.POSTPONED: f"It was not fetched: {entry.outcome}. Later runs try it again.",
    }.get(entry.state, f"It was not fetched: {entry.outcome}.")


def _steps(db: Db, id_: int | None) -> list[Step]:
    steps: list[Step] = []
    while id_ is not None and len(steps) < _LONGEST_TRAIL:
        entry = frontier.load(db, [id_]).get(id_)
        steps.append(_step(db, id_, entry))
        id_ = entry.referrer_id if entry else None
    return steps[::-1]


def _step(db: Db, id_: int, entry: FrontierEntry | None) -> Step:
    listing = next(iter(directory.listings(db, [id_])), None)
    title, topic = (listing.title, listing.topic) if listing else (None, None)
    if entry:
        return Step(entry.url, title, topic, _reached(db, entry))
    reached = "an example file" if listing and listing.source is Source.EXAMPLE else "an answer of a portal"
    return Step(listing.url if listing else None, title, topic, reached)


def _reached(db: Db, entry: FrontierEntry) -> str:
    if entry.referrer_id is None:
        return _SEEDS[entry.source]
    if (anchor := links.anchor(db, entry.referrer_id, entry.id)) is not None:
        return f'by the link "{anchor}"' if anchor else "by a link without words"
    referrer = frontier.load(db, [entry.referrer_id]).get(entry.referrer_id)
    if referrer and referrer.redirect_id:
        return "by a redirect"
    return "by a link that is no longer there" if entry.depth else "a folder above that example"


def why_withheld(db: Db, document: StoredDocument) -> str:
    if document.original_id:
        urls = [listing.url for listing in directory.listings(db, [document.original_id])]
        return f"it is a copy of {urls[0] if urls else 'a page that was removed'}"
    return _WITHHELD.get(document.withheld, "it is marked noindex")


def why_private(scope: str) -> str:
    if scope == privacy.FILES:
        return "example files are private unless site.publish_files = true"
    return f"what took credentials of {scope} is private unless its [[host]] table has publish = true"


def decide(classifier: TopicClassifier, document: StoredDocument) -> Decision:
    project = classifier.project
    (verdict,) = classifier.classify([document])
    if document.barrier:
        return Decision([], {}, [], f"it is {document.barrier}")
    if document.withheld:
        return Decision([], {}, [], project.store.retry_transaction(lambda db: why_withheld(db, document)))
    if document.id in classifier.rejected:
        return Decision([], {}, [], "an administrator rejected it, as a counterexample of every topic")
    ranked = sorted(classifier.target_topics, key=lambda topic: -verdict.confidences[topic])
    likeliest = verdict.filings[0].topic if verdict.filings else ranked[0]
    rules = [
        rule
        for rule in classifier.rules.deciding(document.url, project.tree)
        if within(likeliest, rule.topic)
    ]
    confidence, threshold = verdict.confidences[likeliest], classifier.thresholds[likeliest]
    if labels := classifier.labels_of(document.id):
        roles = (f"{'an example' if one.positive else 'a counterexample'} of {one.topic}" for one in labels)
        reason = f"it is {' and '.join(roles)}"
    elif rules and likeliest == rules[0].topic:
        reason = f'it fits the rule "{rules[0].pattern}" of {likeliest}'
    elif verdict.filings:
        reason = f"its confidence of {confidence:.2f} reaches the threshold of {threshold:.2f}"
        reason += "".join(f', and it fits the rule "{rule.pattern}" of {rule.topic}' for rule in rules)
    elif likeliest in classifier.bounds and not rules:
        reason = f"it fits no rule in the urls of {' or '.join(classifier.bounds[likeliest])}"
    elif confidence >= threshold:
        reason = f"{likeliest} would take it, but filing from the top down does not end there"
    else:
        reason = f"nearest is {likeliest}, where {confidence:.2f} misses the threshold of {threshold:.2f}"
        reason += _language_note(classifier, likeliest, document.language)
    scope = document.private_scope if verdict.filings else None
    if scope and project.store.retry_transaction(lambda db: privacy.hidden(db, [document.id])):
        reason += f". Readers do not see it: {why_private(scope)}"
    confidences = {topic: round(verdict.confidences[topic], 3) for topic in ranked[: _RUNNERS_UP + 1]}
    return Decision(verdict.filings, confidences, _telling_words(classifier, likeliest, document), reason)


def _telling_words(classifier: TopicClassifier, topic: str, document: StoredDocument) -> list[str]:
    if topic not in classifier.learned_topics:
        return []
    project, language = classifier.project, classifier.model.judge(topic, document.language)
    spelled = project.spellings([document], language)
    terms = classifier.model.models[language].top_terms(topic, _TERMS, project.bag(document, language))
    return [spelled.get(term, term) for term in terms]


def _language_note(classifier: TopicClassifier, topic: str, language: str | None) -> str:
    taught = classifier.model.languages.get(topic)
    if language is None or not taught or language in taught or classifier.model.uses_embeddings:
        return ""
    own, others = NAMES[language], " and ".join(NAMES[code] for code in taught)
    return f". Its language is {own}, and {topic} has been taught only in {others}: give it examples in {own}"
