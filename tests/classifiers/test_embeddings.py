from types import SimpleNamespace

import numpy as np
import pytest

from classifiers.embeddings import Embedder, NameRegression

NAMES = ["barn owl", "grey heron", "tax return", "town council", "peregrine falcon", "budget deficit"]


def order(embed):
    """The two unfetched names, the more promising first, after two birds and two other pages were fetched."""
    regression = NameRegression(embed)
    for page, name in enumerate(NAMES):
        regression.name(page, name)
    evidence = regression.evidence(
        np.array([[1.0], [1], [0], [0], [0], [0], [0]]), np.c_[[1, 1, 1, 1, 0, 0, 0]]
    )
    assert evidence[6] == 0, "a page without a name is neither better nor worse"
    return sorted(NAMES[4:], key=lambda name: -evidence[NAMES.index(name), 0])


def test_a_name_near_those_of_relevant_pages_is_promising():
    vectors = dict(
        zip(NAMES, np.array([[1, 0], [1, 0.1], [0, 1], [0.1, 1], [0.2, 1], [1, 0.2]]), strict=True)
    )
    assert order(SimpleNamespace(vectors=lambda names, _: [vectors[name] for name in names])) == [
        "budget deficit",
        "peregrine falcon",
    ]


def test_a_real_model_knows_a_bird_by_its_name():
    hub = pytest.importorskip("huggingface_hub", reason='the extra "embeddings" is not installed')
    try:
        files = [
            hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", file)
            for file in ("onnx/model.onnx", "tokenizer.json")
        ]
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    assert order(Embedder("MiniLM", *files)) == ["peregrine falcon", "budget deficit"]
