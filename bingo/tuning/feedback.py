"""Acting on readers' feedback, once an administrator accepts it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bingo.errors import InputError
from bingo.model.urls import is_web
from bingo.project import Project
from bingo.settings import edit, lists, new_topic
from bingo.store.content import directory
from bingo.store.content.directory import Listing
from bingo.store.search import index
from bingo.store.site import feedback
from bingo.store.site.feedback import FeedbackItem, FeedbackKind, FeedbackState, StoredFeedback
from bingo.tuning import corrections, topic_examples

SHOWN = 50


@dataclass(frozen=True)
class OpenFeedback:
    item: FeedbackItem
    document: Listing | None  # None also if it has been removed since


def waiting(project: Project) -> int:
    with project.store.transaction() as db:
        return feedback.count_open(db)


def oldest(project: Project) -> list[OpenFeedback]:
    with project.store.transaction() as db:
        items = feedback.list_open(db, SHOWN)
        ids = {item.remark.document_id for item in items if item.remark.document_id is not None}
        found: dict[int | None, Listing] = {each.id: each for each in directory.listings(db, ids)}
    return [OpenFeedback(item, found.get(item.remark.document_id)) for item in items]


def accept(project: Project, id_: int, topic: str) -> str:
    """Returns what was done. `topic` is the administrator's choice, whatever the reader proposed."""
    with project.store.transaction() as db:
        item = feedback.load(db, id_)
    if item is None or item.state is not FeedbackState.OPEN:
        raise InputError("This has been dealt with already.")
    done = _carry_out(project, item.remark, topic)
    with project.store.transaction() as db:
        feedback.settle(db, [id_], FeedbackState.ACCEPTED)
    return done


def dismiss(project: Project, ids: Sequence[int]) -> None:
    """Feedback that someone else has accepted meanwhile stays accepted."""
    with project.store.transaction() as db:
        items = filter(None, (feedback.load(db, id_) for id_ in ids[:SHOWN]))
        still_open = [item.id for item in items if item.state is FeedbackState.OPEN]
        feedback.settle(db, still_open, FeedbackState.DISMISSED)


def _carry_out(project: Project, remark: StoredFeedback, topic: str) -> str:
    match remark.kind:
        case FeedbackKind.WRONG_TOPIC:
            return _refile(project, remark, topic)
        case FeedbackKind.SOURCE:
            return _add_source(project, remark.url or "", topic)
        case FeedbackKind.TOPIC:
            return _add_topic(project, topic)
        case FeedbackKind.USEFUL | FeedbackKind.USELESS:
            if not project.store.retry_transaction(lambda db: index.indexed(db, [remark.document_id or 0])):
                raise InputError(
                    "This page is no longer in the directory, so a rating cannot count. Dismiss it."
                )
            return "The rating now counts in the ranking."


def _add_topic(project: Project, typed: str) -> str:
    if (path := new_topic(path=typed).path) in project.tree.topics:
        raise InputError(f'There is a topic "{path}" already.')
    return f"Added {topic_examples.add(project, path, '', [])}. Crawls leave it out until it has examples."


def _refile(project: Project, remark: StoredFeedback, topic: str) -> str:
    id_ = remark.document_id or 0
    if topic:
        corrections.move_page(project, id_, path := project.topic(topic))
        return f"The page is filed under {path}. A retraining carries the lesson to other pages."
    corrections.reject_page(project, id_, wrong := remark.topic and project.topic(remark.topic))
    return f"The page is out of {wrong or 'the directory'}. A retraining carries the lesson to other pages."


def _add_source(project: Project, url: str, topic: str) -> str:
    if reason := is_web(url) and project.settings.crawl.refusal(url):
        raise InputError(f"No crawl would fetch it: {reason}.")
    if topic:
        return f"It is an example of {topic_examples.add(project, project.topic(topic), url, [])}."
    with edit(project.folder) as document:
        lists.extend(document["crawl"], "start", [url])
    return "The next crawl starts there too."
