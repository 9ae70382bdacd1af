"""Locates labelled values on their pages."""
