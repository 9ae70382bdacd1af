"""Storing pages and records: copies, filings, the index and their links."""
