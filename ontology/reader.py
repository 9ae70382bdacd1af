"""NLTK's WordNet reader, fitted to the nouns of either NLTK's or Debian's copy. Slow to import."""

import io
import warnings
from pathlib import Path
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader

# Debian's copy has no "lexnames". The reader only needs an entry for each of the 45 lexicographer files.
_LEXNAMES = "".join(f"{number} file{number} 0\n" for number in range(45))
_PEOPLE = "file18"


class NounReader(WordNetCorpusReader):  # type: ignore[misc]
    def __init__(self, path: Path) -> None:
        path = path.resolve()
        archive = path.suffix == ".zip"
        nltk.data.path.append(str(path.parent if archive else path))  # NLTK opens nothing outside its path
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            super().__init__(f"{path}/wordnet/" if archive else str(path), None)

    def open(self, file: str) -> Any:
        if file == "data.noun":
            return super().open(file)
        if file in ("index.noun", "noun.exc"):
            with super().open(file) as stream:
                return io.StringIO(stream.read())  # NLTK's own streams are slow to give lines
        return io.StringIO(_LEXNAMES if file == "lexnames" else "")

    def map_wn(self, version: str = "wordnet") -> None:
        """Senses need no mapping to another version, which would load NLTK's own copy."""

    def sense_number(self, name: str, synset: Any) -> int:
        """1 if the synset is the name's most frequent sense. Unlike `synsets`, this parses no entries."""
        return int(self._lemma_pos_offset_map[name.lower()]["n"].index(synset.offset())) + 1

    def is_named_person(self, synset: Any) -> bool:
        return synset.lexname() == _PEOPLE and bool(synset.instance_hypernyms())
