"""Scrapy's settings, for `bingo crawl` and `scrapy crawl` alike. A project's own are in `bingo.toml`."""

from scrapy.downloadermiddlewares import cookies
from scrapy.settings import default_settings
from tldextract import TLDExtract

BOT_NAME = "bingo"
SPIDER_MODULES = ["spiders"]
SCHEDULER = "spiders.scheduler.Scheduler"
LOG_LEVEL = "INFO"

CONCURRENT_ITEMS = 1  # Scrapy starts so many tasks for each response
CONCURRENT_REQUESTS = 100
CONCURRENT_REQUESTS_PER_DOMAIN = 100  # the gates allow one for each host
REACTOR_THREADPOOL_MAXSIZE = 32  # for looking up names
DNS_TIMEOUT = 20

# Of Scrapy's middlewares, only three serve us. Its robots.txt gate lets requests pass while the rules are
# loading, a proxy from the environment would go round the address guard, and our gates do the retrying.
_SERVING = ("RedirectMiddleware", "CookiesMiddleware", "HttpCompressionMiddleware")
DOWNLOADER_MIDDLEWARES = {
    **{name: None for name in default_settings.DOWNLOADER_MIDDLEWARES_BASE if not name.endswith(_SERVING)},
    "spiders.middlewares.Redaction": 580,
    "spiders.middlewares.Gates": 950,
}
SPIDER_MIDDLEWARES = dict.fromkeys(default_settings.SPIDER_MIDDLEWARES_BASE)
REDIRECT_MAX_TIMES = 100  # the gates end a chain sooner
WARN_ON_GENERATOR_RETURN_VALUE = False
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(["data", "file", "ftp", "s3"]),
    **dict.fromkeys(["http", "https"], "spiders.handler.Client"),
}
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_WARNSIZE = 0

EXTENSIONS_BASE = {"scrapy.extensions.corestats.CoreStats": 0, "scrapy.extensions.logstats.LogStats": 0}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# As it comes, the cookie jar downloads the public suffix list, past all gates.
cookies._split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
