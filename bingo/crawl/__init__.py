"""The link crawl: which URL to fetch next, and what each visit changes."""
