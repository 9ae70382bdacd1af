from contextlib import closing

from bingo.crawl.readers import BatchReader
from bingo.crawl.visits import Visit
from bingo.model.frontier_entry import FrontierEntry
from bingo.model.http import Reply
from tests.bingo.crawl.birds import EXAMPLES, article, articles, exported
from tests.commands import bingo
from tests.projects import configure


def visits(*numbers):
    urls = [f"http://example.org/{number}" for number in numbers]
    replies = [Reply(url, 404 if url.endswith("7") else 200, {}, article(url).encode()) for url in urls]
    return [Visit(FrontierEntry(one.url), reply=one, is_read=False) for one in replies]


def test_processes_give_the_same_visits_a_batch_later_even_if_one_is_killed():
    batches = [visits(*range(start, start + 30)) for start in (0, 30, 60)]
    with closing(BatchReader()) as alone, closing(BatchReader(2)) as helped:
        first, second, third = (alone.read(batch, may_keep=True) for batch in batches)
        assert helped.read(batches[0], may_keep=True) == [] and helped.ahead == batches[0]
        assert helped.read(batches[1], may_keep=True) == first
        helped._processes[0]._process.kill()
        assert helped.read(batches[2], may_keep=False) == second + third
        assert not helped.ahead and sum(one.document is None for one in third) == 3


def test_workers_on_sqlite_store_what_one_process_stores(serve, tmp_path):
    site, stored = serve(articles(150)), []
    for workers in (1, 3):
        (folder := tmp_path / str(workers)).mkdir()
        configure(folder, [site], {"Birds": [site.url(path) for path in EXAMPLES]})
        site.hits.clear()
        bingo(folder, "crawl", "--workers", workers, "--max-pages", 2000)
        assert len(site.requested) == len(set(site.requested)) == 150
        rows = exported(folder, site, "--all", "--text")
        stored.append({path: (row["text"], row["language"], row["topic"]) for path, row in rows.items()})
    assert stored[0] == stored[1] and len(stored[0]) == 150
