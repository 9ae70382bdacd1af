"""Portals: finding search forms, querying them, and reading their records."""
