"""An embedding model that cannot be downloaded or loaded. A server on loopback stands in for the hub."""

import pytest

from tests import servers
from tests.bingo.crawl.birds import EXAMPLES, articles, crawl
from tests.servers import Answer

pytest.importorskip("huggingface_hub", reason='the extra "embeddings" is not installed')

HEADERS = {"X-Repo-Commit": "a" * 40, "Connection": "close"}


@pytest.fixture(autouse=True)
def head_requests(monkeypatch):
    monkeypatch.setattr(servers._Handler, "do_HEAD", servers._Handler.respond, raising=False)


def failure(serve, folder, name, answer):
    hub = serve({"*": answer})
    variables = {"HF_ENDPOINT": hub.url(""), "HF_HOME": str(folder / "cache"), "HF_HUB_OFFLINE": "0"}
    top = {"learning": {"embeddings": name}}
    return crawl(folder, [serve(articles(8))], EXAMPLES, code=1, variables=variables, top=top).stderr, hub


def file(hit, **headers):
    return Answer("not a model", headers=HEADERS | {"ETag": hit.target.rpartition(".")[2]} | headers)


def test_a_broken_download_gets_a_message(serve, tmp_path):
    def answer(hit):
        return file(hit, **({"Content-Encoding": "gzip"} if hit.method == "GET" else {}))

    assert "no model to be had" in failure(serve, tmp_path, "some/model", answer)[0]


def test_damaged_downloads_are_fetched_once_more_and_then_named(serve, tmp_path):
    said, hub = failure(serve, tmp_path, "some/model", file)
    assert "is damaged" in said
    assert sum(hit.method == "GET" and hit.target.endswith("model.onnx") for hit in hub.hits) == 2


def test_damaged_files_in_a_folder_are_named(serve, tmp_path):
    (tmp_path / "model/onnx").mkdir(parents=True)
    for name in ("onnx/model.onnx", "tokenizer.json"):
        (tmp_path / "model" / name).write_text("not a model")
    said, hub = failure(serve, tmp_path, "model", file)
    assert f"{tmp_path / 'model'} is damaged" in said
    assert not hub.hits
