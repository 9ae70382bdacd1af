"""Portals behind an HTML form, whose result pages a wrapper reads."""
