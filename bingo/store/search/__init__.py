"""The full-text index, and the queries that read it."""
