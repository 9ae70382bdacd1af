"""Scrapy's settings, for `bingo crawl` and `scrapy crawl` alike. A project's own are in `bingo.toml`."""

BOT_NAME = "bingo"
SPIDER_MODULES = ["spiders"]
LOG_LEVEL = "INFO"

# `bingo.fetch` does the work of Scrapy's middlewares. Scrapy's robots.txt check lets requests pass while the
# rules are loading, and a proxy from the environment would go round the address guard.
DOWNLOADER = "spiders.downloader.ClientDownloader"
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
DOWNLOAD_WARNSIZE = 0

EXTENSIONS_BASE = {"scrapy.extensions.corestats.CoreStats": 0, "scrapy.extensions.logstats.LogStats": 0}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
