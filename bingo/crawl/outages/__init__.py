"""Telling a page that is gone from a host that is down."""
