"""A project: its settings and its store, opened together and kept in agreement."""

from bingo.project.project import Project

__all__ = ["Project"]
