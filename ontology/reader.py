"""NLTK's WordNet reader, adapted to read the nouns of NLTK's or Debian's copy. Slow to import."""

import io
import warnings
from pathlib import Path
from typing import Any

import nltk.data
from nltk.corpus.reader.wordnet import WordNetCorpusReader

# Debian's copy has no "lexnames". The reader only needs an entry for each of the 45 lexicographer files.
_LEXNAMES = "".join(f"{number} file{number} 0\n" for number in range(45))
_PEOPLE = "file18"


class _Lines(io.BytesIO):
    """A stream that seeks by byte offset but returns lines as text."""

    def readline(self, size: int | None = -1, /) -> Any:
        return super().readline(size).decode()


class _Index:
    """The senses of each name, parsed on demand. NLTK parses all 118,000 lines, which takes a second."""

    def __init__(self, text: str) -> None:
        self._lines = dict(line.split(" ", 1) for line in text.splitlines())

    def __contains__(self, name: str) -> bool:
        return bool(name) and name in self._lines

    def __getitem__(self, name: str) -> dict[str, list[int]]:
        fields = self._lines[name].split() if name in self else []
        return {"n": list(map(int, fields[-int(fields[1]) :]))} if fields else {}


class NounReader(WordNetCorpusReader):  # type: ignore[misc]
    def __init__(self, path: Path) -> None:
        path = path.resolve()
        archive = path.suffix == ".zip"
        nltk.data.path.append(str(path.parent if archive else path))  # NLTK opens nothing outside its path
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            super().__init__(f"{path}/wordnet/" if archive else str(path), None)

    def open(self, file: str) -> Any:
        """Serve the files from memory, because NLTK's own streams read lines slowly."""
        if file in ("data.noun", "index.noun", "noun.exc"):
            with self.root.join(file).open() as stream:
                return _Lines(stream.read()) if file == "data.noun" else io.StringIO(stream.read().decode())
        return io.StringIO(_LEXNAMES if file == "lexnames" else "")

    def _load_lemma_pos_offset_map(self) -> None:
        self._lemma_pos_offset_map = _Index(self.open("index.noun").read())

    def map_wn(self, version: str = "wordnet") -> None:
        """Disabled: mapping senses to another WordNet version would load NLTK's own copy."""

    def sense_number(self, name: str, synset: Any) -> int:
        """1 if the synset is the name's most frequent sense. Unlike `synsets`, this parses no entries."""
        return int(self._lemma_pos_offset_map[name.lower()]["n"].index(synset.offset())) + 1

    def is_named_person(self, synset: Any) -> bool:
        return synset.lexname() == _PEOPLE and bool(synset.instance_hypernyms())
