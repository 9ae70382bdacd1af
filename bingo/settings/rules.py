"""The `urls` of topics: patterns that file a document whatever it says."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bingo.model.urls import fits, host_of, normalize
from classifiers.tree import TopicTree, within

_SITE = re.compile(r"[^/]*://([^/]*)")


class Rule(NamedTuple):
    topic: str
    pattern: str

    @property
    def folder(self) -> str | None:
        """The URL below which all that fits lies. None if the pattern leaves the host open."""
        head = self.pattern.partition("*")[0].partition("?")[0]
        return normalize(head[: head.rindex("/") + 1]) if head.count("/") > 2 else None

    def may_fit_on(self, host: str) -> bool:
        site = _SITE.match(self.pattern)
        return site is None or fits(host, site[1])


class UrlRules:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = sorted(rules, key=lambda rule: -len(rule.pattern.replace("*", "")))
        self.topics = sorted({rule.topic for rule in self._rules})

    def __bool__(self) -> bool:
        return bool(self._rules)

    def fitting(self, url: str | None) -> list[Rule]:
        """The one that spells out most of the URL comes first."""
        return [rule for rule in self._rules if url and fits(url, rule.pattern)]

    def deciding(self, url: str | None, tree: TopicTree) -> list[Rule]:
        """One at most in each hierarchy: the first that fits, or one of a topic below that."""
        chosen: dict[str, Rule] = {}
        for rule in self.fitting(url):
            best = chosen.setdefault(tree.hierarchy(rule.topic), rule)
            if rule.topic != best.topic and within(rule.topic, best.topic):
                chosen[tree.hierarchy(rule.topic)] = rule
        return list(chosen.values())

    def topics_on(self, host: str) -> list[str]:
        return sorted({rule.topic for rule in self._rules if rule.may_fit_on(host)})

    @property
    def hosts(self) -> frozenset[str] | None:
        """None if some pattern leaves its host open."""
        folders = [rule.folder for rule in self._rules]
        return frozenset(host_of(folder) for folder in folders if folder) if all(folders) else None

    def start_pages(self) -> list[str]:
        """Where to look for what fits: a pattern's folder, or the page that it names."""
        found = (rule.folder if "*" in rule.pattern else rule.pattern for rule in self._rules)
        return list(dict.fromkeys(filter(None, found)))
