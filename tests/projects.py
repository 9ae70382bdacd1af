"""Projects that may reach the given sites and nothing else."""

import tomlkit


def configure(folder, sites, topics, *, top=None, approve="none", portals=None, **crawl):
    """`topics` maps each path to its examples, or to its whole table. `top` has further top-level keys."""
    assert sites or not any("http" in str(topic) for topic in topics.values())
    settings = {
        "contact": "mailto:tests@example.org",
        "allowed_hosts": [site.host for site in sites] or ["127.0.0.1:1"],
        "allow_private_addresses": True,
        "delay": 0,
        "max_pages": 300,
        "max_time": "2m",
        "render": "never",  # or each `doctor` would start a browser
    }
    tables = [
        {"path": path} | (given if isinstance(given, dict) else {"examples": given})
        for path, given in topics.items()
    ]
    portals = {"approve": approve} | (portals or {})
    document = (top or {}) | {"crawl": settings | crawl, "portals": portals, "topic": tables}
    (folder / "bingo.toml").write_text(tomlkit.dumps(document), encoding="utf-8")
    return folder
