"""The crawl: one road for every request, the frontier, and the phases of a run."""
