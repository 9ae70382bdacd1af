"""User-supplied ontologies: a simple list of relations, or OpenThesaurus."""

import re
from collections.abc import Iterator, Sequence

from ontology.relations import OntologyError, Relation, RelationKind, concept, strongest

_LINE = re.compile(r"([^=<>:]+)([=<>:])([^=<>]+)")
_SIGNS = {
    "=": RelationKind.SYNONYM,
    ">": RelationKind.HYPONYM,
    "<": RelationKind.HYPERNYM,
    ":": RelationKind.INSTANCE,
}
_MAX_SYNONYMS = 50
_PARENTHESES = re.compile(r"\([^()]*\)")


def read_simple(text: str) -> list[Relation]:
    """Lines such as "film = movie", "genre > horror, comedy", "slasher < horror" and "city: Trier"."""
    relations: list[Relation] = []
    for number, line in enumerate(text.splitlines(), 1):
        if line := line.strip():
            relations += () if line.startswith("#") else _read_line(line, number)
    if not relations:
        raise OntologyError("there is no relation.")
    return relations


def _read_line(line: str, number: int) -> Iterator[Relation]:
    parts = _LINE.fullmatch(line.partition(" # ")[0])
    others = [name for name in map(concept, re.split("[,;]", parts[3])) if name] if parts else []
    if not (parts and concept(parts[1]) and others) or re.search("[,;]", parts[1]):
        raise OntologyError(
            f'line {number} is not of the form "word = synonyms", "word > narrower words", '
            f'"word < broader words" or "word: instances", with commas between them: {line[:80]}'
        )
    word, kind = concept(parts[1]), _SIGNS[parts[2]]
    if kind is RelationKind.SYNONYM:
        yield from synonyms([word, *others])
    else:
        yield from (Relation.usual(word, kind, other) for other in others)


def synonyms(names: Sequence[str]) -> Iterator[Relation]:
    """Link all pairs of names. In a long list, later names are linked only to the first ones."""
    for index, name in enumerate(names):
        for earlier in names[: min(index, _MAX_SYNONYMS)]:
            yield Relation.usual(earlier, RelationKind.SYNONYM, name)


class Thesaurus:
    """OpenThesaurus's text format: a line for each sense, with semicolons between its words."""

    def __init__(self, text: str) -> None:
        self._senses: dict[str, list[list[str]]] = {}
        for line in text.splitlines():
            if not line.startswith("#"):
                names = [concept(_PARENTHESES.sub("", name)) for name in line.split(";")]
                for name in filter(None, names):
                    self._senses.setdefault(name, []).append(names)

    def relations(self, name: str, context: Sequence[str] = ()) -> list[Relation]:
        """Synonyms in the sense that overlaps the context most. Tied senses all count, with less weight."""
        word = concept(name)
        around = {near for other in map(concept, context) if other != word for near in self._near(other)}
        around.discard(word)
        senses = self._senses.get(word, [])
        overlaps = [len(around.intersection(sense)) for sense in senses]
        best = [sense for sense, overlap in zip(senses, overlaps, strict=True) if overlap == max(overlaps)]
        share = max(len(best), 1) ** -0.25
        others = (other for sense in best for other in sense if other and other != word)
        return strongest(Relation.usual(word, RelationKind.SYNONYM, other, share) for other in others)

    def _near(self, word: str) -> set[str]:
        return {word, *(other for sense in self._senses.get(word, []) for other in sense)}
