"""Thin Scrapy spiders: responses in, calls to `bingo.crawl` out."""
