"""The topic tree, and each topic with its examples and with what it has learned."""

from fastapi import APIRouter, Response

from bingo.errors import InputError
from bingo.files import MAX_BYTES, decode
from bingo.settings import new_topic
from bingo.settings import topics as topic_settings
from bingo.tuning import topic_examples
from bingo.tuning.imports import parse_topics
from bingo.tuning.overview import overview
from bingo.tuning.report import latest_report
from bingo.tuning.tree import move_topic, remove_topic
from bingo.web.admin.access import MAX_FILES
from bingo.web.admin.context import CurrentAdmin

_LIMITS = {"most_files": MAX_FILES, "max_bytes": MAX_BYTES}

router = APIRouter(prefix="/admin")


@router.get("/topics")
def tree(admin: CurrentAdmin) -> Response:
    return admin.page("topics", topics=overview(admin.project), **_LIMITS)


@router.post("/topics/add")
def add(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(tree):
        form = admin.form
        path = topic_examples.add(
            admin.project, form["path"], form["urls"], form.uploads, rules=form["rules"].split()
        )
    return admin.done(f"Saved {path}.", "/admin/topics")


@router.post("/topics/import")
def import_(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(tree):
        if len(admin.form.uploads) != 1:
            raise InputError("Choose one file of bookmarks or CSV.")
        (file,) = admin.form.uploads
        parsed = parse_topics(file.name, decode(file.data)[1], admin.form["under"])
        found = parsed.spelled_like(admin.project.tree.topics)
        new = [new_topic(path=path, examples=examples) for path, examples in found.topics.items()]
        topic_settings.add(admin.project.folder, new)
    count = sum(len(topic.examples) for topic in new)
    notices = [f"Imported. Topics: {len(new)}; examples: {count}.", *found.remarks]
    return admin.done(" ".join(notices), "/admin/topics")


@router.get("/topic")
def show(admin: CurrentAdmin) -> Response:
    project, topic = admin.project, admin.topic
    given = topic_examples.given(project, topic)
    return admin.page(
        "topic",
        topic=topic,
        given=given,
        removable=list(map(project.settings.url_secrets.redact, given.examples)),
        examples=topic_examples.listed(project, topic),
        report=latest_report(project, topic),
        **_LIMITS,
    )


@router.post("/topic/examples/add")
def add_examples(admin: CurrentAdmin) -> Response:
    form = admin.form
    with admin.show_errors_on(show):
        if not (form["urls"] or form.uploads):
            raise InputError("Give a URL, or choose a file.")
        topic_examples.add(
            admin.project, admin.topic, form["urls"], form.uploads, positive=not form["counter"]
        )
    notice = "Added. A retraining or the next crawl learns from it."
    return admin.done(notice, "/admin/topic", topic=admin.topic)


@router.post("/topic/examples/drop")
def drop_example(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(show):
        topic_examples.drop(
            admin.project, admin.topic, admin.form["entry"], positive=not admin.form["counter"]
        )
    return admin.done(f"{admin.form['entry']} teaches this topic no more.", "/admin/topic", topic=admin.topic)


@router.post("/topic/describe")
def describe(admin: CurrentAdmin) -> Response:
    typed = admin.form["threshold"]
    with admin.show_errors_on(show):
        try:
            threshold = float(typed) if typed else None
        except ValueError as error:
            raise InputError(f'The threshold is "{typed[:50]}": write a number such as 0.7.') from error
        topic = new_topic(
            path=admin.topic, query=admin.form["query"], urls=admin.form["rules"].split(), threshold=threshold
        )
        topic_settings.describe(admin.project.folder, topic, is_hierarchy=bool(admin.form["hierarchy"]))
    notice = "Saved. It takes effect with a retraining or the next crawl."
    return admin.done(notice, "/admin/topic", topic=topic.path)


@router.post("/topic/move")
def move(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(show):
        path = move_topic(admin.project, admin.topic, admin.form["path"])
    return admin.done(f"Moved to {path}, with its pages and corrections.", "/admin/topic", topic=path)


@router.post("/topic/remove")
def remove(admin: CurrentAdmin) -> Response:
    with admin.show_errors_on(show):
        path = remove_topic(admin.project, admin.topic)
    notice = f"Removed {path}. A retraining or the next crawl files its pages again."
    return admin.done(notice, "/admin/topics")
