"""Portals, with their wrappers, queries and records."""
