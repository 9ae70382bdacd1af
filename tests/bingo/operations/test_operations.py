"""An operator's tools."""

import gzip
import io
import re
import shlex
import shutil
import subprocess
from functools import partial
from pathlib import Path

import networkx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text
from warcio import ArchiveIterator

from bingo.api import Directory
from bingo.project import Project
from tests.bingo.crawl.birds import EXAMPLES, article, articles, crawl, exported, logged
from tests.bingo.run.test_faults import held_at
from tests.commands import BINGO, bingo, environment, rows
from tests.projects import configure
from tests.servers import Answer, redirect

SCHEDULES = Path(__file__).parents[3] / "examples" / "nightly"


def mixed(serve):
    special = {
        "/town": article("<&\x01town", "/1", subject="town"),
        "/hop": redirect("/landing"),
        "/copy": article("/1"),
        "/private": "",
        "/zipped": Answer(
            gzip.compress(article("z").encode()),
            headers={"Content-Encoding": "gzip", "Set-Cookie": "a=SECRET"},
        ),
    }
    others = {"/robots.txt": "User-agent: *\nDisallow: /private", "/landing": article("landing", "/0")}
    return serve(articles(8, *special, "/missing", "http://127.0.0.1:1/") | special | others)


def test_the_log_the_summary_the_metrics_the_graph_and_the_archive_agree(serve, tmp_path, database):
    site = mixed(serve)
    configure(
        tmp_path, [site], {"Birds": list(map(site.url, EXAMPLES))}, top={"database": database}, warc="warc"
    )
    (summary,) = rows(tmp_path, "crawl", "--json")
    lines = logged(tmp_path, site)
    assert set(lines) == {*site.requested, "/private", "http://127.0.0.1:1/"}
    assert len(lines) == sum(summary["results"].values()) == len(bingo(tmp_path, "log").stdout.splitlines())
    facts = {
        path: (line["way"], line["status"], line["result"], line["detail"]) for path, line in lines.items()
    }
    assert facts["/7"] == ("link", 200, "filed", "Birds")
    assert facts["/private"] == ("link", None, "refused", "robots.txt forbids it")
    assert facts["/missing"] == ("link", 404, "failed", "the server answered 404 Not Found")
    assert (facts["/1"][0], facts["/copy"][2], lines["/landing"]["referrer"]) == (
        "example",
        "copy",
        site.url("/hop"),
    )
    assert rows(tmp_path, "why", site.url("/7"), "--json")[0]["log"] == [lines["/7"]]

    bingo(tmp_path, "metrics", "--output", "bingo.prom")
    families = text_string_to_metric_families((tmp_path / "bingo.prom").read_text())
    values = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    filed = exported(tmp_path, site)
    assert values["bingo_run_requests",] == len(site.requested)
    assert (values["bingo_pages", "Birds"], values["bingo_run_success",]) == (len(filed), 1)

    graph = networkx.parse_graphml(bingo(tmp_path, "export", "graph", "--all").stdout)
    graph = networkx.relabel_nodes(
        graph, {node: url.removeprefix(site.url("")) for node, url in graph.nodes("url")}
    )
    assert {("/0", "/landing"), ("/landing", "/0"), ("/town", "/1")} <= set(graph.edges)
    assert (graph.nodes["/town"]["title"], graph.nodes["/7"]["topic"]) == ("<&town", "Birds")
    assert len(networkx.parse_graphml(bingo(tmp_path, "export", "graph").stdout)) == len(filed)

    (archive,) = (tmp_path / "warc").iterdir()
    subprocess.run([BINGO.with_name("warcio"), "check", archive], check=True)
    records = (one for one in ArchiveIterator(io.BytesIO(archive.read_bytes())) if one.rec_type == "response")
    bodies = {one.rec_headers["WARC-Target-URI"]: one.content_stream().read() for one in records}
    assert set(bodies) == {site.url(hit.target) for hit in site.hits}
    assert bodies[site.url("/zipped")] == article("z").encode()
    assert b"SECRET" not in gzip.decompress(archive.read_bytes())


def test_a_poor_run_and_hosts_that_cannot_be_read_are_named(serve, tmp_path, database):
    shell = serve({"/robots.txt": "", "*": "<div id=app></div><script src=app.js></script>"})
    locked = serve({"/robots.txt": "", "*": Answer(status=401)})
    site = serve(articles(30))
    assert (
        "Warning" not in crawl(tmp_path, [site, shell, locked], EXAMPLES, top={"database": database}).stderr
    )
    site.pages |= {f"/town/{n}": article(f"town {n}", subject="town") for n in range(25)}
    start = [
        *(site.url(f"/town/{n}") for n in range(40)),
        *(one.url(f"/{n}") for one in (shell, locked) for n in range(4)),
    ]
    said = crawl(tmp_path, [site, shell, locked], EXAMPLES, top={"database": database}, start=start).stderr
    assert re.search(r"Warning: \d+% of the URLs failed, against \d% in the run before", said)
    assert "Warning: 0% of the new pages were filed" in said
    assert f"4 pages of {shell.host} are empty without JavaScript" in said
    assert f"4 pages of {locked.host} lie behind a login" in said


def test_a_host_that_is_lost_and_an_example_that_is_gone_are_named(serve, tmp_path, database):
    site, closing, failing = (
        serve({f"/{n}": article(f"{name} {n}", *(f"/{m}" for m in range(8))) for n in range(8)})
        for name in ("site", "closing", "failing")
    )
    often = {"top": {"database": database}, "revisit_after": "0.001s", "revisit_share": 1.0}
    run = partial(crawl, tmp_path, [site, closing, failing], EXAMPLES, **often)
    assert "Warning" not in run(start=[closing.url("/0"), failing.url("/0")]).stderr
    del site.pages["/1"]
    closing.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    failing.pages["/robots.txt"] = Answer(status=503)
    said = run().stderr
    assert re.search(rf"{closing.host} has been out of order .*: robots.txt forbids it. Its filed", said)
    assert re.search(rf"{failing.host} has been out of order .* 503", said)
    assert f"{site.host} has been" not in said
    assert f"The example {site.url('/1')} is gone" in said
    hosts = {one["host"]: one for one in rows(tmp_path, "status", "--json")[0]["hosts"]}
    assert (hosts[closing.host]["failed"], hosts[site.host]["problems"]) == (8, {})
    assert (said := run().stderr).count("out of order") == 2 and "is gone" not in said
    assert f"{site.url('/1')} is gone. It still teaches" in bingo(tmp_path, "doctor").stdout


def test_the_doctor_names_each_fault(serve, tmp_path):
    def findings(code):
        found = rows(tmp_path, "doctor", "--json", code=code)
        return "\n".join(f"{one['level']} {one['check']} {one['message']}" for one in found)

    site = serve(articles(5))
    crawl(tmp_path, [site], [*EXAMPLES, "/missing"])
    assert (
        f"warning examples The example {site.url('/missing')} is of no use: the server answered 404"
        in findings(0)
    )
    with Project(tmp_path).store.transaction() as db:
        db.execute(text("DELETE FROM entries"))
    configure(tmp_path, [site], {"Birds": ["lost.pdf"]}, contact="")
    said = findings(1)
    assert "error database 5 filed documents are not indexed" in said
    assert 'error examples The example "lost.pdf"' in said
    assert "error settings crawl.contact is empty" in said
    assert "ok wordnet" in said
    configure(tmp_path, [site], {}, top={"host": [{"name": "*", "proxy": f"http://me:secret@{site.host}"}]})
    (tmp_path / "bingo.toml").chmod(0o644)
    assert "all users may read it" in findings(1)
    (tmp_path / "bingo.toml").chmod(0o640)
    assert "all users may read it" not in findings(1)


def test_a_backup_made_during_a_crawl_is_a_project_that_goes_on(serve, tmp_path, database):
    (folder := tmp_path / "project").mkdir()
    with held_at(30, serve, folder, top={"database": database}) as (site, running, proceed):
        (folder / "notes").mkdir()
        (folder / "notes" / "own.html").write_text(article("own"))
        bingo(folder, "topic", "add", "Birds", "notes")
        proceed()
        bingo(folder, "backup", tmp_path / "backup")
        running.end()
    assert "exists already" in bingo(folder, "backup", tmp_path / "backup", code=2).stderr
    whole = set(exported(folder, site, "--all"))
    shutil.rmtree(folder)
    bingo(tmp_path / "backup", "doctor")
    assert len(exported(tmp_path / "backup", site, "--all")) >= 26
    bingo(tmp_path / "backup", "crawl")
    assert set(exported(tmp_path / "backup", site, "--all")) == whole | {"file:notes/own.html"}


def changed_documents(folder):
    """What a client gets that reads the log of changes from the start."""
    with Directory(folder) as directory:
        return {change.document_id: change for change in directory.changes()}


def test_pruning_leaves_the_directory_as_it_is(serve, tmp_path, database):
    site = mixed(serve)
    crawl(tmp_path, [site], EXAMPLES, top={"database": database}, revisit_after="0.001s", revisit_share=1.0)
    del site.pages["/7"], site.pages["/4"]
    bingo(tmp_path, "crawl")
    filed = exported(tmp_path, site)
    assert not any(rows(tmp_path, "prune", "--json")[0].values())
    with Project(tmp_path).store.transaction() as db:  # MySQL holds young changes back behind a gap
        db.execute(text("UPDATE changes SET noted_at = '2001-01-01 00:00:00.000000'"))
    changed = changed_documents(tmp_path)
    (counts,) = rows(tmp_path, "prune", "--older-than", "0s", "--rejected", "--json")
    assert counts.pop("log_lines") > 20
    assert changed_documents(tmp_path) == changed
    with Directory(tmp_path) as directory:
        assert len(directory.changes()) == len(changed)
    assert counts.pop("changes") >= 2
    assert counts == {"gone_pages": 1, "copies": 1, "rejected_pages": 1}
    assert (rows(tmp_path, "log", "--json"), exported(tmp_path, site)) == ([], filed)
    bingo(tmp_path, "crawl")
    bingo(tmp_path, "doctor")
    assert set(exported(tmp_path, site)) == set(filed)


def scheduled_command(name):
    lines = (SCHEDULES / name).read_text().splitlines()
    if name == "crontab":
        return ["sh", "-c", next(line for line in lines if line[:1].isdigit()).split(maxsplit=5)[5]]
    return shlex.split(
        next(line for line in lines if line.startswith("ExecStart=")).removeprefix("ExecStart=")
    )


@pytest.mark.parametrize("name", ["crontab", "bingo.service"])
def test_the_scheduled_examples_run(serve, tmp_path, name):
    site = serve(articles(8))
    configure(tmp_path, [site], {"Birds": list(map(site.url, EXAMPLES))})
    shutil.copy(SCHEDULES / "nightly.sh", tmp_path)
    command = [word.replace("/srv/birds", str(tmp_path)) for word in scheduled_command(name)]
    bare = {"PATH": f"{BINGO.parent}:/usr/bin:/bin", "HOME": environment()["HOME"]}
    done = subprocess.run(command, env=bare, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    assert "bingo_run_success 1" in (tmp_path / "bingo.prom").read_text()
    (backup,) = (tmp_path / "backups").iterdir()
    assert len(exported(backup, site)) == 8


def test_the_systemd_units_are_valid(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    for name in ("bingo.service", "bingo.timer", "nightly.sh"):
        shutil.copy(SCHEDULES / name, tmp_path)
        (tmp_path / name).write_text((SCHEDULES / name).read_text().replace("/srv/birds", str(tmp_path)))
    done = subprocess.run(
        ["systemd-analyze", "verify", *tmp_path.glob("bingo.*")], capture_output=True, text=True
    )
    assert done.returncode == 0
    assert "bingo." not in done.stderr
