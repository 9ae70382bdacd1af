"""Finding copies and near-copies of pages. Of each group, only one is filed."""

from collections.abc import Sequence
from dataclasses import replace

from bingo.model.document import StoredDocument, Withheld
from bingo.model.frontier_entry import Source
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
