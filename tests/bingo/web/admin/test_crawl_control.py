"""Crawl control through the JSON API."""

import time

from bingo.administration import accounts
from bingo.project import Project
from tests import webs
from tests.bingo.web.admin.administrator import Administrator, set_password
from tests.browser import client, serving
from tests.projects import configure
from tests.waiting import wait_for

WEB = webs.encyclopedia({"owls": 2400, "town": 800})  # more than the crawl has time for


def test_a_crawl_outlives_its_server_and_obeys_the_next(serve, tmp_path):
    site = serve(WEB.pages)
    examples = [site.url(path) for path in WEB.about("owls")[:5]]
    configure(
        tmp_path,
        [site],
        {"Owls": [*examples, site.url("/gone")]},
        delay=0.1,
        max_time="5m",
    )
    project = Project(tmp_path)
    set_password(project)
    headers = {"Authorization": f"Bearer {accounts.new_token(project, 'cron')}"}
    project.store.close()

    with serving(tmp_path) as url, client(f"{url}/api", headers=headers) as api:
        assert api.post("/crawl/pause").status_code == 409
        assert "max_page" in api.post("/crawl/start", json={"max_page": 5}).json()["detail"]
        assert api.post("/crawl/start", json={"max_pages": 3000}).json()["state"] == "starting"
        assert api.post("/crawl/start").status_code == 409

    with serving(tmp_path) as url, client(f"{url}/api", headers=headers) as api:
        wait_for(lambda: len(site.requested) > 10)
        assert api.post("/crawl/start").status_code == 409
        assert api.post("/crawl/pause").json()["state"] == "paused"
        paused_at = wait_for(lambda: is_quiet(site) and len(site.requested))
        overview = Administrator(url, tmp_path).get("/admin").page.text_content()
        assert all(text in overview for text in ("Resume", site.host, "404 Not Found"))
        assert api.post("/crawl/resume").json()["state"] == "running"
        wait_for(lambda: len(site.requested) > paused_at)
        assert api.post("/crawl/stop").json()["state"] == "stopping"
        wait_for(lambda: api.get("/crawl").json()["state"] == "idle")
        ended = api.get("/crawl").json()
    assert (ended["run"]["outcome"], ended["run"]["requests"]) == ("stopped", len(site.requested))
    assert ended["topics"][0]["pages"] > 5


def is_quiet(site):
    return time.monotonic() - site.hits[-1].at > 1
