"""A document as a hit: the passage that answers, the section that it is in, and the words that it lacks."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

from bingo.model.records import prose
from bingo.model.urls import is_web
from bingo.project import Project
from bingo.search.lexicon import analyzer_of, indexed_language
from bingo.search.matching import Matcher, matcher_of
from bingo.search.readings import Reading
from bingo.search.snippets import best_position, highlights, snippet
from bingo.search.statistics import term_statistics
from bingo.store import Db
from bingo.store.search import details, index
from bingo.store.search.details import Document
from bingo.store.search.fulltext import Words
from classifiers.letters import is_unspaced

MAX_HEADING = 100


@dataclass(frozen=True)
class Hit:
    document: Document
    snippet: str
    highlights: Sequence[tuple[int, int]]  # where the search words are in the snippet, as slices
    score: float
    missing: Sequence[str] = ()  # the search words that it lacks
    section: str | None = None  # the heading above the snippet
    section_url: str | None = None


def load(project: Project, db: Db, readings: Sequence[Reading], scores: Mapping[int, float]) -> list[Hit]:
    by_language = {reading.language: reading for reading in readings}
    may_lack = any(clause.typed and not clause.is_strict for each in readings for clause in each.clauses)
    tokens = index.tokens(db, scores, whole=True) if may_lack else {}

    @cache
    def matcher(language: str) -> Matcher:
        known = term_statistics(project.store, db) if readings else None
        return matcher_of(
            by_language.get(language, Reading(language, [])), analyzer_of(project, language), known
        )

    def as_hit(document: Document) -> Hit:
        language = indexed_language(project, document)
        reading = by_language.get(language, readings[0] if readings else None)
        missing = _missing(reading, tokens[document.id]) if reading and document.id in tokens else []
        return hit(document, matcher(language), scores[document.id], missing)

    return list(map(as_hit, details.load(db, scores)))


def hit(document: Document, matcher: Matcher, score: float, missing: Sequence[str] = ()) -> Hit:
    own = "\n".join(prose(document.fields).values()) if document.kind == "record" else ""
    text = own or document._whole_text.removeprefix(f"{document.title}\n")
    removed = len(document._whole_text) - len(text)
    sections = [] if own else [one for one in document._sections if one.start >= removed]
    starts = [one.start - removed for one in sections]
    position = best_position(text, matcher, starts, document.title)
    passage, heading, url = snippet(text, position, document._max_snippet), None, None
    if (
        matcher.weights
        and (after := bisect_right(starts, position))
        and document.url
        and is_web(document.url)
    ):
        url = f"{document.url.partition('#')[0]}#{quote(sections[after - 1].anchor, safe='/:()')}"
        line = text[starts[after - 1] :][: MAX_HEADING + 1].partition("\n")[0]
        if document._max_snippet is None:
            heading = line if len(line) <= MAX_HEADING else f"{line[:MAX_HEADING].rpartition(' ')[0]} …"
    return Hit(document, passage, highlights(passage, matcher), score, tuple(missing), heading, url)


def _missing(reading: Reading, tokens: str) -> list[str]:
    has = {
        each.typed: Words([each.alternatives], (), reading.language).admit(tokens) for each in reading.clauses
    }
    present = set("".join(typed for typed in has if has[typed]))
    lacking = [typed for typed in has if typed and not has[typed]]
    return [
        *(typed for typed in lacking if not is_unspaced(typed)),
        *_unspaced(filter(is_unspaced, lacking), present),
    ]


def _unspaced(pairs: Iterable[str], present: set[str]) -> list[str]:
    """Pairs of characters overlap, and some span two words that the document has."""
    runs: list[str] = []
    for pair in (pair for pair in pairs if not present.issuperset(pair)):
        if runs and runs[-1].endswith(pair[0]):
            runs[-1] += pair[1:]
        else:
            runs.append(pair)
    return [run.strip("".join(present)) for run in runs]
