import pytest

from bingo.settings.rules import Rule, UrlRules
from classifiers.tree import TopicTree

PATTERNS = {
    "Docs": "https://a.org/docs/*",
    "API": "https://a.org/docs/api/*",
    "Docs/Papers": "*.pdf",
    "Kind/Blog": "*/blog/*",
}
RULES = UrlRules(Rule(*each) for each in PATTERNS.items())


@pytest.mark.parametrize(
    ("path", "topics"),
    [
        ("/docs/x", ["Docs"]),
        ("/docs/api/x", ["API"]),
        ("/docs/x.pdf", ["Docs/Papers"]),
        ("/docs/blog/x", ["Docs", "Kind/Blog"]),
        ("/x", []),
    ],
)
def test_the_most_specific_rule_decides_in_each_hierarchy(path, topics):
    assert [
        rule.topic for rule in RULES.deciding(f"https://a.org{path}", TopicTree(PATTERNS, ["Kind"]))
    ] == topics


@pytest.mark.parametrize(
    ("pattern", "folder"),
    [
        ("https://a.org/docs/async*", "https://a.org/docs/"),
        ("https://a.org/find?in=a/b*", "https://a.org/"),
        ("https://*.a.org/docs/*", None),
        ("*.pdf", None),
    ],
)
def test_a_rule_starts_at_its_folder(pattern, folder):
    assert Rule("Topic", pattern).folder == folder
