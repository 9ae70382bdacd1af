import contextlib
import shutil
from html import escape
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from bingo.model.urls import url_key
from bingo.project import Project
from bingo.store.site import feedback
from bingo.store.site.feedback import FeedbackKind, StoredFeedback
from tests import servers, webs
from tests.bingo.portals.catalogue import Catalogue, add
from tests.bingo.web.admin.administrator import ATTACK, Administrator, set_password
from tests.commands import bingo
from tests.projects import configure

TOPIC = f"Stars {ATTACK.replace('/', '')}"


class HostileCatalogue(Catalogue):
    """Its form has script in a label and an option, and its result pages load external URLs in every way."""

    outside = home = ""

    def _form(self, extra=""):
        attack = escape(ATTACK)
        menu = f'<label>{attack} <select name="k"><option value="">All<option>{attack}</select></label>'
        return super()._form(extra).replace("<button>", f"{menu}<button>", 1)

    def _results(self, query):
        to = self.outside
        return f"""<link rel="stylesheet" href="{to}"><link rel="prefetch" href="{to}"><base href="{to}">
            <meta http-equiv="refresh" content="0; url={to}"><style>@import "{to}";</style>
            <script src="{to}"></script><script>alert(3)</script><iframe src="{to}"></iframe>
            <img src="{to}" onerror="alert(4)"><video poster="{to}"></video><object data="{to}"></object>
            <p style="background: url({to})" onclick="alert(5)"><a href="javascript:alert(6)">Help</a></p>
            {super()._results(query).replace('href="/book', f'href="{self.home}/book')}"""


@pytest.fixture(scope="package")
def crawled(tmp_path_factory):
    """A crawled project with a portal and a queue of feedback. Every text in it contains a script."""
    folder = tmp_path_factory.mktemp("crawled")
    web = webs.encyclopedia({"birds+owls": 15, "birds+gulls": 15, "stars": 15, "town": 15})
    tail = f"?{quote(ATTACK)}"
    links = f'<a href="/gone{tail}">owl</a></body>'
    pages = {
        path: page.replace("</title>", f" {escape(ATTACK)}</title>")
        .replace("<p>", f"<p>{path} {escape(ATTACK)} ")
        .replace("</body>", links)
        for path, page in web.pages.items()
    }
    catalogue = HostileCatalogue({"birds": 25})
    for book in catalogue.books:
        book.title += f" {ATTACK}"
    with contextlib.ExitStack() as stack:
        site, portal, outside = (
            stack.enter_context(servers.serve(each)) for each in (pages, catalogue.pages, {})
        )
        catalogue.outside, catalogue.home = outside.url("/lure"), portal.url("")
        owls, gulls, stars, town = (
            [site.url(p) for p in web.about(s)] for s in ("owls", "gulls", "stars", "town")
        )
        configure(folder, [site, portal], {"Birds": owls[:4] + gulls[:4], TOPIC: stars[:6]}, approve="get")
        name = add(folder, portal)
        bingo(folder, "crawl", "--max-pages", 110)
        project = Project(folder)
        set_password(project)
        with project.store.transaction() as db:
            for remark in (
                StoredFeedback(FeedbackKind.USEFUL, url_key(owls[8]), owls[8], comment=ATTACK),
                StoredFeedback(FeedbackKind.WRONG_TOPIC, url_key(owls[9]), owls[9], "Birds", TOPIC, ATTACK),
                StoredFeedback(FeedbackKind.SOURCE, url=site.url(f"/new{tail}"), topic="Birds"),
                StoredFeedback(FeedbackKind.TOPIC, topic=ATTACK),
                StoredFeedback(FeedbackKind.SOURCE, url="javascript:alert(7)"),
            ):
                feedback.add(db, remark)
        project.store.close()
        yield SimpleNamespace(
            folder=folder,
            sites=[site, portal, outside],
            outside=outside,
            portal=name,
            topic=TOPIC,
            owls=owls,
            town=town,
        )


@pytest.fixture(scope="module")
def served(crawled, start_site, tmp_path_factory):
    """A module's own copy of the crawled project, with its server."""
    folder = shutil.copytree(crawled.folder, tmp_path_factory.mktemp("served"), dirs_exist_ok=True)
    return SimpleNamespace(**vars(crawled) | {"folder": folder, "url": start_site(folder)})


@pytest.fixture(scope="module")
def admin(served):
    administrator = Administrator(served.url, served.folder)
    with contextlib.closing(administrator.http):
        yield administrator
