"""The `[site]` table: how `bingo serve` presents the project."""

from bingo.settings.table import Table


class SiteSettings(Table):
    title: str = "bingo"
