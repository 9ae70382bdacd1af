"""Training the topic classifier on the examples and the crawled pages, and applying it."""
