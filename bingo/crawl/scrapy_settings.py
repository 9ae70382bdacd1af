"""Scrapy's settings, for `bingo crawl` and `scrapy crawl` alike. A project's own are in `bingo.toml`."""

from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract

BOT_NAME = "bingo"
SPIDER_MODULES = ["spiders"]
SCHEDULER = "bingo.crawl.scheduler.Scheduler"
LOG_LEVEL = "INFO"

CONCURRENT_REQUESTS = 64
CONCURRENT_REQUESTS_PER_DOMAIN = 64  # the gates allow one for each host
REACTOR_THREADPOOL_MAXSIZE = 32  # for looking up names
DNS_TIMEOUT = 20

DOWNLOADER_MIDDLEWARES = {
    "bingo.crawl.gates.Gates": 950,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
}
ROBOTSTXT_OBEY = False  # Scrapy's gate lets requests pass while robots.txt is loading; ours does not
RETRY_ENABLED = False  # the frontier tries again in a later run
METAREFRESH_ENABLED = False  # a refresh is a link
REDIRECT_MAX_TIMES = 100  # the gates end a chain sooner
HTTPERROR_ALLOW_ALL = True
HTTPPROXY_ENABLED = False  # a proxy from the environment would go round the address guard
DOWNLOAD_HANDLERS = dict.fromkeys(["data", "file", "ftp", "s3"])
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_WARNSIZE = 0

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# As it comes, the cookie jar downloads the public suffix list, past all gates.
cookies._split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
