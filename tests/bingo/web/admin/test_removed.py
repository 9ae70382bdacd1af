"""What is removed for good stays away."""

import shutil

from bingo.portals import registry
from bingo.portals.html import labelling
from bingo.project import Project
from tests.bingo.portals.commands import bingo, rows


def test_no_crawl_brings_back_an_example_a_page_or_a_record(crawled, tmp_path):
    shutil.copytree(crawled.folder, tmp_path, dirs_exist_ok=True)
    site, portal, _ = crawled.sites

    def stored():
        exports = (rows(tmp_path, "export", *kind) for kind in (["documents", "--all"], ["records"]))
        return {row["url"] for export in exports for row in export}

    before, gone = stored(), {crawled.owls[0], crawled.owls[10], portal.url("/book/3")}
    assert "1 record" in bingo(tmp_path, "page", "remove", portal.url("/book/3"), "--dry-run").stdout
    assert stored() == before >= gone
    for url in gone:
        bingo(tmp_path, "page", "remove", url)

    project = Project(tmp_path)
    named = registry.named(project, crawled.portal)
    labelling.use_wrapper(project, named, labelling.present_wrapper(project, named))  # asks all queries again
    project.store.close()
    asked = len(portal.hits)
    site.hits.clear()
    assert "was not fetched" not in bingo(tmp_path, "crawl", "--max-pages", 20).stderr
    assert len(portal.hits) > asked and gone.isdisjoint(map(site.url, site.requested))
    assert gone.isdisjoint(stored())

    bingo(tmp_path, "page", "remove", portal.host)
    assert rows(tmp_path, "export", "records") == []
    assert rows(tmp_path, "portal", "list", "--json")[0]["state"] == "rejected"
