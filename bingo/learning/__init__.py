"""From the examples and the crawl so far to a model, and from a new model to a refiled directory."""
