"""Stop ends a run at any moment, and the next run goes on from there."""

import random
import time
from pathlib import Path

import pytest

from bingo.learning import training
from bingo.store.crawl import runs
from tests import webs
from tests.commands import Running, bingo, rows
from tests.projects import configure
from tests.stored import connected
from tests.waiting import wait_for

WEB = webs.encyclopedia({"owls": 600, "town": 300})
_TRAIN = training.train


def stop(folder):
    with connected(folder) as db:
        runs.send_command(db, runs.last(db).id, runs.RunCommand.STOP)


def project(folder, site, **settings):
    configure(folder, [site], {"Owls": [site.url(path) for path in WEB.about("owls")[:5]]}, **settings)


class EndlessRound:
    """Trains as usual, but for one round."""

    def __init__(self, number):
        self.left = number

    def __call__(self, *arguments):
        self.left -= 1
        if not self.left:
            Path("training").touch()
            time.sleep(3600)
        return _TRAIN(*arguments)


@pytest.mark.parametrize(
    ("round_", "budget"), [(1, 300), (2, 300), (2, 6)], ids=["first", "beside the crawl", "last"]
)
def test_a_stop_does_not_wait_for_a_training(serve, tmp_path, round_, budget):
    project(tmp_path, serve(WEB.pages), max_pages=budget)
    with Running(tmp_path, "crawl", patched={"bingo.learning.training.train": EndlessRound(round_)}) as crawl:
        wait_for((tmp_path / "training").exists)
        stop(tmp_path)
        assert "stopped" in crawl.end().stdout
    bingo(tmp_path, "crawl", "--max-pages", 10)


def test_stops_at_random_moments(serve, tmp_path):
    site, dice = serve(WEB.pages), random.Random(7)
    project(tmp_path, site, max_pages=2000, delay=0.01)
    for _ in range(6):
        asked = len(site.hits) + dice.randrange(1, 60)
        with Running(tmp_path, "crawl", "--json", patched={"bingo.run.session._BEAT_SECONDS": 0.02}) as crawl:
            wait_for(lambda asked=asked: len(site.hits) >= asked)
            time.sleep(dice.random() / 5)
            stop(tmp_path)
            done = crawl.end()
        assert '"outcome": "stopped"' in done.stdout and "Error" not in done.stderr
    assert rows(tmp_path, "status", "--json")[0]["topics"][0]["pages"] > 5
    bingo(tmp_path, "doctor")
