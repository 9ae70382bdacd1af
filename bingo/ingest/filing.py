"""Filing classified documents in the directory, and indexing them."""

from collections.abc import Iterable, Sequence

from bingo.learning.classifier import TopicClassifier, Verdict
from bingo.model.document import StoredDocument
from bingo.store import Db
from bingo.store.content import directory, documents, rejections
from bingo.store.content.directory import FilingRow
from bingo.store.search import index

_NEGLIGIBLE = 0.01  # a confidence that is not worth storing

Classified = Iterable[tuple[StoredDocument, Verdict]]


def file(
    db: Db,
    classifier: TopicClassifier,
    batch: Sequence[StoredDocument],
    verdicts: Sequence[Verdict],
    *,
    reindex: bool = True,
) -> None:
    """Replace the filings of stored documents. Without `reindex`, those that are indexed keep their terms."""
    ids = [document.id for document in batch]
    # An administrator may have corrected or rejected some of them since the classifier was made.
    late, rejected = classifier.late_corrections(db, ids), rejections.among(db, ids)
    final = []
    for document, verdict in zip(batch, verdicts, strict=True):
        if document.id in late:
            verdict = classifier.verdict(document, verdict.confidences, late[document.id])
        final.append((document, Verdict([], verdict.confidences) if document.id in rejected else verdict))
    directory.refile(db, ids, _rows(classifier, final))
    documents.note_relevance(db, relevance(classifier, final), classifier.version.id)
    filed = {document.id: document for document, verdict in final if verdict.filings}
    kept = set() if reindex else index.indexed(db, filed)
    index.remove(db, set(ids) - set(filed))
    classifier.project.indexer.add(db, (one for one in filed.values() if one.id not in kept))


def relevance(classifier: TopicClassifier, classified: Classified) -> dict[int, dict[int, float]]:
    """Each document's confidences by topic id, as the frontier needs them."""
    ids = classifier.topic_ids
    return {
        document.id: {ids[topic]: round(c, 3) for topic, c in verdict.confidences.items() if c >= _NEGLIGIBLE}
        for document, verdict in classified
    }


def _rows(classifier: TopicClassifier, classified: Classified) -> list[FilingRow]:
    ids, tree = classifier.topic_ids, classifier.project.tree
    return [
        FilingRow(document.id, ids.get(tree.hierarchy(filing.topic), 0), ids[filing.topic], filing.confidence)
        for document, verdict in classified
        for filing in verdict.filings
    ]
