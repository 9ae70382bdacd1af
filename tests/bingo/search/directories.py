"""Directories that are filled through the store, without a crawl."""

from sqlalchemy import update

from bingo.extract import read
from bingo.model.document import DocumentKind, StoredDocument
from bingo.model.frontier_entry import FrontierEntry, Source
from bingo.model.urls import url_key
from bingo.portals import registry
from bingo.portals.offers import offers
from bingo.project import Project
from bingo.search import Query, search
from bingo.store.content import directory, documents, topics
from bingo.store.content.directory import FilingRow
from bingo.store.crawl import frontier, links
from bingo.store.portals import portal_records
from bingo.store.tables import core
from classifiers.citation import Citation
from tests.projects import configure

TOPICS = ["Trade/Baker", "Trade/Smith", "Step/Work", "Step/Billing"]


def page(title, text="", url=None, source=Source.LINK, **more):
    url = url or f"http://example.org/{title.replace(' ', '-')}"
    return StoredDocument(url_key(url), url, title, text, source, **more)


class SampleDirectory:
    def __init__(self, folder, database="sqlite:///bingo.db", portals=None, **top):
        top |= {"database": database, "hierarchies": ["Step"]}
        self.project = Project(
            configure(folder, [], {topic: [] for topic in TOPICS}, top=top, portals=portals)
        )
        self.transaction = self.project.store.transaction
        with self.transaction() as db:
            topics.keep_only(db, self.project.tree.topics)
            self.ids = topics.ids(db)

    def filing(self, document, topic, confidence=0.8):
        return FilingRow(
            document.id, self.ids["Step"] * topic.startswith("Step"), self.ids[topic], confidence
        )

    def put(self, *batch, under=("Trade/Baker",), confidence=0.8, **dates):
        """Store, file and index documents. Returns the first."""
        ids = [each.id for each in batch]
        with self.transaction() as db:
            documents.save(db, batch, None)
            directory.refile(db, ids, [self.filing(d, topic, confidence) for d in batch for topic in under])
            self.project.indexer.add(db, batch)
            if dates:
                db.execute(update(core.documents).where(core.documents.c.id.in_(ids)).values(dates))
        return batch[0]

    def link(self, source, url, redirect=None):
        with self.transaction() as db:
            frontier.save_outcomes(
                db, [FrontierEntry(url, Source.LINK, 1, redirect_id=redirect and redirect.id)]
            )
            links.add(db, [Citation(source.id, url_key(url), "anchor", "", url)])

    def record(self, title, url, values=None, **fields):
        form = b'<title>Library</title><form action="/search"><input name="q"><button>Search</button></form>'
        [portal] = registry.register(self.project, offers(read("http://127.0.0.1:1/", form, "text/html")))
        text = "\n".join(fields.values())
        stored = self.put(
            StoredDocument(
                url_key(f"record {title}"),
                url,
                title,
                text,
                Source.PORTAL,
                DocumentKind.RECORD,
                values=values or fields,
            )
        )
        with self.transaction() as db:
            portal_records.save(
                db,
                [
                    portal_records.RecordRow(
                        stored.id, portal.id, 0, {"title": title} | fields, (), url_key(url)
                    )
                ],
            )
        self.link(stored, url)
        return stored

    def ranked(self, words="", **more):
        return [hit.document.title for hit in search(self.project, Query(words, **more), 5000).hits]

    def found(self, words="", **more):
        return sorted(self.ranked(words, **more))
