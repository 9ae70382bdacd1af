"""The JSON endpoints behind search boxes: learning one from a page's requests, asking it, and reading it."""
