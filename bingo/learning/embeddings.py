"""Finding the optional embedding model that the settings name."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from bingo.errors import BingoError, InputError
from bingo.project import Project
from classifiers.embeddings import Embed, onnx_embedder

_FILES = ("onnx/model.onnx", "tokenizer.json")
_LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")


@lru_cache(maxsize=1)
def embedder(project: Project) -> Embed | None:
    name = project.settings.learning.embeddings
    if not name or project.settings.crawl.strategy != "focused":
        return None
    if not all(map(find_spec, _LIBRARIES)):
        raise InputError('learning.embeddings needs an extra. In the checkout: pip install ".[embeddings]"')
    folder = project.path(name)
    model, tokenizer = (folder / file if folder.is_dir() else _download(name, file) for file in _FILES)
    if not (model.is_file() and tokenizer.is_file()):
        raise InputError(f"learning.embeddings names {folder}, which does not hold {' and '.join(_FILES)}.")
    return onnx_embedder(model, tokenizer)


def _download(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, file))
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BingoError(
            f'learning.embeddings: "{name}" is no folder, and no model to be had: {cause}'
        ) from error
