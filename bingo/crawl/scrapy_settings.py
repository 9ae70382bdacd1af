"""Scrapy's settings, for `bingo crawl` and `scrapy crawl` alike. A project's own are in `bingo.toml`."""

BOT_NAME = "bingo"
SPIDER_MODULES = ["spiders"]
LOG_LEVEL = "INFO"
CONCURRENT_REQUESTS = 100
CONCURRENT_REQUESTS_PER_DOMAIN = 100  # the gates allow one for each host and port
REACTOR_THREADPOOL_MAXSIZE = 32  # for looking up names
TWISTED_DNS_RESOLVER = "spiders.resolver.Resolver"

# `bingo.fetch` does the work of Scrapy's middlewares. Scrapy's robots.txt check lets requests pass while the
# rules are loading, and a proxy from the environment would go round the address guard.
DOWNLOADER_MIDDLEWARES_BASE = {"spiders.downloader.DecompressionMiddleware": 590}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(["http", "https"], "spiders.downloader.DownloadHandler")
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_FAIL_ON_DATALOSS = False  # the fetcher decides whether a cut-off body is of use

EXTENSIONS_BASE = {"scrapy.extensions.corestats.CoreStats": 0, "scrapy.extensions.logstats.LogStats": 0}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
