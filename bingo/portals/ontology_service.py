"""An ontology as a Web Service: what `bingo serve` offers, and what another project calls."""

from collections.abc import Iterator, Mapping, Sequence

from bingo.fetch import Fetcher
from bingo.fetch.errors import raise_for_status
from bingo.model.http import Request, RequestKind
from ontology import Ontology, Relation, RelationKind, concept
from portal_wrapping import soap
from portal_wrapping.service import ServiceError
from portal_wrapping.wsdl import Interface, Part, read_address

MAX_WORDS = 200
_MAX_CONTEXT = 60
_SEPARATOR = ";"

INTERFACE = Interface(
    "ontology",
    "related",
    (
        Part("word", repeated=True, note=f"A word or a phrase; up to {MAX_WORDS} of them."),
        Part("context", note=f'Words that choose the senses, with "{_SEPARATOR}" between them.'),
    ),
    Part(
        "relation",
        parts=(
            Part("word"),
            Part("kind", options=tuple(RelationKind)),
            Part("other"),
            Part("weight", "double"),
        ),
        repeated=True,
    ),
    "The synonyms, hypernyms, hyponyms and instances of words, each with a similarity of up to 1.",
)


def answer(ontology: Ontology, request: bytes) -> bytes:
    arguments = soap.read_request(INTERFACE, request)
    words = [value for name, value in arguments if name == "word"]
    if not 0 < len(words) <= MAX_WORDS:
        raise ServiceError(f"Give from 1 to {MAX_WORDS} words.")
    context = dict(arguments).get("context", "").split(_SEPARATOR)[:_MAX_CONTEXT]
    found = (relation for word in words for relation in ontology.relations(word, context))
    rows = ({"word": r.word, "kind": r.kind, "other": r.other, "weight": str(r.weight)} for r in found)
    return soap.write_response(INTERFACE, (row.items() for row in rows))


class OntologyClient:
    def __init__(self, fetcher: Fetcher, wsdl: str) -> None:
        self.wsdl = wsdl
        self._fetcher = fetcher
        self._address = ""

    async def relations(self, words: Mapping[str, Sequence[str]]) -> list[Relation]:
        """Words of the same context share a call."""
        if not self._address:
            reply = await self._fetcher.fetch(Request(self.wsdl, RequestKind.PORTALS))
            raise_for_status(reply)
            self._address = read_address(reply.body, INTERFACE)
        found = []
        for body in _requests(words):
            headers = {"Content-Type": soap.MEDIA_TYPE, "SOAPAction": f'"{INTERFACE.operation}"'}
            request = Request(self._address, RequestKind.PORTALS, "POST", body, headers)
            reply = await self._fetcher.fetch(request)
            found += [_relation(row) for row in soap.read_response(INTERFACE, reply.body)]
        return found


def _requests(words: Mapping[str, Sequence[str]]) -> Iterator[bytes]:
    groups: dict[str, list[str]] = {}
    for word, context in words.items():
        groups.setdefault(_SEPARATOR.join(map(concept, context)), []).append(word)
    for joined, group in groups.items():
        arguments = [("word", word) for word in group[:MAX_WORDS]]
        yield soap.write_request(INTERFACE, [*arguments, ("context", joined)])


def _relation(row: Mapping[str, str]) -> Relation:
    try:
        relation = Relation(
            concept(row["word"]), RelationKind(row["kind"]), concept(row["other"]), float(row["weight"])
        )
    except (KeyError, ValueError) as error:
        raise ServiceError(f"it gave a malformed relation ({error})") from error
    if not 0 < relation.weight <= 1:
        raise ServiceError(f"it gave the weight {relation.weight}, which is not between 0 and 1")
    return relation
