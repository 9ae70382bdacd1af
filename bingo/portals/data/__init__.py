"""Portals that answer with data, which needs no wrapper."""
