"""`bingo.toml`, the only source of settings and topics."""

from bingo.settings.file import create, edit, load, new_topic
from bingo.settings.problems import suggestion
from bingo.settings.schema import CrawlSettings, Settings, TopicSettings, seconds, topic_path, typed_seconds

__all__ = [
    "CrawlSettings",
    "Settings",
    "TopicSettings",
    "create",
    "edit",
    "load",
    "new_topic",
    "seconds",
    "suggestion",
    "topic_path",
    "typed_seconds",
]
