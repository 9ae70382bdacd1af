"""Grouping the values of a page into records."""
