"""Choosing portals and queries within a run's budget."""
