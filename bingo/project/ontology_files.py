"""Reading the ontology files that a project's settings name."""

from pathlib import Path

from bingo import files
from bingo.errors import InputError
from bingo.project.project import Project
from ontology import OntologyError, Relation, read_simple

_SKOS = {".ttl": "turtle", ".nt": "turtle", ".rdf": "xml", ".xml": "xml", ".owl": "xml", ".skos": "xml"}


def read_ontology(project: Project, path: Path, data: bytes) -> list[Relation]:
    try:
        if syntax := _SKOS.get(path.suffix.lower()):
            from ontology.skos import read_skos

            return read_skos(data, syntax, project.analyzer.language)
        return read_simple(files.decode(data)[1])
    except OntologyError as error:
        raise InputError(f"In the ontology {path}, {error}") from error
