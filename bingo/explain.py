"""Why a page is filed where it is, and how the crawl came to it."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bingo.filing import Filer
from bingo.project import Project
from bingo.store import Db, directory, documents, frontier, hosts, links, log
from bingo.store.documents import Stored, Withheld
from bingo.store.frontier import Place, Source, Standing
from bingo.urls import url_key
from classifiers.tree import Filing

_TERMS = 8
_RUNNERS_UP = 3
_LONGEST_TRAIL = 100
_LOG_LINES = 10


@dataclass(frozen=True)
class Decision:
    filings: Sequence[Filing]
    confidences: Mapping[str, float]  # of the likeliest topics, best first
    words: Sequence[str]  # that speak most for the likeliest
    reason: str


@dataclass(frozen=True)
class Step:
    url: str | None
    title: str | None  # None: not fetched
    topic: str | None
    reached: str


@dataclass(frozen=True)
class Trail:
    standing: Standing
    steps: Sequence[Step]  # from a seed to the URL
    document: Stored | None
    put_off: str | None  # why its host is left alone for now


def trail(project: Project, url: str) -> Trail | None:
    """How the crawl came to a URL; None if it knows of no link there."""
    with project.store.transaction() as db:
        standing = frontier.standing(db, url_key(url))
        if standing is None:
            return None
        steps: list[Step] = []
        id_: int | None = standing.place.id
        while id_ is not None and len(steps) < _LONGEST_TRAIL:
            place = frontier.places(db, [id_]).get(id_)
            steps.append(_step(db, id_, place))
            id_ = place.referrer_id if place else None
        landing = standing.place.redirect_id or standing.place.id
        _, put_off = hosts.standing(db, standing.place.host)
        return Trail(
            standing,
            steps[::-1],
            documents.load(db, [landing]).get(landing),
            put_off.reason if put_off else None,
        )


def history(project: Project, url: str) -> list[tuple[log.Line, str | None]]:
    """The latest lines of the log about a URL, each with its referrer."""
    with project.store.transaction() as db:
        return list(deque(log.read(db, url=url), _LOG_LINES))


def _step(db: Db, id_: int, place: Place | None) -> Step:
    listing = next(iter(directory.listings(db, [id_])), None)
    title, topic = (listing.title, listing.topic) if listing else (None, None)
    if place:
        return Step(place.url, title, topic, _reached(db, place))
    reached = "an example file" if listing and listing.source is Source.EXAMPLE else "an answer of a portal"
    return Step(listing.url if listing else None, title, topic, reached)


def _reached(db: Db, place: Place) -> str:
    if place.referrer_id is None:
        return {Source.EXAMPLE: "an example", Source.LINK: "a start page", Source.PORTAL: "a portal"}[
            place.source
        ]
    if (anchor := links.anchor(db, place.referrer_id, place.id)) is not None:
        return f'by the link "{anchor}"' if anchor else "by a link without words"
    referrer = frontier.places(db, [place.referrer_id]).get(place.referrer_id)
    if referrer and referrer.redirect_id:
        return "by a redirect"
    return "by a link that is no longer there" if place.depth else "a folder above that example"


def _why_withheld(project: Project, document: Stored) -> str:
    if document.original_id:
        with project.store.transaction() as db:
            urls = [listing.url for listing in directory.listings(db, [document.original_id])]
        return f"it is a copy of {urls[0] if urls else 'a page that was removed'}"
    return "it is gone" if document.withheld is Withheld.GONE else "it is marked noindex"


def decide(filer: Filer, document: Stored) -> Decision:
    project = filer.project
    (verdict,) = filer.judge([document])
    if document.barrier:
        return Decision([], {}, [], f"it is {document.barrier}")
    if document.withheld:
        return Decision([], {}, [], _why_withheld(project, document))
    ranked = sorted(filer.sought, key=lambda topic: -verdict.confidences[topic])
    likeliest = verdict.filings[0].topic if verdict.filings else ranked[0]
    spelled = project.analyzer.spellings(f"{document.title}\n{document.text}")
    terms = filer.model.telling_terms(likeliest, _TERMS, project.bag(document.title, document.text))
    confidence, threshold = verdict.confidences[likeliest], filer.thresholds[likeliest]
    if said := filer.said_of(document.id):
        roles = (f"{'an example' if one.positive else 'a counterexample'} of {one.topic}" for one in said)
        reason = f"it is {' and '.join(roles)}"
    elif verdict.filings:
        reason = f"its confidence of {confidence:.2f} reaches the threshold of {threshold:.2f}"
    elif confidence >= threshold:
        reason = f"{likeliest} would take it, but filing from the top down does not end there"
    else:
        reason = f"nearest is {likeliest}, where {confidence:.2f} misses the threshold of {threshold:.2f}"
    confidences = {topic: round(verdict.confidences[topic], 3) for topic in ranked[: _RUNNERS_UP + 1]}
    return Decision(verdict.filings, confidences, [spelled.get(term, term) for term in terms], reason)
