import random

import pytest

from tests.bingo.crawl.birds import EXAMPLES, article, articles, crawl, exported
from tests.commands import bingo, rows
from tests.projects import configure
from tests.webs import html, prose


def listing(title, seed):
    dice = random.Random(seed)
    items = (
        f'<li><a href="/{item}">{prose(dice, "birds", length=6)}</a>: {prose(dice, "birds", length=20)}'
        for item in range(8)
    )
    return f"<title>{title}</title><h1>{title}</h1><ul>{''.join(items)}</ul>"


def test_a_crawl_that_keeps_to_its_topic_is_filed_whole_but_a_list_only_once(serve, tmp_path):
    variants = [
        "/list?sort=name",
        "/list?page=2",
        "/list?page=3&order=desc",
        "/list",
        "/news/page/2",
        "/news/page/3",
    ]
    lists = {path: listing(f"All birds, page {number}", path) for number, path in enumerate(variants)}
    others = {f"/story?page={number}": article(f"A story, page {number}") for number in (1, 2)}
    others |= {f"/flock?p={number}": listing(f"Flock {number}", number) for number in (1, 2)}
    pages = articles(30, *lists, *others)
    site = serve(pages | lists | others)
    said = crawl(tmp_path, [site], EXAMPLES).stdout
    filed = exported(tmp_path, site).keys()
    assert filed - {"/news/page/2", "/news/page/3"} == {*pages, *others, "/list"}
    assert len(filed) == len(pages) + len(others) + 2
    assert f"Last run: {len(filed)} filed" in said

    bingo(tmp_path, "page", "move", site.url("/9"), "Birds")
    (topic,) = rows(tmp_path, "topic", "list", "--json")
    assert topic["examples"] == len(EXAMPLES) + 1
    assert topic["recall_range"][0] < topic["recall"] <= topic["recall_range"][1] == 1


def test_with_embeddings_a_page_is_filed_by_words_that_no_example_has(serve, tmp_path):
    pytest.importorskip("huggingface_hub", reason='the extra "embeddings" is not installed')
    unseen = {
        "/falcon": "Falcons, hawks and eagles are raptors. Sparrows, finches and robins are passerines.",
        "/bonds": "Investors sold bonds and shares as inflation rose, and the central bank raised its rates.",
    }
    pages = articles(6, *unseen) | {path: html(text[:30], text) for path, text in unseen.items()}
    site = serve(pages)
    confidences = []
    for learning in ({}, {"embeddings": "Xenova/all-MiniLM-L6-v2"}):
        configure(
            tmp_path, [site], {"Birds": [site.url(path) for path in EXAMPLES]}, top={"learning": learning}
        )
        found = rows(tmp_path, "classify", *map(site.url, unseen), "--json")
        confidences.append([row["confidences"]["Birds"] for row in found])
    (plain, _), (falcon, bonds) = confidences
    assert falcon > 2 * max(plain, bonds)
