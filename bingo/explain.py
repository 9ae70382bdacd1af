"""Why a page is filed where it is, and how the crawl came to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bingo.filing import Filer
from bingo.store.documents import Stored
from classifiers.tree import Filing

_TERMS = 8
_RUNNERS_UP = 3


@dataclass(frozen=True)
class Decision:
    filings: Sequence[Filing]
    confidences: Mapping[str, float]  # of the likeliest topics, best first
    words: Sequence[str]  # that speak most for the likeliest
    reason: str


def decide(filer: Filer, document: Stored) -> Decision:
    project = filer.project
    (verdict,) = filer.judge([document])
    if document.barrier:
        return Decision([], {}, [], f"it is {document.barrier}")
    ranked = sorted(verdict.confidences, key=lambda topic: -verdict.confidences[topic])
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
