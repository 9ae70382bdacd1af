"""`make freeze`: writes what later releases are held to, for the version in pyproject.toml."""

import json
import lzma
import random
import shutil
import sqlite3
import subprocess
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

import tomlkit

from bingo import settings, wrappers
from bingo.administration import accounts
from bingo.project import Project
from tests import mariadb, webs
from tests.commands import bingo
from tests.compatibility import releases
from tests.compatibility.surface import surface
from tests.portal_wrapping.wrappers.sites import sample
from tests.projects import configure


def freeze(release, scratch):
    (folder := scratch / "project").mkdir()
    with releases.web(books=8) as site:
        _configure(folder, site)
        _use(folder, site)
    shutil.copytree(folder, release / "project", ignore=shutil.ignore_patterns("bingo.db*", ".*"))
    with closing(sqlite3.connect(folder / "bingo.db")) as db:
        db.execute("VACUUM")
    (release / "bingo.db.xz").write_bytes(lzma.compress((folder / "bingo.db").read_bytes()))
    _write_json(release / "contents.json.xz", releases.contents(folder))
    (release / "surface.txt").write_text("".join(f"{line}\n" for line in surface(Project(folder))))
    _dump_from_mariadb(shutil.copytree(folder, scratch / "moved"), release / "mariadb.sql.xz", scratch)
    (release / "output.txt").write_text("".join(f"{line}\n" for line in releases.output_names(folder)))
    _write_wrappers(release / "wrappers")


def _configure(folder, site):
    """Every setting is spelled out. All that was fetched is due at once, as it will be years later."""
    (folder / "notes").mkdir()
    (folder / "notes/owl.txt").write_text(webs.prose(random.Random(0), "birds", "owls"))
    birds, stars, town = ([site.url(f"/page/{n}") for n in range(first, 15, 3)] for first in range(3))
    topics = {
        "Nature/Birds": {"examples": [*birds, "notes"], "counterexamples": town[:1]},
        "Stars": {"examples": stars, "query": "planet", "threshold": 0.55},
    }
    top = {"host": [{"name": site.url("/"), "headers": {"X-Team": "library"}, "publish": True}]}
    configure(folder, [site], topics, top=top, approve="get", start=[site.url("/")], revisit_after="1s")
    whole = settings.load(folder).model_dump(exclude_none=True)
    whole["portals"]["refresh_after"] = "0s"
    whole["host"], whole["site"]["publish_files"] = top["host"], True
    (folder / "bingo.toml").write_text(tomlkit.dumps(whole))


def _use(folder, site):
    bingo(folder, "crawl", "--max-pages", 45)
    bingo(folder, "portal", "harvest", "--max-pages", 30)
    bingo(folder, "page", "move", site.url("/page/5"), "Stars")
    bingo(folder, "page", "title", site.url("/page/3"), "A corrected title")
    bingo(folder, "retrain")
    project = Project(folder)
    accounts.set_password(project, "admin", releases.PASSWORD)
    project.store.close()


def _dump_from_mariadb(folder, target, home):
    with mariadb.server(home) as port:
        bingo(folder, "move", database := mariadb.new_database(port))
        command = releases.client("mariadb-dump", database, "--skip-comments", "--hex-blob")
        target.write_bytes(lzma.compress(subprocess.run(command, capture_output=True, check=True).stdout))


def _write_wrappers(folder):
    folder.mkdir()
    samples, unseen = [sample("list", seed, 10) for seed in range(8)], sample("list", 9)
    for method in ("context", "prefix", "window"):
        wrappers.save(wrappers.induce(samples, method), folder / f"{method}.json")
    (folder / "page.html").write_text(unseen.html)
    (folder / "page.json").write_text(json.dumps({"records": unseen.records}, indent=1) + "\n")


def _write_json(path, value):
    path.write_bytes(lzma.compress(json.dumps(value).encode()))


def main():
    pyproject = Path(__file__).parents[2] / "pyproject.toml"
    release = releases.RELEASES / tomllib.loads(pyproject.read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as scratch:
        freeze(draft := Path(scratch, "release"), Path(scratch))
        shutil.rmtree(release, ignore_errors=True)
        shutil.copytree(draft, release)
    print(f"Wrote {release}")


if __name__ == "__main__":
    main()
