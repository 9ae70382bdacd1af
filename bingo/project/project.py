"""A folder with a `bingo.toml`, and what belongs to it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout

from bingo import settings
from bingo.errors import BusyError, InputError
from bingo.model.document import StoredDocument
from bingo.project.indexing import Indexer
from bingo.project.opening import LOCK, IfMissing, open_store
from bingo.project.publishing import Publisher, applied_exclusions
from bingo.store import Store
from bingo.store.crawl import runs, workers
from classifiers.languages import code_of
from classifiers.terms import Bag, analyzer_for

if TYPE_CHECKING:
    from ontology import WordNet

_CLASSIFIED_CHARACTERS = 30_000
_CACHED_TERMS = 200  # enough for a batch
_CACHED_BAGS = 1500  # enough for the pages of one retraining


class Project:
    def __init__(
        self,
        folder: Path,
        given: settings.Settings | None = None,
        *,
        if_missing: IfMissing = IfMissing.CREATE,
        store: Store | None = None,
    ) -> None:
        """A `store` that is given is used as it is, without applying the settings to it."""
        self.folder = folder.resolve()
        self.settings = given or settings.load(folder)
        self.tree = self.settings.tree
        self.analyzer = analyzer_for(code_of(self.settings.language))
        self._bag = lru_cache(_CACHED_BAGS)(self._new_bag)
        self._terms = lru_cache(_CACHED_TERMS)(lambda text, language: analyzer_for(language).terms(text))
        self._if_missing = if_missing
        self.indexer = Indexer(self.analyzer, self.terms)
        self.publisher = Publisher(self.settings, self.indexer)
        if store:
            self.store = store

    @classmethod
    def for_reading(cls, folder: Path) -> Self:
        """Never creates a database."""
        return cls(folder, if_missing=IfMissing.READ_BLANK)

    @classmethod
    def for_worker(cls, folder: Path) -> Self:
        """A worker's copy of the settings may be outdated, so it is not applied to the directory."""
        given = settings.load(folder)
        return cls(folder, given, store=open_store(folder.resolve(), given, IfMissing.CREATE))

    @classmethod
    def of_database(cls, address: str) -> Self:
        """For a worker on another machine: uses the settings that the latest run stored in the database."""
        store = Store(address, Path(), create=False)
        if not store.is_shared:
            raise InputError(f"A worker without a project's folder needs MySQL, and {store.name} is not.")
        with store.transaction() as db:
            latest, excluded = runs.last(db), applied_exclusions(db)
        if not latest:
            raise InputError(f"{store.name} has no settings yet. Run `bingo crawl` once in the project.")
        stored = latest.settings  # a removal since that run may have added exclusions
        crawl = stored["crawl"] | {"exclude": list(dict.fromkeys([*stored["crawl"]["exclude"], *excluded]))}
        return cls(Path(), settings.Settings.from_stored({**stored, "crawl": crawl}), store=store)

    @cached_property
    def store(self) -> Store:
        return self._prepare(open_store(self.folder, self.settings, self._if_missing))

    def reuse(self, store: Store) -> None:
        """Take over a store that is already open, in place of opening one."""
        self.store = self._prepare(store)

    def _prepare(self, store: Store) -> Store:
        """Apply the publishing settings, expiry dates and analyzer to the directory before it is read."""
        self.publisher.apply_scopes(store)
        store.retry_transaction(self.publisher.apply_expiry)
        self.indexer.rebuild_if_stale(store)
        return store

    @cached_property
    def wordnet(self) -> "WordNet | None":
        """None if it is missing, and in a German project, where English senses would mislead."""
        from ontology import find_wordnet, wordnet_at

        configured = self.path(self.settings.wordnet) if self.settings.wordnet else None
        found = find_wordnet(configured) if self.settings.language == "english" else None
        return wordnet_at(found) if found else None

    def path(self, written: str) -> Path:
        """Resolve a path in the settings, which may have been written on another operating system."""
        return self.folder / os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 - never raises

    def bag(self, document: StoredDocument, language: str | None = None) -> Bag:
        """As it reads in `language`, or else in its own, or else in the project's."""
        language = language or document.language or self.analyzer.language
        return self._bag(document.title, _head(document.text), language)

    def terms(self, text: str, language: str) -> list[str]:
        """Reuses the cached terms of a page that was just classified."""
        head = _head(text)
        return self._terms(head, language) + analyzer_for(language).terms(text[len(head) :])

    def _new_bag(self, title: str, head: str, language: str) -> Bag:
        analyzer = analyzer_for(language)
        return analyzer.bag_of(analyzer.terms(title) + self._terms(head, language))

    def spellings(self, documents: Iterable[StoredDocument], language: str | None = None) -> dict[str, str]:
        """The commonest word behind each term of their bags."""
        texts = defaultdict[str, list[str]](list)
        for one in documents:
            texts[language or one.language or self.analyzer.language] += [one.title, one.text]
        spelled: dict[str, str] = {}
        for code, parts in texts.items():
            spelled |= analyzer_for(code).spellings("\n".join(parts))
        return spelled

    def topic(self, typed: str) -> str:
        """The path of an existing topic."""
        try:
            path = settings.topic_path(typed)
        except ValueError as error:
            raise InputError(f'"{typed}" is not a topic: {error}.') from error
        topics = self.tree.topics
        if path in topics:
            return path
        by_name = [topic for topic in topics if topic.casefold().endswith(f"/{path.casefold()}")]
        hint = f' Give the full path, "{by_name[0]}".' if by_name else settings.suggestion(path, topics)
        raise InputError(f'There is no topic "{path}".{hint}', tip="`bingo topic list` shows them all.")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held while crawling or retraining. The operating system releases it when the process dies."""
        store = self.store
        try:
            held = FileLock(self.folder / LOCK, blocking=False).acquire()
        except Timeout as error:
            raise BusyError.of(f"in {self.folder}") from error
        except OSError as error:
            raise InputError(f"Cannot write in {self.folder}: {error.strerror}.") from error
        with held:
            if store.is_shared and store.retry_transaction(workers.active_run):
                raise BusyError.of(f"on {store.name}")
            yield


def _head(text: str) -> str:
    """The part of a text that is classified, cut between two words."""
    head = text[:_CLASSIFIED_CHARACTERS]
    return text if len(text) == len(head) else head.rpartition(" ")[0] or head
