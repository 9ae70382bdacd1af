"""Crawlers that only follow links, to compare with: `peers.py scrapy|crawlee|bare PAGES URL`.

They stay on the generated web, which links nowhere else.
"""

import asyncio
import logging
import sys
from collections import deque
from typing import Any
from urllib.parse import urlsplit

OWN = r"^http://127\.1\."


def scrapy(pages: int, start: str) -> None:
    from scrapy.crawler import CrawlerProcess
    from scrapy.linkextractors import LinkExtractor
    from scrapy.spiders import CrawlSpider, Rule

    spider = type(
        "Stock",
        (CrawlSpider,),
        {"name": "stock", "start_urls": [start], "rules": [Rule(LinkExtractor(allow=OWN))]},
    )
    off = dict.fromkeys(["TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "HTTPPROXY_ENABLED"], False)
    process = CrawlerProcess({"LOG_LEVEL": "ERROR", "CLOSESPIDER_PAGECOUNT": pages, **off})
    process.crawl(spider)
    process.start()


def crawlee(pages: int, start: str) -> None:
    import re

    from crawlee import ConcurrencySettings
    from crawlee.crawlers import ParselCrawler
    from crawlee.storage_clients import MemoryStorageClient

    async def handle(context: Any) -> None:
        await context.enqueue_links(strategy="all", include=[re.compile(OWN)])

    async def run() -> None:
        crawler = ParselCrawler(
            request_handler=handle,
            max_requests_per_crawl=pages,
            storage_client=MemoryStorageClient(),
            concurrency_settings=ConcurrencySettings(min_concurrency=16, desired_concurrency=16),
            configure_logging=False,
        )
        await crawler.run([start])

    logging.disable(logging.WARNING)
    asyncio.run(run())


def bare(pages: int, start: str) -> None:
    """A socket and lxml: what no crawler in Python can beat."""
    from lxml import etree

    waiting, seen = deque([start]), {start}

    async def fetch(url: str) -> None:
        parts = urlsplit(url)
        reader, writer = await asyncio.open_connection(parts.hostname, parts.port)
        writer.write(f"GET {parts.path} HTTP/1.0\r\n\r\n".encode())
        tree = etree.HTML((await reader.read()).partition(b"\r\n\r\n")[2])
        writer.close()
        new = {link.get("href", "") for link in tree.iter("a")} - seen
        seen.update(new)
        waiting.extend(link for link in new if link.startswith("http://127.1."))

    async def run() -> None:
        while len(seen) - len(waiting) < pages:
            await asyncio.gather(*(fetch(waiting.popleft()) for _ in range(min(16, len(waiting)))))

    asyncio.run(run())


if __name__ == "__main__":
    {"scrapy": scrapy, "crawlee": crawlee, "bare": bare}[sys.argv[1]](int(sys.argv[2]), sys.argv[3])
