"""Finding the optional embedding model that the settings name."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from bingo.errors import BingoError, InputError
from bingo.project.project import Project
from classifiers.embeddings import PAGE_TOKENS, Embedder

_FILES = ("onnx/model.onnx", "tokenizer.json")
_LIBRARIES = ("faiss", "huggingface_hub", "onnxruntime", "tokenizers")


@lru_cache(maxsize=1)
def embedder(project: Project) -> Embedder | None:
    name = project.settings.learning.embeddings
    if not name:
        return None
    if not all(map(find_spec, _LIBRARIES)):
        raise InputError('learning.embeddings needs an extra. In the checkout: pip install ".[embeddings]"')
    folder = project.path(name)
    if not folder.is_dir():
        return _downloaded(name)
    model, tokenizer = (folder / file for file in _FILES)
    if not (model.is_file() and tokenizer.is_file()):
        raise InputError(f"learning.embeddings names {folder}, which does not hold {' and '.join(_FILES)}.")
    return _load(name, model, tokenizer)


def _downloaded(name: str) -> Embedder:
    """Damaged files are downloaded once more, or they would stay in the cache for ever."""
    files = [_download(name, file, again=False) for file in _FILES]
    with suppress(BingoError):
        return _load(name, *files)
    return _load(name, *(_download(name, file, again=True) for file in _FILES))


def _download(name: str, file: str, *, again: bool) -> Path:
    from huggingface_hub import hf_hub_download

    with _failing_as(f'"{name}" is no folder, and no model to be had'):
        return Path(hf_hub_download(name, file, force_download=again))


def _load(name: str, model: Path, tokenizer: Path) -> Embedder:
    with _failing_as(f"the model in {tokenizer.parent} is damaged or of another kind"):
        loaded = Embedder(name, model, tokenizer)
        loaded.vectors(["a first try " * PAGE_TOKENS])
    return loaded


@contextmanager
def _failing_as(problem: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the errors of these libraries have no common class
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise BingoError(f"learning.embeddings: {problem}: {cause}") from error
