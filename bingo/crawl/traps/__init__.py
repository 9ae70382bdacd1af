"""Recognising parts of sites that have no end."""
