"""Keeping stored pages fresh."""
