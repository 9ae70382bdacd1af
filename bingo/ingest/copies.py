"""Finding copies and near-copies of pages. Of each group, only one is filed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bingo.ingest import listings
from bingo.model.document import Link, StoredDocument, Withheld
from bingo.model.frontier_entry import Source
from bingo.model.urls import key, url_key
from bingo.project.publishing import withdraw
from bingo.store import Db
from bingo.store.content import documents, fingerprints
from classifiers import shingles
from classifiers.terms import words

_MIN_SHINGLES = 12  # shorter texts are alike by chance
_OWN_WORDS = 2
_ALIKE = 0.8
_ALIKE_IF_CANONICAL = 0.5  # some sites name their home page as every page's canonical URL


def mark(db: Db, batch: Sequence[StoredDocument], *, may_replace: bool = True) -> list[StoredDocument]:
    """The batch, with its copies marked. The first of a group is its original, unless it names another.

    Only a batch that is filed at once `may_replace` an original, or the directory would have neither.
    """
    hashes = {page.id: shingles.shingles(page.text) for page in batch if not (page.barrier or page.withheld)}
    prints = {id_: shingles.fingerprints(own) for id_, own in hashes.items() if len(own) >= _MIN_SHINGLES}
    owners = fingerprints.owners(db, {one for own in prints.values() for one in own})
    named = {page.canonical_id for page in batch if page.canonical_id}
    pages = documents.load(db, named.union(owners.values())) | {page.id: page for page in batch}
    claimed: dict[int, int] = {}
    for page in (page for page in batch if page.id in prints):
        suspects = [page.canonical_id, *(claimed.get(one) or owners.get(one) for one in prints[page.id])]
        others = (pages[id_] for id_ in dict.fromkeys(suspects) if id_ in pages and id_ != page.id)
        twin = next((other for other in others if _is_twin(page, hashes[page.id], other)), None)
        if twin and may_replace and twin.canonical_id == page.id and twin.source is not Source.EXAMPLE:
            withdraw(db, twin.id, Withheld.COPY, page.id)
            pages[twin.id] = _copy(twin, page)
            claimed |= dict.fromkeys(prints[page.id], page.id)
        elif twin and page.source is not Source.EXAMPLE:
            pages[page.id] = _copy(page, twin)
        else:
            claimed |= {one: page.id for one in prints[page.id] if one not in owners and one not in claimed}
    fingerprints.save(db, claimed)
    return [pages[page.id] for page in batch]


def mark_variants(
    db: Db, batch: Sequence[StoredDocument], links: Mapping[int, Sequence[Link]], *, may_replace: bool = True
) -> list[StoredDocument]:
    """The batch, with a list's other orders and further pages as copies of its plain or first page."""
    usable = [page for page in batch if page.url and not (page.barrier or page.withheld)]
    plain = {page.id: listings.plain_url(page, links[page.id]) for page in usable}
    prints = {id_: key(f"list:{url}") for id_, url in plain.items()}
    variants = [page for page in usable if plain[page.id] != page.url]
    owners, claimed = fingerprints.owners(db, set(prints.values())), dict[int, int]()
    pages = documents.load(db, {*owners.values(), *(url_key(plain[page.id]) for page in variants)})
    pages |= {page.id: page for page in batch}
    for page in usable:
        suspects = (url_key(plain[page.id]), claimed.get(prints[page.id]) or owners.get(prints[page.id]))
        others = (pages[id_] for id_ in suspects if id_ in pages and id_ != page.id)
        other = next((other for other in others if _is_same_list(page, other)), None)
        if plain[page.id] == page.url:
            if other and may_replace and other.source is not Source.EXAMPLE:
                withdraw(db, other.id, Withheld.COPY, page.id)
                pages[other.id] = _copy(other, page)
        elif other and page.source is not Source.EXAMPLE:
            pages[page.id] = _copy(page, other)
        elif not other:
            claimed[prints[page.id]] = page.id
    fingerprints.save(db, claimed)
    return [pages[page.id] for page in batch]


def _is_same_list(page: StoredDocument, other: StoredDocument) -> bool:
    is_usable = not (other.withheld or other.barrier) and other.private_scope == page.private_scope
    return is_usable and listings.have_one_title(page, other)


def _copy(page: StoredDocument, original: StoredDocument) -> StoredDocument:
    return replace(page, withheld=Withheld.COPY, original_id=original.id)


def _is_twin(page: StoredDocument, hashes: shingles.Shingles, other: StoredDocument) -> bool:
    """The items of a catalogue are alike too, but differ in their titles, or each has words of its own."""
    if other.withheld or other.barrier or other.private_scope != page.private_scope:
        return False
    if page.text == other.text:
        return True
    if min(len(page.text), len(other.text)) < _ALIKE_IF_CANONICAL * max(len(page.text), len(other.text)):
        return False  # shingles see only the beginning
    if page.canonical_id == other.id or other.canonical_id == page.id:
        return shingles.resemblance(hashes, shingles.shingles(other.text)) >= _ALIKE_IF_CANONICAL
    shorter, longer = sorted((set(words(page.title)), set(words(other.title))), key=len)
    if not (shorter <= longer and shingles.resemblance(hashes, shingles.shingles(other.text)) >= _ALIKE):
        return False
    one, two = ({word for word in words(each.text) if word.isalpha()} for each in (page, other))
    return min(len(one - two), len(two - one)) < _OWN_WORDS
