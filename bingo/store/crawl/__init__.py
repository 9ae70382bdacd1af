"""The state of the crawl: frontier, hosts, links, runs and workers."""
