"""Parsed pages, their slots, and the features of slots."""
