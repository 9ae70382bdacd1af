"""The administration."""

from fastapi import FastAPI

from bingo.crawl.web import Web


def install(app: FastAPI, web: Web) -> None:
    """Add the administration's pages and calls."""
